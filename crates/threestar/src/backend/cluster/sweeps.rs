//! The refinement in shards. Each gets its neighbours' counts, which are sparse, and sweeps its own nodes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::blocks::Block;
use super::halo::Need;
use super::networks::ClusterNetwork;
use super::task::{self, Work};
use super::value::{Holdable, Value};
use super::{Cluster, Sharded};
use crate::backend::cpu::{Buffer, EdgeMemory};
use crate::backend::{Cohesion, ReadOff, RowFiller, SweepRules, SweepTally, Sweeps, cpu};
use crate::base::{Pair, Result, add_up};
use crate::data::Counts;

/// Counts on the workers.
#[derive(Debug, Clone)]
pub struct ShardedCounts {
    pub(super) shards: Sharded,
    k: usize,
}

/// Some nodes' counts, as they travel.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct CountRows {
    k: usize,
    ends: Vec<u32>,
    entries: Vec<(u32, f32)>,
    explained: Vec<f32>,
}

impl CountRows {
    /// The counts that `fill` lists for each of `rows`, with the weight that they explain.
    pub fn new(
        k: usize,
        rows: impl Iterator<Item = usize>,
        fill: impl Fn(usize, &mut Vec<(u32, f32)>) -> f32,
    ) -> Self {
        let mut own = Self { k, ends: vec![0], entries: Vec::new(), explained: Vec::new() };
        for row in rows {
            own.explained.push(fill(row, &mut own.entries));
            own.ends.push(own.entries.len() as u32);
        }
        own
    }

    fn of(counts: &cpu::PackedCounts, rows: impl Iterator<Item = usize>) -> Self {
        Self::new(counts.k, rows, |row, entries| {
            counts.visit(row, |community, count| entries.push((community as u32, count)));
            counts.explained(row)
        })
    }

    fn row(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.ends[row] as usize..self.ends[row + 1] as usize]
    }

    pub fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        Self::new(self.k, rows, |row, entries| {
            entries.extend(self.row(row));
            self.explained[row]
        })
    }

    pub fn size(&self) -> usize {
        8 * (self.ends.len() + self.entries.len())
    }
}

/// Counts for so many `nodes`, from a list of needs and the pieces that meet them. The rest have none.
fn joined(nodes: usize, inputs: &[Arc<Value>]) -> Result<Arc<cpu::PackedCounts>> {
    let places = Need::places(&Need::from_list(&inputs[0])?, nodes);
    let pieces = inputs[1..].iter().map(|piece| piece.counts());
    let pieces = pieces.collect::<Result<Vec<_>>>()?;
    cpu::PackedCounts::from_rows(nodes, pieces[0].k, |node, entries| {
        let Some((source, row)) = places[node] else { return 0.0 };
        let piece = pieces[usize::from(source)];
        entries.extend(piece.row(row as usize));
        piece.explained[row as usize]
    })
    .map(Arc::new)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    /// With whether each type of node has a block.
    ReadOff(Vec<bool>, ReadOff),
    NewMemory,
    Sweep(SweepRules),
    Totals,
    Pairs {
        lifts: Vec<Pair>,
        background: f64,
        stride: usize,
    },
    Cohesion,
}

impl Task {
    pub fn run(self, Work { cpu, place, inputs }: Work) -> Result<Value> {
        if let Self::Totals = self {
            let counts = inputs[0].counts()?;
            let mut totals = Vec::new();
            totals.resize(counts.k, 0.0);
            for &(community, count) in counts.entries.iter() {
                totals[community as usize] += f64::from(count);
            }
            return Value::of(&totals);
        }
        let network = inputs[0].network()?;
        let nodes = network.outline.nodes();
        match self {
            Self::ReadOff(has_block, rule) => {
                let mut blocks = inputs[1..].iter().map(|input| input.block());
                let scores =
                    has_block.iter().map(|&has| has.then(|| blocks.next()).flatten().transpose());
                let counts = cpu::PackedCounts::read_off(
                    network,
                    &scores.collect::<Result<Vec<_>>>()?,
                    place.shards,
                    rule,
                )?;
                Ok(CountRows::of(&counts, place.rows(0..nodes)).hold())
            }
            Self::NewMemory => Ok(EdgeMemory::new(network)?.into_shares().hold()),
            Self::Sweep(rules) => {
                let [largest, second] = inputs[1]
                    .memory()?
                    .each_ref()
                    .map(|shares| Buffer::copy_of(bytemuck::cast_slice(shares)));
                let mut memory = Some(EdgeMemory::sparse([largest?, second?]));
                let mut counts = joined(nodes, &inputs[2..])?;
                let tally = Value::of(&cpu.sweep(network, &mut counts, &mut memory, &rules)?)?;
                let memory = memory.expect("a sweep leaves its memory").into_shares().hold();
                Ok(Value::list_of([
                    CountRows::of(&counts, place.rows(0..nodes)).hold(),
                    memory,
                    tally,
                ]))
            }
            Self::Pairs { lifts, background, stride } => Value::of(&cpu.pair_weights(
                network,
                &joined(nodes, &inputs[1..])?,
                &lifts,
                background,
                stride,
            )?),
            Self::Cohesion => Value::of(&cpu.cohesion(network, &joined(nodes, &inputs[1..])?)?),
            Self::Totals => unreachable!("it has no network"),
        }
    }
}

/// The sums of the shards' lists, item by item.
fn add_lists<T: std::ops::AddAssign>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<T> {
    let add = |mut sums: Vec<T>, list: Vec<T>| {
        for (sum, item) in sums.iter_mut().zip(list) {
            *sum += item;
        }
        sums
    };
    lists.into_iter().reduce(add).unwrap_or_default()
}

impl Cluster<'_> {
    /// Runs `task` on each shard of `network` and `other` inputs, and on the `counts` that it reads.
    fn map_counts(
        &self,
        task: impl Into<task::Task> + Clone,
        network: &ClusterNetwork,
        other: Option<&Sharded>,
        counts: &ShardedCounts,
    ) -> Result<Sharded> {
        let inputs = Vec::from_iter([&network.shards].into_iter().chain(other));
        self.map_with(task, &inputs, &[(self.neighbours(network)?, &counts.shards)])
    }
}

impl Sweeps for Cluster<'_> {
    type Counts = ShardedCounts;
    type EdgeMemory = Sharded;

    fn read_off(
        &self,
        network: &ClusterNetwork,
        scores: &[Option<Block>],
        rule: ReadOff,
    ) -> Result<ShardedCounts> {
        let blocks = scores.iter().zip(&network.outline.types).filter_map(|(block, nodes)| {
            Some(self.shards_of(block.as_ref()?).map(|shards| self.aligned(&shards, nodes.start)))
        });
        let blocks = blocks.collect::<Result<Vec<_>>>()?;
        let task = Task::ReadOff(scores.iter().map(Option::is_some).collect(), rule);
        let shards =
            self.map(task, &Vec::from_iter([&network.shards].into_iter().chain(&blocks)))?;
        Ok(ShardedCounts {
            shards,
            k: scores.iter().flatten().map(|block| block.columns).max().unwrap_or(0),
        })
    }

    fn sweep(
        &self,
        network: &ClusterNetwork,
        counts: &mut ShardedCounts,
        memory: &mut Option<Sharded>,
        rules: &SweepRules,
    ) -> Result<SweepTally> {
        let earlier =
            memory.take().map_or_else(|| self.map(Task::NewMemory, &[&network.shards]), Ok)?;
        let swept = self.map_counts(Task::Sweep(rules.clone()), network, Some(&earlier), counts)?;
        drop(earlier);
        let swept = self.workers.checkpoint(swept)?;
        let [new_counts, new_memory, tallies] =
            [0, 1, 2].map(|item| self.map(task::Task::Item(item), &[&swept]));
        counts.shards = new_counts?;
        *memory = Some(new_memory?);
        let tallies = self.collect::<SweepTally>(&tallies?)?;
        Ok(SweepTally {
            weight: tallies.iter().map(|tally| tally.weight).sum(),
            background: tallies.iter().map(|tally| tally.background).sum(),
            log_lift: tallies.iter().map(|tally| tally.log_lift).sum(),
            prior_used: add_lists(tallies.iter().map(|tally| tally.prior_used.clone())),
            prior_expected: add_lists(tallies.into_iter().map(|tally| tally.prior_expected)),
        })
    }

    fn totals(&self, counts: &ShardedCounts) -> Result<Vec<f64>> {
        self.ask(Task::Totals, &[&counts.shards]).map(add_lists)
    }

    fn pair_weights(
        &self,
        network: &ClusterNetwork,
        counts: &ShardedCounts,
        lifts: &[Pair],
        background: f64,
        stride: usize,
    ) -> Result<Vec<Pair>> {
        let task = Task::Pairs { lifts: lifts.into(), background, stride };
        Ok(add_up(
            self.collect::<Vec<Pair>>(&self.map_counts(task, network, None, counts)?)?.concat(),
        ))
    }

    fn cohesion(&self, network: &ClusterNetwork, members: &ShardedCounts) -> Result<Vec<Cohesion>> {
        self.collect(&self.map_counts(Task::Cohesion, network, None, members)?).map(add_lists)
    }

    fn upload_counts(&self, nodes: usize, k: usize, fill: &RowFiller) -> Result<ShardedCounts> {
        let fill = |node: usize, entries: &mut Vec<(u32, f32)>| {
            let mut row = Vec::new();
            fill(node, &mut row);
            entries.extend(&row);
            row.iter().map(|entry| entry.1).sum()
        };
        let shards = self.give(|place| Ok(CountRows::new(k, place.rows(0..nodes), fill).hold()))?;
        Ok(ShardedCounts { shards, k })
    }

    fn download(&self, counts: &ShardedCounts) -> Result<(Counts, Vec<f32>)> {
        let values = self.workers.fetch(&counts.shards)?;
        let count = self.shards;
        let shards = values.iter().map(|value| value.counts()).collect::<Result<Vec<_>>>()?;
        let nodes = shards.iter().map(|shard| shard.explained.len()).sum();
        let rows = Counts::from_rows(nodes, counts.k, |node, row| {
            row.extend(shards[node % count].row(node / count));
        });
        Ok((rows, (0..nodes).map(|node| shards[node % count].explained[node / count]).collect()))
    }
}
