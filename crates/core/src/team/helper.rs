//! One helper: which ranges it claims, and where their frames wait for the leader.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::{Claim, Parcel, Piece, Team};
use crate::frame::{self, BATCH_HEADER, Frame, Transport};
use crate::{Error, ErrorKind, Result, Scratch, WarningKind};

/// The work that the leader must have before it when a helper claims a range, so that it seldom has to wait for one. Work
/// is counted in bytes to be parsed, and this is a few milliseconds.
const LEAD: u64 = 1 << 20;
/// A helper pauses when it is this far ahead.
const MOST_AHEAD: u64 = 8 * LEAD;
/// The frames beyond this many bytes wait in scratch space.
const MOST_IN_MEMORY: usize = 4 << 20;

/// A thread's share in a [`Team`]. It is also the transport of that thread's sink.
pub struct Helper {
    pub(crate) team: Arc<Team>,
    index: usize,
    /// The ranges that the leader has yet to finish: those that this helper has left to it, and those that it has read.
    left: RefCell<Backlog>,
    claimed: RefCell<Backlog>,
    current: RefCell<Option<Current>>,
    file: Arc<dyn Scratch + Send + Sync>,
    file_end: Cell<u64>,
    most_spilled: u64,
}

#[derive(Default)]
struct Backlog {
    /// The number of each range, its work, and the memory that its parcel takes.
    ranges: VecDeque<(u64, u64, usize)>,
    work: u64,
    memory: usize,
}

/// The range that is being read.
struct Current {
    number: u64,
    work: u64,
    /// Whether its frames are those of an embedded document, and not of the leader's own.
    is_document: bool,
    pieces: Vec<Piece>,
    memory: usize,
    has_content: bool,
    is_declined: bool,
}

impl Backlog {
    fn push(&mut self, number: u64, work: u64, memory: usize) {
        self.ranges.push_back((number, work, memory));
        self.work += work;
        self.memory += memory;
    }

    fn forget_before(&mut self, position: u64) {
        while let Some((_, work, memory)) = self.ranges.pop_front_if(|(number, ..)| *number < position) {
            self.work -= work;
            self.memory -= memory;
        }
    }
}

impl Helper {
    /// Joins `team` as its helper number `index`, unless the leader is past the last range. Up to `most_spilled` bytes of
    /// frames may wait in `file`.
    pub fn join(
        team: Arc<Team>,
        index: usize,
        file: Arc<dyn Scratch + Send + Sync>,
        most_spilled: u64,
    ) -> Option<Self> {
        {
            let mut board = team.board();
            if board.has_ended {
                return None;
            }
            board.helpers += 1;
        }
        Some(Self {
            team,
            index,
            left: RefCell::default(),
            claimed: RefCell::default(),
            current: RefCell::default(),
            file,
            file_end: Cell::new(0),
            most_spilled,
        })
    }

    pub(crate) fn progress(&self) -> &AtomicU64 {
        &self.team.progress[self.index].0
    }

    /// Says whether this helper is to read a range. If so, [`deliver`](Self::deliver) must follow.
    pub(crate) fn claim(&self, number: u64, work: u64, is_document: bool) -> Result<bool> {
        /// Sizes are only declared, and their sums must not overflow.
        const MOST_WORK: u64 = 1 << 32;
        let work = work.clamp(1, MOST_WORK);
        let (mut left, mut claimed) = (self.left.borrow_mut(), self.claimed.borrow_mut());
        let mut board = self.team.board();
        loop {
            if board.has_ended {
                return Err(dismissed());
            }
            left.forget_before(board.position);
            claimed.forget_before(board.position);
            if claimed.work < MOST_AHEAD || claimed.ranges.len() <= 2 {
                break;
            }
            // Waking for each range would cost as much as reading a small one.
            let (halfway, ..) = claimed.ranges[claimed.ranges.len() / 2];
            board = self.team.sleep_until(halfway, board);
        }
        if number < board.position || board.claims.contains_key(&number) {
            return Ok(false);
        }
        // Small ranges go to the helper while the leader is busy enough. Large ones alternate.
        let needed = LEAD.max(work / 2 + work.min(claimed.work));
        if left.work < needed || number == board.position {
            left.push(number, work, 0);
            return Ok(false);
        }
        board.claims.insert(number, Claim::InProgress);
        if claimed.ranges.is_empty() {
            self.file_end.set(0);
        }
        let pieces = Vec::new();
        self.current.replace(Some(Current {
            number,
            work,
            is_document,
            pieces,
            memory: 0,
            has_content: false,
            is_declined: false,
        }));
        Ok(true)
    }

    /// Whether a range is being read.
    pub(crate) fn is_in_range(&self) -> bool {
        self.current.borrow().is_some()
    }

    /// Whether the range has sent text or steps.
    pub(crate) fn has_content(&self) -> bool {
        self.current.borrow().as_ref().is_some_and(|current| current.has_content)
    }

    /// Leaves the current range to the leader, and gives the error with which to stop reading it.
    pub(crate) fn decline(&self) -> Error {
        if let Some(current) = &mut *self.current.borrow_mut() {
            current.is_declined = true;
        }
        dismissed()
    }

    /// Ends the current range. Without `rest`, it is left to the leader.
    pub(crate) fn deliver(&self, rest: Option<Box<dyn Any + Send>>, charged: u64, credited: u64) {
        let Some(Current { number, work, pieces, memory, is_declined, .. }) = self.current.take() else { return };
        let claim = match rest {
            Some(rest) if !is_declined => {
                self.claimed.borrow_mut().push(number, work, memory);
                Claim::Done(Parcel { pieces, charged, credited, rest })
            }
            _ => {
                self.left.borrow_mut().push(number, work, 0);
                Claim::Declined
            }
        };
        let mut board = self.team.board();
        board.claims.insert(number, claim);
        self.team.wake(&board);
    }

    /// Keeps frames of the leader's own document, with the warnings apart. Any but text and steps is the leader's to give.
    fn keep_own(&self, frames: &[u8], current: &mut Current) {
        let (mut rest, mut kept) = (frames, 0);
        loop {
            let start = frames.len() - rest.len();
            let Some(frame) = frame::split(&mut rest) else { return self.keep(&frames[kept..], current) };
            match postcard::take_from_bytes(frame) {
                Ok((Frame::Text(_) | Frame::Steps, _)) => current.has_content = true,
                // Damage to what ranges share is reported only where it is first met.
                Ok((Frame::Warning(warning), _)) if warning.kind != WarningKind::Damaged => {
                    self.keep(&frames[kept..start], current);
                    current.pieces.push(Piece::Warning(warning));
                    kept = frames.len() - rest.len();
                }
                _ => current.is_declined = true,
            }
        }
    }

    fn keep(&self, frames: &[u8], current: &mut Current) {
        if frames.is_empty() || current.is_declined {
            return;
        }
        if self.claimed.borrow().memory + current.memory + frames.len() <= MOST_IN_MEMORY {
            current.memory += frames.len();
            return current.pieces.push(Piece::Frames(frames.into()));
        }
        let offset = self.file_end.replace(self.file_end.get() + frames.len() as u64);
        if self.file_end.get() <= self.most_spilled && self.file.write_all_at(offset, frames).is_ok() {
            current.pieces.push(Piece::Spilled { file: self.file.clone(), offset, length: frames.len() });
        } else {
            current.is_declined = true;
        }
    }
}

impl Transport for &Helper {
    fn send(&mut self, batch: &[u8]) -> io::Result<()> {
        match &mut *self.current.borrow_mut() {
            Some(current) if current.is_document => self.keep(&batch[BATCH_HEADER..], current),
            Some(current) => self.keep_own(&batch[BATCH_HEADER..], current),
            None => {}
        }
        Ok(())
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        self.deliver(None, 0, 0);
        let mut board = self.team.board();
        board.helpers -= 1;
        self.team.wake(&board);
    }
}

/// What stops a helper's filter.
pub(crate) fn dismissed() -> Error {
    Error::new(ErrorKind::Stopped, "this is the leader's to read")
}
