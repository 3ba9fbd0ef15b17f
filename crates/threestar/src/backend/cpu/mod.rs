//! The CPU back end: threads from rayon, and vector instructions chosen at run time.
//!
//! Work is cut into pieces whose bounds depend only on the data, and partial sums are added in
//! order, so any number of threads gives the same bytes.

mod block;
mod buffer;
mod cohesion;
mod counts;
mod dense;
mod gram;
mod graph;
mod network;
mod pairs;
mod product;
mod sparse;
mod sweep;
#[cfg(test)]
mod tests;
mod triples;

use pulp::Arch;

pub use block::Block;
pub(crate) use block::LINE;
pub(crate) use buffer::Buffer;
pub use counts::PackedCounts;
pub use graph::CpuGraph;
pub use network::CpuNetwork;
pub use pairs::{LEAST_PART, MOST_DENSE, estimate_pairs};
pub(crate) use product::{Operand, halve, halved_width};
pub use sparse::Sparse;
pub(crate) use sparse::{packed, positions};
pub use sweep::EdgeMemory;

use crate::base::Observer;

/// The back end that works in this process's memory, on rayon's current pool.
#[derive(Clone, Copy)]
pub struct Cpu<'a> {
    arch: Arch,
    observer: &'a dyn Observer,
}

impl<'a> Cpu<'a> {
    /// A back end that uses the widest vector instructions at hand, and stops when `observer` asks.
    pub fn new(observer: &'a dyn Observer) -> Self {
        Self { arch: Arch::new(), observer }
    }

    /// The same without vector instructions in its own kernels, to check those against.
    pub fn scalar(observer: &'a dyn Observer) -> Self {
        Self { arch: Arch::Scalar, observer }
    }
}

/// Starts loading a cache line that will soon be read.
#[inline(always)]
fn prefetch<T>(address: *const T) {
    cfg_select! {
        // SAFETY: SSE is part of x86-64, and a prefetch does not fault on any address.
        target_arch = "x86_64" => unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(address.cast());
        },
        // SAFETY: every such processor has the instruction, which does not fault on any address.
        target_arch = "aarch64" => unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
        },
        _ => {
            let _ = address;
        }
    }
}
