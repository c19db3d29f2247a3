//! The pictures that a filter hands over to be read for text.
//!
//! Each is read by a [`Recogniser`] on one of as many threads as there are cores, while the filter goes on. The answers
//! are kept by the hash of the picture, so one that recurs is read once, and so is each when the file is run again.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use sieva_core::frame::MAX_BATCH;
use sieva_core::recognition::{Answer, MOST_PENDING, Question, Unread};
use sieva_core::{Error, Limit, Limits, OcrLimits, Result, WarningKind};

use crate::Data;
use crate::worker::{LONGEST_TICK, TICK};

/// A picture's file stays in memory up to this size.
const LARGEST_HELD: usize = 1 << 20;
/// The answers that are kept for one file. Beyond this only failures are, since a success would come out the same.
const MOST_KEPT: usize = 16 << 20;
/// What an answer costs besides its bytes.
const KEEPING: usize = 200;

/// Reads pictures for text, outside this process.
pub trait Recogniser: Send + Sync + std::fmt::Debug {
    /// Reads one page of `file`, or gives up once `interest` has lapsed.
    fn read(&self, file: &Data, frame: u32, limits: &OcrLimits, interest: &Interest) -> Answer;

    /// Told whenever a filter is given an answer, with how many more it has asked for.
    fn answered(&self, _pending: usize) {}
}

/// Whether anyone still waits for a picture.
#[derive(Clone)]
pub struct Interest(Option<Weak<Slot>>);

impl Interest {
    /// Of a caller who waits in person.
    pub const LASTING: Self = Self(None);

    /// Whether the file has ended or been dropped.
    pub fn has_lapsed(&self) -> bool {
        self.0.as_ref().is_some_and(|slot| slot.strong_count() == 0)
    }
}

/// Where an answer will be, encoded for the worker.
#[derive(Default)]
struct Slot {
    answer: Mutex<Option<Arc<[u8]>>>,
    filled: Condvar,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Slot {
    /// The first answer stands.
    fn fill(&self, answer: &Answer) {
        locked(&self.answer).get_or_insert_with(|| postcard::to_stdvec(answer).expect("plain data").into());
        self.filled.notify_all();
    }

    fn fail(&self, kind: WarningKind, message: String) {
        self.fill(&Err(Unread::new(kind, message)));
    }

    /// Waits up to a tick.
    fn wait(&self) -> Option<Arc<[u8]>> {
        let waited = self.filled.wait_timeout_while(locked(&self.answer), TICK, |answer| answer.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}

/// The hash of a file, and a page of it.
type Key = ([u8; 32], u32);

/// A picture's file on its way from the worker.
#[derive(Default)]
struct Upload {
    bytes: Vec<u8>,
    spilled: Option<File>,
    length: u64,
    hash: Sha256,
    failure: Option<Error>,
}

impl Upload {
    fn add(&mut self, piece: &[u8], limits: &Limits) -> Result<()> {
        self.length += piece.len() as u64;
        self.hash.update(piece);
        self.bytes.extend_from_slice(piece);
        // Where nothing may be written to disk, the filter has had to hold the picture too.
        if self.length > limits.scratch.max(limits.memory) {
            return Err(Limit::Scratch(limits.scratch).into());
        }
        if limits.scratch > 0 && self.length > LARGEST_HELD as u64 {
            let file = self.spilled.take().map_or_else(tempfile::tempfile, Ok)?;
            self.spilled.insert(file).write_all(&self.bytes)?;
            self.bytes.clear();
        }
        Ok(())
    }

    fn finish(self) -> Result<(Data, [u8; 32])> {
        let data = match self.spilled {
            Some(file) => Data::File(file.into(), self.length),
            None => Data::Bytes(self.bytes.into()),
        };
        self.failure.map_or(Ok((data, self.hash.finalize().into())), Err)
    }
}

/// The pictures of one file.
#[derive(Default)]
pub(crate) struct Pictures {
    upload: Option<Upload>,
    file: Option<Result<(Data, [u8; 32])>>,
    /// How many tickets this worker has been given, and those that it has not yet brought back.
    tickets: u64,
    pending: HashMap<u64, (Option<Key>, Arc<Slot>)>,
    awaited: Option<(Option<Key>, Arc<Slot>)>,
    known: HashMap<Key, Arc<Slot>>,
    kept: usize,
    waited: Duration,
}

impl Pictures {
    /// Takes a question of the worker's, and says whether that was within the rules.
    pub fn ask(&mut self, question: Question<'_>, recogniser: &Arc<dyn Recogniser>, limits: &Limits) -> bool {
        match question {
            Question::Bytes(piece) => {
                let upload = self.upload.get_or_insert_default();
                if upload.failure.is_none() {
                    upload.failure = upload.add(piece, limits).err();
                }
            }
            Question::Read(frame) => {
                if let Some(upload) = self.upload.take() {
                    self.file = Some(upload.finish());
                }
                let (key, slot) = match &self.file {
                    // A picture that the sink reads at once may come on top of those that a filter has pending.
                    _ if self.pending.len() > 2 * MOST_PENDING => return false,
                    None => return false,
                    Some(Ok((file, hash))) => {
                        let start = || Task::start(recogniser, file, frame, &limits.ocr);
                        (Some((*hash, frame)), self.known.entry((*hash, frame)).or_insert_with(start).clone())
                    }
                    Some(Err(error)) => {
                        let slot = Slot::default();
                        slot.fail(error.warning_kind(), error.to_string());
                        (None, slot.into())
                    }
                };
                self.pending.insert(self.tickets, (key, slot));
                self.tickets += 1;
            }
            Question::Await(ticket) => {
                self.awaited = self.pending.remove(&ticket);
                return self.awaited.is_some();
            }
        }
        true
    }

    /// Whether the worker waits for an answer.
    pub fn is_awaited(&self) -> bool {
        self.awaited.is_some()
    }

    /// Waits up to a tick for the answer that the worker waits for. Once the file has waited for `allowed`, that is a timeout.
    pub fn wait(&mut self, recogniser: &dyn Recogniser, allowed: Duration) -> Option<Arc<[u8]>> {
        let (key, slot) = self.awaited.as_ref()?;
        if self.waited >= allowed {
            slot.fail(WarningKind::Timeout, Limit::OcrTime(allowed).message());
        }
        let began = Instant::now();
        let answer = slot.wait();
        self.waited += began.elapsed().min(LONGEST_TICK);
        let answer = answer?;

        self.kept += answer.len() + KEEPING;
        if let Some(key) = key
            && self.kept > MOST_KEPT
            && postcard::from_bytes::<Answer>(&answer).is_ok_and(|answer| answer.is_ok())
        {
            self.known.remove(key);
        }
        self.awaited = None;
        recogniser.answered(self.pending.len());
        Some(answer)
    }

    /// Forgets what a worker that has ended was asking.
    pub fn start_again(&mut self) {
        *self =
            Self { known: std::mem::take(&mut self.known), kept: self.kept, waited: self.waited, ..Self::default() };
    }
}

struct Task {
    recogniser: Arc<dyn Recogniser>,
    file: Data,
    frame: u32,
    limits: OcrLimits,
    slot: Weak<Slot>,
}

/// The pictures of all files that wait for a thread.
struct Queue {
    tasks: VecDeque<Task>,
    threads: usize,
    /// After a `fork` the threads are gone.
    process: u32,
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue { tasks: VecDeque::new(), threads: 0, process: 0 });

impl Task {
    fn start(recogniser: &Arc<dyn Recogniser>, file: &Data, frame: u32, limits: &OcrLimits) -> Arc<Slot> {
        let slot = Arc::new(Slot::default());
        let (recogniser, file, limits) = (recogniser.clone(), file.clone(), limits.clone());
        let mut queue = locked(&QUEUE);
        if queue.process != std::process::id() {
            *queue = Queue { tasks: VecDeque::new(), threads: 0, process: std::process::id() };
        }
        queue.tasks.push_back(Self { recogniser, file, frame, limits, slot: Arc::downgrade(&slot) });
        if queue.threads < std::thread::available_parallelism().map_or(1, usize::from) {
            match std::thread::Builder::new().name("sieva-ocr".into()).spawn(work) {
                Ok(_) => queue.threads += 1,
                Err(error) if queue.threads == 0 => slot.fail(WarningKind::Limit, format!("no thread starts: {error}")),
                Err(_) => {}
            }
        }
        slot
    }

    fn run(self) {
        let is_open = |slot: Arc<Slot>| locked(&slot.answer).is_none();
        if !self.slot.upgrade().is_some_and(is_open) {
            return;
        }
        let answer = self.recogniser.read(&self.file, self.frame, &self.limits, &Interest(Some(self.slot.clone())));
        let Some(slot) = self.slot.upgrade() else { return };
        match &answer {
            Ok(read) if postcard::experimental::serialized_size(read).is_ok_and(|size| size > 4 * MAX_BATCH) => {
                slot.fail(WarningKind::Limit, "it has more text than a page can have".into());
            }
            _ => slot.fill(&answer),
        }
    }
}

fn work() {
    loop {
        let mut queue = locked(&QUEUE);
        let Some(task) = queue.tasks.pop_front() else { return queue.threads -= 1 };
        drop(queue);
        task.run();
    }
}
