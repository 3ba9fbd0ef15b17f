//! Sums by node, of which only a few are in use at a time.

pub(super) struct Tally {
    sums: Vec<f32>,
    touched: Vec<u32>,
}

impl Tally {
    pub fn new(nodes: usize) -> Self {
        Self { sums: vec![0.0; nodes], touched: Vec::new() }
    }

    /// `amount` must be positive.
    #[inline]
    pub fn add(&mut self, node: usize, amount: f32) {
        if self.sums[node] == 0.0 {
            self.touched.push(node as u32);
        }
        self.sums[node] += amount;
    }

    #[inline]
    pub fn get(&self, node: usize) -> f32 {
        self.sums[node]
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, f32)> {
        self.touched.iter().map(|&node| (node as usize, self.sums[node as usize]))
    }

    pub fn clear(&mut self) {
        for node in self.touched.drain(..) {
            self.sums[node as usize] = 0.0;
        }
    }
}
