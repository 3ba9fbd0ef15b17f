//! A network that is read in partitions, which never meet.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::builder::{map_ends, require_edges, require_few_nodes};
use super::ids::{Numbering, order};
use super::tidy::commonest_spellings;
use super::{Cleaning, Ids, Network, NetworkBuilder, Rows};
use crate::base::{Pattern, Result};
use crate::data::{Kind, TAG, numbers_of};

/// The ids in some rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Census {
    ids: Vec<Ids>,
    /// In a folksonomy, the rows of each spelling of a tag.
    tag_rows: Vec<usize>,
    cleaning: Cleaning,
}

/// Rows, whose ends are places among their own ids.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Batch {
    pub census: Census,
    pub rows: Rows,
}

impl NetworkBuilder {
    pub(crate) fn into_batch(self) -> Batch {
        let (numberings, ids): (Vec<_>, Vec<Ids>) =
            self.interners.iter().map(|interner| Numbering::merge(&[interner])).unzip();
        let mut rows = [self.rows];
        map_ends(&mut rows, self.kind, |_, end, code| {
            numberings[self.kind.schema().ends[end]].position(0, code)
        });
        let [rows] = rows;
        let mut tag_rows = Vec::new();
        if self.kind.schema().tags.is_some() {
            tag_rows.resize(ids[TAG].len(), 0);
            for triple in rows.ends.as_chunks::<3>().0.iter() {
                tag_rows[triple[TAG] as usize] += 1;
            }
        }
        Batch { census: Census { ids, tag_rows, cleaning: self.cleaning }, rows }
    }
}

/// The place of each of `some` among `all`. Both are in order.
fn places<'a>(some: &'a Ids, all: &'a Ids) -> impl Iterator<Item = usize> + 'a {
    let mut all = all.iter().enumerate();
    some.iter().map(move |id| all.find(|other| other.1 == id).expect("all the ids are there").0)
}

impl Census {
    pub fn merged(&self, other: &Self) -> Self {
        let union = |(first, second): (&Ids, &Ids)| {
            let mut first = first.iter().map(order).peekable();
            let mut second = second.iter().map(order).peekable();
            Ids::from_iter(std::iter::from_fn(|| {
                let least = *first.peek().into_iter().chain(second.peek()).min()?;
                first.next_if_eq(&least);
                second.next_if_eq(&least);
                Some(least.1)
            }))
        };
        let ids = Vec::from_iter(self.ids.iter().zip(&other.ids).map(union));
        let mut tag_rows = Vec::new();
        for own in [self, other].into_iter().filter(|own| !own.tag_rows.is_empty()) {
            tag_rows.resize(ids[TAG].len(), 0);
            for (place, rows) in places(&own.ids[TAG], &ids[TAG]).zip(&own.tag_rows) {
                tag_rows[place] += rows;
            }
        }
        Self { ids, tag_rows, cleaning: self.cleaning.with_rows_of(&other.cleaning) }
    }

    /// A network of these nodes with no edges, and for each spelling the number of its tag, if any are merged.
    pub fn into_nodes(self, kind: Kind, exact_tags: bool) -> Result<(Network, Vec<u32>)> {
        let Self { mut ids, tag_rows, mut cleaning } = self;
        let mut tags = Vec::new();
        require_edges(&cleaning)?;
        if kind.schema().tags.is_some() && !exact_tags {
            let spellings = commonest_spellings(&ids[TAG], &tag_rows);
            let numbers = numbers_of(&Vec::from_iter(
                spellings.iter().zip(0..).map(|(&spelling, tag)| spelling == tag),
            ));
            tags = spellings.iter().filter_map(|&spelling| numbers[spelling as usize]).collect();
            ids[TAG] = ids[TAG]
                .iter()
                .zip(&numbers)
                .filter(|tag| tag.1.is_some())
                .map(|tag| tag.0)
                .collect();
            cleaning.merged_tags = tags.len() - ids[TAG].len();
        }
        let nodes = require_few_nodes(&ids)?;
        let network = Network {
            attributes: None,
            seeds: None,
            kind,
            labels: vec![Ids::default(); ids.len()],
            ids,
            adjacency: Arc::new(Pattern {
                offsets: vec![0; nodes + 1],
                columns: Vec::new(),
                width: nodes * kind.schema().roles(),
            }),
            thirds: Arc::default(),
            weights: None,
            cleaning,
            has_exact_tags: exact_tags,
        };
        Ok((network, tags))
    }
}

impl Batch {
    pub fn size(&self) -> usize {
        4 * self.rows.ends.len() + self.census.ids.iter().map(Ids::bytes).sum::<usize>()
    }

    /// Calls `visit` with each row's nodes and its weight, given `all` the ids, what
    /// [`Census::into_nodes`] made of the `tags`, and the first node of each type.
    pub fn for_each_row(
        &self,
        all: &Census,
        kind: Kind,
        tags: &[u32],
        firsts: &[usize],
        mut visit: impl FnMut(&[usize], f64),
    ) {
        let nodes = Vec::from_iter((0..firsts.len()).map(|side| {
            let tag = |place: usize| {
                tags.get(place).filter(|_| side == TAG).map_or(place, |&tag| tag as usize)
            };
            Vec::from_iter(
                places(&self.census.ids[side], &all.ids[side])
                    .map(|place| (firsts[side] + tag(place)) as u32),
            )
        }));
        for (row, own) in self.rows.ends.chunks_exact(kind.ends()).enumerate() {
            let ends = [0, 1, 2].map(|end| {
                own.get(end)
                    .map_or(0, |&place| nodes[kind.schema().ends[end]][place as usize] as usize)
            });
            visit(&ends[..own.len()], self.rows.weights.get(row));
        }
    }
}
