//! Which of a node's shares make it a member, and how sure its main community is.

use rayon::prelude::*;

use crate::data::{Shares, fractions};
use crate::method::tuning;

/// For each node, the least share that makes it a member: the `threshold` if there is one, and otherwise that
/// of its weakest real tie.
///
/// A tie is real if it is about as strong as the node's main one, or if the node has so many more edges there than
/// chance would give that they pay for naming the community. `evidence` is each node's number of observations, and
/// `sizes` has each community's fraction of all, if these nodes are not the whole network.
pub(crate) fn least_shares(
    shares: &Shares,
    evidence: &[f32],
    sizes: Option<&[f32]>,
    threshold: Option<f64>,
) -> Vec<f32> {
    if let Some(threshold) = threshold {
        return vec![threshold as f32; shares.node_count()];
    }
    let sizes = sizes.map_or_else(
        || fractions(&shares.weighted_totals(|node| evidence[node].into())),
        Vec::from,
    );
    let weakest = |(node, &evidence): (usize, &f32)| {
        let row = shares.row(node);
        let is_tie = |&&(community, share): &&(u32, f32)| {
            let size = sizes[community as usize];
            // The log-likelihood ratio of a Poisson count.
            let saved = || evidence * (share * (share / size).ln() - share + size);
            share >= tuning::LIKE_THE_MAIN * row[0].1
                || (share > size && saved() > -tuning::NAMINGS * size.ln())
        };
        row.iter().rev().find(is_tie).map_or(1.0, |tie| tie.1)
    };
    evidence.par_iter().enumerate().with_min_len(4096).map(weakest).collect()
}

/// The chance that a node's main community would still lead, were its so many observations drawn again.
pub(crate) fn lead(row: &[(u32, f32)], evidence: f32) -> f64 {
    let [(_, first), (_, second), ..] = *row else { return 1.0 };
    let first = f64::from(first);
    let second = f64::from(second);
    let variance = 4.0 * first * second / (first + second);
    let deviations = (first - second) * (f64::from(evidence) / variance).sqrt();
    // A logistic curve with this slope is within 0.01 of the normal distribution.
    1.0 / (1.0 + (-1.702 * deviations).exp())
}
