//! ZIP packages. Every member but the changed ones is copied without being inflated.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};

use sieva_core::{Error, Input, Result};
use sieva_zip::{Archive, same_name};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::xml::Part;
use crate::{Changes, differs, encrypted, have_same_bytes, odf, ooxml, signed, written};

const LARGEST_PART: u64 = 8 << 20;

pub(crate) struct Package<'a> {
    input: Input<'a>,
    archive: Archive<'a>,
    is_open_document: bool,
    /// The members that are replaced or added.
    new: Vec<(String, Vec<u8>)>,
}

/// The package, if the file is one whose properties can be written.
pub(crate) fn open<'a>(input: &Input<'a>) -> Result<Option<Package<'a>>> {
    if *input.source.bytes(0, 4)? != *b"PK\x03\x04" {
        return Ok(None);
    }
    let archive = Archive::open(input.source, input.context)?;
    let has = |name| archive.find(name).is_some();
    let is_open_document = has(odf::MANIFEST) && (has("content.xml") || has("styles.xml") || has("encrypted-package"));
    if !is_open_document && !has(ooxml::CONTENT_TYPES) {
        return Ok(None);
    }
    if archive.is_recovered() || !archive.is_complete() {
        return Err(Error::damaged("the package's directory is damaged"));
    }
    archive.for_each(|entry| {
        let name = entry.name.to_ascii_lowercase();
        let is_signature = name == "meta-inf/documentsignatures.xml"
            || name.starts_with("_xmlsignatures/")
            || name.ends_with(".psdsxs");
        if is_signature && entry.size > 0 {
            Err(signed())
        } else if entry.is_encrypted() {
            Err(encrypted())
        } else {
            Ok(())
        }
    })?;
    let package = Package { input: *input, archive, is_open_document, new: Vec::new() };
    if is_open_document && odf::is_encrypted(&package)? {
        return Err(encrypted());
    }
    Ok(Some(package))
}

impl Package<'_> {
    /// The member `name`, as it now stands, to edit the children of its element `parent`.
    pub(crate) fn part(&self, name: &str, parent: &str) -> Result<Option<Part>> {
        let mut bytes = Vec::new();
        if let Some((_, new)) = self.new.iter().find(|(other, _)| same_name(other, name)) {
            bytes.clone_from(new);
        } else if let Some(entry) = self.archive.find(name)
            && self.archive.read(&entry)?.take(LARGEST_PART).read_to_end(&mut bytes)? as u64 == LARGEST_PART
        {
            return Err(Error::unsupported(format!("{name} is larger than {} MiB", LARGEST_PART >> 20)));
        }
        (!bytes.is_empty()).then(|| Part::parse(&bytes, parent).map_err(|error| error.within(name))).transpose()
    }

    pub(crate) fn required_part(&self, name: &str, parent: &str) -> Result<Part> {
        self.part(name, parent)?.ok_or_else(|| Error::damaged(format!("the package has no {name}")))
    }

    pub(crate) fn put(&mut self, name: &str, part: Part) {
        if part.is_changed() {
            self.new.retain(|(other, _)| !same_name(other, name));
            self.new.push((name.into(), part.into_bytes()));
        }
    }

    pub(crate) fn rewrite(mut self, changes: &Changes, output: &File) -> Result<()> {
        if self.is_open_document { odf::edit(&mut self, changes) } else { ooxml::edit(&mut self, changes) }?;
        self.copy(output)?;
        let copy = Archive::open(written(output)?, self.input.context)?;
        self.archive.for_each(|old| {
            if old.is_folder() || self.new.iter().any(|(name, _)| same_name(name, &old.name)) {
                return Ok(());
            }
            let new =
                copy.find(&old.name).filter(|new| (new.crc, new.size, new.method) == (old.crc, old.size, old.method));
            match new {
                // Inflating it tests its checksum: damage anywhere in the package refuses the edit.
                Some(new) if have_same_bytes(self.archive.raw(old)?, copy.raw(&new)?)? => {
                    io::copy(&mut copy.read(&new)?, &mut io::sink())
                        .map(drop)
                        .map_err(|error| Error::from(error).within(&old.name))
                }
                _ => Err(differs(&old.name)),
            }
        })
    }

    fn copy(&self, output: &File) -> io::Result<()> {
        let mut from = ZipArchive::new(BufReader::new(self.input.source.reader()))?;
        let mut to = ZipWriter::new(BufWriter::with_capacity(256 << 10, output));
        to.set_raw_comment(from.comment().into())?;
        let mut new: Vec<_> = self.new.iter().collect();
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Deflated);
        for index in 0..from.len() {
            self.input.context.tick();
            let member = from.by_index_raw(index)?;
            let name = String::from_utf8_lossy(member.name_raw()).into_owned();
            match new.iter().position(|(other, _)| same_name(other, &name)) {
                Some(at) => to
                    .start_file(name, options)
                    .map_err(io::Error::from)
                    .and_then(|()| to.write_all(&new.remove(at).1))?,
                None => to.raw_copy_file(member)?,
            }
        }
        for (name, bytes) in new {
            to.start_file(name, options)?;
            to.write_all(bytes)?;
        }
        to.finish()?.flush()
    }
}
