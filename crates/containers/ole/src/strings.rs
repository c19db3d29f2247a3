//! The text in data whose structure is not read.

use std::sync::LazyLock;

use sieva_bytes::Window;
use sieva_charset::Charset;
use sieva_core::{Result, Sink, Source};

/// Shorter runs of letters are likely to be numbers.
const SHORTEST: usize = 4;
/// A scan gets those too, if they have this many. One letter would be found in any data.
const SHORTEST_DOUBTFUL: usize = 2;
/// Those of Japanese, simplified Chinese, Korean and traditional Chinese.
const DOUBLE_BYTE_CODE_PAGES: [u16; 4] = [932, 936, 949, 950];
/// A longer run is given in pieces.
const LONGEST: usize = 1 << 20;

/// Whether each unit of UTF-16 is in everyday use in East Asia. Half of all pairs of bytes are an ideograph or a
/// syllable, but only a seventh are among the first level of GB 2312, Big5, JIS X 0208 or KS X 1001.
static EVERYDAY: LazyLock<Vec<bool>> = LazyLock::new(|| {
    let mut everyday = vec![false; 1 << 16];
    everyday[0x3041..=0x30FF].fill(true);
    for (code_page, rows) in [(936, 0xB0..=0xD7), (950, 0xA4..=0xC5), (20932, 0xB0..=0xCF), (949, 0xB0..=0xC8)] {
        let cells = (0xA1..=0xFE).chain((0x40..=0x7E).filter(|_| code_page == 950));
        let bytes = Vec::from_iter(rows.flat_map(|row| cells.clone().flat_map(move |cell| [row, cell])));
        let Some(charset) = Charset::from_code_page(code_page) else { continue };
        for unit in charset.decode(&bytes).encode_utf16() {
            everyday[usize::from(unit)] = true;
        }
    }
    everyday
});

/// Gives as stored text the runs of letters in Windows-1252 and UTF-8, and in UTF-16 those of the alphabets from Latin
/// to Thai and of Chinese, Japanese and Korean. [Doubtful text](Sink::wants_doubtful_text) adds shorter runs, and those
/// in East Asia's code pages.
pub fn give_strings(source: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let shortest = if sink.wants_doubtful_text() { SHORTEST_DOUBTFUL } else { SHORTEST };
    let mut window = Window::new(source);
    for (start, width) in [(0, 1), (0, 2), (1, 2)] {
        let mut run = Run::default();
        for offset in (start..source.len()).step_by(width) {
            let character = match *window.get(offset, width)? {
                [byte] if width == 1 => narrow(byte),
                [low, high] => wide(u16::from_le_bytes([low, high])),
                _ => None,
            };
            match character {
                Some(character) => run.push(character, sink)?,
                // Three bytes are too little to go by, unless what follows them is a terminator or a length. Any two
                // turn up by chance.
                None if width == 1 && window.get(offset, 1)? >= b" " => run.end(SHORTEST, sink)?,
                None if width == 1 => run.end(shortest.max(SHORTEST - 1), sink)?,
                None => run.end(shortest, sink)?,
            }
        }
        run.end(shortest, sink)?;
    }
    (0..2).try_for_each(|start| give_east_asian(source.skip(start), sink))?;
    give_multibyte(source, shortest, sink)
}

/// Reads each stretch between control bytes that is not all ASCII in the charsets with several bytes to a letter.
fn give_multibyte(source: Source<'_>, shortest: usize, sink: &mut Sink<'_>) -> Result<()> {
    let mut charsets = Vec::new();
    if sink.wants_doubtful_text() {
        charsets.extend(DOUBLE_BYTE_CODE_PAGES.iter().filter_map(|&page| Charset::from_code_page(page)));
    }
    let (mut window, mut stretch) = (Window::new(source), Vec::new());
    for offset in 0..=source.len() {
        let byte = window.get(offset, 1)?.first().copied().unwrap_or(0);
        if byte >= b' ' {
            stretch.push(byte);
            if stretch.len() < LONGEST {
                continue;
            }
        }
        if !stretch.is_ascii() {
            for text in stretch.utf8_chunks().map(|chunk| chunk.valid()) {
                if !text.is_ascii() && text.chars().filter(|letter| letter.is_alphabetic()).count() >= shortest {
                    sink.stored(text)?;
                }
            }
            for charset in &charsets {
                let text = charset.decode(&stretch);
                let runs = text.split(|letter| !u16::try_from(letter).is_ok_and(is_east_asian));
                runs.filter(|run| run.chars().count() >= shortest).try_for_each(|run| sink.stored(run))?;
            }
        }
        stretch.clear();
    }
    Ok(())
}

/// Punctuation and kana, ideographs, Hangul, and the wide forms of ASCII.
fn is_east_asian(unit: u16) -> bool {
    matches!(unit, 0x3001..=0x30FF | 0x4E00..=0x9FFF | 0xAC00..=0xD7A3 | 0xFF01..=0xFF5E)
}

/// Reads on its own pass, since bytes that look like an ideograph would otherwise cling to the ends of other strings.
fn give_east_asian(source: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let (mut window, mut run) = (Window::new(source), Vec::new());
    for offset in (0..source.len() + 2).step_by(2) {
        let unit = window.get(offset, 2)?.try_into().map_or(0, u16::from_le_bytes);
        let belongs = is_east_asian(unit) || (unit == u16::from(b' ') && !run.is_empty());
        if belongs {
            run.push(unit);
        }
        if !belongs || run.len() > LONGEST {
            if is_east_asian_text(&run) || (run.len() >= SHORTEST_DOUBTFUL && sink.wants_doubtful_text()) {
                sink.stored(String::from_utf16_lossy(&run).trim_end())?;
            }
            run.clear();
        }
    }
    Ok(())
}

fn is_east_asian_text(run: &[u16]) -> bool {
    if run.len() < SHORTEST || run.iter().all(|&unit| unit == run[0]) {
        return false;
    }
    let everyday = run.iter().filter(|&&unit| EVERYDAY[usize::from(unit)]).count();
    // Two letters of ASCII are an ideograph, and so is one in UTF-16 that is read from its second byte.
    let is_other_text = run.iter().all(|unit| unit.to_le_bytes().is_ascii());
    everyday >= SHORTEST && everyday * 3 >= run.len() * 2 && !is_other_text
}

fn narrow(byte: u8) -> Option<char> {
    match byte {
        b' '..=b'~' | 0xC0..=0xFC => Some(byte.into()),
        0x92 => Some('’'),
        0x96 => Some('–'),
        _ => None,
    }
}

fn wide(unit: u16) -> Option<char> {
    let character = char::from_u32(unit.into())?;
    match character {
        ' '..='~' | 'À'..='ü' | '‐'..='”' => Some(character),
        // Latin's extensions, Greek, Cyrillic, Armenian, Hebrew and Arabic.
        'Ā'..='ț' | 'Ά'..='ۿ' if character.is_alphabetic() => Some(character),
        // India's scripts and Thai, whose signs are part of their words.
        '\u{900}'..='\u{E5B}' => Some(character),
        _ => None,
    }
}

#[derive(Default)]
struct Run {
    text: String,
    /// The letters that are likely to be text: ASCII's, and those from the same 256 characters as the last other one.
    letters: usize,
    block: u32,
}

impl Run {
    fn push(&mut self, character: char, sink: &mut Sink<'_>) -> Result<()> {
        let (block, place) = (u32::from(character) >> 8, u32::from(character) & 0xFF);
        // Small numbers that are read from their second byte have a place of 0.
        let continues_script = block != 0 && place != 0 && std::mem::replace(&mut self.block, block) == block;
        let is_new = !self.text.ends_with(character);
        self.letters += usize::from(character.is_ascii_alphanumeric() || (continues_script && is_new));
        self.text.push(character);
        if self.text.len() > LONGEST { self.end(SHORTEST, sink) } else { Ok(()) }
    }

    fn end(&mut self, shortest: usize, sink: &mut Sink<'_>) -> Result<()> {
        // The first letter of a script has none before it to agree with.
        let is_doubtful_word = shortest < SHORTEST && self.block != 0 && self.letters + 1 >= shortest;
        if self.letters >= shortest || is_doubtful_word {
            sink.stored(&self.text)?;
        }
        self.text.clear();
        (self.letters, self.block) = (0, 0);
        Ok(())
    }
}
