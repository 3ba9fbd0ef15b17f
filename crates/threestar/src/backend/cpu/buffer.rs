//! Large zeroed arrays.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::{Error, Result};

/// An array that is aligned for any vector, and whose allocation can fail without aborting.
#[derive(Debug)]
pub(super) struct Buffer<T> {
    pages: MmapMut,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    pub fn zeroed(length: usize) -> Result<Self> {
        let bytes = length.saturating_mul(size_of::<T>());
        let pages = MmapMut::map_anon(bytes).map_err(|_| Error::OutOfMemory { bytes })?;
        // Rows are read at random, and with small pages most reads would miss the TLB.
        #[cfg(target_os = "linux")]
        if bytes >= 4 << 20 {
            pages.advise(memmap2::Advice::HugePage).ok();
        }
        Ok(Self { pages, item: PhantomData })
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.pages)
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.pages)
    }
}
