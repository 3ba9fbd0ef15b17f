//! What a network's connected components mean for its communities.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::Shares;

/// A component lighter than this fraction of an average community is left out of the moments.
const LEAST_WEIGHT: f64 = 0.05;

/// For each node, whether its component is heavy enough to claim one of `k` communities.
///
/// A small clique has as large an eigenvalue as a whole community, and would take its place.
pub(crate) fn visible(components: &[u32], weights: &[f32], k: usize) -> Vec<bool> {
    let mut totals = vec![0.0; components.len()];
    components
        .iter()
        .zip(weights)
        .for_each(|(&component, &weight)| totals[component as usize] += f64::from(weight));
    let heaviest = totals.iter().copied().fold(0.0, f64::max);
    let least = (LEAST_WEIGHT * totals.iter().sum::<f64>() / k as f64).min(heaviest);
    components.iter().map(|&component| totals[component as usize] >= least).collect()
}

/// Keeps each community to the component that holds most of it, since no edge ties it to another.
pub(crate) fn confine(counts: Shares, components: &[u32]) -> Shares {
    // A single community is the answer "no structure", whatever the components.
    if counts.k() == 1 || components.iter().all(|&component| component == 0) {
        return counts;
    }
    let home = |column: Vec<(u32, f32)>| {
        let mut masses = BTreeMap::<u32, f64>::new();
        column.iter().for_each(|&(node, count)| {
            *masses.entry(components[node as usize]).or_default() += f64::from(count)
        });
        masses.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|heaviest| heaviest.0)
    };
    let homes: Vec<Option<u32>> = counts.columns().into_par_iter().map(home).collect();
    Shares::from_rows(counts.node_count(), counts.k(), |node, row| {
        row.extend(
            counts
                .row(node)
                .iter()
                .filter(|entry| homes[entry.0 as usize] == Some(components[node])),
        );
    })
}
