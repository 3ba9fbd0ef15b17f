//! Networks in shards, and the weighing of their edges.

use std::cell::OnceCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::graph::ClusterGraph;
use super::halo::{Halo, Need};
use super::sparse::Sparse;
use super::task::{Place, Work};
use super::value::{Holdable, Value};
use super::{Cluster, Sharded};
use crate::backend::cpu::CpuNetwork;
use crate::backend::{Networks, Outline};
use crate::base::{Pattern, Result, offsets};
use crate::data::{DisjointSets, Members, Merged, Network};

/// A network on the workers.
#[derive(Debug)]
pub struct ClusterNetwork {
    pub(super) outline: Outline,
    pub(super) shards: Sharded,
    /// The counts that each shard reads.
    halo: OnceCell<Halo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    Weigh(Outline),
    Adjacency,
    Needs,
    Pieces(Option<Arc<Members>>),
}

impl Task {
    pub fn run(self, Work { cpu, place, inputs }: Work) -> Result<Value> {
        match self {
            Self::Weigh(outline) => {
                let Merged { pattern, thirds, weights, .. } = inputs[0].edges()?;
                let pattern = Arc::new(pattern.clone());
                let thirds = Arc::new(thirds.clone());
                Ok(CpuNetwork::new(outline, pattern, thirds, weights.as_deref(), false)?.hold())
            }
            Self::Adjacency => Ok(inputs[0].network()?.adjacency.clone().hold()),
            Self::Needs => {
                let CpuNetwork { outline, adjacency, thirds } = inputs[0].network()?;
                let nodes = outline.nodes();
                let ends = adjacency.pattern.columns.iter().chain(&**thirds);
                Need::list(&Need::of(place, nodes, ends.map(|&leaf| leaf as usize % nodes)))
            }
            Self::Pieces(members) => {
                Value::of(&cpu.pieces(inputs[0].network()?, members.as_deref())?)
            }
        }
    }
}

impl Cluster<'_> {
    pub(super) fn neighbours<'n>(&self, network: &'n ClusterNetwork) -> Result<&'n Halo> {
        if network.halo.get().is_none() {
            network.halo.set(self.halo(self.map(Task::Needs, &[&network.shards])?)?).ok();
        }
        Ok(network.halo.get().expect("it was just made"))
    }

    /// As [`Networks::load`], for `edges` that the workers have.
    pub(super) fn weigh(
        &self,
        edges: &Sharded,
        outline: &Outline,
    ) -> Result<(ClusterNetwork, Sparse)> {
        let shards = self.map(Task::Weigh(outline.clone()), &[edges])?;
        let adjacency = Sparse::new(
            self.map(Task::Adjacency, &[&shards])?,
            (outline.nodes(), outline.leaves()),
            outline.schema().is_symmetric(),
        );
        Ok((ClusterNetwork { outline: outline.clone(), shards, halo: OnceCell::new() }, adjacency))
    }
}

/// The rows of `network` that are in one shard.
fn shard_of(network: &Network, place: Place) -> Merged {
    let whole = &*network.adjacency;
    let entries = || place.rows(0..whole.height()).flat_map(|row| whole.span(row));
    Merged {
        is_mirrored: false,
        pattern: Pattern {
            offsets: offsets(
                (0..whole.height())
                    .map(|row| if place.has(row) { whole.span(row).len() } else { 0 }),
            ),
            columns: entries().map(|entry| whole.columns[entry]).collect(),
            width: whole.width,
        },
        thirds: entries().map_while(|entry| network.thirds.get(entry).copied()).collect(),
        weights: network
            .weights
            .as_ref()
            .map(|weights| entries().map(|entry| weights[entry]).collect()),
        repeated_ends: 0,
        ends_both_ways: 0,
    }
}

impl<'a> Networks for Cluster<'a> {
    type Network = ClusterNetwork;
    type Graph = ClusterGraph<'a>;

    fn shards(&self) -> usize {
        self.shards
    }

    fn load(&self, network: &Network, outline: &Outline) -> Result<(ClusterNetwork, Sparse)> {
        self.weigh(&self.give(|place| Ok(shard_of(network, place).hold()))?, outline)
    }

    /// The union of the sets that each shard's edges make.
    fn pieces(&self, network: &ClusterNetwork, members: Option<&Members>) -> Result<Vec<u32>> {
        let sets =
            DisjointSets::new(members.map_or(network.outline.nodes(), |own| own.communities.len()));
        for shard in self.map(Task::Pieces(members.cloned().map(Arc::new)), &[&network.shards])? {
            for (item, &root) in self.collect::<Vec<u32>>(&[shard])?[0].iter().enumerate() {
                sets.join(item, root as usize);
            }
        }
        Ok(sets.roots())
    }

    fn graph(&self, network: &ClusterNetwork, total: Option<f64>) -> Result<ClusterGraph<'a>> {
        self.pairs(network, total)
    }
}
