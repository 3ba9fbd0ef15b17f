//! From numbered rows to a sorted adjacency with no repeats.

use rayon::prelude::*;

use super::{Kind, Pattern};
use crate::threads::{offsets, split_rows};

/// Weights that take no memory while all are 1.
#[derive(Debug, Default)]
struct LazyWeights(Vec<f64>);

impl LazyWeights {
    /// Sets the weight at `index`, which is past all that were set before.
    #[inline]
    fn set(&mut self, index: usize, weight: f64) {
        if weight != 1.0 {
            self.0.resize(index, 1.0);
            self.0.push(weight);
        }
    }

    #[inline]
    fn get(&self, index: usize) -> f64 {
        self.0.get(index).copied().unwrap_or(1.0)
    }
}

/// Edges as they were given.
#[derive(Debug, Default)]
pub(super) struct Rows {
    pub ends: Vec<[u32; 2]>,
    weights: LazyWeights,
}

impl Rows {
    #[inline]
    pub fn push(&mut self, ends: [u32; 2], weight: f64) {
        self.weights.set(self.ends.len(), weight);
        self.ends.push(ends);
    }
}

pub(super) struct Merged {
    pub pattern: Pattern,
    pub weights: Option<Vec<f64>>,
    pub repeats: usize,
    pub both_directions: usize,
}

/// One end's view of a row. Its key is the column, then a bit for "this end is the target".
trait HalfEdge: Copy + Ord + Default + Send + Sync {
    fn new(key: u32, weight: f64) -> Self;
    fn key(self) -> u32;
    fn weight(self) -> f64;
}

impl HalfEdge for u32 {
    fn new(key: u32, _weight: f64) -> Self {
        key
    }
    fn key(self) -> u32 {
        self
    }
    fn weight(self) -> f64 {
        1.0
    }
}

/// Sorting by the weight's bits too makes the sum of repeats independent of the rows' order.
impl HalfEdge for (u32, u64) {
    fn new(key: u32, weight: f64) -> Self {
        (key, weight.to_bits())
    }
    fn key(self) -> u32 {
        self.0
    }
    fn weight(self) -> f64 {
        f64::from_bits(self.1)
    }
}

pub(super) fn assemble(kind: Kind, nodes: usize, parts: Vec<Rows>) -> Merged {
    if parts.iter().all(|part| part.weights.0.is_empty()) {
        assemble_as::<u32>(kind, nodes, parts)
    } else {
        assemble_as::<(u32, u64)>(kind, nodes, parts)
    }
}

fn assemble_as<H: HalfEdge>(kind: Kind, nodes: usize, parts: Vec<Rows>) -> Merged {
    const NODES_PER_TASK: usize = 2048;
    let first_source = if kind == Kind::Directed { nodes } else { 0 };
    let (starts, mut halves) = group_by_node::<H>(nodes, first_source as u32, parts);
    let pieces: Vec<Piece> = split_rows(&mut halves, &starts, NODES_PER_TASK)
        .into_par_iter()
        .enumerate()
        .map(|(task, halves)| {
            let first = task * NODES_PER_TASK;
            Piece::merge(halves, &starts[first..=(first + NODES_PER_TASK).min(nodes)])
        })
        .collect();
    drop(halves);

    let offsets = offsets(pieces.iter().flat_map(|piece| piece.degrees.iter().copied()));
    let mut columns = vec![0; offsets[nodes]];
    split_rows(&mut columns, &offsets, NODES_PER_TASK)
        .into_par_iter()
        .zip(&pieces)
        .for_each(|(columns, piece)| columns.copy_from_slice(&piece.columns));
    let weights = pieces.iter().any(|piece| !piece.weights.0.is_empty()).then(|| {
        pieces
            .iter()
            .flat_map(|piece| (0..piece.columns.len()).map(|at| piece.weights.get(at)))
            .collect()
    });
    Merged {
        pattern: Pattern { offsets, columns, width: first_source + nodes },
        weights,
        repeats: pieces.iter().map(|piece| piece.repeats).sum::<usize>() / 2,
        both_directions: pieces.iter().map(|piece| piece.both_directions).sum::<usize>() / 2,
    }
}

/// A counting sort of both ends of every row.
fn group_by_node<H: HalfEdge>(
    nodes: usize,
    first_source: u32,
    parts: Vec<Rows>,
) -> (Vec<usize>, Vec<H>) {
    let mut degrees = vec![0; nodes];
    for &end in parts.iter().flat_map(|part| part.ends.as_flattened()) {
        degrees[end as usize] += 1;
    }
    let starts = offsets(degrees);
    let mut halves = vec![H::default(); starts[nodes]];
    // Each task reads all rows and keeps its own nodes' ends, so many tasks would not pay.
    let nodes_per_task = nodes.div_ceil(rayon::current_num_threads().min(8));
    split_rows(&mut halves, &starts, nodes_per_task).into_par_iter().enumerate().for_each(
        |(task, halves)| {
            let first = task * nodes_per_task;
            let own = first..(first + nodes_per_task).min(nodes);
            let mut next: Vec<usize> =
                starts[own.clone()].iter().map(|start| start - starts[first]).collect();
            // Picking out a batch first keeps an unpredictable branch away from the cache misses.
            const BATCH: usize = 256;
            let mut picked = [(0, H::default()); 2 * BATCH];
            for part in &parts {
                for (batch, rows) in part.ends.chunks(BATCH).enumerate() {
                    let mut count = 0;
                    for (row, &[source, target]) in rows.iter().enumerate() {
                        let weight = part.weights.get(batch * BATCH + row);
                        for (node, key) in
                            [(source, target << 1), (target, (first_source + source) << 1 | 1)]
                        {
                            let local = (node as usize).wrapping_sub(first);
                            picked[count] = (local, H::new(key, weight));
                            count += usize::from(local < own.len());
                        }
                    }
                    for &(local, half) in &picked[..count] {
                        halves[next[local]] = half;
                        next[local] += 1;
                    }
                }
            }
        },
    );
    (starts, halves)
}

/// The merged rows of some consecutive nodes.
#[derive(Default)]
struct Piece {
    degrees: Vec<usize>,
    columns: Vec<u32>,
    weights: LazyWeights,
    repeats: usize,
    both_directions: usize,
}

impl Piece {
    fn merge<H: HalfEdge>(halves: &mut [H], starts: &[usize]) -> Self {
        let mut piece = Self { columns: Vec::with_capacity(halves.len()), ..Self::default() };
        for bounds in starts.windows(2) {
            let row = &mut halves[bounds[0] - starts[0]..bounds[1] - starts[0]];
            row.sort_unstable();
            let before = piece.columns.len();
            for same in row.chunk_by(|a, b| a.key() >> 1 == b.key() >> 1) {
                let weight = if let [only] = same { only.weight() } else { piece.combine(same) };
                piece.weights.set(piece.columns.len(), weight);
                piece.columns.push(same[0].key() >> 1);
            }
            piece.degrees.push(piece.columns.len() - before);
        }
        piece
    }

    fn combine<H: HalfEdge>(&mut self, same: &[H]) -> f64 {
        let directions = same.chunk_by(|a, b| a.key() == b.key());
        let count = directions.clone().count();
        self.both_directions += count - 1;
        self.repeats += same.len() - count;
        directions.map(|rows| rows.iter().map(|row| row.weight()).sum()).fold(0.0, f64::max)
    }
}
