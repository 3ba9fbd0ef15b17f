//! Operations on tall blocks, a tile of rows at a time.

use std::ops::Range;

use faer::{Mat, MatRef};
use threestar::Result;
use threestar::backend::{Algebra, Blocks, Key, Sampling, Shape};

use crate::tile::{SECTOR, Tall, Tile, Window, chunks};
use crate::{Gpu, launch};

pub(crate) type Block = Tall<f32>;

/// A product reads a single column, or whole sectors.
fn stride(columns: usize) -> usize {
    if columns <= 1 { 1 } else { columns.next_multiple_of(SECTOR) }
}

impl Shape for Block {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }
}

impl Blocks for Gpu<'_> {
    type Block = Block;

    fn block(&self, rows: usize, columns: usize, random: Option<Key>) -> Result<Block> {
        let mut block = Tall::zeros(&self.device, rows, columns, stride(columns))?;
        let Some(key) = random else { return Ok(block) };
        for rows in block.partitions() {
            block.edit(rows.clone(), 0..columns, |out| {
                launch!(self, fill_random[out.cells()](out, rows.start, key.0))
            })?;
        }
        Ok(block)
    }

    fn upload(&self, values: MatRef<f32>) -> Result<Block> {
        let stride = stride(values.ncols());
        let mut padded = vec![0.0; values.nrows() * stride];
        let transposed =
            faer::MatMut::from_column_major_slice_mut(&mut padded, stride, values.nrows());
        transposed.subrows_mut(0, values.ncols()).copy_from(values.transpose());
        Tall::from_values(&self.device, padded, values.ncols(), stride)
    }

    fn gather(&self, block: &Block, rows: &[usize]) -> Result<Mat<f64>> {
        let picks = Vec::from_iter(rows.iter().map(|&row| row as u32));
        let (values, stride) = self.pick(block, &picks, &vec![1.0; rows.len()])?.download()?;
        Ok(Mat::from_fn(rows.len(), block.columns, |i, j| values[i * stride + j].into()))
    }

    fn join(&self, blocks: &[&Block]) -> Result<Block> {
        let width = blocks.iter().map(|block| block.columns).sum();
        let mut joined = self.zeros(blocks[0].rows, width)?;
        for rows in self.tiles(0..joined.rows, width) {
            joined.edit(rows.clone(), 0..width, |mut out| {
                blocks.iter().try_for_each(|block| {
                    let place = Tile { columns: block.columns, ..out };
                    out.pointer += (block.columns * size_of::<f32>()) as u64;
                    launch!(self, copy_tile[place.cells()](block.read(rows.clone())?.tile, place))
                })
            })?;
        }
        Ok(joined)
    }

    fn cross(&self, a: &Block, b: &Block) -> Result<Mat<f64>> {
        self.sum_over_tiles(0..a.rows, (a.columns, b.columns), |rows, sum| {
            let [a, b] =
                [a, b].map(|block| self.widened(block.read(rows.clone())?.tile, Tile::default()));
            self.device.blas.add_cross(sum, a?.tile, b?.tile)
        })
    }

    fn gram(&self, a: &Block, weights: Option<&Block>) -> Result<Mat<f64>> {
        self.sum_over_tiles(0..a.rows, (a.columns, a.columns), |rows, sum| {
            let window = a.read(rows.clone())?;
            let plain = self.widened(window.tile, Tile::default())?;
            let weighted = weights
                .map(|weights| self.widened(window.tile, weights.read(rows)?.tile))
                .transpose()?;
            self.device.blas.add_cross(sum, weighted.as_ref().unwrap_or(&plain).tile, plain.tile)
        })
    }

    fn transform(&self, block: &mut Block, matrix: MatRef<f64>) -> Result<()> {
        let small = Window::of(&self.device, matrix)?;
        let columns = matrix.ncols();
        for rows in self.tiles(0..block.rows, block.columns) {
            block.edit(rows, 0..block.columns, |old| {
                let new = self.times_small(old, small.tile)?;
                launch!(self, copy_tile[new.tile.cells()](new.tile, Tile { columns, ..old }))
            })?;
        }
        block.columns = columns;
        Ok(())
    }

    fn sample(&self, block: &Block, weights: &Block, sampling: Sampling) -> Result<Block> {
        let squares = self.device.buffer::<f32>(block.rows)?;
        for rows in block.partitions() {
            launch!(
                self,
                square_rows[warps: rows.len()](block.read(rows.clone())?.tile, squares.at(rows.start))
            )?;
        }
        let (weights, stride) = weights.download()?;
        let (drawn, factors) = sampling
            .draw(&squares.download()?, &Vec::from_iter(weights.into_iter().step_by(stride)));
        self.pick(block, &drawn, &factors)
    }

    fn contract(
        &self,
        views: &[Block],
        rows: Range<usize>,
        vectors: MatRef<f64>,
    ) -> Result<Mat<f64>> {
        let small = Window::of(&self.device, vectors)?;
        let count = views.len();
        let sum = self.sum_over_tiles(rows, vectors.shape(), |rows, sum| {
            let stars =
                views.iter().map(|view| view.read(rows.clone())).collect::<Result<Vec<_>>>()?;
            let dots = stars
                .iter()
                .map(|view| self.times_small(view.tile, small.tile))
                .collect::<Result<Vec<_>>>()?;
            let both = Window::<f64>::scratch(&self.device, rows.len(), vectors.ncols())?;
            stars.iter().enumerate().try_for_each(|(index, view)| {
                let [second, third] = [1, 2].map(|next| dots[(index + next) % count].tile);
                launch!(self, contract_views[both.tile.cells()](second, third, both.tile))?;
                self.device.blas.add_cross(
                    sum,
                    self.widened(view.tile, Tile::default())?.tile,
                    both.tile,
                )
            })
        })?;
        Ok(sum / count as f64)
    }
}

impl Gpu<'_> {
    pub(crate) fn tiles(
        &self,
        rows: Range<usize>,
        width: usize,
    ) -> impl Iterator<Item = Range<usize>> + use<> {
        // Whole multiples keep each tile aligned as a new array would be, which cuBLAS's choice of method goes by.
        let count = self.device.tile_bytes() / (size_of::<f32>() * stride(width));
        chunks(rows, if count < 64 { count } else { count / 64 * 64 })
    }

    /// The sum that `add` makes of each tile of `rows`, in f64.
    pub(crate) fn sum_over_tiles(
        &self,
        rows: Range<usize>,
        (height, width): (usize, usize),
        add: impl Fn(Range<usize>, Tile) -> Result<()>,
    ) -> Result<Mat<f64>> {
        let sum = Window::zeros(&self.device, height, width)?;
        self.tiles(rows, height.max(width)).try_for_each(|rows| add(rows, sum.tile))?;
        sum.download()
    }

    pub(crate) fn widened(&self, from: Tile, weights: Tile) -> Result<Window<f64>> {
        let wide = Window::scratch(&self.device, from.rows, from.columns)?;
        launch!(self, widen[from.cells()](from, weights, wide.tile)).map(|()| wide)
    }

    fn times_small(&self, tall: Tile, small: Tile) -> Result<Window<f32>> {
        let out = Window::scratch(&self.device, tall.rows, small.columns)?;
        self.device.blas.multiply(out.tile, (tall, false), (small, false)).map(|()| out)
    }

    /// Some rows of `block`, each times its factor.
    fn pick(&self, block: &Block, picks: &[u32], factors: &[f32]) -> Result<Block> {
        let mut picked = self.zeros(picks.len(), block.columns)?;
        for own in picked.partitions() {
            let picks = self.device.upload(&picks[own.clone()])?;
            let factors = self.device.upload(&factors[own.clone()])?;
            picked.edit(own, 0..block.columns, |out| {
                block.partitions().try_for_each(|rows| {
                    let from = block.read(rows.clone())?;
                    launch!(
                        self,
                        pick_rows[out.cells()](
                            from.tile,
                            rows.start,
                            picks.pointer,
                            factors.pointer,
                            out
                        )
                    )
                })
            })?;
        }
        Ok(picked)
    }
}
