//! A worker's connection to its host.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;

use sieva_core::frame::{STAGING_SIZE, Transport};

use super::socket::receive;
use super::system;
use crate::os::{Shared, SharedLayout};

/// Orders come on standard input, and the first byte there brings the socket for results.
pub(crate) struct Link {
    results: File,
}

impl Link {
    #[allow(unsafe_code)]
    pub(crate) fn open() -> io::Result<(Self, Shared)> {
        system::close_inherited_files()?;
        #[cfg(target_os = "linux")]
        if super::forker::is_forked() {
            super::forker::fork_on_demand()?;
        }
        system::die_when_closed(io::stdout().as_fd())?;
        let mut files = Vec::new();
        receive(&mut [0], &mut files)?;
        let results = files.pop().ok_or(io::ErrorKind::NotConnected)?;
        // Room for a whole batch lets the filter go on while the host reads. The system may grant less.
        _ = rustix::net::sockopt::set_socket_send_buffer_size(&results, STAGING_SIZE);
        // SAFETY: the host only reads this memory, and never shrinks the file.
        let mapping = unsafe { memmap2::MmapOptions::new().len(SharedLayout::SIZE).map_mut(&io::stderr())? };
        Ok((Self { results }, Shared::new(&mut Box::leak(Box::new(mapping))[..])))
    }

    /// Reads some bytes, and appends the files that came with them.
    pub(crate) fn receive(&mut self, buffer: &mut [u8], files: &mut Vec<File>) -> io::Result<usize> {
        receive(buffer, files)
    }
}

impl Transport for Link {
    fn send(&mut self, batch: &[u8]) -> io::Result<()> {
        self.results.write_all(batch)
    }
}
