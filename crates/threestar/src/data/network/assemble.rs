//! From numbered rows to a sorted adjacency with no repeats.

use std::borrow::Borrow;

use rayon::prelude::*;

use super::rows::{LazyWeights, Rows};
use crate::base::{Key, Pattern, offsets, split_rows};
use crate::data::Kind;

#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Merged {
    pub pattern: Pattern,
    pub thirds: Vec<u32>,
    pub weights: Option<Vec<f64>>,
    /// Repeated rows, and edges given both ways, counted at each of their ends.
    pub repeated_ends: usize,
    pub ends_both_ways: usize,
    /// Whether each row had its mirror image, and so counted half.
    pub is_mirrored: bool,
}

/// The weights of so many `entries` of a mirrored list, had its two directions been added.
pub(crate) fn doubled(weights: Option<&[f64]>, entries: usize) -> Vec<f64> {
    (0..entries).map(|entry| 2.0 * weights.map_or(1.0, |all| all[entry])).collect()
}

/// Whether the pairs are the same when each is turned round, as a symmetric matrix's are.
fn are_mirrored(parts: &[&Rows]) -> bool {
    // A pair's hash cancels that of its mirror image.
    let imbalance = |part: &&Rows| {
        let mut sum = 0u64;
        for (row, &[source, target]) in part.ends.as_chunks::<2>().0.iter().enumerate() {
            let pair = Key(u64::from(source.min(target)) << 32 | u64::from(source.max(target)));
            let hash = Key(pair.bits(0) ^ part.weights.get(row).to_bits()).bits(0);
            sum = sum.wrapping_add(if source < target { hash } else { hash.wrapping_neg() });
        }
        sum
    };
    let rows: usize = parts.iter().map(|part| part.ends.len() / 2).sum();
    let rising = |part: &&Rows| {
        part.ends.as_chunks::<2>().0.iter().filter(|[source, target]| source < target).count()
    };
    rows == 2 * parts.iter().map(rising).sum::<usize>()
        && parts.par_iter().map(imbalance).reduce(|| 0, u64::wrapping_add) == 0
}

/// A row as one of its ends sees it.
trait View: Copy + Ord + Default + Send + Sync {
    const ENDS: usize;

    /// The view from `row[end]`. A directed graph's sources are columns from `first_source` on.
    fn new(row: &[u32], end: usize, first_source: u32) -> Self;

    /// The column, and a triple's third end.
    fn others(self) -> (u32, u32);
}

/// The column, then a bit for "this end is the target".
impl View for u32 {
    const ENDS: usize = 2;

    fn new(row: &[u32], end: usize, first_source: u32) -> Self {
        if end == 0 { row[1] << 1 } else { (first_source + row[0]) << 1 | 1 }
    }

    fn others(self) -> (u32, u32) {
        (self >> 1, 0)
    }
}

/// The other two ends of a triple.
impl View for u64 {
    const ENDS: usize = 3;

    fn new(row: &[u32], end: usize, _first_source: u32) -> Self {
        let [column, third] = Kind::Folksonomy.schema().partners[end];
        u64::from(row[column]) << 32 | u64::from(row[third])
    }

    fn others(self) -> (u32, u32) {
        ((self >> 32) as u32, self as u32)
    }
}

/// A weight that sorts, which makes the sum of repeats independent of the rows' order.
trait Weight: Copy + Ord + Default + Send + Sync {
    fn new(weight: f64) -> Self;
    fn get(self) -> f64;
}

impl Weight for () {
    fn new(_weight: f64) {}

    fn get(self) -> f64 {
        1.0
    }
}

impl Weight for u64 {
    fn new(weight: f64) -> Self {
        weight.to_bits()
    }

    fn get(self) -> f64 {
        f64::from_bits(self)
    }
}

pub(crate) fn assemble(kind: Kind, nodes: usize, parts: Vec<Rows>) -> Merged {
    assemble_only(kind, nodes, parts, |_| true)
}

/// With entries only in the rows of the nodes that are kept.
pub(crate) fn assemble_only<R: Borrow<Rows> + Sync, F: Fn(usize) -> bool + Sync>(
    kind: Kind,
    nodes: usize,
    parts: Vec<R>,
    is_kept: F,
) -> Merged {
    let assemble_as = match (
        kind.schema().has_triples(),
        parts.iter().all(|part| part.borrow().weights.are_all_one()),
    ) {
        (true, true) => assemble_as::<u64, (), R, F>,
        (true, false) => assemble_as::<u64, u64, R, F>,
        (false, true) => assemble_as::<u32, (), R, F>,
        (false, false) => assemble_as::<u32, u64, R, F>,
    };
    assemble_as(kind, nodes, parts, is_kept)
}

fn assemble_as<V: View, W: Weight, R: Borrow<Rows> + Sync, F: Fn(usize) -> bool + Sync>(
    kind: Kind,
    nodes: usize,
    parts: Vec<R>,
    is_kept: F,
) -> Merged {
    const NODES_PER_TASK: usize = 256;
    let first_source = if kind.schema().is_directed { nodes } else { 0 };
    let rows = Vec::from_iter(parts.iter().map(R::borrow));
    let is_mirrored = kind.schema().is_undirected() && are_mirrored(&rows);
    let (starts, mut views) = group_by_node::<V, W>(nodes, first_source as u32, &rows, is_kept);
    drop(parts);
    let pieces: Vec<Piece> = split_rows(&mut views, &starts, NODES_PER_TASK)
        .into_par_iter()
        .enumerate()
        .map(|(task, views)| {
            let first = task * NODES_PER_TASK;
            Piece::merge(views, &starts[first..=(first + NODES_PER_TASK).min(nodes)], is_mirrored)
        })
        .collect();
    drop(views);

    let offsets = offsets(pieces.iter().flat_map(|piece| piece.degrees.iter().copied()));
    let concatenate = |part: fn(&Piece) -> &[u32]| {
        let mut whole = vec![0; offsets[nodes]];
        let places = split_rows(&mut whole, &offsets, NODES_PER_TASK).into_par_iter();
        places.zip(&pieces).for_each(|(place, piece)| place.copy_from_slice(part(piece)));
        whole
    };
    let columns = concatenate(|piece| &piece.columns);
    let thirds = if V::ENDS == 3 { concatenate(|piece| &piece.thirds) } else { Vec::new() };
    let weights = pieces.iter().any(|piece| !piece.weights.are_all_one()).then(|| {
        pieces
            .iter()
            .flat_map(|piece| (0..piece.columns.len()).map(|at| piece.weights.get(at)))
            .collect()
    });
    Merged {
        pattern: Pattern { offsets, columns, width: first_source + nodes },
        thirds,
        weights,
        repeated_ends: pieces.iter().map(|piece| piece.repeats).sum(),
        ends_both_ways: pieces.iter().map(|piece| piece.both_directions).sum(),
        is_mirrored,
    }
}

/// A counting sort of every end of every row.
fn group_by_node<V: View, W: Weight>(
    nodes: usize,
    first_source: u32,
    parts: &[&Rows],
    is_kept: impl Fn(usize) -> bool + Sync,
) -> (Vec<usize>, Vec<(V, W)>) {
    const BATCH: usize = 256;
    let mut degrees = vec![0; nodes];
    for &end in parts.iter().flat_map(|part| &part.ends) {
        degrees[end as usize] += usize::from(is_kept(end as usize));
    }
    let starts = offsets(degrees);
    let mut views = vec![Default::default(); starts[nodes]];
    // Each task reads all rows and keeps its own nodes' ends, so many tasks would not pay.
    let nodes_per_task = nodes.div_ceil(rayon::current_num_threads().min(8));
    split_rows(&mut views, &starts, nodes_per_task).into_par_iter().enumerate().for_each(
        |(task, views)| {
            let first = task * nodes_per_task;
            let own = first..(first + nodes_per_task).min(nodes);
            let mut next: Vec<usize> =
                starts[own.clone()].iter().map(|start| start - starts[first]).collect();
            // Picking out a batch first keeps an unpredictable branch away from the cache misses.
            let mut picked = [(0, Default::default()); 3 * BATCH];
            for part in parts {
                for (batch, rows) in part.ends.chunks(V::ENDS * BATCH).enumerate() {
                    let mut count = 0;
                    for (index, row) in rows.chunks_exact(V::ENDS).enumerate() {
                        let weight = W::new(part.weights.get(batch * BATCH + index));
                        for end in 0..V::ENDS {
                            let local = (row[end] as usize).wrapping_sub(first);
                            picked[count] = (local, (V::new(row, end, first_source), weight));
                            count += usize::from((local < own.len()) & is_kept(row[end] as usize));
                        }
                    }
                    for &(local, view) in &picked[..count] {
                        views[next[local]] = view;
                        next[local] += 1;
                    }
                }
            }
        },
    );
    (starts, views)
}

/// The merged rows of some consecutive nodes.
#[derive(Default)]
struct Piece {
    degrees: Vec<usize>,
    columns: Vec<u32>,
    thirds: Vec<u32>,
    weights: LazyWeights,
    repeats: usize,
    both_directions: usize,
}

impl Piece {
    fn merge<V: View, W: Weight>(
        views: &mut [(V, W)],
        starts: &[usize],
        is_mirrored: bool,
    ) -> Self {
        let scale = if is_mirrored { 0.5 } else { 1.0 };
        let mut piece = Self { columns: Vec::with_capacity(views.len()), ..Self::default() };
        for bounds in starts.windows(2) {
            let row = &mut views[bounds[0] - starts[0]..bounds[1] - starts[0]];
            row.sort_unstable();
            let before = piece.columns.len();
            for same in row.chunk_by(|a, b| a.0.others() == b.0.others()) {
                let weight =
                    if let [only] = same { only.1.get() } else { scale * piece.combine(same) };
                let (column, third) = same[0].0.others();
                piece.weights.set(piece.columns.len(), weight);
                piece.columns.push(column);
                if V::ENDS == 3 {
                    piece.thirds.push(third);
                }
            }
            piece.degrees.push(piece.columns.len() - before);
        }
        piece
    }

    fn combine<V: View, W: Weight>(&mut self, same: &[(V, W)]) -> f64 {
        let directions = same.chunk_by(|a, b| a.0 == b.0);
        let count = directions.clone().count();
        self.both_directions += count - 1;
        self.repeats += same.len() - count;
        directions.map(|rows| rows.iter().map(|row| row.1.get()).sum::<f64>()).sum()
    }
}
