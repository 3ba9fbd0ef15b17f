//! The sweep over one chunk of nodes.
//!
//! A node's edges are taken a *tile* at a time, with an edge in each lane of a vector. The tile
//! has a vector for each community that the node or one of those neighbours has a count in. So
//! the arithmetic is dense and never crosses lanes, yet its cost does not grow with k.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use pulp::{Simd, WithSimd};

use super::Inputs;
use crate::backend::cpu::counts::{ChunkWriter, GROUP, Slot};
use crate::backend::cpu::prefetch;

/// How many edges ahead a neighbour's counts are fetched.
const LOOKAHEAD: usize = 32;

/// The bits of a remembered share that hold its slot.
const SLOT_BITS: u32 = 0xFFFF;

/// A count is kept only if it exceeds this many discounts.
const LEAST_KEPT: f32 = 1.5;

/// The sums of a [`SweepTally`](crate::backend::SweepTally) for one type of node.
#[derive(Clone, Copy)]
pub(super) struct Tally<T> {
    pub weight: T,
    pub background: T,
    pub log_lift: T,
    pub prior_used: T,
    pub prior_expected: T,
}

pub(super) struct Chunk<'a> {
    pub inputs: &'a Inputs<'a>,
    pub first_node: usize,
    pub memory: [&'a mut [u32]; 2],
    pub writer: ChunkWriter<'a>,
}

impl WithSimd for Chunk<'_> {
    type Output = Vec<Tally<f32>>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Self::Output {
        let Inputs { network, counts, rules, .. } = self.inputs;
        let pattern = &*network.adjacency.pattern;
        let (base, end_node) =
            (pattern.offsets[self.first_node], self.first_node + self.writer.rows_left());
        let mut star = Star::new(simd, counts.k);
        let mut tallies = Vec::new();
        for (side, nodes) in network.outline.types.iter().enumerate() {
            let zero = simd.splat_f32s(0.0);
            let mut tally = Tally {
                weight: zero,
                background: zero,
                log_lift: zero,
                prior_used: zero,
                prior_expected: zero,
            };
            let priors = [rules.priors[side], rules.priors[rules.priors.len() - 1 - side]];
            for node in nodes.start.max(self.first_node)..nodes.end.min(end_node) {
                star.open(self.inputs, node);
                let span = pattern.span(node);
                for start in span.clone().step_by(S::F32_LANES) {
                    let edges = start..(start + S::F32_LANES).min(span.end);
                    let [largest, second] = &mut self.memory;
                    let local = edges.start - base..edges.end - base;
                    let candidates = star.load(self.inputs, edges.clone());
                    let memory = [&mut largest[local.clone()], &mut second[local]];
                    let scale =
                        star.weigh(self.inputs, edges, candidates, priors, memory, &mut tally);
                    star.accumulate(candidates, scale);
                }
                star.close(rules.discount, &mut self.writer);
            }
            tallies.push(Tally {
                weight: simd.reduce_sum_f32s(tally.weight),
                background: simd.reduce_sum_f32s(tally.background),
                log_lift: simd.reduce_sum_f32s(tally.log_lift),
                prior_used: simd.reduce_sum_f32s(tally.prior_used),
                prior_expected: simd.reduce_sum_f32s(tally.prior_expected),
            });
        }
        tallies
    }
}

/// The working space for one node. Arrays by slot are all zero between nodes.
struct Star<S: Simd> {
    simd: S,
    /// By slot: each edge's neighbour's count, and then each edge's unnormalised share.
    tile: Vec<S::f32s>,
    /// By slot: the node's own count.
    own: Vec<f32>,
    /// By slot: the node's new count.
    sums: Vec<f32>,
    /// By slot: 1 if it is among the candidates.
    listed: Vec<u8>,
    /// The slots in use in the tile: first the node's own, then those of its neighbours alone.
    candidates: Vec<Slot>,
    own_candidates: usize,
    /// The slots with a new count, and room for those counts.
    touched: Vec<(Slot, f32)>,
    touched_count: usize,
}

impl<S: Simd> Star<S> {
    #[inline(always)]
    fn new(simd: S, k: usize) -> Self {
        let mut listed = vec![0; k + 1];
        listed[0] = 1;
        Self {
            simd,
            tile: vec![simd.splat_f32s(0.0); k + 1],
            own: vec![0.0; k + 1],
            sums: vec![0.0; k + 1],
            listed,
            candidates: vec![0; k + 1],
            own_candidates: 0,
            touched: vec![(0, 0.0); k + 1],
            touched_count: 0,
        }
    }

    #[inline(always)]
    fn open(&mut self, inputs: &Inputs, node: usize) {
        (self.own_candidates, self.touched_count) = (0, 0);
        inputs.counts.visit(node, |community, count| {
            let slot = community + 1;
            (self.own[slot], self.listed[slot]) = (count, 1);
            self.candidates[self.own_candidates] = slot as Slot;
            self.own_candidates += 1;
        });
    }

    /// Spreads the neighbours' counts over the tile, and returns the number of candidates.
    #[inline(always)]
    fn load(&mut self, inputs: &Inputs, edges: Range<usize>) -> usize {
        let columns = inputs.network.adjacency.pattern.columns.as_slice();
        let first = &*inputs.offers.first;
        // Without links, a directed graph's two leaves for a node both offer its plain counts.
        let row_of = |leaf: u32| (leaf as usize).min((leaf as usize).wrapping_sub(first.len()));
        let tile: &mut [f32] = cast_slice_mut(&mut self.tile);
        let (listed, candidates) = (self.listed.as_mut_slice(), self.candidates.as_mut_slice());
        let mut count = self.own_candidates;
        for (lane, entry) in edges.enumerate() {
            if let Some(&ahead) = columns.get(entry + LOOKAHEAD) {
                prefetch(first.as_ptr().wrapping_add(row_of(ahead)));
            }
            let row = row_of(columns[entry]);
            let mut next = Some(&first[row]);
            while let Some(group) = next {
                // Padding goes to slot 0 like any count, which spares a branch that cannot be predicted.
                for at in 0..GROUP {
                    let slot = usize::from(group.slots[at]);
                    tile[slot * S::F32_LANES + lane] = group.counts[at];
                    candidates[count] = group.slots[at];
                    count += usize::from(1 - listed[slot]);
                    listed[slot] = 1;
                }
                next = inputs.offers.next(row, group);
            }
        }
        count
    }

    /// Turns the tile into unnormalised shares, and returns what scales them to the edges' weights.
    #[inline(always)]
    fn weigh(
        &mut self,
        inputs: &Inputs,
        edges: Range<usize>,
        candidates: usize,
        priors: [f32; 2],
        memory: [&mut [u32]; 2],
        tally: &mut Tally<S::f32s>,
    ) -> S::f32s {
        let simd = self.simd;
        let zero = simd.splat_f32s(0.0);
        let (own_prior, other_prior) = (simd.splat_f32s(priors[0]), simd.splat_f32s(priors[1]));
        let (last_slot, last_share) = unpack(simd, simd.partial_load_u32s(memory[0]));
        let (next_slot, next_share) = unpack(simd, simd.partial_load_u32s(memory[1]));

        let (mut own_total, mut other_total, mut explained) = (zero, zero, zero);
        let (mut largest, mut second) = (simd.splat_u32s(0), simd.splat_u32s(0));
        for &slot in &self.candidates[..candidates] {
            let (id, slot) = (simd.splat_u32s(slot.into()), usize::from(slot));
            let [inverse_size, echo] = inputs.factors[slot];
            let left_out = simd.select_f32s(simd.equal_u32s(id, next_slot), next_share, zero);
            let left_out = simd.select_f32s(simd.equal_u32s(id, last_slot), last_share, left_out);
            let own = simd.max_f32s(simd.sub_f32s(simd.splat_f32s(self.own[slot]), left_out), zero);
            let other = simd.max_f32s(
                simd.mul_add_e_f32s(simd.splat_f32s(-echo), left_out, self.tile[slot]),
                zero,
            );
            let pull = simd.mul_add_e_f32s(own, simd.splat_f32s(inverse_size), own_prior);
            let share = simd.mul_add_e_f32s(other, pull, simd.mul_f32s(own, other_prior));
            self.tile[slot] = share;
            own_total = simd.add_f32s(own_total, own);
            other_total = simd.add_f32s(other_total, other);
            explained = simd.add_f32s(explained, share);
            // Positive floats order as their bits do, so one maximum finds the share and its slot.
            let packed = pack(simd, id, share);
            second = simd.max_u32s(second, simd.min_u32s(largest, packed));
            largest = simd.max_u32s(largest, packed);
        }

        let rate = inputs.rules.background;
        let weight = simd.partial_load_f32s(&inputs.network.adjacency.values[edges]);
        let (own_total, other_total) =
            (simd.add_f32s(own_total, own_prior), simd.add_f32s(other_total, other_prior));
        let chance =
            simd.div_f32s(simd.mul_f32s(own_total, other_total), simd.splat_f32s(1.0 - rate));
        let background = simd.mul_f32s(chance, simd.splat_f32s(rate));
        let structure = simd.mul_add_e_f32s(own_prior, other_prior, explained);
        let total = simd.add_f32s(structure, background);
        let scale = simd.div_f32s(weight, total);

        for (memory, packed) in memory.into_iter().zip([largest, second]) {
            let (slot, share) = unpack(simd, packed);
            simd.partial_store_u32s(memory, pack(simd, slot, simd.mul_f32s(share, scale)));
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
    fn accumulate(&mut self, candidates: usize, scale: S::f32s) {
        let simd = self.simd;
        for (index, &id) in self.candidates[..candidates].iter().enumerate() {
            let slot = usize::from(id);
            let shares = std::mem::replace(&mut self.tile[slot], simd.splat_f32s(0.0));
            let sum = simd.reduce_sum_f32s(simd.mul_f32s(shares, scale));
            self.touched[self.touched_count].0 = id;
            self.touched_count += usize::from((self.sums[slot] == 0.0) & (sum > 0.0));
            self.sums[slot] += sum;
            self.listed[slot] = u8::from(index < self.own_candidates);
        }
    }

    /// Writes the node's new counts, discounted, without the small ones.
    #[inline(always)]
    fn close(&mut self, discount: f32, writer: &mut ChunkWriter) {
        let touched = &mut self.touched[..self.touched_count];
        let (mut largest, mut explained) = (0.0, 0.0);
        for (slot, count) in touched.iter_mut() {
            *count = std::mem::take(&mut self.sums[usize::from(*slot)]);
            largest = if *count > largest { *count } else { largest };
            explained += *count;
        }
        let discount = discount * largest.min(1.0);
        // The floor keeps counts that fade, sweep after sweep, from becoming slow subnormals.
        let least = (LEAST_KEPT * discount).max(1e-15);
        let mut kept = 0;
        for index in 0..touched.len() {
            let (slot, count) = touched[index];
            touched[kept] = (slot, count - discount);
            kept += usize::from(count > least);
        }
        writer.push(&touched[..kept], explained);
        for &slot in &self.candidates[..self.own_candidates] {
            (self.own[usize::from(slot)], self.listed[usize::from(slot)]) = (0.0, 0);
        }
    }
}

#[inline(always)]
fn pack<S: Simd>(simd: S, slot: S::u32s, share: S::f32s) -> S::u32s {
    let rounded = simd.add_u32s(simd.transmute_u32s_f32s(share), simd.splat_u32s(SLOT_BITS / 2));
    simd.or_u32s(simd.and_u32s(rounded, simd.splat_u32s(!SLOT_BITS)), slot)
}

#[inline(always)]
fn unpack<S: Simd>(simd: S, packed: S::u32s) -> (S::u32s, S::f32s) {
    let share = simd.and_u32s(packed, simd.splat_u32s(!SLOT_BITS));
    (simd.and_u32s(packed, simd.splat_u32s(SLOT_BITS)), simd.transmute_f32s_u32s(share))
}

/// The natural logarithm of positive numbers, to about 1e-5.
#[inline(always)]
fn ln<S: Simd>(simd: S, mut x: S::f32s) -> S::f32s {
    // Four square roots bring x close to 1, where two terms of the series of atanh are enough.
    for _ in 0..4 {
        x = simd.sqrt_f32s(x);
    }
    let one = simd.splat_f32s(1.0);
    let t = simd.div_f32s(simd.sub_f32s(x, one), simd.add_f32s(x, one));
    let series = simd.mul_add_e_f32s(
        simd.mul_f32s(t, t),
        simd.splat_f32s(32.0 / 3.0),
        simd.splat_f32s(32.0),
    );
    simd.mul_f32s(t, series)
}
