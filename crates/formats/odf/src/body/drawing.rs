//! Pages, master pages, shapes, formulas and embedded objects: OpenDocument 1.3 part 3, 10, 13 and 16.9.

use sieva_core::{Error, Gap, Label, Result, Role, Section, Sink};
use sieva_xml::{Element, Reader};

use super::{Ending, Kind, State, Step, Walk};
use crate::names::{DRAW, EXTENSION, FORM, MATH, OFFICE, PRESENTATION, STYLE, SVG};
use crate::output::Route;
use crate::styles::Family;

/// How deeply charts and formulas may hold others.
const MAX_FOLDERS: usize = 4;

impl Walk<'_> {
    pub(super) fn start_drawing(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        match (element.ns, element.name) {
            (DRAW, b"page") => self.begin_page(element, sink)?,
            (DRAW, b"object" | b"object-ole") => match element.attribute(b"href") {
                Some(target) => sink.attempt(&target, |sink| self.object(&target, sink))?,
                None if element.name == b"object-ole" => return Ok(Step::BinaryObject),
                None => {}
            },
            (DRAW, b"a") if sink.wants_links() => sink.link(&element.attribute(b"href").unwrap_or_default()),
            // A chart notes in its table of data, as the description of an empty group, where the data came from.
            (DRAW, b"g") if self.state.in_chart => return Ok(Step::Skip),
            (DRAW, b"enhanced-geometry" | b"layer-set" | b"page-thumbnail") => return Ok(Step::Skip),
            (SVG, b"title" | b"desc") => self.begin_description(sink),
            (DRAW, _) => return Ok(self.begin_shape(element, sink)),
            (PRESENTATION, b"notes") if self.state.look.route == Route::Direct => self.begin_aside(Role::Note, sink),
            (PRESENTATION, b"header-decl" | b"footer-decl" | b"date-time-decl") => {
                self.master.clear();
                self.begin_master_text(if element.name == b"header-decl" { Role::Header } else { Role::Footer });
                self.state.in_paragraph = true;
            }
            (STYLE, b"master-page") => {
                // The first is the default, and each names the one for the page after it.
                let name = element.raw(b"name").unwrap_or_default();
                let used = (name == b"Standard").then_some(name).into_iter().chain(element.raw(b"next-style-name"));
                self.output.used_masters.extend(used.map(Vec::from));
                name.clone_into(&mut self.master);
                self.begin_master_text(Role::Body);
            }
            (STYLE, b"handout-master") => self.begin_master_text(Role::Body),
            (STYLE | EXTENSION, name) if name.starts_with(b"header") || name.starts_with(b"footer") => {
                self.begin_master_text(if name.starts_with(b"header") { Role::Header } else { Role::Footer });
                self.state.hide_if(element.flag(b"display") == Some(false));
            }
            (FORM, _) => {
                let shown =
                    [b"label".as_slice(), b"current-value"].into_iter().filter_map(|name| element.attribute(name));
                for text in shown {
                    self.aside(&text, false, sink)?;
                }
            }
            (MATH, b"annotation" | b"annotation-xml") => return Ok(Step::Skip),
            (MATH, b"mi" | b"mn" | b"mo" | b"mtext" | b"ms") => {
                self.enter(Ending::Word);
                self.gap(Gap::Word, sink);
                self.state.in_paragraph = true;
            }
            _ => {}
        }
        Ok(Step::Enter)
    }

    fn begin_page(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.enter(Ending::Page);
        self.pages = self.pages.saturating_add(1);
        match self.kind {
            Kind::Presentation => sink.set_section(Section::Slide(self.pages)),
            Kind::Drawing => sink.set_section(Section::Page(self.pages)),
            Kind::Text | Kind::Spreadsheet => {}
        }
        if let Some(master) = element.raw(b"master-page-name").filter(|&name| !self.output.used_masters.contains(name))
        {
            self.output.used_masters.insert(master.into());
        }
        self.state.hide_if(self.styles.of(Family::Page, element).is_some_and(|style| style.hidden == Some(true)));
        // A page that nobody has named is called `page1`, `Slide 1` or the like.
        let is_default = |name: &str| name.trim_start_matches(char::is_alphabetic).trim().parse::<u32>().is_ok();
        let name = element.attribute(b"name").filter(|name| !name.is_empty() && !is_default(name));
        name.map_or(Ok(()), |name| self.aside(&name, true, sink))
    }

    fn begin_master_text(&mut self, role: Role) {
        self.output.end_master_text(&self.master);
        self.enter(Ending::MasterText);
        (self.state.look.route, self.state.look.role) = (Route::Master, role);
    }

    fn begin_shape(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Step {
        let on_master = self.state.look.route == Route::Master;
        let class = element.attributes().find(|attribute| attribute.name == b"class").map(|attribute| attribute.raw);
        let margin = match class {
            Some(b"header") => Some(Role::Header),
            Some(b"footer" | b"date-time") => Some(Role::Footer),
            Some(b"page-number") => return Step::Skip,
            // A prompt.
            Some(_) if on_master || element.flag(b"placeholder") == Some(true) => return Step::Skip,
            _ => None,
        };
        if on_master && !self.state.in_paragraph {
            self.begin_master_text(margin.unwrap_or(self.state.look.role));
        } else if self.state.look.route == Route::Direct && self.tables.in_sheet() {
            self.begin_aside(Role::Body, sink);
        } else {
            self.enter(Ending::Nothing);
        }
        let in_title = self.state.in_title || class == Some(b"title");
        self.state = State { in_paragraph: false, in_list: false, in_title, ..self.state };
        self.state.look.role = margin.unwrap_or(self.state.look.role);
        self.state.hide_if(element.raw(b"display") == Some(b"none"));
        Step::Enter
    }

    /// Charts and formulas are read as part of this document, and other objects as documents of their own.
    fn object(&mut self, target: &str, sink: &mut Sink<'_>) -> Result<()> {
        let name = target.trim_start_matches('#').trim_start_matches("./").trim_end_matches('/');
        let Some(package) =
            self.package.filter(|_| !name.is_empty() && !name.contains(':') && !name.starts_with(['.', '/']))
        else {
            sink.linked_object(target);
            return Ok(());
        };
        let path = format!("{}{name}", self.folder);
        let folder = format!("{path}/");
        let media_type = package.media_type(&folder);
        if package.has(&path) && sink.wants_embedded() {
            sieva_ole::embed_file(package.read_bytes(&path)?.source(), name, sink)
        } else if package.has(&path)
            || !(media_type.is_empty() || ["chart", "formula", "math"].iter().any(|kind| media_type.contains(kind)))
        {
            let label = Label::named(name).with_media_type(media_type);
            sink.embed_with(label, |sink, label| sink.embedded_content(package.repack(&folder)?.source(), label))
        } else if folder.matches('/').count() > MAX_FOLDERS {
            Err(Error::damaged("objects are nested in each other without end"))
        } else {
            let mut inner = Walk { folder, state: self.state, ..Walk::new(self.context, self.package, self.output) };
            inner.read_parts(sink)
        }
    }

    /// Embeds the OLE object that a flat document holds in Base64.
    pub(super) fn binary_object(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.objects = self.objects.saturating_add(1);
        let (name, depth) = (format!("Object {}", self.objects), xml.depth());
        if xml.find(depth, OFFICE, b"binary-data")?.is_none() {
            return Ok(());
        }
        if !sink.wants_embedded() {
            return sink.embed_with(Label::named(name), |_, _| Ok(())).and_then(|()| xml.leave(depth));
        }
        let mut spool = self.context.spool();
        let decoded = sieva_opc::decode_base64(xml, &mut spool);
        sink.recover(&name, decoded)?;
        sink.attempt(&name, |sink| sieva_ole::embed_file(spool.source(), &name, sink))?;
        xml.leave(depth)
    }
}
