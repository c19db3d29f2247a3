//! XOR obfuscation, which Word and Excel used up to version 95 and offered later: [MS-OFFCRYPTO] 2.3.7.

use sieva_charset::Charset;
use sieva_core::{Context, Result};

use crate::try_passwords;

const PADDING: [u8; 15] = [0xBB, 0xFF, 0xFF, 0xBA, 0xFF, 0xFF, 0xB9, 0x80, 0x00, 0xBE, 0x0F, 0x00, 0xBF, 0x0F, 0x00];

/// The sixteen bytes that a document was combined with.
#[derive(Clone, Copy)]
pub struct XorKey([u8; 16]);

impl XorKey {
    /// Finds the password for a workbook, given the key and the verifier of its `FilePass` record.
    pub fn unlock_excel(key: u16, verifier: u16, context: &Context<'_>) -> Result<Self> {
        Self::unlock(key, verifier, 2, context)
    }

    /// Finds the password for a Word document, given the `lKey` of its FIB.
    pub fn unlock_word(key_and_verifier: u32, context: &Context<'_>) -> Result<Self> {
        Self::unlock((key_and_verifier >> 16) as u16, key_and_verifier as u16, 7, context)
    }

    fn unlock(key: u16, verifier: u16, rotation: u32, context: &Context<'_>) -> Result<Self> {
        try_passwords(context, |password| {
            // Word takes one byte of each character, and Excel the code page of the machine.
            let narrow = |unit: u16| if unit as u8 == 0 { (unit >> 8) as u8 } else { unit as u8 };
            let in_code_pages = (1250..=1258).filter_map(|page| Charset::from_code_page(page)?.encode(password));
            let mut spellings = [password.encode_utf16().map(narrow).collect()].into_iter().chain(in_code_pages);
            Ok(spellings.find_map(|mut bytes: Vec<u8>| {
                bytes.truncate(15);
                (key_of(&bytes) == key && verifier_of(&bytes) == verifier).then(|| {
                    bytes.extend(PADDING);
                    bytes.resize(16, 0);
                    Self(std::array::from_fn(|at| (bytes[at] ^ key.to_le_bytes()[at % 2]).rotate_left(rotation)))
                })
            }))
        })
    }

    /// Decrypts the data of a workbook's record, which ends at `end` in its stream.
    pub fn decrypt_excel_record(&self, data: &mut [u8], end: u64) {
        for (byte, at) in data.iter_mut().zip(end..) {
            *byte = byte.rotate_left(3) ^ self.0[at as usize % 16];
        }
    }

    /// Decrypts bytes that lie at `offset` in a stream of a Word document.
    pub fn decrypt_word(&self, bytes: &mut [u8], offset: u64) {
        for (byte, at) in bytes.iter_mut().zip(offset..) {
            let mask = self.0[at as usize % 16];
            if *byte != 0 && *byte != mask {
                *byte ^= mask;
            }
        }
    }
}

/// The specification's two tables are successive states of the CCITT shift register.
fn key_of(password: &[u8]) -> u16 {
    let step = |state: u16| state << 1 ^ if state & 0x8000 == 0 { 0 } else { 0x1021 };
    let (mut key, mut state, mut initial) = (0, 0x8000, 0xFFFF);
    for (byte, bit) in password.iter().rev().flat_map(|byte| (0..8).map(move |bit| (byte & 0x7F, bit))) {
        (state, initial) = (step(state), step(initial));
        key ^= if byte >> bit & 1 == 1 { state } else { 0 };
    }
    key ^ initial
}

fn verifier_of(password: &[u8]) -> u16 {
    let bytes = password.iter().rev().copied().chain([password.len() as u8]);
    bytes.fold(0, |verifier: u16, byte| (verifier >> 14 & 1 | verifier << 1 & 0x7FFF) ^ u16::from(byte)) ^ 0xCE4B
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shift_register_gives_the_initial_codes_of_the_specification() {
        assert_eq!([1, 2, 3, 15].map(|length| key_of(&[0; 15][..length])), [0xE1F0, 0x1D0F, 0xCC9C, 0x4EC3]);
    }

    #[test]
    fn the_verifier_is_the_hash_that_protects_sheets() {
        assert_eq!(verifier_of(b"password"), 0x83AF);
    }
}
