//! Connected components, of a network or within its communities.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::base::Pattern;
use crate::data::Schema;

const ITEMS_PER_TASK: usize = 1024;

/// The communities of which each node is a member, as compressed rows that ascend.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Members {
    /// Where each node's row starts.
    pub offsets: Vec<usize>,
    /// The communities. A place in this list is a *membership*.
    pub communities: Vec<u32>,
}

impl Members {
    /// The memberships of `node`.
    #[inline]
    pub fn span(&self, node: usize) -> std::ops::Range<usize> {
        self.offsets[node]..self.offsets[node + 1]
    }
}

/// A union-find that threads can share. A parent is never above its child, so a root is the lowest
/// of its set whatever the order of the joins.
pub(crate) struct DisjointSets(Vec<AtomicU32>);

impl DisjointSets {
    pub fn new(items: usize) -> Self {
        Self((0..items as u32).map(AtomicU32::new).collect())
    }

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

    #[inline]
    pub fn join(&self, one: usize, other: usize) {
        while self.0[one].load(Relaxed) != self.0[other].load(Relaxed) {
            let [one, other] = [one, other].map(|item| self.root(item as u32));
            let lower = one.min(other);
            let upper = one.max(other);
            if lower == upper
                || self.0[upper as usize].compare_exchange(upper, lower, Relaxed, Relaxed).is_ok()
            {
                return;
            }
        }
    }

    /// The lowest item in the set of each.
    pub fn roots(&self) -> Vec<u32> {
        let items = (0..self.0.len() as u32).into_par_iter().with_min_len(ITEMS_PER_TASK);
        items.map(|item| self.root(item)).collect()
    }
}

/// For each of the `members`' memberships, the first that it is connected to through members of its
/// community. Without `members`, for each node the first in its component. Direction is ignored.
pub(crate) fn pieces(
    adjacency: &Pattern,
    thirds: &[u32],
    schema: &Schema,
    members: Option<&Members>,
) -> Vec<u32> {
    let nodes = adjacency.height();
    let sets = DisjointSets::new(members.map_or(nodes, |members| members.communities.len()));
    let join_ends = |one: usize, other: usize| {
        let Some(members) = members else { return sets.join(one, other) };
        let [mut short, mut long] = [members.span(one), members.span(other)];
        if short.len() > long.len() {
            std::mem::swap(&mut short, &mut long);
        }
        for own in short {
            if let Ok(at) =
                members.communities[long.clone()].binary_search(&members.communities[own])
            {
                sets.join(own, long.start + at);
            }
        }
    };
    (0..nodes).into_par_iter().with_min_len(ITEMS_PER_TASK).for_each(|node| {
        for at in schema.listed(adjacency.row(node), node, nodes) {
            let entry = adjacency.offsets[node] + at;
            let other = adjacency.columns[entry] as usize;
            join_ends(node, other);
            if let Some(&third) = thirds.get(entry) {
                join_ends(node, third as usize);
                join_ends(other, third as usize);
            }
        }
    });
    sets.roots()
}
