//! The two kinds of LZ77 that pages are packed with: sections 4.7 and 5.10 of the specification.

use sieva_bytes::Cursor;
use sieva_core::{Error, Result};

struct Output {
    bytes: Vec<u8>,
    limit: usize,
}

fn damaged() -> Error {
    Error::damaged("a page is damaged")
}

impl Output {
    fn push(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() > self.limit - self.bytes.len() {
            return Err(damaged());
        }
        self.bytes.extend(bytes);
        Ok(())
    }

    fn repeat(&mut self, distance: usize, mut length: usize) -> Result<()> {
        if distance == 0 || distance > self.bytes.len() || length > self.limit - self.bytes.len() {
            return Err(damaged());
        }
        let start = self.bytes.len() - distance;
        while length > 0 {
            let piece = length.min(self.bytes.len() - start);
            self.bytes.extend_from_within(start..start + piece);
            length -= piece;
        }
        Ok(())
    }
}

fn byte(packed: &mut Cursor<'_>) -> Result<usize> {
    packed.u8().map(usize::from)
}

/// Unpacks a page of any release but 2007, into at most `limit` bytes.
pub(super) fn unpack(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    const END: usize = 0x11;
    // A length that does not fit in the bits of `mask` goes on in further bytes.
    let length_in = |code: usize, mask: usize, packed: &mut Cursor<'_>| {
        if code & mask != 0 {
            return Ok::<_, Error>(code & mask);
        }
        let mut length = mask;
        loop {
            match byte(packed)? {
                0 => length += 0xFF,
                last => return Ok(length + last),
            }
        }
    };
    let (mut packed, mut out) = (Cursor::new(packed), Output { bytes: Vec::new(), limit });
    while !packed.is_empty() {
        let code = byte(&mut packed)?;
        let (length, distance, literals) = match code {
            END => break,
            ..0x10 => {
                let length = length_in(code, 0xF, &mut packed)? + 3;
                out.push(packed.take(length)?)?;
                continue;
            }
            0x10..0x40 => {
                let (mask, base) = if code < 0x20 { (7, 0x4000 + ((code & 8) << 11)) } else { (0x1F, 1) };
                let length = length_in(code, mask, &mut packed)? + 2;
                let pair = usize::from(packed.u16()?);
                (length, base + (pair >> 2), pair & 3)
            }
            _ => ((code >> 4) - 1, 1 + (code >> 2 & 3) + (byte(&mut packed)? << 2), code & 3),
        };
        out.repeat(distance, length)?;
        out.push(packed.take(literals)?)?;
    }
    Ok(out.bytes)
}

/// In release 2007, literal bytes are stored in pieces, the last piece first. These are the lengths of the pieces, in the
/// order of the output, for each length up to 32. A piece of two or three bytes in the output is as many of one here.
#[rustfmt::skip]
const PIECES: [&[usize]; 33] = [
    &[], &[1], &[1, 1], &[1, 1, 1], &[4], &[1, 4], &[1, 4, 1], &[1, 1, 4, 1],
    &[8], &[1, 8], &[1, 8, 1], &[1, 1, 8, 1], &[4, 8], &[1, 4, 8], &[1, 4, 8, 1], &[1, 1, 4, 8, 1],
    &[8, 8], &[8, 1, 8], &[1, 8, 8, 1], &[1, 1, 1, 8, 8], &[4, 8, 8], &[1, 4, 8, 8], &[1, 1, 4, 8, 8], &[1, 1, 1, 4, 8, 8],
    &[8, 8, 8], &[8, 1, 8, 8], &[1, 8, 1, 8, 8], &[1, 1, 8, 1, 8, 8], &[4, 8, 8, 8], &[1, 4, 8, 8, 8],
    &[1, 1, 4, 8, 8, 8], &[1, 4, 8, 8, 8, 1, 1], &[8, 8, 8, 8],
];

/// Unpacks a page of release 2007, into at most `limit` bytes.
pub(super) fn unpack_2007(packed: &[u8], limit: usize) -> Result<Vec<u8>> {
    let (mut packed, mut out) = (Cursor::new(packed), Output { bytes: Vec::new(), limit });
    let mut code = byte(&mut packed)?;
    let mut literals = if code >> 4 == 2 { byte(packed.skip(2)?)? & 7 } else { literal_length(code, &mut packed)? };
    loop {
        for mut group in packed.take(literals)?.chunks(32) {
            for &length in PIECES[group.len()] {
                let piece;
                (group, piece) = group.split_at(group.len() - length);
                out.push(piece)?;
            }
        }
        if packed.is_empty() {
            return Ok(out.bytes);
        }
        code = byte(&mut packed)?;
        // Directly after a match, the top half of a code is 0 for literals, and 15 for the match that 0 is elsewhere.
        if literals == 0 && code >> 4 == 0 {
            literals = literal_length(code, &mut packed)?;
            continue;
        } else if literals == 0 && code >> 4 == 0xF {
            code &= 0xF;
        }
        literals = copy_match(code, &mut packed, &mut out)?;
    }
}

fn literal_length(code: usize, packed: &mut Cursor<'_>) -> Result<usize> {
    let mut length = code + 8;
    if code == 0xF {
        let mut more = byte(packed)?;
        length += more;
        let mut is_longer = more == 0xFF;
        while is_longer {
            more = packed.u16()?.into();
            length += more;
            is_longer = more == 0xFFFF;
        }
    }
    Ok(length)
}

/// Gives the number of literals that follow, which the last byte of a match has in its lowest bits.
fn copy_match(code: usize, packed: &mut Cursor<'_>, out: &mut Output) -> Result<usize> {
    let (low, first) = (code & 0xF, byte(packed)?);
    let (length, distance, last) = match code >> 4 {
        0 => {
            let last = byte(packed)?;
            (low + 0x13 + (last >> 3 & 0x10), 1 + first + ((last & 0x78) << 5), last)
        }
        1 => {
            let last = byte(packed)?;
            (low + 3, 1 + first + ((last & 0xF8) << 5), last)
        }
        2 if low < 8 => {
            let (distance, last) = (first | byte(packed)? << 8, byte(packed)?);
            (low + (last & 0xF8), distance, last)
        }
        2 => {
            let (distance, middle, last) = (first | byte(packed)? << 8, byte(packed)?, byte(packed)?);
            (0x100 + (low & 7) + (middle << 3) + ((last & 0xF8) << 8), distance + 1, last)
        }
        length => (length, 1 + low + ((first & 0xF8) << 1), first),
    };
    out.repeat(distance, length)?;
    Ok(last & 7)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_may_overlap_what_they_write() {
        let packed = b"\x01tide\x9D\0!\x21\0\0\x11";
        assert_eq!(unpack(packed, 99).unwrap(), b"tidetidetide!!!!");
        assert!(unpack(packed, 15).is_err());
    }

    #[test]
    fn literals_of_2007_come_in_pieces() {
        assert!(PIECES.iter().enumerate().all(|(length, pieces)| pieces.iter().sum::<usize>() == length));
        let packed = b"\x01bb tidese\x43\x02?!\x30\0";
        assert_eq!(unpack_2007(packed, 99).unwrap(), b"ebb tidesides!????");
    }
}
