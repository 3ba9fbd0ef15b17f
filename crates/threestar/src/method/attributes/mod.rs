//! Attributes as more leaves of each star: which sources count, a start from them, and their part in the refinement.

mod assortativity;
mod coding;
mod embedding;
mod features;
mod rates;
mod start;

use serde::{Deserialize, Serialize};

pub(super) use embedding::Embedding;
pub(crate) use features::Features;
pub(super) use start::{Proposal, follows_edges};

use rates::{Rates, Scorer};

use super::points::to_unit;
use crate::backend::Products;
use crate::backend::cpu::{Cpu, Sparse};
use crate::base::{Key, Result, best};
use crate::data::{Counts, Network, Partition, Shares, add_repeats, normalise};
use crate::method::tuning;

/// How much a fit made of one attribute, or of all those that nodes simply have or lack.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SourceWeight {
    /// The attribute's name, or `attributes` for those together, or `vector` for an embedding.
    pub name: String,
    /// How much more alike in it neighbours are than any two nodes, from 0 to 1. It is 0, and the
    /// source was left out, if chance could have made the difference.
    pub assortativity: f64,
    /// Its fraction of all evidence for the nodes' communities. The edges have the rest.
    pub weight: f64,
}

/// The attributes that have to do with a network's edges.
pub(crate) struct Attributed {
    pub features: Features,
    /// The transpose of their amounts.
    holders: Sparse,
    /// For each node, what a nat of its features counts for.
    factors: Vec<f32>,
    /// That of each of the features' sources.
    assortativities: Vec<f64>,
}

impl Attributed {
    /// Those of `network`, if any, and all its sources with no weight yet.
    pub fn of(
        cpu: &Cpu,
        network: &Network,
        seed: u64,
    ) -> Result<(Option<Self>, Vec<SourceWeight>)> {
        let Some(attributes) = network.attributes().filter(|_| network.uses_attributes()) else {
            return Ok((None, Vec::new()));
        };
        let all = Features::for_fit(attributes)?;
        let profiles = profiles(&all, &vec![1.0; all.sources.len()])?;
        let mut assortativities =
            assortativity::assortativities(network, &all, &profiles, Key::new(seed, "siblings"));
        let sources = all.sources.iter().zip(&assortativities).map(|(source, &assortativity)| {
            SourceWeight { name: source.name.clone(), assortativity, weight: 0.0 }
        });
        let sources = Vec::from_iter(sources);
        let kept = Vec::from_iter((0..sources.len()).filter(|&at| assortativities[at] > 0.0));
        if kept.is_empty() {
            return Ok((None, sources));
        }
        assortativities.retain(|&own| own > 0.0);
        let features = all.only(&kept)?;
        let factor = |length: f32| (tuning::MOST_OBSERVATIONS / length).min(1.0);
        let attributed = Self {
            holders: cpu.transpose(&features.amounts)?,
            factors: cpu.row_sums(&features.amounts, 1)?.into_iter().map(factor).collect(),
            features,
            assortativities,
        };
        Ok((Some(attributed), sources))
    }

    pub fn are_few(&self) -> bool {
        let pattern = &self.features.amounts.pattern;
        let described =
            (0..pattern.height()).filter(|&node| !pattern.span(node).is_empty()).count();
        pattern.columns.len() < tuning::FEW_FEATURES * described
    }

    /// How far beyond chance a node's attributes name its community of `partition`, from near 0 to 1: Cohen's kappa.
    ///
    /// The rates alone cannot tell. Attributes that belong to another node speak as clearly as the right ones.
    pub fn reliability(&self, partition: &Partition) -> Result<f32> {
        const NODES: usize = 4000;
        let shares = partition.to_shares();
        let rates = Rates::new(self, &shares)?;
        let mut scorer = Scorer::new(&rates);
        let is_known = |&node: &usize| {
            partition.get(node).is_some() && !self.features.amounts.pattern.span(node).is_empty()
        };
        let nodes = Vec::from_iter((0..shares.node_count()).filter(is_known));
        let mut right = 0.0;
        let mut by_chance = 0.0;
        let mut all = 0.0;
        for &node in nodes.iter().step_by(nodes.len().div_ceil(NODES).max(1)) {
            let scores = scorer.scores(node, shares.row(node), std::iter::empty());
            if let Some((named, _)) = scores.max_by(|a, b| a.1.total_cmp(&b.1)) {
                right += f32::from(partition.get(node) == Some(named as u32));
                by_chance += rates.log_sizes[named].exp();
                all += 1.0;
            }
        }
        Ok(((right - by_chance) / f32::max(all - by_chance, 1.0))
            .clamp(tuning::LEAST_RELIABILITY, 1.0))
    }

    /// The counts `by_edges`, with each node's attributes as so many more edges as they are worth.
    ///
    /// The rates come from the counts `before`. An edge is worth `per_edge` nats.
    pub fn added_to(
        &self,
        by_edges: &Counts,
        before: &Counts,
        per_edge: f32,
        resting: &[bool],
    ) -> Result<Counts> {
        let shares = Shares::from_rows(before.node_count(), before.k(), |node, row| {
            // A node's lesser communities would blur the rates.
            let own = before.row(node);
            let sharp = |&(c, count): &(u32, f32)| (c, (count / own[0].1).powi(tuning::SHARPNESS));
            row.extend(own.iter().map(sharp));
            normalise(row, 0.1);
        });
        let rates = Rates::new(self, &shares)?;
        let fill = |scorer: &mut Scorer, node: usize, row: &mut Vec<(u32, f32)>| {
            let own = by_edges.row(node);
            row.extend(own);
            if resting.get(node) == Some(&true) {
                return;
            }
            let linked = || own.iter().map(|count| count.0 as usize);
            // The first so many are those.
            let scores = scorer.scores(node, shares.row(node), linked()).enumerate();
            let scores = scores.map(|(place, (community, nats))| {
                let naming = if place < own.len() { 0.0 } else { rates.log_sizes[community] };
                (community, nats + naming)
            });
            let scores = best(scores, tuning::MOST_BY_ATTRIBUTES);
            let counts =
                scores.iter().map(|&(community, nats)| (community as u32, nats / per_edge));
            row.extend(counts.filter(|count| count.1 > tuning::DISCOUNT * tuning::LEAST_DISCOUNTS));
            add_repeats(row);
            if row.is_empty() {
                // They are weak, but all that is known.
                row.extend(scores.iter().map(|&(c, nats)| (c as u32, (nats - scores[0].1).exp())));
                normalise(row, 0.1);
            }
        };
        Ok(Counts::from_rows_with(before.node_count(), before.k(), || Scorer::new(&rates), fill))
    }

    /// Gives those of the `sources` that count their weights, beside so many `edges`' ends within communities, of `per_edge` nats.
    pub fn weigh(
        &self,
        sources: &mut [SourceWeight],
        shares: &Shares,
        per_edge: f32,
        edges: f64,
    ) -> Result<()> {
        let nats = Rates::new(self, shares)?.evidence();
        let total = f64::from(per_edge) * edges + nats.iter().sum::<f64>();
        for (source, nats) in sources.iter_mut().filter(|own| own.assortativity > 0.0).zip(nats) {
            source.weight = nats / total;
        }
        Ok(())
    }
}

/// The `features` by TF-IDF. A node's have the length of the root of their source's `weights`.
fn profiles(features: &Features, weights: &[f64]) -> Result<Sparse> {
    let (offsets, columns, amounts) = features.amounts.arrays();
    let mut holders = vec![0u32; features.features.len()];
    for &feature in columns {
        holders[feature as usize] += 1;
    }
    let rarity = |&holders: &u32| (offsets.len() as f32 / holders.max(1) as f32).ln();
    let rarities = Vec::from_iter(holders.iter().map(rarity));
    Sparse::from_rows(features.amounts.pattern.clone(), false, |node, row| {
        for (source, run) in features.runs(node) {
            let own = &mut row[run.start - offsets[node]..run.end - offsets[node]];
            for (value, entry) in own.iter_mut().zip(run) {
                *value = amounts[entry] * rarities[columns[entry] as usize];
            }
            to_unit(own);
            for value in own {
                *value *= weights[source].sqrt() as f32;
            }
        }
    })
}
