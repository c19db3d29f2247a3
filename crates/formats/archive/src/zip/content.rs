//! The members that no document package has: those that are encrypted, or compressed with something other than Deflate.

use std::io::{self, Read};

use sieva_core::{Context, Error, ErrorKind, Result};
use sieva_zip::{Archive, Entry};

use super::decrypt;
use crate::codec::{Codec, Decoded, Packed, packed};
use crate::member::drain;

const WINZIP_AES: u16 = 99;
const AES_FIELD: u16 = 0x9901;
const STRONG_ENCRYPTION: u16 = 1 << 6;

pub fn open<'a>(archive: &Archive<'a>, entry: &Entry, context: &'a Context<'a>) -> Result<Box<dyn Read + 'a>> {
    let decode = |method, input: Packed<'a>, expected| {
        let content = codec(method, entry)?.decode(input, context)?;
        Ok(Checked { content, checksum: crc32fast::Hasher::new(), expected })
    };
    if !entry.is_encrypted() {
        return Ok(match entry.method {
            0 | 8 => Box::new(archive.read(entry)?),
            method => Box::new(decode(method, packed(archive.raw(entry)?), entry.crc)?),
        });
    } else if entry.flags & STRONG_ENCRYPTION != 0 {
        return Err(Error::encrypted("the member has PKWARE's strong encryption, which is not supported"));
    }
    let raw = archive.raw(entry)?;
    if entry.method == WINZIP_AES {
        let Some(&[version, _, _, _, strength, low, high]) = entry.extra_field(archive.source(), AES_FIELD)?.as_deref()
        else {
            return Err(Error::damaged("the member's encryption header is missing"));
        };
        // Version 2 has only the authentication code.
        let crc = entry.crc.filter(|_| version == 1);
        return Ok(Box::new(decode(u16::from_le_bytes([low, high]), decrypt::aes(raw, strength, context)?, crc)?));
    }
    let check = entry.password_check(archive.source())?;
    for password in decrypt::legacy_passwords(context) {
        let attempt = || {
            decrypt::traditional(raw, &password, check)?.map(|input| decode(entry.method, input, entry.crc)).transpose()
        };
        // One wrong password in 256 passes the check, so only the checksum proves it right.
        match attempt().and_then(|content| content.map(drain).transpose()) {
            Ok(Some(())) => return Ok(Box::new(attempt()?.ok_or_else(|| context.password_error())?)),
            Err(error) if error.kind() != ErrorKind::Damaged => return Err(error),
            _ => {}
        }
    }
    Err(context.password_error())
}

/// APPNOTE 4.4.5.
fn codec(method: u16, entry: &Entry) -> Result<Codec> {
    Ok(match method {
        0 => Codec::Stored,
        6 => Codec::Implode(entry.flags, entry.size),
        8 => Codec::Deflate,
        9 => Codec::Deflate64,
        12 => Codec::Bzip2,
        14 => Codec::ZipLzma(entry.size),
        20 | 93 => Codec::Zstd,
        95 => Codec::Xz,
        _ => return Err(Error::unsupported(format!("ZIP compression method {method} is not supported"))),
    })
}

struct Checked<'a> {
    content: Decoded<'a>,
    checksum: crc32fast::Hasher,
    expected: Option<u32>,
}

impl Read for Checked<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let count = self.content.read(output)?;
        self.checksum.update(&output[..count]);
        if count == 0 && !output.is_empty() && self.expected.is_some_and(|crc| crc != self.checksum.clone().finalize())
        {
            return Err(Error::damaged("the member's checksum is wrong").into());
        }
        Ok(count)
    }
}
