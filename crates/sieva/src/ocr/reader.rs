//! The host's end of recognition: workers that start with the first picture, and a job in one of them for each.

use std::fs::File;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use sieva_core::recognition::{Answer, Availability, Unread, frames_of};
use sieva_core::{Limit, Limits, Ocr, OcrLimits, Request, Result, Status, WarningKind};
use sieva_host::{Data, Interest, Job, Pool, Recogniser, Runner};

use super::service::{ModelFiles, Order, Recognising, recognition_in};
use super::{Installed, tesseract};
use crate::{Events, Options, Record, worker};

type Watcher = Box<dyn FnMut(usize) + Send>;

/// An engine's means to read pictures.
pub(crate) struct Readers {
    pub installed: Installed,
    /// The program of the workers, or `None` for threads.
    program: Option<std::path::PathBuf>,
    memory: u64,
    /// Those whose models this one's workers get too.
    parent: Option<Arc<Self>>,
    pool: OnceLock<Result<Arc<Pool>>>,
    watcher: Mutex<Option<Watcher>>,
}

impl std::fmt::Debug for Readers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.installed.fmt(f)
    }
}

impl Readers {
    /// Looks for an engine, which costs a few system calls. Nothing is loaded or started until a picture comes.
    pub fn new(options: &Options, program: Option<std::path::PathBuf>) -> Result<Self> {
        let installed = if options.ocr == Ocr::Never {
            Installed::find(options).unwrap_or(Installed::Nothing)
        } else {
            Installed::find(options)?
        };
        let (parent, pool, watcher) = (None, OnceLock::new(), Mutex::default());
        Ok(Self { installed, program, memory: options.limits.ocr.memory, parent, pool, watcher })
    }

    /// For other options. If they name an engine that is not there, pictures say that they need one.
    pub fn adjusted(&self, options: &Options) -> Self {
        self.with(Installed::find(options).unwrap_or(Installed::Nothing), None)
    }

    /// The same with workers that share nothing with these.
    pub fn private(self: &Arc<Self>) -> Self {
        self.with(self.installed.clone(), Some(self.clone()))
    }

    fn with(&self, installed: Installed, parent: Option<Arc<Self>>) -> Self {
        let (program, pool, watcher) = (self.program.clone(), OnceLock::new(), Mutex::default());
        Self { installed, program, memory: self.memory, parent, pool, watcher }
    }

    pub fn watch(&self, watcher: Watcher) {
        *self.watcher.lock().unwrap_or_else(PoisonError::into_inner) = Some(watcher);
    }

    /// Lets `job` hand over its pictures, as far as `ocr` allows and an engine is there.
    pub fn offer_to(self: &Arc<Self>, job: &mut Job, ocr: Ocr) {
        job.recognition = match self.installed {
            _ if ocr == Ocr::Never => Availability::Off,
            Installed::Nothing => Availability::Missing,
            _ => Availability::Ready,
        };
        if job.recognition == Availability::Ready {
            job.recogniser = Some(self.clone());
        }
    }

    fn pool(&self) -> Result<&Arc<Pool>> {
        let start = || {
            if let Some(parent) = &self.parent {
                return Ok(parent.pool()?.private().into());
            }
            let files = match &self.installed {
                Installed::Models(folder) => folder.read()?,
                _ => ModelFiles::default(),
            };
            let runner = match self.program.clone() {
                Some(program) => {
                    Runner::Process { program, setup: worker::recognition_setup(files), wider_setup: None }
                }
                None => Runner::Thread(Arc::new(Recognising::new(files))),
            };
            // A picture needs no scratch file.
            Ok(Pool::new(runner, Limits { memory: self.memory, scratch: 0, ..Limits::default() }).into())
        };
        self.pool.get_or_init(start).as_ref().map_err(Clone::clone)
    }

    /// Runs one job in a worker.
    fn order(
        &self,
        file: &Data,
        order: &Order,
        output: Option<Arc<File>>,
        ocr: &OcrLimits,
        interest: &Interest,
    ) -> Answer {
        let (stall, time) = (ocr.picture_time, ocr.picture_time);
        let (memory, ocr) = (self.memory, ocr.clone());
        let limits =
            Limits { memory, retry_memory: memory, stall, time, time_per_mb: Duration::ZERO, ocr, ..Limits::default() };
        let task = postcard::to_stdvec(order).expect("plain data");
        let job = Job { request: Request::default(), limits, task, output, ..Job::default() };
        let started = self.pool().and_then(|pool| Events::start(pool, job, file.clone()));
        let mut events = started.map_err(|error| Unread::new(WarningKind::NeedsOcr, error.to_string()))?;
        let interest = interest.clone();
        events.interrupt_when(move || interest.has_lapsed());

        let record = Record::collect(String::new(), &mut events);
        let cause = record.warnings.last().map(|warning| warning.message.clone()).unwrap_or_default();
        match record.status {
            Status::Ok => {
                recognition_in(&record.text).ok_or_else(|| Unread::new(WarningKind::Crashed, "the answer is malformed"))
            }
            Status::Timeout => Err(Unread::new(WarningKind::Timeout, Limit::OcrTime(time).message())),
            Status::Limit if cause == Limit::Memory(memory).message() => {
                Err(Unread::new(WarningKind::Limit, Limit::OcrMemory(memory).message()))
            }
            // The picture is of a kind that is not decoded, or the models are not fit to be run.
            Status::Unsupported | Status::Unreadable => Err(Unread::new(WarningKind::NeedsOcr, cause)),
            status => Err(Unread::new(status.into(), cause)),
        }
    }
}

impl Recogniser for Readers {
    fn read(&self, file: &Data, frame: u32, limits: &OcrLimits, interest: &Interest) -> Answer {
        let answer = match &self.installed {
            Installed::Tesseract { program, languages } => {
                let decode = |turns, output| {
                    self.order(file, &Order::WritePixels { frame, turns }, Some(output), limits, interest)
                };
                tesseract::Run { program, languages: languages.as_deref(), limits, interest }.read(decode)
            }
            _ => self.order(file, &Order::Read { frame }, None, limits, interest),
        };
        // The first page may have cost its worker, so the pages are counted in a job of their own.
        match answer {
            Err(unread) if frame == 0 && !interest.has_lapsed() => {
                let counted = self.order(file, &Order::Count, None, limits, interest);
                Err(Unread { frames: frames_of(&counted), ..unread })
            }
            answer => answer,
        }
    }

    fn answered(&self, pending: usize) {
        if let Some(watcher) = &mut *self.watcher.lock().unwrap_or_else(PoisonError::into_inner) {
            watcher(pending);
        }
    }
}
