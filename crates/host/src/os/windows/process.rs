//! The host's handle on a worker process.

use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::OwnedHandle;
use std::os::windows::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use sieva_core::Limits;
use windows::Win32::Foundation::{DUPLICATE_SAME_ACCESS, DuplicateHandle, HANDLE, WAIT_OBJECT_0};
use windows::Win32::System::JobObjects::TerminateJobObject;
use windows::Win32::System::Threading::{GetCurrentProcess, GetExitCodeProcess, WaitForSingleObject};

use super::folder::Folder;
use super::launch::Launch;
use super::pipe::Pipe;
use super::section::Section;
use super::token::Tokens;
use super::{job, raw};
use crate::Reach;
use crate::os::{Forker, LOG_SIZE, PATIENCE};
use crate::worker::TICK;

pub(crate) struct Process {
    process: OwnedHandle,
    job: OwnedHandle,
    pipe: Pipe,
    log: Receiver<Vec<u8>>,
    last_words: Vec<u8>,
    shared: Section,
    _folder: Option<Folder>,
}

impl Process {
    pub(crate) fn spawn(program: &Path, _: Option<&Forker>, limits: &Limits, reach: Reach) -> io::Result<Self> {
        let (tokens, job, shared) = (Tokens::new(reach)?, job::create(limits.memory)?, Section::new()?);
        let ((pipe, input), (log, error)) = (Pipe::new()?, log_pipe()?);
        // Without a folder, only the filters that need one fail.
        let folder = (reach == Reach::InstalledLibraries).then(|| Folder::create(&tokens.access_list).ok()).flatten();
        let temporary_folder = folder.as_ref().map(|folder| folder.path.as_path());
        let process = Launch { program, tokens: &tokens, job: &job, input, error, temporary_folder }.start()?;
        let mut worker = Self { process, job, pipe, log, last_words: Vec::new(), shared, _folder: folder };
        // If this fails the worker has died, which the wait for its answer reports with the cause.
        _ = worker.send_handles(&[], &[raw(&worker.shared.handle)]);
        Ok(worker)
    }

    pub(crate) fn send(&mut self, bytes: &[u8], files: &[&File]) -> io::Result<()> {
        self.send_handles(bytes, &files.iter().map(|&file| raw(file)).collect::<Vec<_>>())
    }

    /// A parcel is the count of bytes, the count of handles, the handles as the worker knows them, and the bytes.
    fn send_handles(&mut self, bytes: &[u8], handles: &[HANDLE]) -> io::Result<()> {
        let mut parcel = [bytes.len() as u32, handles.len() as u32].map(u32::to_le_bytes).concat();
        for &handle in handles {
            let (to, mut theirs) = (raw(&self.process), HANDLE::default());
            // SAFETY: the handles are open. The copy is the worker's to close.
            unsafe { DuplicateHandle(GetCurrentProcess(), handle, to, &mut theirs, 0, false, DUPLICATE_SAME_ACCESS) }?;
            parcel.extend((theirs.0 as u32).to_le_bytes());
        }
        parcel.extend_from_slice(bytes);
        self.pipe.write_all(&parcel, PATIENCE)
    }

    /// Reads what the worker has sent, or gives `None` after a tick.
    pub(crate) fn receive(&mut self, buffer: &mut [u8]) -> io::Result<Option<usize>> {
        match self.pipe.read(buffer, TICK)? {
            // Another child that the program started at the same moment may have inherited the far end.
            None if self.has_ended(Duration::ZERO) => Ok(self.pipe.read(buffer, Duration::ZERO)?.or(Some(0))),
            count => Ok(count),
        }
    }

    pub(crate) fn shared(&self) -> &Section {
        &self.shared
    }

    /// The start of what a worker that has ended wrote to its standard error.
    pub(crate) fn log(&mut self) -> Vec<u8> {
        self.last_words.extend(self.log.recv_timeout(Duration::from_secs(5)).unwrap_or_default());
        self.last_words.clone()
    }

    /// Kills the worker if it still runs, and says how it ended if that can be known.
    pub(crate) fn wait(&mut self) -> Option<String> {
        let mut code = 0;
        // SAFETY: the handles are open.
        unsafe {
            _ = TerminateJobObject(raw(&self.job), 1);
            self.has_ended(PATIENCE).then(|| GetExitCodeProcess(raw(&self.process), &mut code))?.ok()?;
        }
        Some(ExitStatus::from_raw(code).to_string())
    }

    fn has_ended(&self, patience: Duration) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(raw(&self.process), patience.as_millis() as u32) == WAIT_OBJECT_0 }
    }
}

/// A pipe whose first bytes come through the channel once it closes. The rest is dropped, so that a writer never waits.
fn log_pipe() -> io::Result<(Receiver<Vec<u8>>, File)> {
    let ((mut reader, writer), (sender, receiver)) = (io::pipe()?, channel());
    std::thread::Builder::new().name("sieva-log".into()).spawn(move || {
        let mut log = Vec::new();
        _ = reader.by_ref().take(LOG_SIZE as u64).read_to_end(&mut log);
        _ = sender.send(log);
        drop(sender);
        io::copy(&mut reader, &mut io::sink())
    })?;
    Ok((receiver, OwnedHandle::from(writer).into()))
}

impl Drop for Process {
    /// The worker's files can be removed only once it has ended.
    fn drop(&mut self) {
        self.wait();
    }
}
