//! The tensor's estimate of a graph's shares.

use faer::Mat;

use super::pooled::Scaled;
use super::split::whiten_split;
use super::stars::Stars;
use super::{Estimate, Rank, Scores, Spectrum, read_off};
use crate::backend::Backend;
use crate::base::{Result, best_permutation, margins};
use crate::method::{Context, Method, Plan};

pub(super) fn scores<B: Backend>(
    context: &Context<B>,
    visible: &[bool],
    rank: Rank,
    plan: &Plan,
) -> Result<Estimate<Scores<B>>> {
    let mut estimate = scores_of(context, 0, visible, rank, plan)?;
    if context.schema().has_one_type() || estimate.k == 1 {
        return Ok(estimate);
    }
    if plan.refines() {
        // The first sweep gives the right side its counts.
        estimate.values.push(None);
    } else {
        estimate
            .values
            .extend(scores_of(context, 1, visible, Rank::Exactly(estimate.k), plan)?.values);
        match_sides(context, &mut estimate.values, estimate.k, plan)?;
    }
    Ok(estimate)
}

/// Those of the type of node that is at the stars' centres.
fn scores_of<B: Backend>(
    context: &Context<B>,
    side: usize,
    visible: &[bool],
    rank: Rank,
    plan: &Plan,
) -> Result<Estimate<Scores<B>>> {
    let stars = Stars::around(context, side, plan.method)?;
    let (whitened, estimate) = if let (Method::Paper, Rank::Exactly(k)) = (plan.method, rank) {
        (whiten_split(context, &stars, None, k, plan)?, Estimate::new(k, Spectrum::default()))
    } else {
        let scaled = Scaled::new(context.backend, &stars, visible, plan.seed)?;
        if scaled.outnumber(rank)? {
            return Ok(Estimate::new(1, Spectrum::default()));
        }
        let pooled = scaled.project(rank, context.observer)?;
        let estimate = Estimate::new(pooled.k(), pooled.spectrum.clone());
        if estimate.k == 1 || (matches!(rank, Rank::Probed { .. }) && !estimate.spectrum.is_whole())
        {
            return Ok(Estimate { k: 1, ..estimate });
        }
        (pooled.whiten(plan)?, estimate)
    };
    Ok(Estimate {
        values: vec![Some(whitened.scores(context.backend, plan, context.observer)?)],
        ..estimate
    })
}

/// Gives each of the right side's `k` communities the number of the left one that it links to most.
fn match_sides<B: Backend>(
    context: &Context<B>,
    scores: &mut Scores<B>,
    k: usize,
    plan: &Plan,
) -> Result<()> {
    let unmatched = read_off(context, scores, plan)?;
    let pairs = context.backend.pair_weights(&context.network, &unmatched, &[], 1.0, 1)?;
    let (sent, received) = margins(&pairs, k);
    let mut affinities = vec![Vec::new(); k];
    for (left, right, weight) in
        pairs.into_iter().map(|pair| (pair.0 as usize, pair.1 as usize, pair.2))
    {
        affinities[right].push((left, weight / (sent[left] * received[right]).sqrt()));
    }
    let lefts = best_permutation(&affinities);
    let renaming = Mat::from_fn(k, k, |right, left| f64::from(lefts[right] == left));
    scores[1].iter_mut().try_for_each(|right| context.backend.transform(right, renaming.as_ref()))
}
