//! The shapes of a slide, in reading order: [MS-PPT] 2.7 and [MS-ODRAW] 2.2.

use sieva_core::Role;
use sieva_ole::Cursor;
use sieva_ole::office_art::{self, Properties};

use super::record::{Record, Records, kind};
use super::text::Text;

/// How deeply groups may be nested.
pub(super) const MAX_DEPTH: u32 = 100;

/// A shape that holds something to read.
#[derive(Default)]
pub(super) struct Shape<'a> {
    pub(super) top: i32,
    pub(super) left: i32,
    pub(super) hidden: bool,
    pub(super) placeholder: Option<Placeholder>,
    pub(super) text: Option<Text<'a>>,
    pub(super) word_art: Option<String>,
    pub(super) object_id: Option<u32>,
    /// The members of a group, or the cells of a table.
    pub(super) members: Vec<Shape<'a>>,
    pub(super) is_table: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Placeholder {
    /// A date, a header or a footer.
    Margin(Role),
    SlideNumber,
    Content,
}

/// The shapes of a drawing. They take from `outline` the texts that they refer to.
pub(super) fn shapes<'a>(drawing: Record<'a>, outline: &mut [Option<Text<'a>>]) -> Vec<Shape<'a>> {
    let groups = drawing.children().of_kind(kind::SHAPE_TREE).flat_map(|tree| tree.children().of_kind(kind::GROUP));
    groups.flat_map(|group| Shape::group(group.children(), outline, MAX_DEPTH).members).collect()
}

/// Most shapes of a drawing are bare lines and outlines.
fn may_have_content(shape: Record<'_>) -> bool {
    shape.children().any(|record| match record.header.kind {
        kind::TEXT_BOX | kind::CLIENT_DATA => true,
        office_art::PROPERTIES => Properties::new(record.header, record.body).word_art().is_some(),
        _ => false,
    })
}

impl<'a> Shape<'a> {
    fn group(records: Records<'a>, outline: &mut [Option<Text<'a>>], depth: u32) -> Self {
        let (mut group, mut members) = (Self::default(), Vec::new());
        for (index, record) in records.enumerate() {
            let member = match record.header.kind {
                kind::GROUP if depth > 0 => Self::group(record.children(), outline, depth - 1),
                office_art::SHAPE_CONTAINER if index == 0 && record.children().first(kind::GROUP_FRAME).is_some() => {
                    group = Self::single(record.children(), outline);
                    continue;
                }
                office_art::SHAPE_CONTAINER if may_have_content(record) => Self::single(record.children(), outline),
                _ => continue,
            };
            if member.text.as_ref().is_some_and(|text| group.is_table || !text.is_empty())
                || member.word_art.is_some()
                || member.object_id.is_some()
                || !member.members.is_empty()
            {
                members.push(member);
            }
        }
        // Shapes are stored from back to front, which says little about how they are read.
        members.sort_by_key(|shape| {
            let rank = match (shape.placeholder, &shape.text) {
                (Some(Placeholder::Margin(_)), _) => 2,
                (_, Some(text)) if text.is_title() && !group.is_table => 0,
                _ => 1,
            };
            (rank, shape.top, shape.left)
        });
        Self { members, ..group }
    }

    fn single(records: Records<'a>, outline: &mut [Option<Text<'a>>]) -> Self {
        const TABLE_PROPERTIES: u16 = 0x39F;
        let (mut shape, mut numberings) = (Self::default(), None);
        for record in records {
            match record.header.kind {
                office_art::PROPERTIES | kind::TERTIARY_PROPERTIES => {
                    let properties = Properties::new(record.header, record.body);
                    shape.hidden |= properties.is_hidden();
                    shape.word_art = shape.word_art.or(properties.word_art());
                    shape.is_table |= properties.get(TABLE_PROPERTIES).is_some_and(|(flags, _)| flags & 1 != 0);
                }
                kind::ANCHOR if record.body.len() == 8 => {
                    [shape.top, shape.left] = [0, 2].map(|at| Cursor::at(record.body, at).i16().unwrap_or(0).into());
                }
                kind::ANCHOR => [shape.top, shape.left] = [0, 4].map(|at| record.number(at) as i32),
                kind::CHILD_ANCHOR => [shape.left, shape.top] = [0, 4].map(|at| record.number(at) as i32),
                kind::CLIENT_DATA => {
                    record.children().for_each(|data| shape.read_client_data(data));
                    numberings = record.children().added(kind::NUMBERINGS).next();
                }
                kind::TEXT_BOX => {
                    shape.text = match record.children().first(kind::OUTLINE_REFERENCE) {
                        Some(reference) => outline.get_mut(reference.number(0) as usize).and_then(Option::take),
                        None => Text::next(&mut record.children()),
                    };
                }
                _ => {}
            }
        }
        if let (Some(text), Some(numberings)) = (&mut shape.text, numberings) {
            text.numberings = numberings.body;
        }
        shape
    }

    fn read_client_data(&mut self, record: Record<'_>) {
        let placeholder = match record.header.kind {
            kind::OBJECT_REFERENCE => return self.object_id = Some(record.number(0)),
            kind::PLACEHOLDER => record.body.get(4),
            kind::MARGIN_PLACEHOLDER => record.body.first(),
            _ => return,
        };
        self.placeholder = Some(match placeholder {
            Some(7 | 9) => Placeholder::Margin(Role::Footer),
            Some(8) => Placeholder::SlideNumber,
            Some(10) => Placeholder::Margin(Role::Header),
            _ => Placeholder::Content,
        });
    }
}
