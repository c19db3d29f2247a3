//! The encoding that OneDrive and SharePoint hand out, as a package of data elements: [MS-ONESTORE] 2.7 and 2.8, on
//! [MS-FSSHTTPB] 2.2.1.

use std::collections::{HashMap, HashSet};

use sieva_bytes::{Cursor, Window};
use sieva_core::{Context, Error, Input, Result, Source, Uuid, uuid};

use crate::space::{Id, MAX_PROPERTIES, References, Space, Store, encrypted};

const STORE: Uuid = uuid!("84DEFAB9-AAA3-4A0D-A3A8-520C77AC7073");
const DEFAULT_CONTEXT: Id = (STORE, 1);
const DATA_ROOT: Id = (STORE, 2);
const ROOTS: Uuid = uuid!("4A3717F8-1C14-49E7-9526-81D942DE1741");
const CONTENT_ROOT: Id = (ROOTS, 1);
const ENCRYPTION_ROOT: Id = (ROOTS, 3);

/// The kinds of stream object.
const ELEMENT: u32 = 0x01;
const BLOB: u32 = 0x02;
const EXCLUDED_DATA: u32 = 0x03;
const BLOB_DECLARATION: u32 = 0x05;
const STORE_ROOT: u32 = 0x07;
const REVISION_ROOT: u32 = 0x0A;
const CURRENT_REVISION: u32 = 0x0B;
const CELL_MAPPING: u32 = 0x0E;
const OBJECT_DATA: u32 = 0x16;
const DECLARATION: u32 = 0x18;
const GROUP_REFERENCE: u32 = 0x19;
const REVISION: u32 = 0x1A;
const BLOB_REFERENCE: u32 = 0x1C;
const DECLARATIONS: u32 = 0x1D;
const PACKAGE: u32 = 0x15;

/// The partitions of an object.
const PROPERTIES: u64 = 1;
const KIND: u64 = 4;

#[derive(Default)]
struct Revision {
    base: Id,
    root: Option<Id>,
    groups: Vec<Id>,
    is_encrypted: bool,
}

/// The elements of a package. All maps but `spaces` and `revisions` are by the id of an element.
#[derive(Default)]
struct Index<'a> {
    root: Option<Id>,
    /// The element that names the current revision of each space.
    spaces: HashMap<Id, Id>,
    current: HashMap<Id, Id>,
    revisions: HashMap<Id, Revision>,
    groups: HashMap<Id, Source<'a>>,
    blobs: HashMap<Id, Source<'a>>,
}

pub(crate) struct Packaged<'a> {
    index: Index<'a>,
    context: &'a Context<'a>,
    is_cut_short: bool,
}

impl<'a> Packaged<'a> {
    pub fn open(input: &Input<'a>) -> Result<Self> {
        let mut index = Index::default();
        match index.read(Objects::new(input.source.skip(68))) {
            Err(error) if error.is_fatal() || index.root.is_none() => Err(error),
            read => Ok(Self { index, context: input.context, is_cut_short: read.is_err() }),
        }
    }

    /// Adds the partitions of objects that are not `known` from a later revision.
    fn add_group(
        &self,
        group: Source<'a>,
        space_id: Id,
        known: &mut HashSet<(Id, u64)>,
        space: &mut Space<'a>,
    ) -> Result<()> {
        let (mut objects, mut declared, mut next) = (Objects::new(group), Vec::new(), 0);
        while let Some((kind, data)) = objects.next(ELEMENT)? {
            let bytes = data.bytes(0, MAX_PROPERTIES)?;
            self.context.charge(bytes.len() as u64 + 2)?;
            let fields = &mut Cursor::new(&bytes);
            if matches!(kind, DECLARATION | BLOB_DECLARATION) {
                let (object, _blob) = (id(fields)?, (kind == BLOB_DECLARATION).then(|| id(fields)).transpose()?);
                declared.push((object, number(fields)?));
            } else if matches!(kind, OBJECT_DATA | BLOB_REFERENCE | EXCLUDED_DATA) {
                let &(object, partition) = declared.get(next).ok_or_else(malformed)?;
                next += 1;
                if kind == EXCLUDED_DATA || !known.insert((object, partition)) {
                    continue;
                }
                let objects = (0..number(fields)?).map(|_| id(fields)).collect::<Result<_>>()?;
                let cells =
                    (0..number(fields)?).map(|_| id(fields).and_then(|_| id(fields))).collect::<Result<Vec<_>>>()?;
                let object = space.objects.entry(object).or_default();
                if kind == BLOB_REFERENCE {
                    object.file = self.index.blobs.get(&id(fields)?).copied();
                    continue;
                }
                let len = number(fields)?;
                if partition == KIND {
                    object.kind = fields.u32()?;
                } else if partition == PROPERTIES {
                    object.properties = Some(data.range((bytes.len() - fields.len()) as u64, len));
                    // A cell of this same space is a context, not a space.
                    let spaces = cells.into_iter().filter(|&space| space != space_id).collect();
                    object.references = References::Listed { objects, spaces };
                }
            }
        }
        Ok(())
    }
}

impl<'a> Index<'a> {
    fn read(&mut self, mut objects: Objects<'a>) -> Result<()> {
        let (mut element, mut revision) = (Id::default(), Id::default());
        while let Some((kind, data)) = objects.next(PACKAGE)? {
            if matches!(kind, OBJECT_DATA | DECLARATION) {
                continue;
            }
            let bytes = data.bytes(0, 128)?;
            let fields = &mut Cursor::new(&bytes);
            match kind {
                ELEMENT => element = id(fields)?,
                STORE_ROOT | CELL_MAPPING => match (kind, id(fields)?, id(fields)?, id(fields)?) {
                    (STORE_ROOT, DATA_ROOT, _, space) => self.root = Some(space),
                    (CELL_MAPPING, DEFAULT_CONTEXT, space, manifest) => _ = self.spaces.insert(space, manifest),
                    _ => {}
                },
                CURRENT_REVISION => _ = self.current.insert(element, id(fields)?),
                REVISION => {
                    revision = id(fields)?;
                    self.revisions.insert(revision, Revision { base: id(fields)?, ..Revision::default() });
                }
                REVISION_ROOT => match (id(fields)?, self.revisions.entry(revision).or_default()) {
                    (CONTENT_ROOT, revision) => revision.root = Some(id(fields)?),
                    (ENCRYPTION_ROOT, revision) => revision.is_encrypted = true,
                    _ => {}
                },
                GROUP_REFERENCE => self.revisions.entry(revision).or_default().groups.push(id(fields)?),
                DECLARATIONS => _ = self.groups.insert(element, objects.rest()),
                BLOB => {
                    let len = number(fields)?;
                    self.blobs.insert(element, data.range((bytes.len() - fields.len()) as u64, len));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl<'a> Store<'a> for Packaged<'a> {
    fn root(&self) -> Id {
        self.index.root.unwrap_or_default()
    }

    fn space(&self, id: Id) -> Result<Space<'a>> {
        let index = &self.index;
        let mut next = *index.spaces.get(&id).and_then(|manifest| index.current.get(manifest)).ok_or_else(malformed)?;
        let (mut space, mut known, mut seen) = (Space::default(), HashSet::new(), HashSet::new());
        while let Some(revision) = index.revisions.get(&next).filter(|_| seen.insert(next)) {
            self.context.charge(64)?;
            if revision.is_encrypted {
                return Err(encrypted());
            }
            space.root = space.root.or(revision.root);
            for group in &revision.groups {
                self.add_group(*index.groups.get(group).ok_or_else(malformed)?, id, &mut known, &mut space)?;
            }
            next = revision.base;
        }
        Ok(space)
    }

    fn for_each_group(&self, visit: &mut dyn FnMut(Space<'a>) -> Result<()>) -> Result<()> {
        // Each runs to the end of the file, so the longest is the first.
        let mut groups = Vec::from_iter(self.index.groups.values().copied());
        groups.sort_unstable_by_key(|group| std::cmp::Reverse(group.len()));
        for group in groups {
            let mut objects = Space::default();
            self.add_group(group, Id::default(), &mut HashSet::new(), &mut objects)?;
            visit(objects)?;
        }
        Ok(())
    }

    fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }
}

/// Stream objects one after another, whatever their nesting.
struct Objects<'a> {
    window: Window<'a>,
    offset: u64,
}

impl<'a> Objects<'a> {
    fn new(source: Source<'a>) -> Self {
        Self { window: Window::new(source), offset: 0 }
    }

    fn rest(&self) -> Source<'a> {
        self.window.source().skip(self.offset)
    }

    /// The kind and the data of the next object that starts, unless one of kind `until` ends first.
    fn next(&mut self, until: u32) -> Result<Option<(u32, Source<'a>)>> {
        loop {
            let bytes = self.window.get(self.offset, 13)?;
            let mut cursor = Cursor::new(bytes);
            let (kind, len) = match bytes.first().ok_or_else(malformed)? & 3 {
                0 => cursor.u16().map(|header| (u32::from(header >> 3 & 0x3F), Some(u64::from(header >> 9))))?,
                1 => (u32::from(cursor.u8()? >> 2), None),
                2 => match cursor.u32()? {
                    header if header >> 17 == 0x7FFF => (header >> 3 & 0x3FFF, Some(number(&mut cursor)?)),
                    header => (header >> 3 & 0x3FFF, Some(u64::from(header >> 17))),
                },
                _ => (u32::from(cursor.u16()? >> 2), None),
            };
            self.offset += (bytes.len() - cursor.len()) as u64;
            match len {
                Some(len) if len > self.rest().len() || kind == 0 => return Err(malformed()),
                Some(len) => {
                    let data = self.rest().range(0, len);
                    self.offset += len;
                    return Ok(Some((kind, data)));
                }
                None if kind == until => return Ok(None),
                None => {}
            }
        }
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// A compact unsigned integer, whose lowest set bit gives its length.
fn number(fields: &mut Cursor<'_>) -> Result<u64> {
    match fields.clone().u8()?.trailing_zeros() as usize {
        8 => fields.u8().map(u64::from),
        7 => fields.skip(1)?.u64(),
        zeros => Ok(little_endian(fields.take(zeros + 1)?) >> (zeros + 1)),
    }
}

/// An extended GUID, whose lowest set bit gives the length of its number.
fn id(fields: &mut Cursor<'_>) -> Result<Id> {
    let (len, shift) = match fields.clone().u8()?.trailing_zeros() {
        8 => return fields.skip(1).map(|_| Id::default()),
        2 => (1, 3),
        5 => (2, 6),
        6 => (3, 7),
        7 => (5, 8),
        _ => return Err(malformed()),
    };
    let number = little_endian(fields.take(len)?) >> shift;
    Ok((fields.guid()?, number as u32))
}

fn malformed() -> Error {
    Error::damaged("the section's package is malformed or cut short")
}
