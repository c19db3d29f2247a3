//! Writing a storage out as a compound file of its own.

use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use sieva_core::{Error, Result, Sink};

use crate::Entry;

const MAX_DEPTH: usize = 64;

/// The bytes of a compound file whose root is a copy of `storage`.
pub fn storage_to_file(storage: Entry<'_, '_>, sink: &mut Sink<'_>) -> Result<Vec<u8>> {
    let mut copy = cfb::CompoundFile::create_with_version(cfb::Version::V3, io::Cursor::new(Vec::new()))?;
    // Streams that share sectors could make the copy far larger than its source.
    let mut room = storage.file().source().len();
    let mut pending = vec![(storage, PathBuf::from("/"), 0)];
    while let Some((entry, path, depth)) = pending.pop() {
        if entry.is_stream() {
            let stream = entry.open()?;
            room = room.checked_sub(stream.len()).ok_or_else(|| Error::damaged("the object's streams overlap"))?;
            stream.report_damage(&entry.name(), sink);
            let written =
                copy.create_new_stream(&path).and_then(|mut to| io::copy(&mut stream.source().reader(), &mut to));
            sink.recover(entry.name(), written.map_err(Error::from))?;
            continue;
        }
        if depth > MAX_DEPTH {
            return Err(Error::damaged("storages are nested in each other without end"));
        }
        if depth > 0 {
            copy.create_storage(&path)?;
            // The same storage must always give the same bytes.
            copy.set_created_time(&path, SystemTime::UNIX_EPOCH)?;
        }
        copy.set_modified_time(&path, SystemTime::UNIX_EPOCH)?;
        copy.set_storage_clsid(&path, entry.class_id().unwrap_or_default())?;
        pending.extend(entry.children().map(|child| (child, path.join(writable(&child.name())), depth + 1)));
    }
    copy.flush()?;
    Ok(copy.into_inner().into_inner())
}

/// A name as the format allows it ([MS-CFB] 2.6.1), and as one step of a path.
fn writable(name: &str) -> String {
    let mut units = 0;
    let fitting = name.chars().take_while(|letter| {
        units += letter.len_utf16();
        units < 32
    });
    let name = fitting.collect::<String>().replace(['/', '\\', ':', '!'], "_");
    if matches!(&*name, "" | "." | "..") { name + "_" } else { name }
}
