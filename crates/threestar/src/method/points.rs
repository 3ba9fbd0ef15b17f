//! Nodes as points of length 1, and the planes that best separate their communities.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use rayon::prelude::*;

use crate::backend::Blocks;
use crate::backend::cpu::{Block, Cpu};
use crate::base::dense::{column_dots, unit_columns};
use crate::base::{Error, Result};
use crate::data::{Partition, UNPLACED};
use crate::method::tuning;

/// The rows that are scored at a time.
const CHUNK: usize = 512;

/// Scales `row` to length 1, unless it is 0.
pub(super) fn to_unit(row: &mut [f32]) {
    let length = faer::ColRef::from_slice(row).squared_norm_l2().sqrt();
    if length > 0.0 {
        row.iter_mut().for_each(|value| *value /= length);
    }
}

/// Whether anything is known of the node with this `row`.
pub(super) fn is_filled(row: &[f32]) -> bool {
    row.iter().any(|&value| value != 0.0)
}

/// The place of the largest of some `scores`.
pub(super) fn largest(scores: impl Iterator<Item = f32>) -> u32 {
    let higher = |best: (f32, u32), own: (f32, u32)| if own.0 > best.0 { own } else { best };
    scores.zip(0..).fold((f32::MIN, 0), higher).1
}

/// A linear score for each community.
pub(super) struct Planes {
    /// A column for each.
    weights: Mat<f64>,
    biases: Col<f64>,
}

impl Planes {
    /// Those among which the `points` settle, from a `partition` of some of them.
    ///
    /// Spherical k-means comes first. So many rounds of Fisher's `discriminant` then discount the directions in which a community's own members differ.
    pub fn settled(
        cpu: &Cpu,
        points: &Block,
        mut partition: Partition,
        discriminant: usize,
    ) -> Result<Self> {
        let everyone =
            (0..points.rows).map(|node| if is_filled(points.row(node)) { 0 } else { UNPLACED });
        let mean = means(points, &Partition { labels: everyone.collect(), k: 1 });
        let scatter = cpu.gram(points, None)?;
        let mut planes = Self::by_angle(means(points, &partition), &mean);
        for round in 1..tuning::ANGLE_ROUNDS + discriminant {
            partition = planes.partition(points);
            let sizes = partition.sizes();
            if sizes.contains(&0) {
                break;
            }
            planes = match round < tuning::ANGLE_ROUNDS {
                true => Self::by_angle(means(points, &partition), &mean),
                false => Self::by_discriminant(means(points, &partition), &sizes, &scatter)?,
            };
        }
        Ok(planes)
    }

    /// The cosines with the `centres`, as seen from the `mean` of all.
    fn by_angle(centres: Mat<f64>, mean: &Mat<f64>) -> Self {
        let centred =
            Mat::from_fn(centres.nrows(), centres.ncols(), |i, j| centres[(i, j)] - mean[(i, 0)]);
        let weights = unit_columns(centred.as_ref());
        Self { biases: -(weights.transpose() * mean.col(0)), weights }
    }

    /// The log-likelihoods of Gaussians with these `centres` and `sizes`, and one covariance. `scatter` is that of all points.
    fn by_discriminant(centres: Mat<f64>, sizes: &[u32], scatter: &Mat<f64>) -> Result<Self> {
        let sizes = Col::from_fn(sizes.len(), |community| f64::from(sizes[community]));
        let mut within =
            (scatter - &centres * sizes.as_diagonal() * centres.transpose()) / sizes.sum();
        // With the mean variance added, no direction counts for much more than twice another.
        let ridge = (within.diagonal().column_vector().sum() / within.nrows() as f64).max(1e-4);
        for at in 0..within.nrows() {
            within[(at, at)] += ridge;
        }
        let factors = within
            .llt(Side::Lower)
            .map_err(|_| Error::Numerical("a covariance is not positive"))?;
        let weights = factors.solve(&centres);
        let lengths = column_dots(centres.as_ref(), weights.as_ref());
        Ok(Self {
            biases: Col::from_fn(sizes.nrows(), |at| sizes[at].ln() - lengths[at] / 2.0),
            weights,
        })
    }

    /// The community in which each of the `points` scores highest.
    pub fn partition(&self, points: &Block) -> Partition {
        let (width, k) = self.weights.shape();
        let weights = Mat::from_fn(k, width, |community, at| self.weights[(at, community)] as f32);
        let biases = Vec::from_iter(self.biases.iter().map(|&bias| bias as f32));
        let mut labels = vec![UNPLACED; points.rows];
        labels.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, labels)| {
            let first = chunk * CHUNK;
            let scores = &weights * points.view(first..first + labels.len()).transpose();
            for (at, label) in
                labels.iter_mut().enumerate().filter(|own| is_filled(points.row(first + own.0)))
            {
                *label = largest(
                    scores.col_as_slice(at).iter().zip(&biases).map(|(score, bias)| score + bias),
                );
            }
        });
        Partition { labels, k }
    }
}

/// A column for each community of `partition`, with the mean of its `points`.
fn means(points: &Block, partition: &Partition) -> Mat<f64> {
    let mut sums = Mat::<f64>::zeros(points.columns, partition.k);
    for node in 0..points.rows {
        let Some(label) = partition.get(node) else { continue };
        for (sum, &value) in sums.col_as_slice_mut(label as usize).iter_mut().zip(points.row(node))
        {
            *sum += f64::from(value);
        }
    }
    let sizes = partition.sizes();
    sums * Col::from_fn(partition.k, |label| 1.0 / f64::from(sizes[label].max(1))).as_diagonal()
}
