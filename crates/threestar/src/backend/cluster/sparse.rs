//! Sparse matrices in shards, and rearranging them.

use std::cell::OnceCell;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::blocks::Block;
use super::products::Tiles;
use super::task::{Place, Work};
use super::value::{Holdable, Value};
use super::{Cluster, Sharded};
use crate::backend::{Factors, Products, Shape, cpu};
use crate::base::{Key, Result, offsets};

/// A sparse matrix on the workers.
#[derive(Debug, Clone)]
pub struct Sparse {
    pub(super) shards: Sharded,
    pub(super) shape: (usize, usize),
    pub(super) symmetric: bool,
    pub(super) tiles: Rc<OnceCell<Tiles>>,
}

impl Sparse {
    pub(super) fn new(shards: Sharded, shape: (usize, usize), symmetric: bool) -> Self {
        Self { shards, shape, symmetric, tiles: Rc::default() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    Scale(Vec<f32>, Vec<f32>),
    RowSums(i32),
    Filled,
    Transpose,
    /// With where each row's entries start, among those that are not zero.
    Shuffle(Vec<usize>, Key),
    /// With each row's and each column's new number.
    Select(Vec<Option<u32>>, Vec<Option<u32>>),
    /// A matrix of this shape from cells. Those in one place are added, or else the largest is kept.
    Collect {
        shape: (usize, usize),
        adds: bool,
    },
}

/// A list with the (row, column, value) `cells` for each shard.
pub(super) fn outbox(place: Place, cells: impl Iterator<Item = (u32, u32, f32)>) -> Value {
    let mut boxes = vec![Vec::new(); place.shards];
    for cell in cells {
        boxes[cell.0 as usize % place.shards].push(cell);
    }
    Value::list_of(boxes.into_iter().map(Holdable::hold))
}

impl Task {
    pub fn run(self, Work { cpu, place, inputs }: Work) -> Result<Value> {
        if let Self::Collect { shape, adds } = self {
            let boxes = inputs.iter().map(|input| input.cells()).collect::<Result<Vec<_>>>()?;
            return Ok(collect(&boxes, shape, adds)?.hold());
        }
        let matrix = inputs[0].sparse()?;
        let cells = |row: usize| matrix.row(row).map(move |(column, value)| (row, column, value));
        let rows = place.rows(0..matrix.pattern.height());
        match self {
            Self::Scale(rows, columns) => Ok(cpu.scale(matrix, &rows, &columns)?.hold()),
            Self::RowSums(power) => Value::of(&place.own(&cpu.row_sums(matrix, power)?)),
            Self::Filled => Value::of(&place.own(&matrix.filled())),
            Self::Transpose => Ok(outbox(
                place,
                rows.flat_map(cells).map(|(row, column, value)| (column as u32, row as u32, value)),
            )),
            Self::Select(new_rows, new_columns) => {
                let kept = rows.flat_map(cells).filter_map(|(row, column, value)| {
                    Some((new_rows[row]?, new_columns[column]?, value))
                });
                Ok(outbox(place, kept))
            }
            Self::Shuffle(starts, key) => {
                const STEP: usize = 32;
                let (total, row_from) = (starts[starts.len() - 1], |row: usize, entry: usize| {
                    (row..).find(|row| starts[row + 1] > entry).unwrap_or(row)
                });
                let signposts = Vec::from_iter((0..total).step_by(STEP).scan(0, |row, entry| {
                    Some(row_from(*row, entry)).inspect(|found| *row = *found)
                }));
                let permuted = key.permuted(total);
                let filled =
                    rows.flat_map(|row| cells(row).filter(|cell| cell.2 != 0.0).zip(starts[row]..));
                let dealt = filled.map(|((_, column, value), entry)| {
                    let entry = permuted(entry);
                    (row_from(signposts[entry / STEP], entry) as u32, column as u32, value)
                });
                Ok(outbox(place, dealt))
            }
            Self::Collect { .. } => unreachable!("it has no matrix"),
        }
    }
}

fn collect(
    boxes: &[&Vec<(u32, u32, f32)>],
    (height, width): (usize, usize),
    adds: bool,
) -> Result<cpu::Sparse> {
    let cells = || boxes.iter().copied().flatten();
    let mut lengths = vec![0; height];
    for cell in cells() {
        lengths[cell.0 as usize] += 1;
    }
    let starts = offsets(lengths);
    let mut next = starts.clone();
    let mut entries = cpu::Buffer::zeroed(starts[height])?;
    for &(row, column, value) in cells() {
        entries[next[row as usize]] = cpu::packed(column, value);
        next[row as usize] += 1;
    }
    cpu::Sparse::from_packed(
        &mut entries,
        &starts,
        width,
        |a, b| if adds { a + b } else { a.max(b) },
    )
}

impl Cluster<'_> {
    /// The matrix of the cells in `outboxes`.
    pub(super) fn rearranged(
        &self,
        outboxes: &Sharded,
        shape: (usize, usize),
        adds: bool,
    ) -> Result<Sparse> {
        Ok(Sparse::new(
            self.exchange(outboxes, self.shards, Task::Collect { shape, adds })?,
            shape,
            false,
        ))
    }
}

impl Shape for Sparse {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }
}

impl Products for Cluster<'_> {
    type Sparse = Sparse;

    fn transpose(&self, matrix: &Sparse) -> Result<Sparse> {
        if matrix.symmetric {
            return Ok(matrix.clone());
        }
        self.rearranged(
            &self.map(Task::Transpose, &[&matrix.shards])?,
            (matrix.shape.1, matrix.shape.0),
            true,
        )
    }

    fn scale(&self, matrix: &Sparse, rows: &[f32], columns: &[f32]) -> Result<Sparse> {
        let shards = self.map(Task::Scale(rows.into(), columns.into()), &[&matrix.shards])?;
        Ok(Sparse::new(shards, matrix.shape, matrix.symmetric && rows == columns))
    }

    fn shuffle(&self, matrix: &Sparse, key: Key) -> Result<Sparse> {
        let starts = offsets(self.ask_rows(Task::Filled, &[&matrix.shards])?);
        self.rearranged(
            &self.map(Task::Shuffle(starts, key), &[&matrix.shards])?,
            matrix.shape,
            false,
        )
    }

    fn select(&self, matrix: &Sparse, rows: &[u32], columns: &[u32]) -> Result<Sparse> {
        let task = Task::Select(
            cpu::positions(rows, matrix.shape.0),
            cpu::positions(columns, matrix.shape.1),
        );
        self.rearranged(&self.map(task, &[&matrix.shards])?, (rows.len(), columns.len()), true)
    }

    fn row_sums(&self, matrix: &Sparse, power: i32) -> Result<Vec<f32>> {
        self.ask_rows(Task::RowSums(power), &[&matrix.shards])
    }

    fn product(
        &self,
        matrix: &Sparse,
        x: &Block,
        out: &mut Block,
        factors: Factors<Block>,
    ) -> Result<()> {
        super::products::product(self, matrix, x, out, factors)
    }
}
