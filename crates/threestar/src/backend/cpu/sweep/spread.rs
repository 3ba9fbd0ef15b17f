//! Spreading the counts at the edges' other ends over a tile, with an edge in each lane.

use std::ops::Range;

use bytemuck::cast_slice;
use pulp::Simd;

use super::lanes::transpose;
use crate::backend::cpu::counts::{GROUP, Group, Slot};
use crate::backend::cpu::{Block, Counts, prefetch};

/// How many edges ahead a neighbour's counts are fetched.
pub(super) const LOOKAHEAD: usize = 32;

/// Without links, a directed graph's two leaves for a node both offer its plain counts.
#[inline(always)]
fn row_of(leaf: u32, rows: usize) -> usize {
    (leaf as usize).min((leaf as usize).wrapping_sub(rows))
}

/// Fills `tile`, which has a vector for each community, from the dense rows of the leaves of `edges`.
#[inline(always)]
pub(super) fn spread_dense<S: Simd>(
    simd: S,
    offers: &Block,
    leaves: &[u32],
    edges: Range<usize>,
    tile: &mut [S::f32s],
) {
    let (values, stride): (&[S::f32s], _) =
        (cast_slice(&offers.values), offers.stride / S::F32_LANES);
    // Lanes past the last of `edges` take the edges that follow, and have no weight.
    let (now, next) = (
        rows_from::<S>(offers, leaves, edges.start),
        rows_from::<S>(offers, leaves, edges.end + LOOKAHEAD / 2),
    );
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
fn rows_from<S: Simd>(offers: &Block, leaves: &[u32], first: usize) -> [u32; 16] {
    let mut rows = [0; 16];
    let leaves = leaves.get(first..).unwrap_or_default();
    for (row, &leaf) in rows[..S::F32_LANES].iter_mut().zip(leaves) {
        *row = row_of(leaf, offers.rows) as u32;
    }
    rows
}

/// The parts of a node's working space that the neighbours' counts are spread over, each with room for every slot.
pub(super) struct Spread<'a> {
    pub tile: &'a mut [f32],
    pub listed: &'a mut [u8],
    pub candidates: &'a mut [Slot],
    pub count: usize,
}

impl Spread<'_> {
    /// Spreads the rows of the leaves of `edges`, and returns the new number of candidates.
    #[inline(always)]
    pub fn sparse<S: Simd, const ALL: bool>(
        mut self,
        offers: &Counts,
        leaves: &[u32],
        edges: Range<usize>,
    ) -> usize {
        let first = &*offers.first;
        // Longer rows wait in a queue, since a branch on each row's length could not be predicted.
        let (mut queue, mut waiting) = ([(0, 0, 0); 16], 0);
        for (lane, entry) in edges.enumerate() {
            if let Some(&ahead) = leaves.get(entry + LOOKAHEAD) {
                prefetch(first.as_ptr().wrapping_add(row_of(ahead, first.len())));
                let soon = row_of(leaves[entry + LOOKAHEAD / 2], first.len());
                offers.prefetch_next(soon, first[soon].next);
            }
            let row = row_of(leaves[entry], first.len());
            let group = &first[row];
            self.add::<S, ALL>(group, lane);
            queue[waiting % 16] = (lane as u32, row as u32, group.next);
            waiting += usize::from(group.next != 0);
        }
        while waiting > 0 {
            for index in 0..std::mem::take(&mut waiting) {
                let (lane, row, next) = queue[index % 16];
                let group = offers.follow(row as usize, next);
                self.add::<S, ALL>(group, lane as usize);
                queue[waiting % 16] = (lane, row, group.next);
                waiting += usize::from(group.next != 0);
            }
        }
        self.count
    }

    /// Padding goes to slot 0 like any count, which spares another branch.
    #[inline(always)]
    fn add<S: Simd, const ALL: bool>(&mut self, group: &Group, lane: usize) {
        for at in 0..GROUP {
            let slot = usize::from(group.slots[at]);
            // SAFETY: no slot of a `Counts` exceeds its k, the arrays have k + 1 places, and slots
            // 1 to k are each listed at most once.
            unsafe {
                *self.tile.get_unchecked_mut(slot * S::F32_LANES + lane) = group.counts[at];
                if !ALL {
                    *self.candidates.get_unchecked_mut(self.count) = slot as Slot;
                    self.count +=
                        usize::from(1 - std::mem::replace(self.listed.get_unchecked_mut(slot), 1));
                }
            }
        }
    }
}
