//! The top eigenvectors of the leaves' second moment, by Chebyshev-filtered subspace iteration.
//!
//! The moment is M = S' S without its diagonal, which is where one leaf would be counted twice.

use faer::Mat;

use super::{column, require_rank};
use crate::backend::{Blend, Key, Products};
use crate::small::{Eigen, orthonormaliser};
use crate::{Observer, Result};

const MOST_ROUNDS: usize = 8;
const MOST_DEGREE: usize = 3;

/// The most by which a filter may favour the top eigenvector, before f32 loses the others.
const MOST_GAIN: f64 = 1e5;

/// The stars in a subspace a little wider than k.
pub(super) struct Projected<Block> {
    pub stars: Block,
    /// stars' stars.
    pub gram: Mat<f64>,
    /// The part of that in which a leaf is counted twice.
    pub repeats: Mat<f64>,
    /// Takes `stars` on to the top k eigenvectors.
    pub basis: Mat<f64>,
}

pub(super) fn project<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    k: usize,
    key: Key,
    observer: &dyn Observer,
) -> Result<Projected<B::Block>> {
    let (centres, leaves) = backend.sparse_shape(stars);
    require_rank(centres.min(leaves), k)?;
    // Spare columns speed convergence, and come free up to a whole number of vectors.
    let width = (k + 4 + k / 16).next_multiple_of(16).min(leaves);
    let transposed = backend.transpose(stars)?;
    let diagonal = backend.row_sums(&transposed, 2)?;
    let lowest = -f64::from(diagonal.iter().copied().fold(1e-12, f32::max));
    let mut iteration = Iteration {
        backend,
        stars,
        diagonal: column(backend, &diagonal)?,
        transposed,
        vectors: backend.random(leaves, width, key)?,
        previous: backend.zeros(leaves, width)?,
        projected: backend.zeros(centres, width)?,
    };

    // In a random network the eigenvalues end near three times their root mean square.
    let squares: f64 =
        backend.row_sums(stars, 2)?.iter().map(|&square| f64::from(square).powi(2)).sum();
    let random_edge =
        2.5 * (squares / diagonal.iter().filter(|&&entry| entry > 0.0).count() as f64).sqrt();
    // A block as wide as the matrix holds every eigenvector already, and a round only tidies it.
    let complete = width == leaves;
    let (mut top, mut edge, mut last_kth, mut round) = (0.5, random_edge, 0.0, 0);
    loop {
        round += 1;
        if !complete {
            iteration.filter(lowest, edge.max(lowest / 2.0), top)?;
        }
        let (Eigen { values, vectors: rotation }, [gram, repeats]) = iteration.ritz()?;
        observer.step(round, MOST_ROUNDS);
        // Refinement forgives a rough subspace, so these tests are loose.
        let kth = values[k - 1];
        let separated = round > 1 && (complete || kth > 1.5 * values[k].max(random_edge));
        // Close to the noise, a slow rise may be a weak community that is still emerging.
        let tolerance = if kth > 1.5 * random_edge { 0.05 } else { 0.01 };
        let settled = round > 2 && (kth - last_kth).abs() <= tolerance * kth.abs();
        if separated || settled || round == MOST_ROUNDS {
            let basis = rotation.subcols(0, k).to_owned();
            return Ok(Projected { stars: iteration.projected, gram, repeats, basis });
        }
        // After one round the spare columns still understate where the unwanted eigenvalues end.
        edge = if round == 1 { values[width - 1].max(random_edge) } else { values[width - 1] };
        (top, last_kth) = (values[0], kth);
        backend.transform(&mut iteration.vectors, rotation.as_ref())?;
    }
}

struct Iteration<'a, B: Products> {
    backend: &'a B,
    stars: &'a B::Sparse,
    transposed: B::Sparse,
    diagonal: B::Block,
    vectors: B::Block,
    previous: B::Block,
    projected: B::Block,
}

impl<B: Products> Iteration<'_, B> {
    /// Applies a Chebyshev polynomial of M that stays small from `low` to `high` and grows fast above.
    fn filter(&mut self, low: f64, high: f64, top: f64) -> Result<()> {
        let (middle, half_width) = ((high + low) / 2.0, (high - low) / 2.0);
        let growth = ((top - middle) / half_width).max(1.0).acosh();
        let degree = ((MOST_GAIN.acosh() / growth) as usize).clamp(1, MOST_DEGREE);
        for step in 0..degree {
            let (scale, keep) = if step == 0 { (1.0, 0.0) } else { (2.0, -1.0) };
            let subtract = Some((&self.diagonal, middle as f32, &self.vectors));
            let blend = Blend { scale: (scale / half_width) as f32, keep, subtract };
            self.backend.product(
                self.stars,
                &self.vectors,
                &mut self.projected,
                Blend::replace(),
            )?;
            self.backend.product(&self.transposed, &self.projected, &mut self.previous, blend)?;
            std::mem::swap(&mut self.vectors, &mut self.previous);
        }
        Ok(())
    }

    /// M's eigenpairs in terms of the block's columns, and the two matrices whose difference is M there.
    fn ritz(&mut self) -> Result<(Eigen, [Mat<f64>; 2])> {
        let backend = self.backend;
        backend.product(self.stars, &self.vectors, &mut self.projected, Blend::replace())?;
        let gram = backend.gram(&self.projected, None)?;
        let repeats = backend.gram(&self.vectors, Some(&self.diagonal))?;
        let moment = &gram - &repeats;
        let orthonormal = orthonormaliser(backend.gram(&self.vectors, None)?.as_ref())?;
        let eigen = Eigen::of((orthonormal.transpose() * moment * &orthonormal).as_ref())?;
        Ok((Eigen { vectors: orthonormal * eigen.vectors, ..eigen }, [gram, repeats]))
    }
}
