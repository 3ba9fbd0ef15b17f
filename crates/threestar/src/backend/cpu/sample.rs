//! Drawing the stars that stand in for all in the third moment.

use rayon::prelude::*;

use super::block::{Block, CHUNK};
use crate::Result;
use crate::backend::Sampling;

pub(super) fn sample(
    block: &Block,
    weights: &Block,
    Sampling { count, damp, key }: Sampling,
) -> Result<Block> {
    let squares: Vec<f64> = (0..block.rows)
        .into_par_iter()
        .with_min_len(CHUNK)
        .map(|row| {
            if weights.row(row)[0] > 0.0 {
                block.view(row..row + 1).squared_norm_l2().into()
            } else {
                0.0
            }
        })
        .collect();
    let rate = if count >= squares.iter().filter(|&&square| square > 0.0).count() {
        f64::INFINITY
    } else {
        count as f64 / squares.iter().sum::<f64>()
    };
    let chance = |row: usize| if squares[row] > 0.0 { (rate * squares[row]).min(1.0) } else { 0.0 };
    let mut drawn: Vec<u32> = (0..block.rows)
        .filter(|&row| key.uniform(row) < chance(row))
        .map(|row| row as u32)
        .collect();
    key.child(usize::MAX).shuffle(&mut drawn);
    Block::from_rows(drawn.len(), block.columns, |index, out| {
        let row = drawn[index] as usize;
        let weight = f64::from(weights.row(row)[0]) / if damp { squares[row].sqrt() } else { 1.0 };
        let factor = (weight / chance(row)).cbrt() as f32;
        out.iter_mut().zip(block.row(row)).for_each(|(out, value)| *out = factor * value);
    })
}
