//! The layout of a tall block.

use std::ops::Range;

use faer::{MatMut, MatRef};
use rayon::prelude::*;

use super::buffer::Buffer;
use crate::base::Result;

/// Rows are padded to whole cache lines, which are whole vectors on every machine.
pub(crate) const LINE: usize = 16;

/// The rows that a thread takes at a time.
pub(crate) const CHUNK: usize = 512;

/// A row-major block. The padding after each row is finite, and otherwise meaningless.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
pub struct Block {
    pub(crate) values: Buffer<f32>,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) stride: usize,
}

impl Block {
    pub(crate) fn zeros(rows: usize, columns: usize) -> Result<Self> {
        let stride = columns.max(1).next_multiple_of(LINE);
        Ok(Self { values: Buffer::zeroed(rows.saturating_mul(stride))?, rows, columns, stride })
    }

    /// A block whose rows `fill` writes, given each one's number.
    pub(crate) fn from_rows(
        rows: usize,
        columns: usize,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Self> {
        let mut block = Self::zeros(rows, columns)?;
        block.update(fill);
        Ok(block)
    }

    /// Has `change` rewrite each row, given its number.
    pub(crate) fn update(&mut self, change: impl Fn(usize, &mut [f32]) + Sync) {
        let columns = self.columns;
        let rows = self.values.par_chunks_mut(self.stride).with_min_len(CHUNK);
        rows.enumerate().for_each(|(row, values)| change(row, &mut values[..columns]));
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.stride..][..self.columns]
    }

    pub(crate) fn padded_row(&self, row: usize) -> &[f32] {
        &self.values[row * self.stride..][..self.stride]
    }

    pub(crate) fn squares(&self) -> Vec<f32> {
        let rows = (0..self.rows).into_par_iter().with_min_len(CHUNK);
        rows.map(|row| self.view(row..row + 1).squared_norm_l2()).collect()
    }

    pub(crate) fn first_column(&self) -> Vec<f32> {
        self.values.iter().copied().step_by(self.stride).collect()
    }

    pub(crate) fn view(&self, rows: Range<usize>) -> MatRef<'_, f32> {
        let values = &self.values[rows.start * self.stride..rows.end * self.stride];
        MatRef::from_row_major_slice(values, rows.len(), self.stride).subcols(0, self.columns)
    }
}

/// The first `columns` columns of consecutive rows.
pub(crate) fn view_mut(values: &mut [f32], stride: usize, columns: usize) -> MatMut<'_, f32> {
    let rows = values.len() / stride;
    MatMut::from_row_major_slice_mut(values, rows, stride).subcols_mut(0, columns)
}
