//! The presentations of PowerPoint [95](ninety_five), and of [3 and 4](four). Each reader turns one page at a time into
//! shapes, which are written here by the rules of the later versions.

pub(super) mod four;
pub(super) mod ninety_five;
mod text;

use std::collections::{BTreeMap, BTreeSet};

use sieva_core::{Block, Bounds, Picture, Result, Role, Sink, Source, Visibility};
use sieva_flow::{Place, Rank, arrange, share_of};
use sieva_ole::Entry;

use super::document::Margins;
use super::text::write_paragraphs;
use text::Text;

/// What is made of a page's bytes takes up to this many times their room.
const GROWTH: u64 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Slide(u32),
    Notes,
    Master,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Purpose {
    #[default]
    Content,
    Title,
    /// What a master shows in place of a slide's own text.
    Prompt,
    /// A date, a header or a footer.
    Margin(Role),
}

/// A shape that holds something to read.
#[derive(Default)]
struct Shape {
    bounds: Option<Bounds>,
    purpose: Purpose,
    text: Option<Text>,
    /// The id of its picture.
    picture: Option<u32>,
    /// The name of its object's storage.
    object: Option<String>,
    /// The members of a group.
    members: Vec<Shape>,
}

impl Shape {
    fn has_content(&self) -> bool {
        self.text.is_some() || self.picture.is_some() || self.object.is_some() || !self.members.is_empty()
    }

    fn put_in_order(shapes: &mut [Self]) {
        arrange(shapes, |shape| {
            let rank = match shape.purpose {
                Purpose::Title => Rank::Title,
                Purpose::Margin(_) => Rank::Footer,
                _ => Rank::Content,
            };
            Place { rank, bounds: shape.bounds }
        });
    }
}

/// The bytes of a picture, which lack the header that some formats have in a file.
#[derive(Clone, Copy)]
enum Image<'a> {
    Metafile(Source<'a>),
    Bitmap(Source<'a>),
    QuickDraw(Source<'a>),
}

struct Writer<'a, 'f> {
    /// The width and height of a slide, in points.
    size: [f32; 2],
    /// The pictures by id, and whether a slide has shown each.
    pictures: BTreeMap<u32, (Image<'a>, bool)>,
    /// The objects that have not been given yet, by name.
    objects: BTreeMap<String, Entry<'a, 'f>>,
    /// The headers, footers and texts of masters so far, since pages repeat them.
    given: BTreeSet<Vec<u8>>,
}

impl<'a, 'f> Writer<'a, 'f> {
    fn new(storage: Option<Entry<'a, 'f>>) -> Self {
        let storages = storage.into_iter().flat_map(Entry::children).filter(|entry| entry.is_storage());
        let objects = storages.filter(|entry| !entry.is_reserved() && !entry.name().starts_with("_VBA"));
        Self {
            size: [0.0; 2],
            pictures: BTreeMap::new(),
            objects: objects.map(|object| (object.name(), object)).collect(),
            given: BTreeSet::new(),
        }
    }

    fn page(&mut self, shapes: &[Shape], page: Page, sink: &mut Sink<'_>) -> Result<()> {
        // Every slide has a page of notes, which is mostly empty.
        if shapes.is_empty() {
            return Ok(());
        }
        sink.scoped(|sink| {
            if page == Page::Notes {
                sink.open(Block::SpeakerNotes);
            }
            shapes.iter().try_for_each(|shape| self.shape(shape, page, sink))
        })?;
        sink.set_bounds(None);
        Ok(())
    }

    fn shape(&mut self, shape: &Shape, page: Page, sink: &mut Sink<'_>) -> Result<()> {
        let number = if let Page::Slide(number) = page { Some(number) } else { None };
        sink.set_bounds(if number.is_some() { shape.bounds } else { None });
        let object = shape.object.as_ref().and_then(|name| self.objects.remove(name));
        // The pictures of a master are decoration.
        if let (Some(id), Page::Slide(_)) = (shape.picture, page) {
            let picture = Picture {
                size: shape.bounds.map(|bounds| [bounds.right - bounds.left, bounds.bottom - bounds.top]),
                bounds: shape.bounds,
                page_share: Some(shape.bounds.and_then(|bounds| share_of(bounds, self.size)).unwrap_or(0.0)),
                is_transcribed: object.is_some(),
                ..Picture::default()
            };
            self.picture(id, picture, sink)?;
        }
        if let Some(text) = &shape.text
            && (page != Page::Master || self.given.insert(text.bytes.clone()))
        {
            let role = match shape.purpose {
                Purpose::Margin(role) => Some(role),
                _ if page == Page::Notes => Some(Role::Body),
                Purpose::Title => Some(Role::Heading(1)),
                _ => None,
            };
            sink.scoped(|sink| {
                if shape.purpose == Purpose::Prompt {
                    sink.set_visibility(Visibility::Stored);
                }
                text.write(role, number, sink)
            })?;
        }
        if let Some(object) = object {
            sink.paragraph();
            sieva_ole::embed_storage(object, &object.name(), sink)?;
        }
        shape.members.iter().try_for_each(|member| self.shape(member, page, sink))
    }

    fn picture(&mut self, id: u32, picture: Picture, sink: &mut Sink<'_>) -> Result<()> {
        /// A PICT file starts with this many bytes that are the program's own.
        const QUICKDRAW_HEADER: usize = 512;
        let Some((image, is_given)) = self.pictures.get_mut(&id) else { return Ok(()) };
        *is_given = true;
        sink.paragraph();
        sink.set_role(Role::Body);
        sink.picture(picture, |file| match *image {
            Image::Metafile(bytes) => file.fill(bytes.reader()),
            Image::Bitmap(bytes) => sieva_ole::blip::push_bitmap(bytes, file),
            Image::QuickDraw(bytes) => {
                file.push(&[0; QUICKDRAW_HEADER])?;
                file.fill(bytes.reader())
            }
        })?;
        sink.paragraph();
        Ok(())
    }

    /// Writes the headers and footers that have not been given yet.
    fn margins(&mut self, margins: &Margins, sink: &mut Sink<'_>) -> Result<()> {
        for (role, text, is_shown) in &margins.0 {
            sink.scoped(|sink| {
                sink.set_visibility(sink.visibility().max(Visibility::hidden_if(!is_shown)));
                // One that was hidden may be shown on a later page.
                let key = |visibility: Visibility| [&[visibility as u8], text.as_bytes()].concat();
                if self.given.contains(&key(Visibility::Shown)) || !self.given.insert(key(sink.visibility())) {
                    return Ok(());
                }
                sink.set_role(*role);
                write_paragraphs(text, sink)
            })?;
        }
        Ok(())
    }

    /// Gives the objects that no shape named, and stores the pictures of masters and backgrounds.
    fn finish(mut self, sink: &mut Sink<'_>) -> Result<()> {
        for (name, object) in &self.objects {
            sieva_ole::embed_storage(*object, name, sink)?;
        }
        let unshown = Vec::from_iter(self.pictures.iter().filter(|(_, (_, is_given))| !is_given).map(|(&id, _)| id));
        sink.scoped(|sink| {
            sink.set_visibility(Visibility::Stored);
            unshown.into_iter().try_for_each(|id| self.picture(id, Picture::default(), sink))
        })
    }
}
