//! A worker without isolation: a thread, which turns the filter's pushing into the caller's pulling.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};

use sieva_core::frame::{BATCH_HEADER, STAGING_SIZE};
use sieva_core::{Error, Limits, Result};

use crate::job::{Bench, scratch_file};
use crate::worker::{Death, Received, TICK, Worker};
use crate::{Data, Job, Service};

/// As much as the main thread of a worker process has.
const STACK_SIZE: usize = 8 << 20;

pub(crate) struct ThreadWorker {
    jobs: Sender<(Job, Data)>,
    /// A thread cannot be killed. Once this is gone, its filter fails at the next batch.
    batches: Option<Receiver<Vec<u8>>>,
    batch: Vec<u8>,
    progress: Arc<AtomicU64>,
}

impl ThreadWorker {
    pub(crate) fn start(service: Arc<dyn Service>, limits: &Limits) -> Result<Self> {
        let (jobs, job_queue) = channel::<(Job, Data)>();
        let (batch_queue, batches) = sync_channel(1);
        let progress = Arc::new(AtomicU64::new(0));
        let (counter, scratch) = (progress.clone(), scratch_file(limits).map(Into::into));
        let work = move || {
            let staging = &mut vec![0; STAGING_SIZE];
            let mut bench = Bench { service: &*service, staging, progress: &counter, scratch };
            let mut transport =
                |batch: &[u8]| batch_queue.send(batch[BATCH_HEADER..].to_vec()).map_err(io::Error::other);
            job_queue.iter().try_for_each(|(job, data)| bench.run(&job, data.source(), &mut transport))
        };
        let thread = std::thread::Builder::new().name("sieva-filter".into()).stack_size(STACK_SIZE).spawn(work);
        thread.map_err(|error| Error::setup(format!("cannot start a thread: {error}")))?;
        Ok(Self { jobs, batches: Some(batches), batch: Vec::new(), progress })
    }
}

impl Worker for ThreadWorker {
    fn submit(&mut self, job: &Job, data: &Data) -> Result<bool> {
        Ok(self.jobs.send((job.clone(), data.clone())).is_ok())
    }

    fn receive(&mut self) -> Received {
        match self.batches.as_ref().map(|batches| batches.recv_timeout(TICK)) {
            Some(Ok(batch)) => {
                self.batch = batch;
                Received::Batch
            }
            Some(Err(RecvTimeoutError::Timeout)) => Received::Nothing,
            _ => Received::Dead(Death::Crashed("the filter's thread ended".into())),
        }
    }

    fn frames(&self) -> &[u8] {
        &self.batch
    }

    fn progress(&self) -> [u64; 2] {
        [self.progress.load(Ordering::Relaxed), 0]
    }

    fn kill(&mut self) {
        self.batches = None;
    }
}
