//! The graphics state, and as much of painting as tells whether text can be seen.

use sieva_core::{Result, Sink, WarningKind};

use super::Interpreter;
use super::lettering::Lettering;
use super::resources::Category;
use super::scanner::Operation;
use super::text::TextState;
use crate::syntax::Dict;
use sieva_layout::{Figure, Matrix, Rect};

/// A form of up to so many segments that draws rules may be a table's grid, which every page that shows it needs.
const LARGEST_GRID: usize = 1000;
/// No more names of what a page draws are noted for OCR.
const MOST_NAMES: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Fill {
    White,
    Pattern,
    Other,
}

#[derive(Clone)]
pub struct State<'a> {
    pub matrix: Matrix,
    /// Nothing shows outside this. If the clip is not exact, some of the inside does not either.
    pub clip: Rect,
    is_clip_exact: bool,
    pub fill: Fill,
    /// Tells the colours of fills apart. 0 is black, or nearly.
    pub colour: u16,
    pub alpha: f32,
    /// Whether a blend mode or a soft mask lets what is behind show through.
    pub blends: bool,
    has_mask: bool,
    /// Whether the form being run is itself painted so.
    pub is_in_blend: bool,
    /// Whether the form being run is on a layer that is off.
    pub is_switched_off: bool,
    pub text: TextState<'a>,
}

impl State<'_> {
    pub fn new(clip: Rect) -> Self {
        Self {
            matrix: Matrix::IDENTITY,
            clip,
            is_clip_exact: true,
            fill: Fill::Other,
            colour: 0,
            alpha: 1.0,
            blends: false,
            has_mask: false,
            is_in_blend: false,
            is_switched_off: false,
            text: TextState::default(),
        }
    }

    pub fn clip_to(&mut self, rect: Rect) {
        self.clip = self.clip.intersection(self.matrix.bounds(rect));
        self.is_clip_exact &= self.matrix.is_rectilinear();
    }

    fn is_opaque(&self) -> bool {
        let is_plain = !(self.blends || self.has_mask || self.is_in_blend || self.is_switched_off);
        is_plain && self.alpha >= 1.0 && self.is_clip_exact && self.matrix.is_rectilinear()
    }
}

/// What a page has painted so far.
#[derive(Default)]
pub struct Paint {
    /// Whether anything could lie behind white text.
    pub has_ink: bool,
    /// The area of pictures.
    pub pictured: f32,
    /// The number of segments in painted paths.
    pub segments: usize,
    pub lettering: Lettering,
}

/// The entries of a graphics state dictionary that matter here.
#[derive(Clone, Copy)]
pub struct Parameters {
    alpha: Option<f32>,
    blends: Option<bool>,
    has_mask: Option<bool>,
    font: Option<(u32, f32)>,
}

impl Parameters {
    fn read(dict: &Dict<'_>) -> Self {
        let (mode, font) = (dict.get("BM"), dict.get("Font"));
        Self {
            alpha: dict.get("ca").number(),
            blends: dict.has("BM").then(|| !mode.is("Normal") && !mode.is("Compatible")),
            has_mask: dict.has("SMask").then(|| dict.get("SMask").is_dict()),
            font: font.items().ids().next().zip(font.items().nth(1).and_then(|size| size.number())),
        }
    }
}

impl<'a> Interpreter<'a> {
    pub(super) fn end_path(&mut self, is_filled: bool, is_stroked: bool) {
        let (path, state) = (&mut self.path, &mut self.state);
        path.finish(is_filled);
        self.paint.segments = self.paint.segments.saturating_add(if path.clips { 0 } else { path.segments });
        let is_seen = state.alpha > 0.0 && !state.is_switched_off && !self.marked.is_switched_off();
        if (is_filled || is_stroked) && is_seen {
            let colour = (state.fill != Fill::White).then_some(state.colour);
            path.draw(&mut self.page, state.clip, is_filled.then_some(colour), is_stroked);
        }
        if is_seen {
            for &contour in &path.contours {
                self.paint.lettering.add(contour, state.clip);
            }
        }
        let rectangle = path.as_rectangle();
        let clips = path.clips;
        path.clear();
        if is_filled {
            self.paint.has_ink |= self.state.fill != Fill::White;
            if self.state.fill != Fill::Pattern
                && let Some(rectangle) = rectangle
            {
                self.cover(rectangle);
            }
        }
        match rectangle {
            _ if !clips => {}
            Some(rectangle) => self.state.clip = self.state.clip.intersection(rectangle),
            None => self.state.is_clip_exact = false,
        }
    }

    /// Hides the text under a rectangle of the page, if paint is opaque.
    fn cover(&mut self, rectangle: Rect) {
        /// In points. Rules are thinner, and most rectangles are rules.
        const THINNEST: f32 = 2.5;
        if !self.page.is_empty() && self.state.is_opaque() && !self.marked.is_switched_off() {
            let area = rectangle.intersection(self.state.clip);
            if area.width().min(area.height()) > THINNEST {
                self.page.cover(area);
            }
        }
    }

    pub(super) fn set_fill(&mut self, operation: &Operation<'_>) {
        /// Darker colours count as black.
        const DARK: f32 = 0.22;
        /// How many levels of each of red, green and blue are told apart.
        const LEVELS: f32 = 15.0;
        let (mut levels, mut count) = ([0.0; 4], 0);
        for (slot, level) in levels.iter_mut().zip(operation.all_numbers()) {
            (*slot, count) = (level, count + 1);
        }
        let rgb = match (operation.operator, count, levels) {
            (b"g", 1, [grey, ..]) => [grey; 3],
            (_, 3, [red, green, blue, _]) => [red, green, blue],
            (_, 4, [cyan, magenta, yellow, black]) => [cyan, magenta, yellow].map(|ink| 1.0 - (ink + black).min(1.0)),
            // One level may be a grey or the tint of an ink, so black is at either end.
            (_, 1, [level, ..]) if level < 0.99 => [level; 3],
            _ => [0.0; 3],
        };
        let is_white = rgb.iter().all(|level| (0.99..=1.0).contains(level));
        self.state.fill = if is_white { Fill::White } else { Fill::Other };
        let packed = rgb.iter().fold(0, |packed, level| packed << 4 | (level.clamp(0.0, 1.0) * LEVELS).round() as u16);
        self.state.colour = if rgb.iter().all(|&level| level < DARK) { 0 } else { packed };
    }

    /// A tiling pattern (8.7.3) may repeat some text, which is given where the pattern is first used.
    pub(super) fn set_pattern(&mut self, name: &[u8], sink: &mut Sink<'_>) -> Result<()> {
        self.state.fill = Fill::Pattern;
        let Some(id) = self.resources.reference(Category::Pattern, name).filter(|&id| self.store.patterns.insert(id))
        else {
            return Ok(());
        };
        let pattern = self.file.object(id).dict();
        if !pattern.get("Resources").get("Font").is_dict() {
            return Ok(());
        }
        // The tile has no one place on the page, so it can neither cover text nor be clipped.
        let outer = std::mem::replace(&mut self.state, State { is_in_blend: true, ..State::new(Rect::EVERYWHERE) });
        let ran = self.form(&pattern, sink);
        self.state = outer;
        ran
    }

    pub(super) fn set_parameters(&mut self, name: &[u8]) {
        let read = || Parameters::read(&self.resources.get(Category::ExtGState, name).dict());
        let parameters = match self.resources.reference(Category::ExtGState, name) {
            Some(id) => *self.store.parameters.entry(id).or_insert_with(read),
            None => read(),
        };
        let state = &mut self.state;
        state.alpha = parameters.alpha.unwrap_or(state.alpha);
        state.blends = parameters.blends.unwrap_or(state.blends);
        state.has_mask = parameters.has_mask.unwrap_or(state.has_mask);
        if let Some((id, size)) = parameters.font {
            (state.text.font, state.text.size) = (Some(self.store.indirect_font(&self.file.object(id))), size);
        }
    }

    /// Notes a picture, which fills the unit square. One that is written in the content has no number.
    pub(super) fn picture(&mut self, id: u32, is_opaque: bool) {
        let rect = self.state.matrix.bounds(Rect::UNIT);
        self.paint.has_ink = true;
        self.shown += 1;
        let seen = rect.intersection(self.state.clip);
        /// In points. Some writers draw rules as pictures.
        const THICKEST_RULE: f32 = 1.5;
        if seen.width().min(seen.height()) > THICKEST_RULE {
            let content = self.marked.content().filter(|_| self.wants_descriptions);
            let description = content.and_then(|content| self.structure.description(content)).unwrap_or_default();
            if self.page.figure(Figure { rect: seen, id, description }) {
                self.unread.matrices.push(self.state.matrix);
            }
        } else if rect.meets(self.state.clip) {
            self.page.fill(seen, Some(0));
        }
        self.paint.pictured += seen.area();
        if is_opaque {
            self.cover(rect);
        }
    }

    /// Paints an external object (8.8).
    pub(super) fn external(&mut self, name: &[u8], sink: &mut Sink<'_>) -> Result<()> {
        if sink.recognises() && !self.unread.used.contains(name) && self.unread.used.len() < MOST_NAMES {
            self.unread.used.insert(name.into());
        }
        if let Some(id) = self.resources.reference(Category::XObject, name)
            && let Some(&segments) = self.store.drawings.get(&id)
        {
            self.paint.has_ink = true;
            self.paint.segments = self.paint.segments.saturating_add(segments);
            self.repeat_lettering(id);
            return Ok(());
        }
        let object = self.resources.get(Category::XObject, name).dict();
        match &*object.get("Subtype").name() {
            b"Image" => {
                let is_masked = ["SMask", "Mask", "SMaskInData", "OC"].iter().any(|key| object.has(key));
                self.picture(object.id(), !is_masked && object.get("ImageMask").bool() != Some(true));
            }
            b"PS" => {}
            _ if object.object.is_null() => sink.warn(WarningKind::Damaged, "a form or picture is missing"),
            _ if object.is_empty() => {}
            _ => {
                let (shown, segments) = (self.shown, self.paint.segments);
                let [_, rules] = self.page.path_counts();
                self.form_with_lettering(&object, sink)?;
                let added = self.paint.segments - segments;
                let may_be_grid = self.page.path_counts()[1] > rules && added <= LARGEST_GRID;
                if self.shown == shown && !may_be_grid {
                    self.store.drawings.insert(object.id(), added);
                }
            }
        }
        Ok(())
    }

    /// Runs a form. Its letters are sought only the first time, since later runs leave out most of its paths.
    fn form_with_lettering(&mut self, form: &Dict<'a>, sink: &mut Sink<'_>) -> Result<()> {
        let outer = std::mem::take(&mut self.paint.lettering);
        let ran = self.form(form, sink);
        let own = std::mem::replace(&mut self.paint.lettering, outer);
        if let Some(repeat) = own.into_repeat(self.state.matrix.apply(0.0, 0.0)) {
            self.store.lettering.entry(form.id()).or_insert(repeat);
        }
        self.repeat_lettering(form.id());
        ran
    }

    fn repeat_lettering(&mut self, form: u32) {
        if let Some(&repeat) = self.store.lettering.get(&form) {
            self.paint.lettering.repeat(repeat, self.state.matrix.apply(0.0, 0.0), self.state.clip);
        }
    }
}
