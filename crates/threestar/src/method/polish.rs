//! Moving each node to the community that its neighbours and its attributes make likeliest.

use rayon::prelude::*;

use crate::backend::Backend;
use crate::base::{Key, Result, Tally};
use crate::data::{Partition, fractions};
use crate::method::attributes::Scorer;
use crate::method::{Context, tuning};

/// `partition` after so many `passes`. The `pins`, each a (node, community), stay, and no community is emptied.
pub(super) fn polish<B: Backend>(
    context: &Context<B>,
    mut partition: Partition,
    pins: &[(u32, u32)],
    passes: usize,
    key: Key,
) -> Result<Partition> {
    let pairs = context.pairs()?;
    let weights = &context.weights;
    let mut is_pinned = vec![false; weights.len()];
    for &(node, community) in pins {
        partition.labels[node as usize] = community;
        is_pinned[node as usize] = true;
    }
    for pass in 0..passes {
        context.observer.proceed()?;
        let shares = partition.to_shares();
        let rates = context.attributes.as_ref().map(|own| own.rates(&shares)).transpose()?;
        let volumes = fractions(&partition.totals(|node| weights[node].into()));
        let per_edge = nats_per_edge(&volumes, context.mixing(&partition)? as f32);
        let mut sizes = partition.sizes();
        // Neighbours that moved at once would swap places, and the sides of a bipartite graph always would.
        for half in 0..2 {
            let choose = |(links, scorer): &mut (Tally, Option<Scorer>), node: usize| {
                links.clear();
                for (other, weight) in pairs.row(node) {
                    if let Some(label) = partition.get(other) {
                        links.add(label as usize, weight);
                    }
                }
                // Edges are no independent witnesses, any more than words are.
                let per_edge = per_edge * (tuning::MOST_OBSERVATIONS / weights[node]).min(1.0);
                let by_edges = |c: usize| per_edge * (links.get(c) - weights[node] * volumes[c]);
                let best =
                    |a: &(usize, f32), b: &(usize, f32)| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0));
                let linked = || links.entries().map(|link| link.0);
                let choice = match scorer {
                    None => linked().map(|c| (c, by_edges(c))).max_by(best),
                    Some(scorer) => {
                        let scores = scorer.scores(node, shares.row(node), linked());
                        scores.map(|(c, nats)| (c, by_edges(c) + nats)).max_by(best)
                    }
                };
                Some((node, choice?.0))
            };
            let scratch = || (Tally::new(partition.k), rates.as_ref().map(Scorer::new));
            let is_due = |&node: &usize| !is_pinned[node] && key.child(pass).below(node, 2) == half;
            let nodes = (0..weights.len()).into_par_iter().with_min_len(1024).filter(is_due);
            let moves: Vec<_> = nodes.map_init(scratch, choose).flatten_iter().collect();
            for (node, to) in moves {
                let from = partition.get(node).map(|from| from as usize);
                if from.is_none_or(|from| sizes[from] > 1) {
                    from.into_iter().for_each(|from| sizes[from] -= 1);
                    sizes[to] += 1;
                    partition.labels[node] = to as u32;
                }
            }
        }
    }
    Ok(partition)
}

/// The log of how much likelier an edge is within a community than across, among communities of these `sizes`,
/// if this fraction of the edges, the `background`, ignores them.
pub(super) fn nats_per_edge(sizes: &[f32], background: f32) -> f32 {
    let chance: f32 = sizes.iter().map(|size| size * size).sum();
    let background = background.clamp(1e-3, 0.99);
    ((1.0 - background) / (background * chance)).ln_1p()
}
