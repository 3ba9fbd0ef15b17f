//! The joint iteration: V becomes the orthogonal polar factor of T(I, V, V), until it settles.

use faer::Mat;

use super::Tensor;
use crate::base::dense::{column_dots, polar, random_orthogonal};
use crate::base::{Key, Observer, Result};
use crate::method::tuning;

/// It has settled when no vector turns further than this in a step.
const SETTLED_COSINE: f64 = 1.0 - 1e-4;

pub(super) fn solve(
    tensor: &impl Tensor,
    most: usize,
    key: Key,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let mut vectors = random_orthogonal(tensor.size(), key);
    let mut earlier_sum = f64::MIN;
    for iteration in 1..=most {
        let image = tensor.apply(vectors.as_ref())?;
        let sum = column_dots(image.as_ref(), vectors.as_ref()).sum();
        let previous = std::mem::replace(&mut vectors, polar(image.as_ref())?);
        observer.step(iteration, most);
        let is_still = column_dots(previous.as_ref(), vectors.as_ref())
            .iter()
            .all(|&cosine| cosine > SETTLED_COSINE);
        let is_flat = iteration % 4 == 0
            && sum - std::mem::replace(&mut earlier_sum, sum) < tuning::JOINT_GAIN * sum;
        if is_still || is_flat {
            break;
        }
    }
    Ok(vectors)
}
