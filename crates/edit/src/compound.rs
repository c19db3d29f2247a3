//! Compound files. The copy is built anew, stream by stream, so that nothing is left in free sectors.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;

use sieva_core::{Error, Input, Result, Source};
use sieva_ole::property_set::{DOCUMENT_SUMMARY_STREAM, SUMMARY_STREAM};
use sieva_ole::{CompoundFile, Entry};

use crate::{Changes, differs, encrypted, have_same_bytes, property_set, signed, written};

/// [MS-OFFCRYPTO] 2.5, and the signature of an installer.
const SIGNATURES: [&str; 3] = ["_signatures", "_xmlsignatures", "\u{5}DigitalSignature"];
/// [MS-OFFCRYPTO] 2.1, 2.3.4.4 and 2.3.5.4.
const ENCRYPTION: [&str; 4] = ["\u{6}DataSpaces", "EncryptedPackage", "EncryptedSummary", "encryption"];
const LARGEST_PROPERTY_SET: u64 = 16 << 20;

pub(crate) fn check(source: Source<'_>) -> Result<()> {
    let file = CompoundFile::open(source)?;
    let has_any = |names: &[&str]| names.iter().any(|name| file.root().child(name).is_some());
    if has_any(&SIGNATURES) {
        Err(signed())
    } else if has_any(&ENCRYPTION) || has_file_pass(file.root())? {
        Err(encrypted())
    } else if file.is_damaged() {
        Err(Error::damaged("the file's directory is damaged"))
    } else {
        Ok(())
    }
}

/// A workbook under Excel's built-in password reads like any other, so its `FilePass` record is looked for here.
fn has_file_pass(root: Entry<'_, '_>) -> Result<bool> {
    const FILE_PASS: u16 = 0x2F;
    let Some(workbook) = root.stream("Workbook")? else { return Ok(false) };
    let head = workbook.bytes(0, 64)?;
    let mut records = sieva_ole::Cursor::new(&head);
    let mut next = || -> Result<u16> {
        let (kind, length) = (records.u16()?, records.u16()?);
        records.take_up_to(length.into());
        Ok(kind)
    };
    Ok((0..3).any(|_| next().is_ok_and(|kind| kind == FILE_PASS)))
}

pub(crate) fn rewrite(input: &Input<'_>, changes: &Changes, output: &File) -> Result<()> {
    check(input.source)?;
    let original = CompoundFile::open(input.source)?;
    let mut replaced = Vec::new();
    for name in [SUMMARY_STREAM, DOCUMENT_SUMMARY_STREAM] {
        let stream = original.root().stream(name)?;
        if stream.as_ref().is_some_and(|stream| !stream.is_intact() || stream.len() > LARGEST_PROPERTY_SET) {
            return Err(Error::damaged("a property set is damaged"));
        }
        let old = stream.map(|stream| stream.bytes(0, usize::MAX)).transpose()?.unwrap_or_default();
        replaced.extend(property_set::edit(name, &old, changes)?.map(|new| (name, new)));
    }
    copy(input, original.root(), &replaced, output)?;

    let copy = CompoundFile::open(written(output)?)?;
    let is_replaced =
        |entry: &Entry<'_, '_>| replaced.iter().any(|(name, _)| entry.is_named(name)) && entry.path().len() == 1;
    let mut pending = vec![(original.root(), copy.root())];
    while let Some((old, new)) = pending.pop() {
        input.context.tick();
        let (old_bytes, new_bytes) = (old.open()?, new.open()?);
        if !old_bytes.is_intact() || !have_same_bytes(old_bytes.source(), new_bytes.source())? {
            return Err(differs(&old.name()));
        }
        for child in old.children().filter(|child| !is_replaced(child)) {
            let twin = new.child(&child.name()).filter(|twin| child.is_stream() || twin.class_id() == child.class_id());
            pending.push((child, twin.ok_or_else(|| differs(&child.name()))?));
        }
    }
    Ok(())
}

fn copy(input: &Input<'_>, root: Entry<'_, '_>, replaced: &[(&str, Vec<u8>)], output: &File) -> Result<()> {
    let mut from = cfb::CompoundFile::open(input.source.reader())?;
    let mut to = cfb::CompoundFile::create_with_version(from.version(), output)?;
    // Embedded objects are read in the order of the directory, which the library's walk by name would change.
    let mut order = vec![root];
    for next in 0.. {
        let Some(&entry) = order.get(next) else { break };
        order.extend(entry.children());
    }
    let entries = order
        .iter()
        .map(|entry| from.entry(entry.path().iter().collect::<PathBuf>()))
        .collect::<io::Result<Vec<_>>>()?;
    if entries.len() != from.walk().count() {
        return Err(Error::damaged("the file's directory is damaged"));
    }
    for entry in &entries {
        let (path, is_in_root) = (entry.path(), entry.path().components().count() == 2);
        if entry.is_stream()
            && !(is_in_root && replaced.iter().any(|(name, _)| name.eq_ignore_ascii_case(entry.name())))
        {
            let mut stream = to.create_new_stream(path)?;
            io::copy(
                &mut BufReader::with_capacity(256 << 10, input.context.metered(from.open_stream(path)?)),
                &mut stream,
            )?;
            stream.flush()?;
        } else if entry.is_storage() && !entry.is_root() {
            to.create_storage(path)?;
        }
    }
    for (name, bytes) in replaced {
        let mut stream = to.create_new_stream(name)?;
        stream.write_all(bytes).and_then(|()| stream.flush())?;
    }
    for storage in entries.iter().filter(|entry| !entry.is_stream()) {
        let path = storage.path();
        to.set_storage_clsid(path, *storage.clsid())?;
        to.set_state_bits(path, storage.state_bits())?;
        to.set_modified_time(path, storage.modified())?;
        if !storage.is_root() {
            to.set_created_time(path, storage.created())?;
        }
    }
    Ok(to.flush()?)
}
