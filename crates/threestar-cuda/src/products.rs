//! Sparse matrices. The host arranges each, and the device gets it when it is first used.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use threestar::Result;
use threestar::backend::{Factors, Key, Products, Shape, cpu};

use crate::blocks::Block;
use crate::memory::Buffer;
use crate::tile::{SECTOR, Tile, chunks};
use crate::{Gpu, launch};

/// The device's copy of one of the host's arrays, once it has been wanted and if there was room.
pub(crate) type Mirror<T> = Rc<OnceCell<Option<Buffer<T>>>>;

/// A sparse matrix. Its scaled forms share its pattern.
#[derive(Clone)]
pub struct Sparse {
    host: cpu::Sparse,
    offsets: Mirror<usize>,
    columns: Mirror<u32>,
    values: Mirror<f32>,
}

impl From<cpu::Sparse> for Sparse {
    fn from(host: cpu::Sparse) -> Self {
        Self { host, offsets: Rc::default(), columns: Rc::default(), values: Rc::default() }
    }
}

/// Some rows of a sparse matrix on the device.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Rows {
    offsets: u64,
    columns: u64,
    thirds: u64,
    values: u64,
    base: usize,
    pub first: usize,
    pub end: usize,
}

/// A sparse matrix to go through, with what goes along with its rows and entries.
pub(crate) struct Pass<'a> {
    pub matrix: &'a Sparse,
    pub thirds: Option<(&'a [u32], &'a Mirror<u32>)>,
    pub rows: Range<usize>,
    /// The bytes of the device that the work needs for each row, and for each entry.
    pub extra_bytes: [usize; 2],
}

impl Sparse {
    pub(crate) fn entries(&self, rows: Range<usize>) -> Range<usize> {
        self.host.arrays().0[rows.start]..self.host.arrays().0[rows.end]
    }
}

impl Gpu<'_> {
    fn copy_of<'c, T: Pod>(
        &self,
        values: &[T],
        copy: &'c Mirror<T>,
    ) -> Result<Option<&'c Buffer<T>>> {
        if copy.get().is_none() {
            copy.set(self.device.keep(values)?).ok();
        }
        Ok(copy.get().and_then(Option::as_ref))
    }

    /// The address of `values[range]` on the device, and any memory that holds it there.
    fn locate<T: Pod>(
        &self,
        values: &[T],
        copy: &Mirror<T>,
        range: Range<usize>,
    ) -> Result<(u64, Option<Buffer<T>>)> {
        match self.copy_of(values, copy)? {
            Some(buffer) => Ok((buffer.at(range.start), None)),
            None => self.device.upload(&values[range]).map(|buffer| (buffer.pointer, Some(buffer))),
        }
    }

    /// Calls `work` with each partition of the rows. There is one, if all is on the device.
    pub(crate) fn go_through(
        &self,
        pass: Pass,
        mut work: impl FnMut(Rows) -> Result<()>,
    ) -> Result<()> {
        let Pass { matrix, thirds, rows, extra_bytes: [row_bytes, entry_bytes] } = pass;
        let (offsets, columns, values) = matrix.host.arrays();
        let are_absent = [
            self.copy_of(offsets, &matrix.offsets)?.is_none(),
            self.copy_of(columns, &matrix.columns)?.is_none(),
            self.copy_of(values, &matrix.values)?.is_none(),
            thirds
                .map(|(thirds, copy)| self.copy_of(thirds, copy))
                .transpose()?
                .is_some_and(|copy| copy.is_none()),
        ];
        let row_bytes = row_bytes + size_of::<usize>() * usize::from(are_absent[0]);
        let entry_bytes = entry_bytes
            + size_of::<u32>() * are_absent[1..].iter().filter(|&&absent| absent).count();
        let mut first = rows.start;
        while first < rows.end {
            let bytes = |end: usize| {
                (end - first) * row_bytes + (offsets[end] - offsets[first]) * entry_bytes
            };
            let mut end = rows.end;
            let room = self.device.partition_bytes();
            while end > first + 1 && bytes(end) > room {
                end = first
                    + ((end - first) as f64 * (room as f64 / bytes(end) as f64).min(0.9)).max(1.0)
                        as usize;
            }
            let entries = offsets[first]..offsets[end];
            let starts = self.locate(offsets, &matrix.offsets, first..end + 1)?;
            let own = (
                self.locate(columns, &matrix.columns, entries.clone())?,
                self.locate(values, &matrix.values, entries.clone())?,
            );
            let thirds = thirds
                .map(|(thirds, copy)| self.locate(thirds, copy, entries.clone()))
                .transpose()?;
            work(Rows {
                offsets: starts.0.wrapping_sub((first * size_of::<usize>()) as u64),
                columns: own.0.0,
                thirds: thirds.as_ref().map_or(0, |thirds| thirds.0),
                values: own.1.0,
                base: entries.start,
                first,
                end,
            })?;
            first = end;
        }
        Ok(())
    }
}

impl Shape for Sparse {
    fn shape(&self) -> (usize, usize) {
        self.host.shape()
    }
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
        Ok(Sparse {
            host: self.cpu.scale(&matrix.host, rows, columns)?,
            values: Rc::default(),
            ..matrix.clone()
        })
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
        let sectors = self.device.partition_bytes().checked_div(x.rows * x.bytes_to_send(SECTOR));
        for columns in
            chunks(0..x.columns, sectors.map_or(x.columns, |sectors| SECTOR * sectors.max(1)))
        {
            let panel = x.read_panel(0..x.rows, columns.clone())?;
            let others = factors.diagonal.map_or(0, |diagonal| diagonal.bytes_to_send(1));
            let pass = Pass {
                matrix,
                thirds: None,
                rows: 0..out.rows,
                extra_bytes: [out.bytes_to_send(columns.len()) + others, 0],
            };
            self.go_through(pass, |part| {
                let rows = part.first..part.end;
                let window =
                    factors.diagonal.map(|diagonal| diagonal.read(rows.clone())).transpose()?;
                let diagonal = window.as_ref().map_or(Tile::default(), |window| window.tile);
                let threads = rows.len() * columns.len().div_ceil(4);
                out.edit(rows, columns.clone(), |out| {
                    launch!(
                        self,
                        sparse_product[threads](
                            part,
                            panel.tile,
                            diagonal,
                            out,
                            factors.alpha,
                            factors.beta
                        )
                    )
                })
            })?;
        }
        Ok(())
    }
}
