//! What the user asks of the communities: known members, and bounds on their sizes.

mod balance;
mod bounds;
mod polish;
mod seeds;

pub(crate) use bounds::Bounds;
pub(crate) use seeds::seeded_start;

use crate::backend::cpu::Sparse;
use crate::base::{Error, Message, Result, Tally, add_up, best_assignment};
use crate::data::{Memberships, Partition, Seeds, Shares, normalise};

/// What a refinement's outcome is held to.
#[derive(Debug)]
pub(crate) struct Steering {
    /// The communities that it started from, unless it is left to the tensor's.
    pub partition: Option<Partition>,
    /// Each (node, community) that must be a membership, in order.
    pub pins: Vec<(u32, u32)>,
    /// Each (community, name).
    pub names: Vec<(u32, String)>,
    /// With bounds, every node keeps its community of the partition as its main one.
    pub bounds: Option<Bounds>,
}

impl Steering {
    /// That which puts each group of `seeds` in its one of the `communities`. Those that are only a start are not pinned.
    fn of_seeds(seeds: &Seeds, communities: &[u32], are_pinned: bool) -> Self {
        let pins = seeds.members.iter().map(|&(node, group)| (node, communities[group as usize]));
        Self {
            partition: None,
            pins: pins.filter(|_| are_pinned).collect(),
            names: communities.iter().copied().zip(seeds.names.iter().cloned()).collect(),
            bounds: None,
        }
    }

    /// The `shares`, with the pinned ones, and under bounds the partition's, made the largest.
    pub fn pinned(&self, shares: &Shares) -> Shares {
        let mains = self.partition.as_ref().filter(|_| self.bounds.is_some());
        Shares::from_rows(shares.node_count(), shares.k(), |node, row| {
            row.extend(shares.row(node));
            promote(row, pins_of(&self.pins, node));
            match mains.map(|partition| partition.get(node)) {
                Some(None) => row.clear(),
                Some(main) => promote(row, main.into_iter()),
                None => {}
            }
            normalise(row, 0.0);
        })
    }

    /// Makes every pin a membership, and keeps the others within the bounds.
    pub fn hold(&self, memberships: &mut Memberships) {
        for &(node, community) in &self.pins {
            let share = memberships.shares.row(node as usize).iter().find(|own| own.0 == community);
            let least = &mut memberships.least[node as usize];
            *least = share.map_or(*least, |share| share.1.min(*least));
        }
        if let Some(bounds) = self.bounds {
            bounds.trim(memberships, &self.pins);
        }
    }
}

/// The communities to which `node` is pinned.
pub(super) fn pins_of(pins: &[(u32, u32)], node: usize) -> impl Iterator<Item = u32> + Clone {
    let own = &pins[pins.partition_point(|pin| (pin.0 as usize) < node)..];
    own.iter().take_while(move |pin| pin.0 as usize == node).map(|pin| pin.1)
}

/// Raises a node's weights in some `communities` just above all its others.
pub(super) fn promote(row: &mut Vec<(u32, f32)>, communities: impl Iterator<Item = u32> + Clone) {
    let others = row.iter().filter(|own| communities.clone().all(|community| community != own.0));
    let least = others.map(|own| 1.01 * own.1).reduce(f32::max);
    let least = least.or(row.first().map(|own| own.1)).unwrap_or(1.0);
    for community in communities {
        match row.iter_mut().find(|own| own.0 == community) {
            Some(own) => own.1 = own.1.max(least),
            None => row.push((community, least)),
        }
    }
}

/// For each group of `seeds`, a community of `partition` of its own, so that these hold the most seeds.
fn matched(seeds: &Seeds, partition: &Partition) -> Vec<Option<u32>> {
    let found = |&(node, group): &(u32, u32)| Some((group, partition.get(node as usize)?, 1.0));
    let mut overlaps = vec![Vec::new(); seeds.groups()];
    for (group, community, count) in add_up(seeds.members.iter().filter_map(found).collect()) {
        overlaps[group as usize].push((community as usize, count));
    }
    best_assignment(&overlaps, partition.k).into_iter().map(|own| Some(own? as u32)).collect()
}

/// Adds to `tally` the weight from `node` to each community of `partition`.
fn add_links(pairs: &Sparse, node: usize, partition: &Partition, tally: &mut Tally) {
    for (other, weight) in pairs.row(node) {
        if let Some(label) = partition.get(other) {
            tally.add(label as usize, weight);
        }
    }
}

/// Puts each node in its community of the `pins`, or in one of them, and tells for each whether it has any.
fn place_pins(partition: &mut Partition, pins: &[(u32, u32)]) -> Vec<bool> {
    let mut is_pinned = vec![false; partition.labels.len()];
    for &(node, community) in pins {
        partition.labels[node as usize] = community;
        is_pinned[node as usize] = true;
    }
    is_pinned
}

fn impossible<T>(cause: impl Into<Message>) -> Result<T> {
    Err(Error::InvalidOption(cause.into()))
}
