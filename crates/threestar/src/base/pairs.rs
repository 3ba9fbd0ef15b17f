//! Weights between communities, as sparse lists.

use crate::base::offsets;

/// (source, target, weight).
pub(crate) type Pair = (u32, u32, f64);

/// Sorts the pairs, and adds up the weights of each in the order in which they came.
pub(crate) fn add_up(pairs: Vec<Pair>) -> Vec<Pair> {
    // Two counting sorts, which keep that order.
    let k = pairs.iter().map(|pair| pair.0.max(pair.1) as usize + 1).max().unwrap_or(0);
    let sort = |from: &[Pair], to: &mut [Pair], key: fn(&Pair) -> u32| {
        let mut lengths = vec![0; k];
        for pair in from.iter() {
            lengths[key(pair) as usize] += 1;
        }
        let mut next = offsets(lengths);
        for pair in from {
            to[next[key(pair) as usize]] = *pair;
            next[key(pair) as usize] += 1;
        }
    };
    let mut by_target = vec![(0, 0, 0.0); pairs.len()];
    let mut pairs = pairs;
    sort(&pairs, &mut by_target, |pair| pair.1);
    sort(&by_target, &mut pairs, |pair| pair.0);
    pairs.dedup_by(|later, earlier| {
        let same = (later.0, later.1) == (earlier.0, earlier.1);
        earlier.2 += if same { later.2 } else { 0.0 };
        same
    });
    pairs
}

/// The weight that each community sends, and that it receives.
pub(crate) fn margins(pairs: &[Pair], k: usize) -> (Vec<f64>, Vec<f64>) {
    let mut sent = vec![0.0; k];
    let mut received = vec![0.0; k];
    for &(source, target, weight) in pairs {
        sent[source as usize] += weight;
        received[target as usize] += weight;
    }
    (sent, received)
}
