//! Listing an archive, and finding members by name.

use std::borrow::Cow;
use std::io::{self, Read};

use rawzip::{ZipArchive, ZipLocator};
use sieva_core::{Context, Error, ReadAt, Result, Source};

use crate::entry::{LOCAL_SIGNATURE, STORED};
use crate::member::Buffer;
use crate::{Entry, Member, recovery};

/// The entries are held unless they take more memory than this, and so is the index of their names.
const MAX_HELD: usize = 8 << 20;
/// The end record is followed by a comment of up to 64 KiB, and sometimes by padding.
const END_SEARCH: u64 = 1 << 20;

/// An open archive.
pub struct Archive<'a> {
    source: Source<'a>,
    context: &'a Context<'a>,
    /// `None` if the local headers must stand in for it.
    directory: Option<ZipArchive<Bytes<'a>>>,
    /// `None` if there are too many.
    entries: Option<Vec<Entry>>,
    /// The hash of each entry's name and its position, sorted. `None` if there are too many even for that.
    by_name: Option<Vec<(u32, u32)>>,
    complete: bool,
}

struct Bytes<'a>(Source<'a>);

impl rawzip::ReaderAt for Bytes<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }
}

impl<'a> Archive<'a> {
    /// Opens an archive, which may have other bytes before and after it. It fails only if no member can be found.
    pub fn open(source: Source<'a>, context: &'a Context<'a>) -> Result<Self> {
        let locator = ZipLocator::new().max_search_space(END_SEARCH);
        let directory = locator.locate_in_reader(Bytes(source), &mut [0; 1024], source.len()).ok();
        let mut archive = Self { source, context, directory, entries: None, by_name: None, complete: true };
        if archive.directory.is_some() {
            match archive.survey() {
                Ok(first) if archive.directory_fits(first)? => return Ok(archive),
                Err(error) if error.is_fatal() => return Err(error),
                _ => archive.directory = None,
            }
        }
        archive.survey()?.ok_or_else(|| Error::damaged("the ZIP archive has no directory and no members"))?;
        Ok(archive)
    }

    /// Goes through all entries, holding them if they are few, and gives the offset of the first member.
    fn survey(&mut self) -> Result<Option<u64>> {
        let (mut entries, mut memory, mut first) = (Vec::with_capacity(32), 0, None::<u64>);
        let mut by_name = Some(Vec::<(u32, u32)>::with_capacity(32));
        self.complete = self.walk(&mut |entry| {
            by_name.take_if(|index| size_of_val(index.as_slice()) >= MAX_HELD);
            by_name.iter_mut().for_each(|index| index.push((name_hash(&entry.name), index.len() as u32)));
            first = Some(entry.header_offset.min(first.unwrap_or(u64::MAX)));
            memory = MAX_HELD.min(memory + size_of::<Entry>() + entry.name.len());
            if memory < MAX_HELD {
                entries.push(entry);
            }
            Ok(())
        })?;
        by_name.iter_mut().for_each(|index| index.sort_unstable());
        (self.entries, self.by_name) = ((memory < MAX_HELD).then_some(entries), by_name);
        Ok(first)
    }

    /// Whether the directory is this file's own. That of an archive stored inside a cut-off one is not.
    fn directory_fits(&self, first_member: Option<u64>) -> Result<bool> {
        let has_header = |offset| Ok::<_, Error>(*self.source.bytes(offset, 4)? == *LOCAL_SIGNATURE);
        let ends_file = self.directory.as_ref().is_some_and(|directory| directory.end_offset() >= self.source.len());
        Ok(match first_member {
            Some(0) => true,
            Some(offset) => has_header(offset)? && (ends_file || !has_header(0)?),
            None => !has_header(0)?,
        })
    }

    /// Visits each entry, and says whether those were all.
    fn walk(&self, visit: &mut dyn FnMut(Entry) -> Result<()>) -> Result<bool> {
        let Some(directory) = &self.directory else { return recovery::scan(self.source, self.context, visit) };
        let mut buffer = Buffer::take();
        let mut records = directory.entries(&mut buffer);
        while let Some(record) = records.next_entry().map_err(|error| Error::damaged(error.to_string()))? {
            visit(Entry::from_directory(&record))?;
        }
        Ok(true)
    }

    /// Whether the directory was lost, so that the entries come from the local headers.
    pub fn is_recovered(&self) -> bool {
        self.directory.is_none()
    }

    /// Whether the entries are all that the archive had. They may not be if it was cut off or overwritten.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The bytes that it was opened from.
    pub fn source(&self) -> Source<'a> {
        self.source
    }

    /// The comment on the whole archive.
    pub fn comment(&self) -> Result<String> {
        let mut bytes = Vec::new();
        if let Some(directory) = &self.directory {
            directory.comment().read_to_end(&mut bytes)?;
        }
        Ok(sieva_charset::decode_text(&bytes, None).into_owned())
    }

    /// Visits each entry in order, until `visit` fails.
    pub fn for_each(&self, mut visit: impl FnMut(&Entry) -> Result<()>) -> Result<()> {
        match &self.entries {
            Some(entries) => entries.iter().try_for_each(visit),
            None => self.walk(&mut |entry| visit(&entry)).map(drop),
        }
    }

    /// The first entry of this name, compared by [`same_name`].
    pub fn find(&self, name: &str) -> Option<Entry> {
        if let Some(by_name) = &self.by_name {
            let hash = name_hash(name);
            let candidates = by_name[by_name.partition_point(|&(other, _)| other < hash)..].iter();
            let mut candidates = candidates.take_while(|&&(other, _)| other == hash).peekable();
            candidates.peek()?;
            if let Some(entries) = &self.entries {
                return candidates
                    .map(|&(_, at)| &entries[at as usize])
                    .find(|entry| same_name(&entry.name, name))
                    .cloned();
            }
        }
        let mut found = None;
        self.context.tick();
        // The walk has succeeded before, and what it finds before any new failure stands.
        _ = self.walk(&mut |entry| {
            if found.is_none() && same_name(&entry.name, name) {
                found = Some(entry);
            }
            Ok(())
        });
        found
    }

    /// Opens a member for reading.
    pub fn read(&self, entry: &Entry) -> Result<Member<'a>> {
        Member::new(entry, self.source.skip(entry.data_offset(self.source)?), self.context)
    }

    /// A member's content without copying it, if it is stored plainly and is all there. Its CRC is not checked.
    pub fn stored(&self, entry: &Entry) -> Result<Option<Source<'a>>> {
        if entry.method != STORED || entry.is_encrypted() {
            return Ok(None);
        }
        Ok(Some(self.raw(entry)?).filter(|raw| raw.len() == entry.size && entry.crc.is_some()))
    }

    /// A member's bytes as they lie in the archive.
    pub fn raw(&self, entry: &Entry) -> Result<Source<'a>> {
        Ok(self.source.range(entry.data_offset(self.source)?, entry.compressed_size))
    }
}

/// Whether two member names are the same but for the case of ASCII letters, the kind of slash and a leading slash.
pub fn same_name(one: &str, other: &str) -> bool {
    one == other || folded(one).eq(folded(other))
}

fn folded(name: &str) -> impl Iterator<Item = u8> {
    let fold = |byte: u8| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() };
    name.trim_start_matches(['/', '\\']).bytes().map(fold)
}

/// Takes eight bytes at a time. It ignores the bit in which the cases of a letter differ.
fn name_hash(name: &str) -> u32 {
    let name = name.trim_start_matches(['/', '\\']);
    let name = if name.contains('\\') { Cow::Owned(name.replace('\\', "/")) } else { name.into() };
    let mix = |hash: u64, word: u64| {
        (hash.rotate_left(29) ^ (word | u64::from_le_bytes([0x20; 8]))).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    let last = match name.as_bytes().last_chunk() {
        Some(&last) => u64::from_le_bytes(last),
        None => name.bytes().fold(0, |word, byte| word << 8 | u64::from(byte)),
    };
    let words = name.as_bytes().as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    (words.chain([last]).fold(0, mix) >> 32) as u32
}
