//! Bytes and open files over a socket.

use std::fs::File;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, recvmsg, sendmsg,
};

use super::system;

/// Sends all of `bytes`, and up to a convoy of files with the first of them.
pub(super) fn send(socket: &UnixStream, mut bytes: &[u8], descriptors: &[BorrowedFd<'_>]) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(crate::CONVOY_LENGTH))];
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

/// Reads some bytes from standard input, and appends the files that came with them.
pub(super) fn receive(buffer: &mut [u8], files: &mut Vec<File>) -> io::Result<usize> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(crate::CONVOY_LENGTH))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let receive = || recvmsg(io::stdin(), &mut [IoSliceMut::new(buffer)], &mut control, RecvFlags::empty());
    let count = rustix::io::retry_on_intr(receive)?.bytes;
    for message in control.drain() {
        if let RecvAncillaryMessage::ScmRights(descriptors) = message {
            files.extend(descriptors.map(File::from));
        }
    }
    Ok(count)
}
