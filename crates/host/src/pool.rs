//! Warm workers, waiting for jobs.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use sieva_core::{Limits, Result};

use crate::process::ProcessWorker;
use crate::thread::ThreadWorker;
use crate::worker::Worker;
use crate::{Service, os};

/// Where filters run.
pub enum Runner {
    /// In confined processes of this program, which calls [`serve_if_worker`](crate::serve_if_worker).
    Process {
        /// The executable.
        program: PathBuf,
        /// What the program makes its [`Service`] from.
        setup: Vec<u8>,
        /// What a confined worker can still open.
        reach: Reach,
    },
    /// In threads of this process, with no confinement and no memory cap.
    Thread(Arc<dyn Service>),
}

/// What a confined worker can still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Nothing.
    Nothing,
    /// On Windows, what the filters installed there need: what every user may read, and a temporary folder of its own.
    InstalledLibraries,
}

/// As many as the largest machines have cores.
const MOST_IDLE: usize = 256;

/// Starts workers as they are needed, and keeps those that finish cleanly.
pub struct Pool {
    origin: Arc<Origin>,
    is_private: bool,
    /// Each with the process that it serves.
    idle: Mutex<Vec<(u32, Box<dyn Worker>)>>,
}

/// What a pool shares with its private pools.
struct Origin {
    runner: Runner,
    limits: Limits,
    forker: os::Forker,
}

impl Pool {
    /// A pool whose workers keep to `limits`.
    pub fn new(runner: Runner, limits: Limits) -> Self {
        Self {
            origin: Origin { runner, limits, forker: os::Forker::default() }.into(),
            is_private: false,
            idle: Mutex::default(),
        }
    }

    /// A pool that shares no worker with any other. Such pools come and go, so their workers are started in the
    /// cheapest way that the platform has.
    pub fn private(&self) -> Self {
        Self { origin: self.origin.clone(), is_private: true, idle: Mutex::default() }
    }

    /// A worker that has finished an earlier job, if there is one.
    pub(crate) fn take_idle(&self) -> Option<Box<dyn Worker>> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        // After a `fork`, the parent goes on using the workers that both now have handles to.
        std::iter::from_fn(|| idle.pop()).find(|(host, _)| *host == std::process::id()).map(|(_, worker)| worker)
    }

    /// A new worker with `memory` bytes.
    pub(crate) fn start(&self, memory: u64) -> Result<Box<dyn Worker>> {
        let Origin { runner, limits, forker } = &*self.origin;
        let limits = Limits { memory, ..limits.clone() };
        Ok(match runner {
            Runner::Process { program, setup, reach } => {
                let start = || ProcessWorker::start(program, self.is_private.then_some(forker), setup, &limits, *reach);
                // One worker that is killed as it starts does not show that none can start.
                Box::new(start().or_else(|_| start())?)
            }
            Runner::Thread(service) => Box::new(ThreadWorker::start(service.clone(), &limits)?),
        })
    }

    pub(crate) fn put_back(&self, worker: Box<dyn Worker>) {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() < MOST_IDLE && worker.is_reusable() {
            idle.push((std::process::id(), worker));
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
