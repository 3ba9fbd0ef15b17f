//! The rates at which communities link, and the weights, or flows, that those stand for.

use super::{Model, Rate};
use crate::base::{Pair, add_up, margins};
use crate::data::{RESOURCE, TAG, USER};
use crate::method::tuning;

/// The rates that give each list of `pairs` its part of the edges' total `weight`.
pub(super) fn rates(model: &Model, pairs: &[Vec<Pair>], weight: f64) -> Vec<Rate> {
    let k = model.k();
    let masses = model.masses();
    // An undirected edge counts for the pair of nodes in both orders.
    let weight = if model.schema().is_undirected() { 2.0 * weight } else { weight };

    // First, the weight from one node of the source to all of the target.
    let mut rates = Vec::new();
    let mut own = vec![vec![0.0; k]; pairs.len()];
    let mut totals = vec![0.0; k];
    for (side, pairs) in pairs.iter().enumerate() {
        let (sent, received) = margins(pairs, k);
        let unit = weight / sent.iter().sum::<f64>();
        totals = received.iter().map(|received| unit * received).collect();
        for &(source, target, weight) in pairs {
            let c = source as usize;
            let d = target as usize;
            let rate = unit * weight / masses[side][c];
            own[side][c] += if c == d { rate } else { 0.0 };
            if weight >= f64::from(tuning::LEAST_SHARE) * sent[c].min(received[d]) {
                rates.push(Rate { side: side as u8, source, target, rate });
            }
        }
    }
    for rate in &mut rates {
        let d = rate.target as usize;
        rate.rate = match (model.schema().has_triples(), model.options.connectivity) {
            (_, Some([within, across])) => {
                if rate.source == rate.target {
                    within
                } else {
                    across
                }
            }
            // Only the product of P and P~ shows in the data, so their diagonals are taken to be equal.
            (true, None) => {
                let within = (own[USER][d] / totals[d] * own[TAG][d] / masses[RESOURCE][d]).sqrt();
                within * (rate.rate / own[usize::from(rate.side)][d])
            }
            _ => rate.rate / masses[masses.len() - 1][d],
        };
    }
    rates.retain(|rate| rate.rate.is_finite() && rate.rate > 0.0);
    rates
}

impl Model {
    /// For each type of node, the sum of its shares in each community.
    fn masses(&self) -> Vec<Vec<f64>> {
        self.types().into_iter().map(|nodes| self.shares.totals_of(nodes)).collect()
    }

    /// The weight of the edges from each community to each other, in order. A folksonomy's are from
    /// its users or its tags, by `side`, to its resources.
    pub(crate) fn flows(&self, side: usize) -> Vec<Pair> {
        let masses = self.masses();
        let sent = |rate: &Rate| rate.rate * masses[usize::from(rate.side)][rate.source as usize];
        // A triple also needs a node of the remaining type.
        let mut thirds = vec![f64::from(!self.schema().has_triples()); self.k()];
        let mut has_rates = vec![false; self.k()];
        for rate in &self.connectivity {
            match usize::from(rate.side) == side {
                true => has_rates[rate.source as usize] = true,
                false => thirds[rate.target as usize] += sent(rate),
            }
        }
        let flow = |rate: &Rate| {
            let target = rate.target as usize;
            (
                rate.source,
                rate.target,
                sent(rate) * thirds[target] * masses[masses.len() - 1][target],
            )
        };
        let mut flows = Vec::from_iter(
            self.connectivity.iter().filter(|rate| usize::from(rate.side) == side).map(flow),
        );
        // The parts of a community that was cut finer have no rates.
        if has_rates.contains(&false) {
            let ends = if self.schema().is_undirected() { 1.0 } else { self.kind.ends() as f64 };
            let within = (0..).zip(self.shares.weighted_totals(|node| self.strengths[node] / ends));
            flows.extend(
                within.filter(|own| !has_rates[own.0 as usize]).map(|(c, flow)| (c, c, flow)),
            );
        }
        flows.retain(|flow| flow.2 > 0.0);
        add_up(flows)
    }

    /// The mean rates after the communities are merged by their new `numbers`. One that has none loses its rates.
    pub(crate) fn merged_rates(&self, numbers: &[Option<u32>]) -> Vec<Rate> {
        // For each type of node and each community: its new number, and the fraction that it makes of that.
        let parts = Vec::from_iter(self.masses().into_iter().map(|masses| {
            let mut wholes =
                vec![0.0; numbers.iter().flatten().max().map_or(0, |&last| last as usize + 1)];
            for (number, mass) in numbers.iter().zip(&masses) {
                if let Some(number) = *number {
                    wholes[number as usize] += mass;
                }
            }
            let part = |(number, mass): (&Option<u32>, f64)| {
                number.filter(|_| mass > 0.0).map(|new| (new, mass / wholes[new as usize]))
            };
            Vec::from_iter(numbers.iter().zip(masses).map(part))
        }));
        let merged = |rate: &Rate| {
            let (source, one) = parts[usize::from(rate.side)][rate.source as usize]?;
            let (target, other) = parts[parts.len() - 1][rate.target as usize]?;
            Some((source, target, one * other * rate.rate))
        };
        let of_side = |side: u8| {
            let pairs = add_up(
                self.connectivity
                    .iter()
                    .filter(|rate| rate.side == side)
                    .filter_map(merged)
                    .collect(),
            );
            pairs.into_iter().map(move |(source, target, rate)| Rate { side, source, target, rate })
        };
        (0..self.kind.ends() as u8 - 1).flat_map(of_side).collect()
    }
}
