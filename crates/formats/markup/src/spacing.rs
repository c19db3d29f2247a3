//! White space in markup, where any run of it stands for one space.

use sieva_core::{Result, Sink};
use sieva_xml::simd::{Block, WIDTH, padded};

/// Gives `text` to the sink with each run of white space as one gap.
#[inline]
pub(crate) fn write_collapsed(mut text: &str, sink: &mut Sink<'_>) -> Result<()> {
    while let Some(first) = text.as_bytes().first() {
        let run;
        if first.is_ascii_whitespace() {
            (_, text) = text.split_at(spaces(text.as_bytes()));
            sink.space();
        } else {
            (run, text) = text.split_at(words(text.as_bytes(), []));
            sink.text(run)?;
        }
    }
    Ok(())
}

/// The length of the white space that `text` starts with, or of a part of it.
#[inline(always)]
pub(crate) fn spaces(text: &[u8]) -> usize {
    length_before(text, |block, _| !(block.equal(b' ') | block.equal(b'\n') | block.equal(b'\t') | block.equal(b'\r')))
}

/// The length of the start of `text` that has only single spaces between its words, and none of the `stops`.
#[inline(always)]
pub(crate) fn words<const N: usize>(text: &[u8], stops: [u8; N]) -> usize {
    let stopping = |block: Block| stops.iter().fold(0, |mask, &stop| mask | block.equal(stop));
    length_before(text, |block, next| {
        block.at_most(0x1F) | stopping(block) | (block.equal(b' ') & (next.at_most(b' ') | stopping(next)))
    })
}

/// Where the first end after the first byte is, given each block and the one a byte later. NUL must be an end.
#[inline(always)]
fn length_before(text: &[u8], ends: impl Fn(Block, Block) -> u32) -> usize {
    let (mut at, mut spare) = (1, [0; WIDTH + 1]);
    loop {
        let bytes = padded(text, at, &mut spare);
        match ends(Block::at(bytes, 0), Block::at(bytes, 1)) as u16 {
            0 => at += WIDTH,
            found => return at + found.trailing_zeros() as usize,
        }
    }
}
