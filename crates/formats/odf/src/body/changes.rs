//! Tracked deletions that stand in the text: OpenDocument 1.3 part 3, 5.5.
//!
//! The standard moves deleted text into the list of changes. In a flat file LibreOffice leaves it where it was, between
//! the two marks of a change that the list calls a deletion.

use std::collections::HashSet;

use sieva_xml::Element;

const MAX_DELETIONS: usize = 1 << 18;
const MAX_ID: usize = 64;

#[derive(Default)]
pub(super) struct Deletions {
    /// The id of the change that the list has come to.
    listed: Vec<u8>,
    ids: HashSet<Vec<u8>>,
    open: u32,
}

impl Deletions {
    /// Takes note of an element of the list, or of a mark in the text. Says whether deleted text starts or ends here.
    pub(super) fn note(&mut self, element: &Element<'_>) -> bool {
        let id = |name| element.raw(name).filter(|id| id.len() <= MAX_ID).unwrap_or_default();
        let was_open = self.is_open();
        match element.name {
            b"changed-region" => id(b"id").clone_into(&mut self.listed),
            b"deletion" if self.ids.len() < MAX_DELETIONS => _ = self.ids.insert(std::mem::take(&mut self.listed)),
            b"change-start" if self.ids.contains(id(b"change-id")) => self.open = self.open.saturating_add(1),
            b"change-end" if self.ids.contains(id(b"change-id")) => self.open = self.open.saturating_sub(1),
            _ => {}
        }
        was_open != self.is_open()
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.open > 0
    }
}
