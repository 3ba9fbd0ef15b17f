//! Stochastic tensor gradient descent, from Huang, Niranjan, Hakeem and Anandkumar.
//!
//! It minimises ‖θ Σ v ⊗ v ⊗ v - T‖² over all k vectors at once, a batch of stars at a time:
//! v_i ← v_i - 3 θ β Σ_j ⟨v_j, v_i⟩² v_j + 3 β T_t(I, v_i, v_i), after which λ_i = θ ‖v_i‖³.

use faer::{Col, Mat, unzip, zip};

use super::Tensor;
use crate::base::dense::{column_dots, polar, random_orthogonal, unit_columns};
use crate::base::{Key, Observer, Result};
use crate::method::tuning;

/// Steps between checks for vectors that have found nothing of their own.
const EPOCH: usize = 40;

/// A batch holds about this many stars of each community.
const STARS_PER_VECTOR: usize = 32;

pub(super) fn solve(
    tensor: &impl Tensor,
    steps: usize,
    first_rate: f64,
    key: Key,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let k = tensor.size();
    let batches = (tensor.star_count() / (STARS_PER_VECTOR * k)).max(1);
    let mut vectors = random_orthogonal(k, key);
    // θ is the root mean square eigenvalue, so that the vectors' lengths end up near 1.
    let theta = (tensor.apply(vectors.as_ref())?.squared_norm_l2() / 3.0).sqrt().max(1e-300);
    vectors *= 0.5;
    for step in 0..steps {
        let progress = step as f64 / steps as f64;
        if step % EPOCH == 0 && progress < 0.6 {
            restart_duplicates(&mut vectors, key.child(step))?;
        }
        // Larger batches towards the end take the noise out.
        let batches = if progress < 0.95 { batches } else { 1 };
        let reward = tensor.apply_batch(vectors.as_ref(), step % batches, batches)? / theta;
        let overlaps = vectors.transpose() * &vectors;
        let cost = &vectors * zip!(&overlaps).map(|unzip!(overlap)| overlap * overlap);
        let descent = reward - cost;
        // The curvature along a vector grows with its length, so each has its own 3 θ β. No
        // step may be longer than the vector itself.
        let rate = first_rate * (2.0 * (1.0 - progress)).clamp(0.2, 1.0);
        let rates = Col::from_fn(k, |j| {
            let square = overlaps[(j, j)].max(1e-30);
            rate / (3.0 * square * square).max(descent.col(j).norm_l2() / square.sqrt())
        });
        vectors += descent * rates.as_diagonal();
        observer.step(step + 1, steps);
    }
    Ok(vectors)
}

/// Sends each vector that doubles a longer one, or has shrunk away, into the directions that
/// the rest leave free. Descent leaves such points only very slowly.
fn restart_duplicates(vectors: &mut Mat<f64>, key: Key) -> Result<()> {
    let k = vectors.ncols();
    let squares = column_dots(vectors.as_ref(), vectors.as_ref());
    let units = unit_columns(vectors.as_ref());
    let cosines = units.transpose() * &units;
    let typical = squares.sum() / k as f64;
    let doubles = |j: usize| {
        (0..k).any(|i| {
            (squares[i], i) > (squares[j], j) && cosines[(i, j)].abs() > tuning::DUPLICATE_COSINE
        })
    };
    let lost: Vec<bool> = (0..k).map(|j| doubles(j) || squares[j] < 0.01 * typical).collect();
    if lost.contains(&true) {
        // Against unit columns, these tiny ones get whatever directions are left over.
        let seeds = Mat::from_fn(k, k, |i, j| {
            if lost[j] { 1e-6 * (key.child(j).uniform(i) - 0.5) } else { units[(i, j)] }
        });
        let free = polar(seeds.as_ref())? * (0.5 * typical.sqrt());
        for j in (0..k).filter(|&j| lost[j]) {
            vectors.col_mut(j).copy_from(free.col(j));
        }
    }
    Ok(())
}
