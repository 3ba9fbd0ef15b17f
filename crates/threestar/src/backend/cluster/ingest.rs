//! From partitions of rows, in any order, to the shards of one network.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::networks::ClusterNetwork;
use super::sparse::Sparse;
use super::task::Work;
use super::value::{Holdable, Value};
use super::{Cluster, Handle, Sharded};
use crate::backend::{Outline, Source};
use crate::base::{Error, Result, offsets, require, require_option};
use crate::data::{
    Batch, Census, Degrees, Kind, Merged, Network, Rows, Tidying, assemble_only, doubled, sampled,
};

/// The lists of ids that one task merges.
const FAN_IN: usize = 4;

/// A network that is on the workers, for [`fit_on`](crate::fit_on) to fit once.
#[derive(Debug)]
pub struct Ingested {
    /// Its ids, and what was dropped or merged, with no edges. Labels can be set on it.
    pub nodes: Network,
    /// Each shard's edges, for [`Value::adjacency`]. A fit takes them, so that the workers can let them go.
    pub edges: RefCell<Vec<Handle>>,
    /// What a fit needs to know of them.
    pub degrees: Degrees,
}

impl Source<Cluster<'_>> for Ingested {
    fn nodes(&self) -> &Network {
        &self.nodes
    }

    fn degrees(&self) -> Degrees {
        self.degrees.clone()
    }

    fn load(&self, cluster: &Cluster, outline: &Outline) -> Result<(ClusterNetwork, Sparse)> {
        let edges = self.edges.take();
        require(
            edges.len() == cluster.shards,
            "these edges were fitted already, or are another cluster's",
        )?;
        cluster.weigh(&edges, outline)
    }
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
    /// The weights at these places in these rows.
    Weights(Vec<(usize, usize)>),
    Tally,
    /// Adds up the two directions in a shard that alone was mirrored.
    AddDirections,
}

/// What became of one shard's rows.
#[derive(Debug, Serialize, Deserialize)]
struct Tally {
    repeated_ends: usize,
    ends_both_ways: usize,
    is_mirrored: bool,
    is_weighted: bool,
}

impl Task {
    pub fn run(self, Work { place, inputs, .. }: Work) -> Result<Value> {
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
            Self::Weights(places) => {
                let Merged { pattern, weights, .. } = inputs[0].edges()?;
                // A shard whose weights are all 1 has no list of them.
                let weight = |&(row, at): &(usize, usize)| {
                    weights.as_ref().map_or(1.0, |all| all[pattern.offsets[row] + at])
                };
                Value::of(&Vec::from_iter(places.iter().filter(|at| place.has(at.0)).map(weight)))
            }
            Self::Tally => {
                let edges = inputs[0].edges()?;
                Value::of(&Tally {
                    repeated_ends: edges.repeated_ends,
                    ends_both_ways: edges.ends_both_ways,
                    is_mirrored: edges.is_mirrored,
                    is_weighted: edges.weights.is_some(),
                })
            }
            Self::AddDirections => {
                let edges = inputs[0].edges()?;
                let weights = doubled(edges.weights.as_deref(), edges.pattern.columns.len());
                Ok(Merged { weights: Some(weights), is_mirrored: false, ..edges.clone() }.hold())
            }
        }
    }
}

impl Cluster<'_> {
    /// Builds the network of some [`Value::partition`]s.
    ///
    /// # Errors
    /// If there are no edges, rare nodes are to be removed, or the workers fail.
    pub fn ingest(
        &self,
        partitions: Vec<Handle>,
        kind: Kind,
        Tidying { exact_tags, least_rows }: Tidying,
    ) -> Result<Ingested> {
        for (least, name) in least_rows.into_iter().zip(["min_user", "min_tag", "min_resource"]) {
            require_option(
                least <= 1,
                name,
                "needs all the rows on one machine: filter the table first",
            )?;
        }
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

        let firsts = Vec::from_iter(nodes.types().iter().map(|nodes| nodes.start));
        let route = |partition: Handle| {
            self.submit_near(
                Task::Route { kind, tags: tags.clone(), firsts: firsts.clone() },
                &[&partition, &all],
            )
        };
        let routed = partitions.into_iter().map(route).collect::<Result<Vec<_>>>()?;
        let mut edges = self.exchange(
            &{ routed },
            self.shards,
            Task::Assemble { kind, nodes: nodes.node_count() },
        )?;
        let tallies = self.ask::<Tally>(Task::Tally, &[&edges])?;
        let rows =
            |ends: fn(&Tally) -> usize| tallies.iter().map(ends).sum::<usize>() / kind.ends();
        nodes.cleaning.repeats = rows(|tally| tally.repeated_ends);
        nodes.cleaning.both_directions = rows(|tally| tally.ends_both_ways);
        nodes.cleaning.mirrored = tallies.iter().all(|tally| tally.is_mirrored);
        let mut is_weighted = tallies.iter().any(|tally| tally.is_weighted);
        for (shard, tally) in tallies.iter().enumerate() {
            if tally.is_mirrored && tally.ends_both_ways > 0 && !nodes.cleaning.mirrored {
                edges[shard] = self.submit(shard, Task::AddDirections, &[&edges[shard]])?;
                is_weighted = true;
            }
        }
        let degrees = self.degrees(&edges, is_weighted)?;
        Ok(Ingested { nodes, edges: edges.into(), degrees })
    }

    /// Those that one machine would find, with the same sample of the weights.
    fn degrees(&self, edges: &Sharded, is_weighted: bool) -> Result<Degrees> {
        let (counts, weights): (Vec<u32>, _) =
            self.ask_rows::<(u32, f64)>(Task::Degrees, &[edges])?.into_iter().unzip();
        let starts = offsets(counts.iter().map(|&count| count as usize));
        let locate = |entry: usize| {
            let row = starts.partition_point(|&start| start <= entry) - 1;
            (row, entry - starts[row])
        };
        let places = sampled(starts[counts.len()]).filter(|_| is_weighted).map(locate).collect();
        let sample = self.ask::<Vec<f64>>(Task::Weights(places), &[edges])?.concat();
        Ok(Degrees { counts, weights, sample })
    }
}
