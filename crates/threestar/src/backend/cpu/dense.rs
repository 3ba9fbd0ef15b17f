//! Operations on tall blocks, as a matrix product for each chunk of rows.

use std::ops::Range;

use faer::linalg::matmul::matmul;

use faer::{Accum, Mat, MatMut, MatRef, Par, unzip, zip};
use rayon::prelude::*;

use super::Cpu;
use super::block::{Block, CHUNK, view_mut};
use super::gram::Gram;
use crate::backend::{Blocks, Sampling, Shape};
use crate::base::{Key, Result};

impl Shape for Block {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }
}

impl Blocks for Cpu<'_> {
    type Block = Block;

    fn block(&self, rows: usize, columns: usize, random: Option<Key>) -> Result<Block> {
        let Some(key) = random else { return Block::zeros(rows, columns) };
        let block = Block::from_rows(rows, columns, |row, values| {
            // Fresh pages can make this slow enough to be worth stopping.
            if !self.observer.cancelled() {
                key.child(row).fill(values);
            }
        });
        self.observer.proceed().and(block)
    }

    fn upload(&self, values: MatRef<f32>) -> Result<Block> {
        Block::from_rows(values.nrows(), values.ncols(), |row, out| {
            for (out, value) in out.iter_mut().zip(values.row(row).iter()) {
                *out = *value;
            }
        })
    }

    fn gather(&self, block: &Block, rows: &[usize]) -> Result<Mat<f64>> {
        Ok(Mat::from_fn(rows.len(), block.columns, |i, j| block.row(rows[i])[j].into()))
    }

    fn join(&self, blocks: &[&Block]) -> Result<Block> {
        let columns = blocks.iter().map(|block| block.columns).sum();
        Block::from_rows(blocks[0].rows, columns, |row, out| {
            let values = blocks.iter().flat_map(|block| block.row(row));
            for (out, value) in out.iter_mut().zip(values) {
                *out = *value;
            }
        })
    }

    fn cross(&self, a: &Block, b: &Block) -> Result<Mat<f64>> {
        self.sum_over_rows(0..a.rows, (a.columns, b.columns), |rows, sum| {
            matmul(sum, Accum::Add, a.view(rows.clone()).transpose(), b.view(rows), 1.0, Par::Seq);
        })
    }

    fn gram(&self, a: &Block, weights: Option<&Block>) -> Result<Mat<f64>> {
        let lower = self.sum_over_rows(0..a.rows, (a.columns, a.columns), |rows, sum| {
            self.arch.dispatch(Gram { block: a, weights, rows, sum });
        })?;
        Ok(Mat::from_fn(a.columns, a.columns, |i, j| lower[(i.max(j), i.min(j))]))
    }

    fn transform(&self, block: &mut Block, matrix: MatRef<f64>) -> Result<()> {
        let stride = block.stride;
        let before = block.columns;
        let after = matrix.ncols();
        let transposed = narrow(matrix.transpose());
        block.values.par_chunks_mut(CHUNK * stride).try_for_each_init(Vec::new, |old, chunk| {
            self.observer.proceed()?;
            chunk.clone_into(old);
            let new = view_mut(chunk, stride, after);
            let old = view_mut(old, stride, before);
            matmul(
                new.transpose_mut(),
                Accum::Replace,
                &transposed,
                old.transpose(),
                1.0,
                Par::Seq,
            );
            Ok(())
        })?;
        block.columns = after;
        Ok(())
    }

    fn sample(&self, block: &Block, weights: &Block, sampling: Sampling) -> Result<Block> {
        let (drawn, factors) = sampling.draw(&block.squares(), &weights.first_column());
        Block::from_rows(drawn.len(), block.columns, |index, out| {
            let values = block.row(drawn[index] as usize);
            for (out, value) in out.iter_mut().zip(values) {
                *out = factors[index] * value;
            }
        })
    }

    fn contract(
        &self,
        views: &[Block],
        rows: Range<usize>,
        vectors: MatRef<f64>,
    ) -> Result<Mat<f64>> {
        self.contract_views(&Vec::from_iter(views), rows, vectors)
    }
}

impl Cpu<'_> {
    pub(crate) fn contract_views(
        &self,
        views: &[&Block],
        rows: Range<usize>,
        vectors: MatRef<f64>,
    ) -> Result<Mat<f64>> {
        let transposed = narrow(vectors.transpose());
        let count = views.len();
        let sum =
            self.sum_over_rows(rows, (vectors.nrows(), vectors.ncols()), |rows, mut sum| {
                let stars: Vec<_> =
                    views.iter().map(|view| view.view(rows.clone()).transpose()).collect();
                let dots: Vec<Mat<f32>> = stars.iter().map(|view| &transposed * view).collect();
                for (index, view) in stars.iter().enumerate() {
                    let second = &dots[(index + 1) % count];
                    let third = &dots[(index + 2) % count];
                    let both = zip!(second, third).map(|unzip!(second, third)| second * third);
                    matmul(sum.as_mut(), Accum::Add, view, both.transpose(), 1.0, Par::Seq);
                }
            })?;
        Ok(sum / count as f64)
    }

    /// Adds up what `add` makes of each chunk of `rows`: in f32 within a chunk, in f64 across them.
    pub(super) fn sum_over_rows(
        &self,
        rows: Range<usize>,
        (height, width): (usize, usize),
        add: impl Fn(Range<usize>, MatMut<f32>) + Sync,
    ) -> Result<Mat<f64>> {
        // Each piece holds a sum of its own, so large matrices get few pieces.
        let pieces = ((1 << 22) / (height * width).max(1)).clamp(4, 64);
        let piece_rows = rows.len().div_ceil(pieces).max(1).next_multiple_of(CHUNK);
        let sums = rows.clone().into_par_iter().step_by(piece_rows).map(|first| {
            let end = (first + piece_rows).min(rows.end);
            let mut sum = Mat::<f64>::zeros(height, width);
            let mut part = Mat::zeros(height, width);
            for start in (first..end).step_by(CHUNK) {
                self.observer.proceed()?;
                add(start..(start + CHUNK).min(end), part.as_mut());
                zip!(&mut sum, &mut part)
                    .for_each(|unzip!(sum, part)| *sum += f64::from(std::mem::take(part)));
            }
            Ok(sum)
        });
        let total = sums.collect::<Result<Vec<_>>>()?.into_iter().reduce(|mut total, sum| {
            total += sum;
            total
        });
        Ok(total.unwrap_or_else(|| Mat::zeros(height, width)))
    }
}

pub(super) fn narrow(matrix: MatRef<f64>) -> Mat<f32> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] as f32)
}
