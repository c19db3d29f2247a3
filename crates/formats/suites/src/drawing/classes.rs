//! What the type of an object means for its text. Types from 500 on are a drawing's own, and it lists them as classes:
//! chapter 10 and section 20.3 of the specification.

use std::collections::BTreeMap;

use sieva_core::{Result, Source};

use super::bits::Bits;
use super::objects::Fields;
use super::{Drawing, Release};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Text,
    Attribute,
    AttributeDefinition,
    Paragraphs,
    Tolerance,
    Leader,
    /// An OLE object.
    Embedded,
    /// An entity whose fields we do not know. It may carry a picture of itself for programs such as ours.
    Foreign,
    /// An entity without text of its own. Tables and dimensions are such, since blocks draw them.
    Shape,
    /// A list of DXF's pairs.
    Record,
    /// Any other object that is not drawn.
    Other,
}

/// The ends of the names of the classes of entities that have no text of their own.
const SHAPES: [&str; 22] = [
    "ACAD_TABLE",
    "ACTIONENTITY",
    "CAMERA",
    "DIMENSION",
    "GRIPENTITY",
    "HATCH",
    "HELIX",
    "IMAGE",
    "LIGHT",
    "LWPLINE",
    "MESH",
    "MPOLYGON",
    "PARAMETERENTITY",
    "POINTCLOUD",
    "POINTCLOUDEX",
    "POLYLINE",
    "REFERENCE",
    "SECTIONOBJECT",
    "SURFACE",
    "UNDERLAY",
    "VIEWPORT",
    "WIPEOUT",
];

#[derive(Default)]
pub(super) struct Classes(BTreeMap<u16, Kind>);

impl Classes {
    pub(super) fn read(&mut self, section: Source<'_>, drawing: Drawing) -> Result<()> {
        const SENTINEL: u64 = 16;
        const LONGEST_SECTION: usize = 4 << 20;
        const IS_ENTITY: u16 = 0x1F2;
        /// No class is shorter, so fewer bits are padding.
        const SHORTEST_CLASS: u64 = 16;
        let bytes = section.bytes(SENTINEL, LONGEST_SECTION)?;
        let mut data = Bits::new(&bytes);
        let mut end = 32 + 8 * u64::from(data.raw_long()?);
        let mut strings = Bits::default();
        if drawing.release >= Release::R2007 {
            // Some updates of the later releases add the upper half of the size. The size in bits is never 0.
            if data.clone().raw_long()? == 0 {
                data.skip(32)?;
            }
            end = data.position + u64::from(data.raw_long()?);
            strings = data.strings_before(end)?;
            end = strings.position;
        }
        if drawing.release >= Release::R2004 {
            let _highest_type = data.short()?;
            data.skip(8 + 8 + 1)?;
        }

        let mut fields = Fields { data, strings, drawing };
        while fields.data.position + SHORTEST_CLASS <= end {
            let (number, _proxy_flags) = (fields.data.short()?, fields.data.short()?);
            let (_program, _class, name) = (fields.string()?, fields.string()?, fields.string()?);
            let is_entity = fields.data.skip(1)?.short()? == IS_ENTITY;
            if drawing.release >= Release::R2004 {
                // The count of its objects, its versions, and two more.
                for _ in 0..5 {
                    fields.data.long()?;
                }
            }
            let kind = match &*name {
                "XRECORD" => Kind::Record,
                "OLE2FRAME" => Kind::Embedded,
                "MULTILEADER" => Kind::Leader,
                _ if SHAPES.iter().any(|end| name.ends_with(end)) => Kind::Shape,
                _ if is_entity => Kind::Foreign,
                _ => Kind::Other,
            };
            self.0.insert(number, kind);
        }
        Ok(())
    }

    pub(super) fn kind(&self, number: u16) -> Kind {
        match number {
            1 => Kind::Text,
            2 => Kind::Attribute,
            3 => Kind::AttributeDefinition,
            44 => Kind::Paragraphs,
            46 => Kind::Tolerance,
            43 | 74 => Kind::Embedded,
            79 => Kind::Record,
            498 => Kind::Foreign,
            _ => self.0.get(&number).copied().unwrap_or(Kind::Other),
        }
    }
}
