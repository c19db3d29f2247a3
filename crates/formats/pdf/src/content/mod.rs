//! Content streams (clauses 8 and 9), run for their text and for what can hide it.

mod graphics;
mod marked;
mod resources;
mod scanner;
mod text;

use std::rc::Rc;

use sieva_core::{Error, Locale, Result, Sink, WarningKind};

use self::graphics::{Paint, Path, State};
use self::marked::Marked;
use self::resources::{Resources, Store};
use self::scanner::{Operands, Operation, Scanner};
use crate::document::{Layers, Structure};
use crate::geometry::{Matrix, Rect};
use crate::layout::{Page, Writer};
use crate::syntax::{Dict, File, Object, Window};

/// How deeply forms may hold forms.
const MAX_FORM_DEPTH: usize = 40;
/// Saved graphics states beyond this many are counted and not kept.
const MAX_SAVED_STATES: usize = 4096;

/// Runs the pages of one document, and keeps what they share.
pub struct Interpreter<'a> {
    file: &'a File<'a>,
    store: Store<'a>,
    structure: Structure<'a>,
    layers: Layers<'a>,
    page: Page,
    writer: Writer,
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
    spare_operands: Vec<Operands>,
    string: Vec<u8>,
    /// Counts operations that show text or a picture.
    shown: usize,
    has_text: bool,
    has_unmapped: bool,
    has_missing_font: bool,
}

impl<'a> Interpreter<'a> {
    pub fn new(catalog: &Dict<'a>, locale: Locale) -> Self {
        let file = catalog.file();
        Self {
            file,
            store: Store::default(),
            structure: Structure::new(catalog, locale),
            layers: Layers::new(catalog),
            page: Page::default(),
            writer: Writer::default(),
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
            spare_operands: Vec::new(),
            string: Vec::new(),
            shown: 0,
            has_text: false,
            has_unmapped: false,
            has_missing_font: false,
        }
    }

    pub fn layers(&self) -> &Layers<'a> {
        &self.layers
    }

    /// Writes the text of a page that shows `area`, and warns of what could not be read.
    pub fn page(&mut self, page: &Dict<'a>, resources: &Object<'a>, area: Rect, sink: &mut Sink<'_>) -> Result<()> {
        self.store.trim();
        self.reset(area);
        if resources.id == 0 || resources.id != self.resources.id() {
            self.resources = Rc::new(Resources::new(resources, None));
        }
        self.marked.enter_stream(page);
        let ran = self.run(page.get("Contents").items().map(|stream| stream.dict()), sink);
        if self.needs_ocr(area) {
            sink.warn(WarningKind::NeedsOcr, "the page is a picture, whose text would need OCR");
        }
        self.finish(sink).and(ran)
    }

    /// Writes the text in the appearance of an annotation.
    pub fn appearance(&mut self, form: &Dict<'a>, is_hidden: bool, sink: &mut Sink<'_>) -> Result<()> {
        self.reset(Rect::EVERYWHERE);
        self.state.is_switched_off = is_hidden;
        // What the page has painted lies behind.
        self.paint.has_ink = true;
        let ran = self.form(form, sink);
        self.finish(sink).and(ran)
    }

    fn reset(&mut self, area: Rect) {
        (self.state, self.path, self.paint, self.marked) =
            (State::new(area), Path::default(), Paint::default(), Marked::default());
        self.saved.clear();
        self.page.area = Some(area);
        (self.unsaved, self.floor, self.has_text) = (0, 0, false);
    }

    fn finish(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        if std::mem::take(&mut self.has_unmapped) {
            sink.warn(
                WarningKind::UnmappedGlyphs,
                "some glyphs were left out, as their font does not say what letters they are",
            );
        }
        if std::mem::take(&mut self.has_missing_font) {
            sink.warn(WarningKind::Damaged, "a font is missing, so its text was read in the standard encoding");
        }
        if self.page.is_empty() { Ok(()) } else { self.writer.write(&mut self.page, sink) }
    }

    /// Whether the page is a picture or outlines, with no text but perhaps a header or a stamp in the margin.
    fn needs_ocr(&mut self, area: Rect) -> bool {
        /// Fewer segments than this are a frame or a rule, and not text turned to outlines.
        const OUTLINES: usize = 200;
        let pictured = self.paint.pictured / area.area();
        if !self.has_text && self.page.is_empty() {
            return !self.has_unmapped && (pictured > 0.0 || self.paint.segments > OUTLINES);
        }
        let (x, y) = (0.08 * area.width(), 0.12 * area.height());
        let body = Rect::new([area.left + x, area.bottom + y, area.right - x, area.top - y]);
        pictured > 0.5 && !self.has_text && self.page.has_only_labels_outside(body)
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
            self.operate(&operation, sink)?;
        }
        // The data is about to move.
        self.path.is_complex |= self.path.rectangle.is_some();
        Ok(scanner.used())
    }

    #[inline]
    fn operate(&mut self, operation: &Operation<'_>, sink: &mut Sink<'_>) -> Result<()> {
        match operation.operator {
            b"m" => {
                (self.path.is_complex, self.path.segments) = (true, self.path.segments + operation.operands.segments)
            }
            b"re" => self.path.is_complex |= self.path.rectangle.replace(operation.numbers).is_some(),
            b"W" | b"W*" => self.path.clips = true,
            b"n" | b"S" | b"s" => self.end_path(operation.data, false),
            b"f" | b"F" | b"f*" | b"B" | b"B*" | b"b" | b"b*" => self.end_path(operation.data, true),
            b"scn" if !operation.name().is_empty() => return self.set_pattern(&operation.name(), sink),
            b"g" | b"rg" | b"k" | b"sc" | b"scn" | b"cs" => self.set_fill(operation),
            b"sh" => self.paint.has_ink = true,
            b"q" if self.saved.len() < MAX_SAVED_STATES => self.saved.push(self.state.clone()),
            b"q" => self.unsaved += 1,
            b"Q" if self.unsaved > 0 => self.unsaved -= 1,
            b"Q" if self.saved.len() > self.floor => self.saved.pop().into_iter().for_each(|state| self.state = state),
            b"cm" => self.state.matrix = operation.numbers().map_or(Matrix::IDENTITY, Matrix).then(self.state.matrix),
            b"gs" => self.set_parameters(&operation.name()),
            b"Do" => return self.external(&operation.name(), sink),
            b"BI" => self.picture(false),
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
        let ran = self.run(std::iter::once(form.clone()), sink);
        self.forms.pop();
        self.marked.leave_stream(outer_marks);
        self.saved.truncate(self.floor);
        (self.state, self.floor, self.unsaved, self.text_matrix, self.line_matrix) = outer;
        self.resources = outer_resources;
        ran
    }
}
