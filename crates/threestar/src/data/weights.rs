//! From weights in the user's unit to numbers of observations.

use serde::{Deserialize, Serialize};

use crate::base::Pattern;

/// This floor keeps products of light edges clear of f32's subnormal range.
const LIGHTEST: f32 = 1e-6;

/// How weights become numbers of observations, so that a typical edge counts as one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WeightScale {
    /// Weights are taken in this unit, and grow only logarithmically above it.
    pub knee: f64,
    /// They are then divided by this, after which a node's total has the variance of a count.
    pub typical: f64,
}

impl WeightScale {
    pub(crate) fn observations(self, weight: f64) -> f64 {
        let Self { knee, typical } = self;
        (if weight <= knee { weight / knee } else { 1.0 + weight.ln() - knee.ln() }) / typical
    }

    #[inline]
    pub(crate) fn apply(self, weight: f64) -> f32 {
        (self.observations(weight) as f32).max(LIGHTEST)
    }
}

/// A limit on a folksonomy's most active users, or on a hypergraph's largest groups. One person's habits would
/// otherwise make a community of all that they tag, and one group of all that it holds.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DegreeCap {
    /// The users, ascending, whose triples count only as links between a tag and a resource.
    pub capped: Vec<u32>,
    /// For each user or group, the factor on the weight of its edges.
    pub factors: Vec<f32>,
}

impl DegreeCap {
    /// Whether it changes anything.
    pub(crate) fn applies(&self) -> bool {
        !self.capped.is_empty() || self.factors.iter().any(|&factor| factor < 1.0)
    }

    /// Multiplies the `values` of an adjacency by their users' or groups' factors.
    pub(crate) fn apply(&self, values: &mut [f32], adjacency: &Pattern, thirds: &[u32]) {
        for node in 0..adjacency.height() {
            for entry in adjacency.span(node) {
                // Those nodes are numbered first.
                let third = thirds.get(entry).copied().unwrap_or(u32::MAX);
                let owner = node.min(adjacency.columns[entry].min(third) as usize);
                values[entry] = (values[entry] * self.factors[owner]).max(LIGHTEST);
            }
        }
    }
}
