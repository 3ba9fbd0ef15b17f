//! The connected pieces of each community, by a union-find that threads share.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::block::CHUNK;
use super::network::CpuNetwork;
use crate::backend::Members;
use crate::network::outgoing;

/// A parent is never above its child, so a root is the lowest of its set whatever the order of the joins.
struct Forest(Vec<AtomicU32>);

impl Forest {
    fn root(&self, mut item: u32) -> u32 {
        loop {
            let parent = self.0[item as usize].load(Relaxed);
            let grandparent = self.0[parent as usize].load(Relaxed);
            if parent == grandparent {
                return parent;
            }
            self.0[item as usize].store(grandparent, Relaxed);
            item = grandparent;
        }
    }

    fn join(&self, one: usize, other: usize) {
        while self.0[one].load(Relaxed) != self.0[other].load(Relaxed) {
            let [one, other] = [one, other].map(|item| self.root(item as u32));
            let (lower, upper) = (one.min(other), one.max(other));
            if lower == upper
                || self.0[upper as usize].compare_exchange(upper, lower, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }
}

pub(super) fn pieces(network: &CpuNetwork, members: &Members) -> Vec<u32> {
    let (pattern, kind) = (&*network.adjacency.pattern, network.outline.kind);
    let count = members.communities.len() as u32;
    let forest = Forest((0..count).map(AtomicU32::new).collect());
    let join_ends = |one: usize, other: usize| {
        let (mut short, mut long) = (members.span(one), members.span(other));
        if short.len() > long.len() {
            (short, long) = (long, short);
        }
        for own in short {
            let found = match &members.communities[long.clone()] {
                [only] => (*only == members.communities[own]).then_some(0),
                all => all.binary_search(&members.communities[own]).ok(),
            };
            found.into_iter().for_each(|at| forest.join(own, long.start + at));
        }
    };
    (0..pattern.height()).into_par_iter().with_min_len(CHUNK).for_each(|node| {
        for entry in outgoing(pattern, kind, node).map(|at| pattern.offsets[node] + at) {
            let other = pattern.columns[entry] as usize;
            join_ends(node, other);
            if let Some(&third) = network.thirds.get(entry) {
                join_ends(node, third as usize);
                join_ends(other, third as usize);
            }
        }
    });
    (0..count).into_par_iter().with_min_len(CHUNK).map(|item| forest.root(item)).collect()
}
