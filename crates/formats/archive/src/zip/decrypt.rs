//! The two ciphers of ZIP: PKWARE's traditional one (APPNOTE 6.1) and WinZip's AES (appendix E).

use std::io::{self, BufReader, Read};

use aes::{Aes128, Aes192, Aes256};
use ctr::Ctr128LE;
use ctr::cipher::{KeyIvInit, StreamCipher};
use hmac::{Hmac, KeyInit, Mac};
use sha1::Sha1;
use sieva_charset::Charset;
use sieva_core::{Context, Error, Result, Source, SourceReader};

use crate::codec::Packed;

/// Each password as UTF-8, and as the code pages that Windows archivers use.
pub fn legacy_passwords(context: &Context<'_>) -> Vec<Vec<u8>> {
    let charsets = [Charset::UTF_8, Charset::IBM_437, Charset::WINDOWS_1252];
    let encoded = context.passwords().iter().flat_map(|password| charsets.map(|charset| charset.encode(password)));
    let mut passwords: Vec<_> = encoded.flatten().collect();
    passwords.dedup();
    passwords
}

/// Decrypts in place.
type Cipher = Box<dyn FnMut(&mut [u8])>;

struct Decrypted<'a>(SourceReader<'a>, Cipher);

impl Read for Decrypted<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(output)?;
        self.1(&mut output[..count]);
        Ok(count)
    }
}

fn decrypted(data: Source<'_>, cipher: Cipher) -> Packed<'_> {
    Box::new(BufReader::new(Decrypted(data.reader(), cipher)))
}

/// The member's compressed bytes, unless its header shows the password to be wrong.
pub fn traditional<'a>(raw: Source<'a>, password: &[u8], check: u8) -> Result<Option<Packed<'a>>> {
    let mut keys = Keys([0x1234_5678, 0x2345_6789, 0x3456_7890]);
    password.iter().for_each(|&byte| keys.update(byte));
    let mut header = raw.array::<12>(0)?;
    keys.decrypt(&mut header);
    Ok((header[11] == check).then(|| decrypted(raw.skip(12), Box::new(move |bytes| keys.decrypt(bytes)))))
}

struct Keys([u32; 3]);

impl Keys {
    fn update(&mut self, byte: u8) {
        let [first, second, third] = &mut self.0;
        *first = crc_step(*first, byte);
        *second = second.wrapping_add(*first & 0xFF).wrapping_mul(134_775_813).wrapping_add(1);
        *third = crc_step(*third, (*second >> 24) as u8);
    }

    fn decrypt(&mut self, bytes: &mut [u8]) {
        for byte in bytes {
            let key = self.0[2] & 0xFFFF | 2;
            *byte ^= ((key * (key ^ 1)) >> 8) as u8;
            self.update(*byte);
        }
    }
}

fn crc_step(crc: u32, byte: u8) -> u32 {
    static TABLE: std::sync::LazyLock<[u32; 256]> =
        std::sync::LazyLock::new(|| std::array::from_fn(|byte| !crc32fast::hash(&[!(byte as u8)]) ^ 0x00FF_FFFF));
    crc >> 8 ^ TABLE[usize::from(crc as u8 ^ byte)]
}

/// The member's compressed bytes, once a password has been found that authenticates them.
pub fn aes<'a>(raw: Source<'a>, strength: u8, context: &Context<'_>) -> Result<Packed<'a>> {
    const CODE: u64 = 10;
    const PIECE: usize = 64 << 10;
    let damaged = || Error::damaged("the encrypted member is damaged");
    let key_size = [16, 24, 32].get(usize::from(strength).wrapping_sub(1)).copied().ok_or_else(damaged)?;
    let salt = raw.bytes(0, key_size / 2)?;
    let verifier = raw.array::<2>(salt.len() as u64)?;
    let rest = raw.skip(salt.len() as u64 + 2);
    let data = rest.range(0, rest.len().checked_sub(CODE).ok_or_else(damaged)?);
    let mut failure = context.password_error();
    for password in legacy_passwords(context) {
        let mut derived = vec![0; 2 * key_size + 2];
        pbkdf2::pbkdf2_hmac::<Sha1>(&password, &salt, 1000, &mut derived);
        if !derived.ends_with(&verifier) {
            continue;
        }
        let mut code = Hmac::<Sha1>::new_from_slice(&derived[key_size..2 * key_size]).map_err(|_| damaged())?;
        for offset in (0..data.len()).step_by(PIECE) {
            context.tick();
            code.update(&data.bytes(offset, PIECE)?);
        }
        if code.verify_truncated_left(&rest.bytes(data.len(), CODE as usize)?).is_ok() {
            let cipher = match key_size {
                16 => counter_mode::<Ctr128LE<Aes128>>,
                24 => counter_mode::<Ctr128LE<Aes192>>,
                _ => counter_mode::<Ctr128LE<Aes256>>,
            };
            return Ok(decrypted(data, cipher(&derived[..key_size]).ok_or_else(damaged)?));
        }
        failure = damaged();
    }
    Err(failure)
}

fn counter_mode<C: KeyIvInit + StreamCipher + 'static>(key: &[u8]) -> Option<Cipher> {
    let mut cipher = C::new_from_slices(key, &1u128.to_le_bytes()).ok()?;
    Some(Box::new(move |bytes| cipher.apply_keystream(bytes)))
}
