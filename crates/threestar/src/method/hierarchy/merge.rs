//! Joining communities two at a time, those that link most beyond chance first.
//!
//! That is average linkage under modularity's null model, as in Bonald, Charpentier, Galland and Hollocou (2018).
//! A join never raises a lift, so all pairs that are each other's best can join at once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::HashMap;

use super::{Forest, Step};
use crate::base::{Pair, add_up};
use crate::method::tuning;

/// A community also takes in others whose best it is, while their lift is this much of its own best.
/// A hub would otherwise need a round for each of its thousands of neighbours.
const NEARLY_BEST: f64 = 0.8;

/// Communities, and the weight between them.
pub(crate) struct Merger {
    /// The weight of all edges' ends in each.
    volumes: Vec<f64>,
    /// Each pair once.
    links: Vec<Pair>,
    homes: Vec<u32>,
}

impl Merger {
    /// `pairs` are the weights between communities, and `homes` their connected components.
    pub fn new(pairs: Vec<Pair>, homes: Vec<u32>) -> Self {
        let mut volumes = vec![1e-9; homes.len()];
        for &(source, target, weight) in &pairs {
            volumes[source as usize] += weight;
            volumes[target as usize] += weight;
        }
        Self { volumes, links: between(pairs, |community| community), homes }
    }

    /// The steps until `k` are left. A component is given up as it becomes too light to claim a community.
    pub fn reduce(self, k: usize) -> Vec<Step> {
        let mut volumes = self.volumes.clone();
        let homes = self.homes.clone();
        let count = volumes.len();
        let total = volumes.iter().sum::<f64>();
        let mut left = HashMap::<u32, usize>::new();
        for &home in homes.iter() {
            *left.entry(home).or_default() += 1;
        }
        // The communities that are a whole component, the lightest first. Positive numbers are in the order of their bits.
        let whole = (0..count).filter(|&one| left[&homes[one]] == 1);
        let mut wholes: BinaryHeap<_> =
            whole.map(|one| Reverse((volumes[one].to_bits(), one as u32))).collect();

        let mut joins = self.joins().into_iter().peekable();
        let mut steps = Vec::new();
        while count - steps.len() > k {
            let least = tuning::LEAST_COMPONENT * total / (count - steps.len()) as f64;
            let is_light = wholes.peek().is_some_and(|whole| f64::from_bits(whole.0.0) < least);
            if let Some(step @ Step { from, into: Some(into), .. }) = joins.next_if(|_| !is_light) {
                volumes[into as usize] += volumes[from as usize];
                let left =
                    left.entry(homes[into as usize]).and_modify(|left| *left -= 1).or_default();
                wholes.extend(
                    (*left == 1).then(|| Reverse((volumes[into as usize].to_bits(), into))),
                );
                steps.push(step);
            } else if let Some(Reverse((_, from))) = wholes.pop() {
                steps.push(Step { from, into: None, lift: 0.0 });
            }
        }
        steps
    }

    /// The steps that make one community of each component, the strongest first.
    fn joins(self) -> Vec<Step> {
        let Self { mut volumes, mut links, homes } = self;
        let count = volumes.len();
        let total = volumes.iter().sum::<f64>();
        links.retain(|link| homes[link.0 as usize] == homes[link.1 as usize]);
        let mut owners = Vec::from_iter(0..count as u32);
        let mut steps = Vec::new();
        // No later step of a community may count as stronger than its last.
        let mut ceilings = vec![f64::INFINITY; count];
        while !links.is_empty() {
            let lift = |volumes: &[f64], (one, other, weight): Pair| {
                weight * total / (volumes[one as usize] * volumes[other as usize])
            };
            let mut best = vec![(0.0, (0, 0, 0.0)); count];
            for &(one, other, weight) in &links {
                let lift = lift(&volumes, (one, other, weight));
                for (from, into) in [(one, other), (other, one)] {
                    if lift >= best[from as usize].0 {
                        best[from as usize] = (lift, (from, into, weight));
                    }
                }
            }
            let mut choices = Vec::from_iter(best.iter().filter(|choice| choice.0 > 0.0));
            choices.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut has_grown = vec![false; count];
            for &(_, link) in choices {
                let from = link.0 as usize;
                let into = link.1 as usize;
                let lift = lift(&volumes, link);
                let are_free = !has_grown[from] && owners[into] == link.1;
                if are_free && lift >= NEARLY_BEST * best[into].0 {
                    (owners[from], has_grown[into]) = (link.1, true);
                    volumes[into] += volumes[from];
                    ceilings[into] = lift.min(ceilings[into]).min(ceilings[from]);
                    steps.push(Step { from: link.0, into: Some(link.1), lift: ceilings[into] });
                }
            }
            links = between(links, |community| owners[community as usize]);
        }
        steps.sort_by(|a, b| b.lift.total_cmp(&a.lift));

        // The links that were counted may be a sample, and miss some.
        let mut forest = Forest::after(count, &steps);
        let mut firsts = HashMap::new();
        for from in (0..count as u32).filter(|&one| forest.root(one) == Some(one)) {
            let into = *firsts.entry(homes[from as usize]).or_insert(from);
            steps.extend((into != from).then_some(Step { from, into: Some(into), lift: 0.0 }));
        }
        steps
    }
}

/// The weights of `pairs` between their `owner`s, where those differ.
fn between(mut pairs: Vec<Pair>, owner: impl Fn(u32) -> u32) -> Vec<Pair> {
    pairs.retain_mut(|pair| {
        let one = owner(pair.0);
        let other = owner(pair.1);
        *pair = (one.min(other), one.max(other), pair.2);
        one != other && pair.2 > 0.0
    });
    add_up(pairs)
}
