//! Sparse matrices. The host arranges each, and the device gets it when it is first used.

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use threestar::Result;
use threestar::backend::{Shape, cpu};

use crate::Gpu;
use crate::memory::Buffer;

/// A long row is divided among threads or warps in chunks of so many entries.
pub(crate) const CHUNK: usize = 256;

/// The device's copy of one of the host's arrays, once it has been wanted and if there was room.
pub(crate) type Mirror<T> = Rc<OnceCell<Option<Buffer<T>>>>;

/// A sparse matrix. Its scaled forms share its pattern.
#[derive(Clone)]
pub struct Sparse {
    pub(crate) host: cpu::Sparse,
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

    /// The number of chunks that end among the entries of `rows`.
    pub(crate) fn chunks(&self, rows: Rows) -> usize {
        let entries = self.entries(rows.first..rows.end);
        entries.end / CHUNK - entries.start / CHUNK
    }

    /// The number of pieces of work: those chunks, and the rest of each row.
    pub(crate) fn pieces(&self, rows: Rows) -> usize {
        self.chunks(rows) + rows.end - rows.first
    }

    /// The same pattern, with the values of `host`.
    pub(crate) fn with_values(&self, host: cpu::Sparse) -> Self {
        Self { host, values: Rc::default(), ..self.clone() }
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
