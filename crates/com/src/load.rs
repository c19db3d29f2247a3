//! From a registered class to a filter that holds its document.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::path::Path;

use sieva_core::{Error, Input, Limit, Result};
use tempfile::TempPath;
use windows::Win32::Foundation::{E_NOINTERFACE, ERROR_BAD_EXE_FORMAT};
use windows::Win32::Storage::IndexServer::IFilter;
use windows::Win32::System::Com::StructuredStorage::{IPersistStorage, StgOpenStorage};
use windows::Win32::System::Com::*;
use windows::Win32::System::Environment::ExpandEnvironmentStringsW;
use windows::Win32::System::LibraryLoader::*;
use windows::Win32::UI::Shell::PropertiesSystem::IInitializeWithStream;
use windows::core::{GUID, HRESULT, HSTRING, Interface, s};

use crate::foreign::error_of;
use crate::lookup::Server;
use crate::stream::Loan;

type GetClassObject = unsafe extern "system" fn(*const GUID, *const GUID, *mut *mut c_void) -> HRESULT;

/// A filter's class, in the kind of apartment that it was registered for. The fields are in the order they must end in.
pub(crate) struct Class {
    factory: IClassFactory,
    _apartment: Apartment,
}

/// A filter, and what it reads from.
pub(crate) struct Loaded<'a> {
    pub filter: IFilter,
    _loan: Loan<'a>,
    _copy: Option<TempPath>,
}

impl Class {
    /// Loads the DLL for good. COM itself is not asked to, since it says less about why that fails.
    pub(crate) fn load(server: &Server) -> Result<Self> {
        let library = expand(&server.library);
        let failed =
            |cause: &str| Error::unsupported(format!("the installed filter {library} cannot be loaded: {cause}"));
        let (ours, theirs) = (usize::BITS, 96 - usize::BITS);
        let wrong_bitness =
            || failed(&format!("it is a {theirs}-bit DLL, and sieva is {ours}-bit; install its {ours}-bit edition"));
        if server.is_of_other_bitness {
            return Err(wrong_bitness());
        }
        let apartment =
            Apartment::enter(server.threading_model.as_deref()).map_err(|error| failed(&error.message()))?;
        let is_bare = Path::new(&library.to_os_string()).is_relative();
        let search = if is_bare { LOAD_LIBRARY_SEARCH_SYSTEM32 } else { LOAD_WITH_ALTERED_SEARCH_PATH };
        let (class_id, mut factory) = (GUID::from_u128(server.class_id.as_u128()), std::ptr::null_mut());
        // SAFETY: a library can do anything to the process that loads it, which is why that is a confined worker. The
        // function has the type that COM gives its name.
        unsafe {
            let module = LoadLibraryExW(&library, None, search).map_err(|error| {
                if error.code() == ERROR_BAD_EXE_FORMAT.into() { wrong_bitness() } else { failed(&error.message()) }
            })?;
            let entry = GetProcAddress(module, s!("DllGetClassObject")).ok_or_else(|| failed("it is no COM server"))?;
            let entry = std::mem::transmute::<unsafe extern "system" fn() -> isize, GetClassObject>(entry);
            if entry(&class_id, &IClassFactory::IID, &mut factory).is_err() || factory.is_null() {
                return Err(failed("it does not have the class that is registered for it"));
            }
            Ok(Self { factory: IClassFactory::from_raw(factory), _apartment: apartment })
        }
    }

    /// A new filter, given the document in the first way that it takes. Streams come first, since they need no copy.
    pub(crate) fn open<'a>(&self, input: &Input<'a>) -> Result<Loaded<'a>> {
        let (loan, mut copy) = (Loan::new(input.source, input.label.file_name()), None);
        let mut first_error = None;
        for way in [Way::Stream, Way::InitialStream, Way::File, Way::Storage] {
            // SAFETY: these are ordinary COM calls, whose arguments outlive them.
            let loaded = unsafe {
                let filter: IFilter = self.factory.CreateInstance(None).map_err(|error| error_of(error.code()))?;
                let (mode, mut path) = (STGM_READ | STGM_SHARE_DENY_WRITE, || path_of_copy(&mut copy, input));
                match way {
                    Way::Stream => filter.cast::<IPersistStream>().and_then(|it| it.Load(&loan.stream())),
                    Way::InitialStream => {
                        filter.cast::<IInitializeWithStream>().and_then(|it| it.Initialize(&loan.stream(), 0))
                    }
                    Way::File => match filter.cast::<IPersistFile>() {
                        Ok(it) => it.Load(&path()?, mode),
                        Err(error) => Err(error),
                    },
                    Way::Storage => match filter.cast::<IPersistStorage>() {
                        Ok(it) => StgOpenStorage(&path()?, None, mode, None, 0).and_then(|storage| it.Load(&storage)),
                        Err(error) => Err(error),
                    },
                }
                .map(|()| filter)
            };
            match loaded {
                Ok(filter) => return Ok(Loaded { filter, _loan: loan, _copy: copy }),
                Err(error) if error.code() == E_NOINTERFACE => {}
                Err(error) => first_error = first_error.or(Some(error_of(error.code()))),
            }
        }
        Err(first_error.unwrap_or_else(|| Error::unsupported("the installed filter has no way to be given a document")))
    }
}

enum Way {
    Stream,
    InitialStream,
    File,
    Storage,
}

/// Copies the document to the temporary folder, once.
fn path_of_copy(copy: &mut Option<TempPath>, input: &Input<'_>) -> Result<HSTRING> {
    if let Some(path) = copy {
        return Ok(HSTRING::from(&**path));
    }
    let limit = input.context.limits().scratch;
    if input.source.len() > limit {
        return Err(Limit::Scratch(limit).into());
    }
    let extension = input.label.extension().filter(|extension| extension.chars().all(char::is_alphanumeric));
    let write = || {
        let mut file = tempfile::NamedTempFile::with_suffix(format!(".{}", extension.as_deref().unwrap_or("tmp")))?;
        std::io::copy(&mut input.context.metered(input.source.reader()), &mut file).map(|_| file.into_temp_path())
    };
    let path = write().map_err(|error| Error::from(error).within("the copy that the installed filter needs"))?;
    Ok(HSTRING::from(&**copy.insert(path)))
}

fn expand(path: &str) -> HSTRING {
    let mut buffer = vec![0; 32 << 10];
    // SAFETY: the path is terminated.
    let length = unsafe { ExpandEnvironmentStringsW(&HSTRING::from(path), Some(&mut buffer)) } as usize;
    buffer.get(..length.wrapping_sub(1)).map_or_else(|| path.into(), HSTRING::from_wide)
}

struct Apartment;

impl Apartment {
    /// A class that names no model expects a single thread, as one that names `Apartment` does.
    fn enter(model: Option<&str>) -> windows::core::Result<Self> {
        let is_free =
            ["both", "free", "neutral"].iter().any(|free| model.is_some_and(|it| it.eq_ignore_ascii_case(free)));
        let kind = if is_free { COINIT_MULTITHREADED } else { COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE };
        // SAFETY: this is undone on the same thread.
        unsafe { CoInitializeEx(None, kind) }.map(|| Self)
    }
}

impl Drop for Apartment {
    fn drop(&mut self) {
        // SAFETY: the apartment's objects have been released.
        unsafe { CoUninitialize() };
    }
}
