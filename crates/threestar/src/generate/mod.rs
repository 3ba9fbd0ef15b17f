//! Networks with known communities.

mod lfr;
mod mmsb;
mod mmsf;
mod population;

pub use lfr::Lfr;
pub use mmsb::Mmsb;
pub use mmsf::Mmsf;
pub use population::Mixing;

use crate::base::{Result, require_memory};
use crate::data::{Network, Shares};

/// The most edges that are drawn.
const MOST_EDGES: f64 = 1e9;

/// Refuses to draw so many `nodes` and `edges`, if memory would run out.
fn require_memory_to_draw(nodes: usize, edges: f64) -> Result<()> {
    require_memory((100.0 * nodes as f64 + 50.0 * edges) as u64, 0, None)
}

/// A network and the shares that it was drawn from.
#[derive(Debug, Clone, PartialEq)]
pub struct Planted {
    /// The network. Each type's ids count from 0, and nodes that drew no edge are there too.
    pub network: Network,
    /// The true shares, by the network's node numbers.
    pub truth: Shares,
}
