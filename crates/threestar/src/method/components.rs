//! What a network's connected components mean for its communities.

use crate::backend::Backend;
use crate::data::{Counts, Partition, SparseRows, numbers_of};
use crate::method::{Context, tuning};

/// For each node, whether its component is heavy enough to claim one of `k` communities.
pub(crate) fn visible(components: &[u32], weights: &[f32], k: usize) -> Vec<bool> {
    let totals = totals(components, |node| weights[node].into());
    let heaviest = totals.iter().copied().fold(0.0, f64::max);
    let least = (tuning::LEAST_COMPONENT * totals.iter().sum::<f64>() / k as f64).min(heaviest);
    components.iter().map(|&component| totals[component as usize] >= least).collect()
}

/// The sum of `amount` over each component, at its first node.
fn totals(components: &[u32], amount: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut totals = vec![0.0; components.len()];
    for (node, &component) in components.iter().enumerate() {
        totals[component as usize] += amount(node);
    }
    totals
}

/// For each community, the component that holds most of it.
pub(crate) fn homes<Unit>(counts: &SparseRows<Unit>, components: &[u32]) -> Vec<u32> {
    if components.iter().all(|&component| component == 0) {
        return vec![0; counts.k()];
    }
    let home = |mut column: Vec<(u32, f32)>| {
        column.sort_by_key(|entry| components[entry.0 as usize]);
        let parts = column.chunk_by(|a, b| components[a.0 as usize] == components[b.0 as usize]);
        let masses = parts.map(|part| {
            (components[part[0].0 as usize], part.iter().map(|entry| entry.1).sum::<f32>())
        });
        masses.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |heaviest| heaviest.0)
    };
    counts.columns().into_iter().map(home).collect()
}

/// Keeps each community to the component that holds most of it, since no edge ties it to another.
pub(crate) fn confine(counts: Counts, components: &[u32]) -> Counts {
    // A single community is the answer "no structure", whatever the components.
    if counts.k() == 1 || components.iter().all(|&component| component == 0) {
        return counts;
    }
    let homes = homes(&counts, components);
    Counts::from_rows(counts.node_count(), counts.k(), |node, row| {
        row.extend(
            counts.row(node).iter().filter(|entry| homes[entry.0 as usize] == components[node]),
        );
    })
}

/// Each node's part of its component's weight.
pub(crate) fn parts(components: &[u32], weights: &[f32]) -> Vec<f64> {
    let totals = totals(components, |node| weights[node].into());
    let part = |(&component, &weight): (&u32, &f32)| {
        f64::from(weight) / totals[component as usize].max(f64::MIN_POSITIVE)
    };
    components.iter().zip(weights).map(part).collect()
}

/// How many communities of `partition` can claim one of `k`: all but those that are a whole light component.
pub(crate) fn claimants<B: Backend>(
    context: &Context<B>,
    partition: &Partition,
    k: usize,
) -> usize {
    let weights = &context.weights;
    let parts = parts(&context.components, weights);
    let volumes = partition.totals(|node| weights[node].into());
    let least = tuning::LEAST_COMPONENT * volumes.iter().sum::<f64>() / k as f64;
    let taken = partition.totals(|node| parts[node]);
    volumes
        .into_iter()
        .zip(taken)
        .filter(|&(volume, taken)| volume >= least || (0.0 < taken && taken < 0.999_999))
        .count()
}

/// Makes a community of each component that has none, if it has a cycle. Trees turn up by chance.
pub(crate) fn adopt<B: Backend>(counts: Counts, context: &Context<B>) -> Counts {
    let components = &context.components;
    let weights = &context.weights;
    let joined = 1.0 - 1.0 / context.outline.kind.ends() as f64;
    let surplus = totals(components, |node| joined * f64::from(context.degrees.counts[node]) - 1.0);
    let placed = totals(components, |node| counts.row(node).len() as f64);
    let is_orphan = |root: usize| {
        components[root] as usize == root && placed[root] == 0.0 && surplus[root] > -0.5
    };
    let numbers = numbers_of(&Vec::from_iter((0..components.len()).map(is_orphan)));
    let Some(last) = numbers.iter().flatten().last() else { return counts };
    Counts::from_rows(components.len(), counts.k() + *last as usize + 1, |node, row| {
        row.extend(counts.row(node));
        row.extend(
            numbers[components[node] as usize]
                .map(|number| (counts.k() as u32 + number, weights[node])),
        );
    })
}
