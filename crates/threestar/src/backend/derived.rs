//! Operations that follow from those of the seam.

use faer::MatRef;

use super::{Factors, Key, Products, Shape};
use crate::base::Result;

/// Shorthands that every back end has. They fail as the operations behind them do.
pub trait Algebra: Products {
    /// A block of zeros.
    fn zeros(&self, rows: usize, columns: usize) -> Result<Self::Block> {
        self.block(rows, columns, None)
    }

    /// A block of random values.
    fn random(&self, rows: usize, columns: usize, key: Key) -> Result<Self::Block> {
        self.block(rows, columns, Some(key))
    }

    /// A block with one column.
    fn column(&self, values: &[f32]) -> Result<Self::Block> {
        self.upload(MatRef::from_column_major_slice(values, values.len(), 1))
    }

    /// A x, as a new block.
    fn times(&self, matrix: &Self::Sparse, x: &Self::Block) -> Result<Self::Block> {
        let mut out = self.zeros(matrix.shape().0, x.shape().1)?;
        self.product(matrix, x, &mut out, Factors::REPLACE)?;
        Ok(out)
    }
}

impl<B: Products> Algebra for B {}
