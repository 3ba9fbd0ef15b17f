//! Spreading the counts at the edges' other ends over a tile, with an edge in each lane.

use std::ops::Range;

use bytemuck::cast_slice;
use pulp::Simd;

use super::lanes::transpose;
use crate::backend::cpu::counts::{GROUP, Group, Slot};
use crate::backend::cpu::{Block, PackedCounts, prefetch};

/// How many edges ahead a neighbour's counts are fetched.
pub(super) const LOOKAHEAD: usize = 32;

const HALF: usize = GROUP.div_ceil(2);

/// Without links, a directed graph's two leaves for a node both send its plain counts.
#[inline(always)]
fn row_of(leaf: u32, rows: usize) -> usize {
    (leaf as usize).min((leaf as usize).wrapping_sub(rows))
}

/// Fills `tile`, which has a vector for each community, from the dense rows of the leaves of `edges`.
#[inline(always)]
pub(super) fn spread_dense<S: Simd>(
    simd: S,
    messages: &Block,
    leaves: &[u32],
    edges: Range<usize>,
    tile: &mut [S::f32s],
) {
    let (values, stride): (&[S::f32s], _) =
        (cast_slice(&messages.values), messages.stride / S::F32_LANES);
    prefetch(leaves.as_ptr().wrapping_add(edges.start + 8 * LOOKAHEAD));
    // Lanes past the last of `edges` take the edges that follow, and have no weight.
    let now = rows_from::<S>(messages, leaves, edges.start);
    let next = rows_from::<S>(messages, leaves, edges.end + LOOKAHEAD / 2);
    for (part, places) in tile.chunks_mut(S::F32_LANES).enumerate() {
        let mut square = [simd.splat_f32s(0.0); 16];
        for lane in 0..S::F32_LANES {
            prefetch(values.as_ptr().wrapping_add(next[lane] as usize * stride + part));
            square[lane] = values[now[lane] as usize * stride + part];
        }
        transpose(simd, &mut square);
        for (lane, &vector) in square[..S::F32_LANES].iter().enumerate() {
            if let Some(place) = places.get_mut(lane) {
                *place = vector;
            }
        }
    }
}

/// The rows of a vector's worth of leaves from `first` on, and row 0 past their end.
#[inline(always)]
fn rows_from<S: Simd>(messages: &Block, leaves: &[u32], first: usize) -> [u32; 16] {
    let mut rows = [0; 16];
    let leaves = leaves.get(first..).unwrap_or_default();
    for (row, &leaf) in rows[..S::F32_LANES].iter_mut().zip(leaves) {
        *row = row_of(leaf, messages.rows) as u32;
    }
    rows
}

/// Calls `visit` with a lane and half a group, for all the counts of the leaves of `edges`. Padding comes as
/// slot 0 like any count, which spares a branch.
#[inline(always)]
pub(super) fn for_each_count(
    messages: &PackedCounts,
    leaves: &[u32],
    edges: Range<usize>,
    has_short_rows: bool,
    mut visit: impl FnMut(usize, &[Slot], &[f32]),
) {
    // Longer rows wait in a queue, since a branch on each row's length could not be predicted.
    let mut queue = [(0, 0, 0); 16];
    let mut waiting = 0;
    let first = &*messages.first;
    for (lane, entry) in edges.enumerate() {
        if let Some(&ahead) = leaves.get(entry + LOOKAHEAD) {
            prefetch(first.as_ptr().wrapping_add(row_of(ahead, first.len())));
        }
        let row = row_of(leaves[entry], first.len());
        halves(&first[row], lane, has_short_rows, &mut visit);
        queue[waiting % 16] = (lane as u32, row as u32, first[row].next);
        waiting += usize::from(first[row].next != 0);
    }
    for &(_, row, next) in queue[..waiting].iter() {
        messages.prefetch_next(row as usize, next);
    }
    while waiting > 0 {
        for index in 0..std::mem::take(&mut waiting) {
            let (lane, row, next) = queue[index % 16];
            let group = messages.follow(row as usize, next);
            halves(group, lane as usize, has_short_rows, &mut visit);
            queue[waiting % 16] = (lane, row, group.next);
            waiting += usize::from(group.next != 0);
        }
    }
}

#[inline(always)]
fn halves(
    group: &Group,
    lane: usize,
    has_short_rows: bool,
    visit: &mut impl FnMut(usize, &[Slot], &[f32]),
) {
    visit(lane, &group.slots[..HALF], &group.counts[..HALF]);
    if !has_short_rows || group.slots[HALF] != 0 {
        visit(lane, &group.slots[HALF..], &group.counts[HALF..]);
    }
}
