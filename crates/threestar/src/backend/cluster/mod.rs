//! The back end for several machines. Whatever schedules tasks on them implements [`Workers`].
//!
//! Row i of every block, matrix and network is in shard i mod S. Each operation is a task for each
//! shard, which runs the CPU's kernel on it. A task is a pure function of other tasks' values, so a
//! scheduler can run it again when a worker is lost.
//!
//! A shard of a sparse matrix or a network keeps the whole's numbering, and has no entries in the rows of others.

mod blocks;
mod graph;
mod halo;
mod ingest;
mod networks;
mod products;
mod sparse;
mod sweeps;
mod task;
mod triples;
mod value;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub use ingest::Ingested;
pub use task::run;
use task::{Place, Task};
pub use value::Value;

use super::cpu::Cpu;
use crate::base::{Observer, Result};

/// A value that a task has made or will make, wherever it is. Dropping the last handle frees it.
pub type Handle = Rc<dyn Any>;

/// A scheduler.
pub trait Workers {
    /// Has a worker [`run`] `task` on the values of `inputs`: that of `shard` if there is one, and otherwise
    /// one that has them. It does not wait.
    fn submit(&self, shard: Option<usize>, task: Vec<u8>, inputs: &[&Handle]) -> Result<Handle>;

    /// Waits until the values are made.
    fn wait(&self, handles: &[Handle]) -> Result<()>;

    /// Brings the values here.
    fn fetch(&self, handles: &[Handle]) -> Result<Vec<Arc<Value>>>;

    /// Marks a value for each shard as the state of an iteration. If making it again would take long, it
    /// is saved, and the handles that come back do not depend on the tasks before.
    fn checkpoint(&self, shards: Vec<Handle>) -> Result<Vec<Handle>>;
}

/// A value for each shard.
type Sharded = Vec<Handle>;

/// The back end that works on [`Workers`]. This process holds a few numbers for each node, and the final shares.
#[derive(Clone, Copy)]
pub struct Cluster<'a> {
    workers: &'a dyn Workers,
    shards: usize,
    cpu: Cpu<'a>,
    observer: &'a dyn Observer,
    most_entries_here: usize,
    least_paced_bytes: usize,
}

impl<'a> Cluster<'a> {
    /// A back end with this many `shards`, which stops when `observer` asks.
    pub fn new(workers: &'a dyn Workers, shards: usize, observer: &'a dyn Observer) -> Self {
        Self {
            workers,
            shards: shards.max(1),
            cpu: Cpu::new(observer),
            observer,
            most_entries_here: 1 << 19,
            least_paced_bytes: 64 << 20,
        }
    }

    /// Has this process do the local moves on a graph of up to so many ends of edges. By default that is
    /// 2^19, below which one round on the workers takes longer than all of them here.
    #[must_use]
    pub fn with_most_entries_here(self, most_entries_here: usize) -> Self {
        Self { most_entries_here, ..self }
    }

    /// Has a product send a block of so many bytes or more a panel at a time. By default that is 64 MiB,
    /// below which all its pieces may be on their way at once.
    #[must_use]
    pub fn with_least_paced_bytes(self, least_paced_bytes: usize) -> Self {
        Self { least_paced_bytes, ..self }
    }

    fn place(&self, shard: usize) -> Place {
        Place { shard: shard % self.shards, shards: self.shards }
    }

    fn submit(&self, shard: usize, task: impl Into<Task>, inputs: &[&Handle]) -> Result<Handle> {
        self.observer.proceed()?;
        let place = self.place(shard);
        self.workers.submit(Some(place.shard), value::encode(&(place, task.into())), inputs)
    }

    /// Submits a task that is of no one shard.
    fn submit_near(&self, task: impl Into<Task>, inputs: &[&Handle]) -> Result<Handle> {
        self.workers.submit(None, value::encode(&(self.place(0), task.into())), inputs)
    }

    fn each(&self, submit: impl FnMut(usize) -> Result<Handle>) -> Result<Sharded> {
        (0..self.shards).map(submit).collect()
    }

    /// Runs `task` on each shard's own `inputs`.
    fn map(&self, task: impl Into<Task> + Clone, inputs: &[&Sharded]) -> Result<Sharded> {
        self.each(|shard| {
            self.submit(
                shard,
                task.clone(),
                &Vec::from_iter(inputs.iter().map(|input| &input[shard])),
            )
        })
    }

    /// Sends each shard the value that `make` makes here. It is part of its task, and so cannot be lost.
    fn give(&self, make: impl Fn(Place) -> Result<Value>) -> Result<Sharded> {
        self.each(|shard| self.submit(shard, Task::Given(make(self.place(shard))?.into()), &[]))
    }

    fn collect<T: DeserializeOwned>(&self, handles: &[Handle]) -> Result<Vec<T>> {
        self.workers.fetch(handles)?.iter().map(|value| value.decode()).collect()
    }

    /// Each shard's answer to `task`.
    fn ask<T: DeserializeOwned>(
        &self,
        task: impl Into<Task> + Clone,
        inputs: &[&Sharded],
    ) -> Result<Vec<T>> {
        self.collect(&self.map(task, inputs)?)
    }

    /// The same, where the answers have an item for each row, in the order of the rows.
    fn ask_rows<T: DeserializeOwned + Copy>(
        &self,
        task: impl Into<Task> + Clone,
        inputs: &[&Sharded],
    ) -> Result<Vec<T>> {
        let shards = self.ask::<Vec<T>>(task, inputs)?;
        Ok((0..shards.iter().map(Vec::len).sum())
            .map(|row: usize| shards[row % self.shards][row / self.shards])
            .collect())
    }

    /// Runs `task` for each of so many `receivers`, on its item of each of the lists in `outboxes`.
    fn exchange(
        &self,
        outboxes: &[Handle],
        receivers: usize,
        task: impl Into<Task> + Clone,
    ) -> Result<Sharded> {
        let receive = |receiver: usize| {
            let items =
                outboxes.iter().map(|outbox| self.submit_near(Task::Item(receiver), &[outbox]));
            self.submit(
                receiver,
                task.clone(),
                &Vec::from_iter(&items.collect::<Result<Vec<_>>>()?),
            )
        };
        (0..receivers).map(receive).collect()
    }

    /// For each shard of a network, that of a block with a row for each node from `first` on which has its nodes.
    fn aligned(&self, block: &Sharded, first: usize) -> Sharded {
        let mut shards = block.clone();
        shards.rotate_right(first % self.shards);
        shards
    }
}
