//! The joint iteration: V becomes the orthogonal polar factor of T(I, V, V), until it settles.

use faer::Mat;

use super::Tensor;
use crate::random::Key;
use crate::small::{column_dots, polar, random_orthogonal};
use crate::{Observer, Options, Result};

const ITERATIONS: usize = 100;

/// It has settled when no vector turns further than this in a step.
const SETTLED_COSINE: f64 = 1.0 - 1e-4;

pub(super) fn solve(
    tensor: &impl Tensor,
    options: &Options,
    key: Key,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let most = options.iterations.unwrap_or(ITERATIONS);
    let mut vectors = random_orthogonal(tensor.size(), key);
    for iteration in 1..=most {
        let next = polar(tensor.apply(vectors.as_ref())?.as_ref())?;
        let cosines = column_dots(next.as_ref(), vectors.as_ref());
        let least_cosine = cosines.iter().copied().fold(1.0, f64::min);
        vectors = next;
        observer.step(iteration, most);
        if least_cosine > SETTLED_COSINE {
            break;
        }
    }
    Ok(vectors)
}
