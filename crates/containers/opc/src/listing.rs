//! A bound on the lists that a filter gathers from a package, such as its pages or chapters.

use sieva_core::{Error, ErrorKind, Result};

const MAX_BYTES: usize = 24 << 20;
/// About what an entry takes besides its text.
const ENTRY: usize = 96;

/// Counts what has been listed. A few bytes of compressed XML can list millions of parts.
#[derive(Default)]
pub struct Listing(usize);

impl Listing {
    /// Passes on the text of an entry, unless too much has been listed.
    pub fn admit(&mut self, text: impl Into<String>) -> Result<String> {
        let text = text.into();
        self.0 += ENTRY + text.len();
        if self.0 > MAX_BYTES {
            return Err(Error::new(ErrorKind::Limit, "the document's lists of its parts take more than 24 MiB"));
        }
        Ok(text)
    }
}
