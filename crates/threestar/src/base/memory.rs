//! How much memory there is.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::base::{Error, Result};

/// Work smaller than this is not worth asking the system about.
const SMALL: u64 = 64 << 20;

/// Refuses work that needs more bytes than the `limit`, or else than are free besides those `held` already.
pub(crate) fn require_memory(needed: u64, held: u64, limit: Option<u64>) -> Result<()> {
    let is_option = limit.is_some();
    match limit.or_else(|| Some((needed > SMALL).then(memory_available)?? + held)) {
        Some(limit) if needed > limit => Err(Error::TooLarge { needed, limit, is_option }),
        _ => Ok(()),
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
