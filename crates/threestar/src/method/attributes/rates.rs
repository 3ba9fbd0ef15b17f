//! How common each feature is in each community, and so what a node's attributes say of where it belongs.

use super::{Attributed, Features};
use crate::backend::cpu::Sparse;
use crate::base::{Result, Tally};
use crate::data::{Shares, fractions};
use crate::method::tuning;

/// A feature of more communities than this, such as a country, is looked up only for those that a node links to.
const MOST_READ: usize = 64;

/// The evidence of each feature for each community in which it occurs.
pub(super) struct Rates<'a> {
    attributed: &'a Attributed,
    /// A row for each feature, with its amount in each community.
    amounts: Sparse,
    /// For each of those, the nats by which it makes the community likelier than one in which it never occurs.
    gains: Vec<f32>,
    /// The part of those that a single member has caused, and that is no evidence about that member.
    own_gains: Vec<f32>,
    /// Each feature's mean gain.
    means: Vec<f32>,
    /// The log of each community's fraction of the nodes.
    pub log_sizes: Vec<f32>,
}

impl<'a> Rates<'a> {
    pub fn new(attributed: &'a Attributed, shares: &Shares) -> Result<Self> {
        let Features { features, sources, .. } = &attributed.features;
        let fill = |(): &mut (), feature: usize, tally: &mut Tally| {
            for (node, amount) in attributed.holders.row(feature) {
                for &(community, share) in shares.row(node) {
                    tally.add(community as usize, amount * share);
                }
            }
        };
        let amounts = Sparse::tallied((features.len(), shares.k()), || (), fill)?;
        let odds = tuning::EXPLAINED_FEATURES / (1.0 - tuning::EXPLAINED_FEATURES);
        let mut gains = Vec::new();
        let mut own_gains = Vec::new();
        let mut means = Vec::new();
        let mut totals = Tally::new(shares.k());
        for source in sources {
            totals.clear();
            for (community, amount) in source.features.clone().flat_map(|row| amounts.row(row)) {
                totals.add(community, amount);
            }
            let all: f32 = totals.entries().map(|total| total.1).sum();
            for feature in source.features.clone() {
                let overall: f32 = amounts.row(feature).map(|own| own.1).sum();
                let mut mean = 0.0;
                for (community, amount) in amounts.row(feature) {
                    let part = totals.get(community) / all;
                    let gain = |amount: f32| (odds * amount / (overall * part)).ln_1p();
                    gains.push(gain(amount));
                    own_gains.push(gain(amount) - gain((amount - 1.0).max(0.0)));
                    mean += part * gain(amount);
                }
                means.push(mean);
            }
        }
        let log_sizes = fractions(&shares.totals()).into_iter().map(f32::ln).collect();
        Ok(Self { attributed, amounts, gains, own_gains, means, log_sizes })
    }

    /// For each source, the nats that it gives all nodes for their communities.
    pub fn evidence(&self) -> Vec<f64> {
        let Attributed { features, holders, factors, .. } = self.attributed;
        let of_feature = |feature: usize| {
            let nats = self.amounts.row(feature).zip(self.amounts.pattern.span(feature));
            let nats = nats.map(|((_, amount), entry)| {
                amount * (self.gains[entry] - self.own_gains[entry] - self.means[feature])
            });
            let factor: f32 = holders.row(feature).map(|holder| factors[holder.0]).sum();
            f64::from(nats.sum::<f32>() * factor)
                / holders.pattern.span(feature).len().max(1) as f64
        };
        let sums =
            features.sources.iter().map(|source| source.features.clone().map(of_feature).sum());
        sums.map(|nats: f64| nats.max(0.0)).collect()
    }
}

/// Room to score one node after another.
pub(super) struct Scorer<'a> {
    rates: &'a Rates<'a>,
    shares: Tally,
    linked: Vec<u32>,
    sums: Tally,
}

impl<'a> Scorer<'a> {
    pub fn new(rates: &'a Rates<'a>) -> Self {
        let k = rates.log_sizes.len();
        Self { rates, shares: Tally::new(k), linked: Vec::new(), sums: Tally::new(k) }
    }

    /// The nats by which the attributes of `node` make each community likelier than an average one: those that it is
    /// `linked` to, and others that have its features. It had these `shares` when the rates were counted.
    pub fn scores(
        &mut self,
        node: usize,
        shares: &[(u32, f32)],
        linked: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = (usize, f32)> {
        let Rates { attributed, amounts, gains, own_gains, means, .. } = self.rates;
        self.shares.clear();
        self.sums.clear();
        self.linked.clear();
        for &(community, share) in shares {
            self.shares.add(community as usize, share);
        }
        for community in linked {
            self.linked.push(community as u32);
            self.sums.add(community, f32::MIN_POSITIVE);
        }
        let mut mean = 0.0;
        for (feature, amount) in attributed.features.amounts.row(node) {
            mean += amount * means[feature];
            let first = amounts.pattern.offsets[feature];
            let communities = amounts.pattern.row(feature);
            let mut add = |place: usize| {
                let community = communities[place] as usize;
                let gain =
                    gains[first + place] - self.shares.get(community) * own_gains[first + place];
                self.sums.add(community, (amount * gain).max(f32::MIN_POSITIVE));
            };
            if communities.len() <= MOST_READ || self.linked.is_empty() {
                (0..communities.len()).for_each(add);
            } else {
                self.linked
                    .iter()
                    .flat_map(|own| communities.binary_search(own))
                    .for_each(&mut add);
            }
        }
        let factor = attributed.factors[node];
        self.sums.entries().map(move |(community, sum)| (community, factor * (sum - mean)))
    }
}
