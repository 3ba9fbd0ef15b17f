//! Sparse counts on the device, and sums in fixed point.

use std::rc::Rc;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use threestar::Result;
use threestar::backend::{Counts, RowFiller};

use crate::device::Device;
use crate::memory::Buffer;
use crate::{Gpu, launch};

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Count {
    community: u32,
    count: f32,
}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Head {
    start: usize,
    length: u32,
    explained: f32,
}

/// Each node's counts. Any node's may be read at any time, so they are always on the device.
pub struct DeviceCounts {
    pub(crate) k: usize,
    /// Their sum is no more than this.
    pub(crate) total: f64,
    heads: Buffer<Head>,
    entries: Buffer<Count>,
}

/// `Counts` in a kernel.
pub(crate) type CountsArgument = [u64; 3];

impl DeviceCounts {
    pub(crate) fn upload(
        device: &Rc<Device>,
        rows: usize,
        k: usize,
        fill: &RowFiller,
    ) -> Result<Self> {
        const ROWS_PER_TASK: usize = 4096;
        let mut heads: Vec<Head> = bytemuck::zeroed_vec(rows);
        let parts = heads.par_chunks_mut(ROWS_PER_TASK).enumerate().map(|(task, heads)| {
            let mut entries = Vec::new();
            let mut own = Vec::new();
            for (head, row) in heads.iter_mut().zip(task * ROWS_PER_TASK..) {
                fill(row, &mut own);
                head.length = own.len() as u32;
                head.explained = own.iter().map(|entry| entry.1).sum();
                own.sort_unstable_by_key(|entry| entry.0);
                entries.extend(own.drain(..).map(|(community, count)| Count { community, count }));
            }
            entries
        });
        let entries = parts.collect::<Vec<_>>().concat();
        let mut start = 0;
        let mut total = 0.0;
        for head in &mut heads {
            head.start = start;
            start += head.length as usize;
            total += f64::from(head.explained);
        }
        Ok(Self { k, total, heads: device.upload(&heads)?, entries: device.upload(&entries)? })
    }

    pub(crate) fn download(&self) -> Result<(Counts, Vec<f32>)> {
        let heads = self.heads.download()?;
        let entries = self.entries.download()?;
        let counts = Counts::from_rows(heads.len(), self.k, |node, row| {
            let own = &entries[heads[node].start..][..heads[node].length as usize];
            row.extend(own.iter().map(|entry| (entry.community, entry.count)));
        });
        Ok((counts, heads.par_iter().map(|head| head.explained).collect()))
    }

    pub(crate) fn rows(&self) -> usize {
        self.heads.length
    }

    pub(crate) fn argument(&self) -> CountsArgument {
        [self.heads.pointer, self.entries.pointer, self.rows() as u64]
    }
}

/// `Writer` in a kernel.
type Writer = [u64; 3];

/// Counts that kernels are writing.
pub(crate) struct Draft {
    counts: DeviceCounts,
    /// The entries that have been reserved, on the device and here.
    counter: Buffer<usize>,
    used: usize,
}

impl Draft {
    /// Every row starts empty.
    pub fn new(device: &Rc<Device>, rows: usize, k: usize, total: f64) -> Result<Self> {
        let counts =
            DeviceCounts { k, total, heads: device.zeros(rows)?, entries: device.buffer(0)? };
        Ok(Self { counts, counter: device.zeros(1)?, used: 0 })
    }

    /// Writes some rows: one kernel is to `reserve` their room, and another to `fill` it.
    pub fn write(
        &mut self,
        reserve: impl FnOnce(Writer) -> Result<()>,
        fill: impl FnOnce(Writer) -> Result<()>,
    ) -> Result<()> {
        let DeviceCounts { heads, entries, .. } = &mut self.counts;
        reserve([heads.pointer, entries.pointer, self.counter.pointer])?;
        // Rows that come in several parts get room to spare, so that they are seldom copied.
        let spare = self.used / 4;
        self.used = self.counter.download()?[0];
        if self.used > entries.length {
            *entries = entries.resized(self.used + spare)?;
        }
        fill([heads.pointer, entries.pointer, self.counter.pointer])
    }

    pub fn finish(mut self) -> DeviceCounts {
        self.counts.entries.length = self.used;
        self.counts
    }
}

/// `Sums` in a kernel.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sums {
    cells: u64,
    copies: usize,
    scale: f64,
}

/// What takes amounts to fixed point. It leaves room for sums of 500 times `total`, which a log-likelihood stays below.
pub(crate) fn fixed_point(total: f64) -> f64 {
    2f64.powi(54) / total.max(1e-30)
}

impl Gpu<'_> {
    /// The `count` sums that `add` makes, of amounts whose whole is about `total`.
    pub(crate) fn sums(
        &self,
        count: usize,
        total: f64,
        add: impl FnOnce(Sums) -> Result<()>,
    ) -> Result<Vec<f64>> {
        let copies = (self.device.tile_bytes() / 32 / count.max(1)).clamp(1, 1024);
        let cells = self.device.zeros::<u64>(count * copies)?;
        let out = self.device.buffer(count)?;
        let sums = Sums { cells: cells.pointer, copies, scale: fixed_point(total) };
        add(sums)?;
        launch!(self, fold_sums[warps: count](sums, out.pointer))?;
        out.download()
    }
}
