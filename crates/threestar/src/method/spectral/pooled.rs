//! The default moments: every star whole, corrected for degree.

use faer::Mat;

use super::Spectrum;
use super::iteration::Projected;
use super::solvers::StarTensor;
use super::stars::Stars;
use super::subspace::{Rank, is_crowded, project, second_eigenvalue};
use super::whitening::{Whitened, whitener};
use crate::backend::{Algebra, Backend, Sampling, Shape};
use crate::base::dense::Eigen;
use crate::base::{Key, Observer, Result};
use crate::method::{Plan, tuning};

/// Stars in the communities' subspace.
///
/// A row is a star's mean leaf times d / sqrt(d + mean d). That factor's square is the star's
/// weight in the moments, so that stars of low degree count for less.
pub(super) struct Pooled<'a, B: Backend> {
    backend: &'a B,
    projected: Projected<B::Block>,
    pub spectrum: Spectrum,
    /// Each star's weight d.
    pub degrees: Vec<f32>,
    /// Each star's 1 / sqrt(d + mean d).
    pub scales: Vec<f32>,
    /// 1 for the stars that the moments are taken over, and 0 for the rest.
    chosen: Vec<f32>,
}

/// Stars whose rows and columns are scaled for degree.
pub(super) struct Scaled<'a, 's, B: Backend> {
    backend: &'a B,
    unscaled: &'s B::Sparse,
    matrix: B::Sparse,
    degrees: Vec<f32>,
    scales: Vec<f32>,
    leaf_scales: Vec<f32>,
    key: Key,
}

impl<'a, 's, B: Backend> Scaled<'a, 's, B> {
    /// Scales the stars of the nodes that are `visible`.
    pub fn new(backend: &'a B, stars: &'s Stars<B>, visible: &[bool], seed: u64) -> Result<Self> {
        let unscaled = &stars.matrix;
        let if_visible = |weights: Vec<f32>, first: usize| {
            let seen = visible.iter().cycle().skip(first);
            Vec::from_iter(
                weights
                    .into_iter()
                    .zip(seen)
                    .map(|(weight, &seen)| if seen { weight } else { 0.0 }),
            )
        };
        let degrees = if_visible(backend.row_sums(unscaled, 1)?, stars.centres.start);
        let transposed = backend.transpose(unscaled)?;
        let leaf_degrees = if_visible(backend.row_sums(&transposed, 1)?, stars.leaves.start);
        let scales = local_regularisers(backend, unscaled, &degrees, &leaf_degrees)?;
        let leaf_scales = match stars.centres == stars.leaves && degrees == leaf_degrees {
            true => scales.clone(),
            false => local_regularisers(backend, &transposed, &leaf_degrees, &degrees)?,
        };
        let matrix = backend.scale(unscaled, &scales, &leaf_scales)?;
        Ok(Self {
            backend,
            unscaled,
            matrix,
            degrees,
            scales,
            leaf_scales,
            key: Key::new(seed, "subspace"),
        })
    }

    /// Whether `rank` is a probe, and there are plainly more communities than it has room for.
    pub fn outnumber(&self, rank: Rank) -> Result<bool> {
        // A community has at least a star's leaves, so a dense network has no room for a crowd.
        let (_, leaves) = self.matrix.shape();
        let has_room = leaves as f32 > 2.0 * rank.most() as f32 * mean_degree(&self.degrees);
        match rank {
            Rank::Probed { .. } if has_room => {
                is_crowded(self.backend, &self.matrix, rank.most(), self.key.child(2))
            }
            _ => Ok(false),
        }
    }

    /// The largest eigenvalue that chance would give.
    fn noise(&self) -> Result<f64> {
        let Self { backend, unscaled, scales, leaf_scales, key, .. } = self;
        let seen =
            |scales: &[f32]| Vec::from_iter(scales.iter().map(|&scale| f32::from(scale > 0.0)));
        let shuffled = backend
            .shuffle(&backend.scale(unscaled, &seen(scales), &seen(leaf_scales))?, key.child(0))?;
        let shuffled = backend.scale(
            &shuffled,
            &regularisers(&backend.row_sums(&shuffled, 1)?),
            leaf_scales,
        )?;
        second_eigenvalue(*backend, &shuffled, key.child(1))
    }

    pub fn project(self, rank: Rank, observer: &dyn Observer) -> Result<Pooled<'a, B>> {
        let backend = self.backend;
        let (projected, spectrum) =
            project(backend, &self.matrix, rank, &|| self.noise(), self.key, observer)?;
        let Self { degrees, scales, .. } = self;
        Ok(Pooled {
            backend,
            projected,
            spectrum,
            chosen: vec![1.0; degrees.len()],
            degrees,
            scales,
        })
    }
}

impl<'a, B: Backend> Pooled<'a, B> {
    /// The number of dimensions.
    pub fn k(&self) -> usize {
        self.projected.basis.ncols()
    }

    /// The stars with orthonormal columns, and the mean fraction of a column that is sampling noise.
    pub fn orthonormal(&mut self) -> Result<(&B::Block, f64)> {
        let Projected { stars, gram, repeats, basis } = &mut self.projected;
        let k = basis.ncols();
        let whitener = &*basis * whitener((basis.transpose() * &*gram * &*basis).as_ref(), k)?;
        self.backend.transform(stars, whitener.as_ref())?;
        (*repeats, *gram, *basis) = (
            whitener.transpose() * &*repeats * &whitener,
            Mat::identity(k, k),
            Mat::identity(k, k),
        );
        Ok((stars, repeats.diagonal().column_vector().sum() / k as f64))
    }

    /// Takes the moments over the `chosen` stars alone, if they reach into every direction of the
    /// subspace. Returns whether they do. The stars must be [`orthonormal`](Self::orthonormal).
    pub fn choose(&mut self, chosen: &[bool]) -> Result<bool> {
        let chosen: Vec<f32> = chosen.iter().map(|&chosen| f32::from(chosen)).collect();
        let gram =
            self.backend.gram(&self.projected.stars, Some(&self.backend.column(&chosen)?))?;
        let reach = Eigen::of(gram.as_ref())?.values;
        let is_enough = reach[reach.len() - 1]
            > (tuning::LEAST_PURE_REACH * reach[(reach.len() - 1) / 2]).max(0.02);
        if is_enough {
            (self.projected.gram, self.chosen) = (gram, chosen);
        }
        Ok(is_enough)
    }

    pub fn whiten(self, plan: &Plan) -> Result<Whitened<'a, B>> {
        let k = self.k();
        let Self {
            backend,
            projected: Projected { mut stars, gram, basis, .. },
            degrees,
            scales,
            chosen,
            ..
        } = self;
        let roots: Vec<f32> =
            (0..degrees.len()).map(|star| chosen[star] * degrees[star] * scales[star]).collect();
        let total: f64 = roots.iter().map(|&root| f64::from(root).powi(2)).sum();
        let sums = backend.cross(&stars, &backend.column(&roots)?)?;
        let mean = basis.transpose() * sums.col(0) / total;
        let second = basis.transpose() * gram * &basis / total;
        let alpha0 = plan.alpha0.unwrap_or(0.0);
        let shifted = (alpha0 + 1.0) * &second - alpha0 * (&mean * mean.transpose());
        let whitener = whitener(shifted.as_ref(), k)?;
        backend.transform(&mut stars, (basis * &whitener / total.sqrt()).as_ref())?;
        let mean = whitener.transpose() * mean;

        // With no alpha0 to match, long stars are damped instead, so that outliers do not lead.
        let damp = plan.alpha0.is_none();
        let undo_root = |&root: &f32| if root > 0.0 { total.sqrt() as f32 / root } else { 0.0 };
        let weights =
            backend.column(&if damp { chosen } else { roots.iter().map(undo_root).collect() })?;
        let sampling = Sampling {
            count: tuning::STARS_PER_COMMUNITY * k.max(100),
            damp,
            key: Key::new(plan.seed, "sample"),
        };
        let sample = backend.sample(&stars, &weights, sampling)?;
        let second = whitener.transpose() * second * &whitener;
        let tensor = StarTensor::new(backend, vec![sample], 1.0)
            .shifted(alpha0, vec![(mean.clone(), second); 3]);
        Ok(Whitened { tensor, stars, mean: Some(mean) })
    }
}

/// The [`regularisers`] of the rows of `matrix`, with less added where a row's leaves are lighter than most too.
/// The mean of the whole would hide light communities beside heavy ones, and the spectrum would show a false gap.
fn local_regularisers<B: Backend>(
    backend: &B,
    matrix: &B::Sparse,
    degrees: &[f32],
    leaf_degrees: &[f32],
) -> Result<Vec<f32>> {
    let reach = backend.times(matrix, &backend.column(leaf_degrees)?)?;
    let reach = backend.gather(&reach, &Vec::from_iter(0..degrees.len()))?;
    let mean = mean_degree(degrees);
    let leaf_mean = mean_degree(leaf_degrees);
    let scale = |(row, &degree): (usize, &f32)| {
        let lightness = (reach[(row, 0)] as f32 / degree / leaf_mean).min(1.0);
        if degree > 0.0 { 1.0 / (degree + lightness * mean).sqrt() } else { 0.0 }
    };
    Ok(degrees.iter().enumerate().map(scale).collect())
}

fn mean_degree(degrees: &[f32]) -> f32 {
    let linked = degrees.iter().filter(|&&degree| degree > 0.0);
    (linked.clone().map(|&degree| f64::from(degree)).sum::<f64>() / linked.count() as f64) as f32
}

/// (degree + mean degree)^-1/2, which keeps the top eigenvectors off hubs and dangling trees.
pub(super) fn regularisers(degrees: &[f32]) -> Vec<f32> {
    let mean = mean_degree(degrees);
    degrees
        .iter()
        .map(|&degree| if degree > 0.0 { 1.0 / (degree + mean).sqrt() } else { 0.0 })
        .collect()
}
