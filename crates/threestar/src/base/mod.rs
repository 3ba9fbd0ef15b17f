//! What every layer needs: errors, progress, randomness, threads and small algebra.

mod assignment;
mod compressed;
pub(crate) mod dense;
mod error;
mod memory;
mod message;
mod observer;
mod pairs;
mod random;
mod ranking;
mod tally;
mod threads;

pub(crate) use assignment::{best_assignment, best_permutation};
pub(crate) use compressed::{Pattern, are_offsets, grouped, offsets, split_rows};
pub use error::{Error, Result};
pub(crate) use error::{require, require_option};
pub use memory::memory_available;
pub(crate) use memory::require_memory;
pub use message::{Message, Setting};
pub(crate) use observer::Quiet;
pub use observer::{Observer, Stage, StageTimes};
pub(crate) use pairs::{Pair, add_up, margins, mirrored};
pub use random::Key;
pub(crate) use ranking::{best, keep_best};
pub(crate) use tally::Tally;
pub use threads::{thread_pool, with_threads};
