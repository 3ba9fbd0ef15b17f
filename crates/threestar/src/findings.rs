//! From a back end's counts to shares on the host.

use crate::backend::Backend;
use crate::fit::FLOOR;
use crate::refine::{self, FIRST_BACKGROUND, Fitted, Shrinkage};
use crate::{Kind, Learned, Options, Purity, Result, Shares, folksonomy, islands};

/// An edge costs the product of its ends' numbers of shares to measure, and the smallest add nothing.
const SHARES_PER_END: usize = 6;

/// What a back end found, before the communities are numbered and the nodes get their ids back.
#[derive(Debug)]
pub struct Findings {
    /// Each node's shares.
    pub shares: Shares,
    /// For each node, the fraction of its weight that communities explain.
    pub explained: Vec<f32>,
    /// That weight in observations, after heavy weights and heavy users are damped.
    pub evidence: Vec<f32>,
    /// (source, target, weight) for the pairs of communities that edges join, as the model explains them.
    /// A folksonomy has two lists: from its users' and from its tags' communities, to those of the triples.
    pub pairs: Vec<Vec<(u32, u32, f64)>>,
    /// The same by membership: an edge lies within the communities that both its ends are members of, if any.
    pub member_pairs: Vec<(u32, u32, f64)>,
    /// What the refinement learned, if it ran.
    pub learned: Option<Learned>,
    /// What a folksonomy's rank test found.
    pub purity: Option<Purity>,
}

/// `weights` and `components` are each node's.
pub(crate) fn collect<B: Backend>(
    backend: &B,
    network: &B::Network,
    fitted: Fitted<B>,
    purity: Option<Purity>,
    (weights, components): (&[f32], &[u32]),
    options: &Options,
) -> Result<Findings> {
    let (outline, learned) = (backend.outline(network), fitted.learned);
    let (counts, explained) = backend.download(&fitted.counts)?;
    let counts = islands::confine(counts, components);
    let (shares, pairs) = if outline.kind == Kind::Folksonomy {
        let (counts, pairs) = folksonomy::undo_connectivity(&counts, &outline.types, options);
        let floor = Shrinkage::Floor(options.floor.unwrap_or(FLOOR) as f32);
        let shrinkage = if learned.is_some() { Shrinkage::ByPurity } else { floor };
        (refine::shares(&islands::confine(counts, components), shrinkage), pairs)
    } else {
        let shares = refine::shares(
            &counts,
            if learned.is_some() { Shrinkage::Uniform } else { Shrinkage::Floor(0.0) },
        );
        let background = learned.as_ref().map_or(FIRST_BACKGROUND, |learned| learned.background);
        let largest = backend.upload_counts(&shares, weights, SHARES_PER_END)?;
        (shares, vec![fitted.structure.observe(backend, network, &largest, background, 1)?])
    };
    let members =
        backend.upload_counts(&shares.only_members(options.threshold), weights, SHARES_PER_END)?;
    let shared: Vec<_> =
        (0..options.k as u32).map(|community| (community, community, 1.0)).collect();
    let member_pairs = backend.pair_weights(network, &members, &shared, 1e-9, 1)?;
    let fraction = |node: usize| {
        if shares.row(node).is_empty() { 0.0 } else { (explained[node] / weights[node]).min(1.0) }
    };
    Ok(Findings {
        explained: (0..weights.len()).map(fraction).collect(),
        evidence: explained,
        shares,
        pairs,
        member_pairs,
        learned,
        purity,
    })
}
