//! Weights for a few kinds of evidence, from choices whose right answers are known:
//! a conditional logit model.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat};

/// Alternatives, each with its evidence and with how much of the right answer it is.
pub(super) type Choice<const N: usize> = Vec<([f32; N], f32)>;

/// An alternative's score is the weighted sum of its evidence, and its chance goes with the exponential of that.
#[derive(Debug, Clone, Copy)]
pub(super) struct Logit<const N: usize>(pub [f64; N]);

impl<const N: usize> Logit<N> {
    #[inline]
    pub fn score(&self, evidence: &[f32; N]) -> f64 {
        self.0.iter().zip(evidence).map(|(weight, &value)| weight * f64::from(value)).sum()
    }

    /// Each alternative's chance.
    pub fn chances<'a>(&self, evidence: impl Iterator<Item = &'a [f32; N]>) -> Vec<f64> {
        let mut chances: Vec<f64> = evidence.map(|one| self.score(one)).collect();
        let best = chances.iter().copied().fold(f64::MIN, f64::max);
        for score in chances.iter_mut() {
            *score = (*score - best).exp();
        }
        let total: f64 = chances.iter().sum();
        for chance in chances.iter_mut() {
            *chance /= total;
        }
        chances
    }

    /// The likeliest weights given `choices`, under a standard normal prior around these, by Newton's method.
    pub fn learn(self, choices: &[Choice<N>]) -> Self {
        const MOST_STEPS: usize = 30;
        // A longer step could overshoot where the choices are easy.
        const LONGEST_STEP: f64 = 1.0;
        let mut logit = self;
        for _ in 0..MOST_STEPS {
            let mut slope: [f64; N] = std::array::from_fn(|i| self.0[i] - logit.0[i]);
            let mut curvature = [[0.0; N]; N];
            for choice in choices.iter() {
                logit.add_derivatives(choice, &mut slope, &mut curvature);
            }
            let curvature = Mat::from_fn(N, N, |i, j| curvature[i][j] + f64::from(i == j));
            let step = curvature.partial_piv_lu().solve(Col::from_fn(N, |i| slope[i]));
            let scale = (LONGEST_STEP / step.norm_max()).min(1.0);
            for (weight, step) in logit.0.iter_mut().zip(step.iter()) {
                *weight += scale * step;
            }
            if step.norm_max() < 0.01 {
                break;
            }
        }
        logit
    }

    fn add_derivatives(
        &self,
        choice: &Choice<N>,
        slope: &mut [f64; N],
        curvature: &mut [[f64; N]; N],
    ) {
        let chances = self.chances(choice.iter().map(|one| &one.0));
        let mass: f64 = choice.iter().map(|one| f64::from(one.1)).sum();
        let mean: [f64; N] = std::array::from_fn(|i| {
            choice.iter().zip(&chances).map(|(one, chance)| chance * f64::from(one.0[i])).sum()
        });
        for ((evidence, right), chance) in choice.iter().zip(chances) {
            let centred: [f64; N] = std::array::from_fn(|i| f64::from(evidence[i]) - mean[i]);
            for i in 0..N {
                slope[i] += f64::from(*right) * centred[i];
                for j in 0..N {
                    curvature[i][j] += mass * chance * centred[i] * centred[j];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Logit;
    use crate::base::Key;

    #[test]
    fn the_weights_that_made_the_choices_come_back() {
        let truth = Logit([2.0, -1.0, 0.0]);
        let key = Key::new(0, "choices");
        let choices = (0..3000).map(|choice| {
            let evidence = (0..4)
                .map(|one| [0, 1, 2].map(|i| 3.0 * key.child(choice).uniform(3 * one + i) as f32));
            let evidence: Vec<_> = evidence.collect();
            let chances = truth.chances(evidence.iter());
            evidence.into_iter().zip(chances.into_iter().map(|chance| chance as f32)).collect()
        });
        let learned = Logit([0.0; 3]).learn(&choices.collect::<Vec<_>>());
        assert!(learned.0.iter().zip(truth.0).all(|(found, truth)| (found - truth).abs() < 0.01));
    }
}
