//! Content streams (clauses 8 and 9), run for their text and for what can hide it.

mod forms;
mod graphics;
mod lettering;
mod marked;
mod path;
mod ranges;
mod resources;
mod scanner;
mod scans;
mod text;

use std::rc::Rc;

use sieva_core::{Error, Locale, Result, Sink, WarningKind};

use self::forms::{Forms, Plan, Recording};
use self::graphics::{Paint, State};
use self::marked::Marked;
use self::path::Path;
use self::resources::{Resources, Store};
use self::scanner::{Operands, Operation, Scanner};
use self::scans::{Queue, Unread};
use crate::document::{self, Layers, Pictures, Structure};
use crate::syntax::{Dict, File, Window};
use sieva_layout::{Layout, Matrix, Page, Prepared, Rect};

/// How deeply forms may hold forms.
const MAX_FORM_DEPTH: usize = 40;
/// Saved graphics states beyond this many are counted and not kept.
const MAX_SAVED_STATES: usize = 4096;

const UNMAPPED: &str = "some glyphs were left out, as their font does not say what letters they are";

/// Runs the pages of one document, and keeps what they share.
pub struct Interpreter<'a> {
    file: &'a File<'a>,
    store: Store<'a>,
    structure: Structure<'a>,
    layers: Layers<'a>,
    page: Page,
    layout: Layout,
    /// What a helper has made of the last page.
    prepared: Option<Prepared>,
    /// The number of the page being run, and of the last one that the layout has written.
    number: u32,
    written: u32,
    /// The whole sheet, of which the page shows a part.
    media: Rect,
    wants_descriptions: bool,
    /// Whether the pages are those of an earlier revision.
    is_stored: bool,
    resources: Rc<Resources<'a>>,
    state: State<'a>,
    saved: Vec<State<'a>>,
    unsaved: usize,
    /// The saved states below this belong to an enclosing stream.
    floor: usize,
    text_matrix: Matrix,
    line_matrix: Matrix,
    path: Path,
    paint: Paint,
    marked: Marked<'a>,
    /// The forms being run, outermost first.
    forms: Vec<u32>,
    kept_forms: Forms,
    /// The operations so far of the innermost form, if it is to be kept.
    recording: Option<Recording>,
    spare_operands: Vec<Operands>,
    string: Vec<u8>,
    /// Counts operations that show text or a picture.
    shown: usize,
    has_text: bool,
    unread: Unread,
    queue: Queue,
    has_missing_font: bool,
}

impl<'a> Interpreter<'a> {
    pub fn new(catalog: &Dict<'a>, locale: Locale, wants_descriptions: bool) -> Self {
        let file = catalog.file();
        Self {
            file,
            store: Store::default(),
            structure: Structure::new(catalog, locale),
            layers: Layers::new(catalog),
            page: Page::default(),
            layout: Layout::default(),
            prepared: None,
            number: 0,
            written: 0,
            media: Rect::EVERYWHERE,
            wants_descriptions,
            is_stored: false,
            resources: Rc::new(Resources::new(&file.null(), None)),
            state: State::new(Rect::EVERYWHERE),
            saved: Vec::new(),
            unsaved: 0,
            floor: 0,
            text_matrix: Matrix::IDENTITY,
            line_matrix: Matrix::IDENTITY,
            path: Path::default(),
            paint: Paint::default(),
            marked: Marked::default(),
            forms: Vec::new(),
            kept_forms: Forms::default(),
            recording: None,
            spare_operands: Vec::new(),
            string: Vec::new(),
            shown: 0,
            has_text: false,
            unread: Unread::default(),
            queue: Queue::default(),
            has_missing_font: false,
        }
    }

    pub fn layers(&self) -> &Layers<'a> {
        &self.layers
    }

    /// Runs a page, and warns of what could not be read.
    fn draw_page(&mut self, page: &document::Page<'a>, number: u32, sink: &mut Sink<'_>) -> Result<()> {
        let ran = self.run_page(page, number, sink);
        let matrix = page.matrix();
        for bead in page.dict.get("B").items().filter_map(|bead| bead.get("R").numbers()) {
            self.page.bead(matrix.bounds(Rect::new(bead)));
        }
        if sink.wants_blocks() {
            for (rect, address) in document::links(&page.dict) {
                self.page.link(matrix.bounds(rect), address);
            }
        }
        self.finish_page(page, sink).and(ran)
    }

    /// Writes a page of an earlier revision, all as stored text.
    pub fn stored_page(&mut self, page: &document::Page<'a>, sink: &mut Sink<'_>) -> Result<()> {
        self.is_stored = true;
        let ran = self.run_page(page, 1, sink);
        self.warn_of_fonts(sink);
        Layout::write_apart(std::mem::take(&mut self.page), sink).and(ran)
    }

    fn run_page(&mut self, page: &document::Page<'a>, number: u32, sink: &mut Sink<'_>) -> Result<()> {
        self.store.trim();
        let matrix = page.matrix();
        self.reset(matrix.bounds(page.area), matrix);
        self.move_to(page, number);
        self.marked.enter_stream(&page.dict);
        self.run(page.dict.get("Contents").items().map(|stream| stream.dict()), sink)
    }

    fn move_to(&mut self, page: &document::Page<'a>, number: u32) {
        self.number = number;
        self.media = page.media.map_or(Rect::EVERYWHERE, |media| page.matrix().bounds(media));
        if page.resources.id == 0 || page.resources.id != self.resources.id() {
            self.resources = Rc::new(Resources::new(&page.resources, None));
        }
    }

    /// Says that no page follows.
    pub fn end(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let emptied = self.empty_queue(sink);
        self.layout.end();
        emptied
    }

    /// Writes the next page if it is ready, and gives the number of the last that has been written.
    pub fn write_next(&mut self, sink: &mut Sink<'_>) -> Result<Option<u32>> {
        let written = Some(std::mem::take(&mut self.written)).filter(|&number| number > 0);
        if written.is_some() { Ok(written) } else { self.layout.write_next(&mut Pictures(self.file), sink) }
    }

    /// Writes the text in the appearance of an annotation.
    pub fn appearance(&mut self, form: &Dict<'a>, is_hidden: bool, sink: &mut Sink<'_>) -> Result<()> {
        self.reset(Rect::EVERYWHERE, document::FLIPPED);
        self.media = Rect::EVERYWHERE;
        self.state.is_switched_off = is_hidden;
        // What the page has painted lies behind.
        self.paint.has_ink = true;
        let ran = self.form(form, sink);
        self.warn_of_fonts(sink);
        if self.has_outlined_text(sink) {
            sink.warn(WarningKind::NeedsOcr, "an annotation has text that is drawn as outlines, which is not read");
        }
        Layout::write_apart(std::mem::take(&mut self.page), sink).and(ran)
    }

    /// The text in the appearance of an annotation, on one line.
    pub fn appearance_text(&mut self, form: &Dict<'a>, sink: &mut Sink<'_>) -> Result<String> {
        self.reset(Rect::EVERYWHERE, document::FLIPPED);
        self.media = Rect::EVERYWHERE;
        self.form(form, sink)?;
        let has_unmapped = std::mem::take(&mut self.unread.unmapped_glyphs) > 0;
        Ok(if has_unmapped { String::new() } else { std::mem::take(&mut self.page).into_line() })
    }

    fn reset(&mut self, area: Rect, matrix: Matrix) {
        self.state = State::new(area);
        self.state.matrix = matrix;
        self.path.clear();
        self.paint = Paint::default();
        self.marked = Marked::default();
        self.saved.clear();
        self.page = Page::new(area);
        self.unsaved = 0;
        self.floor = 0;
        self.has_text = false;
        self.unread.matrices.clear();
        self.unread.used.clear();
    }

    fn warn_of_fonts(&mut self, sink: &mut Sink<'_>) {
        if std::mem::take(&mut self.unread.unmapped_glyphs) > 0 {
            sink.warn(WarningKind::UnmappedGlyphs, UNMAPPED);
        }
        if std::mem::take(&mut self.has_missing_font) {
            sink.warn(WarningKind::Damaged, "a font is missing, so its text was read in the standard encoding");
        }
    }

    /// Runs streams as one. A damaged one costs only what is left of it.
    fn run(&mut self, streams: impl Iterator<Item = Dict<'a>>, sink: &mut Sink<'_>) -> Result<()> {
        let (mut window, mut operands) = (Window::new(), self.spare_operands.pop().unwrap_or_default());
        for stream in streams.filter(|stream| !stream.object.is_null() || stream.object.is_lost()) {
            let read = stream.reader().and_then(|reader| {
                // Streams are joined by white space, and an operation may start in one and end in the next.
                let mut reader = std::io::Read::chain(reader, &b"\n"[..]);
                loop {
                    let ended = window.fill(&mut reader);
                    let used = self.execute(window.data(), &mut operands, sink)?;
                    window.consume(used);
                    if !matches!(ended, Ok(false)) {
                        return ended.map(drop);
                    }
                }
            });
            if sink.recover("page content", read)?.is_none() {
                window.consume(window.data().len());
            }
        }
        self.spare_operands.push(operands);
        if scanner::may_hold_text(window.data()) {
            sink.warn(WarningKind::Damaged, "page content ends inside a string or an image");
        }
        Ok(())
    }

    /// Runs the whole operations in `data`, and says how many bytes they take.
    fn execute(&mut self, data: &[u8], operands: &mut Operands, sink: &mut Sink<'_>) -> Result<usize> {
        let mut scanner = Scanner::new(data, self.file);
        while let Some(operation) = scanner.next(operands) {
            if let Some(recording) = &mut self.recording {
                recording.add(operation.operator, &data[operation.start..scanner.used()], self.path.is_needless());
            }
            self.operate(&operation, sink)?;
        }
        Ok(scanner.used())
    }

    #[inline]
    fn operate(&mut self, operation: &Operation<'_>, sink: &mut Sink<'_>) -> Result<()> {
        match operation.operator {
            b"m" => {
                self.path.add_segments(operation, self.state.matrix, self.page.takes_paths());
                // Letters that are only stroked, or that clip, are those of a drawing and not of running text.
                if !operation.operands.is_unfilled || sink.counts_all_pictures() {
                    self.path.add_contours(operation, self.state.matrix);
                }
            }
            b"h" => self.path.close(),
            b"re" => self.path.add_rectangle(operation, self.state.matrix),
            b"W" | b"W*" => self.path.clips = true,
            b"n" => self.end_path(false, false),
            b"S" => self.end_path(false, true),
            b"s" => {
                self.path.close();
                self.end_path(false, true);
            }
            b"f" | b"F" | b"f*" => self.end_path(true, false),
            b"B" | b"B*" | b"b" | b"b*" => self.end_path(true, true),
            b"scn" if !operation.name().is_empty() => return self.set_pattern(&operation.name(), sink),
            b"g" | b"rg" | b"k" | b"sc" | b"scn" | b"cs" => self.set_fill(operation),
            b"sh" => self.paint.has_ink = true,
            b"q" if self.saved.len() < MAX_SAVED_STATES => self.saved.push(self.state.clone()),
            b"q" => self.unsaved += 1,
            b"Q" if self.unsaved > 0 => self.unsaved -= 1,
            b"Q" if self.saved.len() > self.floor => {
                if let Some(state) = self.saved.pop() {
                    self.state = state;
                }
            }
            b"cm" => self.state.matrix = operation.numbers().map_or(Matrix::IDENTITY, Matrix).then(self.state.matrix),
            b"gs" => self.set_parameters(&operation.name()),
            b"Do" => return self.external(&operation.name(), sink),
            b"BI" => self.picture(0, false),
            b"BMC" | b"BDC" => self.begin_marked(operation),
            b"EMC" => {
                self.end_marked();
                return self.relieve(sink);
            }
            b"BT" => (self.text_matrix, self.line_matrix) = (Matrix::IDENTITY, Matrix::IDENTITY),
            b"Tj" | b"TJ" | b"'" | b"\"" => return self.show(operation, sink),
            [b'T', second] => self.set_text_state(*second, operation),
            _ => {}
        }
        Ok(())
    }

    fn form_content(&mut self, form: &Dict<'a>, sink: &mut Sink<'_>) -> Result<()> {
        let paths = self.page.path_counts();
        let plan = self.kept_forms.plan(form.id(), paths);
        let outer = std::mem::replace(&mut self.recording, matches!(plan, Plan::Record).then(Recording::default));
        let ran = match plan {
            Plan::Replay(content) => {
                let charged = self.file.context.charge(content.len() as u64);
                charged.and_then(|()| self.execute(&content, &mut Operands::default(), sink)).map(drop)
            }
            Plan::Read | Plan::Record => self.run(std::iter::once(form.clone()), sink),
        };
        if let Some(recording) = std::mem::replace(&mut self.recording, outer)
            && ran.is_ok()
        {
            self.kept_forms.keep(form.id(), recording, if self.page.takes_paths() { [0; 2] } else { paths });
        }
        ran
    }

    /// Runs a form (8.10), and leaves the state as it was.
    fn form(&mut self, form: &Dict<'a>, sink: &mut Sink<'_>) -> Result<()> {
        /// What each use counts toward the output limit, so that forms cannot multiply each other for free.
        const COST: u64 = 256;
        if self.forms.contains(&form.id()) || self.forms.len() >= MAX_FORM_DEPTH {
            return sink
                .recover("page content", Err(Error::damaged("forms are nested in each other without end")))
                .map(|_: Option<()>| ());
        }
        self.file.context.charge(COST)?;
        let resources = self.store.form_resources(form, &self.resources);
        let outer_resources = std::mem::replace(&mut self.resources, resources);
        let outer = (self.state.clone(), self.floor, self.unsaved, self.text_matrix, self.line_matrix);
        (self.floor, self.unsaved) = (self.saved.len(), 0);
        let outer_marks = self.marked.enter_stream(form);
        self.state.matrix = form.get("Matrix").numbers().map_or(Matrix::IDENTITY, Matrix).then(self.state.matrix);
        self.state.is_switched_off |= self.layers.is_off(&form.get("OC"));
        self.state.is_in_blend |= self.state.blends || self.state.alpha < 1.0;
        if let Some(bounds) = form.get("BBox").numbers() {
            self.state.clip_to(Rect::new(bounds));
        }
        self.forms.push(form.id());
        let ran = self.form_content(form, sink);
        self.forms.pop();
        self.marked.leave_stream(outer_marks);
        self.saved.truncate(self.floor);
        (self.state, self.floor, self.unsaved, self.text_matrix, self.line_matrix) = outer;
        self.resources = outer_resources;
        ran
    }
}
