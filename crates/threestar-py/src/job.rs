//! Running work without the GIL, while the calling thread watches for Ctrl-C and shows progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::ThreadPool;
use threestar::{Observer, Stage, StageTimes, thread_pool};

use crate::errors::raised;

const TICK: Duration = Duration::from_millis(50);

/// The pool of the last call, with its process and the threads that were asked for. It is locked only under the GIL.
static IDLE: Mutex<Option<(u32, Option<usize>, ThreadPool)>> = Mutex::new(None);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One call's threads, progress and clock.
#[pyclass(frozen, module = "threestar._native")]
pub(crate) struct Job {
    threads: Option<usize>,
    show: Option<Py<PyAny>>,
    pub times: StageTimes,
    state: Mutex<(&'static str, usize, usize)>,
    stop: AtomicBool,
}

#[pymethods]
impl Job {
    #[new]
    #[pyo3(signature = (threads=None, show=None))]
    pub fn new(threads: Option<usize>, show: Option<Py<PyAny>>) -> Self {
        Self {
            threads,
            show,
            times: StageTimes::default(),
            state: Mutex::new(("Working", 0, 0)),
            stop: AtomicBool::new(false),
        }
    }
}

impl Job {
    pub fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce() -> threestar_io::Result<T> + Send,
    ) -> PyResult<T> {
        let process = std::process::id();
        let idle = lock(&IDLE).take();
        let pool = match idle {
            Some((owner, threads, pool)) if (owner, threads) == (process, self.threads) => pool,
            other => {
                // A forked process has the pool without its threads, and must not wait for them.
                std::mem::forget(other.filter(|idle| idle.0 != process));
                thread_pool(self.threads).map_err(raised)?
            }
        };
        let mut interruption = None;
        let outcome = py.detach(|| {
            let (sender, receiver) = channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| _ = sender.send(work()));
                loop {
                    match receiver.recv_timeout(TICK) {
                        Err(RecvTimeoutError::Timeout) if interruption.is_some() => {}
                        Err(RecvTimeoutError::Timeout) => {
                            interruption = Python::attach(|py| self.tick(py).err());
                            self.stop.store(interruption.is_some(), Ordering::Relaxed);
                        }
                        outcome => break outcome,
                    }
                }
            })
        });
        *lock(&IDLE) = Some((process, self.threads, pool));
        interruption.map_or_else(
            || outcome.expect("work that sends nothing has panicked").map_err(raised),
            Err,
        )
    }

    fn tick(&self, py: Python) -> PyResult<()> {
        py.check_signals()?;
        let state = *lock(&self.state);
        self.show.iter().try_for_each(|show| show.call1(py, state).map(drop))
    }
}

impl Observer for Job {
    fn stage(&self, stage: Stage) {
        self.times.start(stage);
        *lock(&self.state) = (stage.activity(), 0, 0);
    }

    fn step(&self, done: usize, most: usize) {
        let mut state = lock(&self.state);
        *state = (state.0, done, most);
    }

    fn cancelled(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}
