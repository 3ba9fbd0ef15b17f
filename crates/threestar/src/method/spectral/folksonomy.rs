//! Folksonomies: the tensor of the pure resources, and shares for users and tags.
//!
//! Anandkumar and Sedghi, *Learning Mixed Membership Community Models in Social Tagging Networks
//! through Tensor Methods*. With F = Π_U' P and F~ = Π_T' P~, a resource's user-by-tag matrix has
//! expectation F diag(π) F~', which has rank one exactly when the resource is *pure*.

use faer::Col;

use super::pooled::Scaled;
use super::split::whiten_split;
use super::stars::{Stars, list};
use super::whitening::Whitened;
use super::{Estimate, Purity, Rank, Scores, Spectrum, rank_test};
use crate::backend::{Algebra, Backend, Leaves, Outline, Shape};
use crate::base::dense::Eigen;
use crate::base::{Error, Result};
use crate::data::{RESOURCE, TAG, USER};
use crate::method::{Context, Method, Plan};

/// The users' and the tags' columns of the marginal stars, each with a row for each resource.
pub(super) struct Marginals<B: Backend>(pub [B::Sparse; 2]);

impl<B: Backend> Marginals<B> {
    /// `both` marginals side by side, each in units of its typical entry. Ten tags in one post
    /// are ten observations of tags, but hardly more than one of a user.
    fn balance(&self, backend: &B, both: B::Sparse) -> Result<B::Sparse> {
        let mut units = Vec::new();
        for marginal in &self.0 {
            let total = |power| {
                backend
                    .row_sums(marginal, power)
                    .map(|sums| sums.into_iter().map(f64::from).sum::<f64>())
            };
            units.extend(vec![(total(1)? / total(2)?) as f32; marginal.shape().1]);
        }
        backend.scale(&both, &vec![1.0; both.shape().0], &units)
    }
}

/// The tensor's estimate of the shares of each type of node, up to a factor for each node. Users
/// and tags are left to the refinement, if there is one.
pub(super) fn scores<B: Backend>(
    context: &Context<B>,
    visible: &[bool],
    rank: Rank,
    plan: &Plan,
) -> Result<Estimate<Scores<B>>> {
    let Context { backend, network, outline: Outline { types, .. }, observer, .. } = context;
    let resources = types[RESOURCE].clone();
    let both = backend.resource_stars(network, Leaves::Marginals)?;
    let side =
        |side: usize| backend.select(&both, &list(0..resources.len()), &list(types[side].clone()));
    let marginals = Marginals([side(USER)?, side(TAG)?]);

    let (whitened, mut estimate, scales) =
        if let (Method::Paper, Rank::Exactly(k)) = (plan.method, rank) {
            let (whitened, purity) = whiten_as_published(context, &marginals, k, plan)?;
            (
                whitened,
                Estimate { purity: Some(purity), ..Estimate::new(k, Spectrum::default()) },
                vec![1.0; resources.len()],
            )
        } else {
            let stars = Stars {
                matrix: marginals.balance(backend, both)?,
                leaves: 0..resources.start,
                centres: resources,
            };
            let scaled = Scaled::new(*backend, &stars, visible, plan.seed)?;
            // The rank test needs some subspace, however many communities there are.
            let rank = if scaled.outnumber(rank)? { Rank::ANY } else { rank };
            let mut pooled = scaled.project(rank, *observer)?;
            let mut estimate = Estimate::new(pooled.k(), pooled.spectrum.clone());
            if estimate.k == 1 {
                return Ok(estimate);
            }
            let mut purity =
                rank_test::through_marginals(*backend, network, &mut pooled, &marginals, plan)?;
            purity.sufficient = has_enough(&purity, estimate.k) && pooled.choose(&purity.pure)?;
            estimate.purity = Some(purity);
            let scales = pooled.scales.clone();
            (pooled.whiten(plan)?, estimate, scales)
        };

    let scores = whitened.scores(context.backend, plan, context.observer)?;
    let [users, tags] = marginals.0.map(|marginal| {
        (!plan.refines()).then(|| regress(*backend, &marginal, &scores, &scales)).transpose()
    });
    estimate.values = vec![users?, tags?, Some(scores)];
    Ok(estimate)
}

/// Algorithm 1: the stars' leaves are (user, tag) pairs, and the pure resources are their centres X.
fn whiten_as_published<'a, B: Backend>(
    context: &Context<'a, B>,
    marginals: &Marginals<B>,
    k: usize,
    plan: &Plan,
) -> Result<(Whitened<'a, B>, Purity)> {
    let Context { backend, network, outline, observer, .. } = context;
    let matrix = backend.resource_stars(network, Leaves::Pairs)?;
    let leaves = outline.nodes()..outline.nodes() + matrix.shape().1;
    let stars = Stars { matrix, centres: outline.types[RESOURCE].clone(), leaves };
    let mut purity =
        rank_test::published(*backend, network, &stars, marginals, k, plan, *observer)?;
    let whiten = |chosen| whiten_split(context, &stars, chosen, k, plan);
    let of_pure = has_enough(&purity, k).then(|| whiten(Some(&purity.pure)));
    let of_pure =
        of_pure.filter(|outcome| !matches!(outcome, Err(Error::TooManyCommunities { .. })));
    purity.sufficient = of_pure.is_some();
    Ok((of_pure.unwrap_or_else(|| whiten(None))?, purity))
}

/// With fewer than three pure resources for each of `k` communities, the tensor is taken over all.
fn has_enough(purity: &Purity, k: usize) -> bool {
    purity.pure.iter().filter(|&&pure| pure).count() >= 3 * k
}

/// Each leaf's weight in each community, by least squares of the `marginal` stars on the
/// resources' `scores`, which are their true ones times `scales`.
fn regress<B: Backend>(
    backend: &B,
    marginal: &B::Sparse,
    scores: &B::Block,
    scales: &[f32],
) -> Result<B::Block> {
    let scaled = backend.scale(marginal, scales, &vec![1.0; marginal.shape().1])?;
    let mut weights = backend.times(&backend.transpose(&scaled)?, scores)?;
    let unscale: Vec<f32> =
        scales.iter().map(|&scale| if scale > 0.0 { 1.0 / scale } else { 0.0 }).collect();
    let totals: Col<f64> = backend.cross(scores, &backend.column(&unscale)?)?.col(0).to_owned();
    let root = Eigen::of(backend.gram(scores, None)?.as_ref())?.whitener(totals.nrows());
    backend.transform(&mut weights, (&root * root.transpose() * totals.as_diagonal()).as_ref())?;
    Ok(weights)
}
