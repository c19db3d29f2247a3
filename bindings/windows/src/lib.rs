//! `sieva_ifilter.dll`: sieva's filters as a COM server. On other platforms this crate is empty.
//!
//! The programs that load filters isolate them themselves, and allow neither child processes nor temporary files. So
//! here a filter runs on a thread of the host's process.
//!
//! This file is the DLL's four entry points and its class factory. `filter` is the object that they hand out, and `source`
//! turns what it is loaded from into a document.
#![cfg(windows)]
#![allow(unsafe_code, non_snake_case)]

mod filter;
mod source;

use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicIsize, Ordering};

use sieva_com::registration::{self, FILTER_CLASS};
use windows::Win32::Foundation::*;
use windows::Win32::System::Com::{IClassFactory, IClassFactory_Impl};
use windows::Win32::System::LibraryLoader::*;
use windows::core::{BOOL, GUID, HRESULT, IUnknown, Interface, PCWSTR, Ref, Result, implement};

const CLASS_ID: GUID = GUID::from_u128(FILTER_CLASS.as_u128());

/// The objects that are alive, and the locks on the server.
static USES: AtomicIsize = AtomicIsize::new(0);

/// Counts in [`USES`] for as long as it lives.
struct Use;

impl Use {
    fn new() -> Self {
        USES.fetch_add(1, Ordering::SeqCst);
        Self
    }
}

impl Drop for Use {
    fn drop(&mut self) {
        USES.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Runs a method. A panic that left it would end the host.
fn guard<T>(method: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(method)).unwrap_or_else(|_| Err(E_FAIL.into()))
}

/// Stores in `out` the `interface` of what `make` gives, or null.
unsafe fn hand_out(
    interface: *const GUID,
    out: *mut *mut c_void,
    make: impl FnOnce() -> Result<IUnknown>,
) -> Result<()> {
    // SAFETY: COM's callers pass null or valid pointers.
    unsafe {
        *out.as_mut().ok_or(E_POINTER)? = std::ptr::null_mut();
        guard(make)?.query(interface.as_ref().ok_or(E_INVALIDARG)?, out).ok()
    }
}

#[implement(IClassFactory)]
struct Factory(Use);

impl IClassFactory_Impl for Factory_Impl {
    fn CreateInstance(&self, outer: Ref<'_, IUnknown>, interface: *const GUID, out: *mut *mut c_void) -> Result<()> {
        let make =
            || if outer.is_null() { Ok(filter::Filter::new().into()) } else { Err(CLASS_E_NOAGGREGATION.into()) };
        // SAFETY: the pointers are as COM's caller gave them.
        unsafe { hand_out(interface, out, make) }
    }

    fn LockServer(&self, lock: BOOL) -> Result<()> {
        USES.fetch_add(if lock.as_bool() { 1 } else { -1 }, Ordering::SeqCst);
        Ok(())
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn DllGetClassObject(
    class_id: *const GUID,
    interface: *const GUID,
    out: *mut *mut c_void,
) -> HRESULT {
    // SAFETY: the pointers are as COM's caller gave them.
    unsafe {
        hand_out(interface, out, || {
            if class_id.as_ref() != Some(&CLASS_ID) {
                return Err(CLASS_E_CLASSNOTAVAILABLE.into());
            }
            // Filter threads outlive the objects, so their code must stay even when COM frees the library.
            module(GET_MODULE_HANDLE_EX_FLAG_PIN).map(|_| Factory(Use::new()).into())
        })
    }
    .into()
}

#[unsafe(no_mangle)]
extern "system" fn DllCanUnloadNow() -> HRESULT {
    if USES.load(Ordering::SeqCst) > 0 { S_FALSE } else { S_OK }
}

#[unsafe(no_mangle)]
extern "system" fn DllRegisterServer() -> HRESULT {
    guard(|| registration::register(&own_path()?, &registration::vacant_types()).map_err(registry_error)).into()
}

#[unsafe(no_mangle)]
extern "system" fn DllUnregisterServer() -> HRESULT {
    guard(|| registration::unregister(&registration::registered_types()).map_err(registry_error)).into()
}

fn registry_error(error: std::io::Error) -> windows::core::Error {
    if error.kind() == std::io::ErrorKind::PermissionDenied { E_ACCESSDENIED.into() } else { error.into() }
}

fn module(flags: u32) -> Result<HMODULE> {
    let (address, mut module) = (PCWSTR((&raw const USES).cast()), HMODULE::default());
    // SAFETY: with this flag the name is any address inside the module.
    unsafe { GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, address, &mut module) }.map(|()| module)
}

fn own_path() -> Result<PathBuf> {
    let (module, mut path) = (module(GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)?, vec![0; 32 << 10]);
    // SAFETY: the module is this one.
    match unsafe { GetModuleFileNameW(Some(module), &mut path) } {
        0 => Err(windows::core::Error::from_thread()),
        length => Ok(OsString::from_wide(&path[..length as usize]).into()),
    }
}
