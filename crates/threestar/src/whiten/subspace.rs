//! The top eigenvectors of the second moment, and how many of them stand out from the noise.

use serde::{Deserialize, Serialize};

use super::iteration::{Iteration, Projected};
use super::require_rank;
use crate::backend::{Key, Products};
use crate::{Observer, Result};

const MOST_ROUNDS: usize = 8;

/// A first guess at the largest eigenvalue, which the regulariser keeps below 1.
const FIRST_TOP: f64 = 0.5;

/// Blocks are a whole number of vectors wide.
const LANES: usize = 16;

/// The last community's eigenvalue is clear of the noise if it is this many times the threshold.
const CLEAR_GAP: f64 = 1.25;

/// A shuffle of a dense network loses its repeated edges, which puts its noise up to this factor too low.
const DENSE_NOISE: f64 = 2.0;

/// An eigenvalue this many times the next shows where the noise ends better than a narrow margin does.
const WIDE_GAP: f64 = 8.0;

/// How many dimensions to project on to.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Rank {
    Exactly(usize),
    /// As many as stand out from the noise, in a block that starts at the first width and may grow to the second.
    Found([usize; 2]),
    /// The same, but there is no need to go on where more stand out than that.
    Probed([usize; 2]),
}

/// The evidence on the number of communities.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spectrum {
    /// The largest eigenvalues of the stars' second moment. Those below the threshold are underestimates.
    pub eigenvalues: Vec<f64>,
    /// An eigenvalue above this stands for a community. It is absent where the k given left no doubt.
    pub threshold: Option<f64>,
}

impl Spectrum {
    /// The number of eigenvalues above the threshold.
    pub fn above_threshold(&self) -> Option<usize> {
        self.threshold.map(|threshold| self.eigenvalues.partition_point(|&value| value > threshold))
    }

    /// Whether some eigenvalues are below the threshold, so that no more can be above it.
    pub(crate) fn is_whole(&self) -> bool {
        self.above_threshold().is_some_and(|above| above < self.eigenvalues.len())
    }

    /// Whether, besides the first eigenvalue, which belongs to the degrees, one is clear of the noise or several
    /// are above it. A few heavy edges can lift one just above.
    pub(crate) fn shows_communities(&self) -> bool {
        let second = self.eigenvalues.get(1).zip(self.threshold);
        second.is_some_and(|(second, threshold)| *second >= CLEAR_GAP * threshold)
            || self.above_threshold() > Some(2)
    }

    /// Whether `k` eigenvalues are clear of the noise, and no more stand out.
    pub(crate) fn has_gap(&self, k: usize) -> bool {
        let Some(&last) = self.eigenvalues.get(k - 1) else { return false };
        match self.threshold {
            Some(threshold) => self.above_threshold() == Some(k) && last >= CLEAR_GAP * threshold,
            None => self.eigenvalues.get(k).is_none_or(|next| last >= CLEAR_GAP * CLEAR_GAP * next),
        }
    }

    /// With the `threshold` raised into a wide gap, if only narrow margins lie below that.
    fn above(eigenvalues: Vec<f64>, threshold: f64) -> Self {
        let clear = eigenvalues.partition_point(|&value| value > DENSE_NOISE * threshold);
        let is_wide = match eigenvalues[clear.saturating_sub(1)..] {
            [last, next, ..] => next > threshold && last > WIDE_GAP * next,
            _ => false,
        };
        let factor = if is_wide { DENSE_NOISE } else { 1.0 };
        Self { eigenvalues, threshold: Some(factor * threshold) }
    }
}

/// The width of a block for `k` eigenvectors. Spare columns speed convergence, and come free up to a whole number of vectors.
pub(crate) fn block_width(k: usize) -> usize {
    (k + 4 + k / 16).next_multiple_of(LANES)
}

/// Whether `stars` plainly hold more than `most` communities. It costs less than a round of the iteration.
pub(super) fn is_crowded<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    most: usize,
    key: Key,
) -> Result<bool> {
    Ok(Iteration::new(backend, stars, LANES, key)?.least_signal()? > 2.0 * most as f64)
}

/// Projects on to the top `k` eigenvectors. `noise` gives the largest eigenvalue that chance would.
pub(super) fn project<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    k: usize,
    noise: &dyn Fn() -> Result<f64>,
    key: Key,
    observer: &dyn Observer,
) -> Result<(Projected<B::Block>, Spectrum)> {
    let (centres, leaves) = backend.sparse_shape(stars);
    require_rank(centres.min(leaves), k)?;
    let mut iteration = Iteration::new(backend, stars, block_width(k), key)?;
    // Less will do where the noise need not be measured, and it saves two products.
    iteration.most_gain /= 10.0;
    let random_edge = iteration.random_edge;
    let (mut top, mut edge, mut last_kth, mut round) = (FIRST_TOP, random_edge, 0.0, 0);
    loop {
        round += 1;
        let ritz = iteration.round(edge, top)?;
        observer.step(round, MOST_ROUNDS);
        // Refinement forgives a rough subspace, so these tests are loose.
        let values = &ritz.eigen.values;
        let (kth, next, last) =
            (values[k - 1], values.get(k).copied().unwrap_or(0.0), values[values.len() - 1]);
        let separated = round > 1 && (iteration.is_complete() || kth > 1.5 * next.max(random_edge));
        // Close to the noise, a slow rise may be a weak community that is still emerging.
        let tolerance = if kth > 1.5 * random_edge { 0.05 } else { 0.01 };
        let settled = round > 2 && (kth - last_kth).abs() <= tolerance * kth.abs();
        if separated || settled || round == MOST_ROUNDS {
            let eigenvalues = values.clone();
            let projected = iteration.finish(ritz, k);
            let is_doubtful = next > 1.3 * random_edge && kth < 1.5 * next;
            let noise = is_doubtful.then(noise).transpose()?;
            let threshold = noise.map(|noise| margin(leaves) * noise);
            return Ok((projected, Spectrum { eigenvalues, threshold }));
        }
        // After one round the spare columns still understate where the unwanted eigenvalues end.
        edge = if round == 1 { last.max(random_edge) } else { last };
        (top, last_kth) = (values[0], kth);
        iteration.keep(&ritz)?;
    }
}

/// Projects on to the eigenvectors whose values stand above the `noise`.
pub(super) fn project_on_signal<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    [first, widest]: [usize; 2],
    noise: &dyn Fn() -> Result<f64>,
    key: Key,
    observer: &dyn Observer,
) -> Result<(Projected<B::Block>, Spectrum)> {
    let (margin, mut iteration) =
        (margin(backend.sparse_shape(stars).1), Iteration::new(backend, stars, first, key)?);
    // The shuffle costs as much as all the rest, and is put off for as long as no eigenvalue is near the noise.
    let mut bounds = iteration.noise_bounds();
    let mut level = bounds.map_or_else(noise, |[low, high]| Ok(low.midpoint(high)))?;
    let (mut top, mut round, mut earlier) = (FIRST_TOP, 0, Vec::new());
    loop {
        round += 1;
        let ritz = iteration.round(level, top)?;
        observer.step(round, MOST_ROUNDS);
        let values = &ritz.eigen.values;
        let room = if iteration.is_complete() { values.len() } else { values.len() - 2 };
        let is_first = round == 1 && values.len() == first && first < widest;
        let judge = |level: f64| -> Result<_> {
            let spectrum = Spectrum::above(values.clone(), margin * level);
            let threshold = spectrum.threshold.unwrap_or(level);
            let above = spectrum.above_threshold().unwrap_or(0);
            // One that would reach the threshold at twice its last rise may still be emerging. So may
            // several, if one has just done so and the next is not yet as high as noise.
            let is_emerging = || {
                let has_just_come =
                    above > 0 && earlier.get(above - 1).is_some_and(|&before| before < threshold);
                (has_just_come && values[above] < 0.4 * threshold)
                    || earlier.get(above).is_none_or(|before| {
                        values[above] + 2.0 * (values[above] - before) > threshold
                    })
            };
            let crowd = if above > room && is_first { ritz.crowd()? } else { 0.0 };
            let is_done = match above > room {
                true => values.len() >= widest || crowd > 1.25 * widest as f64,
                false => iteration.is_complete() || !is_emerging() || round == MOST_ROUNDS,
            };
            Ok((spectrum, above, crowd, is_done))
        };
        // A community's eigenvalue passes the noise on its way up, so only those at the end count.
        let is_near = |&[low, high]: &[f64; 2]| {
            values.iter().any(|value| (low..CLEAR_GAP * high).contains(&(value / margin)))
        };
        if judge(level)?.3 && bounds.take_if(|bounds| is_near(bounds)).is_some() {
            level = noise()?;
        }
        let (spectrum, above, crowd, is_done) = judge(level)?;
        let is_full = above > room;
        if is_done {
            let k = above.min(room).min(backend.sparse_shape(stars).0).max(1);
            return Ok((iteration.finish(ritz, k), spectrum));
        }
        iteration.keep(&ritz)?;
        (top, earlier) = (values[0], values.clone());
        if is_full && values.len() < widest {
            iteration.widen(
                widest.min((2 * values.len()).max((1.1 * crowd) as usize).next_multiple_of(LANES)),
            )?;
            (round, earlier) = (0, Vec::new());
        }
    }
}

/// How far above a shuffle's an eigenvalue must be. In a small network both vary more by chance.
fn margin(leaves: usize) -> f64 {
    1.1 + 0.5 / (leaves as f64).sqrt()
}

/// In a shuffled network the first eigenvalue belongs to the degrees, and the second is where noise ends.
pub(super) fn second_eigenvalue<B: Products>(
    backend: &B,
    stars: &B::Sparse,
    key: Key,
) -> Result<f64> {
    let mut iteration = Iteration::new(backend, stars, LANES, key)?;
    let (mut edge, mut top, mut second) = (0.8 * iteration.random_edge, FIRST_TOP, 0.0);
    for round in 1..=MOST_ROUNDS {
        let ritz = iteration.round(edge, top)?;
        let values = &ritz.eigen.values;
        let earlier = std::mem::replace(&mut second, values.get(1).copied().unwrap_or(values[0]));
        if iteration.is_complete() || (round > 1 && second - earlier < 0.08 * second) {
            break;
        }
        (edge, top) = (values[values.len() - 1], values[0]);
        iteration.keep(&ritz)?;
    }
    // In the smallest networks the second is little more than a guess.
    Ok(second.max(iteration.random_edge / 2.5))
}
