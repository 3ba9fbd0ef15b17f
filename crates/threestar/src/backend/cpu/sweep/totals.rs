//! The rule by which edges are shared out, for a tile of them.

use pulp::Simd;

use super::lanes::{SLOT_BITS, pack};

/// What the rows of a tile add up to, for each edge.
pub(super) struct Totals<S: Simd> {
    /// The counts at the node and at the other ends, with their priors.
    pub ends: [S::f32s; 3],
    pub explained: S::f32s,
    /// The two largest shares, packed.
    pub largest: [S::u32s; 2],
    pub priors: [S::f32s; 3],
    /// The slots and the shares that each edge remembers.
    pub remembered: [(S::u32s, S::f32s); 2],
}

impl<S: Simd> Totals<S> {
    /// Takes in one row, whose `counts` are the node's, if it has any, and the other ends'. Returns its unnormalised shares.
    #[inline(always)]
    pub fn add<const OTHERS: usize>(
        &mut self,
        simd: S,
        slots: S::u32s,
        own: Option<S::f32s>,
        others: [S::f32s; OTHERS],
        [inverse_size, own_contribution]: [S::f32s; 2],
    ) -> S::f32s {
        let zero = simd.splat_f32s(0.0);
        let [own_prior, first_prior, third_prior] = self.priors;
        let slots = simd.and_u32s(slots, simd.splat_u32s(SLOT_BITS));
        let [(last_slot, last_share), (next_slot, next_share)] = self.remembered;
        let left_out = simd.select_f32s(simd.equal_u32s(slots, next_slot), next_share, zero);
        let left_out = simd.select_f32s(simd.equal_u32s(slots, last_slot), last_share, left_out);
        let mut other =
            simd.max_f32s(simd.negate_mul_add_e_f32s(own_contribution, left_out, others[0]), zero);
        let mut other_prior = first_prior;
        self.ends[1] = simd.add_f32s(self.ends[1], other);
        if OTHERS == 2 {
            let third = simd.max_f32s(simd.sub_f32s(others[OTHERS - 1], left_out), zero);
            self.ends[2] = simd.add_f32s(self.ends[2], third);
            other = affinity(simd, [other, third], [first_prior, third_prior], inverse_size);
            other_prior = simd.mul_f32s(first_prior, third_prior);
        }
        let share = match own {
            Some(own) => {
                let own = simd.max_f32s(simd.sub_f32s(own, left_out), zero);
                self.ends[0] = simd.add_f32s(self.ends[0], own);
                affinity(simd, [own, other], [own_prior, other_prior], inverse_size)
            }
            None => simd.mul_f32s(other, own_prior),
        };
        self.explained = simd.add_f32s(self.explained, share);
        let packed = pack(simd, slots, share);
        let [largest, second] = self.largest;
        self.largest =
            [simd.max_u32s(largest, packed), simd.max_u32s(second, simd.min_u32s(largest, packed))];
        share
    }
}

/// a b / size + q a + p b, as in [`SweepRules`](crate::backend::SweepRules).
#[inline(always)]
fn affinity<S: Simd>(
    simd: S,
    [a, b]: [S::f32s; 2],
    [p, q]: [S::f32s; 2],
    inverse_size: S::f32s,
) -> S::f32s {
    simd.mul_add_e_f32s(b, simd.mul_add_e_f32s(a, inverse_size, p), simd.mul_f32s(a, q))
}
