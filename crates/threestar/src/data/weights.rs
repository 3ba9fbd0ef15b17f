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

/// A limit on a folksonomy's most active users. One person's habits would otherwise make a community of all that they tag.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DegreeCap {
    /// The users, ascending, whose triples count only as links between a tag and a resource.
    pub capped: Vec<u32>,
    /// For each user, the factor on the weight of their triples.
    pub factors: Vec<f32>,
}

impl DegreeCap {
    /// Multiplies the `values` of an adjacency with so many `tags` by their users' factors.
    pub(crate) fn apply(
        &self,
        values: &mut [f32],
        adjacency: &Pattern,
        thirds: &[u32],
        tags: usize,
    ) {
        // An entry's user is its row, its column or its third end, by the type of its row.
        let users = self.factors.len();
        let [first_at_tags, first_at_resources] =
            [users, users + tags].map(|node| adjacency.offsets[node]);
        let owners = (0..users)
            .flat_map(|user| adjacency.span(user).map(move |_| user as u32))
            .chain(adjacency.columns[first_at_tags..first_at_resources].iter().copied())
            .chain(thirds[first_at_resources..].iter().copied());
        for (value, user) in values.iter_mut().zip(owners) {
            *value = (*value * self.factors[user as usize]).max(LIGHTEST);
        }
    }
}
