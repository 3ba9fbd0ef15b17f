//! Sparse matrices in compressed rows.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::Cpu;
use super::block::{Block, CHUNK};
use super::buffer::Buffer;
use crate::backend::{Factors, Products, Shape};
use crate::base::{Key, Pattern, Result, Tally, offsets, split_rows};

/// A sparse matrix, whose storage its scaled and transposed forms share where they can.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Sparse {
    pub(crate) pattern: Arc<Pattern>,
    pub(crate) values: Arc<Buffer<f32>>,
    pub(crate) symmetric: bool,
    /// The last rounded copy of a block that it multiplied. Fresh pages for the next would cost as much as the rounding.
    #[serde(skip)]
    pub(super) room: Arc<Mutex<Option<Block>>>,
}

impl Sparse {
    pub(crate) fn new(pattern: Arc<Pattern>, values: Buffer<f32>, symmetric: bool) -> Self {
        Self { pattern, values: values.into(), symmetric, room: Arc::default() }
    }

    /// A matrix whose values `fill` writes, given each row's number.
    pub(crate) fn from_rows(
        pattern: Arc<Pattern>,
        symmetric: bool,
        fill: impl Fn(usize, &mut [f32]) + Sync,
    ) -> Result<Self> {
        let mut values = Buffer::zeroed(pattern.columns.len())?;
        fill_rows(&mut values, &pattern.offsets, fill);
        Ok(Self::new(pattern, values, symmetric))
    }

    /// A matrix whose rows `fill` adds up, given each one's number and a `scratch` of its own.
    pub(crate) fn tallied<Scratch>(
        (height, width): (usize, usize),
        scratch: impl Fn() -> Scratch + Send + Sync,
        fill: impl Fn(&mut Scratch, usize, &mut Tally) + Sync,
    ) -> Result<Self> {
        let firsts = (0..height).into_par_iter().step_by(CHUNK / 8);
        let room = || (scratch(), Tally::new(width));
        let chunks = firsts.map_init(room, |(scratch, tally), first| {
            let mut lengths = Vec::new();
            let mut entries = Vec::new();
            for row in first..(first + CHUNK / 8).min(height) {
                fill(scratch, row, tally);
                tally.sort();
                let before = entries.len();
                entries.extend(tally.entries().map(|(column, sum)| packed(column as u32, sum)));
                lengths.push(entries.len() - before);
                tally.clear();
            }
            (lengths, entries)
        });
        let (lengths, entries): (Vec<Vec<_>>, Vec<Vec<_>>) = chunks.unzip();
        let starts = offsets(lengths.into_iter().flatten());
        Self::from_runs(&entries.concat(), &starts, starts.clone(), width)
    }

    /// A matrix from the [`packed`] entries of each row, in any order. Those in one column are merged.
    pub(crate) fn from_packed(
        entries: &mut [u64],
        starts: &[usize],
        width: usize,
        merge: impl Fn(f32, f32) -> f32 + Sync,
    ) -> Result<Self> {
        let chunks = split_rows(entries, starts, CHUNK).into_par_iter().enumerate();
        let lengths = chunks.map(|(chunk, entries)| {
            let starts = &starts[chunk * CHUNK..starts.len().min((chunk + 1) * CHUNK + 1)];
            let tidy = |ends: &[usize]| {
                let row = &mut entries[ends[0] - starts[0]..ends[1] - starts[0]];
                let mut last = 0;
                row.sort_unstable();
                for at in 1..row.len() {
                    let (column, value) = unpacked(row[at]);
                    let (before, earlier) = unpacked(row[last]);
                    last += usize::from(column != before);
                    row[last] = packed(
                        column,
                        if column == before { merge(earlier, value) } else { value },
                    );
                }
                row.len().min(last + 1)
            };
            starts.windows(2).map(tidy).collect::<Vec<_>>()
        });
        let offsets = offsets(lengths.collect::<Vec<_>>().into_iter().flatten());
        Self::from_runs(entries, starts, offsets, width)
    }

    /// A matrix with these `offsets`, whose rows are the [`packed`] entries from `starts` on.
    fn from_runs(
        entries: &[u64],
        starts: &[usize],
        offsets: Vec<usize>,
        width: usize,
    ) -> Result<Self> {
        let mut columns = vec![0; offsets[starts.len() - 1]];
        fill_rows(&mut columns, &offsets, |row, out| {
            for (out, &entry) in out.iter_mut().zip(&entries[starts[row]..]) {
                *out = unpacked(entry).0;
            }
        });
        Self::from_rows(Arc::new(Pattern { offsets, columns, width }), false, |row, out| {
            for (out, &entry) in out.iter_mut().zip(&entries[starts[row]..]) {
                *out = unpacked(entry).1;
            }
        })
    }

    /// Where each row starts, the entries' columns, and their values.
    pub fn arrays(&self) -> (&[usize], &[u32], &[f32]) {
        (&self.pattern.offsets, &self.pattern.columns, &self.values)
    }

    /// Whether it is known to be its own transpose.
    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    /// Each row's number of entries that are not zero.
    pub(crate) fn filled(&self) -> Vec<usize> {
        let rows = (0..self.pattern.height()).into_par_iter().with_min_len(CHUNK);
        rows.map(|row| {
            self.values[self.pattern.span(row)].iter().filter(|&&value| value != 0.0).count()
        })
        .collect()
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = (usize, f32)> + Clone + '_ {
        let values = &self.values[self.pattern.span(row)];
        self.pattern.row(row).iter().zip(values).map(|(&column, &value)| (column as usize, value))
    }
}

/// Has `fill` write the entries of each row, given its number.
fn fill_rows<T: Send>(entries: &mut [T], offsets: &[usize], fill: impl Fn(usize, &mut [T]) + Sync) {
    split_rows(entries, offsets, CHUNK).into_par_iter().enumerate().for_each(|(chunk, entries)| {
        let first = chunk * CHUNK;
        let base = offsets[chunk * CHUNK];
        for row in first..(first + CHUNK).min(offsets.len() - 1) {
            fill(row, &mut entries[offsets[row] - base..offsets[row + 1] - base]);
        }
    });
}

/// For each number below `count`, its place among the `chosen`.
pub(crate) fn positions(chosen: &[u32], count: usize) -> Vec<Option<u32>> {
    let mut positions = vec![None; count];
    chosen
        .iter()
        .zip(0..)
        .for_each(|(&number, position)| positions[number as usize] = Some(position));
    positions
}

/// An entry as a number that sorts by its column.
#[inline]
pub(crate) fn packed(column: u32, value: f32) -> u64 {
    u64::from(column) << 32 | u64::from(value.to_bits())
}

#[inline]
fn unpacked(entry: u64) -> (u32, f32) {
    ((entry >> 32) as u32, f32::from_bits(entry as u32))
}

impl Shape for Sparse {
    fn shape(&self) -> (usize, usize) {
        (self.pattern.height(), self.pattern.width)
    }
}

impl Products for Cpu<'_> {
    type Sparse = Sparse;

    fn transpose(&self, matrix: &Sparse) -> Result<Sparse> {
        if matrix.symmetric {
            return Ok(matrix.clone());
        }
        self.observer.proceed()?;
        // Each thread takes some rows, and has its own stretch of each column.
        let pattern = &*matrix.pattern;
        let total = matrix.values.len();
        let pieces = rayon::current_num_threads().min(total / pattern.width.max(1 << 15)).max(1);
        let rows = |piece: usize| {
            let first = |piece: usize| {
                if piece == pieces {
                    pattern.height()
                } else {
                    pattern.offsets.partition_point(|&start| start < total * piece / pieces)
                }
            };
            first(piece)..first(piece + 1)
        };
        let lengths = (0..pieces).into_par_iter().map(|piece| {
            let rows = rows(piece);
            let mut lengths = vec![0; pattern.width];
            pattern.columns[pattern.offsets[rows.start]..pattern.offsets[rows.end]]
                .iter()
                .for_each(|&column| lengths[column as usize] += 1);
            lengths
        });
        let (mut places, mut starts, mut next): (Vec<Vec<usize>>, _, _) =
            (lengths.collect(), vec![0], 0);
        for column in 0..pattern.width {
            places.iter_mut().for_each(|own| next += std::mem::replace(&mut own[column], next));
            starts.push(next);
        }
        let mut entries = Buffer::<u64>::zeroed(total)?;
        let shared = entries.shared();
        places.into_par_iter().enumerate().for_each(|(piece, mut places)| {
            for row in rows(piece) {
                for (column, value) in matrix.row(row) {
                    shared[places[column]].store(packed(row as u32, value), Ordering::Relaxed);
                    places[column] += 1;
                }
            }
        });
        Sparse::from_runs(&entries, &starts, starts.clone(), pattern.height())
    }

    fn scale(&self, matrix: &Sparse, rows: &[f32], columns: &[f32]) -> Result<Sparse> {
        self.observer.proceed()?;
        Sparse::from_rows(
            matrix.pattern.clone(),
            matrix.symmetric && rows == columns,
            |row, out| {
                for (out, (column, value)) in out.iter_mut().zip(matrix.row(row)) {
                    *out = value * (rows[row] * columns[column]);
                }
            },
        )
    }

    fn shuffle(&self, matrix: &Sparse, key: Key) -> Result<Sparse> {
        self.observer.proceed()?;
        let starts = offsets(matrix.filled());
        let height = starts.len() - 1;
        let total = starts[starts.len() - 1];
        let mut dealt = Buffer::<u64>::zeroed(total)?;
        let permuted = key.permuted(total);
        let places = dealt.shared();
        (0..height).into_par_iter().with_min_len(CHUNK).for_each(|row| {
            for ((column, value), place) in
                matrix.row(row).filter(|entry| entry.1 != 0.0).zip(starts[row]..)
            {
                places[permuted(place)].store(packed(column as u32, value), Ordering::Relaxed);
            }
        });
        Sparse::from_packed(&mut dealt, &starts, matrix.pattern.width, f32::max)
    }

    fn select(&self, matrix: &Sparse, rows: &[u32], columns: &[u32]) -> Result<Sparse> {
        self.observer.proceed()?;
        let positions = positions(columns, matrix.pattern.width);
        let kept = |row: u32| {
            matrix.row(row as usize).filter_map(|(column, value)| Some((positions[column]?, value)))
        };
        let lengths: Vec<usize> = rows.par_iter().map(|&row| kept(row).count()).collect();
        let pattern = Pattern {
            offsets: offsets(lengths),
            columns: rows.par_iter().flat_map_iter(|&row| kept(row).map(|entry| entry.0)).collect(),
            width: columns.len(),
        };
        Sparse::from_rows(Arc::new(pattern), false, |row, out| {
            out.iter_mut().zip(kept(rows[row])).for_each(|(out, entry)| *out = entry.1);
        })
    }

    fn row_sums(&self, matrix: &Sparse, power: i32) -> Result<Vec<f32>> {
        let rows = (0..matrix.pattern.height()).into_par_iter().with_min_len(CHUNK);
        let square = |value: f64| value * value;
        let sum = |row: usize| {
            let values =
                matrix.values[matrix.pattern.span(row)].iter().map(|&value| f64::from(value));
            // Sums that may be reordered are vectorised.
            match power {
                1 => values.fold(0.0, f64::algebraic_add),
                2 => values.map(square).fold(0.0, f64::algebraic_add),
                4 => values.map(square).map(square).fold(0.0, f64::algebraic_add),
                _ => values.map(|value| value.powi(power)).sum(),
            }
        };
        Ok(rows.map(|row| sum(row) as f32).collect())
    }

    fn product(
        &self,
        matrix: &Sparse,
        x: &Block,
        out: &mut Block,
        factors: Factors<Block>,
    ) -> Result<()> {
        self.whole_product(matrix, x, out, &factors)
    }
}
