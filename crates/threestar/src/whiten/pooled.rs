//! The default moments: every star whole, corrected for degree.

use faer::Mat;

use super::subspace::project;
use super::{Whitened, column, whitener};
use crate::backend::{Backend, Key};
use crate::decompose::StarTensor;
use crate::stars::Stars;
use crate::{Observer, Options, Result};

/// The third moment is taken over a sample of this many stars for each community.
const STARS_PER_COMMUNITY: usize = 100;

/// Whitens the stars of the nodes that are `visible`.
pub(crate) fn pooled<'a, B: Backend>(
    backend: &'a B,
    stars: &Stars<B>,
    visible: &[bool],
    options: &Options,
    observer: &dyn Observer,
) -> Result<Whitened<'a, B>> {
    let (matrix, k) = (stars.matrix(), options.k);
    let visible_weights = |matrix: &B::Sparse, first: usize| -> Result<Vec<f32>> {
        let weights = backend.row_sums(matrix, 1)?.into_iter().zip(first..);
        Ok(weights
            .map(|(weight, node)| if visible[node % visible.len()] { weight } else { 0.0 })
            .collect())
    };
    let degrees = visible_weights(matrix, stars.centres.start)?;
    let centre_scales = regularisers(&degrees);
    let leaf_scales =
        regularisers(&visible_weights(&backend.transpose(matrix)?, stars.leaves.start)?);
    let scaled = backend.scale(matrix, &centre_scales, &leaf_scales)?;
    let mut projected = project(backend, &scaled, k, Key::new(options.seed, "subspace"), observer)?;

    // A projected row is a star's mean leaf times d / sqrt(d + mean d). That factor's square
    // is the star's weight in the moments, so that stars of low degree count for less.
    let roots: Vec<f32> =
        degrees.iter().zip(&centre_scales).map(|(degree, scale)| degree * scale).collect();
    let total: f64 = roots.iter().map(|&root| f64::from(root).powi(2)).sum();
    let sums: Mat<f64> = backend.cross(&projected.stars, &column(backend, &roots)?)?;
    let mean = projected.basis.transpose() * sums.col(0) / total;
    let second = projected.basis.transpose() * &projected.gram * &projected.basis / total;
    let alpha0 = options.alpha0.unwrap_or(0.0);
    let shifted = (alpha0 + 1.0) * &second - alpha0 * (&mean * mean.transpose());
    let whitener = whitener(shifted.as_ref(), k)?;
    backend
        .transform(&mut projected.stars, (&projected.basis * &whitener / total.sqrt()).as_ref())?;
    let mean = whitener.transpose() * mean;

    // With no alpha0 to match, long stars are damped instead, so that outliers do not lead.
    let weights = options.alpha0.map(|_| {
        let undo_root = |&root: &f32| if root > 0.0 { total.sqrt() as f32 / root } else { 0.0 };
        column(backend, &roots.iter().map(undo_root).collect::<Vec<_>>())
    });
    let count = STARS_PER_COMMUNITY * k.max(100);
    let sample = backend.sample(
        &projected.stars,
        weights.transpose()?.as_ref(),
        count,
        Key::new(options.seed, "sample"),
    )?;
    let second = whitener.transpose() * second * &whitener;
    let tensor = StarTensor::new(backend, vec![sample], 1.0)
        .shifted(alpha0, vec![(mean.clone(), second); 3]);
    Ok(Whitened { tensor, stars: projected.stars, mean: Some(mean) })
}

/// (degree + mean degree)^-1/2, which keeps the top eigenvectors off hubs and dangling trees.
fn regularisers(degrees: &[f32]) -> Vec<f32> {
    let linked = degrees.iter().filter(|&&degree| degree > 0.0);
    let mean = (linked.clone().map(|&degree| f64::from(degree)).sum::<f64>()
        / linked.count() as f64) as f32;
    degrees
        .iter()
        .map(|&degree| if degree > 0.0 { 1.0 / (degree + mean).sqrt() } else { 0.0 })
        .collect()
}
