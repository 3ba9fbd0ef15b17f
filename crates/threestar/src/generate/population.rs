//! The nodes of a planted network: their shares and their activity.

use std::ops::Range;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use rand_distr::weighted::WeightedAliasIndex;
use rand_distr::{Distribution, Gamma};
use serde::{Deserialize, Serialize};

use crate::base::{Error, Key, Observer, Result, require};
use crate::data::{Kind, NetworkBuilder, Shares, normalise};

/// Smaller shares are set to zero, before any edge is drawn.
const LEAST_SHARE: f32 = 1e-3;

/// How a node that is not pure gets its shares.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mixing {
    /// From a Dirichlet distribution.
    Dirichlet,
    /// Split between a community and the next, with 0.25 to 0.75 in each. No Dirichlet
    /// distribution has such correlations.
    Neighbours,
}

pub(super) struct Population {
    /// The number of nodes of each type.
    pub counts: Vec<usize>,
    pub k: usize,
    pub pure: f64,
    pub mixing: Mixing,
    pub alpha0: f64,
    pub tail: Option<f64>,
    pub skew: f64,
    pub seed: u64,
}

/// Nodes to draw from, each in proportion to a weight.
pub(super) struct Urn {
    ids: Vec<u32>,
    weights: WeightedAliasIndex<f64>,
    pub total: f64,
}

impl Urn {
    pub fn draw(&self, random: &mut SmallRng) -> u32 {
        self.ids[self.weights.sample(random)]
    }
}

impl Population {
    pub fn check(&self) -> Result<()> {
        let in_range = |count: &usize| (2..=100_000_000).contains(count);
        require(
            self.counts.iter().all(in_range),
            "the number of nodes must be from 2 to 100000000",
        )?;
        let fits = |&count: &usize| (1..=count).contains(&self.k);
        require(self.counts.iter().all(fits), "k must be from 1 to the number of nodes")?;
        require((0.0..=1.0).contains(&self.pure), "pure must be from 0 to 1")?;
        require((0.0..=1e6).contains(&self.alpha0), "alpha0 must be from 0 to 1000000")?;
        require(self.tail.is_none_or(|tail| tail > 0.0), "tail must be above 0")?;
        require((1.0..=1e6).contains(&self.skew), "skew must be from 1 to 1000000")
    }

    pub fn random(&self, purpose: &str, index: usize) -> SmallRng {
        SmallRng::seed_from_u64(Key::new(self.seed, purpose).bits(index))
    }

    /// A builder that has every node.
    pub fn builder(&self, kind: Kind) -> NetworkBuilder {
        let mut builder = NetworkBuilder::new(kind);
        let mut digits = itoa::Buffer::new();
        for (side, &count) in self.counts.iter().enumerate() {
            for id in 0..count {
                _ = builder.add_node(side, digits.format(id));
            }
        }
        builder
    }

    pub fn activity(&self, node: u32) -> f64 {
        self.tail.map_or(1.0, |tail| {
            (1.0 - Key::new(self.seed, "activity").uniform(node as usize))
                .powf(-1.0 / tail)
                .min(50.0)
        })
    }

    /// The ids of `nodes`, in proportion to their activity times their share in `column`.
    pub fn urn(&self, column: &[(u32, f32)], nodes: Range<u32>) -> Result<Urn> {
        let own = column.iter().filter(|entry| nodes.contains(&entry.0));
        let (ids, weights): (_, Vec<f64>) = own
            .map(|&(node, share)| (node - nodes.start, f64::from(share) * self.activity(node)))
            .unzip();
        Ok(Urn { ids, total: weights.iter().sum(), weights: alias(weights)? })
    }

    pub fn shares(&self, observer: &dyn Observer) -> Result<Shares> {
        let last = (self.k - 1).max(1) as f64;
        let sizes: Vec<f64> =
            (0..self.k).map(|community| self.skew.powf(-(community as f64) / last)).collect();
        let total: f64 = sizes.iter().sum();
        let alphas: Vec<f64> = sizes.iter().map(|size| self.alpha0 * size / total).collect();
        let gammas: Vec<_> =
            alphas.iter().filter_map(|alpha| Gamma::new(alpha + 1.0, 1.0).ok()).collect();
        let community = alias(sizes)?;
        let purity = Key::new(self.seed, "pure");
        let shares = Shares::from_rows(self.counts.iter().sum(), self.k, |node, row| {
            let mut random = self.random("shares", node);
            if purity.uniform(node) < self.pure
                || self.alpha0 < 1e-9
                || self.k == 1
                || observer.cancelled()
            {
                return row.push((community.sample(&mut random) as u32, 1.0));
            }
            if self.mixing == Mixing::Neighbours {
                let first = community.sample(&mut random);
                let share = random.random_range(0.25..0.75);
                return row
                    .extend([(first as u32, share), (((first + 1) % self.k) as u32, 1.0 - share)]);
            }
            // Gamma(a) is Gamma(a + 1) U^(1/a), which for small a fits only as a logarithm.
            let draw = |(gamma, alpha): (&Gamma<f64>, &f64)| {
                gamma.sample(&mut random).ln() + (1.0 - random.random::<f64>()).ln() / alpha
            };
            let logs: Vec<f64> = gammas.iter().zip(&alphas).map(draw).collect();
            let largest = logs.iter().copied().fold(f64::MIN, f64::max);
            row.extend((0..).zip(logs.iter().map(|log| (log - largest).exp() as f32)));
            normalise(row, LEAST_SHARE);
        });
        observer.proceed().map(|()| shares)
    }
}

pub(super) fn alias(weights: Vec<f64>) -> Result<WeightedAliasIndex<f64>> {
    WeightedAliasIndex::new(weights).map_err(|_| {
        Error::InvalidOption(
            "a community drew no node: use more nodes, or a smaller k or skew".into(),
        )
    })
}
