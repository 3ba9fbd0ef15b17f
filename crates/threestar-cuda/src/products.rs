//! Operations on sparse matrices. The host arranges them, and the device multiplies.

use bytemuck::{Pod, Zeroable};
use threestar::Result;
use threestar::backend::{Factors, Key, Products};

use crate::blocks::Block;
use crate::sparse::{CHUNK, Pass, Rows, Sparse};
use crate::tile::{SECTOR, Tile, Window, chunks};
use crate::{Gpu, launch};

/// A block of fewer values stays in the device's cache, so rounding it would save nothing.
const LEAST_ROUNDED: usize = 1 << 22;

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Product {
    matrix: Rows,
    diagonal: Tile,
    chunks: Tile,
    out: Tile,
    alpha: f32,
    beta: f32,
    sums_chunks: usize,
}

impl Products for Gpu<'_> {
    type Sparse = Sparse;

    fn transpose(&self, matrix: &Sparse) -> Result<Sparse> {
        Ok(if matrix.host.is_symmetric() {
            matrix.clone()
        } else {
            self.cpu.transpose(&matrix.host)?.into()
        })
    }

    fn scale(&self, matrix: &Sparse, rows: &[f32], columns: &[f32]) -> Result<Sparse> {
        self.cpu.scale(&matrix.host, rows, columns).map(|host| matrix.with_values(host))
    }

    fn shuffle(&self, matrix: &Sparse, key: Key) -> Result<Sparse> {
        self.cpu.shuffle(&matrix.host, key).map(Sparse::from)
    }

    fn select(&self, matrix: &Sparse, rows: &[u32], columns: &[u32]) -> Result<Sparse> {
        self.cpu.select(&matrix.host, rows, columns).map(Sparse::from)
    }

    fn row_sums(&self, matrix: &Sparse, power: i32) -> Result<Vec<f32>> {
        self.cpu.row_sums(&matrix.host, power)
    }

    /// Any row of x may be read, so an x that is not on the device goes there a panel of columns at a time.
    fn product(
        &self,
        matrix: &Sparse,
        x: &Block,
        out: &mut Block,
        factors: Factors<Block>,
    ) -> Result<()> {
        let is_large = x.rows * x.columns >= LEAST_ROUNDED || self.device.cramped;
        let is_rough = factors.rough && x.columns > SECTOR && is_large;
        let rough_bytes = if is_rough { SECTOR * size_of::<u16>() } else { 0 };
        let sector_bytes = x.rows * (x.bytes_to_send(SECTOR) + rough_bytes);
        let sectors = self.device.partition_bytes().checked_div(sector_bytes);
        for columns in
            chunks(0..x.columns, sectors.map_or(x.columns, |sectors| SECTOR * sectors.max(1)))
        {
            let panel = x.read_panel(0..x.rows, columns.clone())?;
            let rough = is_rough.then(|| self.rounded(panel.tile)).transpose()?;
            let runs = columns.len().div_ceil(SECTOR);
            let multiply = |items: usize, product: Product| match &rough {
                Some(rough) => launch!(self, multiply_rough[items * runs](product, rough.tile)),
                None if x.columns == 1 => {
                    launch!(self, multiply_column[items](product, panel.tile))
                }
                None => launch!(self, multiply_block[items * runs](product, panel.tile)),
            };
            let row_bytes = out.bytes_to_send(columns.len())
                + factors.diagonal.map_or(0, |diagonal| diagonal.bytes_to_send(1));
            let extra_bytes = [row_bytes, (runs * SECTOR * size_of::<f32>()).div_ceil(CHUNK)];
            let pass = Pass { matrix, thirds: None, rows: 0..out.rows, extra_bytes };
            self.go_through(pass, |part| {
                let rows = part.first..part.end;
                let diagonal =
                    factors.diagonal.map(|diagonal| diagonal.read(rows.clone())).transpose()?;
                let sums =
                    Window::<f32>::scratch(&self.device, matrix.chunks(part), runs * SECTOR)?;
                out.edit(rows, columns.clone(), |out| {
                    let product = Product {
                        matrix: part,
                        diagonal: diagonal.as_ref().map_or_default(|window| window.tile),
                        chunks: sums.tile,
                        out,
                        alpha: factors.alpha,
                        beta: factors.beta,
                        sums_chunks: 0,
                    };
                    multiply(sums.tile.rows, Product { sums_chunks: 1, ..product })?;
                    multiply(out.rows, product)
                })
            })?;
        }
        Ok(())
    }
}

impl Gpu<'_> {
    /// Each value's upper 16 bits. Reading the block is nearly all that a product costs.
    fn rounded(&self, exact: Tile) -> Result<Window<u16>> {
        let padded = exact.columns.next_multiple_of(SECTOR);
        let mut rough = Window::scratch(&self.device, exact.rows, padded)?;
        launch!(self, round_tile[rough.tile.cells() / SECTOR](exact, rough.tile))?;
        rough.tile.columns = exact.columns;
        Ok(rough)
    }
}
