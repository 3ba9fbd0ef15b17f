//! Sums by number, of which only a few are in use at a time.

pub(crate) struct Tally {
    sums: Vec<f32>,
    touched: Vec<u32>,
}

impl Tally {
    pub fn new(count: usize) -> Self {
        Self { sums: vec![0.0; count], touched: Vec::new() }
    }

    /// `amount` must be positive.
    #[inline]
    pub fn add(&mut self, number: usize, amount: f32) {
        if self.sums[number] == 0.0 {
            self.touched.push(number as u32);
        }
        self.sums[number] += amount;
    }

    #[inline]
    pub fn get(&self, number: usize) -> f32 {
        self.sums[number]
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, f32)> {
        self.touched.iter().map(|&number| (number as usize, self.sums[number as usize]))
    }

    /// Puts the entries in the order of their numbers.
    pub fn sort(&mut self) {
        self.touched.sort_unstable();
    }

    pub fn clear(&mut self) {
        for number in self.touched.drain(..) {
            self.sums[number as usize] = 0.0;
        }
    }
}
