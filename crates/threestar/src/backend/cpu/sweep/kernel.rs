//! The sweep over one chunk of nodes.

use pulp::{Simd, WithSimd};

use super::Inputs;
use super::spread::LOOKAHEAD;
use super::star::{Scratch, Star};
use crate::backend::cpu::counts::ChunkWriter;
use crate::backend::cpu::prefetch;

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
    pub scratch: &'a mut Scratch,
}

impl WithSimd for Chunk<'_> {
    type Output = Vec<Tally<f32>>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        match (self.inputs.fills_tiles(S::F32_LANES), self.inputs.network.thirds.is_empty()) {
            (true, true) => self.run::<S, true, 1>(simd),
            (false, true) => self.run::<S, false, 1>(simd),
            (true, false) => self.run::<S, true, 2>(simd),
            (false, false) => self.run::<S, false, 2>(simd),
        }
    }
}

impl Chunk<'_> {
    #[inline(always)]
    fn run<S: Simd, const ALL: bool, const OTHERS: usize>(mut self, simd: S) -> Vec<Tally<f32>> {
        let Inputs { network, rules, .. } = self.inputs;
        let pattern = &*network.adjacency.pattern;
        let base = pattern.offsets[self.first_node];
        let end_node = self.first_node + self.writer.rows_left();
        let mut star = Star::<S, ALL, OTHERS>::new(simd, self.inputs, self.scratch);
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
            let [other, third] = network.outline.schema().partners[side];
            let priors = [side, other, third].map(|side| rules.priors[side]);
            for node in nodes.start.max(self.first_node)..nodes.end.min(end_node) {
                if rules.resting.get(node) == Some(&true) {
                    self.writer.copy(self.inputs.counts, node);
                    continue;
                }
                let span = pattern.span(node);
                if !span.is_empty() {
                    star.open(node);
                }
                for start in span.clone().step_by(S::F32_LANES) {
                    let edges = start..(start + S::F32_LANES).min(span.end);
                    let [largest, second] = &mut self.memory;
                    let local = edges.start - base..edges.end - base;
                    // Masked loads do not set the processor's own prefetching going.
                    prefetch(network.adjacency.values.as_ptr().wrapping_add(start + 4 * LOOKAHEAD));
                    prefetch(largest.as_ptr().wrapping_add(local.start + 4 * LOOKAHEAD));
                    prefetch(second.as_ptr().wrapping_add(local.start + 4 * LOOKAHEAD));
                    star.load(edges.clone());
                    let memory = [&mut largest[local.clone()], &mut second[local]];
                    let scale = star.weigh(edges, priors, memory, &mut tally);
                    star.accumulate(scale);
                }
                star.close(&mut self.writer);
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
