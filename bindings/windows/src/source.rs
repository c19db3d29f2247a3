//! Streams, files and storages as documents.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use sieva::{Document, ReadAt};
use sieva_com::convert::take_task_text;
use windows::Win32::Foundation::STG_E_INSUFFICIENTMEMORY;
use windows::Win32::System::Com::StructuredStorage::*;
use windows::Win32::System::Com::*;
use windows::core::Result;

/// A storage, or a stream that cannot seek, must be copied to memory. This is the most that is.
const LARGEST_COPY: u64 = 24_000_000;
const DEEPEST_STORAGE: u32 = 64;

/// The whole stream, wherever it stands, to be read as the filter needs it.
pub(crate) fn from_stream(stream: &IStream) -> Result<Document> {
    let (mut status, mut length) = (STATSTG::default(), 0);
    // SAFETY: the places are ours, and so is the name that comes back.
    let (name, can_seek) = unsafe {
        let name = stream.Stat(&mut status, STATFLAG_DEFAULT).ok().and_then(|()| take_task_text(status.pwcsName));
        (name, stream.Seek(0, STREAM_SEEK_END, Some(&mut length)).is_ok())
    };
    let stream = Foreign(stream.clone());
    let document = if can_seek {
        Document::from_random_access(Arc::new(stream), length)
    } else {
        let mut bytes = Vec::new();
        length = (&stream).take(LARGEST_COPY + 1).read_to_end(&mut bytes)? as u64;
        within_memory(length)?;
        Document::from_random_access(Arc::new(bytes), length)
    };
    Ok(document.named(name.unwrap_or_default()))
}

pub(crate) fn from_file(path: &Path) -> Result<Document> {
    Ok(Document::from_file_at(std::fs::File::open(path)?, path).named(path.to_string_lossy()))
}

/// A storage has no bytes of its own, so it is written out as a compound file.
pub(crate) fn from_storage(storage: &IStorage) -> Result<Document> {
    within_memory(size_of_storage(storage, 0)?)?;
    let mut status = STATSTG::default();
    // SAFETY: these are ordinary COM calls, whose arguments outlive them.
    unsafe {
        let bytes = CreateILockBytesOnHGlobal(None, true)?;
        let copy = StgCreateDocfileOnILockBytes(&bytes, STGM_CREATE | STGM_READWRITE | STGM_SHARE_EXCLUSIVE, 0)?;
        storage.CopyTo(None, None, &copy)?;
        copy.Commit(0)?;
        drop(copy);
        bytes.Stat(&mut status, STATFLAG_NONAME.0 as u32)?;
        Ok(Document::from_random_access(Arc::new(Foreign(bytes)), status.cbSize))
    }
}

/// About as many bytes as a copy takes.
fn size_of_storage(storage: &IStorage, depth: u32) -> Result<u64> {
    const ENTRY_SIZE: u64 = 256;
    let (mut size, mut status, mut count) = (0u64, [STATSTG::default()], 0);
    // SAFETY: these are ordinary COM calls, and each name that comes back is ours.
    unsafe {
        let elements = storage.EnumElements(None, None, None)?;
        while size <= LARGEST_COPY && elements.Next(&mut status, Some(&mut count)).map(|()| count == 1)? {
            let name = windows::core::HSTRING::from(take_task_text(status[0].pwcsName).unwrap_or_default());
            size = size.saturating_add(ENTRY_SIZE).saturating_add(match STGTY(status[0].r#type as i32) {
                STGTY_STORAGE if depth == DEEPEST_STORAGE => u64::MAX,
                STGTY_STORAGE => {
                    let inner = storage.OpenStorage(&name, None, STGM_READ | STGM_SHARE_EXCLUSIVE, std::ptr::null(), 0);
                    size_of_storage(&inner?, depth + 1)?
                }
                _ => status[0].cbSize,
            });
        }
    }
    Ok(size)
}

fn within_memory(size: u64) -> Result<()> {
    if size > LARGEST_COPY { Err(STG_E_INSUFFICIENTMEMORY.into()) } else { Ok(()) }
}

/// An object of the host's apartment.
struct Foreign<T>(T);

// SAFETY: without isolation, a reader is used and dropped only by the thread that pulls, which is within a call from the
// host. The filter's lock keeps those calls apart.
unsafe impl<T> Send for Foreign<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Foreign<T> {}

impl Read for &Foreign<IStream> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        // SAFETY: the buffer is this long.
        unsafe { self.0.Read(buffer.as_mut_ptr().cast(), buffer.len() as u32, Some(&mut count)) }.ok()?;
        Ok(buffer.len().min(count as usize))
    }
}

impl ReadAt for Foreign<IStream> {
    fn read_at(mut self: &Self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: no pointer is passed.
        unsafe { self.0.Seek(offset as i64, STREAM_SEEK_SET, None) }?;
        self.read(buffer)
    }
}

impl ReadAt for Foreign<ILockBytes> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut count = 0;
        // SAFETY: the buffer is this long.
        unsafe { self.0.ReadAt(offset, buffer.as_mut_ptr().cast(), buffer.len() as u32, Some(&mut count)) }?;
        Ok(count as usize)
    }
}
