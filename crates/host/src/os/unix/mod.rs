//! Workers on Unix. A worker's three standard descriptors are its socket, its lifeline and its shared memory.

mod forker;
mod link;
#[cfg(target_os = "linux")]
mod linux;
mod process;
mod socket;

use std::fs::File;
use std::io;

pub(crate) use forker::Forker;
pub(crate) use link::Link;
#[cfg(target_os = "linux")]
use linux as system;
pub(crate) use process::Process;
pub use system::confine_for_loading;
pub(crate) use system::{confine, memory_file};

/// The first `length` bytes of `file`, mapped.
#[allow(unsafe_code)]
pub(crate) fn map(file: &File, length: usize) -> io::Result<memmap2::Mmap> {
    // SAFETY: if the file changes under the mapping the worker reads wrong bytes or dies, which costs one document.
    // That is why only a confined worker maps its input.
    unsafe { memmap2::MmapOptions::new().len(length).map_copy_read_only(file) }
}
