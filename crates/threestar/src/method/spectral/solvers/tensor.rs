//! The third moment of the whitened stars, which is applied but never formed.

use faer::{Col, Mat, MatRef};

use crate::backend::{Blocks, Shape};
use crate::base::Result;
use crate::base::dense::{column_dots, symmetric};

/// A symmetric k x k x k tensor that is a sum over stars.
pub(crate) trait Tensor {
    /// k.
    fn size(&self) -> usize;

    /// The number of stars.
    fn star_count(&self) -> usize;

    /// Some of the stars, as columns.
    fn stars(&self, which: &[usize]) -> Result<Mat<f64>>;

    /// T(I, v, v) for each column v, as estimated from one of `batches` equal batches of stars.
    fn apply_batch(&self, vectors: MatRef<f64>, batch: usize, batches: usize) -> Result<Mat<f64>>;

    /// T(I, v, v) for each column v.
    fn apply(&self, vectors: MatRef<f64>) -> Result<Mat<f64>> {
        self.apply_batch(vectors, 0, 1)
    }
}

/// E[a ⊗ b ⊗ c] over stars in random order, symmetrised, and shifted for Dirichlet shares.
pub(crate) struct StarTensor<'a, B: Blocks> {
    backend: &'a B,
    views: Vec<B::Block>,
    per_star: f64,
    alpha0: f64,
    /// For each view, its mean and the symmetrised second moment of the other two.
    moments: Vec<(Col<f64>, Mat<f64>)>,
}

impl<'a, B: Blocks> StarTensor<'a, B> {
    /// The sum over the rows of `views`, times `per_star`.
    pub fn new(backend: &'a B, views: Vec<B::Block>, per_star: f64) -> Self {
        Self { backend, views, per_star, alpha0: 0.0, moments: Vec::new() }
    }

    /// Takes out the terms that shares of concentration `alpha0` add off the diagonal. `moments`
    /// has, for each of the three views, its mean and the second moment of the other two.
    pub fn shifted(self, alpha0: f64, moments: Vec<(Col<f64>, Mat<f64>)>) -> Self {
        let moments =
            moments.into_iter().map(|(mean, pairs)| (mean, symmetric(pairs.as_ref()))).collect();
        Self { alpha0, moments, ..self }
    }
}

impl<B: Blocks> Tensor for StarTensor<'_, B> {
    fn size(&self) -> usize {
        self.views[0].shape().1
    }

    fn star_count(&self) -> usize {
        self.views[0].shape().0
    }

    fn stars(&self, which: &[usize]) -> Result<Mat<f64>> {
        let mut sum = Mat::zeros(self.size(), which.len());
        for view in &self.views {
            sum += self.backend.gather(view, which)?.transpose();
        }
        Ok(sum)
    }

    fn apply_batch(&self, vectors: MatRef<f64>, batch: usize, batches: usize) -> Result<Mat<f64>> {
        let count = self.star_count();
        let alpha0 = self.alpha0;
        let rows = count * batch / batches..count * (batch + 1) / batches;
        let scale = (alpha0 + 1.0) * (alpha0 + 2.0) / 2.0 * self.per_star * batches as f64;
        let mut result = scale * self.backend.contract(&self.views, rows, vectors)?;
        if alpha0 == 0.0 {
            return Ok(result);
        }
        let along: Vec<Col<f64>> =
            self.moments.iter().map(|(mean, _)| vectors.transpose() * mean).collect();
        for (view, (mean, pairs)) in self.moments.iter().enumerate() {
            let paired = pairs * vectors;
            let one_mean = 2.0 * (&paired * along[view].as_diagonal())
                + mean * column_dots(vectors, paired.as_ref()).transpose();
            let three_means =
                mean * (along[(view + 1) % 3].as_diagonal() * &along[(view + 2) % 3]).transpose();
            result +=
                (alpha0 * alpha0 * three_means - alpha0 * (alpha0 + 1.0) / 2.0 * one_mean) / 3.0;
        }
        Ok(result)
    }
}
