//! How much memory a fit needs, and how much there is.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::flat::MOST_FLAT;
use crate::{Error, Kind, Method, Network, Options, Result, Start};

/// A fit smaller than this is not worth asking the system about.
const SMALL: u64 = 64 << 20;

/// The program, its threads, and the dense algebra's scratch space.
const BASE: f64 = 16e6;

/// About the most bytes that a process holds while it fits `network` on the CPU, the network included.
pub fn memory_needed(network: &Network, options: &Options) -> u64 {
    let kind = network.kind();
    let (nodes, ends, k) = (
        network.node_count() as f64,
        network.adjacency.columns.len() as f64,
        widest_block(options) as f64,
    );
    let side = |side: usize| network.ids()[side].len() as f64;
    let (centres, leaves, bytes_per_end) = match kind {
        Kind::Graph => (nodes, nodes, 8.0),
        Kind::Directed => (nodes, 2.0 * nodes, 20.0),
        Kind::Bipartite => (side(0), side(1), 16.0),
        Kind::Folksonomy => (side(2), side(0) + side(1), 32.0),
    };
    let row = 4.0 * (1.07 * k + 12.0);
    let rows = match (options.method, kind) {
        (Method::Default, _) => centres + 1.6 * leaves.max(centres / 2.0),
        (Method::Paper, Kind::Folksonomy) => centres + 0.7 * ends,
        (Method::Paper, _) => 2.0 * (centres + leaves),
    };
    let cores = if kind == Kind::Folksonomy { 24.0 * k * k * k } else { 0.0 };
    let tensor = bytes_per_end * ends
        + row * (rows + centres.min(100.0 * k.max(100.0)))
        + 120.0 * k * k
        + cores;
    let refinement =
        16.0 * ends + nodes * (400.0 + if kind == Kind::Folksonomy { 3.0 * row } else { 0.0 });
    (BASE + tensor.max(refinement)) as u64 + network.bytes()
}

/// The most communities that one decomposition will look for.
fn widest_block(options: &Options) -> usize {
    match (options.k, options.forced_start()) {
        (Some(k), Some(Start::Tensor)) => k,
        (Some(k), None) if k <= MOST_FLAT => k,
        (None, None | Some(Start::Tensor)) => MOST_FLAT,
        _ => 0,
    }
}

/// The bytes that this process could still take: what is free, within its container's and its own limits.
pub fn memory_available() -> Option<u64> {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()),
    )
    .ok()?;
    let machine = Some(system.available_memory() + system.free_swap()).filter(|&bytes| bytes > 0);
    // A container's own figure for free memory leaves out the file cache, which gives way.
    let container = system
        .cgroup_limits()
        .map(|limits| limits.total_memory.saturating_sub(limits.rss) + limits.free_swap);
    machine.into_iter().chain(container).chain(process_limit()).min()
}

#[cfg(unix)]
fn process_limit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data]
        .into_iter()
        .filter_map(|resource| getrlimit(resource).current)
        .min()
}

#[cfg(not(unix))]
fn process_limit() -> Option<u64> {
    None
}

/// Refuses a fit that would not fit.
pub(crate) fn require_memory(network: &Network, options: &Options) -> Result<()> {
    let needed = memory_needed(network, options);
    let free =
        || (needed > SMALL).then(memory_available).flatten().map(|free| free + network.bytes());
    match options.max_memory.or_else(free) {
        Some(limit) if needed > limit => {
            Err(Error::TooLarge { needed, limit, is_option: options.max_memory.is_some() })
        }
        _ => Ok(()),
    }
}
