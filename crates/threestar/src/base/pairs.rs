//! Weights between communities, as sparse lists.

use crate::base::offsets;

/// (source, target, weight).
pub(crate) type Pair = (u32, u32, f64);

/// Writes `pairs` into `sorted` by their `key`, and otherwise in the order in which they came.
fn counting_sort(
    pairs: impl Iterator<Item = Pair> + Clone,
    sorted: &mut [Pair],
    key: impl Fn(&Pair) -> u32,
) {
    let mut lengths = Vec::new();
    pairs.clone().for_each(|pair| {
        let key = key(&pair) as usize;
        if key >= lengths.len() {
            lengths.resize(key + 1, 0);
        }
        lengths[key] += 1;
    });
    let mut next = offsets(lengths);
    pairs.for_each(|pair| {
        let place = &mut next[key(&pair) as usize];
        sorted[*place] = pair;
        *place += 1;
    });
}

/// Sorts the pairs, and adds up the weights of each in the order in which they came.
pub(crate) fn add_up(mut pairs: Vec<Pair>) -> Vec<Pair> {
    let mut by_target = vec![(0, 0, 0.0); pairs.len()];
    counting_sort(pairs.iter().copied(), &mut by_target, |pair| pair.1);
    counting_sort(by_target.iter().copied(), &mut pairs, |pair| pair.0);
    pairs.dedup_by(|later, earlier| {
        let same = (later.0, later.1) == (earlier.0, earlier.1);
        earlier.2 += if same { later.2 } else { 0.0 };
        same
    });
    pairs
}

/// Sorted `pairs` whose source is never above their target, with the mirror image of each that has one, all in order.
pub(crate) fn mirrored(pairs: &[Pair]) -> Vec<Pair> {
    let across = pairs.iter().filter(|pair| pair.0 != pair.1);
    let images = across.map(|&(source, target, weight)| (target, source, weight));
    let mut both = vec![(0, 0, 0.0); pairs.len() + images.clone().count()];
    counting_sort(images.chain(pairs.iter().copied()), &mut both, |pair| pair.0);
    both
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
