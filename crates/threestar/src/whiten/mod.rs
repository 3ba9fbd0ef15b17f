//! From stars to k whitened dimensions, in which the communities are orthogonal.

mod iteration;
mod pooled;
mod split;
mod subspace;

use faer::{Col, Mat, MatRef};

pub(crate) use pooled::{Pooled, Scaled, regularisers};
pub(crate) use split::{singular_directions, split};

pub use subspace::Spectrum;
pub(crate) use subspace::{Rank, block_width};

use crate::backend::Blocks;
use crate::decompose::{StarTensor, decompose};
use crate::small::Eigen;
use crate::{Error, Observer, Options, Result, Stage};

/// Whitened stars, and their third moment.
pub(crate) struct Whitened<'a, B: Blocks> {
    tensor: StarTensor<'a, B>,
    /// Each centre's whitened star, up to a positive factor.
    stars: B::Block,
    /// The mean star, if the read-off is to be scaled by it rather than by the eigenvalues.
    mean: Option<Col<f64>>,
}

impl<B: Blocks> Whitened<'_, B> {
    /// Decomposes the tensor, and gives each centre's estimated shares up to a positive factor.
    pub fn scores(
        mut self,
        backend: &B,
        options: &Options,
        observer: &dyn Observer,
    ) -> Result<B::Block> {
        observer.stage(Stage::Decompose);
        let eigen = decompose(&self.tensor, options, observer)?;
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
fn whitener(moment: MatRef<f64>, k: usize) -> Result<Mat<f64>> {
    let eigen = Eigen::of(moment)?;
    require_rank(eigen.rank(), k)?;
    Ok(eigen.whitener(k))
}

fn require_rank(rank: usize, k: usize) -> Result<()> {
    if rank >= k {
        return Ok(());
    }
    let reason =
        format!("their second moment has rank {rank}, so ask for {} or fewer", rank.max(1));
    Err(Error::TooManyCommunities { asked: k, reason })
}

/// A block with one column.
pub(crate) fn column<B: Blocks>(backend: &B, values: &[f32]) -> Result<B::Block> {
    backend.upload(MatRef::from_column_major_slice(values, values.len(), 1))
}
