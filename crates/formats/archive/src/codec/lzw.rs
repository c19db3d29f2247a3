//! The LZW of Unix `compress`. Unlike that of GIF and TIFF, which libraries decode, it has codes of up to 16 bits,
//! stored in groups of eight, and drops the rest of a group whenever the width changes.

use std::io::{self, Read};

use sieva_core::{Error, Result};

use super::{Packed, read_array};

const CLEAR: usize = 256;
const FIRST_WIDTH: usize = 9;

pub struct Decoder<'a> {
    input: Packed<'a>,
    max_width: usize,
    has_clear_code: bool,
    width: usize,
    /// For each code: the code of all but its last byte, and that byte.
    table: Vec<(u16, u8)>,
    /// The previous code and its first byte.
    previous: Option<(u16, u8)>,
    group: u128,
    codes_in_group: usize,
    /// Decoded bytes not yet given, last first.
    pending: Vec<u8>,
}

impl<'a> Decoder<'a> {
    pub fn new(mut input: Packed<'a>) -> Result<Self> {
        let [0x1F, 0x9D, flags] = read_array(&mut input)? else { return Err(corrupt()) };
        let (max_width, has_clear_code) = (usize::from(flags & 0x1F), flags & 0x80 != 0);
        if !(FIRST_WIDTH..=16).contains(&max_width) {
            return Err(corrupt());
        }
        let (table, pending) = (vec![(0, 0); CLEAR + usize::from(has_clear_code)], Vec::new());
        let width = FIRST_WIDTH;
        Ok(Self {
            input,
            max_width,
            has_clear_code,
            width,
            table,
            previous: None,
            group: 0,
            codes_in_group: 0,
            pending,
        })
    }

    fn next_code(&mut self) -> Result<Option<usize>> {
        if self.table.len() >> self.width > 0 && self.width < self.max_width {
            (self.width, self.codes_in_group) = (self.width + 1, 0);
        }
        if self.codes_in_group == 0 {
            let mut bytes = [0; 16];
            let mut filled = 0;
            while let count @ 1.. = self.input.read(&mut bytes[filled..self.width])? {
                filled += count;
            }
            (self.group, self.codes_in_group) = (u128::from_le_bytes(bytes), filled * 8 / self.width);
        }
        let Some(left) = self.codes_in_group.checked_sub(1) else { return Ok(None) };
        let code = self.group as usize & ((1 << self.width) - 1);
        (self.group, self.codes_in_group) = (self.group >> self.width, left);
        Ok(Some(code))
    }

    fn expand(&mut self, code: usize) -> Result<()> {
        if code == CLEAR && self.has_clear_code {
            self.table.truncate(CLEAR + 1);
            (self.width, self.codes_in_group, self.previous) = (FIRST_WIDTH, 0, None);
            return Ok(());
        }
        let mut link = code;
        if code >= self.table.len() {
            // The code that is about to be defined: the previous string and its own first byte.
            let (previous, first) = self.previous.filter(|_| code == self.table.len()).ok_or_else(corrupt)?;
            self.pending.push(first);
            link = previous.into();
        }
        while link >= CLEAR {
            let (prefix, byte) = self.table[link];
            self.pending.push(byte);
            link = prefix.into();
        }
        self.pending.push(link as u8);
        if let Some((previous, _)) = self.previous.filter(|_| self.table.len() >> self.max_width == 0) {
            self.table.push((previous, link as u8));
        }
        self.previous = Some((code as u16, link as u8));
        Ok(())
    }
}

impl Read for Decoder<'_> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        for (count, slot) in output.iter_mut().enumerate() {
            *slot = loop {
                if let Some(byte) = self.pending.pop() {
                    break byte;
                }
                let Some(code) = self.next_code()? else { return Ok(count) };
                self.expand(code)?;
            };
        }
        Ok(output.len())
    }
}

fn corrupt() -> Error {
    Error::damaged("the compressed data is corrupt")
}
