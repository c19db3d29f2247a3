//! A part that is interleaved with others, as the members `name/[0].piece` to `name/[n].last.piece`.

use std::io::{self, Read};

use sieva_core::Error;
use sieva_zip::{Archive, Entry, Member};

use crate::package::find;

pub(crate) struct Pieces<'a> {
    archive: &'a Archive<'a>,
    name: String,
    current: Option<Member<'a>>,
    /// The number of the next piece, unless the current one is the last.
    next: Option<u32>,
}

impl<'a> Pieces<'a> {
    pub(crate) fn open(archive: &'a Archive<'a>, name: &str) -> Option<Self> {
        piece(archive, name, 0).map(|_| Self { archive, name: name.into(), current: None, next: Some(0) })
    }
}

/// A piece, and whether it is the last.
fn piece(archive: &Archive<'_>, name: &str, number: u32) -> Option<(Entry, bool)> {
    let named = |suffix| find(archive, &format!("{name}/[{number}].{suffix}"));
    named("piece").map(|entry| (entry, false)).or_else(|| named("last.piece").map(|entry| (entry, true)))
}

impl Read for Pieces<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_mut().map_or(Ok(0), |member| member.read(output))?;
            let Some(number) = self.next.filter(|_| count == 0 && !output.is_empty()) else { return Ok(count) };
            let found = piece(self.archive, &self.name, number);
            let (entry, is_last) = found.ok_or_else(|| Error::damaged("a piece of the part is missing"))?;
            (self.current, self.next) = (Some(self.archive.read(&entry)?), (!is_last).then_some(number + 1));
        }
    }
}
