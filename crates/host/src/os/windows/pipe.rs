//! The host's end of a pipe. Anonymous pipes cannot time out, so this is a named one that is never open to a second
//! client.

use std::fs::File;
use std::io;
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::time::Duration;

use sieva_core::frame::STAGING_SIZE;
use windows::Win32::Foundation::{ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, HANDLE, WAIT_OBJECT_0};
use windows::Win32::Storage::FileSystem::*;
use windows::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows::Win32::System::Pipes::*;
use windows::Win32::System::Threading::{CreateEventW, WaitForSingleObject};
use windows::core::HSTRING;

use super::raw;

pub(super) struct Pipe {
    handle: OwnedHandle,
    finished: OwnedHandle,
}

impl Pipe {
    /// A two-way pipe, and its far end.
    pub(super) fn new() -> io::Result<(Self, File)> {
        let name = format!(r"\\.\pipe\sieva-{}", uuid::Uuid::new_v4().simple());
        let (mode, size) =
            (PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE | FILE_FLAG_OVERLAPPED, STAGING_SIZE as u32);
        // SAFETY: the name is terminated, and both handles are new.
        let pipe = unsafe {
            let handle =
                CreateNamedPipeW(&HSTRING::from(&name), mode, PIPE_REJECT_REMOTE_CLIENTS, 1, size, size, 0, None);
            if handle.is_invalid() {
                return Err(io::Error::last_os_error());
            }
            let handle = OwnedHandle::from_raw_handle(handle.0);
            Self { handle, finished: OwnedHandle::from_raw_handle(CreateEventW(None, true, false, None)?.0) }
        };
        Ok((pipe, File::options().read(true).write(true).open(name)?))
    }

    /// Reads some bytes, or gives `None` after `patience`.
    pub(super) fn read(&mut self, buffer: &mut [u8], patience: Duration) -> io::Result<Option<usize>> {
        // SAFETY: the buffer is in use only until `transfer` returns.
        self.transfer(patience, |pipe, state| unsafe { ReadFile(pipe, Some(buffer), None, Some(state)) })
    }

    pub(super) fn write_all(&mut self, bytes: &[u8], patience: Duration) -> io::Result<()> {
        // SAFETY: the bytes are in use only until `transfer` returns.
        let written = self.transfer(patience, |pipe, state| unsafe { WriteFile(pipe, Some(bytes), None, Some(state)) });
        if written? == Some(bytes.len()) { Ok(()) } else { Err(io::ErrorKind::TimedOut.into()) }
    }

    fn transfer(
        &mut self,
        patience: Duration,
        start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> windows::core::Result<()>,
    ) -> io::Result<Option<usize>> {
        let (pipe, mut count) = (raw(&self.handle), 0);
        let mut state = OVERLAPPED { hEvent: raw(&self.finished), ..Default::default() };
        let state = &raw mut state;
        start(pipe, state)
            .or_else(|error| if error.code() == ERROR_IO_PENDING.into() { Ok(()) } else { Err(error) })?;
        // SAFETY: the last call waits until the transfer has ended, finished or cancelled.
        let ended = unsafe {
            if WaitForSingleObject(raw(&self.finished), patience.as_millis() as u32) != WAIT_OBJECT_0 {
                _ = CancelIoEx(pipe, Some(state));
            }
            GetOverlappedResult(pipe, state, &mut count, true)
        };
        match ended {
            Err(error) if error.code() == ERROR_OPERATION_ABORTED.into() => Ok(None),
            ended => Ok(ended.map(|()| Some(count as usize))?),
        }
    }
}
