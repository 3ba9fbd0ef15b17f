//! A part of the network that is small enough to draw, and that shows its overlap.

use std::collections::{BTreeSet, HashMap, VecDeque};

use crate::scene::Scene;

const MOST_NODES: usize = 180;
const SEEDS_PER_COMMUNITY: usize = 6;
const NEW_PER_NODE: usize = 5;

/// Spreads along the edges from the top members and the best bridges of the communities in focus.
pub(super) fn nodes(scene: &Scene, neighbours: &dyn Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let Scene { model, focus, .. } = scene;
    let is_in_focus = |share: &(u32, f32)| focus.contains(&(share.0 as usize));
    let is_within = |&node: &usize| model.members(node).first().is_some_and(is_in_focus);
    let by_degree = |mut nodes: Vec<usize>| {
        nodes.retain(is_within);
        nodes.sort_by_key(|&node| std::cmp::Reverse(model.degrees[node]));
        nodes
    };
    let within = by_degree((0..model.node_count()).collect());
    let bridges = within.iter().copied().filter(|&node| {
        model.members(node).len() > 1 && model.members(node).iter().all(is_in_focus)
    });
    let leaders = focus.iter().flat_map(|&community| {
        let members = &scene.communities[community].members;
        let types = members.chunk_by(|a, b| a.name.node_type == b.name.node_type);
        types.flat_map(|members| members.iter().take(SEEDS_PER_COMMUNITY / model.ids.len()))
    });
    let seeds = leaders
        .map(|member| member.name.number)
        .filter(is_within)
        .chain(bridges.take(SEEDS_PER_COMMUNITY * focus.len()));

    let mut nodes = BTreeSet::new();
    let mut taken = HashMap::<u32, usize>::new();
    let mut take = |&node: &usize| {
        let count = taken.entry(model.members(node)[0].0).or_default();
        let is_new = *count < MOST_NODES / focus.len() && nodes.insert(node);
        *count += usize::from(is_new);
        is_new
    };
    let mut queue = VecDeque::from_iter(seeds.filter(&mut take));
    while let Some(node) = queue.pop_front() {
        queue.extend(by_degree(neighbours(node)).into_iter().filter(&mut take).take(NEW_PER_NODE));
    }
    for node in &within {
        take(node);
    }
    nodes.into_iter().collect()
}
