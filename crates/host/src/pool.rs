//! Warm workers, waiting for jobs.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use sieva_core::{Limits, Result};

use crate::Service;
use crate::process::ProcessWorker;
use crate::thread::ThreadWorker;
use crate::worker::Worker;

/// Where filters run.
pub enum Runner {
    /// In confined processes of this program, which calls [`serve_if_worker`](crate::serve_if_worker).
    Process {
        /// The executable.
        program: PathBuf,
        /// What the program makes its [`Service`] from.
        setup: Vec<u8>,
    },
    /// In threads of this process, with no confinement and no memory cap.
    Thread(Arc<dyn Service>),
}

/// Starts workers as they are needed, and keeps those that finish cleanly.
pub struct Pool {
    runner: Runner,
    limits: Limits,
    idle: Mutex<Vec<Box<dyn Worker>>>,
    most_idle: usize,
}

impl Pool {
    /// A pool that keeps up to `most_idle` workers. With 0, no worker ever sees a second file.
    pub fn new(runner: Runner, limits: Limits, most_idle: usize) -> Self {
        Self { runner, limits, idle: Mutex::default(), most_idle }
    }

    /// A worker that has finished an earlier job, if there is one.
    pub(crate) fn take_idle(&self) -> Option<Box<dyn Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    /// A new worker with `memory` bytes.
    pub(crate) fn start(&self, memory: u64) -> Result<Box<dyn Worker>> {
        let limits = Limits { memory, ..self.limits.clone() };
        Ok(match &self.runner {
            Runner::Process { program, setup } => Box::new(ProcessWorker::start(program, setup, &limits)?),
            Runner::Thread(service) => Box::new(ThreadWorker::start(service.clone(), &limits)?),
        })
    }

    pub(crate) fn put_back(&self, worker: Box<dyn Worker>) {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() < self.most_idle {
            idle.push(worker);
        }
    }
}

/// The right to the one worker with more memory than the limit. Unlike a mutex guard, it may change threads.
pub(crate) struct LargeMemoryTurn;

static LARGE_MEMORY_TAKEN: (Mutex<bool>, Condvar) = (Mutex::new(false), Condvar::new());

impl LargeMemoryTurn {
    /// The holder may itself be waiting for this very thread to read on, so the wait is bounded.
    const LONGEST_WAIT: Duration = Duration::from_secs(60);

    pub(crate) fn wait() -> Self {
        let (taken, changed) = &LARGE_MEMORY_TAKEN;
        let taken = taken.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = changed.wait_timeout_while(taken, Self::LONGEST_WAIT, |taken| *taken);
        *waited.unwrap_or_else(PoisonError::into_inner).0 = true;
        Self
    }
}

impl Drop for LargeMemoryTurn {
    fn drop(&mut self) {
        let (taken, changed) = &LARGE_MEMORY_TAKEN;
        *taken.lock().unwrap_or_else(PoisonError::into_inner) = false;
        changed.notify_one();
    }
}
