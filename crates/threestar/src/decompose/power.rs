//! The tensor power method with adaptive deflation: Procedure 4 of Anandkumar and Sedghi,
//! *Learning Mixed Membership Community Models in Social Tagging Networks through Tensor Methods*.

use faer::{Mat, MatRef};

use super::Tensor;
use crate::random::Key;
use crate::small::{column_dots, unit_columns};
use crate::{Observer, Options, Result};

const STARTS: usize = 16;
const ITERATIONS: usize = 20;

/// The default xi, as a fraction of the smallest eigenvalue found so far.
const RELATIVE_XI: f64 = 0.05;

/// Vectors that turn less than this in a step have settled.
const SETTLED_COSINE: f64 = 1.0 - 1e-8;

pub(super) fn solve(
    tensor: &impl Tensor,
    options: &Options,
    key: Key,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let k = tensor.size();
    let mut deflated = Deflated { tensor, options, values: Vec::new(), vectors: Mat::zeros(k, k) };
    for index in 0..k {
        let draw = |start| (key.child(index).uniform(start) * tensor.star_count() as f64) as usize;
        let stars =
            tensor.stars(&(0..options.starts.unwrap_or(STARTS)).map(draw).collect::<Vec<_>>())?;
        // Most stars lie along vectors already found, so each starts from what those leave of it.
        let found = deflated.vectors.subcols(0, index);
        let (candidates, values) =
            deflated.iterate(&stars - found * (found.transpose() * &stars))?;
        let best = (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0);
        let (vector, value) = deflated.iterate(candidates.subcols(best, 1).to_owned())?;
        deflated.vectors.col_mut(index).copy_from(vector.col(0));
        deflated.values.push(value[0]);
        observer.step(index + 1, k);
    }
    Ok(deflated.vectors)
}

/// The tensor without the components found so far.
struct Deflated<'a, T> {
    tensor: &'a T,
    options: &'a Options,
    values: Vec<f64>,
    vectors: Mat<f64>,
}

impl<T: Tensor> Deflated<'_, T> {
    /// Power iterations from each column; returns where they end, and the tensor's values there.
    fn iterate(&self, starts: Mat<f64>) -> Result<(Mat<f64>, Vec<f64>)> {
        let mut vectors = unit_columns(starts.as_ref());
        let mut image = self.apply(vectors.as_ref())?;
        for _ in 0..self.options.iterations.unwrap_or(ITERATIONS) {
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
        let xi = self.options.xi.unwrap_or(RELATIVE_XI * smallest);
        let found = self.vectors.subcols(0, self.values.len());
        let cosines = found.transpose() * vectors;
        let removed = Mat::from_fn(cosines.nrows(), cosines.ncols(), |i, j| {
            let along = self.values[i] * cosines[(i, j)];
            if along.abs() > xi { along * cosines[(i, j)] } else { 0.0 }
        });
        Ok(self.tensor.apply(vectors)? - found * removed)
    }
}
