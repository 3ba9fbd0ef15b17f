//! Drawing the stars that stand in for all in the third moment.

use super::Key;

/// How [`Blocks::sample`](super::Blocks::sample) draws.
#[derive(Debug, Clone, Copy)]
pub struct Sampling {
    /// About how many rows to draw.
    pub count: usize,
    /// Whether each row's weight is also divided by its length.
    pub damp: bool,
    /// The source of randomness.
    pub key: Key,
}

impl Sampling {
    /// The rows that are drawn, and the factor on each, given every row's squared length and weight.
    pub fn draw(self, squares: &[f32], weights: &[f32]) -> (Vec<u32>, Vec<f32>) {
        let Self { count, damp, key } = self;
        let square = |row: usize| if weights[row] > 0.0 { f64::from(squares[row]) } else { 0.0 };
        let rows = || 0..squares.len();
        let rate = if count >= rows().filter(|&row| square(row) > 0.0).count() {
            f64::INFINITY
        } else {
            count as f64 / rows().map(square).sum::<f64>()
        };
        let chance =
            |row: usize| if square(row) > 0.0 { (rate * square(row)).min(1.0) } else { 0.0 };
        let mut drawn: Vec<u32> =
            rows().filter(|&row| key.uniform(row) < chance(row)).map(|row| row as u32).collect();
        key.child(usize::MAX).shuffle(&mut drawn);
        let factor = |row: usize| {
            let weight = f64::from(weights[row]) / if damp { square(row).sqrt() } else { 1.0 };
            (weight / chance(row)).cbrt() as f32
        };
        let factors = drawn.iter().map(|&row| factor(row as usize)).collect();
        (drawn, factors)
    }
}
