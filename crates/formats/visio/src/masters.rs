//! The text of master shapes, and writing a shape's text.

use std::collections::{BTreeMap, HashSet};

use sieva_core::{Error, ErrorKind, Result, Section, Sink, Visibility};

/// The most text that is held for one shape, and for all masters together.
pub(crate) const MAX_TEXT: usize = 16 << 20;

/// The id of a master, and of a shape in it.
pub(crate) type MasterShape = (u32, u32);

#[derive(Default)]
pub(crate) struct Masters {
    /// Each text, and whether a page has shown it.
    texts: BTreeMap<MasterShape, (String, bool)>,
    size: usize,
}

impl Masters {
    pub fn add(&mut self, shape: MasterShape, text: String) -> Result<()> {
        if !text.trim().is_empty() {
            self.size += text.len() + 100;
            self.texts.insert(shape, (text, false));
        }
        if self.size > MAX_TEXT { Err(too_much_text()) } else { Ok(()) }
    }

    /// Writes the text that a shape on a page inherits.
    pub fn show(&mut self, shape: MasterShape, sink: &mut Sink<'_>) -> Result<()> {
        let Some((text, is_shown)) = self.texts.get_mut(&shape) else { return Ok(()) };
        *is_shown = true;
        write_shape(text, sink)
    }

    /// Writes once each text that no page has shown. It is hidden, unless it is all there is, as in a stencil.
    pub fn finish(self, sink: &mut Sink<'_>) -> Result<()> {
        sink.set_section(Section::default());
        sink.set_visibility(if sink.has_content() { Visibility::Hidden } else { Visibility::Shown });
        let mut written: HashSet<_> = self.texts.values().filter(|text| text.1).map(|text| &text.0).collect();
        self.texts.values().filter(|text| written.insert(&text.0)).try_for_each(|text| write_shape(&text.0, sink))
    }
}

pub(crate) fn write_shape(text: &str, sink: &mut Sink<'_>) -> Result<()> {
    for paragraph in text.split(['\n', '\u{2029}']) {
        for line in paragraph.split('\u{2028}') {
            sink.text(line.trim_end_matches('\r'))?;
            sink.line();
        }
        sink.paragraph();
    }
    Ok(())
}

pub(crate) fn too_much_text() -> Error {
    Error::new(ErrorKind::Limit, "a shape, or the masters together, have more than 16 MiB of text")
}
