//! A stretch of zeros in the middle of a text, which is what a failed disk or download leaves in place of words.

use sieva_core::Error;

/// Shorter runs are used as separators and padding.
const SHORTEST_STRETCH: usize = 64;

/// Watches UTF-8 go by. Zeros at the very end are only padding.
#[derive(Default)]
pub struct ZeroWatch {
    run: usize,
    found: bool,
}

impl ZeroWatch {
    /// Looks at the next bytes.
    #[inline]
    pub fn feed(&mut self, bytes: &[u8]) {
        if self.found || (self.run == 0 && memchr::memchr(0, bytes).is_none()) {
            return;
        }
        for &byte in bytes {
            self.found |= byte != 0 && self.run >= SHORTEST_STRETCH;
            self.run = if byte == 0 { self.run + 1 } else { 0 };
        }
    }

    /// The damage, if there has been any.
    pub fn damage(&self) -> Option<Error> {
        self.found.then(|| Error::damaged("a stretch of the file is zeros, so text may be missing"))
    }
}
