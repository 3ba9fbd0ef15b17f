//! A part of the network that is small enough to draw, and that shows its overlap.

use std::collections::{BTreeSet, HashMap, VecDeque};

use threestar::views::CommunityView;
use threestar::{Model, Network};

const MOST_NODES: usize = 400;
const MOST_EDGES: usize = 1200;

/// A sample is of the largest community and its closest neighbours, with this many members of each.
const COMMUNITIES: usize = 6;
const NODES_PER_COMMUNITY: usize = 30;

pub(crate) struct Sample {
    pub nodes: Vec<usize>,
    /// By their ends' places in `nodes`.
    pub edges: Vec<[usize; 2]>,
    /// The number of edges among the nodes, drawn or not.
    pub edge_count: usize,
}

impl Sample {
    pub fn of(model: &Model, network: Option<&Network>, communities: &[CommunityView]) -> Self {
        let adjacency = network.map(Network::adjacency);
        let neighbours = |node: usize| -> Vec<usize> {
            let Some(adjacency) = &adjacency else { return Vec::new() };
            let row = adjacency.offsets[node]..adjacency.offsets[node + 1];
            let ends = adjacency.columns[row.clone()]
                .iter()
                .chain(adjacency.thirds.get(row).unwrap_or_default());
            ends.map(|&leaf| leaf as usize % model.node_count()).collect()
        };
        let nodes = if model.node_count() <= MOST_NODES {
            (0..model.node_count()).filter(|&node| model.degrees[node] > 0).collect()
        } else {
            grow(model, communities, &neighbours)
        };
        let places: HashMap<usize, usize> = nodes.iter().copied().zip(0..).collect();
        let mut edges = BTreeSet::new();
        for (place, &node) in nodes.iter().enumerate() {
            let others =
                neighbours(node).into_iter().filter_map(|other| places.get(&other).copied());
            edges.extend(others.filter(|&other| other > place).map(|other| [place, other]));
        }
        let edge_count = edges.len();
        let stride = edges.len().div_ceil(MOST_EDGES).max(1);
        Self { nodes, edges: edges.into_iter().step_by(stride).collect(), edge_count }
    }
}

/// Spreads along the edges from the communities' top members and from their best bridges.
fn grow(
    model: &Model,
    communities: &[CommunityView],
    neighbours: &dyn Fn(usize) -> Vec<usize>,
) -> Vec<usize> {
    const SEEDS: usize = 6;
    const NEW_PER_NODE: usize = 5;
    let closest = communities
        .iter()
        .take(1)
        .flat_map(|largest| &largest.neighbours)
        .map(|other| other.tie.community);
    let mut room = HashMap::new();
    for community in [0].into_iter().chain(closest).chain(1..communities.len()) {
        if room.len() < COMMUNITIES && community < communities.len() {
            room.insert(community as u32, NODES_PER_COMMUNITY);
        }
    }
    let chosen: BTreeSet<u32> = room.keys().copied().collect();
    let memberships = |node: usize| model.members(node);
    let is_within = |node: usize| {
        !memberships(node).is_empty()
            && memberships(node).iter().all(|share| chosen.contains(&share.0))
    };
    let by_degree = |mut nodes: Vec<usize>| {
        nodes.sort_by_key(|&node| std::cmp::Reverse(model.degrees[node]));
        nodes
    };
    let bridges = by_degree(
        (0..model.node_count())
            .filter(|&node| memberships(node).len() > 1 && is_within(node))
            .collect(),
    );
    let leaders = |count: usize| {
        chosen.iter().flat_map(move |&community| {
            let types = communities[community as usize]
                .members
                .chunk_by(|a, b| a.name.node_type == b.name.node_type);
            types
                .flat_map(move |members| members.iter().take(count / model.ids.len()))
                .map(|member| member.name.number)
        })
    };

    let mut nodes = BTreeSet::new();
    let mut queue = VecDeque::new();
    let mut take = |node: usize| {
        let room = model.shares.row(node).first().and_then(|main| room.get_mut(&main.0));
        room.filter(|room| **room > 0 && nodes.insert(node)).map(|room| *room -= 1).is_some()
    };
    queue.extend(
        leaders(SEEDS)
            .chain(bridges.into_iter().take(SEEDS * COMMUNITIES))
            .filter(|&node| take(node)),
    );
    while let Some(node) = queue.pop_front() {
        let others = by_degree(neighbours(node)).into_iter();
        queue.extend(others.filter(|&other| is_within(other) && take(other)).take(NEW_PER_NODE));
    }
    for node in leaders(NODES_PER_COMMUNITY) {
        _ = take(node);
    }
    nodes.into_iter().collect()
}
