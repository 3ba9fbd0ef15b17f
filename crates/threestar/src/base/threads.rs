//! The thread pool.

use crate::base::{Error, Result, require_option};

/// Runs `job` on a pool of its own with `threads` threads, or one per core for `None`.
///
/// Outside such a call the crate uses rayon's current pool. No result depends on the pool's size.
///
/// # Errors
/// As [`thread_pool`].
pub fn with_threads<T: Send>(threads: Option<usize>, job: impl FnOnce() -> T + Send) -> Result<T> {
    Ok(thread_pool(threads)?.install(job))
}

/// The pool that [`with_threads`] makes.
///
/// # Errors
/// If `threads` is not from 1 to 1024, or the system cannot start them.
pub fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    let is_in_range = threads.is_none_or(|count| (1..=1024).contains(&count));
    require_option(is_in_range, "threads", "must be from 1 to 1024")?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(|cause| Error::Backend(format!("could not start the threads: {cause}").into()))
}
