//! The current revision of an object space, and the properties of its objects: [MS-ONESTORE] 2.1 and 2.6.

use std::collections::HashMap;
use std::rc::Rc;

use sieva_bytes::Cursor;
use sieva_charset::Charset;
use sieva_core::{Error, Result, Source, Uuid};

/// The most bytes that the properties of one object may have.
pub(crate) const MAX_PROPERTIES: usize = 16 << 20;
const MAX_NESTING: u32 = 16;
const FLAG_IS_SET: u32 = 1 << 31;

/// An extended GUID.
pub(crate) type Id = (Uuid, u32);

pub(crate) trait Store<'a> {
    /// The id of the section's own space.
    fn root(&self) -> Id;

    fn space(&self, id: Id) -> Result<Space<'a>>;

    /// Visits the objects of every revision of every space, a group at a time, in the same order for the same file.
    fn for_each_group(&self, visit: &mut dyn FnMut(Space<'a>) -> Result<()>) -> Result<()>;

    /// Whether the file ends before it should.
    fn is_cut_short(&self) -> bool;
}

#[derive(Default)]
pub(crate) struct Space<'a> {
    /// The root of the content.
    pub root: Option<Id>,
    pub objects: HashMap<Id, Object<'a>>,
}

impl<'a> Space<'a> {
    /// What `read` makes of the properties of an object that only says how things look, unless it is lost.
    pub fn look<T>(&self, id: Id, read: impl FnOnce(&Properties<'_>) -> T) -> Option<T> {
        const MAX_LOOK: usize = 16 << 10;
        let object = self.object(id).ok()?;
        let bytes = object.properties?.bytes(0, MAX_LOOK).ok()?;
        Some(read(&Properties::parse(&bytes, &object.references).ok()?))
    }

    pub fn object(&self, id: Id) -> Result<&Object<'a>> {
        self.objects.get(&id).ok_or_else(|| Error::damaged("an object is missing"))
    }
}

#[derive(Default)]
pub(crate) struct Object<'a> {
    /// Its JCID.
    pub kind: u32,
    pub properties: Option<Source<'a>>,
    pub references: References,
    pub file: Option<Source<'a>>,
}

/// How the compact ids in an object's properties become whole ones.
#[derive(Default)]
pub(crate) enum References {
    #[default]
    None,
    /// By the GUID that each names in a table.
    Table(Rc<HashMap<u32, Uuid>>),
    /// By their order: section 2.7.8.
    Listed { objects: Vec<Id>, spaces: Vec<Id> },
}

pub(crate) fn expand(compact: u32, table: &HashMap<u32, Uuid>) -> Id {
    (table.get(&(compact >> 8)).copied().unwrap_or_default(), compact & 0xFF)
}

enum Value<'a> {
    Flag(bool),
    Bytes(&'a [u8]),
    Ids(Vec<Id>),
}

pub(crate) struct Properties<'a>(Vec<(u32, Value<'a>)>);

impl<'a> Properties<'a> {
    /// Reads an `ObjectSpaceObjectPropSet`.
    pub fn parse(bytes: &'a [u8], references: &References) -> Result<Self> {
        const HAS_MORE_STREAMS: u32 = 1 << 30;
        const HAS_NO_SPACES: u32 = 1 << 31;
        let mut cursor = Cursor::new(bytes);
        let mut stream = |is_spaces: bool| -> Result<_> {
            let header = cursor.u32()?;
            let (compact, _) = cursor.take((header as usize & 0xFF_FFFF) * 4)?.as_chunks();
            let mut listed = match references {
                References::Listed { objects, spaces } => if is_spaces { spaces } else { objects }.iter(),
                _ => [].iter(),
            };
            let whole = |&compact| match (u32::from_le_bytes(compact), references) {
                (0, _) => None,
                (compact, References::Table(table)) => Some(expand(compact, table)),
                _ => Some(listed.next().copied().unwrap_or_default()),
            };
            Ok((header, Vec::from_iter(compact.iter().map(whole)).into_iter()))
        };
        let (header, objects) = stream(false)?;
        let (header, spaces) = if header & HAS_NO_SPACES == 0 { stream(true)? } else { Default::default() };
        if header & HAS_MORE_STREAMS != 0 {
            _ = stream(true)?;
        }
        Parser { cursor, objects, spaces }.set(0)
    }

    fn get(&self, id: u32) -> Option<&Value<'a>> {
        self.0.iter().find(|property| property.0 == id).map(|property| &property.1)
    }

    pub fn bytes(&self, id: u32) -> Option<&'a [u8]> {
        if let Value::Bytes(bytes) = self.get(id)? { Some(bytes) } else { None }
    }

    pub fn flag(&self, id: u32) -> bool {
        matches!(self.get(id), Some(Value::Flag(true)))
    }

    /// A property that is text in UTF-16, or an empty string.
    pub fn string(&self, id: u32) -> String {
        Charset::UTF_16LE.decode(self.bytes(id).unwrap_or_default()).trim_end_matches('\0').into()
    }

    /// The objects or spaces that a property refers to.
    pub fn ids(&self, id: u32) -> &[Id] {
        if let Some(Value::Ids(ids)) = self.get(id) { ids } else { &[] }
    }
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    objects: std::vec::IntoIter<Option<Id>>,
    spaces: std::vec::IntoIter<Option<Id>>,
}

/// The types of property: section 2.6.6.
mod kind {
    pub const NO_DATA: u32 = 0x1;
    pub const FLAG: u32 = 0x2;
    pub const ONE_BYTE: u32 = 0x3;
    pub const EIGHT_BYTES: u32 = 0x6;
    pub const COUNTED_BYTES: u32 = 0x7;
    pub const OBJECT: u32 = 0x8;
    pub const OBJECTS: u32 = 0x9;
    pub const SPACE: u32 = 0xA;
    pub const SPACES: u32 = 0xB;
    pub const CONTEXT: u32 = 0xC;
    pub const CONTEXTS: u32 = 0xD;
    pub const SETS: u32 = 0x10;
    pub const SET: u32 = 0x11;
}

impl<'a> Parser<'a> {
    /// Section 2.6.7. Nested sets are read only for the bytes and references that they use up.
    fn set(&mut self, depth: u32) -> Result<Properties<'a>> {
        let count = self.cursor.u16()?;
        let (mut ids, mut properties) = (Cursor::new(self.cursor.take(usize::from(count) * 4)?), Vec::new());
        while let Ok(id) = ids.u32() {
            let kind = id >> 26 & 0x1F;
            let is_array = matches!(kind, kind::OBJECTS | kind::SPACES | kind::CONTEXTS | kind::SETS);
            let count = if is_array { self.cursor.u32()? as usize } else { 1 };
            let value = match kind {
                // A flag has its value in the top bit of its id.
                kind::FLAG => {
                    properties.push((id & !FLAG_IS_SET, Value::Flag(id & FLAG_IS_SET != 0)));
                    continue;
                }
                kind::NO_DATA | kind::CONTEXT | kind::CONTEXTS => continue,
                kind::ONE_BYTE..=kind::EIGHT_BYTES => Value::Bytes(self.cursor.take(1 << (kind - kind::ONE_BYTE))?),
                kind::COUNTED_BYTES => Value::Bytes(self.cursor.counted(1)?),
                kind::OBJECT | kind::OBJECTS => Value::Ids(self.objects.by_ref().take(count).flatten().collect()),
                kind::SPACE | kind::SPACES => Value::Ids(self.spaces.by_ref().take(count).flatten().collect()),
                kind::SETS | kind::SET if depth < MAX_NESTING => {
                    self.cursor.skip(if kind == kind::SETS && count > 0 { 4 } else { 0 })?;
                    (0..count).try_for_each(|_| self.set(depth + 1).map(drop))?;
                    continue;
                }
                _ => return Err(Error::damaged("an object's properties are malformed")),
            };
            properties.push((id, value));
        }
        Ok(Properties(properties))
    }
}

pub(crate) fn encrypted() -> Error {
    Error::encrypted("the section is protected by a password, and such sections are not opened")
}
