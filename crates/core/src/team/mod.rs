//! Several threads of one worker reading one file, with the output that one thread would give.
//!
//! The *leader* runs the filter as always. Each *helper* runs the same filter on the same file, with a sink and a state of
//! its own, and its output goes nowhere. Where the filter marks a *range*, such as a page or a message, a helper either
//! passes over it or claims it, and then keeps what it gives in a *parcel*. When the leader gets there, it takes the
//! parcel in place of reading the range. So no filter shares state between threads, or needs to know of them.
//!
//! Help is only an attempt. A range that a helper declines is read by the leader. If the worker dies or meets a limit, the
//! host has the file read again by one thread.

mod helper;
mod parcel;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use self::helper::Helper;
pub(crate) use self::helper::dismissed;
pub(crate) use self::parcel::{Parcel, Piece};
use crate::Context;

/// How often a leader that waits looks whether the helpers are getting anywhere.
const GLANCE: Duration = Duration::from_millis(50);

/// The threads that a worker has besides the leader's.
pub trait Crew {
    /// What the threads share for this file.
    fn team(&self) -> &Team;

    /// Has each thread run the filter as a [`Helper`].
    fn call_helpers(&self);

    /// Whether a thread has nothing to do.
    fn has_idle(&self) -> bool;

    /// Has such a thread run `task`.
    fn run_aside(&self, task: Box<dyn FnOnce() + Send>);

    /// Ends the worker, so that the file is read again by one thread.
    fn start_over(&self) -> !;
}

/// The part that a thread plays in reading a file.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    /// It is the only one.
    Alone,
    /// Its output is the file's.
    Leader(&'a dyn Crew),
    /// It reads ranges ahead of the leader.
    Helper(&'a Helper),
}

/// Who reads which range of one file.
pub struct Team {
    board: Mutex<Board>,
    changed: Condvar,
    /// One for each helper.
    progress: Vec<Progress>,
}

/// A counter on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Progress(AtomicU64);

#[derive(Default)]
struct Board {
    /// The number of the range that the leader is at, counted from 1.
    position: u64,
    claims: BTreeMap<u64, Claim>,
    /// Whether the leader is past the last range.
    has_ended: bool,
    helpers: usize,
    /// Waking costs a system call, even if nobody sleeps.
    sleepers: usize,
    /// The first range at which a helper that is far ahead wants to be woken.
    alarm: Option<u64>,
}

enum Claim {
    InProgress,
    Declined,
    Done(Parcel),
}

impl Team {
    /// A team with room for this many helpers.
    pub fn new(helpers: usize) -> Self {
        let progress = (0..helpers).map(|_| Progress::default()).collect();
        Self { board: Mutex::default(), changed: Condvar::new(), progress }
    }

    pub(crate) fn size(&self) -> usize {
        self.progress.len()
    }

    /// Moves the leader to a range, and gives its parcel if a helper has made one or is making one.
    pub(crate) fn take(&self, number: u64, context: &Context<'_>) -> Option<Parcel> {
        let mut board = self.board();
        board.position = number;
        if board.alarm.take_if(|alarm| *alarm <= number).is_some() {
            self.wake(&board);
        }
        let is_in_progress = |board: &Board| matches!(board.claims.get(&number), Some(Claim::InProgress));
        match self.wait_as_leader(board, is_in_progress, context).claims.remove(&number)? {
            Claim::Done(parcel) => Some(parcel),
            Claim::InProgress | Claim::Declined => None,
        }
    }

    /// Tells the helpers that no range follows.
    pub(crate) fn dismiss(&self) {
        let mut board = self.board();
        board.has_ended = true;
        self.wake(&board);
    }

    /// Waits until no helper is at work, so that one that hangs is blamed on this file and not on the next.
    pub(crate) fn finish(&self, context: &Context<'_>) {
        self.dismiss();
        drop(self.wait_as_leader(self.board(), |board| board.helpers > 0, context));
    }

    /// The host watches only the leader's progress, so that of the helpers is passed on.
    fn wait_as_leader<'t>(
        &'t self,
        mut board: MutexGuard<'t, Board>,
        must_wait: impl Fn(&Board) -> bool,
        context: &Context<'_>,
    ) -> MutexGuard<'t, Board> {
        let progress =
            || self.progress.iter().map(|counter| counter.0.load(Ordering::Relaxed)).fold(0, u64::wrapping_add);
        while must_wait(&board) {
            let before = progress();
            board = self.sleep(board);
            if progress() != before {
                context.tick();
            }
        }
        board
    }

    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn sleep<'t>(&'t self, mut board: MutexGuard<'t, Board>) -> MutexGuard<'t, Board> {
        board.sleepers += 1;
        let (mut board, _) = self.changed.wait_timeout(board, GLANCE).unwrap_or_else(PoisonError::into_inner);
        board.sleepers -= 1;
        board
    }

    /// For a helper, sleeps until the leader is at that range, or something else has changed.
    fn sleep_until<'t>(&'t self, position: u64, mut board: MutexGuard<'t, Board>) -> MutexGuard<'t, Board> {
        board.alarm = Some(board.alarm.map_or(position, |other| other.min(position)));
        self.sleep(board)
    }

    fn wake(&self, board: &Board) {
        if board.sleepers > 0 {
            self.changed.notify_all();
        }
    }
}
