//! The thread pool, and cutting work into pieces for it.

use crate::{Error, Result};

/// Runs `job` on a pool of its own with `threads` threads, or one per core for `None`.
///
/// Outside such a call the crate uses rayon's current pool. No result depends on the pool's size.
pub fn with_threads<T: Send>(threads: Option<usize>, job: impl FnOnce() -> T + Send) -> Result<T> {
    Ok(thread_pool(threads)?.install(job))
}

/// The pool that [`with_threads`] makes.
pub fn thread_pool(threads: Option<usize>) -> Result<rayon::ThreadPool> {
    crate::error::require(
        threads.is_none_or(|count| (1..=1024).contains(&count)),
        "threads must be from 1 to 1024",
    )?;
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .build()
        .map_err(|cause| Error::Backend(format!("could not start the threads: {cause}")))
}

/// Cuts the entries of a sparse matrix into a slice for each `rows` consecutive rows.
pub(crate) fn split_rows<'a, T>(
    mut entries: &'a mut [T],
    offsets: &[usize],
    rows: usize,
) -> Vec<&'a mut [T]> {
    let last = offsets.len() - 1;
    (0..last)
        .step_by(rows)
        .map(|first| {
            let length = offsets[(first + rows).min(last)] - offsets[first];
            entries.split_off_mut(..length).expect("offsets lie within the entries")
        })
        .collect()
}

/// The running totals of `lengths`, from 0.
pub(crate) fn offsets(lengths: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let mut total = 0;
    let ends = lengths.into_iter().map(|length| {
        total += length;
        total
    });
    std::iter::once(0).chain(ends).collect()
}

/// The places in `labels` by their label below `k`, and where each label's start. Other labels are left out.
pub(crate) fn grouped(labels: &[u32], k: usize) -> (Vec<usize>, Vec<u32>) {
    let mut starts = vec![0; k + 2];
    let kept = || labels.iter().map(|&label| label as usize).zip(0..).filter(|own| own.0 < k);
    kept().for_each(|(label, _)| starts[label + 2] += 1);
    (2..k + 2).for_each(|label| starts[label] += starts[label - 1]);
    let mut places = vec![0; starts[k + 1]];
    for (label, place) in kept() {
        places[starts[label + 1]] = place;
        starts[label + 1] += 1;
    }
    starts.pop();
    (starts, places)
}

/// Whether `offsets` rise from 0 to `total`.
pub(crate) fn are_offsets(offsets: &[usize], total: usize) -> bool {
    (offsets.first(), offsets.last()) == (Some(&0), Some(&total)) && offsets.is_sorted()
}
