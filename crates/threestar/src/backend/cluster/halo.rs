//! The rows that one shard needs from the others.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::task::{self, Place, Work};
use super::value::{Holdable, Value};
use super::{Cluster, Handle, Sharded};
use crate::backend::cpu::{Block, halve, halved_width};
use crate::base::Result;

/// Which of a shard's rows another needs, by their places in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Need {
    /// All of this many. Where few could be left out, a copy without them costs more than it saves.
    All(usize),
    Only(Vec<u32>),
}

impl Need {
    /// What `place` needs of each shard, to have the `wanted` ones of so many `rows`.
    pub fn of(place: Place, rows: usize, wanted: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut is_wanted = vec![false; rows];
        for row in wanted {
            is_wanted[row] = true;
        }
        let need = |shard: usize| {
            let own = Place { shard, ..place }.rows(0..rows);
            let count = own.len();
            let only = Vec::from_iter(own.zip(0..).filter(|row| is_wanted[row.0]).map(|row| row.1));
            if shard == place.shard || 10 * only.len() >= 9 * count {
                Self::All(count)
            } else {
                Self::Only(only)
            }
        };
        (0..place.shards).map(need).collect()
    }

    pub fn len(&self) -> usize {
        match self {
            Self::All(count) => *count,
            Self::Only(rows) => rows.len(),
        }
    }

    fn row(&self, at: usize) -> usize {
        if let Self::Only(rows) = self { rows[at] as usize } else { at }
    }

    /// For each of so many `rows` that is needed, its shard and its place in the piece from there.
    pub fn places(needs: &[Self], rows: usize) -> Vec<Option<(u16, u32)>> {
        let mut places = vec![None; rows];
        for (shard, need) in needs.iter().enumerate() {
            for at in 0..need.len() {
                places[need.row(at) * needs.len() + shard] = Some((shard as u16, at as u32));
            }
        }
        places
    }

    pub fn list(needs: &[Self]) -> Result<Value> {
        Ok(Value::list_of(needs.iter().map(Value::of).collect::<Result<Vec<_>>>()?))
    }

    pub fn from_list(list: &Value) -> Result<Vec<Self>> {
        list.list()?.iter().map(|need| need.decode()).collect()
    }
}

/// Some columns of a block, which start at a whole number of lines.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Panel {
    pub columns: Range<usize>,
    pub is_halved: bool,
}

/// The piece of a block or of counts that a need asks for: all of a block's columns, or a panel.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Task(Option<Panel>);

impl Task {
    pub fn run(self, Work { inputs, .. }: Work) -> Result<Arc<Value>> {
        let whole = &inputs[0];
        let need = inputs[1].decode::<Need>()?;
        let piece = match (whole.block(), &need, self.0) {
            (_, Need::All(_), None) => return Ok(whole.clone()),
            (Ok(block), _, Some(Panel { columns, is_halved: true })) => {
                Block::from_rows(need.len(), halved_width(columns.len()), |at, out| {
                    halve(&block.padded_row(need.row(at))[columns.start..], out)
                })?
                .hold()
            }
            (Ok(block), _, panel) => {
                let columns = panel.map_or(0..block.columns, |panel| panel.columns);
                Block::from_rows(need.len(), columns.len(), |at, out| {
                    out.copy_from_slice(&block.row(need.row(at))[columns.clone()])
                })?
                .hold()
            }
            _ => whole.counts()?.take((0..need.len()).map(|at| need.row(at))).hold(),
        };
        Ok(piece.into())
    }
}

/// Each shard's needs: as a list, and one by one, so that each goes only to the shard that it is of.
#[derive(Debug)]
pub(super) struct Halo {
    pub lists: Sharded,
    needs: Vec<Sharded>,
}

impl Cluster<'_> {
    pub(super) fn halo(&self, lists: Sharded) -> Result<Halo> {
        let needs = (0..self.shards).map(|source| self.map(task::Task::Item(source), &[&lists]));
        Ok(Halo { needs: needs.collect::<Result<_>>()?, lists })
    }

    /// What `shard` needs of the `source` shard of `whole`.
    pub(super) fn piece(
        &self,
        halo: &Halo,
        whole: &Sharded,
        [shard, source]: [usize; 2],
        panel: Option<Panel>,
    ) -> Result<Handle> {
        if shard == source {
            Ok(whole[shard].clone())
        } else {
            self.submit(source, Task(panel), &[&whole[source], &halo.needs[source][shard]])
        }
    }

    /// Runs `task` on each shard's `inputs`, then its list of needs and its pieces of each whole.
    pub(super) fn map_with(
        &self,
        task: impl Into<task::Task> + Clone,
        inputs: &[&Sharded],
        wholes: &[(&Halo, &Sharded)],
    ) -> Result<Sharded> {
        self.each(|shard| {
            let mut all = Vec::from_iter(inputs.iter().map(|input| input[shard].clone()));
            for (halo, whole) in wholes {
                all.push(halo.lists[shard].clone());
                all.extend(self.each(|source| self.piece(halo, whole, [shard, source], None))?);
            }
            self.submit(shard, task.clone(), &Vec::from_iter(&all))
        })
    }
}
