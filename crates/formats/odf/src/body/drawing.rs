//! Pages, master pages and shapes: OpenDocument 1.3 part 3, 10 and 16.9.

use sieva_core::{Block, Bounds, Gap, Holds, Result, Role, Section, Sink};
use sieva_flow::{Action, Place, Rank, Span, arrange, points};
use sieva_xml::Element;

use super::{Ending, Kind, State, Step, Walk};
use crate::names::{CHART, DRAW, EXTENSION, FORM, MATH, PRESENTATION, STYLE, SVG};
use crate::output::Route;
use crate::styles::Family;

const MAX_REMEMBERED: usize = 10_000;

/// The shapes of a page that is being held.
#[derive(Default)]
pub(super) struct Page {
    /// The place of the page and of each open group or shape, and the members that it has so far.
    open: Vec<(Place, Vec<Held>)>,
    /// How much of the held output belongs to the shapes that have ended.
    claimed: usize,
    /// The width and height, in points.
    pub(super) size: [f32; 2],
}

struct Held {
    place: Place,
    spans: Vec<Span>,
}

/// What a shape says of itself.
#[derive(Default)]
struct Stated<'e> {
    class: Option<&'e [u8]>,
    is_prompt: bool,
    is_hidden: bool,
    style: Option<&'e [u8]>,
    /// Its left, top, width and height.
    lengths: [&'e [u8]; 4],
}

impl Stated<'_> {
    fn length(&self, at: usize) -> Option<f32> {
        points(str::from_utf8(self.lengths[at]).ok()?)
    }

    fn size(&self) -> Option<[f32; 2]> {
        Some([self.length(2)?, self.length(3)?])
    }

    fn bounds(&self) -> Option<Bounds> {
        let (left, top, [width, height]) = (self.length(0)?, self.length(1)?, self.size()?);
        Some(Bounds { left, top, right: left + width, bottom: top + height })
    }
}

impl Walk<'_, '_, '_> {
    pub(super) fn start_drawing(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        match (element.ns, element.name) {
            (DRAW, b"page") => self.begin_page(element, sink)?,
            (DRAW, b"object" | b"object-ole") => return self.begin_object(element, sink),
            (DRAW, b"image") => self.begin_image(element),
            (DRAW, b"a") => sink.link(&element.attribute(b"href").unwrap_or_default()),
            (DRAW, b"text-box") => self.follow_paragraph(),
            // A chart notes in its table of data, as the description of an empty group, where the data came from.
            (DRAW, b"g") if self.state.in_chart => return Ok(Step::Skip),
            (DRAW, b"enhanced-geometry" | b"page-thumbnail") => return Ok(Step::Ignore),
            (DRAW, b"layer-set") => {}
            (DRAW, b"layer") => {
                if element.raw(b"display") == Some(b"none") && self.hidden_layers.len() < MAX_REMEMBERED {
                    self.hidden_layers.extend(element.raw(b"name").map(Vec::from));
                }
                return Ok(Step::Skip);
            }
            (SVG, b"title" | b"desc") => return Ok(Step::Description),
            (DRAW, _) => return self.begin_shape(element, sink),
            (PRESENTATION, b"notes") if self.state.look.route == Route::Direct => {
                self.begin_aside(Role::Body, sink)?;
                self.open_block(Block::SpeakerNotes, sink)?;
            }
            (PRESENTATION, b"header-decl" | b"footer-decl" | b"date-time-decl") => {
                self.master.clear();
                self.begin_master_text(if element.name == b"header-decl" { Role::Header } else { Role::Footer }, sink)?;
                self.state.in_paragraph = true;
            }
            (STYLE, b"master-page") => {
                // The first is the default, and each names the one for the page after it.
                let name = element.raw(b"name").unwrap_or_default();
                let used = (name == b"Standard").then_some(name).into_iter().chain(element.raw(b"next-style-name"));
                self.output.used_masters.extend(used.map(Vec::from));
                self.styles.add_master(name, element.raw(b"page-layout-name").or(element.raw(b"page-master-name")));
                name.clone_into(&mut self.master);
                self.begin_master_text(Role::Body, sink)?;
            }
            (STYLE, b"handout-master") => self.begin_master_text(Role::Body, sink)?,
            (STYLE | EXTENSION, name) if name.starts_with(b"header") || name.starts_with(b"footer") => {
                self.begin_master_text(if name.starts_with(b"header") { Role::Header } else { Role::Footer }, sink)?;
                self.state.hide_if(element.flag(b"display") == Some(false));
            }
            (FORM, _) => {
                let shown =
                    [b"label".as_slice(), b"current-value"].into_iter().filter_map(|name| element.attribute(name));
                for text in shown {
                    self.aside(&text, sink)?;
                }
            }
            (MATH, _) => return Ok(Step::Formula),
            (CHART, b"series") => {
                let format =
                    element.raw(b"style-name").and_then(|name| self.styles.named(Family::Shape, name).number_format);
                // The table does not say which column is which series, so all must agree.
                self.chart_format =
                    Some(if self.chart_format.is_none_or(|other| other == format) { format } else { None });
            }
            (CHART, b"domain") => self.chart_format = Some(None),
            _ => {}
        }
        Ok(Step::Enter)
    }

    fn begin_page(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !self.page.open.is_empty() || self.state.look.route != Route::Direct || !self.tables.open.is_empty() {
            return Ok(());
        }
        self.enter(Ending::Page);
        self.pages = self.pages.saturating_add(1);
        let master = element.raw(b"master-page-name").unwrap_or_default();
        if matches!(self.kind, Kind::Presentation | Kind::Drawing) && self.depth <= 4 {
            sink.set_section(if self.kind == Kind::Drawing {
                Section::Page(self.pages)
            } else {
                Section::Slide(self.pages)
            });
            self.page = Page { open: vec![Default::default()], claimed: 0, size: self.styles.page_size(master) };
            self.output.hold_page();
        }
        if !self.output.used_masters.contains(master) {
            self.output.used_masters.insert(master.into());
        }
        self.state.hide_if(self.styles.of(Family::Page, element).is_some_and(|style| style.hidden == Some(true)));
        // A page that nobody has named is called `page1`, `Slide 1` or the like.
        let is_default = |name: &str| name.trim_start_matches(char::is_alphabetic).trim().parse::<u32>().is_ok();
        let name = element.attribute(b"name").filter(|name| !name.is_empty() && !is_default(name));
        name.map_or(Ok(()), |name| self.describe(&name, sink))
    }

    pub(super) fn end_page(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        if !self.page.open.is_empty() {
            let held = self.end_held(sink)?;
            self.output.give_page(held.spans, sink)?;
        }
        self.output.give_asides(sink)
    }

    /// Ends the innermost shape or group of the page, or the page.
    fn end_held(&mut self, sink: &mut Sink<'_>) -> Result<Held> {
        let (mut place, mut members) = self.page.open.pop().unwrap_or_default();
        let end = self.output.page_mark(sink)?;
        let own = std::mem::replace(&mut self.page.claimed, end)..end;
        arrange(&mut members, |member| member.place);
        place.bounds =
            place.bounds.or_else(|| members.iter().filter_map(|member| member.place.bounds).reduce(Bounds::union));
        let mut spans: Vec<_> = members.into_iter().flat_map(|member| member.spans).collect();
        spans.extend(self.output.page_has_content(own.clone()).then_some(own));
        Ok(Held { place, spans })
    }

    pub(super) fn end_shape(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let held = self.end_held(sink)?;
        if !held.spans.is_empty()
            && let Some((_, members)) = self.page.open.last_mut()
        {
            members.push(held);
        }
        Ok(())
    }

    fn begin_master_text(&mut self, role: Role, sink: &mut Sink<'_>) -> Result<()> {
        self.output.end_master_text(&self.master, sink)?;
        self.enter(Ending::MasterText);
        (self.state.look.route, self.state.look.role) = (Route::Master, role);
        Ok(())
    }

    /// Keeps the paragraphs of a shape from cutting the sentence that it stands in.
    pub(super) fn follow_paragraph(&mut self) {
        if self.state.look.route == Route::Direct && self.state.in_sentence {
            self.enter(Ending::Nothing);
            self.state.look.route = Route::Following;
        }
    }

    fn begin_shape(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        let mut shape = Stated::default();
        for attribute in element.attributes() {
            match attribute.name {
                b"class" => shape.class = Some(attribute.raw),
                b"placeholder" => shape.is_prompt = attribute.raw == b"true",
                b"display" => shape.is_hidden |= attribute.raw == b"none",
                b"layer" => shape.is_hidden |= self.hidden_layers.contains(attribute.raw),
                b"style-name" => shape.style = Some(attribute.raw),
                b"x" => shape.lengths[0] = attribute.raw,
                b"y" => shape.lengths[1] = attribute.raw,
                b"width" => shape.lengths[2] = attribute.raw,
                b"height" => shape.lengths[3] = attribute.raw,
                b"href" if matches!(element.name, b"floating-frame" | b"plugin") && attribute.raw.contains(&b':') => {
                    sink.holds(Holds::EXTERNAL_LINKS);
                }
                _ => {}
            }
        }
        let on_master = self.state.look.route == Route::Master;
        let margin = match shape.class {
            Some(b"header") => Some(Role::Header),
            Some(b"footer" | b"date-time") => Some(Role::Footer),
            Some(b"page-number") => return Ok(Step::Ignore),
            Some(_) if on_master || shape.is_prompt => return Ok(Step::Skip),
            _ => None,
        };
        let is_on_page = self.state.look.route == Route::Direct && !self.page.open.is_empty() && !self.state.in_shape;
        let bounds = if is_on_page { shape.bounds() } else { None };
        if on_master && !self.state.in_paragraph && !self.state.in_table && !self.state.in_shape {
            self.begin_master_text(margin.unwrap_or(self.state.look.role), sink)?;
        } else if self.state.look.route == Route::Direct && self.tables.in_sheet() {
            self.begin_aside(Role::Body, sink)?;
        } else if is_on_page {
            let is_title = shape.class == Some(b"title");
            let rank = if is_title { Rank::Title } else { margin.map_or(Rank::Content, |_| Rank::Footer) };
            self.page.open.push((Place { rank, bounds }, Vec::new()));
            self.enter(Ending::Shape);
            self.act(Action::Bounds(bounds), "", sink)?;
            self.gap(Gap::Paragraph, sink)?;
        } else {
            self.enter(Ending::Nothing);
        }
        let outer = self.state;
        let in_sentence = outer.in_sentence || (outer.in_paragraph && self.paragraph_has_text);
        let in_title = outer.in_title || shape.class == Some(b"title");
        let in_shape = outer.in_shape || element.name != b"g";
        self.state = State { in_paragraph: false, in_list: false, in_title, in_sentence, in_shape, ..outer };
        self.state.look.role = margin.unwrap_or(outer.look.role);
        self.state.hide_if(shape.is_hidden);
        self.state.emphasis =
            shape.style.map(|name| self.styles.named(Family::Shape, name).emphasis).unwrap_or_default();
        if element.name == b"frame" {
            self.begin_frame(shape.size(), bounds, is_on_page);
        } else {
            self.follow_paragraph();
        }
        Ok(Step::Enter)
    }
}
