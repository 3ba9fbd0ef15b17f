//! Tall blocks in shards.

use std::borrow::Cow;
use std::ops::Range;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::task::Work;
use super::value::{Holdable, Small, Value};
use super::{Cluster, Sharded};
use crate::backend::{Algebra, Blocks, Sampling, Shape, cpu};
use crate::base::{Key, Result};

/// A block on the workers, or a sample, which the solver goes over many times and which stays here.
#[derive(Debug)]
pub struct Block {
    pub(super) rows: usize,
    pub(super) columns: usize,
    pub(super) shards: Sharded,
    here: Option<cpu::Block>,
}

impl Block {
    pub(super) fn new(rows: usize, columns: usize, shards: Sharded) -> Self {
        Self { rows, columns, shards, here: None }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    /// Zeros, or random values.
    New(usize, usize, Option<Key>),
    /// Rows of this length, one after another.
    Unpack(usize, Vec<f32>),
    Gather(Vec<usize>),
    Join,
    Cross,
    Gram,
    Transform(Small),
    Squares,
    FirstColumn,
    Contract(Range<usize>, Small),
}

impl Task {
    pub fn run(self, Work { cpu, place, inputs }: Work) -> Result<Value> {
        let blocks = inputs.iter().map(|input| input.block()).collect::<Result<Vec<_>>>()?;
        let answer = |matrix: Mat<f64>| Value::of(&Small::of(matrix.as_ref()));
        match self {
            Self::New(rows, columns, None) => Ok(cpu.zeros(place.below(rows), columns)?.hold()),
            Self::New(rows, columns, Some(key)) => {
                let fill = |own: usize, values: &mut [f32]| {
                    key.child(own * place.shards + place.shard).fill(values)
                };
                Ok(cpu::Block::from_rows(place.below(rows), columns, fill)?.hold())
            }
            Self::Unpack(columns, values) => Ok(cpu
                .upload(MatRef::from_row_major_slice(&values, values.len() / columns, columns))?
                .hold()),
            Self::Gather(rows) => answer(cpu.gather(blocks[0], &rows)?),
            Self::Join => Ok(cpu.join(&blocks)?.hold()),
            Self::Cross => answer(cpu.cross(blocks[0], blocks[1])?),
            Self::Gram => answer(cpu.gram(blocks[0], blocks.get(1).copied())?),
            Self::Transform(matrix) => {
                let mut block = cpu.join(&blocks)?;
                cpu.transform(&mut block, matrix.view()).map(|()| block.hold())
            }
            Self::Squares => Value::of(&blocks[0].squares()),
            Self::FirstColumn => Value::of(&blocks[0].first_column()),
            Self::Contract(rows, vectors) => answer(cpu.contract_views(
                &blocks,
                place.below(rows.start)..place.below(rows.end),
                vectors.view(),
            )?),
        }
    }
}

impl Cluster<'_> {
    pub(super) fn shards_of<'b>(&self, block: &'b Block) -> Result<Cow<'b, Sharded>> {
        Ok(match &block.here {
            Some(here) => Cow::Owned(self.upload(here.view(0..here.rows))?.shards),
            None => Cow::Borrowed(&block.shards),
        })
    }

    pub(super) fn map_blocks<'b>(
        &self,
        task: impl Into<super::Task> + Clone,
        blocks: impl IntoIterator<Item = &'b Block>,
    ) -> Result<Sharded> {
        let inputs =
            blocks.into_iter().map(|block| self.shards_of(block)).collect::<Result<Vec<_>>>()?;
        self.map(task, &Vec::from_iter(inputs.iter().map(Cow::as_ref)))
    }

    fn sum<'b>(&self, task: Task, blocks: impl IntoIterator<Item = &'b Block>) -> Result<Mat<f64>> {
        self.collect(&self.map_blocks(task, blocks)?).map(Small::sum)
    }
}

impl Shape for Block {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }
}

impl Blocks for Cluster<'_> {
    type Block = Block;

    fn block(&self, rows: usize, columns: usize, random: Option<Key>) -> Result<Block> {
        Ok(Block::new(rows, columns, self.map(Task::New(rows, columns, random), &[])?))
    }

    fn upload(&self, values: MatRef<f32>) -> Result<Block> {
        let (rows, columns) = values.shape();
        let shards = self.each(|shard| {
            let own =
                self.place(shard).rows(0..rows).flat_map(|row| values.row(row).iter().copied());
            self.submit(shard, Task::Unpack(columns, own.collect()), &[])
        })?;
        Ok(Block::new(rows, columns, shards))
    }

    fn gather(&self, block: &Block, rows: &[usize]) -> Result<Mat<f64>> {
        if let Some(here) = &block.here {
            return self.cpu.gather(here, rows);
        }
        let mut wanted = vec![Vec::new(); self.shards];
        let mut ask_for = |row: usize| {
            wanted[row % self.shards].push(row / self.shards);
            wanted[row % self.shards].len() - 1
        };
        let places = Vec::from_iter(rows.iter().map(|&row| ask_for(row)));
        let parts = self.each(|shard| {
            self.submit(shard, Task::Gather(wanted[shard].clone()), &[&block.shards[shard]])
        })?;
        let parts = self.collect::<Small>(&parts)?;
        Ok(Mat::from_fn(rows.len(), block.columns, |i, j| {
            parts[rows[i] % self.shards].view()[(places[i], j)]
        }))
    }

    fn join(&self, blocks: &[&Block]) -> Result<Block> {
        let columns = blocks.iter().map(|block| block.columns).sum();
        Ok(Block::new(
            blocks[0].rows,
            columns,
            self.map_blocks(Task::Join, blocks.iter().copied())?,
        ))
    }

    fn cross(&self, a: &Block, b: &Block) -> Result<Mat<f64>> {
        self.sum(Task::Cross, [a, b])
    }

    fn gram(&self, a: &Block, weights: Option<&Block>) -> Result<Mat<f64>> {
        self.sum(Task::Gram, [a].into_iter().chain(weights))
    }

    fn transform(&self, block: &mut Block, matrix: MatRef<f64>) -> Result<()> {
        *block = Block::new(
            block.rows,
            matrix.ncols(),
            self.map_blocks(Task::Transform(Small::of(matrix)), [&*block])?,
        );
        Ok(())
    }

    fn sample(&self, block: &Block, weights: &Block, sampling: Sampling) -> Result<Block> {
        let squares = self.ask_rows(Task::Squares, &[&*self.shards_of(block)?])?;
        let (drawn, factors) = sampling
            .draw(&squares, &self.ask_rows(Task::FirstColumn, &[&*self.shards_of(weights)?])?);
        let rows = self.gather(block, &Vec::from_iter(drawn.iter().map(|&row| row as usize)))?;
        let here = self.cpu.upload(
            Mat::from_fn(drawn.len(), block.columns, |i, j| factors[i] * rows[(i, j)] as f32)
                .as_ref(),
        )?;
        Ok(Block { here: Some(here), ..Block::new(drawn.len(), block.columns, Vec::new()) })
    }

    fn contract(
        &self,
        views: &[Block],
        rows: Range<usize>,
        vectors: MatRef<f64>,
    ) -> Result<Mat<f64>> {
        match views.iter().map(|view| view.here.as_ref()).collect::<Option<Vec<_>>>() {
            Some(views) => self.cpu.contract_views(&views, rows, vectors),
            None => self.sum(Task::Contract(rows, Small::of(vectors)), views),
        }
    }
}
