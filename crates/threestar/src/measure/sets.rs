//! Scores of communities as plain sets.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::overlap::overlaps;
use crate::data::Shares;

/// One cover's communities, each against its best match in the other.
struct Matches {
    f1: f64,
    entropy: f64,
    unexplained: f64,
}

pub(super) fn onmi_and_f1(found: &Shares, truth: &Shares) -> (f64, f64) {
    let (Some(x), Some(y)) = (best_matches(found, truth), best_matches(truth, found)) else {
        return (0.0, 0.0);
    };
    let mutual = (x.entropy - x.unexplained + y.entropy - y.unexplained) / 2.0;
    let entropy = x.entropy.max(y.entropy);
    // With no entropy every community holds every node, on both sides.
    let onmi = if entropy > 0.0 { (mutual / entropy).clamp(0.0, 1.0) } else { 1.0 };
    (onmi, (x.f1 + y.f1) / 2.0)
}

/// `None` if `own` has no members.
fn best_matches(own: &Shares, other: &Shares) -> Option<Matches> {
    let n = own.node_count();
    let information = |count: usize| {
        if count == 0 { 0.0 } else { -(count as f64) * (count as f64 / n as f64).log2() }
    };
    let h: Vec<f64> = (0..=n).map(information).collect();
    let sizes = |cover: &Shares| cover.columns().iter().map(Vec::len).collect::<Vec<_>>();
    let other_sizes = sizes(other);

    // Communities that share no node differ only in size, so each size is tried once.
    let mut counts = BTreeMap::<usize, usize>::new();
    for &size in &other_sizes {
        *counts.entry(size).or_default() += 1;
    }

    let communities =
        sizes(own).into_par_iter().zip(overlaps(own, other)).filter(|community| community.0 > 0);
    let each = communities.map(|(size, overlaps)| {
        let mut met =
            Vec::from_iter(overlaps.iter().map(|own| (other_sizes[own.other], own.nodes)));
        met.sort_unstable();
        let below = |size: usize| met.partition_point(|own| own.0 < size);
        let apart = counts.iter().filter(|&(&size, &count)| below(size + 1) - below(size) < count);
        let entropy = h[size] + h[n - size];
        let mut best = Matches { f1: 0.0, entropy, unexplained: entropy };
        for (other_size, both) in apart.map(|(&size, _)| (size, 0)).chain(met.iter().copied()) {
            best.f1 = best.f1.max(2.0 * both as f64 / (size + other_size) as f64);
            let agree = h[both] + h[n + both - size - other_size];
            let differ = h[size - both] + h[other_size - both];
            // A complement predicts a set perfectly too, and must not count as a match.
            if agree >= differ {
                best.unexplained =
                    best.unexplained.min(agree + differ - (h[other_size] + h[n - other_size]));
            }
        }
        best
    });
    let each: Vec<Matches> = each.collect();
    let sum = |part: fn(&Matches) -> f64| each.iter().map(part).sum::<f64>();
    (!each.is_empty()).then(|| Matches {
        f1: sum(|one| one.f1) / each.len() as f64,
        entropy: sum(|one| one.entropy),
        unexplained: sum(|one| one.unexplained),
    })
}
