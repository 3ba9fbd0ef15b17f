//! What a partition is worth, and which levels are worth a look.

use crate::backend::Graph;
use crate::method::{Levels, tuning};

/// The figures of a partition that its contraction gives.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Quality {
    /// The fraction of the weight that lies within communities.
    pub inside: f64,
    /// The fraction that would by chance, given the degrees.
    pub expected: f64,
    /// The nats for each edge that a rate within each community saves.
    pub own_rates: f64,
}

/// One term of a Kullback-Leibler divergence.
fn surprise(found: f64, chance: f64) -> f64 {
    if found > 0.0 { found * (found / chance).ln() } else { 0.0 }
}

impl Quality {
    pub fn of(contraction: &impl Graph) -> Self {
        let volumes = contraction.volumes();
        let cuts = contraction.cuts();
        let total: f64 = volumes.iter().sum();
        let mut own_rates = 0.0;
        let mut rest = 1.0;
        let mut expected_rest = 1.0;
        for (volume, cut) in volumes.iter().zip(cuts) {
            let inside = (volume - cut) / total;
            let expected = (volume / total).powi(2);
            if inside > expected {
                own_rates += surprise(inside, expected);
                rest -= inside;
                expected_rest -= expected;
            }
        }
        Self {
            inside: 1.0 - cuts.iter().sum::<f64>() / total,
            expected: volumes.iter().map(|volume| (volume / total).powi(2)).sum(),
            own_rates: own_rates + surprise(rest, expected_rest),
        }
    }

    pub fn modularity(self, resolution: f64) -> f64 {
        self.inside - resolution * self.expected
    }

    /// The fraction of the edges that would have to ignore communities, for so many to lie between them.
    pub fn mixing(self) -> f64 {
        ((1.0 - self.inside) / (1.0 - self.expected).max(1e-9)).min(1.0)
    }

    /// The nats for each edge that one rate within all communities saves (Newman, 2016).
    fn gain(self) -> f64 {
        match self.modularity(1.0) > 1e-9 {
            true => {
                surprise(self.inside, self.expected)
                    + surprise(1.0 - self.inside, 1.0 - self.expected)
            }
            false => 0.0,
        }
    }
}

/// One resolution's claim to be a level.
#[derive(Debug, Clone, Copy)]
pub(super) struct Claim {
    pub quality: Quality,
    /// The same with every edge alike, where they are not. Heavy communities would hide light ones.
    pub unweighted: Option<Quality>,
    pub stability: f64,
    /// The nats that it takes to name every node's community.
    pub naming: f64,
}

impl Claim {
    /// Stability⁶ × evidence, which is the gain on so many `edges` less the naming. That an edge is there
    /// and what it weighs are two observations.
    fn score(&self, edges: f64) -> f64 {
        let gain = edges * (self.quality.gain() + self.unweighted.map_or(0.0, Quality::gain));
        self.stability.powi(tuning::STABILITY_POWER)
            * (gain - self.naming).max(tuning::LEAST_EVIDENCE * gain)
    }

    /// The logarithm of the effective number of communities, which tiny ones hardly raise.
    fn scale(&self) -> f64 {
        -self.quality.expected.ln()
    }
}

/// Each claim's modularity, as a fraction of the best.
fn modularities(claims: &[Claim]) -> Vec<f64> {
    let most = claims.iter().map(|claim| claim.quality.modularity(1.0)).fold(1e-9, f64::max);
    claims.iter().map(|claim| claim.quality.modularity(1.0) / most).collect()
}

/// The places of the `claims` that have enough modularity to be offered.
pub(super) fn contenders(claims: &[Claim]) -> Vec<usize> {
    let modularities = modularities(claims);
    (0..claims.len()).filter(|&at| modularities[at] >= tuning::LEAST_OFFERED).collect()
}

/// The places of the `claims` to offer, the best first. None is, if no partition keeps more inside than chance would.
pub(super) fn offered(claims: &[Claim], edges: f64) -> Vec<usize> {
    let mut order = contenders(claims);
    let modularities = modularities(claims);
    order.retain(|&at| claims[at].score(edges) > 0.0);
    order.sort_by(|&a, &b| claims[b].score(edges).total_cmp(&claims[a].score(edges)));
    let mut chosen = Vec::from_iter(
        order.iter().copied().find(|&at| modularities[at] >= tuning::LEAST_MODULARITY),
    );
    order.retain(|&at| claims[at].stability >= tuning::LEAST_OFFERED);

    // On a tall ladder the best scores would all lie at one end, so the levels are kept further apart.
    let scales = || order.iter().map(|&at| claims[at].scale());
    let height = scales().fold(0.0, f64::max) - scales().fold(f64::INFINITY, f64::min);
    let apart = (height / (Levels::MOST_OFFERED + 1) as f64).max(tuning::LEAST_APART.ln());
    for &at in &order {
        let is_far = |&other: &usize| (claims[at].scale() - claims[other].scale()).abs() >= apart;
        if chosen.len() < Levels::MOST_OFFERED && chosen.iter().all(is_far) {
            chosen.push(at);
        }
    }
    chosen
}

/// Whether restarts also agree on communities that are several times finer than those of the `best` claim.
pub(super) fn has_finer_scale(claims: &[Claim], best: usize) -> bool {
    let least = claims[best].scale() + tuning::FINER_SCALE.ln();
    let mut others = contenders(claims).into_iter().map(|at| claims[at]);
    others.any(|claim| claim.scale() >= least && claim.stability >= tuning::LEAST_FIRM_FINER)
}
