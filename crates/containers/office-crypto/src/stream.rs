//! Reading an encrypted stream at any offset.

use std::io;

use sieva_core::{ReadAt, Source};

use crate::{Rc4Key, XorKey};

/// How the bytes of a stream were encrypted.
#[derive(Clone)]
pub enum StreamKey {
    /// With a new key for each block of this many bytes: 512 in Word, 1024 in Excel.
    Rc4(Rc4Key, u64),
    /// With Word's XOR obfuscation.
    WordXor(XorKey),
}

impl StreamKey {
    /// Decrypts bytes that lie at `offset` in their stream.
    pub fn decrypt(&self, mut bytes: &mut [u8], mut offset: u64) {
        match self {
            Self::WordXor(key) => key.decrypt_word(bytes, offset),
            Self::Rc4(key, block_size) => {
                while !bytes.is_empty() {
                    let within = offset % block_size;
                    let (piece, rest) = bytes.split_at_mut(bytes.len().min((block_size - within) as usize));
                    let mut keystream = key.block((offset / block_size) as u32);
                    keystream.skip(within as usize);
                    keystream.apply(piece);
                    (offset, bytes) = (offset + piece.len() as u64, rest);
                }
            }
        }
    }
}

/// A stream that is decrypted as it is read.
pub struct Decrypted<'a> {
    encrypted: Source<'a>,
    key: &'a StreamKey,
    plain_prefix: u64,
}

impl<'a> Decrypted<'a> {
    /// The first `plain_prefix` bytes were left as they are, as the start of Word's FIB is.
    pub fn new(encrypted: Source<'a>, key: &'a StreamKey, plain_prefix: u64) -> Self {
        Self { encrypted, key, plain_prefix }
    }

    /// The decrypted bytes.
    pub fn source(&self) -> Source<'_> {
        Source::new(self, self.encrypted.len())
    }
}

impl ReadAt for Decrypted<'_> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.encrypted.read_at(offset, buffer)?;
        let plain = self.plain_prefix.saturating_sub(offset).min(count as u64);
        self.key.decrypt(&mut buffer[plain as usize..count], offset + plain);
        Ok(count)
    }
}
