//! The kernel for a sparse matrix times a block.

use std::ops::Range;
use std::sync::PoisonError;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::block::{Block, CHUNK, LINE};
use super::sparse::Sparse;
use super::{Cpu, prefetch};
use crate::backend::Factors;
use crate::base::Result;

/// The vectors of one row that are summed in registers at a time.
const PANEL: usize = 8;

/// How many entries ahead a row of x is fetched.
const LOOKAHEAD: usize = 24;

/// A block of fewer values is in a core's own cache, and one of more is not in any.
const NEAR: usize = 1 << 17;
const FAR: usize = 1 << 21;

/// The rows that a product reads.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub block: &'a Block,
    /// Whether its rows were written by [`halve`].
    pub is_halved: bool,
}

impl Cpu<'_> {
    /// Combines A x with all of `out`.
    pub(super) fn whole_product(
        &self,
        matrix: &Sparse,
        x: &Block,
        out: &mut Block,
        factors: &Factors<Block>,
    ) -> Result<()> {
        // Reading x is all the cost, and rounding it pays if each row is read often enough.
        let is_halved = factors.rough
            && x.columns > LINE
            && x.values.len() > FAR
            && matrix.values.len() > 4 * x.rows;
        let room = || matrix.room.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = room().take();
        let halved = is_halved.then(|| halved(x, spare)).transpose()?;
        let operand = Operand { block: halved.as_ref().unwrap_or(x), is_halved };
        self.product_into(matrix, operand, out, 0..x.columns, factors)?;
        *room() = halved;
        Ok(())
    }

    /// Combines A x with these `columns` of `out`, which start at a whole number of lines.
    pub(crate) fn product_into(
        &self,
        matrix: &Sparse,
        Operand { block: x, is_halved }: Operand,
        out: &mut Block,
        columns: Range<usize>,
        factors: &Factors<Block>,
    ) -> Result<()> {
        assert_eq!((matrix.pattern.height(), matrix.pattern.width), (out.rows, x.rows));
        assert!(columns.start.is_multiple_of(LINE) && columns.end <= out.columns);
        let stride = out.stride;
        out.values.par_chunks_mut(CHUNK * stride).enumerate().try_for_each(|(chunk, out)| {
            self.observer.proceed()?;
            self.arch.dispatch(Chunk {
                matrix,
                x,
                is_halved,
                factors,
                first_row: chunk * CHUNK,
                columns: columns.clone(),
                out,
                stride,
            });
            Ok(())
        })
    }
}

const UPPER: u32 = 0xFFFF_0000;

/// The columns that so many take, once they are halved.
pub(crate) fn halved_width(columns: usize) -> usize {
    columns.div_ceil(2 * LINE) * LINE
}

/// Rounds each value of a `row` of whole lines to its upper 16 bits. A line of `out` holds two: one in its
/// upper halves, and the next in its lower. That is the same on every processor, so workers can exchange it.
pub(crate) fn halve(row: &[f32], out: &mut [f32]) {
    let rounded = |value: &f32| value.to_bits().wrapping_add(0x8000) & UPPER;
    let lines = cast_slice_mut::<_, u32>(out).as_chunks_mut::<LINE>().0;
    for (out, pair) in lines.iter_mut().zip(row.chunks(2 * LINE)) {
        let (upper, lower) = pair.split_at(LINE);
        out.iter_mut().zip(upper).for_each(|(out, value)| *out = rounded(value));
        out.iter_mut().zip(lower).for_each(|(out, value)| *out |= rounded(value) >> 16);
    }
}

fn halved(x: &Block, spare: Option<Block>) -> Result<Block> {
    let columns = halved_width(x.columns);
    let spare = spare.filter(|spare| (spare.rows, spare.columns) == (x.rows, columns));
    let mut halved = spare.map_or_else(|| Block::zeros(x.rows, columns), Ok)?;
    halved.update(|row, out| halve(x.padded_row(row), out));
    Ok(halved)
}

/// Which vector of a row of the product the kernel's `sum` is. Those of a halved line alternate between two lines.
#[inline(always)]
fn vector_of<S: Simd, const HALVED: bool>(sum: usize) -> usize {
    let per_line = LINE / S::F32_LANES;
    let line = sum / (2 * per_line) * 2 + sum % 2;
    if HALVED { line * per_line + sum / 2 % per_line } else { sum }
}

struct Chunk<'a> {
    matrix: &'a Sparse,
    x: &'a Block,
    is_halved: bool,
    factors: &'a Factors<'a, Block>,
    first_row: usize,
    columns: Range<usize>,
    out: &'a mut [f32],
    stride: usize,
}

impl WithSimd for Chunk<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if self.is_halved { self.panels::<S, true>(simd) } else { self.panels::<S, false>(simd) }
    }
}

impl Chunk<'_> {
    #[inline(always)]
    fn panels<S: Simd, const HALVED: bool>(mut self, simd: S) {
        let vectors = self.columns.len().div_ceil(S::F32_LANES);
        let is_needed = |&sum: &usize| vector_of::<S, HALVED>(sum) < vectors;
        let sums = (0..2 * vectors).rfind(is_needed).map_or(0, |last| last + 1);
        for first in (0..sums).step_by(PANEL) {
            match sums - first {
                1 => self.panel::<S, 1, HALVED>(simd, first),
                2 => self.panel::<S, 2, HALVED>(simd, first),
                3 => self.panel::<S, 3, HALVED>(simd, first),
                4 => self.panel::<S, 4, HALVED>(simd, first),
                5 => self.panel::<S, 5, HALVED>(simd, first),
                6 => self.panel::<S, 6, HALVED>(simd, first),
                7 => self.panel::<S, 7, HALVED>(simd, first),
                _ => self.panel::<S, PANEL, HALVED>(simd, first),
            }
        }
    }

    /// Works out `N` sums of each row, from sum `first` on.
    #[inline(always)]
    fn panel<S: Simd, const N: usize, const HALVED: bool>(&mut self, simd: S, first: usize) {
        let lanes = S::F32_LANES;
        let is_near = self.x.values.len() < NEAR;
        let (offsets, columns, values) = self.matrix.arrays();
        let (skipped, read) = if HALVED { (first / 2, N.div_ceil(2)) } else { (first, N) };
        let (x, x_stride): (&[S::f32s], _) = (cast_slice(&self.x.values), self.x.stride / lanes);
        let scale = simd.splat_f32s(self.factors.alpha);
        let reads_out = self.factors.reads_out();
        let out: &mut [S::f32s] = cast_slice_mut(self.out);

        for (out, row) in out.chunks_exact_mut(self.stride / lanes).zip(self.first_row..) {
            let mut sums = [simd.splat_f32s(0.0); N];
            let span = offsets[row]..offsets[row + 1];
            for ((&column, &value), entry) in
                columns[span.clone()].iter().zip(&values[span.clone()]).zip(span.start..)
            {
                if !is_near
                    && let Some(&ahead) =
                        columns.get(entry + LOOKAHEAD * if read > 2 { 1 } else { 2 })
                {
                    let start =
                        x.as_ptr().wrapping_add(ahead as usize * x_stride + skipped).cast::<f32>();
                    for line in 0..(read * lanes).div_ceil(LINE) {
                        prefetch(start.wrapping_add(line * LINE));
                    }
                }
                let source = &x[column as usize * x_stride + skipped..][..read];
                if HALVED {
                    let mut whole = [simd.splat_f32s(0.0); N];
                    for (at, whole) in whole.iter_mut().enumerate() {
                        let both = simd.transmute_u32s_f32s(source[at / 2]);
                        let own = if at % 2 == 0 {
                            simd.and_u32s(both, simd.splat_u32s(UPPER))
                        } else {
                            simd.wrapping_dyn_shl_u32s(both, simd.splat_u32s(16))
                        };
                        *whole = simd.transmute_f32s_u32s(own);
                    }
                    add_scaled(simd, &mut sums, value, &whole);
                } else {
                    add_scaled(simd, &mut sums, value, source);
                }
            }
            let diagonal = self.factors.diagonal.map_or(0.0, |diagonal| diagonal.row(row)[0]);
            let keep = simd.splat_f32s(self.factors.beta - self.factors.alpha * diagonal);
            let out = &mut out[self.columns.start / lanes..self.columns.end.div_ceil(lanes)];
            for (sum, at) in sums.into_iter().zip(first..) {
                let Some(out) = out.get_mut(vector_of::<S, HALVED>(at)) else { continue };
                let new = simd.mul_f32s(scale, sum);
                *out = if reads_out { simd.mul_add_e_f32s(keep, *out, new) } else { new };
            }
        }
    }
}

#[inline(always)]
fn add_scaled<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [S::f32s; N],
    factor: f32,
    source: &[S::f32s],
) {
    let factor = simd.splat_f32s(factor);
    for (sum, &value) in sums.iter_mut().zip(source) {
        *sum = simd.mul_add_e_f32s(factor, value, *sum);
    }
}
