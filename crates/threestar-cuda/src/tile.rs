//! Matrices that may be larger than the device, and the parts of them that kernels see.

use std::ops::Range;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use faer::{Mat, MatRef};
use rayon::prelude::*;
use threestar::{Error, Result};

use crate::device::Device;
use crate::memory::Buffer;

/// Rows are padded to whole sectors of the device's memory.
pub(crate) const SECTOR: usize = 8;

/// Some rows and columns of a row-major matrix on the device. The default is one that is left out.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Tile {
    pub pointer: u64,
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
}

impl Tile {
    pub fn cells(self) -> usize {
        self.rows * self.columns
    }
}

/// A tile, and its memory if it has any of its own.
pub(crate) struct Window<T> {
    pub tile: Tile,
    buffer: Option<Buffer<T>>,
}

impl<T: Pod> Window<T> {
    fn owning(buffer: Buffer<T>, rows: usize, columns: usize, stride: usize) -> Self {
        Self { tile: Tile { pointer: buffer.pointer, rows, columns, stride }, buffer: Some(buffer) }
    }

    /// A matrix whose values are not set.
    pub fn scratch(device: &Rc<Device>, rows: usize, columns: usize) -> Result<Self> {
        Ok(Self::owning(device.buffer(rows * columns)?, rows, columns, columns.max(1)))
    }
}

impl Window<f32> {
    pub fn of(device: &Rc<Device>, matrix: MatRef<f64>) -> Result<Self> {
        let values: Vec<f32> =
            matrix.row_iter().flat_map(|row| row.iter().map(|&value| value as f32)).collect();
        Ok(Self::owning(
            device.upload(&values)?,
            matrix.nrows(),
            matrix.ncols(),
            matrix.ncols().max(1),
        ))
    }
}

impl Window<f64> {
    pub fn zeros(device: &Rc<Device>, rows: usize, columns: usize) -> Result<Self> {
        Ok(Self::owning(device.zeros(rows * columns)?, rows, columns, columns.max(1)))
    }

    pub fn download(self) -> Result<Mat<f64>> {
        let values = self.buffer.expect("a sum has its own memory").download()?;
        Ok(MatRef::from_row_major_slice(&values, self.tile.rows, self.tile.columns).to_owned())
    }
}

enum Home<T> {
    Device(Buffer<T>),
    Host(Vec<T>),
}

/// A row-major matrix, on the device if there was room. Its padding is finite.
pub struct Tall<T> {
    device: Rc<Device>,
    home: Home<T>,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    stride: usize,
}

impl<T: Pod + Send + Sync> Tall<T> {
    pub(crate) fn zeros(
        device: &Rc<Device>,
        rows: usize,
        columns: usize,
        stride: usize,
    ) -> Result<Self> {
        let length = rows * stride;
        let bytes = rows * stride * size_of::<T>();
        let home = match device.has_room(bytes) {
            true => Home::Device(device.zeros(length)?),
            false => Home::Host(
                bytemuck::try_zeroed_vec(length).map_err(|()| Error::OutOfMemory { bytes })?,
            ),
        };
        Ok(Self { device: device.clone(), home, rows, columns, stride })
    }

    pub(crate) fn from_values(
        device: &Rc<Device>,
        values: Vec<T>,
        columns: usize,
        stride: usize,
    ) -> Result<Self> {
        let rows = values.len() / stride;
        let home = device.keep(&values)?.map_or(Home::Host(values), Home::Device);
        Ok(Self { device: device.clone(), home, rows, columns, stride })
    }

    /// The bytes of the device that a window on to one row takes.
    pub(crate) fn bytes_to_send(&self, columns: usize) -> usize {
        match self.home {
            Home::Device(_) => 0,
            Home::Host(_) => self.padded(&(0..columns)).len() * size_of::<T>(),
        }
    }

    /// All rows at once if they are on the device, and otherwise a partition at a time.
    pub(crate) fn partitions(&self) -> impl Iterator<Item = Range<usize>> + use<T> {
        chunks(
            0..self.rows,
            self.device
                .partition_bytes()
                .checked_div(self.bytes_to_send(self.columns))
                .unwrap_or(self.rows),
        )
    }

    fn padded(&self, columns: &Range<usize>) -> Range<usize> {
        columns.start..self.stride.min(columns.end.next_multiple_of(SECTOR))
    }

    pub(crate) fn read(&self, rows: Range<usize>) -> Result<Window<T>> {
        self.read_panel(rows, 0..self.columns)
    }

    pub(crate) fn read_panel(
        &self,
        rows: Range<usize>,
        columns: Range<usize>,
    ) -> Result<Window<T>> {
        let padded = self.padded(&columns);
        let stride = self.stride;
        match &self.home {
            Home::Device(buffer) => {
                let pointer = buffer.at(rows.start * stride + columns.start);
                Ok(Window {
                    tile: Tile { pointer, rows: rows.len(), columns: columns.len(), stride },
                    buffer: None,
                })
            }
            Home::Host(values) => {
                let values = &values[rows.start * stride..rows.end * stride];
                let buffer = if padded.len() == stride {
                    self.device.upload(values)?
                } else {
                    let mut panel = bytemuck::zeroed_vec(rows.len() * padded.len());
                    let pairs = panel.par_chunks_mut(padded.len()).zip(values.par_chunks(stride));
                    pairs.for_each(|(out, row)| out.copy_from_slice(&row[padded.clone()]));
                    self.device.upload(&panel)?
                };
                Ok(Window::owning(buffer, rows.len(), columns.len(), padded.len()))
            }
        }
    }

    /// Lets `work` change a panel on the device.
    pub(crate) fn edit(
        &mut self,
        rows: Range<usize>,
        columns: Range<usize>,
        work: impl FnOnce(Tile) -> Result<()>,
    ) -> Result<()> {
        let window = self.read_panel(rows.clone(), columns.clone())?;
        let padded = self.padded(&columns);
        work(window.tile)?;
        if let (Home::Host(values), Some(buffer)) = (&mut self.home, window.buffer) {
            let panel = buffer.download()?;
            let places = values[rows.start * self.stride..].par_chunks_mut(self.stride);
            places
                .zip(panel.par_chunks(padded.len()))
                .for_each(|(out, row)| out[padded.clone()].copy_from_slice(row));
        }
        Ok(())
    }

    /// The rows, with their padding, and its stride.
    pub(crate) fn download(&self) -> Result<(Vec<T>, usize)> {
        match &self.home {
            Home::Device(buffer) => Ok((buffer.download()?, self.stride)),
            Home::Host(values) => Ok((values.clone(), self.stride)),
        }
    }
}

/// `all`, in pieces of at most `size`, or of one.
pub(crate) fn chunks(all: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let size = size.max(1);
    let end = all.end;
    all.step_by(size).map(move |start| start..end.min(start + size))
}
