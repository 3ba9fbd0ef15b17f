//! What a worker is asked to do.

use std::iter::StepBy;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::value::{Value, decode};
use super::{blocks, graph, halo, ingest, networks, products, sparse, sweeps, triples};
use crate::backend::cpu::Cpu;
use crate::base::Result;

/// One shard among so many.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Place {
    pub shard: usize,
    pub shards: usize,
}

impl Place {
    /// Its own among `rows`.
    pub fn rows(self, rows: Range<usize>) -> StepBy<Range<usize>> {
        (self.shard + self.shards * self.below(rows.start)..rows.end).step_by(self.shards)
    }

    /// How many of its rows are below `row`.
    pub fn below(self, row: usize) -> usize {
        row.saturating_sub(self.shard).div_ceil(self.shards)
    }

    pub fn has(self, row: usize) -> bool {
        row % self.shards == self.shard
    }

    /// Its own items of a list with one for each row.
    pub fn own<T: Copy>(self, items: &[T]) -> Vec<T> {
        self.rows(0..items.len()).map(|row| items[row]).collect()
    }
}

/// What a task has to work with.
#[derive(Clone, Copy)]
pub(super) struct Work<'a> {
    pub cpu: Cpu<'a>,
    pub place: Place,
    pub inputs: &'a [Arc<Value>],
}

macro_rules! tasks {
    ($($variant:ident($module:ident)),*) => {
        #[derive(Debug, Clone, Serialize, Deserialize)]
        pub(super) enum Task {
            Given(Arc<Value>),
            /// One item of a list.
            Item(usize),
            $($variant($module::Task)),*
        }

        $(impl From<$module::Task> for Task {
            fn from(task: $module::Task) -> Self {
                Self::$variant(task)
            }
        })*

        /// Runs a task that was submitted to [`Workers`](super::Workers), on rayon's current pool.
        pub fn run(task: &[u8], inputs: &[Arc<Value>]) -> Result<Arc<Value>> {
            let (place, task) = decode(task)?;
            let context = Work { cpu: Cpu::new(&()), place, inputs };
            match task {
                Task::Given(value) => Ok(value),
                Task::Item(index) => Ok(inputs[0].list()?[index].clone()),
                $(Task::$variant(task) => task.run(context).map(Into::into)),*
            }
        }
    };
}

tasks!(
    Blocks(blocks),
    Graph(graph),
    Halo(halo),
    Ingest(ingest),
    Networks(networks),
    Products(products),
    Sparse(sparse),
    Sweeps(sweeps),
    Triples(triples)
);
