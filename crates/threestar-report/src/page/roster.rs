//! The nodes that the page has room for.

use std::cmp::Reverse;

use serde::Serialize;
use threestar::Model;

use super::level::Prepared;

/// Each of this many communities of a level keeps its top members, however few their edges.
const WITH_TOP_MEMBERS: usize = 2000;

/// Every node, the most needed first: those of the overviews, the communities' top members, and then the best connected.
pub(super) fn ranking(model: &Model, levels: &[Prepared]) -> Vec<usize> {
    let mut tiers = vec![usize::MAX; model.node_count()];
    for level in levels {
        for view in level.scene.communities.iter().take(WITH_TOP_MEMBERS) {
            for members in view.members.chunk_by(|a, b| a.name.node_type == b.name.node_type) {
                for (rank, member) in members.iter().enumerate() {
                    tiers[member.name.number] = tiers[member.name.number].min(1 + rank);
                }
            }
        }
        for node in level.featured() {
            tiers[node] = 0;
        }
    }
    let mut nodes = Vec::from_iter(0..model.node_count());
    nodes.sort_by_key(|&node| (tiers[node], Reverse(model.degrees[node])));
    nodes
}

/// The page names a node by its place here.
pub(super) struct Roster {
    /// In the model's order, in which their ids compress well.
    pub nodes: Vec<usize>,
    places: Vec<Option<u32>>,
    /// The first few of the ranking, which a reader meets first.
    pub foremost: Vec<usize>,
}

#[derive(Serialize)]
pub(super) struct Nodes<'a> {
    types: Vec<usize>,
    ids: Vec<&'a str>,
    /// Empty where the id serves.
    labels: Vec<&'a str>,
    degrees: Vec<u32>,
}

impl Roster {
    /// The first `count` nodes of the `ranking`.
    pub fn new(model: &Model, ranking: &[usize], count: usize) -> Self {
        let mut nodes = ranking[..count.min(ranking.len())].to_vec();
        let foremost = nodes[..nodes.len() / 50].to_vec();
        nodes.sort_unstable();
        let mut places = vec![None; model.node_count()];
        for (&node, place) in nodes.iter().zip(0..) {
            places[node] = Some(place);
        }
        Self { nodes, places, foremost }
    }

    pub fn place(&self, node: usize) -> Option<u32> {
        self.places[node]
    }

    /// A value for each node.
    pub fn column<T>(&self, value: impl Fn(usize) -> T) -> Vec<T> {
        self.nodes.iter().map(|&node| value(node)).collect()
    }

    pub fn data<'a>(&self, model: &'a Model) -> Nodes<'a> {
        let label = |node| Some(model.label(node)).filter(|&label| label != model.name(node).1);
        Nodes {
            types: self.column(|node| model.locate(node).0),
            ids: self.column(|node| model.name(node).1),
            labels: self.column(|node| label(node).unwrap_or_default()),
            degrees: self.column(|node| model.degrees[node]),
        }
    }
}
