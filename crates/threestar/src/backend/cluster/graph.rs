//! Local moves in shards. Each has its own nodes' edges, and a copy of every node's community.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use super::networks::ClusterNetwork;
use super::task::{self, Place, Work};
use super::value::{Holdable, Value};
use super::{Cluster, Sharded};
use crate::backend::cpu::CpuGraph;
use crate::backend::{Graph, Move, Round};
use crate::base::{Key, Result};

/// After so many rounds the communities are sent whole again, so that a lost worker has little to redo.
const MOST_PATCHES: usize = 64;

/// A graph on the workers, or here if it is small.
pub enum ClusterGraph<'a> {
    Here(CpuGraph),
    Sharded(Shards<'a>),
}

pub struct Shards<'a> {
    cluster: Cluster<'a>,
    shards: Sharded,
    volumes: Vec<f64>,
    cuts: Vec<f64>,
    /// A contraction with no more entries than this is message_length here.
    most_here: usize,
    sent: RefCell<Option<Sent>>,
}

/// What the workers were last told, so that the next round need send only the changes.
struct Sent {
    standing: Standing,
    copies: Sharded,
    patches: usize,
}

/// The labels and the volumes of a [`Round`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Standing {
    labels: Vec<u32>,
    volumes: Vec<f64>,
}

impl Standing {
    pub fn size(&self) -> usize {
        4 * self.labels.len() + 8 * self.volumes.len()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    /// From a network, with the total of [`CpuGraph::of`].
    Pairs(Option<f64>),
    /// A shard's own volumes, its own cuts, and its entries.
    Measure,
    /// From a graph and a standing, to which the changes are made first. It gives that, and an answer.
    Moves {
        labels: Vec<(u32, u32)>,
        volumes: Vec<(u32, f64)>,
        nodes: Vec<u32>,
        penalty: f64,
        key: Key,
    },
    /// What a shard's edges add to each shard of a contraction.
    Contract(Vec<u32>, usize),
    Sum,
}

impl Task {
    pub fn run(self, Work { place, inputs, .. }: Work) -> Result<Value> {
        match self {
            Self::Pairs(total) => Ok(CpuGraph::of(inputs[0].network()?, total).hold()),
            Self::Measure => {
                let graph = inputs[0].graph()?;
                Value::of(&(place.own(graph.volumes()), place.own(graph.cuts()), graph.entries()))
            }
            Self::Moves { labels, volumes, nodes, penalty, key } => {
                let mut standing = inputs[1].standing()?.clone();
                patch(&mut standing.labels, labels);
                patch(&mut standing.volumes, volumes);
                let round =
                    Round { labels: &standing.labels, volumes: &standing.volumes, penalty, key };
                let awake = Vec::from_iter(round.labels.iter().map(|_| AtomicBool::new(false)));
                let moves = inputs[0].graph()?.best_moves(&round, &nodes, &awake)?;
                let woken = (0u32..)
                    .zip(awake)
                    .filter_map(|(node, awake)| awake.into_inner().then_some(node));
                let answer = Value::of(&(moves, Vec::from_iter(woken)))?;
                Ok(Value::list_of([standing.hold(), answer]))
            }
            Self::Contract(labels, k) => {
                let part = inputs[0].graph()?.contract(&labels, k)?;
                let rows_for = |shard| {
                    CpuGraph::sum_of(&[&part], |row| Place { shard, ..place }.has(row)).hold()
                };
                Ok(Value::list_of((0..place.shards).map(rows_for)))
            }
            Self::Sum => Ok(sum_of(inputs)?.hold()),
        }
    }
}

fn sum_of(parts: &[std::sync::Arc<Value>]) -> Result<CpuGraph> {
    let parts = parts.iter().map(|part| part.graph()).collect::<Result<Vec<_>>>()?;
    Ok(CpuGraph::sum_of(&parts, |_| true))
}

fn patch<T>(items: &mut [T], changes: Vec<(u32, T)>) {
    for (at, item) in changes {
        items[at as usize] = item;
    }
}

/// Makes `old` equal `new`, and returns the changes.
fn update<T: PartialEq + Copy>(old: &mut [T], new: &[T]) -> Vec<(u32, T)> {
    let places = (0..).zip(old.iter_mut().zip(new));
    places
        .filter_map(|(at, (old, &new))| (std::mem::replace(old, new) != new).then_some((at, new)))
        .collect()
}

impl<'a> Cluster<'a> {
    pub(super) fn pairs(
        &self,
        network: &ClusterNetwork,
        total: Option<f64>,
    ) -> Result<ClusterGraph<'a>> {
        let shards = self.map(Task::Pairs(total), &[&network.shards])?;
        let entries = network.outline.edges * network.outline.kind.ends();
        let most_here = (entries / self.shards.max(2)).max(self.most_entries_here);
        self.graph_of(shards, network.outline.nodes(), self.most_entries_here, most_here)
    }

    /// The graph of `shards`, which is message_length here if it has no more entries than `limit`.
    fn graph_of(
        &self,
        shards: Sharded,
        nodes: usize,
        limit: usize,
        most_here: usize,
    ) -> Result<ClusterGraph<'a>> {
        let measures = self.ask::<(Vec<f64>, Vec<f64>, usize)>(Task::Measure, &[&shards])?;
        if measures.iter().map(|own| own.2).sum::<usize>() <= limit {
            return sum_of(&self.workers.fetch(&shards)?).map(ClusterGraph::Here);
        }
        let volume = |node: usize| measures[node % self.shards].0[node / self.shards];
        let cut = |node: usize| measures[node % self.shards].1[node / self.shards];
        Ok(ClusterGraph::Sharded(Shards {
            cluster: *self,
            shards,
            volumes: (0..nodes).map(volume).collect(),
            cuts: (0..nodes).map(cut).collect(),
            most_here,
            sent: RefCell::new(None),
        }))
    }
}

impl Shards<'_> {
    fn best_moves(&self, round: &Round, nodes: &[u32], awake: &[AtomicBool]) -> Result<Vec<Move>> {
        let cluster = &self.cluster;
        let can_patch = |sent: &Sent| {
            sent.patches < MOST_PATCHES && sent.standing.volumes.len() == round.volumes.len()
        };
        let Sent { mut standing, copies, patches } = match self.sent.take().filter(can_patch) {
            Some(sent) => sent,
            None => {
                let standing =
                    Standing { labels: round.labels.into(), volumes: round.volumes.into() };
                Sent {
                    copies: cluster.give(|_| Ok(standing.clone().hold()))?,
                    standing,
                    patches: 0,
                }
            }
        };
        let labels = update(&mut standing.labels, round.labels);
        let volumes = update(&mut standing.volumes, round.volumes);
        let outcomes = cluster.each(|shard| {
            let own = nodes.iter().copied().filter(|&node| cluster.place(shard).has(node as usize));
            let task = Task::Moves {
                labels: labels.clone(),
                volumes: volumes.clone(),
                nodes: own.collect(),
                penalty: round.penalty,
                key: round.key,
            };
            cluster.submit(shard, task, &[&self.shards[shard], &copies[shard]])
        })?;
        let copies = cluster.map(task::Task::Item(0), &[&outcomes])?;
        self.sent.replace(Some(Sent { standing, copies, patches: patches + 1 }));

        let mut moves = Vec::new();
        for (own, woken) in
            cluster.ask::<(Vec<Move>, Vec<u32>)>(task::Task::Item(1), &[&outcomes])?
        {
            for node in woken {
                awake[node as usize].store(true, Ordering::Relaxed);
            }
            moves.push(own.into_iter());
        }
        Ok(nodes.iter().filter_map(|&node| moves[node as usize % cluster.shards].next()).collect())
    }
}

impl Graph for ClusterGraph<'_> {
    fn volumes(&self) -> &[f64] {
        match self {
            Self::Here(graph) => graph.volumes(),
            Self::Sharded(graph) => &graph.volumes,
        }
    }

    fn cuts(&self) -> &[f64] {
        match self {
            Self::Here(graph) => graph.cuts(),
            Self::Sharded(graph) => &graph.cuts,
        }
    }

    fn best_moves(&self, round: &Round, nodes: &[u32], awake: &[AtomicBool]) -> Result<Vec<Move>> {
        match self {
            Self::Here(graph) => graph.best_moves(round, nodes, awake),
            Self::Sharded(graph) => graph.best_moves(round, nodes, awake),
        }
    }

    fn contract(&self, labels: &[u32], k: usize) -> Result<Self> {
        match self {
            Self::Here(graph) => graph.contract(labels, k).map(Self::Here),
            Self::Sharded(Shards { cluster, shards, most_here, .. }) => {
                let parts = cluster.map(Task::Contract(labels.into(), k), &[shards])?;
                let shards = cluster.exchange(&{ parts }, cluster.shards, Task::Sum)?;
                cluster.graph_of(shards, k, *most_here, *most_here)
            }
        }
    }
}
