//! Progress and cancellation.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result};

/// A step of the job, in the order in which they run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// Reading the input and building the network.
    Read,
    /// Finding the communities' subspace and whitening it.
    Whiten,
    /// Finding the tensor's eigenvectors and reading shares off them.
    Decompose,
    /// Moving nodes between communities, at one resolution after another.
    #[serde(alias = "split", alias = "merge")]
    Moves,
    /// Sweeping over the edges.
    Refine,
    /// Measuring and numbering the communities.
    Describe,
    /// Fitting again without some edges, and scoring those.
    Holdout,
    /// Writing the result.
    Write,
}

impl Stage {
    /// What is being done, for a person.
    pub fn activity(self) -> &'static str {
        match self {
            Stage::Read => "Reading",
            Stage::Whiten => "Whitening the stars",
            Stage::Decompose => "Decomposing the tensor",
            Stage::Moves => "Moving the nodes",
            Stage::Refine => "Refining the shares",
            Stage::Describe => "Measuring the communities",
            Stage::Holdout => "Fitting again, with edges held out",
            Stage::Write => "Writing",
        }
    }
}

/// The times at which stages started.
#[derive(Debug, Default)]
pub struct StageTimes(Mutex<Vec<(Stage, Instant)>>);

impl StageTimes {
    /// Notes that `stage` starts now.
    pub fn start(&self, stage: Stage) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push((stage, Instant::now()));
    }

    /// The time spent in each stage so far.
    pub fn seconds(&self) -> Vec<(Stage, f64)> {
        let starts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let ends = starts.iter().skip(1).map(|start| start.1).chain([Instant::now()]);
        let mut totals: Vec<(Stage, f64)> = Vec::new();
        for (&(stage, start), end) in starts.iter().zip(ends) {
            let seconds = (end - start).as_secs_f64();
            match totals.iter_mut().find(|total| total.0 == stage) {
                Some(total) => total.1 += seconds,
                None => totals.push((stage, seconds)),
            }
        }
        totals
    }
}

/// Watches a job and may stop it. `()` is the observer that does neither.
pub trait Observer: Sync {
    /// Called as each stage starts.
    fn stage(&self, _stage: Stage) {}

    /// Called after each step of a stage, which may well settle before `most` steps.
    fn step(&self, _done: usize, _most: usize) {}

    /// Polled often and from any thread. Once it is true the job ends with [`Error::Cancelled`].
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}

impl dyn Observer + '_ {
    /// Turns a request to stop into an error.
    pub fn proceed(&self) -> Result<()> {
        if self.cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// Passes on a request to stop, and no progress.
pub(crate) struct Quiet<'a>(pub &'a dyn Observer);

impl Observer for Quiet<'_> {
    fn cancelled(&self) -> bool {
        self.0.cancelled()
    }
}
