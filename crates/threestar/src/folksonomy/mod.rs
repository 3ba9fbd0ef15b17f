//! Folksonomies: the tensor of the pure resources, and shares for users and tags.
//!
//! Anandkumar and Sedghi, *Learning Mixed Membership Community Models in Social Tagging Networks
//! through Tensor Methods*. With F = Π_U' P and F~ = Π_T' P~, a resource's user-by-tag matrix has
//! expectation F diag(π) F~', which has rank one exactly when the resource is *pure*.

mod connectivity;
mod rank_test;

use faer::Col;

pub(crate) use connectivity::undo_connectivity;
pub use rank_test::Purity;

use crate::backend::Backend;
use crate::flat::{Estimate, Scores, Site};
use crate::network::{RESOURCE, TAG, USER};
use crate::small::Eigen;
use crate::stars::{Stars, list};
use crate::whiten::{self, Rank, Scaled, Spectrum, column};
use crate::{Error, Method, Observer, Options, Result};

/// With fewer pure resources than this for each community, the tensor is taken over all.
const LEAST_PURE: usize = 3;

/// The users' and the tags' columns of the marginal stars, each with a row for each resource.
struct Marginals<B: Backend>([B::Sparse; 2]);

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
            units.extend(vec![(total(1)? / total(2)?) as f32; backend.sparse_shape(marginal).1]);
        }
        backend.scale(&both, &vec![1.0; backend.sparse_shape(&both).0], &units)
    }
}

/// The tensor's estimate of the shares of each type of node, up to a factor for each node. Users
/// and tags are left to the refinement, if there is one.
pub(crate) fn scores<B: Backend>(
    site: &Site<B>,
    visible: &[bool],
    rank: Rank,
    options: &Options,
    observer: &dyn Observer,
) -> Result<Estimate<Scores<B>>> {
    let (backend, network, types) = (site.backend, site.network, &site.outline.types);
    let resources = types[RESOURCE].clone();
    let (both, all) = (backend.marginals(network)?, list(0..resources.len()));
    let side = |side: usize| backend.select(&both, &all, &list(types[side].clone()));
    let marginals = Marginals([side(USER)?, side(TAG)?]);
    let enough = |purity: &Purity, k: usize| {
        purity.pure.iter().filter(|&&pure| pure).count() >= LEAST_PURE * k
    };

    let (whitened, mut estimate, scales) =
        if let (Method::Paper, Rank::Exactly(k)) = (options.method, rank) {
            let pairs = backend.pair_stars(network)?;
            let leaves = resources.end..resources.end + backend.sparse_shape(&pairs).1;
            let stars = Stars::of(pairs, resources.clone(), leaves);
            let mut purity =
                rank_test::published(backend, network, &stars, &marginals, k, options, observer)?;
            let split = |chosen| whiten::split(backend, &stars, chosen, k, options, observer);
            let of_pure = enough(&purity, k).then(|| split(Some(&purity.pure)));
            let of_pure =
                of_pure.filter(|outcome| !matches!(outcome, Err(Error::TooManyCommunities { .. })));
            purity.sufficient = of_pure.is_some();
            let whitened = of_pure.unwrap_or_else(|| split(None))?;
            (
                whitened,
                Estimate { purity: Some(purity), ..Estimate::new(k, Spectrum::default()) },
                vec![1.0; resources.len()],
            )
        } else {
            let stars =
                Stars::of(marginals.balance(backend, both)?, resources.clone(), 0..resources.start);
            let scaled = Scaled::new(backend, &stars, visible, options.seed)?;
            // The rank test needs some subspace, however many communities there are.
            let rank = match rank {
                Rank::Probed([first, _]) if scaled.outnumber(rank)? => Rank::Probed([first; 2]),
                _ => rank,
            };
            let mut pooled = scaled.project(rank, observer)?;
            let mut estimate = Estimate::new(pooled.k(), pooled.spectrum.clone());
            if estimate.k == 1 {
                return Ok(estimate);
            }
            let mut purity =
                rank_test::through_marginals(backend, network, &mut pooled, &marginals, options)?;
            purity.sufficient = enough(&purity, estimate.k) && pooled.choose(&purity.pure)?;
            estimate.purity = Some(purity);
            let scales = pooled.scales.clone();
            (pooled.whiten(options)?, estimate, scales)
        };

    let scores = whitened.scores(backend, options, observer)?;
    let [users, tags] = marginals.0.map(|marginal| {
        (!options.refines()).then(|| regress(backend, &marginal, &scores, &scales)).transpose()
    });
    estimate.values = vec![users?, tags?, Some(scores)];
    Ok(estimate)
}

/// Each leaf's weight in each community, by least squares of the `marginal` stars on the
/// resources' `scores`, which are their true ones times `scales`.
fn regress<B: Backend>(
    backend: &B,
    marginal: &B::Sparse,
    scores: &B::Block,
    scales: &[f32],
) -> Result<B::Block> {
    let scaled = backend.scale(marginal, scales, &vec![1.0; backend.sparse_shape(marginal).1])?;
    let mut weights = backend.times(&backend.transpose(&scaled)?, scores)?;
    let unscale: Vec<f32> =
        scales.iter().map(|&scale| if scale > 0.0 { 1.0 / scale } else { 0.0 }).collect();
    let totals: Col<f64> = backend.cross(scores, &column(backend, &unscale)?)?.col(0).to_owned();
    let root = Eigen::of(backend.gram(scores, None)?.as_ref())?.whitener(totals.nrows());
    backend.transform(&mut weights, (&root * root.transpose() * totals.as_diagonal()).as_ref())?;
    Ok(weights)
}
