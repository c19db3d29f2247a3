//! Entering sieva's DLL in the registry, and leaving the registry as it was.
//!
//! A type has one filter, so what is replaced is saved first. Format 1 of that record is a key
//! `HKLM\SOFTWARE\sieva\Replaced\.ext` for each type. Its `Handler` is the value that was replaced, if there was one, and
//! its `Keys` says how many of `.ext` and `.ext\PersistentHandler` existed.

use std::io;
use std::path::Path;

use sieva_core::{Uuid, uuid};
use sieva_registry::Registry;
use windows::Win32::Foundation::{ERROR_ACCESS_DENIED, ERROR_FILE_NOT_FOUND};
use windows_registry::{Key, LOCAL_MACHINE, Result};

use crate::lookup::{CLASSES, FILTER_ADD_IN, Walk, class_key};

/// The class of sieva's filter.
pub const FILTER_CLASS: Uuid = uuid!("7C1E5B9A-3D64-4F27-A8C5-91B20E6D4F73");
const HANDLER_CLASS: Uuid = uuid!("7C1E5B9B-3D64-4F27-A8C5-91B20E6D4F73");

const OWN_KEY: &str = r"SOFTWARE\sieva";
const RECORDS: &str = r"SOFTWARE\sieva\Replaced";

/// The extensions that sieva reads, each with its dot.
pub fn readable_types() -> Vec<String> {
    let registry = Registry::builtin();
    let read = registry.handlers().filter(|handler| handler.filter.name() != sieva_registry::NULL_FILTER);
    let all = read.flat_map(|handler| handler.format.extensions).map(|extension| format!(".{extension}"));
    all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Those of them that have no other filter, or only the null filter.
pub fn vacant_types() -> Vec<String> {
    let is_vacant =
        |name: &String| Walk::from_extension(name).server.is_none_or(|found| found.class_id == FILTER_CLASS);
    readable_types().into_iter().filter(is_vacant).collect()
}

/// The extensions that have been registered.
pub fn registered_types() -> Vec<String> {
    LOCAL_MACHINE.open(RECORDS).and_then(|records| Ok(records.keys()?.collect())).unwrap_or_default()
}

/// Makes the DLL at `library` the filter of these extensions.
pub fn register(library: &Path, extensions: &[String]) -> io::Result<()> {
    let library = std::path::absolute(library)?;
    let write = || {
        let class = |class_id, below| LOCAL_MACHINE.create(format!(r"{CLASSES}\{}{below}", class_key(class_id)));
        class(FILTER_CLASS, "")?.set_string("", "sieva filter")?;
        let server = class(FILTER_CLASS, r"\InprocServer32")?;
        server.set_hstring("", &library.as_path().into())?;
        server.set_string("ThreadingModel", "Both")?;
        class(HANDLER_CLASS, "")?.set_string("", "sieva persistent handler")?;
        class(HANDLER_CLASS, "")?.create(FILTER_ADD_IN)?.set_string("", braced(FILTER_CLASS))?;
        extensions.iter().try_for_each(|extension| take_over(extension))
    };
    write().map_err(explain)
}

/// Gives these extensions back to the filters they had. With the last of them, the DLL's own keys go too.
pub fn unregister(extensions: &[String]) -> io::Result<()> {
    let write = || {
        extensions.iter().try_for_each(|extension| give_back(extension))?;
        if registered_types().is_empty() {
            let classes = [FILTER_CLASS, HANDLER_CLASS].map(|class_id| format!(r"{CLASSES}\{}", class_key(class_id)));
            for key in [&classes[0], &classes[1], RECORDS] {
                unless_absent(LOCAL_MACHINE.remove_tree(key))?;
            }
            remove_if_empty(OWN_KEY)?;
        }
        Ok(())
    };
    write().map_err(explain)
}

fn take_over(extension: &str) -> Result<()> {
    let keys = keys_of(extension);
    let existing = keys.iter().map(|key| unless_absent(LOCAL_MACHINE.open(key))).collect::<Result<Vec<_>>>()?;
    let record = format!(r"{RECORDS}\{extension}");
    if existing[1].as_ref().is_some_and(leads_to_us) {
        // There is nothing to save, and a record that is already there must stay.
        return LOCAL_MACHINE.create(record).map(drop);
    }
    unless_absent(LOCAL_MACHINE.remove_tree(&record))?;
    let record = LOCAL_MACHINE.create(record)?;
    if let Some(handler) = existing[1].as_ref().map(|key| unless_absent(key.get_value(""))).transpose()?.flatten() {
        record.set_value("Handler", &handler)?;
    }
    record.set_u32("Keys", existing.iter().flatten().count() as u32)?;
    LOCAL_MACHINE.create(&keys[1])?.set_string("", braced(HANDLER_CLASS))
}

fn give_back(extension: &str) -> Result<()> {
    let (keys, path) = (keys_of(extension), format!(r"{RECORDS}\{extension}"));
    let Some(record) = unless_absent(LOCAL_MACHINE.open(&path))? else { return Ok(()) };
    // A filter that has taken the type since then keeps it.
    if let Some(key) = unless_absent(LOCAL_MACHINE.options().read().write().open(&keys[1]))?.filter(leads_to_us) {
        match unless_absent(record.get_value("Handler"))? {
            Some(handler) => key.set_value("", &handler)?,
            None => key.remove_value("")?,
        }
    }
    let existed = unless_absent(record.get_u32("Keys"))?.unwrap_or(0) as usize;
    keys.iter().skip(existed).rev().try_for_each(|key| remove_if_empty(key))?;
    LOCAL_MACHINE.remove_tree(path)
}

fn keys_of(extension: &str) -> [String; 2] {
    [format!(r"{CLASSES}\{extension}"), format!(r"{CLASSES}\{extension}\PersistentHandler")]
}

fn leads_to_us(handler: &Key) -> bool {
    handler.get_string("").is_ok_and(|named| named.eq_ignore_ascii_case(&braced(HANDLER_CLASS)))
}

fn remove_if_empty(path: &str) -> Result<()> {
    let Some(key) = unless_absent(LOCAL_MACHINE.open(path))? else { return Ok(()) };
    if key.keys()?.next().is_none() && key.values()?.next().is_none() {
        LOCAL_MACHINE.remove_tree(path)
    } else {
        Ok(())
    }
}

fn unless_absent<T>(result: Result<T>) -> Result<Option<T>> {
    result.map(Some).or_else(|error| if error.code() == ERROR_FILE_NOT_FOUND.into() { Ok(None) } else { Err(error) })
}

fn braced(class_id: Uuid) -> String {
    format!("{:X}", class_id.braced())
}

fn explain(error: windows::core::Error) -> io::Error {
    if error.code() == ERROR_ACCESS_DENIED.into() {
        return io::Error::new(
            io::ErrorKind::PermissionDenied,
            "only an administrator can change the machine's filters",
        );
    }
    error.into()
}
