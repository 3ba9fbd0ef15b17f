//! The kernel for a' diag(weights) a. A general product would first repack so tall a matrix, which takes longer than the sums.

use std::ops::Range;

use bytemuck::cast_slice;
use faer::MatMut;
use pulp::{Simd, WithSimd};

use super::block::Block;

/// Adds the lower triangle for some rows to `sum`, and a little more.
pub(super) struct Gram<'a> {
    pub block: &'a Block,
    pub weights: Option<&'a Block>,
    pub rows: Range<usize>,
    pub sum: MatMut<'a, f32>,
}

impl WithSimd for Gram<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if S::F32_LANES == 16 { self.by_tiles::<S, 16>(simd) } else { self.by_tiles::<S, 8>(simd) }
    }
}

impl Gram<'_> {
    /// A tile is one vector tall and `WIDTH` columns wide, and stays in registers.
    #[inline(always)]
    fn by_tiles<S: Simd, const WIDTH: usize>(mut self, simd: S) {
        let Block { values, columns, stride, .. } = self.block;
        let lanes = S::F32_LANES;
        let values = &values[self.rows.start * stride..self.rows.end * stride];
        for left in (0..*columns).step_by(WIDTH) {
            for top in (left / lanes * lanes..*columns).step_by(lanes) {
                let mut tile = [simd.splat_f32s(0.0); WIDTH];
                for (row, number) in values.chunks_exact(*stride).zip(self.rows.clone()) {
                    let weight =
                        self.weights.map_or(1.0, |weights| weights.values[number * weights.stride]);
                    let vector = simd
                        .mul_f32s(cast_slice(&row[top..top + lanes])[0], simd.splat_f32s(weight));
                    for (sum, &factor) in tile.iter_mut().zip(&row[left..left + WIDTH]) {
                        *sum = simd.mul_add_e_f32s(vector, simd.splat_f32s(factor), *sum);
                    }
                }
                for (sums, column) in
                    cast_slice::<_, f32>(&{ tile }).chunks(lanes).zip(left..*columns)
                {
                    for (sum, row) in sums.iter().zip(top..*columns) {
                        self.sum[(row, column)] += sum;
                    }
                }
            }
        }
    }
}
