//! Small operations on whole vectors.

use bytemuck::cast_slice;
use pulp::{MemMask, Simd};

/// The bits of a packed share that hold the lower half of its slot. That is enough to tell apart the
/// few communities at the ends of one edge, all but once in thousands of edges.
pub(super) const SLOT_BITS: u32 = 0xFFFF;

#[inline(always)]
fn lane_numbers<S: Simd>() -> S::u32s {
    const LANES: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    bytemuck::pod_read_unaligned(cast_slice(&LANES[..S::U32_LANES]))
}

/// The lanes below `length`. pulp's own partial loads call out of line, which costs a tenth of a sweep.
#[inline(always)]
fn first_lanes<S: Simd>(simd: S, length: usize) -> MemMask<S::m32s> {
    MemMask::new(simd.less_than_u32s(lane_numbers::<S>(), simd.splat_u32s(length as u32)))
}

/// Transposes the square made of as many of `rows` as a vector has lanes.
#[inline(always)]
pub(super) fn transpose<S: Simd>(simd: S, rows: &mut [S::f32s; 16]) {
    swap_blocks::<S, 8>(simd, rows);
    swap_blocks::<S, 4>(simd, rows);
    swap_blocks::<S, 2>(simd, rows);
    swap_blocks::<S, 1>(simd, rows);
}

/// Within each square of twice `SIDE`, swaps the two blocks off the diagonal.
#[inline(always)]
fn swap_blocks<S: Simd, const SIDE: usize>(simd: S, rows: &mut [S::f32s; 16]) {
    let is_left = simd.equal_u32s(
        simd.and_u32s(lane_numbers::<S>(), simd.splat_u32s(SIDE as u32)),
        simd.splat_u32s(0),
    );
    for pair in 0..if SIDE < S::F32_LANES { S::F32_LANES / 2 } else { 0 } {
        let row = pair / SIDE * 2 * SIDE + pair % SIDE;
        let upper = rows[row];
        let lower = rows[row + SIDE];
        rows[row] = simd.select_f32s(is_left, upper, simd.rotate_right_f32s(lower, SIDE));
        rows[row + SIDE] =
            simd.select_f32s(is_left, simd.rotate_right_f32s(upper, S::F32_LANES - SIDE), lower);
    }
}

/// Up to a vector of `values`, then zeros.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, values: &[u32]) -> S::u32s {
    // SAFETY: the mask enables only lanes that lie within `values`.
    unsafe { simd.mask_load_ptr_u32s(first_lanes(simd, values.len()), values.as_ptr()) }
}

#[inline(always)]
pub(super) fn store<S: Simd>(simd: S, values: &mut [u32], vector: S::u32s) {
    // SAFETY: the mask enables only lanes that lie within `values`.
    unsafe {
        simd.mask_store_ptr_u32s(first_lanes(simd, values.len()), values.as_mut_ptr(), vector)
    }
}

/// The upper half of `share`, above `slot`, which is within [`SLOT_BITS`]. Positive floats order as their bits do, so the
/// maximum of packed shares gives both the largest share and its slot.
#[inline(always)]
pub(super) fn pack<S: Simd>(simd: S, slot: S::u32s, share: S::f32s) -> S::u32s {
    simd.or_u32s(simd.and_u32s(simd.transmute_u32s_f32s(share), simd.splat_u32s(!SLOT_BITS)), slot)
}

#[inline(always)]
pub(super) fn unpack<S: Simd>(simd: S, packed: S::u32s) -> (S::u32s, S::f32s) {
    let share = simd.and_u32s(packed, simd.splat_u32s(!SLOT_BITS));
    (simd.and_u32s(packed, simd.splat_u32s(SLOT_BITS)), simd.transmute_f32s_u32s(share))
}

/// The natural logarithm of positive numbers, to about 1e-4.
#[inline(always)]
pub(super) fn ln<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    // With x = m 2^e and m from 1 to 2, ln x = e ln 2 + 2 atanh((m - 1) / (m + 1)).
    let bits = simd.transmute_u32s_f32s(x);
    let one = simd.splat_f32s(1.0);

    let mantissa = float_with(simd, simd.and_u32s(bits, simd.splat_u32s((1 << 23) - 1)), 1.0);
    let exponent =
        float_with(simd, simd.wrapping_dyn_shr_u32s(bits, simd.splat_u32s(23)), 8_388_608.0);
    let exponent = simd.sub_f32s(exponent, simd.splat_f32s(8_388_608.0 + 127.0));
    let t = simd.div_f32s(simd.sub_f32s(mantissa, one), simd.add_f32s(mantissa, one));
    let square = simd.mul_f32s(t, t);
    let series = simd.mul_add_e_f32s(square, simd.splat_f32s(0.43), simd.splat_f32s(2.0 / 3.0));
    let series = simd.mul_add_e_f32s(square, series, simd.splat_f32s(2.0));
    simd.mul_add_e_f32s(exponent, simd.splat_f32s(std::f32::consts::LN_2), simd.mul_f32s(t, series))
}

/// `high`, with `low` in the low bits of its mantissa.
#[inline(always)]
fn float_with<S: Simd>(simd: S, low: S::u32s, high: f32) -> S::f32s {
    simd.transmute_f32s_u32s(simd.or_u32s(low, simd.splat_u32s(high.to_bits())))
}
