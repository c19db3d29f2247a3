//! Between the walk and the sink: text that must wait, and text that must be given again.
//!
//! Notes and comments stand in the middle of their sentences, shapes in the middle of a sheet's rows, and headers and
//! footers before the body. All of them wait here, up to a budget, for the end of their slide, sheet or document.

use std::collections::HashSet;

use sieva_core::{Cell, Gap, Locale, Result, Role, Sink, Visibility};

const MAX_WAITING: usize = 8 << 20;

/// Where text goes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Route {
    #[default]
    Direct,
    /// To the end of the slide, sheet or document.
    Aside,
    /// To the end of the document, as part of a master page.
    Master,
}

/// How text is to be given.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Look {
    pub(crate) route: Route,
    pub(crate) role: Role,
    pub(crate) visibility: Visibility,
    pub(crate) locale: Locale,
    pub(crate) anchor: Option<Cell>,
}

/// A run of text that is kept for later.
#[derive(Clone)]
pub(crate) struct Piece {
    gap: Gap,
    look: Look,
    pub(crate) column: u32,
    text: String,
}

impl Piece {
    pub(crate) fn give(&self, sink: &mut Sink<'_>) -> Result<()> {
        sink.gap(self.gap);
        give(&self.text, &self.look, sink)
    }
}

#[inline]
fn give(text: &str, look: &Look, sink: &mut Sink<'_>) -> Result<()> {
    sink.set_role(look.role);
    sink.set_visibility(look.visibility);
    sink.set_locale(look.locale);
    sink.text(text)
}

/// Pieces, and the gap owed before the next.
#[derive(Default)]
pub(crate) struct Recording {
    pub(crate) pieces: Vec<Piece>,
    gap: Gap,
    bytes: usize,
}

impl Recording {
    /// Appends a copy of some of the pieces, in another column.
    pub(crate) fn copy(&mut self, range: std::ops::Range<usize>, column: u32) {
        for at in range {
            self.bytes += self.pieces[at].text.len() + size_of::<Piece>();
            if self.bytes < MAX_WAITING {
                self.pieces.push(Piece { column, ..self.pieces[at].clone() });
            }
        }
    }

    fn push(&mut self, text: &str, look: &Look, column: u32) {
        let gap = std::mem::take(&mut self.gap);
        self.bytes += text.len() + size_of::<Piece>();
        match self.pieces.last_mut() {
            Some(last) if gap == Gap::None && last.look == *look && last.column == column => last.text.push_str(text),
            _ => self.pieces.push(Piece { gap, look: *look, column, text: text.into() }),
        }
    }
}

/// One header, footer or shape of a master page.
struct MasterText {
    master: Vec<u8>,
    pieces: Vec<Piece>,
    has_field: bool,
}

#[derive(Default)]
pub(crate) struct Output {
    asides: Recording,
    master: Recording,
    masters: Vec<MasterText>,
    /// Whether a page number or the like has been left out of the current master text.
    pub(crate) left_out_field: bool,
    pub(crate) used_masters: HashSet<Vec<u8>>,
    /// A copy of what goes to the sink, while a row or a cell that is to be repeated is read.
    pub(crate) echo: Option<Recording>,
    pub(crate) column: u32,
}

impl Output {
    #[inline]
    pub(crate) fn text(&mut self, text: &str, look: &Look, sink: &mut Sink<'_>) -> Result<()> {
        let waiting = match look.route {
            Route::Direct => {
                if let Some(echo) = self.echo.as_mut().filter(|echo| echo.bytes < MAX_WAITING) {
                    echo.push(text, look, self.column);
                }
                return give(text, look, sink);
            }
            Route::Master if self.master.bytes < MAX_WAITING => &mut self.master,
            _ => &mut self.asides,
        };
        waiting.push(text, look, 0);
        if self.asides.bytes > 2 * MAX_WAITING { self.give_asides(sink) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn gap(&mut self, gap: Gap, route: Route, sink: &mut Sink<'_>) {
        let recording = match route {
            Route::Direct => {
                sink.gap(gap);
                self.echo.as_mut()
            }
            Route::Master if self.master.bytes < MAX_WAITING => Some(&mut self.master),
            _ => Some(&mut self.asides),
        };
        if let Some(recording) = recording {
            recording.gap = recording.gap.max(gap);
        }
    }

    /// At a break in the text: gives what waits if there is much of it.
    #[inline]
    pub(crate) fn relieve(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        if self.asides.bytes > MAX_WAITING { self.give_asides(sink) } else { Ok(()) }
    }

    pub(crate) fn give_asides(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        self.asides.bytes = 0;
        give_all(&std::mem::take(&mut self.asides.pieces), sink)
    }

    pub(crate) fn end_master_text(&mut self, master: &[u8]) {
        let (pieces, has_field) = (std::mem::take(&mut self.master.pieces), std::mem::take(&mut self.left_out_field));
        if !pieces.is_empty() {
            self.master.bytes += master.len();
            self.masters.push(MasterText { master: master.into(), pieces, has_field });
        }
    }

    /// Gives all that waits. A text that several master pages share is given once, and as hidden if none is in use.
    pub(crate) fn finish(mut self, sink: &mut Sink<'_>) -> Result<()> {
        self.give_asides(sink)?;
        self.end_master_text(b"");
        sink.set_section(sieva_core::Section::None);
        let is_used = |text: &MasterText| text.master.is_empty() || self.used_masters.contains(&text.master);
        self.masters.sort_by_key(|text| !is_used(text));
        let mut given = HashSet::new();
        for text in &mut self.masters {
            let whole: String = text.pieces.iter().map(|piece| piece.text.as_str()).collect();
            let words = whole.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).count();
            // Every document carries unused masters that say no more than "Page" before a number.
            if words == 0 || words == 1 && text.has_field && !is_used(text) || !given.insert(whole) {
                continue;
            }
            let least = Visibility::hidden_if(!is_used(text));
            text.pieces.iter_mut().for_each(|piece| piece.look.visibility = piece.look.visibility.max(least));
            give_all(&text.pieces, sink)?;
        }
        Ok(())
    }
}

fn give_all(pieces: &[Piece], sink: &mut Sink<'_>) -> Result<()> {
    if pieces.is_empty() {
        return Ok(());
    }
    sink.paragraph();
    let given = sink.scoped(|sink| {
        while sink.in_table() {
            sink.end_table();
        }
        pieces.iter().try_for_each(|piece| {
            sink.set_anchor(piece.look.anchor);
            piece.give(sink)
        })
    });
    sink.paragraph();
    given
}
