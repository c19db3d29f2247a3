//! The memory that a worker shares with its host.

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

use sieva_core::ReadAt;
use windows::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows::Win32::System::Memory::*;

use super::raw;
use crate::os::SharedLayout;

/// The host's view, which is read-only.
pub(crate) struct Section {
    pub(super) handle: OwnedHandle,
    view: MEMORY_MAPPED_VIEW_ADDRESS,
}

// SAFETY: a view belongs to the process, not to a thread.
unsafe impl Send for Section {}

impl Section {
    pub(super) fn new() -> io::Result<Self> {
        let size = SharedLayout::SIZE as u32;
        // SAFETY: the handle is new.
        let handle = unsafe {
            OwnedHandle::from_raw_handle(
                CreateFileMappingW(INVALID_HANDLE_VALUE, None, PAGE_READWRITE, 0, size, None)?.0,
            )
        };
        Ok(Self { view: view(&handle, FILE_MAP_READ)?, handle })
    }
}

/// The worker's view, which lasts as long as it does.
pub(super) fn map_for_ever(section: &impl AsRawHandle) -> io::Result<&'static mut [u8]> {
    let view = view(section, FILE_MAP_WRITE)?;
    // SAFETY: the view is this long and never unmapped, and the host only reads it.
    Ok(unsafe { std::slice::from_raw_parts_mut(view.Value.cast(), SharedLayout::SIZE) })
}

fn view(section: &impl AsRawHandle, access: FILE_MAP) -> io::Result<MEMORY_MAPPED_VIEW_ADDRESS> {
    // SAFETY: a new view overlaps nothing.
    let view = unsafe { MapViewOfFile(raw(section), access, 0, 0, SharedLayout::SIZE) };
    if view.Value.is_null() { Err(io::Error::last_os_error()) } else { Ok(view) }
}

impl ReadAt for Section {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let places = (offset as usize..SharedLayout::SIZE).zip(buffer);
        let count = places.len();
        for (place, byte) in places {
            // SAFETY: the place is within the view. The worker may be writing there, so no reference is made.
            *byte = unsafe { self.view.Value.cast::<u8>().add(place).read_volatile() };
        }
        Ok(count)
    }
}

impl Drop for Section {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the view.
        _ = unsafe { UnmapViewOfFile(self.view) };
    }
}
