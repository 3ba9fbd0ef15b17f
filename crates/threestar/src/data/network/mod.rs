//! Networks in a canonical form, which does not depend on the order in which edges were given.

mod assemble;
mod batch;
mod builder;
mod columns;
mod derived;
mod ids;
mod known;
mod rows;
mod stored;
mod tidy;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use assemble::{Merged, assemble_only, doubled};
pub(crate) use batch::{Batch, Census};
pub use builder::{MOST_NODES, Negative, NetworkBuilder, NodeCode};
pub use columns::IdColumn;
pub(crate) use derived::Joined;
pub use ids::{IdTable, Ids};
pub(crate) use rows::Rows;
pub use stored::Adjacency;
pub use tidy::{Tidying, fold_tag};

use crate::base::{Pattern, offsets};
use crate::data::{Attributes, Kind, Schema, Seeds, pieces};

/// What was dropped or merged on the way from rows to edges.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cleaning {
    /// The rows given.
    pub rows: usize,
    /// Rows with a blank id, which are skipped.
    pub blank_ids: usize,
    /// Rows from a node to itself. The edge is dropped and the node kept.
    pub self_loops: usize,
    /// Rows of weight zero. The edge is dropped and the nodes kept.
    pub zero_weights: usize,
    /// Rows of negative weight that were dropped, as asked. The nodes are kept.
    pub negative_weights: usize,
    /// Rows that repeat an earlier one, and add to its weight.
    pub repeats: usize,
    /// Undirected edges that were given in both directions. The two add up, unless `mirrored`.
    pub both_directions: usize,
    /// Whether every row had its mirror image, of the same weight. Each edge then counts once.
    pub mirrored: bool,
    /// Spellings of a tag that were merged into a commoner one.
    pub merged_tags: usize,
    /// The users, tags and resources that were removed as rare, or with the rare.
    pub rare_nodes: [usize; 3],
    /// The rows that went with them.
    pub rare_rows: usize,
}

impl Cleaning {
    /// The number of distinct edges that were left.
    pub fn edges(&self) -> usize {
        self.rows.saturating_sub(
            self.blank_ids
                + self.self_loops
                + self.zero_weights
                + self.negative_weights
                + self.repeats
                + self.both_directions
                + self.rare_rows,
        )
    }

    /// With the counts of another part of the rows added, as they are before the parts meet.
    fn with_rows_of(self, other: &Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            self_loops: self.self_loops + other.self_loops,
            zero_weights: self.zero_weights + other.zero_weights,
            blank_ids: self.blank_ids + other.blank_ids,
            negative_weights: self.negative_weights + other.negative_weights,
            ..self
        }
    }
}

/// A graph or folksonomy whose nodes are numbered from 0, by type and then in the order of their [`Ids`].
///
/// Make one with a [`NetworkBuilder`].
#[derive(Debug, Clone, PartialEq)]
pub struct Network {
    kind: Kind,
    ids: Vec<Ids>,
    labels: Vec<Ids>,
    /// Each node's neighbours, ascending. A directed graph's in-neighbour j is column n + j.
    pub(crate) adjacency: Arc<Pattern>,
    /// In a folksonomy, the third end for each entry of the adjacency.
    pub(crate) thirds: Arc<Vec<u32>>,
    /// A weight for each entry of the adjacency, unless all are 1.
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) cleaning: Cleaning,
    /// Whether tags that differ only in letter case or spacing were kept apart.
    pub(crate) has_exact_tags: bool,
    attributes: Option<Arc<Attributes>>,
    seeds: Option<Arc<Seeds>>,
}

impl Network {
    /// What an edge means.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// What its ends are.
    pub fn schema(&self) -> &'static Schema {
        self.kind.schema()
    }

    /// The numbers of the nodes of each type.
    pub(crate) fn types(&self) -> Vec<Range<usize>> {
        offsets(self.ids.iter().map(Ids::len)).windows(2).map(|ends| ends[0]..ends[1]).collect()
    }

    /// The ids of each type of node, in the order of [`Kind::types`].
    pub fn ids(&self) -> &[Ids] {
        &self.ids
    }

    /// For each type, its nodes' display names, which are empty where there is none. It is an empty list for a type without any.
    pub fn labels(&self) -> &[Ids] {
        &self.labels
    }

    /// Gives the nodes of the type that is `side`th in [`Kind::types`] the display names that `label` finds for their ids.
    pub fn set_labels<'a>(&mut self, side: usize, mut label: impl FnMut(&str) -> Option<&'a str>) {
        self.labels[side] = self.ids[side].iter().map(|id| label(id).unwrap_or_default()).collect();
    }

    /// The number of nodes, of all types.
    pub fn node_count(&self) -> usize {
        self.adjacency.height()
    }

    /// The number of distinct pairs or triples.
    pub fn edge_count(&self) -> usize {
        self.adjacency.columns.len() / self.kind.ends()
    }

    /// Whether any edge has a weight other than 1.
    pub fn is_weighted(&self) -> bool {
        self.weights.is_some()
    }

    /// What was dropped or merged in building it.
    pub fn cleaning(&self) -> Cleaning {
        self.cleaning
    }

    /// Adds up the two directions of each edge, if it was built from a [mirrored](Cleaning::mirrored) list.
    pub fn add_directions(&mut self) {
        if std::mem::take(&mut self.cleaning.mirrored) {
            self.weights = Some(doubled(self.weights.as_deref(), self.adjacency.columns.len()));
        }
    }

    /// About the memory that it takes.
    pub(crate) fn bytes(&self) -> u64 {
        let per_end =
            4 + 4 * usize::from(!self.thirds.is_empty()) + 8 * usize::from(self.is_weighted());
        let texts: usize = self.ids.iter().chain(&self.labels).map(Ids::bytes).sum();
        let attributes = self.attributes().map_or(0, Attributes::bytes);
        (8 * self.node_count() + per_end * self.adjacency.columns.len() + texts + attributes) as u64
    }

    /// The number of edges at `node`, in either direction.
    pub fn degree(&self, node: usize) -> usize {
        self.adjacency.span(node).len()
    }

    /// The total weight of the edges at `node`.
    pub fn weighted_degree(&self, node: usize) -> f64 {
        self.adjacency.weight_of(node, self.weights.as_deref())
    }

    pub(crate) fn degrees(&self) -> Degrees {
        let nodes = || 0..self.node_count();
        let sample = self.weights.iter().flat_map(|all| sampled(all.len()).map(|entry| all[entry]));
        Degrees {
            counts: nodes().map(|node| self.degree(node) as u32).collect(),
            weights: nodes().map(|node| self.weighted_degree(node)).collect(),
            sample: sample.collect(),
        }
    }

    /// For each node, the lowest-numbered one in its connected component.
    pub(crate) fn components(&self) -> Vec<u32> {
        pieces(&self.adjacency, &self.thirds, self.schema(), None)
    }

    /// The edges listed at `node`: a directed edge at its source, a triple at its user, and any
    /// other edge at its lower-numbered end. So going through all nodes meets each edge once.
    pub fn edges_from(&self, node: usize) -> impl ExactSizeIterator<Item = Edge> + '_ {
        let start = self.adjacency.offsets[node];
        let listed = self.schema().listed(self.adjacency.row(node), node, self.node_count());
        (start + listed.start..start + listed.end).map(|entry| Edge {
            target: self.adjacency.columns[entry],
            resource: self.thirds.get(entry).copied(),
            weight: self.weights.as_ref().map_or(1.0, |weights| weights[entry]),
        })
    }
}

/// An edge, as seen from the node at which it is listed.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Edge {
    /// The other node; in a triple, the tag.
    pub target: u32,
    /// A triple's resource.
    pub resource: Option<u32>,
    /// The weight.
    pub weight: f64,
}

/// What a fit needs to know of a network's edges, wherever they are.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Degrees {
    /// Each node's number of edges.
    pub counts: Vec<u32>,
    /// Their weight.
    pub weights: Vec<f64>,
    /// An evenly spaced sample of the edges' weights. It is empty if all are 1.
    pub sample: Vec<f64>,
}

/// The places of [`Degrees::sample`] among so many `entries` of an adjacency.
pub(crate) fn sampled(entries: usize) -> impl Iterator<Item = usize> {
    (0..entries).step_by(entries.div_ceil(20_000).max(1))
}
