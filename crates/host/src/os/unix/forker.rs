//! Workers by `fork`, which costs a fraction of starting the program anew.
//!
//! The forker is a worker that never takes a job. It has seen no document and no password, and so neither has a copy of
//! it. Each copy then confines itself as any worker does.

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Mutex, PoisonError};

use super::process::{OwnChild, worker_command};
use super::socket::{receive, send};

/// The second argument of a worker that is to be the forker.
const ARGUMENT: &str = "--fork";

/// Whether this process is the forker, or a worker that it started.
pub(super) fn is_forked() -> bool {
    std::env::args_os().nth(2).is_some_and(|argument| argument == ARGUMENT)
}

/// The host's handle on the forker, which is started when it is first needed, and again if it has died.
#[derive(Default)]
pub(crate) struct Forker(Mutex<Option<(UnixStream, OwnChild)>>);

impl Forker {
    /// Has a worker started with these as its standard input, output and error.
    pub(super) fn fork(&self, program: &Path, descriptors: [BorrowedFd<'_>; 3]) -> io::Result<()> {
        let mut forker = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if forker.as_ref().is_some_and(|(socket, _)| send(socket, &[0], &descriptors).is_ok()) {
            return Ok(());
        }
        let (socket, far_socket) = UnixStream::pair()?;
        let mut command = worker_command(program);
        command.arg(ARGUMENT).stdin(OwnedFd::from(far_socket)).stdout(Stdio::null()).stderr(Stdio::null());
        let (socket, _) = forker.insert((socket, OwnChild::spawn(&mut command)?));
        send(socket, &[0], &descriptors)
    }
}

/// Forks at each request of the host, and returns only in the copies. Exits when the host has gone.
#[allow(unsafe_code)]
pub(super) fn fork_on_demand() -> io::Result<()> {
    // SAFETY: ignoring a signal runs no code. The kernel then clears away the children that have ended.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_IGN) };
    loop {
        let mut files = Vec::new();
        if receive(&mut [0], &mut files)? == 0 {
            std::process::exit(0);
        }
        let [input, output, error] = &files[..] else { continue };
        // SAFETY: this runs first in `main`, so the process has one thread. If it fails, the files close and the host
        // sees a worker that died.
        if unsafe { libc::fork() } == 0 {
            rustix::stdio::dup2_stdin(input)?;
            rustix::stdio::dup2_stdout(output)?;
            return Ok(rustix::stdio::dup2_stderr(error)?);
        }
    }
}
