//! Writes a document's properties, and nothing else of it. `sieva::edit` is the interface that programs use.
//!
//! In the worker, [`storage_of`] says where a file keeps its properties, and [`rewrite`] writes a changed copy of a
//! compound file, an Office Open XML package or an OpenDocument package. Each copy is made with one library and then
//! compared with the original through sieva's own readers, so a fault in either refuses the edit.
//!
//! In the host, a [`Replacement`] puts the copy in the original's place, and [`beside`] keeps the properties of all
//! other files.

pub mod beside;
mod compound;
mod odf;
mod ooxml;
mod package;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(windows, path = "platform/windows.rs")]
mod platform;
mod property_set;
mod replace;
mod scrub;
mod xml;

use std::fs::File;
use std::io::Seek;

use serde::{Deserialize, Serialize};
use sieva_core::{Input, PropertyKey, Result, Source, Value, keys};

pub use replace::{Original, Replacement};
pub use scrub::identifying;

/// The summary properties that can be written: those of DSOFile.
pub const WRITABLE: [PropertyKey; 9] = [
    keys::TITLE,
    keys::SUBJECT,
    keys::AUTHOR,
    keys::KEYWORDS,
    keys::COMMENT,
    keys::LAST_AUTHOR,
    keys::CATEGORY,
    keys::MANAGER,
    keys::COMPANY,
];

/// What is to change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    /// Each key once, with its new value, or with none to remove it.
    pub values: Vec<(PropertyKey, Option<Value>)>,
    /// Also remove the names of people that a format keeps among its properties and sieva has no key for.
    pub scrub: bool,
}

impl Changes {
    /// Whether nothing is to change.
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && !self.scrub
    }

    /// The change to one key, if there is one.
    pub fn get(&self, key: &PropertyKey) -> Option<Option<&Value>> {
        self.values.iter().find(|(changed, _)| changed == key).map(|(_, value)| value.as_ref())
    }

    fn custom(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        self.values.iter().filter_map(|(key, value)| Some((key.custom_name()?, value.as_ref())))
    }
}

/// Where a file keeps its properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In the property sets of a compound file.
    Compound,
    /// In a part of a ZIP package.
    Package,
    /// Beside its bytes.
    Beside,
}

/// Where this file keeps its properties. Fails if they cannot be written without harm, as in a signed file.
pub fn storage_of(input: &Input<'_>) -> Result<Storage> {
    if input.source.bytes(0, 8)?.starts_with(sieva_ole::MAGIC) {
        return compound::check(input.source).map(|()| Storage::Compound);
    }
    Ok(package::open(input)?.map_or(Storage::Beside, |_| Storage::Package))
}

/// Writes into `output` a copy of the file with `changes` made, and reads it back. The file's storage is not
/// [`Storage::Beside`].
pub fn rewrite(input: &Input<'_>, changes: &Changes, mut output: &File) -> Result<()> {
    output.set_len(0)?;
    output.rewind()?;
    match package::open(input)? {
        Some(package) => package.rewrite(changes, output),
        None => compound::rewrite(input, changes, output),
    }
}

/// What has been written to `output`.
fn written(file: &File) -> Result<Source<'_>> {
    let mut cursor = file;
    Ok(Source::new(file, cursor.seek(std::io::SeekFrom::End(0))?))
}

fn have_same_bytes(left: Source<'_>, right: Source<'_>) -> Result<bool> {
    const PIECE: usize = 256 << 10;
    for offset in (0..left.len()).step_by(PIECE) {
        if left.bytes(offset, PIECE)? != right.bytes(offset, PIECE)? {
            return Ok(false);
        }
    }
    Ok(left.len() == right.len())
}

fn differs(name: &str) -> sieva_core::Error {
    sieva_core::Error::damaged(format!("{name:?} did not come through the copy unchanged"))
}

fn signed() -> sieva_core::Error {
    sieva_core::Error::unsupported("the file is digitally signed, and an edit would break the signature")
}

fn encrypted() -> sieva_core::Error {
    sieva_core::Error::encrypted("the file is encrypted")
}
