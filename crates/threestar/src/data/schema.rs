//! What an edge's ends are.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A folksonomy's types, by their place in [`Schema::types`].
pub(crate) const USER: usize = 0;
pub(crate) const TAG: usize = 1;
pub(crate) const RESOURCE: usize = 2;

/// What an edge means.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Edges have no direction.
    Graph,
    /// Edges go from a source to a target.
    Directed,
    /// Edges join a left node to a right node, and each side has its own ids.
    Bipartite,
    /// Edges are (user, tag, resource) triples, and each of the three types has its own ids.
    Folksonomy,
    /// Edges join a group, of any size, to a node that is in it. Each of the two types has its own ids.
    Hypergraph,
}

/// The types of node in a [`Kind`] of network, and how its edges join them.
///
/// A *side* is a type's place in `types`. Code asks the schema, and not the kind, so a new kind is one more row here.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Schema {
    /// The names of the types, in the order in which nodes are numbered.
    pub types: &'static [&'static str],
    /// The side at each end of an edge.
    pub ends: &'static [usize],
    /// Whether two ends of one type differ as source and target.
    pub is_directed: bool,
    /// For each side, the sides at an edge's other ends: the one in the adjacency's columns, then a triple's third.
    pub partners: &'static [[usize; 2]],
    /// The side whose ids are words, which may differ in letter case and spacing.
    pub tags: Option<usize>,
    /// The side that makes the edges, and whose most active nodes are capped.
    pub users: Option<usize>,
    /// Whether the first side's nodes are only groups of the second's. The largest are capped.
    pub has_groups: bool,
}

const GRAPH: Schema = Schema {
    types: &["node"],
    ends: &[0, 0],
    is_directed: false,
    partners: &[[0, 0]],
    tags: None,
    users: None,
    has_groups: false,
};

const BIPARTITE: Schema =
    Schema { types: &["left", "right"], ends: &[0, 1], partners: &[[1, 0], [0, 0]], ..GRAPH };

impl Kind {
    /// Its types of node, and its edges' ends.
    #[inline]
    pub fn schema(self) -> &'static Schema {
        match self {
            Self::Graph => &GRAPH,
            Self::Directed => &Schema { is_directed: true, ..GRAPH },
            Self::Bipartite => &BIPARTITE,
            Self::Hypergraph => {
                &Schema { types: &["group", "node"], has_groups: true, ..BIPARTITE }
            }
            Self::Folksonomy => &Schema {
                types: &["user", "tag", "resource"],
                ends: &[USER, TAG, RESOURCE],
                partners: &[[TAG, RESOURCE], [USER, RESOURCE], [TAG, USER]],
                tags: Some(TAG),
                users: Some(USER),
                ..GRAPH
            },
        }
    }

    /// The names of the types of node.
    pub fn types(self) -> &'static [&'static str] {
        self.schema().types
    }

    /// The number of ends of an edge.
    #[inline]
    pub fn ends(self) -> usize {
        self.schema().ends.len()
    }
}

impl Schema {
    /// Whether an edge has three ends.
    pub fn has_triples(&self) -> bool {
        self.ends.len() == 3
    }

    /// Whether all ends are of one type.
    pub fn has_one_type(&self) -> bool {
        self.types.len() == 1
    }

    /// Whether the edge (a, b) is also the edge (b, a).
    pub fn is_undirected(&self) -> bool {
        self.has_one_type() && !self.is_directed
    }

    /// Whether the adjacency equals its transpose.
    pub fn is_symmetric(&self) -> bool {
        !self.is_directed && !self.has_triples()
    }

    /// The columns that a node has in the adjacency: with direction, one as a target and one as a source.
    pub fn roles(&self) -> usize {
        1 + usize::from(self.is_directed)
    }

    /// The places in the `row` of `node`, among so many `nodes`, of the edges that are listed there:
    /// a directed edge at its source, and any other at its lowest-numbered end.
    #[inline]
    pub(crate) fn listed(&self, row: &[u32], node: usize, nodes: usize) -> Range<usize> {
        match self.is_directed {
            true => 0..row.partition_point(|&leaf| (leaf as usize) < nodes),
            false => row.partition_point(|&leaf| (leaf as usize) < node)..row.len(),
        }
    }
}
