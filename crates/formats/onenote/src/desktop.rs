//! The encoding that OneNote writes to disk, as lists of file nodes: [MS-ONESTORE] 2.3 to 2.5.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use sieva_bytes::Cursor;
use sieva_charset::Charset;
use sieva_core::{Context, Error, Input, Result, Source, Uuid};

use crate::space::{Id, Object, References, Space, Store, encrypted, expand};

const FRAGMENT_MAGIC: u64 = 0xA456_7AB1_F5F7_F4C4;
const MAX_FRAGMENT: usize = 16 << 20;
/// The role of the current revision, and of the root of its content.
const DEFAULT_ROLE: u32 = 1;

/// The kinds of file node: section 2.4.3.
const ROOT_SPACE: u32 = 0x004;
const SPACE_LIST: u32 = 0x008;
const REVISION_LIST: u32 = 0x010;
const EARLY_REVISION: u32 = 0x01B;
const REVISION: u32 = 0x01E;
const REVISION_IN_CONTEXT: u32 = 0x01F;
const TABLE_START: u32 = 0x022;
const TABLE_ENTRY: u32 = 0x024;
const ROOT_OBJECT: u32 = 0x05A;
const REVISION_ROLE: u32 = 0x05C;
const FILE_OBJECT: u32 = 0x072;
const LARGE_FILE_OBJECT: u32 = 0x073;
const ENCRYPTION_KEY: u32 = 0x07C;
const FILE_LIST: u32 = 0x090;
const FILE: u32 = 0x094;
const OBJECT_GROUP: u32 = 0x0B0;
const DECLARATIONS: [u32; 4] = [0x0A4, 0x0A5, 0x0C4, 0x0C5];
const END_OF_FRAGMENT: u32 = 0x0FF;

pub(crate) struct Desktop<'a> {
    lists: Lists<'a>,
    root: Id,
    spaces: HashMap<Id, Source<'a>>,
    files: HashMap<Uuid, Source<'a>>,
}

#[derive(Default)]
struct Revision<'a> {
    base: Id,
    root: Option<Id>,
    groups: Vec<Source<'a>>,
}

impl<'a> Desktop<'a> {
    pub fn open(input: &Input<'a>) -> Result<Self> {
        let header = input.source.array::<204>(0)?;
        let mut lists = Lists { source: input.source, context: input.context, committed: HashMap::new() };
        lists.committed = lists.read_log(&header).unwrap_or_default();
        let (mut root, mut spaces, mut files) = (None, HashMap::new(), HashMap::new());
        lists.for_each_node(lists.reference(&mut Cursor::at(&header, 172))?, |kind, target, fields| {
            match kind {
                ROOT_SPACE => root = Some(id(fields)?),
                SPACE_LIST => _ = spaces.insert(id(fields)?, target),
                FILE_LIST => {
                    let listed = lists.for_each_node(target, |kind, stored, fields| {
                        if let (FILE, Ok(len)) = (kind, stored.array(16)) {
                            files.insert(fields.guid()?, stored.range(36, u64::from_le_bytes(len)));
                        }
                        Ok(())
                    });
                    // A file that is lost is reported where a page asks for it.
                    listed.or_else(|error| if error.is_fatal() { Err(error) } else { Ok(()) })?;
                }
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { lists, root: root.ok_or_else(malformed)?, spaces, files })
    }

    /// The last list of a space's revisions, which has replaced any before it.
    fn revision_list(&self, space: Id) -> Result<Source<'a>> {
        let mut list = None;
        self.lists.for_each_node(*self.spaces.get(&space).ok_or_else(malformed)?, |kind, target, _| {
            if kind == REVISION_LIST {
                list = Some(target);
            }
            Ok(())
        })?;
        list.ok_or_else(malformed)
    }

    /// The revisions of a space, and which is current.
    fn revisions(&self, space: Id) -> Result<(HashMap<Id, Revision<'a>>, Id)> {
        let (mut revisions, mut open, mut current) = (HashMap::<_, Revision<'_>>::new(), Id::default(), None);
        self.lists.for_each_node(self.revision_list(space)?, |kind, target, fields| {
            match kind {
                REVISION | REVISION_IN_CONTEXT => {
                    open = id(fields)?;
                    revisions.insert(open, Revision { base: id(fields)?, ..Revision::default() });
                    current = if kind == REVISION && fields.u32()? == DEFAULT_ROLE { Some(open) } else { current };
                }
                REVISION_ROLE | ROOT_OBJECT => match (id(fields)?, fields.u32()?) {
                    (revision, DEFAULT_ROLE) if kind == REVISION_ROLE => current = Some(revision),
                    (root, DEFAULT_ROLE) => revisions.entry(open).or_default().root = Some(root),
                    _ => {}
                },
                OBJECT_GROUP => revisions.entry(open).or_default().groups.push(target),
                ENCRYPTION_KEY => return Err(encrypted()),
                EARLY_REVISION => return Err(Error::unsupported("the section is in the format of OneNote 2007")),
                _ => {}
            }
            Ok(())
        })?;
        Ok((revisions, current.ok_or_else(malformed)?))
    }

    /// Adds the objects of a group that no later one has replaced.
    fn add_group(&self, group: Source<'a>, space: &mut Space<'a>) -> Result<()> {
        let mut table = Rc::new(HashMap::new());
        self.lists.for_each_node(group, |kind, target, fields| {
            match kind {
                TABLE_START => table = Rc::default(),
                // Entries come before the objects that share the table.
                TABLE_ENTRY => _ = Rc::get_mut(&mut table).ok_or_else(malformed)?.insert(fields.u32()?, fields.guid()?),
                FILE_OBJECT | LARGE_FILE_OBJECT => {
                    let (id, object_kind) = (expand(fields.u32()?, &table), fields.u32()?);
                    let name =
                        Charset::UTF_16LE.decode(fields.skip(if kind == FILE_OBJECT { 1 } else { 4 })?.counted(2)?);
                    let guid = name.strip_prefix("<ifndf>").and_then(|guid| Uuid::try_parse(guid).ok());
                    let file = guid.and_then(|guid| self.files.get(&guid).copied());
                    space.objects.entry(id).or_insert(Object { kind: object_kind, file, ..Object::default() });
                }
                _ if DECLARATIONS.contains(&kind) => {
                    let (id, kind, references) =
                        (expand(fields.u32()?, &table), fields.u32()?, References::Table(table.clone()));
                    space.objects.entry(id).or_insert(Object {
                        kind,
                        properties: Some(target),
                        references,
                        file: None,
                    });
                }
                _ => {}
            }
            Ok(())
        })
    }
}

impl<'a> Store<'a> for Desktop<'a> {
    fn root(&self) -> Id {
        self.root
    }

    fn space(&self, id: Id) -> Result<Space<'a>> {
        let ((mut revisions, mut next), mut space) = (self.revisions(id)?, Space::default());
        while let Some(revision) = revisions.remove(&next) {
            space.root = space.root.or(revision.root);
            revision.groups.iter().rev().try_for_each(|&group| self.add_group(group, &mut space))?;
            next = revision.base;
        }
        Ok(space)
    }

    fn for_each_group(&self, visit: &mut dyn FnMut(Space<'a>) -> Result<()>) -> Result<()> {
        let mut spaces = Vec::from_iter(self.spaces.keys().copied());
        spaces.sort_unstable();
        for space in spaces {
            self.lists.for_each_node(self.revision_list(space)?, |kind, group, _| {
                if kind != OBJECT_GROUP {
                    return Ok(());
                }
                let mut objects = Space::default();
                self.add_group(group, &mut objects)?;
                visit(objects)
            })?;
        }
        Ok(())
    }

    fn is_cut_short(&self) -> bool {
        self.lists.source.array(196).is_ok_and(|expected| self.lists.source.len() < u64::from_le_bytes(expected))
    }
}

struct Lists<'a> {
    source: Source<'a>,
    context: &'a Context<'a>,
    /// How many nodes of each list belong to transactions that were completed.
    committed: HashMap<u32, u32>,
}

impl<'a> Lists<'a> {
    /// A `FileChunkReference64x32`.
    fn reference(&self, cursor: &mut Cursor<'_>) -> Result<Source<'a>> {
        Ok(self.source.range(cursor.u64()?, cursor.u32()?.into()))
    }

    /// Section 2.3.3.
    fn read_log(&self, header: &[u8]) -> Result<HashMap<u32, u32>> {
        const END_OF_TRANSACTION: u32 = 1;
        let (mut left, mut committed) = (Cursor::at(header, 96).u32()?, HashMap::new());
        let (mut fragment, mut room) = (self.reference(&mut Cursor::at(header, 160))?, self.source.len());
        while left > 0 {
            room = room.checked_sub(fragment.len()).ok_or_else(malformed)?;
            let bytes = fragment.bytes(0, MAX_FRAGMENT)?;
            let mut cursor = Cursor::new(&bytes);
            while left > 0 && cursor.len() >= 20 {
                match (cursor.u32()?, cursor.u32()?) {
                    (END_OF_TRANSACTION, _) => left -= 1,
                    (list, count) => _ = committed.insert(list, count),
                }
            }
            fragment = self.reference(&mut cursor)?;
        }
        Ok(committed)
    }

    /// Visits the nodes of a list: the kind of each, what it refers to, and its other fields.
    fn for_each_node(
        &self,
        mut fragment: Source<'a>,
        mut visit: impl FnMut(u32, Source<'a>, &mut Cursor<'_>) -> Result<()>,
    ) -> Result<()> {
        let (mut count, mut seen) = (0, HashSet::new());
        loop {
            let bytes = fragment.bytes(0, MAX_FRAGMENT)?;
            self.context.charge(bytes.len() as u64)?;
            let (nodes, footer) = bytes.split_at(bytes.len().saturating_sub(20));
            let mut nodes = Cursor::new(nodes);
            let (magic, list, sequence) = (nodes.u64()?, nodes.u32()?, nodes.u32()?);
            if magic != FRAGMENT_MAGIC || !seen.insert(sequence) {
                return Err(malformed());
            }
            let committed = self.committed.get(&list).copied();
            while Some(count) != committed
                && let Some(header) = nodes.u32().ok().filter(|header| !matches!(header & 0x3FF, 0 | END_OF_FRAGMENT))
            {
                let mut fields = Cursor::new(nodes.take((header as usize >> 10 & 0x1FFF).saturating_sub(4))?);
                visit(header & 0x3FF, self.target(header, &mut fields)?, &mut fields)?;
                count += 1;
            }
            fragment = self.reference(&mut Cursor::new(footer))?;
            match committed {
                Some(committed) if count == committed => return Ok(()),
                None if fragment.is_empty() => return Ok(()),
                _ => {}
            }
        }
    }

    /// A `FileNodeChunkReference`, if the node has one: section 2.2.4.2.
    fn target(&self, header: u32, fields: &mut Cursor<'_>) -> Result<Source<'a>> {
        if header >> 27 & 0xF == 0 {
            return Ok(self.source.range(0, 0));
        }
        let offset = match header >> 23 & 3 {
            0 => fields.u64()?,
            1 => fields.u32()?.into(),
            2 => u64::from(fields.u16()?) * 8,
            _ => u64::from(fields.u32()?) * 8,
        };
        let len = match header >> 25 & 3 {
            0 => fields.u32()?.into(),
            1 => fields.u64()?,
            2 => u64::from(fields.u8()?) * 8,
            _ => u64::from(fields.u16()?) * 8,
        };
        Ok(self.source.range(offset, len))
    }
}

fn id(fields: &mut Cursor<'_>) -> Result<Id> {
    Ok((fields.guid()?, fields.u32()?))
}

fn malformed() -> Error {
    Error::damaged("a list of the section's contents is malformed")
}
