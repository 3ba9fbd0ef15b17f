//! Networks in shards, and the weighing of their edges.

use std::cell::OnceCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::graph::ClusterGraph;
use super::halo::{Halo, Need};
use super::sparse::Sparse;
use super::task::{Context, Place};
use super::value::{Holdable, Value};
use super::{Cluster, Spread};
use crate::backend::cpu::CpuNetwork;
use crate::backend::{Members, Networks, Outline};
use crate::network::{Merged, Pattern, TAG, Taming, USER, join_components, user_totals, weights};
use crate::threads::offsets;
use crate::{Network, Options, Result, WeightScale};

/// A network on the workers.
#[derive(Debug)]
pub struct ClusterNetwork {
    pub(super) outline: Outline,
    pub(super) shards: Spread,
    pub(super) adjacency: Sparse,
    /// The counts that each shard reads.
    halo: OnceCell<Halo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    /// The weights at these places in these rows.
    Weights(Vec<(usize, usize)>),
    Moments {
        knee: f64,
    },
    UserTotals(usize, Option<WeightScale>),
    Weigh(Outline, Option<WeightScale>, Option<Taming>),
    Adjacency,
    Needs,
    Components,
    Pieces(Arc<Members>),
}

impl Task {
    pub fn run(self, Context { cpu, place, inputs }: Context) -> Result<Value> {
        // A shard whose weights are all 1 has no list of them.
        let weights = || {
            let Merged { pattern, weights, .. } = inputs[0].edges()?;
            Ok(weights
                .as_ref()
                .map_or_else(|| vec![1.0; pattern.columns.len()].into(), std::borrow::Cow::from))
        };
        let counts = |scale: Option<WeightScale>| {
            scale.map(|scale| weights().map(|weights| scale.counts(&weights))).transpose()
        };
        match self {
            Self::Weights(places) => {
                let (weights, starts) = (weights()?, &inputs[0].edges()?.pattern.offsets);
                Value::of(&Vec::from_iter(
                    places
                        .iter()
                        .filter(|at| place.has(at.0))
                        .map(|&(row, at)| weights[starts[row] + at]),
                ))
            }
            Self::Moments { knee } => Value::of(&weights::moments(&weights()?, knee)),
            Self::UserTotals(users, scale) => Value::of(&place.own(&user_totals(
                &inputs[0].edges()?.pattern,
                users,
                counts(scale)?.as_deref(),
            ))),
            Self::Weigh(outline, scale, taming) => {
                let (Merged { pattern, thirds, .. }, mut counts) =
                    (inputs[0].edges()?, counts(scale)?);
                if let Some(taming) = taming {
                    counts = Some(taming.capped(
                        pattern,
                        thirds,
                        outline.types[TAG].len(),
                        counts.as_deref(),
                    ));
                }
                Ok(CpuNetwork::new(
                    outline,
                    Arc::new(pattern.clone()),
                    Arc::new(thirds.clone()),
                    counts.as_deref(),
                    false,
                )?
                .hold())
            }
            Self::Adjacency => Ok(inputs[0].network()?.adjacency.clone().hold()),
            Self::Needs => {
                let CpuNetwork { outline, adjacency, thirds, .. } = inputs[0].network()?;
                let (nodes, ends) =
                    (outline.nodes(), adjacency.pattern.columns.iter().chain(&**thirds));
                Need::list(&Need::of(place, nodes, ends.map(|&leaf| leaf as usize % nodes)))
            }
            Self::Components => Value::of(&cpu.components(inputs[0].network()?)?),
            Self::Pieces(members) => Value::of(&cpu.pieces(inputs[0].network()?, &members)?),
        }
    }
}

impl Cluster<'_> {
    fn network(&self, outline: Outline, shards: Spread) -> Result<ClusterNetwork> {
        let symmetric = outline.kind.is_symmetric();
        let adjacency = Sparse::new(
            self.map(Task::Adjacency, &[&shards])?,
            (outline.nodes(), outline.leaves()),
            symmetric,
        );
        Ok(ClusterNetwork { outline, shards, adjacency, halo: OnceCell::new() })
    }

    pub(super) fn neighbours<'n>(&self, network: &'n ClusterNetwork) -> Result<&'n Halo> {
        if network.halo.get().is_none() {
            network.halo.set(self.halo(self.map(Task::Needs, &[&network.shards])?)?).ok();
        }
        Ok(network.halo.get().expect("it was just made"))
    }

    /// The scale that one machine would find, from the same sample of the weights.
    pub(super) fn weight_scale(&self, edges: &Spread, degrees: &[u32]) -> Result<WeightScale> {
        let whole = Pattern {
            offsets: offsets(degrees.iter().map(|&degree| degree as usize)),
            columns: Vec::new(),
            width: 0,
        };
        let locate =
            |entry: usize| (whole.row_of(entry), entry - whole.offsets[whole.row_of(entry)]);
        let places = weights::sampled(whole.offsets[degrees.len()]).map(locate).collect();
        let knee =
            weights::knee_of(&self.ask::<Vec<f64>>(Task::Weights(places), &[edges])?.concat());
        Ok(WeightScale::from_moments(knee, &self.ask(Task::Moments { knee }, &[edges])?))
    }

    /// The network of `edges`, with its weights in units of a typical edge.
    pub(super) fn weigh(
        &self,
        mut outline: Outline,
        edges: &Spread,
        scale: Option<WeightScale>,
        options: &Options,
    ) -> Result<ClusterNetwork> {
        let mut taming = None;
        if Taming::applies(outline.kind, options) {
            taming = Taming::of(
                &self.ask_rows(Task::UserTotals(outline.types[USER].len(), scale), &[edges])?,
                options,
            );
            outline.muted = taming.iter().flat_map(|taming| taming.muted.iter().copied()).collect();
        }
        outline.is_weighted = scale.is_some() || taming.is_some();
        let shards = self.map(Task::Weigh(outline.clone(), scale, taming), &[edges])?;
        self.network(outline, shards)
    }

    /// The union of the sets among so many `items` that each shard's edges make.
    fn union(&self, network: &ClusterNetwork, task: Task, items: usize) -> Result<Vec<u32>> {
        let mut roots = Vec::from_iter(0..items as u32);
        for shard in self.map(task, &[&network.shards])? {
            join_components(&mut roots, &self.collect::<Vec<u32>>(&[shard])?[0]);
        }
        Ok(roots)
    }
}

/// The rows of `network` that are in one shard.
fn shard_of(network: &Network, place: Place) -> Merged {
    let whole = &*network.adjacency;
    let entries = || place.rows(0..whole.height()).flat_map(|row| whole.span(row));
    Merged {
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

    fn load(&self, network: &Network, options: &Options) -> Result<ClusterNetwork> {
        let edges = self.give(|place| Ok(shard_of(network, place).hold()))?;
        let degrees =
            Vec::from_iter((0..network.node_count()).map(|node| network.degree(node) as u32));
        let scale =
            network.is_weighted().then(|| self.weight_scale(&edges, &degrees)).transpose()?;
        self.weigh(Outline::of(network), &edges, scale, options)
    }

    fn outline(&self, network: &ClusterNetwork) -> Outline {
        network.outline.clone()
    }

    fn adjacency<'n>(&self, network: &'n ClusterNetwork) -> &'n Sparse {
        &network.adjacency
    }

    fn components(&self, network: &ClusterNetwork) -> Result<Vec<u32>> {
        self.union(network, Task::Components, network.outline.nodes())
    }

    fn pieces(&self, network: &ClusterNetwork, members: &Members) -> Result<Vec<u32>> {
        self.union(network, Task::Pieces(members.clone().into()), members.communities.len())
    }

    fn graph(&self, network: &ClusterNetwork, is_weighted: bool) -> Result<ClusterGraph<'a>> {
        self.pairs(network, is_weighted)
    }
}
