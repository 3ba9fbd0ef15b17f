//! One node's part in the sweep.
//!
//! Its edges are taken a *tile* at a time, with an edge in each lane of a vector, so the arithmetic is dense
//! and never crosses lanes. A tile has a row for each community that the node has a count in. Below those,
//! each lane stacks its neighbour's *strays*: the counts in other communities. So the cost does not grow with k.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::Simd;

use super::Inputs;
use super::kernel::Tally;
use super::lanes::{ln, load, pack, store, unpack};
use super::spread::{for_each_count, spread_dense};
use super::totals::Totals;
use crate::backend::cpu::block::LINE;
use crate::backend::cpu::buffer::Buffer;
use crate::backend::cpu::counts::{ChunkWriter, Slot};
use crate::backend::{MOST_COUNTS, PACKING_BIAS, SMALLEST_COUNT};
use crate::base::Result;

/// Row 0 takes the padding, and the node's own communities follow.
const PADDING: u32 = 0;

/// In place of a row, for a community that has none.
const STRAY: u32 = u32::MAX;

/// The most communities that a tile has a row each for.
pub(super) const TALLEST_TILE: usize = 32 * MOST_COUNTS;

/// The padding, and a row for each community or else for each count at an edge's ends.
fn tile_rows(k: usize) -> usize {
    1 + if k <= TALLEST_TILE { k } else { 3 * MOST_COUNTS }
}

/// A thread's working space. With thousands of communities it is too large to make for each chunk.
pub(super) struct Scratch {
    vectors: Buffer<f32>,
    rows: Vec<u32>,
    strays: Vec<u32>,
    stray_sums: Vec<f32>,
    counts: Vec<(Slot, f32)>,
}

impl Scratch {
    pub fn new(k: usize) -> Result<Self> {
        Ok(Self {
            vectors: Buffer::zeroed(6 * LINE * tile_rows(k))?,
            rows: (0..=k).map(|slot| if slot == 0 { PADDING } else { STRAY }).collect(),
            strays: vec![0; LINE * tile_rows(k)],
            stray_sums: vec![0.0; k + 1],
            counts: vec![(0, 0.0); k + 1],
        })
    }
}

/// With `ALL`, every community is the node's own and its slot is its row, which is quicker where most would be
/// in a tile anyway. `OTHERS` is the number of other ends of an edge. Tiles and sums are all zero between nodes.
pub(super) struct Star<'a, S: Simd, const ALL: bool, const OTHERS: usize> {
    simd: S,
    inputs: &'a Inputs<'a>,
    has_short_rows: bool,
    /// By row: each edge's other ends' counts, and then in the first each edge's unnormalised share.
    tiles: [&'a mut [S::f32s]; OTHERS],
    /// By row: each stray's slot and, where they matter, its factors.
    slots: &'a mut [S::u32s],
    factors: [&'a mut [S::f32s]; 2],
    /// By row: the node's new count, still spread over the lanes.
    sums: &'a mut [S::f32s],
    /// By slot: where its row starts in a tile.
    rows: &'a mut [u32],
    /// The tile's strays, by their places in it, and the end of its rows.
    strays: &'a mut [u32],
    stray_count: usize,
    height: usize,
    /// By slot: the node's new count in a community that is not its own.
    stray_sums: &'a mut [f32],
    /// The node's `own` slots and counts, and then the other slots that have a new count, up to `touched`.
    counts: &'a mut [(Slot, f32)],
    own: usize,
    touched: usize,
}

impl<'a, S: Simd, const ALL: bool, const OTHERS: usize> Star<'a, S, ALL, OTHERS> {
    #[inline(always)]
    pub fn new(simd: S, inputs: &'a Inputs, scratch: &'a mut Scratch) -> Self {
        let k = inputs.counts.k;
        let mut vectors =
            cast_slice_mut::<_, S::f32s>(&mut scratch.vectors).chunks_exact_mut(tile_rows(k));
        let mut vectors = || vectors.next().expect("there is room for the widest vectors");
        Self {
            simd,
            inputs,
            has_short_rows: inputs.has_short_rows(),
            tiles: std::array::from_fn(|_| vectors()),
            slots: cast_slice_mut(vectors()),
            factors: [vectors(), vectors()],
            sums: vectors(),
            rows: &mut scratch.rows,
            strays: &mut scratch.strays,
            stray_count: 0,
            height: 0,
            stray_sums: &mut scratch.stray_sums,
            counts: &mut scratch.counts,
            own: 0,
            touched: 0,
        }
    }

    #[inline(always)]
    pub fn open(&mut self, node: usize) {
        if ALL {
            self.own = self.inputs.counts.k;
            for (own, slot) in self.counts.iter_mut().zip(1..=self.own) {
                *own = (slot as Slot, 0.0);
            }
            self.inputs.counts.visit(node, |community, count| self.counts[community].1 = count);
        } else {
            self.inputs.counts.visit(node, |community, count| {
                self.counts[self.own] = (community as Slot + 1, count);
                self.own += 1;
                self.rows[community + 1] = (self.own * S::F32_LANES) as u32;
            });
        }
        self.touched = self.own;
    }

    /// Spreads the counts at the other ends of `edges` over the tiles.
    #[inline(always)]
    pub fn load(&mut self, edges: Range<usize>) {
        let Inputs { network, messages, dense, .. } = *self.inputs;
        let leaves = [&network.adjacency.pattern.columns, &*network.thirds];
        self.height = self.own + 1;
        if !ALL {
            return self.stack(leaves, edges);
        }
        for (tile, leaves) in self.tiles.iter_mut().zip(leaves) {
            if let Some(dense) = dense {
                spread_dense(self.simd, dense, leaves, edges.clone(), &mut tile[1..]);
                continue;
            }
            let tile: &mut [f32] = cast_slice_mut(tile);
            for_each_count(
                messages,
                leaves,
                edges.clone(),
                self.has_short_rows,
                #[inline(always)]
                |lane, slots, counts| {
                    for (&slot, &count) in slots.iter().zip(counts) {
                        // SAFETY: no slot of a `PackedCounts` exceeds its k, and with `ALL` a tile has k + 1 rows.
                        unsafe {
                            *tile.get_unchecked_mut(slot as usize * S::F32_LANES + lane) = count
                        };
                    }
                },
            );
        }
    }

    #[inline(always)]
    fn stack(&mut self, leaves: [&Vec<u32>; 2], edges: Range<usize>) {
        let lanes = S::F32_LANES;
        let messages = self.inputs.messages;
        let (slots, rows, strays): (&mut [u32], _, _) =
            (cast_slice_mut(self.slots), &mut *self.rows, &mut *self.strays);
        // Where each lane's next stray goes.
        let mut tops = [(self.height * lanes) as u32; LINE];
        let mut count = 0;
        // A triple's two other ends must find each other's strays, so they go an edge at a time.
        let batch = if OTHERS == 1 { lanes } else { 1 };
        for first in edges.clone().step_by(batch) {
            let before = count;
            let first_lane = first - edges.start;
            for (other, (tile, leaves)) in self.tiles.iter_mut().zip(leaves).enumerate() {
                let tile: &mut [f32] = cast_slice_mut(tile);
                for_each_count(
                    messages,
                    leaves,
                    first..edges.end.min(first + batch),
                    self.has_short_rows,
                    #[inline(always)]
                    |lane, own_slots, counts| {
                        let lane = (first_lane + lane) % LINE;
                        let mut top = tops[lane];
                        for (&slot, &own) in own_slots.iter().zip(counts) {
                            // SAFETY: no slot of a `PackedCounts` exceeds its k or comes twice in a row of it, and none is both
                            // the node's own and a stray. No row that a sweep reads is longer than `MOST_COUNTS`. So a
                            // lane fills at most the rows of a tile.
                            unsafe {
                                let row = *rows.get_unchecked(slot as usize);
                                let place =
                                    select_unpredictable(row == STRAY, top, row) as usize + lane;
                                *tile.get_unchecked_mut(place) = own;
                                *slots.get_unchecked_mut(place) = slot;
                                *strays.get_unchecked_mut(count) = place as u32;
                                count += usize::from(row == STRAY);
                                top += u32::from(row == STRAY) * lanes as u32;
                            }
                        }
                        tops[lane] = top;
                    },
                );
                for &place in strays[before..count].iter().filter(|_| OTHERS == 2) {
                    rows[slots[place as usize] as usize] =
                        if other == 0 { place - first_lane as u32 } else { STRAY };
                }
            }
        }
        (self.stray_count, self.height) =
            (count, tops.into_iter().fold(0, u32::max) as usize / lanes);
        if self.strays_need_factors() {
            for &place in &self.strays[..count] {
                let factors =
                    self.inputs.factors[cast_slice::<_, u32>(self.slots)[place as usize] as usize];
                for which in 0..2 {
                    cast_slice_mut(self.factors[which])[place as usize] = factors[which]
                }
            }
        }
    }

    #[inline(always)]
    fn strays_need_factors(&self) -> bool {
        OTHERS == 2 || self.inputs.rules.links.is_some()
    }

    /// Turns the tile into unnormalised shares, and returns what scales them to the edges' weights.
    #[inline(always)]
    pub fn weigh(
        &mut self,
        edges: Range<usize>,
        priors: [f32; 3],
        memory: [&mut [u32]; 2],
        tally: &mut Tally<S::f32s>,
    ) -> S::f32s {
        let (simd, inputs) = (self.simd, self.inputs);
        let zero = simd.splat_f32s(0.0);
        let one = simd.splat_f32s(1.0);
        let priors =
            [simd.splat_f32s(priors[0]), simd.splat_f32s(priors[1]), simd.splat_f32s(priors[2])];
        let remembered = [unpack(simd, load(simd, memory[0])), unpack(simd, load(simd, memory[1]))];
        let mut totals = Totals::<S> {
            ends: priors,
            explained: zero,
            largest: [simd.splat_u32s(0); 2],
            priors,
            remembered,
        };
        for (row, &(slot, count)) in (1..).zip(&self.counts[..self.own]) {
            let [inverse_size, own_contribution] = inputs.factors[slot as usize];
            let others = take_row(&mut self.tiles, row, zero);
            let factors = [simd.splat_f32s(inverse_size), simd.splat_f32s(own_contribution)];
            self.tiles[0][row] = totals.add(
                simd,
                simd.splat_u32s(slot),
                Some(simd.splat_f32s(count)),
                others,
                factors,
            );
        }
        let needs_factors = self.strays_need_factors();
        for row in if ALL { 0..0 } else { self.own + 1..self.height } {
            let factors =
                if needs_factors { [self.factors[0][row], self.factors[1][row]] } else { [one; 2] };
            self.tiles[0][row] = totals.add(
                simd,
                self.slots[row],
                None,
                take_row(&mut self.tiles, row, zero),
                factors,
            );
        }

        let Totals {
            ends: [own_total, mut other_total, third_total],
            explained,
            largest,
            priors: [own_prior, mut other_prior, third_prior],
            ..
        } = totals;
        if OTHERS == 2 {
            (other_total, other_prior) =
                (simd.mul_f32s(other_total, third_total), simd.mul_f32s(other_prior, third_prior));
        }
        let rate = inputs.rules.background;
        let weight = simd
            .transmute_f32s_u32s(load(simd, cast_slice(&inputs.network.adjacency.values[edges])));
        let chance = simd
            .mul_f32s(simd.mul_f32s(own_total, other_total), simd.splat_f32s(1.0 / (1.0 - rate)));
        let background = simd.mul_f32s(chance, simd.splat_f32s(rate));
        let structure = simd.mul_add_e_f32s(own_prior, other_prior, explained);
        let total = simd.add_f32s(structure, background);
        let scale = simd.div_f32s(weight, total);

        let unbiased = simd.mul_f32s(scale, simd.splat_f32s(PACKING_BIAS));
        for (memory, packed) in memory.into_iter().zip(largest) {
            let (slot, share) = unpack(simd, packed);
            store(simd, memory, pack(simd, slot, simd.mul_f32s(share, unbiased)));
        }
        let prior_part = simd.mul_f32s(scale, own_prior);
        tally.weight = simd.add_f32s(tally.weight, weight);
        tally.background = simd.mul_add_e_f32s(scale, background, tally.background);
        tally.log_lift =
            simd.mul_add_e_f32s(weight, ln(simd, simd.div_f32s(total, chance)), tally.log_lift);
        tally.prior_used = simd.mul_add_e_f32s(prior_part, other_total, tally.prior_used);
        tally.prior_expected = simd.mul_add_e_f32s(
            prior_part,
            simd.div_f32s(structure, own_total),
            tally.prior_expected,
        );
        scale
    }

    /// Adds the tile's shares to the node's new counts, and clears the tile.
    #[inline(always)]
    pub fn accumulate(&mut self, scale: S::f32s) {
        let simd = self.simd;
        let zero = self.simd.splat_f32s(0.0);
        let (own, stacked) = self.tiles[0][1..self.height].split_at_mut(self.own);
        for (sum, shares) in self.sums.iter_mut().zip(own) {
            *sum = simd.mul_add_e_f32s(std::mem::replace(shares, zero), scale, *sum);
        }
        if ALL {
            return;
        }
        // Being above zero, a sum shows that its slot is listed.
        let least = simd.splat_f32s(1e-30);
        for shares in stacked {
            *shares = simd.mul_add_e_f32s(*shares, scale, least);
        }
        let (shares, slots, mut touched): (&[f32], &[u32], _) =
            (cast_slice(self.tiles[0]), cast_slice(self.slots), self.touched);
        for &place in &self.strays[..self.stray_count] {
            // SAFETY: `stack` wrote these places and their slots, and each of the k slots is listed once.
            unsafe {
                let slot = *slots.get_unchecked(place as usize);
                let sum = self.stray_sums.get_unchecked_mut(slot as usize);
                self.counts.get_unchecked_mut(touched).0 = slot;
                touched += usize::from(sum.to_bits() == 0);
                *sum += shares.get_unchecked(place as usize);
            }
        }
        self.touched = touched;
        self.tiles[0][self.own + 1..self.height].fill(zero);
    }

    /// Writes the node's new counts, discounted, without the small ones.
    #[inline(always)]
    pub fn close(&mut self, writer: &mut ChunkWriter) {
        let simd = self.simd;
        let counts = &mut self.counts[..std::mem::take(&mut self.touched)];
        let (own, strays) = counts.split_at_mut(std::mem::take(&mut self.own));
        let (mut largest, mut explained) = (0.0, 0.0);
        let mut note = |count: f32| {
            largest = if count > largest { count } else { largest };
            explained += count;
            count
        };
        for ((slot, count), sum) in own.iter_mut().zip(&mut *self.sums) {
            *count = note(simd.reduce_sum_f32s(std::mem::replace(sum, simd.splat_f32s(0.0))));
            self.rows[*slot as usize] = STRAY;
        }
        for (slot, count) in strays {
            *count = note(std::mem::take(&mut self.stray_sums[*slot as usize]));
        }
        let discount = self.inputs.rules.discount * largest.min(1.0);
        let least = (self.inputs.rules.least_discounts * discount).max(SMALLEST_COUNT);
        let mut kept = 0;
        for index in 0..counts.len() {
            let (slot, count) = counts[index];
            counts[kept] = (slot, count - discount);
            kept += usize::from(count > least);
        }
        writer.push(&counts[..kept], explained);
    }
}

/// One row of each tile. The second is cleared, and the first is about to be written.
#[inline(always)]
fn take_row<V: Copy, const OTHERS: usize>(
    tiles: &mut [&mut [V]; OTHERS],
    row: usize,
    zero: V,
) -> [V; OTHERS] {
    let mut values = [tiles[0][row]; OTHERS];
    if OTHERS == 2 {
        values[OTHERS - 1] = std::mem::replace(&mut tiles[OTHERS - 1][row], zero);
    }
    values
}
