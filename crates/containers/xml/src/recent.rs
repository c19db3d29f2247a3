//! Reading an element once when its neighbours repeat it byte for byte, as the formatting of runs does.

use sieva_core::Result;

use crate::Reader;
use crate::reader::Mode;
use crate::simd::Block;

const LONGEST: usize = 2048;

/// The content of the element last read, and what was made of it.
#[derive(Default)]
pub struct Recent<T> {
    content: Vec<u8>,
    value: Option<T>,
}

impl<T: Copy> Recent<T> {
    /// What `read` makes of the element that has just started, which must depend on nothing but its content. If that is
    /// the same as last time, it is passed over instead.
    #[inline]
    pub fn read(&mut self, xml: &mut Reader<'_>, read: impl FnOnce(&mut Reader<'_>) -> Result<T>) -> Result<T> {
        let Some(&open) = xml.open.last().filter(|_| xml.mode == Mode::Content) else { return read(xml) };
        if let Some(value) = self.value
            && xml.window.rest().strip_prefix(&*self.content).is_some_and(|after| after.starts_with(b"</"))
            && xml.end_tag(xml.window.position + self.content.len() + 2).is_some()
        {
            return Ok(value);
        }
        let (start, passed, depth) = (xml.window.position, xml.window.passed, xml.depth());
        let value = read(xml)?;
        let (bytes, end) = (xml.window.padded(), xml.window.position.saturating_sub(open.length as usize + 3));
        let is_whole = xml.window.passed == passed && xml.depth() < depth && (start..start + LONGEST).contains(&end);
        if is_whole && bytes[end..].starts_with(b"</") && open.starts_like(Block::at(bytes, end + 2)) {
            bytes[start..end].clone_into(&mut self.content);
            self.value = Some(value);
        }
        Ok(value)
    }
}
