//! A document as the `IStream` that an installed filter reads.
#![allow(unsafe_code, non_snake_case)]

use std::ffi::c_void;
use std::io::{Read, Seek, SeekFrom};
use std::marker::PhantomData;
use std::sync::{Arc, Mutex, PoisonError};

use sieva_core::{Source, SourceReader};
use windows::Win32::Foundation::*;
use windows::Win32::System::Com::*;
use windows::core::{HRESULT, Ref, Result, implement};

use crate::convert::task_text;

/// Lends a source to streams. A filter may keep one for longer, but it then reads nothing.
pub(crate) struct Loan<'a>(Arc<Lent>, PhantomData<Source<'a>>);

struct Lent {
    name: String,
    length: u64,
    /// The lock also keeps apart the reads of a filter that has several threads.
    reader: Mutex<Option<SourceReader<'static>>>,
}

impl<'a> Loan<'a> {
    #[allow(clippy::arc_with_non_send_sync, reason = "COM shares it between threads, whatever its type")]
    pub(crate) fn new(source: Source<'a>, name: &str) -> Self {
        // SAFETY: dropping the loan takes the reader away, and this crate forgets no loan.
        let reader = unsafe { std::mem::transmute::<SourceReader<'a>, SourceReader<'static>>(source.reader()) };
        Self(Arc::new(Lent { name: name.into(), length: source.len(), reader: Some(reader).into() }), PhantomData)
    }

    /// A new stream, at its start.
    pub(crate) fn stream(&self) -> IStream {
        Stream { lent: self.0.clone(), position: Mutex::new(0) }.into()
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        *self.0.reader.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

#[implement(IStream)]
struct Stream {
    lent: Arc<Lent>,
    position: Mutex<u64>,
}

impl Stream {
    /// Runs `action` on a reader at this stream's position, which then becomes the reader's.
    fn with_reader<T>(
        &self,
        fault: HRESULT,
        action: impl FnOnce(&mut SourceReader<'_>) -> std::io::Result<T>,
    ) -> Result<T> {
        let mut reader = self.lent.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut position = self.position.lock().unwrap_or_else(PoisonError::into_inner);
        let reader = reader.as_mut().ok_or(STG_E_REVERTED)?;
        let result = reader.seek(SeekFrom::Start(*position)).and_then(|_| action(reader)).map_err(|_| fault)?;
        *position = reader.stream_position()?;
        Ok(result)
    }
}

/// Stores a result that the caller need not ask for.
fn store<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: COM's callers pass null or a place for the value.
        unsafe { place.write(value) };
    }
}

impl ISequentialStream_Impl for Stream_Impl {
    fn Read(&self, buffer: *mut c_void, capacity: u32, count: *mut u32) -> HRESULT {
        store(count, 0);
        if buffer.is_null() {
            return STG_E_INVALIDPOINTER;
        }
        // SAFETY: the caller's buffer is this long.
        let buffer = unsafe { std::slice::from_raw_parts_mut(buffer.cast(), capacity as usize) };
        // The streams of Windows answer a short read with `S_OK`, and filters count on that.
        self.with_reader(STG_E_READFAULT, |reader| reader.read(buffer)).map(|read| store(count, read as u32)).into()
    }

    fn Write(&self, _: *const c_void, _: u32, _: *mut u32) -> HRESULT {
        STG_E_ACCESSDENIED
    }
}

impl IStream_Impl for Stream_Impl {
    fn Seek(&self, distance: i64, origin: STREAM_SEEK, position: *mut u64) -> Result<()> {
        let target = match origin {
            STREAM_SEEK_SET => SeekFrom::Start(distance as u64),
            STREAM_SEEK_CUR => SeekFrom::Current(distance),
            STREAM_SEEK_END => SeekFrom::End(distance),
            _ => return Err(STG_E_INVALIDFUNCTION.into()),
        };
        self.with_reader(STG_E_INVALIDFUNCTION, |reader| reader.seek(target)).map(|reached| store(position, reached))
    }

    fn CopyTo(&self, target: Ref<'_, IStream>, most: u64, read: *mut u64, written: *mut u64) -> Result<()> {
        let (mut buffer, mut copied) = (vec![0; 64 << 10], 0);
        loop {
            let count = self.with_reader(STG_E_READFAULT, |reader| reader.take(most - copied).read(&mut buffer))?;
            if count == 0 {
                [read, written].into_iter().for_each(|place| store(place, copied));
                return Ok(());
            }
            // SAFETY: the buffer holds this many bytes.
            unsafe { target.ok()?.Write(buffer.as_ptr().cast(), count as u32, None) }.ok()?;
            copied += count as u64;
        }
    }

    fn Stat(&self, status: *mut STATSTG, flags: &STATFLAG) -> Result<()> {
        let pwcsName = if flags.0 & STATFLAG_NONAME.0 == 0 { task_text(&self.lent.name)? } else { Default::default() };
        let (cbSize, r#type) = (self.lent.length, STGTY_STREAM.0 as u32);
        store(status, STATSTG { pwcsName, r#type, cbSize, grfMode: STGM_READ, ..Default::default() });
        Ok(())
    }

    fn Clone(&self) -> Result<IStream> {
        let position = *self.position.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(Stream { lent: self.lent.clone(), position: position.into() }.into())
    }

    fn SetSize(&self, _: u64) -> Result<()> {
        Err(STG_E_ACCESSDENIED.into())
    }

    fn Commit(&self, _: &STGC) -> Result<()> {
        Ok(())
    }

    fn Revert(&self) -> Result<()> {
        Ok(())
    }

    fn LockRegion(&self, _: u64, _: u64, _: &LOCKTYPE) -> Result<()> {
        Err(STG_E_INVALIDFUNCTION.into())
    }

    fn UnlockRegion(&self, _: u64, _: u64, _: u32) -> Result<()> {
        Err(STG_E_INVALIDFUNCTION.into())
    }
}
