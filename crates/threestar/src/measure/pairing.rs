//! Soft pairing by p-value, from Huang, Niranjan, Hakeem and Anandkumar.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::overlap::Overlap;
use crate::data::Shares;

/// When a found and a true community pair up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Significance {
    /// The largest p-value, or false discovery rate, that is accepted.
    pub level: f64,
    /// Whether to control the false discovery rate over all pairs, by Benjamini-Hochberg.
    pub false_discovery: bool,
}

impl Default for Significance {
    fn default() -> Self {
        Self { level: 0.01, false_discovery: false }
    }
}

/// A true and a found community whose shares are correlated.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Pair {
    /// The true community.
    pub truth: usize,
    /// The found community.
    pub found: usize,
    /// The Pearson correlation of their shares over the nodes.
    pub correlation: f64,
    /// Its right-tail p-value, by Student's t.
    pub p_value: f64,
    /// The L1 distance between their shares, over the number of nodes.
    pub error: f64,
}

/// `overlaps` are the truth's with the found. Communities that never meet cannot correlate positively.
pub(super) fn significant_pairs(
    found: &Shares,
    truth: &Shares,
    overlaps: &[Vec<Overlap>],
    rule: Significance,
) -> Vec<Pair> {
    let n = truth.node_count() as f64;
    let Ok(student) = StudentsT::new(0.0, 1.0, n - 2.0) else { return Vec::new() };
    let found = sums_and_spreads(found);
    let truth = sums_and_spreads(truth);
    let mut pairs = Vec::new();
    for (index, (overlaps, &(true_sum, true_spread))) in overlaps.iter().zip(&truth).enumerate() {
        for overlap in overlaps {
            let (found_sum, found_spread) = found[overlap.other];
            let correlation = ((overlap.product - true_sum * found_sum / n)
                / (true_spread * found_spread))
                .min(1.0);
            if true_spread * found_spread > 0.0 && correlation > 0.0 {
                let p_value = student
                    .sf(correlation * ((n - 2.0) / (1.0 - correlation * correlation)).sqrt());
                let error = (true_sum + found_sum - 2.0 * overlap.common).max(0.0) / n;
                pairs.push(Pair {
                    truth: index,
                    found: overlap.other,
                    correlation,
                    p_value,
                    error,
                });
            }
        }
    }

    pairs.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
    let present =
        |side: &[(f64, f64)]| side.iter().filter(|community| community.0 > 0.0).count() as f64;
    let tests = present(&found) * present(&truth);
    let limit = |rank: usize| {
        if rule.false_discovery { rule.level * rank as f64 / tests } else { rule.level }
    };
    let accepted = (1..=pairs.len()).rfind(|&rank| pairs[rank - 1].p_value <= limit(rank));
    pairs.truncate(accepted.unwrap_or(0));
    pairs.sort_by(|a, b| a.truth.cmp(&b.truth).then(b.correlation.total_cmp(&a.correlation)));
    pairs
}

/// For each community, the sum of its shares and the root of their squared deviations.
fn sums_and_spreads(shares: &Shares) -> Vec<(f64, f64)> {
    let n = shares.node_count();
    let measure = |column: Vec<(u32, f32)>| {
        let weights = column.iter().map(|entry| f64::from(entry.1));
        let sum: f64 = weights.clone().sum();
        let mean = sum / n as f64;
        let squares = weights.map(|weight| (weight - mean).powi(2)).sum::<f64>()
            + (n - column.len()) as f64 * mean * mean;
        (sum, squares.sqrt())
    };
    shares.columns().into_iter().map(measure).collect()
}
