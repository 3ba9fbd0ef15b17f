//! Networks with known communities.

mod mmsb;

pub use mmsb::{Mmsb, Planted};
