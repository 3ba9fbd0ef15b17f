//! Edges as they were given.

/// Weights that take no memory while all are 1.
#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct LazyWeights(Vec<f64>);

impl LazyWeights {
    /// Sets the weight at `index`, which is past all that were set before.
    #[inline]
    pub fn set(&mut self, index: usize, weight: f64) {
        if weight != 1.0 {
            self.0.resize(index, 1.0);
            self.0.push(weight);
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> f64 {
        self.0.get(index).copied().unwrap_or(1.0)
    }

    pub fn are_all_one(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Rows {
    /// Each row's two or three ends, one row after another.
    pub ends: Vec<u32>,
    pub weights: LazyWeights,
}

impl Rows {
    #[inline]
    pub fn push<const ENDS: usize>(&mut self, ends: [u32; ENDS], weight: f64) {
        self.weights.set(self.ends.len() / ENDS, weight);
        self.ends.extend(ends);
    }

    /// The same, for a number of ends that is known only at run time.
    pub fn extend(&mut self, ends: impl ExactSizeIterator<Item = usize>, weight: f64) {
        self.weights.set(self.ends.len() / ends.len(), weight);
        self.ends.extend(ends.map(|end| end as u32));
    }
}
