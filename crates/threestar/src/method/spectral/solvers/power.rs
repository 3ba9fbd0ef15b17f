//! The tensor power method with adaptive deflation: Procedure 4 of Anandkumar and Sedghi,
//! *Learning Mixed Membership Community Models in Social Tagging Networks through Tensor Methods*.
//! Its L is `starts`, its N is `iterations`, and its ξ is `xi`.

use faer::{ColRef, Mat, MatRef};

use super::Tensor;
use crate::base::dense::{column_dots, unit_columns};
use crate::base::{Key, Observer, Result};
use crate::method::tuning;

/// The default xi, as a fraction of the smallest eigenvalue found so far.
const RELATIVE_XI: f64 = 0.05;

/// Vectors that turn less than this in a step have settled.
const SETTLED_COSINE: f64 = 1.0 - 1e-8;

pub(super) fn solve(
    tensor: &impl Tensor,
    iterations: usize,
    starts: usize,
    xi: Option<f64>,
    key: Key,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let k = tensor.size();
    let mut deflated = Deflated { tensor, xi, values: Vec::new(), vectors: Mat::zeros(k, k) };
    for index in 0..k {
        let draw = |start| (key.child(index).uniform(start) * tensor.star_count() as f64) as usize;
        let stars = tensor.stars(&(0..starts).map(draw).collect::<Vec<_>>())?;
        // Most stars lie along vectors already found, so each starts from what those leave of it.
        let found = deflated.vectors.subcols(0, index);
        let starts = &stars - found * (found.transpose() * &stars);
        let is_new = |vector: ColRef<f64>| {
            (found.transpose() * vector).norm_max() < tuning::DUPLICATE_COSINE
        };
        let (candidates, values) = deflated.iterate(starts.as_ref(), iterations)?;
        let new = (0..values.len()).filter(|&start| is_new(candidates.col(start)));
        let best = new.max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0);
        let (mut vector, mut value) = deflated.iterate(candidates.subcols(best, 1), iterations)?;
        // Where only noise is left, the iteration drifts back to what deflation missed of a found
        // vector. A start that never moved at least covers a direction of its own.
        if !is_new(vector.col(0)) {
            (vector, value) = deflated.iterate(starts.subcols(0, 1), 0)?;
        }
        deflated.vectors.col_mut(index).copy_from(vector.col(0));
        deflated.values.push(value[0]);
        observer.step(index + 1, k);
    }
    Ok(deflated.vectors)
}

/// The tensor without the components found so far.
struct Deflated<'a, T> {
    tensor: &'a T,
    xi: Option<f64>,
    values: Vec<f64>,
    vectors: Mat<f64>,
}

impl<T: Tensor> Deflated<'_, T> {
    /// Power iterations from each column; returns where they end, and the tensor's values there.
    fn iterate(&self, starts: MatRef<f64>, most: usize) -> Result<(Mat<f64>, Vec<f64>)> {
        let mut vectors = unit_columns(starts);
        let mut image = self.apply(vectors.as_ref())?;
        for _ in 0..most {
            let previous = std::mem::replace(&mut vectors, unit_columns(image.as_ref()));
            image = self.apply(vectors.as_ref())?;
            if column_dots(previous.as_ref(), vectors.as_ref())
                .iter()
                .all(|&cosine| cosine > SETTLED_COSINE)
            {
                break;
            }
        }
        let values = column_dots(vectors.as_ref(), image.as_ref()).iter().copied().collect();
        Ok((vectors, values))
    }

    /// Deflates only the components that a vector is near, so that errors in the others do not reach it.
    fn apply(&self, vectors: MatRef<f64>) -> Result<Mat<f64>> {
        let smallest =
            self.values.iter().fold(f64::INFINITY, |least, value| least.min(value.abs()));
        let xi = self.xi.unwrap_or(RELATIVE_XI * smallest);
        let found = self.vectors.subcols(0, self.values.len());
        let cosines = found.transpose() * vectors;
        let removed = Mat::from_fn(cosines.nrows(), cosines.ncols(), |i, j| {
            let along = self.values[i] * cosines[(i, j)];
            if along.abs() > xi { along * cosines[(i, j)] } else { 0.0 }
        });
        Ok(self.tensor.apply(vectors)? - found * removed)
    }
}
