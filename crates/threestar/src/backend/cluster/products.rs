//! A sparse matrix times a block, around a ring.
//!
//! A shard's columns are cut into a tile for each shard of the block. It multiplies by the piece from one
//! shard after another, a panel of columns at a time, so it never holds much of another's.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::blocks::Block;
use super::halo::{Halo, Need, Panel};
use super::sparse::Sparse;
use super::task::{self, Place, Work};
use super::value::{Holdable, Value};
use super::{Cluster, Sharded};
use crate::backend::{Algebra, Blocks, Factors, Products, cpu};
use crate::base::{Pattern, Result};

/// A large block goes in about this many panels, since a piece is copied more than once on its way.
const PANELS: usize = 4;

#[derive(Debug)]
pub(super) struct Tiles {
    lists: Sharded,
    halo: Halo,
}

/// A product under way. It is the one value that changes, since a copy at each step would double the
/// memory. A step that runs again finds itself taken, and does nothing.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Sum {
    Open { block: cpu::Block, steps: usize },
    Done(Arc<Value>),
}

impl Sum {
    pub fn size(&self) -> usize {
        match self {
            Self::Open { block, .. } => size_of_val(&*block.values),
            Self::Done(value) => value.size(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) enum Task {
    /// The tiles, and the needs.
    Cut,
    /// From the tiles, the shard's own piece, and any old block and diagonal.
    Start {
        alpha: f32,
        beta: f32,
    },
    /// From the tiles, a piece from `distance` shards further on, and the sum.
    Add {
        alpha: f32,
        step: usize,
        distance: usize,
        panel: Panel,
    },
    Finish,
}

impl Task {
    pub fn run(self, Work { cpu, place, inputs }: Work) -> Result<Arc<Value>> {
        let tile =
            |distance: usize| inputs[0].list()?[(place.shard + distance) % place.shards].sparse();
        let lock = |at: usize| {
            inputs[at].sum().map(|sum| sum.lock().unwrap_or_else(PoisonError::into_inner))
        };
        match self {
            Self::Cut => cut(inputs[0].sparse()?, place).map(Arc::new),
            Self::Start { alpha, beta } => {
                let blocks =
                    inputs[1..].iter().map(|input| input.block()).collect::<Result<Vec<_>>>()?;
                let mut block = if blocks.len() == 1 {
                    cpu.zeros(tile(0)?.pattern.height(), blocks[0].columns)?
                } else {
                    cpu.join(&blocks[1..2])?
                };
                cpu.product(
                    tile(0)?,
                    blocks[0],
                    &mut block,
                    Factors { alpha, beta, diagonal: blocks.get(2).copied(), rough: false },
                )?;
                Ok(Arc::new(Mutex::new(Sum::Open { block, steps: 1 }).hold()))
            }
            Self::Add { alpha, step, distance, panel: Panel { columns, is_halved } } => {
                if let Sum::Open { block, steps } = &mut *lock(2)?
                    && *steps == step
                {
                    cpu.product_into(
                        tile(distance)?,
                        cpu::Operand { block: inputs[1].block()?, is_halved },
                        block,
                        columns,
                        &Factors { alpha, ..Factors::ADD },
                    )?;
                    *steps += 1;
                }
                Ok(inputs[2].clone())
            }
            Self::Finish => {
                let mut sum = lock(0)?;
                let done = match &mut *sum {
                    Sum::Open { block, .. } => {
                        Arc::new(std::mem::replace(block, cpu.zeros(0, 0)?).hold())
                    }
                    Sum::Done(done) => done.clone(),
                };
                *sum = Sum::Done(done.clone());
                Ok(done)
            }
        }
    }
}

fn cut(matrix: &cpu::Sparse, place: Place) -> Result<Value> {
    let Pattern { columns, width, .. } = &*matrix.pattern;
    let needs = Need::of(place, *width, columns.iter().map(|&column| column as usize));
    let places = Need::places(&needs, *width);
    let mut tiles = Vec::from_iter(needs.iter().map(|need| {
        (Pattern { offsets: vec![0], columns: Vec::new(), width: need.len() }, Vec::new())
    }));
    for row in place.rows(0..matrix.pattern.height()) {
        for (column, value) in matrix.row(row) {
            let (source, column) = places[column].expect("every column is needed");
            let (pattern, values) = &mut tiles[usize::from(source)];
            pattern.columns.push(column);
            values.push(value);
        }
        for (pattern, values) in tiles.iter_mut() {
            pattern.offsets.push(values.len());
        }
    }
    let tiles = tiles.into_iter().map(|(pattern, values)| {
        Ok(cpu::Sparse::new(
            pattern.into(),
            cpu::Buffer::copy_of(bytemuck::cast_slice::<f32, u8>(&values))?,
            false,
        )
        .hold())
    });
    Ok(Value::list_of([Value::list_of(tiles.collect::<Result<Vec<_>>>()?), Need::list(&needs)?]))
}

pub(super) fn product(
    cluster: &Cluster,
    matrix: &Sparse,
    x: &Block,
    out: &mut Block,
    factors @ Factors { alpha, beta, diagonal, rough }: Factors<Block>,
) -> Result<()> {
    if matrix.tiles.get().is_none() {
        let both = cluster.map(Task::Cut, &[&matrix.shards])?;
        let [lists, needs] = [0, 1].map(|item| cluster.map(task::Task::Item(item), &[&both]));
        matrix.tiles.set(Tiles { lists: lists?, halo: cluster.halo(needs?)? }).ok();
    }
    let Tiles { lists, halo } = matrix.tiles.get().expect("they were just made");
    let whole = cluster.shards_of(x)?;
    let old = std::mem::replace(out, Block::new(matrix.shape.0, x.columns, Vec::new()));
    let old = factors.reads_out().then_some(old);
    let mut sums = {
        let others = old.iter().chain(diagonal);
        let others = others.map(|block| cluster.shards_of(block)).collect::<Result<Vec<_>>>()?;
        let inputs =
            Vec::from_iter([lists, &*whole].into_iter().chain(others.iter().map(AsRef::as_ref)));
        cluster.map(Task::Start { alpha, beta }, &inputs)?
    };
    drop(old);
    let is_paced = x.rows.max(out.rows) * x.columns * size_of::<f32>() >= cluster.least_paced_bytes;
    let pace = |sums: &Sharded| if is_paced { cluster.workers.wait(sums) } else { Ok(()) };
    let is_halved = rough && is_paced && x.columns > cpu::LINE;
    let unit = if is_halved { 2 * cpu::LINE } else { cpu::LINE };
    let width =
        if is_paced { x.columns.div_ceil(PANELS).next_multiple_of(unit) } else { x.columns };
    let panels = (1..cluster.shards)
        .flat_map(|distance| (0..x.columns).step_by(width).map(move |first| (distance, first)));
    for ((distance, first_column), step) in panels.zip(1..) {
        pace(&sums)?;
        let panel = Panel { columns: first_column..x.columns.min(first_column + width), is_halved };
        let part = (is_halved || width < x.columns).then_some(&panel);
        let pieces = cluster.each(|shard| {
            cluster.piece(halo, &whole, [shard, (shard + distance) % cluster.shards], part.cloned())
        })?;
        sums = cluster.map(Task::Add { alpha, step, distance, panel }, &[lists, &pieces, &sums])?;
    }
    out.shards = cluster.workers.checkpoint(cluster.map(Task::Finish, &[&{ sums }])?)?;
    pace(&out.shards)
}
