//! The shape tree of a slide, a notes page, a layout or a master.

use sieva_core::{Result, Role};
use sieva_drawing::{Canvas, Script, Span, TextStyle};
use sieva_opc::mc;
use sieva_opc::ns::{MC, P};
use sieva_xml::{Element, Reader};

use super::order::{Block, Bounds, Rank, arrange};
use super::templates::Template;

/// Groups nested more deeply are read in stored order, without recursion.
const MAX_GROUP_NESTING: u32 = 32;
const MAX_PLACEHOLDERS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PageKind {
    Slide,
    Notes,
    Layout,
    Master,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Title,
    Body,
    Header,
    Footer,
    Date,
    Number,
}

/// A shape that inherits from the layout or master shape of the same index or purpose.
#[derive(Clone, Copy)]
pub(super) struct Placeholder {
    pub(super) purpose: Purpose,
    pub(super) index: Option<u32>,
    pub(super) bounds: Option<Bounds>,
    pub(super) style: TextStyle,
}

/// What is known of the shape being read.
#[derive(Default)]
struct Shape {
    placeholder: Option<Placeholder>,
    bounds: Option<Bounds>,
    hidden: bool,
}

pub(super) struct Page<'t> {
    kind: PageKind,
    parent: Option<&'t Template>,
    /// For a layout or a master: what it hands down.
    pub(super) template: Template,
    pub(super) has_content: bool,
    pub(super) picture_area: f64,
}

impl<'t> Page<'t> {
    pub(super) fn new(kind: PageKind, parent: Option<&'t Template>) -> Self {
        Self { kind, parent, template: Template::default(), has_content: false, picture_area: 0.0 }
    }

    /// Gives the text of the page whose root has just started.
    pub(super) fn give(&mut self, xml: &mut Reader<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let (script, spans, read) = self.hold(xml, canvas);
        spans.into_iter().try_for_each(|span| canvas.play(&script, span))?;
        read
    }

    /// The text of the page whose root has just started, its spans in reading order, and how reading it ended.
    pub(super) fn hold(
        &mut self,
        xml: &mut Reader<'_>,
        canvas: &mut Canvas<'_, '_>,
    ) -> (Script, Vec<Span>, Result<()>) {
        canvas.hold();
        let read = self.read(xml, canvas);
        let script = canvas.release();
        match read {
            Ok(spans) => (script, spans, Ok(())),
            Err(error) => {
                let everything = 0..script.mark();
                (script, vec![everything], Err(error))
            }
        }
    }

    fn read(&mut self, xml: &mut Reader<'_>, canvas: &mut Canvas<'_, '_>) -> Result<Vec<Span>> {
        let mut spans = Vec::new();
        while let Some(element) = xml.descendant(1)? {
            match (element.ns, element.name) {
                (P, b"cSld" | b"txStyles") => {}
                (P, b"spTree") => spans.extend(self.group(xml, canvas, false, 0)?.spans),
                (P, b"bodyStyle") => self.template.body.apply_list_style(xml)?,
                _ => xml.skip_element()?,
            }
        }
        Ok(spans)
    }

    fn group(
        &mut self,
        xml: &mut Reader<'_>,
        canvas: &mut Canvas<'_, '_>,
        hidden: bool,
        nesting: u32,
    ) -> Result<Block> {
        let (depth, mut group, mut blocks) = (xml.depth(), Shape { hidden, ..Shape::default() }, Vec::new());
        while let Some(child) = xml.child(depth)? {
            let block = match (child.ns, child.name) {
                (P, b"nvGrpSpPr" | b"grpSpPr") => {
                    let start = canvas.mark();
                    self.read_properties(xml, &mut group, canvas)?;
                    Block { spans: span_since(start, canvas), ..Block::default() }
                }
                (P, b"grpSp") if nesting < MAX_GROUP_NESTING => self.group(xml, canvas, group.hidden, nesting + 1)?,
                (MC, _) if nesting < MAX_GROUP_NESTING => match mc::enter_branch(xml)? {
                    Some(_) => self.group(xml, canvas, group.hidden, nesting + 1)?,
                    None => continue,
                },
                _ => self.shape(xml, canvas, group.hidden)?,
            };
            blocks.extend((!block.spans.is_empty()).then_some(block));
        }
        // The branch of an alternative has no place of its own.
        let (rank, bounds) = match blocks.as_slice() {
            [only] if group.bounds.is_none() => (only.rank, only.bounds),
            _ => (Rank::Content, group.bounds),
        };
        Ok(Block { rank, bounds, spans: arrange(blocks) })
    }

    fn shape(&mut self, xml: &mut Reader<'_>, canvas: &mut Canvas<'_, '_>, hidden: bool) -> Result<Block> {
        let (depth, is_picture) = (xml.depth(), xml.element().name == b"pic");
        let (start, mut shape, mut has_content) = (canvas.mark(), Shape { hidden, ..Shape::default() }, false);
        while let Some(child) = xml.child(depth)? {
            match child.name {
                b"spPr" | b"xfrm" | [b'n', b'v', ..] => self.read_properties(xml, &mut shape, canvas)?,
                b"style" | b"blipFill" | b"extLst" => {}
                name => {
                    let is_text = name == b"txBody";
                    canvas.set_hidden(shape.hidden)?;
                    let before = canvas.mark();
                    if is_text {
                        self.text(xml, &mut shape, canvas)?
                    } else {
                        canvas.shapes(xml)?
                    }
                    has_content |= canvas.mark() < before || canvas.has_content_since(before);
                }
            }
        }
        let bounds = shape.bounds.or(shape.placeholder.and_then(|placeholder| placeholder.bounds));
        let rank = match shape.placeholder.map(|placeholder| placeholder.purpose) {
            Some(Purpose::Title) => Rank::Title,
            None | Some(Purpose::Body) => Rank::Content,
            Some(_) => Rank::Footer,
        };
        if self.is_template() && self.template.placeholders.len() < MAX_PLACEHOLDERS {
            self.template.placeholders.extend(shape.placeholder.map(|found| Placeholder { bounds, ..found }));
        }
        self.has_content |= has_content && rank != Rank::Footer;
        self.picture_area += bounds.filter(|_| is_picture).map_or(0.0, Bounds::area);
        Ok(Block { rank, bounds, spans: span_since(start, canvas) })
    }

    fn is_template(&self) -> bool {
        matches!(self.kind, PageKind::Layout | PageKind::Master)
    }

    fn text(&self, xml: &mut Reader<'_>, shape: &mut Shape, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        // Off the slide, fields only number and date the printed page.
        let base = TextStyle { omits_fields: self.kind != PageKind::Slide, ..canvas.style() };
        let Some(placeholder) = &mut shape.placeholder else { return canvas.text_body(xml, base) };
        let role = match placeholder.purpose {
            // A master keeps the footer that the author typed for all slides. A layout has a copy of it, or a prompt.
            Purpose::Header if self.kind != PageKind::Layout => Role::Header,
            Purpose::Footer | Purpose::Date | Purpose::Number if self.kind != PageKind::Layout => Role::Footer,
            // The text is a prompt, and only its style counts.
            _ if self.is_template() => {
                let has_style = xml.child(xml.depth())?.is_some();
                let styles = if has_style { xml.child(xml.depth() - 1)? } else { None };
                if styles.is_some_and(|styles| styles.name == b"lstStyle") {
                    placeholder.style.apply_list_style(xml)?;
                }
                return Ok(());
            }
            Purpose::Title => Role::Heading(1),
            _ => base.role,
        };
        canvas.text_body(xml, TextStyle { role, bullets: placeholder.style.bullets, ..base })
    }

    fn read_properties(&self, xml: &mut Reader<'_>, shape: &mut Shape, canvas: &mut Canvas<'_, '_>) -> Result<()> {
        let (depth, mut offset) = (xml.depth(), None);
        let pair = |element: &Element<'_>, names: [&[u8]; 2]| {
            Some([element.number::<i32>(names[0])?, element.number(names[1])?].map(i64::from))
        };
        while let Some(element) = xml.descendant(depth)? {
            match element.name {
                b"cNvPr" => {
                    shape.hidden |= element.flag(b"hidden") == Some(true);
                    // The pictures of a template are decoration.
                    if !self.is_template() {
                        canvas.description(&element)?;
                    }
                }
                b"ph" => shape.placeholder = Some(self.placeholder(&element, canvas.style())),
                b"off" => offset = pair(&element, [b"x", b"y"]),
                b"ext" => {
                    if let Some(([x, y], [width, height])) = offset.take().zip(pair(&element, [b"cx", b"cy"])) {
                        shape.bounds = Some(Bounds([[x, x + width], [y, y + height]]));
                        break;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn placeholder(&self, element: &Element<'_>, style: TextStyle) -> Placeholder {
        let purpose = match element.raw(b"type").unwrap_or_default() {
            b"title" | b"ctrTitle" => Purpose::Title,
            b"hdr" => Purpose::Header,
            b"ftr" => Purpose::Footer,
            b"dt" => Purpose::Date,
            b"sldNum" => Purpose::Number,
            _ => Purpose::Body,
        };
        let own = Placeholder { purpose, index: element.number(b"idx"), bounds: None, style };
        self.parent.map_or(own, |parent| parent.inherited_by(own))
    }
}

/// The held output from a mark on, if it has any text or reference.
fn span_since(start: usize, canvas: &Canvas<'_, '_>) -> Vec<Span> {
    canvas.has_content_since(start).then(|| start..canvas.mark()).into_iter().collect()
}
