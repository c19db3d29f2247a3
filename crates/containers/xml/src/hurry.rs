//! Passing over an element by searching for its end tag, which is several times as fast as scanning its content.

use crate::Reader;
use crate::reader::{Mode, Open};
use crate::simd::{Block, WIDTH};

/// While less than this has been searched, the window is refilled to search on.
const NEAR: usize = 64 << 10;

impl Reader<'_> {
    /// Moves toward the end of the innermost element, if it can do so without changing where that ends.
    #[inline(always)]
    pub(crate) fn hurry(&mut self) {
        let at = self.window.position;
        if self.mode == Mode::Content && self.window.padded()[at..at + 2] != *b"</" {
            self.search_end();
        }
    }

    #[inline(never)]
    fn search_end(&mut self) {
        // What has been searched in vain is scanned, or nested elements would each search it again.
        let Some(&open) = self.open.last().filter(|_| self.offset() >= self.searched_to) else { return };
        let mut searched = 0;
        loop {
            let (bytes, start) = (self.window.padded(), self.window.position);
            let limit = self.window.end().saturating_sub(open.length as usize + 2).max(start);
            match next_of_name(bytes, start + searched, limit, &open) {
                Some(at) if bytes[at + 1] == b'/' => return self.window.position = at,
                Some(at) => searched = at - start,
                None => {
                    searched = limit - start;
                    // A failure to read is met again by the scan.
                    if searched < NEAR && self.window.refill().unwrap_or(false) {
                        continue;
                    }
                }
            }
            return self.searched_to = self.offset() + searched as u64;
        }
    }
}

/// The next start or end tag of this name, or else a comment, CDATA or instruction, which might hide one.
#[inline(always)]
fn next_of_name(bytes: &[u8], mut at: usize, limit: usize, open: &Open) -> Option<usize> {
    let length = open.length as usize;
    let known = length.min(WIDTH);
    let last = open.head[known - 1];
    while at < limit {
        let (second, at_last) = (Block::at(bytes, at + 1), |offset| Block::at(bytes, at + known + offset).equal(last));
        let specials = second.equal(b'!') | second.equal(b'?');
        let opens = Block::at(bytes, at).equal(b'<');
        let mut candidates = opens & (specials | at_last(0) | (second.equal(b'/') & at_last(1)));
        while candidates != 0 {
            let found = at + candidates.trailing_zeros() as usize;
            if found >= limit {
                return None;
            }
            let name = found + 1 + usize::from(bytes[found + 1] == b'/');
            let is_named =
                open.starts_like(Block::at(bytes, name)) && matches!(bytes[name + length], 0..=b' ' | b'>' | b'/');
            if is_named || matches!(bytes[found + 1], b'!' | b'?') {
                return Some(found);
            }
            candidates &= candidates - 1;
        }
        at += WIDTH;
    }
    None
}
