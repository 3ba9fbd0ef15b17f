//! From partitions of rows, in any order, to the shards of one network, and on to a model.

use serde::{Deserialize, Serialize};

use super::task::Context;
use super::value::{Holdable, Value};
use super::{Cluster, Handle};
use crate::backend::Outline;
use crate::fit::fit_loaded;
use crate::model::Degrees;
use crate::network::{Batch, Census, Rows, assemble_only};
use crate::{Error, Kind, Model, Network, Observer, Options, Result, Stage, Tidying};

/// The lists of ids that one task merges.
const FAN_IN: usize = 4;

/// A network that is on the workers.
#[derive(Debug)]
pub struct Ingested {
    /// Its ids, and what was dropped or merged, with no edges. Labels can be set on it.
    pub nodes: Network,
    /// Each shard's edges, for [`Value::adjacency`].
    pub edges: Vec<Handle>,
    /// Whether any edge has a weight other than 1.
    pub is_weighted: bool,
    /// Each node's number of edges, and their weight.
    pub degrees: Vec<(u32, f64)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    Merge,
    /// From a partition and all the ids, with each spelling's tag, and each type's first node.
    Route {
        kind: Kind,
        tags: Vec<u32>,
        firsts: Vec<usize>,
    },
    Assemble {
        kind: Kind,
        nodes: usize,
    },
    Degrees,
    Cleaning,
}

impl Task {
    pub fn run(self, Context { place, inputs, .. }: Context) -> Result<Value> {
        match self {
            Self::Merge => {
                let censuses = inputs
                    .iter()
                    .map(|input| input.batch().map(|batch| &batch.census))
                    .collect::<Result<Vec<_>>>()?;
                let census =
                    censuses[1..].iter().fold(censuses[0].clone(), |all, next| all.merged(next));
                Ok(Batch { census, rows: Rows::default() }.hold())
            }
            Self::Route { kind, tags, firsts } => {
                let mut boxes = Vec::from_iter((0..place.shards).map(|_| Rows::default()));
                inputs[0].batch()?.for_each_row(
                    &inputs[1].batch()?.census,
                    kind,
                    &tags,
                    &firsts,
                    |ends, weight| {
                        for (at, end) in ends.iter().enumerate() {
                            if ends[..at]
                                .iter()
                                .all(|earlier| earlier % place.shards != end % place.shards)
                            {
                                boxes[end % place.shards].extend(ends.iter().copied(), weight);
                            }
                        }
                    },
                );
                Ok(Value::list_of(boxes.into_iter().map(Holdable::hold)))
            }
            Self::Assemble { kind, nodes } => {
                let parts = inputs.iter().map(|input| input.rows()).collect::<Result<Vec<_>>>()?;
                let is_own = Vec::from_iter((0..nodes).map(|node| place.has(node)));
                Ok(assemble_only(kind, nodes, parts, |node| is_own[node]).hold())
            }
            Self::Degrees => {
                let edges = inputs[0].edges()?;
                let degree = |node: usize| {
                    (
                        edges.pattern.span(node).len() as u32,
                        edges.pattern.weight_of(node, edges.weights.as_deref()),
                    )
                };
                Value::of(&Vec::from_iter(place.rows(0..edges.pattern.height()).map(degree)))
            }
            Self::Cleaning => inputs[0].edges().and_then(|edges| {
                Value::of(&(edges.repeated_ends, edges.ends_both_ways, edges.weights.is_some()))
            }),
        }
    }
}

impl Cluster<'_> {
    /// Builds the network of some [`Value::partition`]s.
    pub fn ingest(
        &self,
        partitions: Vec<Handle>,
        kind: Kind,
        Tidying { exact_tags, least_rows }: Tidying,
    ) -> Result<Ingested> {
        let cause = "--min-user, --min-tag and --min-resource need all the rows on one machine: filter the table first";
        crate::error::require(least_rows.iter().all(|&least| least <= 1), cause)?;
        let mut merged = partitions
            .iter()
            .map(|partition| self.submit_near(Task::Merge, &[partition]))
            .collect::<Result<Vec<_>>>()?;
        while merged.len() > 1 {
            merged = merged
                .chunks(FAN_IN)
                .map(|some| self.submit_near(Task::Merge, &Vec::from_iter(some)))
                .collect::<Result<_>>()?;
        }
        let all = merged.pop().ok_or_else(|| Error::InvalidInput("there are no edges".into()))?;
        let census: Census =
            self.workers.fetch(std::slice::from_ref(&all))?[0].batch()?.census.clone();
        let (mut nodes, tags) = census.into_nodes(kind, exact_tags)?;

        let firsts = Vec::from_iter(Outline::of(&nodes).types.iter().map(|nodes| nodes.start));
        let route = |partition: Handle| {
            self.submit_near(
                Task::Route { kind, tags: tags.clone(), firsts: firsts.clone() },
                &[&partition, &all],
            )
        };
        let routed = partitions.into_iter().map(route).collect::<Result<Vec<_>>>()?;
        let edges = self.exchange(
            &{ routed },
            self.shards,
            Task::Assemble { kind, nodes: nodes.node_count() },
        )?;
        let shards = self.ask::<(usize, usize, bool)>(Task::Cleaning, &[&edges])?;
        nodes.cleaning.repeats = shards.iter().map(|shard| shard.0).sum::<usize>() / kind.ends();
        nodes.cleaning.both_directions =
            shards.iter().map(|shard| shard.1).sum::<usize>() / kind.ends();
        Ok(Ingested {
            nodes,
            is_weighted: shards.iter().any(|shard| shard.2),
            degrees: self.ask_rows(Task::Degrees, &[&edges])?,
            edges,
        })
    }

    /// As [`fit`](crate::fit), which it agrees with up to rounding.
    pub fn fit(
        &self,
        Ingested { nodes, edges, is_weighted, degrees }: Ingested,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<Model> {
        options.check_for(nodes.kind())?;
        crate::error::require(
            options.holdout.is_none(),
            "holdout needs all the edges on one machine",
        )?;
        observer.stage(Stage::Whiten);
        let (counts, weights): (Vec<u32>, _) = degrees.into_iter().unzip();
        let scale = is_weighted.then(|| self.weight_scale(&edges, &counts)).transpose()?;
        let entries: usize = counts.iter().map(|&count| count as usize).sum();
        let network = self.weigh(
            Outline { edges: entries / nodes.kind().ends(), ..Outline::of(&nodes) },
            &{ edges },
            scale,
            options,
        )?;
        fit_loaded(self, &network, (&nodes, Degrees { counts, weights, scale }), options, observer)
    }
}
