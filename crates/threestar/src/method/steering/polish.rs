//! Moving each node to the community that raises modularity most, among a fixed number of them.

use rayon::prelude::*;

use super::add_links;
use crate::backend::Backend;
use crate::base::{Key, Result, Tally};
use crate::data::{Partition, fractions};
use crate::method::{Context, tuning};

/// `partition` after a few passes. Unlike in the ladder's moves, the nodes that are `pinned` stay, and no community is emptied.
pub(super) fn polish<B: Backend>(
    context: &Context<B>,
    mut partition: Partition,
    pinned: &[bool],
    key: Key,
) -> Result<Partition> {
    let pairs = context.pairs()?;
    let weights = &context.weights;
    let mut sizes = partition.sizes();
    // Neighbours that moved at once would swap places, and the sides of a bipartite graph always would.
    for round in 0..2 * tuning::SEEDED_PASSES {
        context.observer.proceed()?;
        let volumes = fractions(&partition.totals(|node| weights[node].into()));
        let choose = |links: &mut Tally, node: usize| {
            links.clear();
            add_links(pairs, node, &partition, links);
            let gains =
                links.entries().map(|(to, weight)| (to, weight - weights[node] * volumes[to]));
            Some((node, gains.max_by(|a, b| a.1.total_cmp(&b.1))?.0))
        };
        let is_due =
            |&node: &usize| !pinned[node] && key.child(round / 2).below(node, 2) == round % 2;
        let nodes = (0..weights.len()).into_par_iter().with_min_len(1024).filter(is_due);
        let moves: Vec<_> =
            nodes.map_init(|| Tally::new(partition.k), choose).flatten_iter().collect();
        for (node, to) in moves {
            let from = partition.get(node).map(|from| from as usize);
            if from.is_none_or(|from| sizes[from] > 1) {
                if let Some(from) = from {
                    sizes[from] -= 1;
                }
                sizes[to] += 1;
                partition.labels[node] = to as u32;
            }
        }
    }
    Ok(partition)
}
