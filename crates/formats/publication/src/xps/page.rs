//! The markup of one page: where each run of glyphs lies, through the transforms around it.

use std::collections::HashMap;

use sieva_core::{Locale, Result, Sink, WarningKind};
use sieva_opc::Package;
use sieva_xml::Element;

use super::fonts::Fonts;
use super::glyphs::Run;
use super::lines;

/// A page with more runs than this is put in order in parts.
const MAX_RUNS: usize = 30_000;

/// An affine transform, as its six numbers are written.
#[derive(Clone, Copy)]
pub struct Matrix(pub [f32; 6]);

impl Matrix {
    pub const IDENTITY: Self = Self([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.split(',').map(|number| number.trim().parse().ok());
        let mut next = || numbers.next()?;
        Some(Self([next()?, next()?, next()?, next()?, next()?, next()?]))
    }

    pub fn apply(self, x: f32, y: f32) -> (f32, f32) {
        let [a, b, c, d, e, f] = self.0;
        (a * x + c * y + e, b * x + d * y + f)
    }

    /// `inner`, and then this.
    fn after(self, inner: Self) -> Self {
        let ([a, b, c, d, ..], [g, h, i, j, x, y]) = (self.0, inner.0);
        let (e, f) = self.apply(x, y);
        Self([a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, e, f])
    }
}

/// An open page, canvas or run.
#[derive(Clone, Copy)]
struct Scope {
    depth: usize,
    matrix: Matrix,
    locale: Locale,
    is_run: bool,
}

#[derive(Default)]
struct Page {
    scopes: Vec<Scope>,
    named_transforms: HashMap<String, Matrix>,
    runs: Vec<Run>,
    has_picture: bool,
    has_text: bool,
    has_unmapped_glyphs: bool,
}

pub fn read(package: &Package<'_>, name: &str, fonts: &mut Fonts<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let (mut xml, mut page) = (package.xml_with(name, &[])?, Page::default());
    let outcome = loop {
        match xml.descendant(0) {
            Ok(Some(element)) if element.name == b"Glyphs" && page.runs.len() >= MAX_RUNS => {
                lines::write(std::mem::take(&mut page.runs), name, fonts, sink)?;
            }
            Ok(Some(_)) => {}
            ended => break ended.map(drop),
        }
        page.start(&xml.element(), xml.depth(), sink);
    };
    lines::write(page.runs, name, fonts, sink)?;
    if page.has_unmapped_glyphs {
        sink.warn(WarningKind::UnmappedGlyphs, "the page has glyphs whose letters are not given");
    } else if page.has_picture && !page.has_text {
        sink.warn(WarningKind::NeedsOcr, "the page is only a picture");
    }
    outcome
}

impl Page {
    fn start(&mut self, element: &Element<'_>, depth: usize, sink: &mut Sink<'_>) {
        while self.scopes.pop_if(|scope| scope.depth >= depth).is_some() {}
        match element.name {
            b"FixedPage" | b"Canvas" | b"Glyphs" => self.open(element, depth),
            b"MatrixTransform" => self.transform(element, depth),
            b"ImageBrush" => self.has_picture = true,
            _ => {}
        }
        if sink.wants_links()
            && let Some(target) = element.attribute(b"FixedPage.NavigateUri").filter(|target| target.contains(':'))
        {
            sink.link(&target);
        }
    }

    fn open(&mut self, element: &Element<'_>, depth: usize) {
        let (mut matrix, mut locale) =
            self.scopes.last().map_or((Matrix::IDENTITY, Locale::UNKNOWN), |outer| (outer.matrix, outer.locale));
        let mut run = Run::default();
        for attribute in element.attributes() {
            match attribute.name {
                b"RenderTransform" => {
                    matrix = matrix.after(self.matrix(&attribute.value()).unwrap_or(Matrix::IDENTITY))
                }
                b"lang" if attribute.raw != b"und" => locale = Locale::from_tag(&attribute.value()),
                _ => run.set(&attribute),
            }
        }
        let is_run = !run.text.is_empty();
        self.has_unmapped_glyphs |= !is_run && run.has_glyphs();
        self.has_text |= !run.text.trim().is_empty();
        self.scopes.push(Scope { depth, matrix, locale, is_run });
        if is_run {
            (run.matrix, run.locale) = (Some(matrix), locale);
            self.runs.push(run);
        }
    }

    fn matrix(&self, value: &str) -> Option<Matrix> {
        match value.strip_prefix("{StaticResource") {
            Some(key) => self.named_transforms.get(key.trim_end_matches('}').trim()).copied(),
            None => Matrix::parse(value),
        }
    }

    /// A transform in a dictionary of resources, or in the `RenderTransform` child of a canvas or run.
    fn transform(&mut self, element: &Element<'_>, depth: usize) {
        let Some(matrix) = element.attribute(b"Matrix").and_then(|value| Matrix::parse(&value)) else { return };
        if let Some(key) = element.attribute(b"Key") {
            self.named_transforms.insert(key.into(), matrix);
        } else if let Some(scope) = self.scopes.last_mut().filter(|scope| scope.depth + 2 == depth) {
            scope.matrix = scope.matrix.after(matrix);
            if let Some(run) = self.runs.last_mut().filter(|_| scope.is_run) {
                run.matrix = Some(scope.matrix);
            }
        }
    }
}
