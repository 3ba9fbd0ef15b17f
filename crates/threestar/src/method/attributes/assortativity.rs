//! Whether a source of attributes has to do with the edges: whether neighbours are alike in it.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::Features;
use crate::backend::cpu::Sparse;
use crate::base::Key;
use crate::data::Network;

/// Pairs are drawn until they have this many features, within these bounds on their number.
const FEATURES: usize = 3_000_000;
const PAIRS: [usize; 2] = [10_000, 50_000];

/// Sums over the pairs in which both nodes have a source.
#[derive(Debug, Clone, Copy, Default)]
struct Likeness {
    pairs: f64,
    sum: f64,
    squares: f64,
}

impl Likeness {
    fn mean(self) -> f64 {
        self.sum / self.pairs
    }
}

/// For each source, how much more alike an edge's ends are than any two nodes, from 0 to 1; or else two leaves of one
/// star. It is 0 unless chance would show so much, in any of the sources, less than once in some hundreds of fits.
///
/// `profiles` has the nodes' features, with length 1 in each source.
pub(super) fn assortativities(
    network: &Network,
    features: &Features,
    profiles: &Sparse,
    key: Key,
) -> Vec<f64> {
    let mut found = vec![0.0; features.sources.len()];
    // An edge's ends say most, where they are of one type and communities link within.
    for are_ends in [true, false].into_iter().skip(usize::from(!network.schema().has_one_type())) {
        if found.contains(&0.0) {
            let tested =
                among(network, features, profiles, pairs(network, features, are_ends, key));
            for (own, tested) in found.iter_mut().zip(tested).filter(|own| *own.0 == 0.0) {
                *own = tested;
            }
        }
    }
    found
}

fn among(
    network: &Network,
    features: &Features,
    profiles: &Sparse,
    pairs: Vec<[usize; 2]>,
) -> Vec<f64> {
    // Decoys have the same nodes at their ends, so a few hubs cannot make the difference.
    let mut decoys = Vec::new();
    for nodes in network.types() {
        let own = pairs.iter().filter(|pair| nodes.contains(&pair[0]));
        decoys.extend(own.clone().zip(own.cycle().skip(1)).map(|(one, next)| [one[0], next[1]]));
    }
    decoys.retain(|pair| pair[0] != pair[1]);
    let [real, decoys] = [pairs, decoys].map(|pairs| likeness(features, profiles, &pairs));
    let least_deviations = (2.0 * (100.0 * real.len() as f64).ln()).sqrt();
    let assortativity = |(real, decoy): (Likeness, Likeness)| {
        let pairs = real.pairs + decoy.pairs;
        let variance =
            (real.squares + decoy.squares) / pairs - ((real.sum + decoy.sum) / pairs).powi(2);
        let deviation = (variance.max(1e-9) * (1.0 / real.pairs + 1.0 / decoy.pairs)).sqrt();
        let excess = real.mean() - decoy.mean();
        if excess > least_deviations * deviation {
            (excess / (1.0 - decoy.mean())).min(1.0)
        } else {
            0.0
        }
    };
    real.into_iter().zip(decoys).map(assortativity).collect()
}

/// Distinct pairs of nodes that have features, in random order: those that `are_ends` of an edge, or else leaves of one
/// star in the same role.
fn pairs(network: &Network, features: &Features, are_ends: bool, key: Key) -> Vec<[usize; 2]> {
    let adjacency = &network.adjacency;
    let nodes = network.node_count();
    let entries = adjacency.columns.len();
    let draw = |number: usize| {
        let key = key.child(number);
        let entry = key.below(0, entries);
        let centre = adjacency.row_of(entry);
        let span = adjacency.span(centre);
        let other = span.start + key.below(1, span.len());
        let ends = match network.thirds.is_empty() || key.below(2, 2) == 0 {
            true => &adjacency.columns,
            false => &*network.thirds,
        };
        let leaves = match are_ends {
            true => [centre, ends[entry] as usize % nodes],
            false => [entry, other].map(|entry| ends[entry] as usize),
        };
        let [one, other] = leaves.map(|leaf| leaf % nodes);
        let is_known = |node: usize| !features.amounts.pattern.span(node).is_empty();
        (leaves[0] / nodes == leaves[1] / nodes && one != other && is_known(one) && is_known(other))
            .then_some([one, other])
    };
    let mut seen = hashbrown::HashSet::new();
    let is_new = |&[one, other]: &[usize; 2]| seen.insert([one.min(other), one.max(other)]);
    let wanted =
        (FEATURES * nodes / features.amounts.values.len().max(1)).clamp(PAIRS[0], PAIRS[1]);
    // Few nodes may have attributes, and a small network has few pairs.
    let draws = (20 * PAIRS[1]).min(4 * entries);
    (0..draws).filter_map(draw).filter(is_new).take(wanted).collect()
}

fn likeness(features: &Features, profiles: &Sparse, pairs: &[[usize; 2]]) -> Vec<Likeness> {
    let (_, columns, values) = profiles.arrays();
    let none = || vec![Likeness::default(); features.sources.len()];
    let add_up = |pairs: &[[usize; 2]]| {
        let mut sums = none();
        for &[one, other] in pairs {
            let mut others = features.runs(other).peekable();
            for (source, mut own) in features.runs(one) {
                while others.next_if(|run| run.0 < source).is_some() {}
                let Some((_, mut theirs)) = others.next_if(|run| run.0 == source) else { continue };
                let mut cosine = 0.0;
                while !own.is_empty() && !theirs.is_empty() {
                    let order = columns[own.start].cmp(&columns[theirs.start]);
                    cosine += f32::from(order.is_eq()) * values[own.start] * values[theirs.start];
                    own.start += usize::from(order != Ordering::Greater);
                    theirs.start += usize::from(order != Ordering::Less);
                }
                sums[source].pairs += 1.0;
                sums[source].sum += f64::from(cosine);
                sums[source].squares += f64::from(cosine * cosine);
            }
        }
        sums
    };
    let mut totals = none();
    for part in pairs.par_chunks(PAIRS[0] / 8).map(add_up).collect::<Vec<_>>() {
        for (total, part) in totals.iter_mut().zip(part) {
            total.pairs += part.pairs;
            total.sum += part.sum;
            total.squares += part.squares;
        }
    }
    totals
}
