//! The host's handle on a worker process.

use std::fs::File;
use std::io::{self, IoSlice, PipeWriter, Read, Seek, SeekFrom};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, sendmsg};
use sieva_core::Limits;

use super::system;
use crate::os::SharedLayout;
use crate::worker::TICK;

pub(crate) struct Process {
    child: Child,
    /// After a `fork`, the child is still its first parent's to stop.
    parent: u32,
    /// One socket for each direction. On a single one, the worker's taking a job would wake the host for nothing.
    orders: UnixStream,
    results: UnixStream,
    shared: File,
    /// Never written to. When it closes, the kernel kills the worker, even one that is stuck in a loop.
    _lifeline: PipeWriter,
}

impl Process {
    pub(crate) fn spawn(program: &Path, argument: &str, _: &Limits) -> io::Result<Self> {
        let ((orders, far_orders), (results, far_results)) = (UnixStream::pair()?, UnixStream::pair()?);
        // A timeout on the socket costs less than a `poll` before each read.
        results.set_read_timeout(Some(TICK))?;
        orders.set_write_timeout(Some(Duration::from_secs(30)))?;
        send(&orders, &[0], &[far_results.as_fd()])?;
        let (far_lifeline, lifeline) = io::pipe()?;
        let mut shared = system::shared_file(SharedLayout::SIZE as u64)?;
        shared.seek(SeekFrom::Start(SharedLayout::LOG as u64))?;
        // In a process group of its own, a worker is not taken for crashed when the terminal interrupts its host.
        let child = Command::new(program)
            .arg(argument)
            .env_clear()
            .process_group(0)
            .stdin(OwnedFd::from(far_orders))
            .stdout(far_lifeline)
            .stderr(shared.try_clone()?)
            .spawn()?;
        Ok(Self { child, parent: std::process::id(), orders, results, shared, _lifeline: lifeline })
    }

    pub(crate) fn send(&mut self, bytes: &[u8], files: &[&File]) -> io::Result<()> {
        send(&self.orders, bytes, &files.iter().map(|file| file.as_fd()).collect::<Vec<_>>())
    }

    /// Reads what the worker has sent, or gives `None` after a tick.
    pub(crate) fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
        match self.results.read(buffer) {
            Err(error) if matches!(error.kind(), WouldBlock | TimedOut | Interrupted) => Ok(None),
            result => result.map(Some),
        }
    }

    pub(crate) fn shared(&self) -> &File {
        &self.shared
    }

    /// Kills the worker if it still runs, and says how it ended.
    pub(crate) fn wait(&mut self) -> String {
        _ = self.child.kill();
        self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.parent == std::process::id() {
            self.wait();
        }
    }
}

fn send(socket: &UnixStream, mut bytes: &[u8], descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    if !descriptors.is_empty() {
        control.push(SendAncillaryMessage::ScmRights(descriptors));
    }
    while !bytes.is_empty() {
        let send = || sendmsg(socket, &[IoSlice::new(bytes)], &mut control, system::SEND_FLAGS);
        bytes = &bytes[rustix::io::retry_on_intr(send)?..];
        control.clear();
    }
    Ok(())
}
