//! A worker's connection to its host.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::os::windows::io::{AsHandle, FromRawHandle, RawHandle};

use sieva_core::frame::Transport;

use super::section;
use crate::os::Shared;

/// The first parcel on standard input brings the shared memory.
pub(crate) struct Link {
    pipe: BufReader<File>,
    /// The bytes of the current parcel that have not been read.
    left: u64,
}

impl Link {
    pub(crate) fn open() -> io::Result<(Self, Shared)> {
        let pipe = BufReader::new(io::stdin().as_handle().try_clone_to_owned()?.into());
        let (mut link, mut handles) = (Self { pipe, left: 0 }, Vec::new());
        link.open_parcel(&mut handles)?;
        let memory = section::map_for_ever(handles.first().ok_or(io::ErrorKind::NotConnected)?)?;
        Ok((link, Shared::new(memory)))
    }

    /// Reads some bytes, and appends the files that came with them.
    pub(crate) fn receive(&mut self, buffer: &mut [u8], files: &mut Vec<File>) -> io::Result<usize> {
        if self.left == 0 {
            match self.open_parcel(files) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(0),
                opened => opened?,
            }
        }
        let count = self.pipe.by_ref().take(self.left).read(buffer)?;
        self.left -= count as u64;
        Ok(count)
    }

    fn open_parcel(&mut self, files: &mut Vec<File>) -> io::Result<()> {
        self.left = self.number()?.into();
        for _ in 0..self.number()? {
            let handle = self.number()? as usize as RawHandle;
            // SAFETY: the host has just made this handle, for this process to own.
            files.push(unsafe { File::from_raw_handle(handle) });
        }
        Ok(())
    }

    fn number(&mut self) -> io::Result<u32> {
        let mut bytes = [0; 4];
        self.pipe.read_exact(&mut bytes).map(|()| u32::from_le_bytes(bytes))
    }
}

impl Transport for Link {
    fn send(&mut self, batch: &[u8]) -> io::Result<()> {
        self.pipe.get_mut().write_all(batch)
    }
}
