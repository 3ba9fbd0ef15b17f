//! Arrays on the device, and the budget that they share.

use std::marker::PhantomData;
use std::rc::Rc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use threestar::Result;

use crate::device::Device;

/// The bytes of a tile of f32. Tiles do not depend on the budget unless it is below 32 of them, so
/// neither does the order of any sum.
const TILE: usize = 64 << 20;

const CRAMPED: usize = 8 << 10;

impl Device {
    /// Whether an array that could stay on the host is to be kept here.
    pub fn has_room(&self, bytes: usize) -> bool {
        !self.cramped && self.used.get() + self.reserve.get() + bytes <= self.budget / 4 * 3
    }

    /// The bytes that one partition, or its scratch space, may take now.
    pub fn partition_bytes(&self) -> usize {
        if self.cramped { CRAMPED } else { (self.budget - self.used.get()) / 3 }
    }

    pub fn tile_bytes(&self) -> usize {
        if self.cramped { CRAMPED } else { TILE.min(self.budget / 32) }
    }

    /// An array whose values are not set.
    pub fn buffer<T: Pod>(self: &Rc<Self>, length: usize) -> Result<Buffer<T>> {
        // Even an empty one has an address, since null means that an argument is left out.
        let bytes = length.max(1).saturating_mul(size_of::<T>());
        Ok(Buffer {
            pointer: self.allocate(bytes)?,
            length,
            bytes,
            device: self.clone(),
            item: PhantomData,
        })
    }

    pub fn zeros<T: Pod>(self: &Rc<Self>, length: usize) -> Result<Buffer<T>> {
        let buffer = self.buffer(length)?;
        self.clear(buffer.pointer, buffer.bytes).map(|()| buffer)
    }

    pub fn upload<T: Pod>(self: &Rc<Self>, values: &[T]) -> Result<Buffer<T>> {
        let buffer = self.buffer(values.len())?;
        if !values.is_empty() {
            self.send(buffer.pointer, cast_slice(values))?;
        }
        Ok(buffer)
    }

    /// A copy of `values`, if there is room to keep one.
    pub fn keep<T: Pod>(self: &Rc<Self>, values: &[T]) -> Result<Option<Buffer<T>>> {
        self.has_room(size_of_val(values)).then(|| self.upload(values)).transpose()
    }
}

/// An array on the device.
pub(crate) struct Buffer<T> {
    pub pointer: u64,
    pub length: usize,
    bytes: usize,
    device: Rc<Device>,
    item: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// The address of an item.
    pub fn at(&self, index: usize) -> u64 {
        self.pointer + (index * size_of::<T>()) as u64
    }

    pub fn download(&self) -> Result<Vec<T>> {
        let mut values = bytemuck::zeroed_vec(self.length);
        if self.length > 0 {
            self.device.receive(cast_slice_mut(&mut values), self.pointer)?;
        }
        Ok(values)
    }

    /// A copy that is cut short, or that has room for more.
    pub fn resized(&self, length: usize) -> Result<Self> {
        let copy = self.device.buffer(length)?;
        self.device.copy(copy.pointer, self.pointer, copy.bytes.min(self.bytes)).map(|()| copy)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        self.device.free(self.pointer, self.bytes);
    }
}
