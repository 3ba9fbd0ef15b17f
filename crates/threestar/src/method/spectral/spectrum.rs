//! The top eigenvalues of the stars' second moment, and which of them stand for communities.

use serde::{Deserialize, Serialize};

use crate::method::tuning;

/// The evidence on the number of communities.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
        self.above_threshold().is_none_or(|above| above < self.eigenvalues.len())
    }

    /// Whether, besides the first eigenvalue, which belongs to the degrees, one is clear of the noise or several
    /// are above it. A few heavy edges can lift one just above. Where no threshold was needed, there was no doubt.
    pub(crate) fn shows_communities(&self) -> bool {
        let second = self.eigenvalues.get(1).zip(self.threshold);
        second.is_some_and(|(second, threshold)| *second >= tuning::GAP * threshold)
            || self.above_threshold().is_none_or(|above| above > 2)
    }

    /// Whether `k` eigenvalues are clear of the noise, and no more stand out.
    pub(crate) fn has_gap(&self, k: usize) -> bool {
        let Some(&last) = self.eigenvalues.get(k - 1) else { return false };
        match self.threshold {
            Some(_) if self.fades() => false,
            Some(threshold) => self.above_threshold() == Some(k) && last >= tuning::GAP * threshold,
            None => {
                self.eigenvalues.get(k).is_none_or(|next| last >= tuning::GAP * tuning::GAP * next)
            }
        }
    }

    /// Whether the eigenvalues of `k` communities are all about as large, as in no network that has them at several scales.
    pub(crate) fn is_level(&self, k: usize) -> bool {
        self.eigenvalues[1] < tuning::GAP.powi(2) * self.eigenvalues[k - 1]
    }

    /// The first few of these `eigenvalues`, if they fade towards the `noise` and do not end abruptly.
    pub(super) fn if_fading(eigenvalues: &[f64], noise: f64) -> Option<Self> {
        let threshold = tuning::NOISE_MARGIN * noise;
        let next = eigenvalues.iter().find(|&&value| value <= threshold);
        let is_abrupt = next.is_some_and(|&next| next < tuning::EMERGING * threshold);
        let eigenvalues = eigenvalues.get(..tuning::FADING)?.into();
        Some(Self { eigenvalues, threshold: Some(threshold) })
            .filter(|own| !is_abrupt && own.fades())
    }

    /// Whether it is just those few, and they fall away with no cliff, as where communities come at many scales.
    pub(crate) fn fades(&self) -> bool {
        // The threshold may be a guess, so what follows a cliff may be noise unless it is far above.
        let clear = tuning::CLIFF.powi(2) * self.threshold.unwrap_or(0.0);
        let has_no_cliff =
            |&[higher, lower]: &[f64; 2]| higher < tuning::CLIFF * lower || lower > clear;
        self.eigenvalues.len() == tuning::FADING
            && !self.is_whole()
            && !self.is_level(tuning::FADING)
            && self.eigenvalues[1..].array_windows().all(has_no_cliff)
    }

    /// Whether a cliff follows eigenvalues that are all alike, and many or as many as `expected`. A fainter
    /// community could show only in more rounds, and would be the odd one out.
    pub(super) fn ends_plainly(&self, expected: Option<usize>) -> bool {
        let (Some(threshold), Some(k @ 2..)) = (self.threshold, self.above_threshold()) else {
            return false;
        };
        (k > tuning::FIRST_WIDTH || Some(k) == expected)
            && self.is_level(k)
            && self.eigenvalues[k - 1] > tuning::CLIFF * threshold
    }

    /// Whether many eigenvalues stand out and all but the last few are alike. Those have mostly not converged yet.
    pub(super) fn is_nearly_level(&self) -> bool {
        self.above_threshold().is_some_and(|k| k > tuning::FIRST_WIDTH && self.is_level(k - k / 8))
    }

    /// Whether more eigenvalues may yet pass the threshold, given those of the round `before`.
    pub(super) fn is_rising_from(&self, before: &[f64]) -> bool {
        let (Some(threshold), Some(above)) = (self.threshold, self.above_threshold()) else {
            return false;
        };
        let Some(earlier) = before.get(above) else { return true };
        let next = self.eigenvalues[above];
        // One that has just passed it may have others behind it, while the next is not yet as high as noise.
        let has_just_passed = above > 0 && before[above - 1] < threshold;
        next + 2.0 * (next - earlier) > threshold
            || (has_just_passed && next < tuning::EMERGING * threshold)
    }

    /// With the `threshold` raised into a wide gap, if only narrow margins lie below that.
    pub(super) fn above(eigenvalues: Vec<f64>, threshold: f64) -> Self {
        let clear = eigenvalues.partition_point(|&value| value > 2.0 * threshold);
        let is_wide = match eigenvalues[clear.saturating_sub(1)..] {
            [last, next, ..] => next > threshold && last > tuning::WIDE_GAP * next,
            _ => false,
        };
        let factor = if is_wide { 2.0 } else { 1.0 };
        Self { eigenvalues, threshold: Some(factor * threshold) }
    }
}
