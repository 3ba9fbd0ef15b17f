//! The fitted edges, as the communities explain them.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::views::CommunityView;
use super::{Affinity, Model};
use crate::base::{Result, best};
use crate::data::{Network, add_repeats};

const MANY_MEMBERSHIPS: usize = 8;

/// A model with the network that was fitted. Keep it for many nodes.
#[derive(Debug)]
pub struct Links<'a> {
    model: &'a Model,
    network: &'a Network,
    affinity: Affinity,
}

/// Another end of one of a node's edges.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// The node at that end.
    pub other: usize,
    /// The edge's weight.
    pub weight: f64,
    /// Whether the edge is directed, and comes from there.
    pub is_incoming: bool,
}

/// The edges behind one of a node's shares.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Reason {
    /// The number of its edges that this share explains best.
    pub links: usize,
    /// The nodes at their other ends, the most telling first.
    pub through: Vec<usize>,
}

impl Model {
    /// The edges of the fitted `network`, to be explained.
    ///
    /// # Errors
    /// If `network` is not the one that was fitted.
    pub fn links<'a>(&'a self, network: &'a Network) -> Result<Links<'a>> {
        self.require_fitted_to(network)?;
        Ok(Links { model: self, network, affinity: Affinity::of(self) })
    }
}

impl Links<'_> {
    /// The other ends of the edges at `node`. A triple has two.
    pub fn at(&self, node: usize) -> impl Iterator<Item = Link> {
        self.network.adjacency.span(node).flat_map(|entry| self.ends(entry))
    }

    fn ends(&self, entry: usize) -> impl Iterator<Item = Link> + Clone + use<> {
        let nodes = self.model.node_count();
        let leaf = self.network.adjacency.columns[entry] as usize;
        let third = self.network.thirds.get(entry).map(|&third| third as usize);
        let weight = self.network.weights.as_ref().map_or(1.0, |weights| weights[entry]);
        let ends = [leaf % nodes].into_iter().chain(third);
        ends.map(move |other| Link { other, weight, is_incoming: leaf >= nodes })
    }

    /// For each share of `node`, the edges behind it, with up to `count` of their other ends.
    pub fn reasons(&self, node: usize, count: usize) -> Vec<Reason> {
        let model = self.model;
        let own = model.shares.row(node);
        let mut links = vec![0; own.len()];
        let mut others = vec![Vec::new(); own.len()];
        for entry in self.network.adjacency.span(node) {
            let ends = self.ends(entry);
            let mut odds = vec![0.0; own.len()];
            for end in ends.clone() {
                let is_target = end.is_incoming || (model.ids.len() == 2 && end.other < node);
                let other = model.shares.row(end.other);
                let (source, target) = if is_target { (other, own) } else { (own, other) };
                for (places, part) in self.affinity.parts(source, target) {
                    odds[places[usize::from(is_target)]] += part;
                }
            }
            let total: f32 = odds.iter().sum();
            if let [(place, odds)] =
                best(odds.into_iter().enumerate().filter(|odds| odds.1 > 0.0), 1)[..]
            {
                links[place] += 1;
                // Among equals, the better-known neighbour says more.
                others[place].extend(ends.map(|Link { other, weight, .. }| {
                    (other, weight as f32 * odds / total * model.evidence[other].ln_1p())
                }));
            }
        }
        let reason = |(links, mut others): (usize, Vec<(usize, f32)>)| {
            add_repeats(&mut others);
            let through = best(others.into_iter(), count).into_iter().map(|other| other.0);
            Reason { links, through: through.collect() }
        };
        links.into_iter().zip(others).map(reason).collect()
    }

    /// Counts each tie's [`links`](super::views::Tie::links), which the model alone can only estimate:
    /// the fraction of the weight at a community's members that leads to a member of the other.
    pub fn count(&self, communities: &mut [CommunityView]) {
        let model = self.model;
        let mut members = vec![Vec::new(); model.k()];
        for node in 0..model.node_count() {
            for &(community, _) in model.members(node) {
                members[community as usize].push(node);
            }
        }
        // A hub's links are added up once, and not again for each of its communities.
        let is_hub = |node: &usize| model.members(*node).len() > MANY_MEMBERSHIPS;
        let hubs = (0..model.node_count()).into_par_iter().filter(is_hub);
        let hubs: Vec<_> = hubs.map(|hub| (hub, self.weight_by_community(hub))).collect();
        let hubs: HashMap<_, _> = hubs.into_iter().collect();

        communities.par_iter_mut().for_each(|view| {
            let mut ties = Vec::from_iter(view.neighbours.iter_mut().map(|other| &mut other.tie));
            let mut weights = vec![0.0; ties.len()];
            let mut total = 0.0;
            for &node in &members[view.heading.community] {
                if let Some((sum, by_community)) = hubs.get(&node) {
                    total += sum;
                    for (weight, tie) in weights.iter_mut().zip(&ties) {
                        *weight += by_community.get(&tie.community).unwrap_or(&0.0);
                    }
                    continue;
                }
                for link in self.at(node) {
                    total += link.weight;
                    let theirs = model.members(link.other);
                    for (weight, tie) in weights.iter_mut().zip(&ties) {
                        let is_member = match theirs.len() > MANY_MEMBERSHIPS {
                            true => members[tie.community].binary_search(&link.other).is_ok(),
                            false => theirs.iter().any(|own| own.0 as usize == tie.community),
                        };
                        *weight += if is_member { link.weight } else { 0.0 };
                    }
                }
            }
            for (tie, weight) in ties.iter_mut().zip(weights) {
                tie.links = weight / total.max(f64::MIN_POSITIVE);
            }
        });
    }

    /// The weight at `node`, and the part of it that leads to each community's members.
    fn weight_by_community(&self, node: usize) -> (f64, HashMap<usize, f64>) {
        let mut total = 0.0;
        let mut weights = HashMap::new();
        for link in self.at(node) {
            total += link.weight;
            for &(community, _) in self.model.members(link.other) {
                *weights.entry(community as usize).or_default() += link.weight;
            }
        }
        (total, weights)
    }
}
