//! From stars to k whitened dimensions, in which the communities are orthogonal.

use faer::{Col, Mat, MatRef};

use super::solvers::{StarTensor, solve};
use crate::backend::Backend;
use crate::base::dense::Eigen;
use crate::base::{Error, Observer, Result, Stage};
use crate::method::Plan;

/// Whitened stars, and their third moment.
pub(super) struct Whitened<'a, B: Backend> {
    pub tensor: StarTensor<'a, B>,
    /// Each centre's whitened star, up to a positive factor.
    pub stars: B::Block,
    /// The mean star, if the read-off is to be scaled by it rather than by the eigenvalues.
    pub mean: Option<Col<f64>>,
}

impl<B: Backend> Whitened<'_, B> {
    /// Decomposes the tensor, and gives each centre's estimated shares up to a positive factor.
    pub fn scores(mut self, backend: &B, plan: &Plan, observer: &dyn Observer) -> Result<B::Block> {
        observer.stage(Stage::Decompose);
        let eigen = solve(&self.tensor, plan.solver, plan.seed, observer)?;
        // Both are the root of the community's size.
        let scale = Col::from_fn(eigen.values.len(), |j| match &self.mean {
            Some(mean) => (mean.transpose() * eigen.vectors.col(j)).abs(),
            None if eigen.values[j] > 0.0 => 1.0 / eigen.values[j],
            None => 0.0,
        });
        backend.transform(&mut self.stars, (&eigen.vectors * scale.as_diagonal()).as_ref())?;
        Ok(self.stars)
    }
}

/// W such that W' M W = I, for the top `k` eigenpairs of the second moment M.
pub(super) fn whitener(moment: MatRef<f64>, k: usize) -> Result<Mat<f64>> {
    let eigen = Eigen::of(moment)?;
    require_rank(eigen.rank(), k)?;
    Ok(eigen.whitener(k))
}

pub(super) fn require_rank(rank: usize, k: usize) -> Result<()> {
    if rank >= k {
        return Ok(());
    }
    let reason =
        format!("their second moment has rank {rank}, so ask for {} or fewer", rank.max(1));
    Err(Error::TooManyCommunities { asked: k, reason })
}
