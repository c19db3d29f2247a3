//! A worker's connection to its host.

use std::fs::File;
use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::AsFd;

use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};
use sieva_core::frame::{STAGING_SIZE, Transport};

use super::system;
use crate::os::{Shared, SharedLayout};

pub(crate) struct Link {
    socket: io::Stdin,
}

impl Link {
    #[allow(unsafe_code)]
    pub(crate) fn open() -> io::Result<(Self, Shared)> {
        let socket = io::stdin();
        // Room for a whole batch lets the filter go on while the host reads. The system may grant less.
        rustix::net::sockopt::set_socket_send_buffer_size(&socket, STAGING_SIZE)?;
        system::close_inherited_files()?;
        system::die_when_closed(io::stdout().as_fd())?;
        // SAFETY: the host only reads this memory, and the file cannot shrink.
        let mapping = unsafe { memmap2::MmapOptions::new().len(SharedLayout::SIZE).map_mut(&io::stderr())? };
        Ok((Self { socket }, Shared::new(&mut Box::leak(Box::new(mapping))[..])))
    }

    /// Reads some bytes, and appends the files that came with them.
    pub(crate) fn receive(&mut self, buffer: &mut [u8], files: &mut Vec<File>) -> io::Result<usize> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        let receive = || recvmsg(&self.socket, &mut [IoSliceMut::new(buffer)], &mut control, RecvFlags::empty());
        let count = rustix::io::retry_on_intr(receive)?.bytes;
        for message in control.drain() {
            if let RecvAncillaryMessage::ScmRights(descriptors) = message {
                files.extend(descriptors.map(File::from));
            }
        }
        Ok(count)
    }
}

impl Transport for Link {
    fn send(&mut self, mut batch: &[u8]) -> io::Result<()> {
        while !batch.is_empty() {
            batch = &batch[rustix::io::retry_on_intr(|| rustix::io::write(&self.socket, batch))?..];
        }
        Ok(())
    }
}
