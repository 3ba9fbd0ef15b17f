//! Zeroed arrays.

use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::atomic::AtomicU64;

use bytemuck::{Pod, Zeroable};
use memmap2::MmapMut;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::{Error, Result};

/// Smaller arrays come from the heap, whose pages are mostly there already.
const LEAST_MAPPED: usize = 4 << 20;

/// An array that is aligned for any vector. If it is large, its allocation can fail without aborting.
#[derive(Debug)]
pub(crate) struct Buffer<T> {
    /// Points into whichever of the two owners is in use, so that hot loops need not ask which.
    items: NonNull<[T]>,
    _owners: (Vec<Line>, Option<MmapMut>),
}

// SAFETY: a buffer owns its items as a `Vec` does.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl<T: Pod> Buffer<T> {
    pub fn zeroed(length: usize) -> Result<Self> {
        let bytes = length.saturating_mul(size_of::<T>());
        let mut lines = Vec::new();
        let mut pages = None;
        let memory: &mut [u8] = if bytes < LEAST_MAPPED {
            lines = bytemuck::zeroed_vec(bytes.div_ceil(size_of::<Line>()));
            &mut bytemuck::cast_slice_mut(&mut lines)[..bytes]
        } else {
            let pages =
                pages.insert(MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory { bytes })?);
            // Rows are read at random, and with small pages most reads would miss the TLB.
            #[cfg(target_os = "linux")]
            pages.advise(memmap2::Advice::HugePage).ok();
            pages
        };
        Ok(Self { items: bytemuck::cast_slice_mut(memory).into(), _owners: (lines, pages) })
    }

    /// The items whose bytes these are.
    pub fn copy_of(bytes: &[u8]) -> Result<Self> {
        let mut copy = Self::zeroed(bytes.len() / size_of::<T>())?;
        let own: &mut [u8] = bytemuck::cast_slice_mut(&mut copy);
        own.copy_from_slice(&bytes[..own.len()]);
        Ok(copy)
    }
}

impl<T: Pod> Serialize for Buffer<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(self))
    }
}

impl<'de, T: Pod> Deserialize<'de> for Buffer<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Self::copy_of(Deserialize::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Buffer<u64> {
    /// The items, for several threads to write anywhere.
    pub fn shared(&mut self) -> &[AtomicU64] {
        // SAFETY: the two types have one size, the items are aligned for any vector, and `self` is borrowed exclusively.
        unsafe { &*(self.items.as_ptr() as *const [AtomicU64]) }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the owners live as long as `self`, are never touched, and keep their memory in place.
        unsafe { self.items.as_ref() }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above, and `self` is borrowed exclusively.
        unsafe { self.items.as_mut() }
    }
}
