//! Splits content into operations. Numbers are passed over, and read only if their operator wants them.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::{File, lex};

/// A string to show, or a step between two in a `TJ` array.
pub enum Shown {
    /// The position of the bytes of a string that has no escapes.
    Plain(Range<usize>),
    /// The position of a whole token that must be decoded.
    Encoded(Range<usize>),
    Step(f32),
}

/// The operands other than numbers. The buffer is reused.
#[derive(Default)]
pub struct Operands {
    pub shown: Vec<Shown>,
    /// The number of a path's segments.
    pub segments: usize,
    /// Whether they are known to end a path that is not filled.
    pub is_unfilled: bool,
    /// The positions of the first name, and of a second name or a dictionary.
    name: Option<usize>,
    properties: Option<usize>,
}

pub struct Operation<'a> {
    pub operator: &'a [u8],
    pub data: &'a [u8],
    pub operands: &'a Operands,
    /// Where the operands start, and where the numbers after all others do.
    pub start: usize,
    pub numbers: usize,
}

impl<'a> Operation<'a> {
    /// The numbers that stand before the operator.
    #[inline]
    pub fn all_numbers(&self) -> impl Iterator<Item = f32> {
        numbers_at(self.data, self.numbers)
    }

    /// The numbers before a string.
    pub fn leading_numbers(&self) -> impl Iterator<Item = f32> {
        numbers_at(self.data, self.start)
    }

    /// The last `N` numbers, if there are as many.
    #[inline]
    pub fn numbers<const N: usize>(&self) -> Option<[f32; N]> {
        last_numbers(self.data, self.numbers)
    }

    pub fn name(&self) -> Cow<'a, [u8]> {
        self.operands.name.map(|at| lex::name(self.data, at).0).unwrap_or_default()
    }

    /// The text from the second operand of `BDC` on.
    pub fn properties(&self) -> &'a [u8] {
        self.operands.properties.map_or(&[], |at| &self.data[at..])
    }
}

#[inline]
fn numbers_at(data: &[u8], mut at: usize) -> impl Iterator<Item = f32> {
    std::iter::from_fn(move || {
        at = lex::skip_space(data, at);
        let (number, end) = lex::is_numeric(*data.get(at)?).then(|| lex::number(data, at))?;
        at = end;
        Some(number)
    })
}

/// The last `N` of the numbers that start at `at`, if there are as many.
#[inline]
fn last_numbers<const N: usize>(data: &[u8], mut at: usize) -> Option<[f32; N]> {
    let (mut numbers, mut count) = ([0.0; N], 0);
    loop {
        at = lex::skip_space(data, at);
        if !lex::is_numeric(*data.get(at)?) {
            if count > N {
                numbers.rotate_left(count % N);
            }
            return (count >= N).then_some(numbers);
        }
        (numbers[count % N], at) = lex::number(data, at);
        count += 1;
    }
}

pub struct Scanner<'a> {
    data: &'a [u8],
    file: &'a File<'a>,
    used: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(data: &'a [u8], file: &'a File<'a>) -> Self {
        Self { data, file, used: 0 }
    }

    /// The end of the last whole operation.
    pub fn used(&self) -> usize {
        self.used
    }

    /// The next operation, unless the data ends before it does.
    #[inline]
    pub fn next<'o>(&mut self, operands: &'o mut Operands) -> Option<Operation<'o>>
    where
        'a: 'o,
    {
        let (data, start) = (self.data, self.used);
        operands.shown.clear();
        (operands.name, operands.properties) = (None, None);
        let mut numbers = start;
        loop {
            let at = lex::skip_numbers(data, numbers);
            numbers = match *data.get(at)? {
                // The segments of a path come as one operation, which is taken apart only if layout needs it.
                b'm' | b'l' | b'c' | b'v' | b'y' if !continues_operator(*data.get(at + 1)?) => {
                    let (mut end, mut segments) = (at + 1, 1);
                    while let next = lex::skip_numbers(data, end)
                        && let [b'm' | b'l' | b'c' | b'v' | b'y' | b'h', b' ' | b'\n' | b'\r', ..] = data[next..]
                    {
                        (end, segments) = (next + 1, segments + 1);
                    }
                    (self.used, operands.segments) = (end, segments);
                    operands.is_unfilled = matches!(data.get(end + 1), Some(b'S' | b's' | b'W' | b'n'));
                    return Some(Operation { operator: b"m", data, operands, start, numbers });
                }
                b'A'..=b'Z' | b'a'..=b'z' | b'\'' | b'"' => {
                    let mut end = at + 1;
                    while continues_operator(*data.get(end)?) {
                        end += 1;
                    }
                    let operator = &data[at..end];
                    self.used = if operator == b"BI" { self.inline_image_end(end)? } else { end };
                    return Some(Operation { operator, data, operands, start, numbers });
                }
                b'/' => {
                    *if operands.name.is_none() { &mut operands.name } else { &mut operands.properties } = Some(at);
                    lex::word_end(data, at + 1)
                }
                b'<' if *data.get(at + 1)? == b'<' => {
                    operands.properties = Some(at);
                    lex::value_end(data, at)?
                }
                b'(' | b'<' => string(data, at, &mut operands.shown)?,
                b'[' => array(data, at + 1, &mut operands.shown)?,
                b'%' => lex::line_end(data, at),
                _ => at + 1,
            };
        }
    }

    /// The position after the `EI` of the inline image (8.9.7) whose parameters start at `at`.
    #[cold]
    fn inline_image_end(&self, start: usize) -> Option<usize> {
        let data = self.data;
        let mut at = lex::skip_space(data, start);
        while !data[at..].starts_with(b"ID") {
            at = lex::skip_space(data, lex::value_end(data, at)?);
        }
        let parameters = [b"<<", &data[start..at], b">>"].concat();
        let body = at + 3;
        let earliest = body.saturating_add(known_length(&self.file.parse(&parameters).dict()).unwrap_or(0));
        if let Some(end) = lex::keyword(data, earliest.min(data.len()), "EI").filter(|_| earliest > body) {
            return Some(end);
        }
        // The data may hold `EI` by chance, but hardly between white space and before more operators.
        let from = if earliest > data.len() && earliest - body < 16 << 20 { return None } else { body };
        memchr::memmem::find_iter(data.get(from..)?, b"EI").map(|found| from + found + 2).find(|&end| {
            let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
            data.get(end).is_some_and(u8::is_ascii_whitespace)
                && data[end..].iter().take_while(|&&byte| byte != b'(').take(12).all(is_text)
                && (lex::is_space(data[end - 3]) || data[end - 3] == b'>' || lex::keyword(data, end, "Q").is_some())
        })
    }
}

#[inline]
fn continues_operator(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'*'
}

/// The length of an inline image's data, if it is declared or the image is not compressed.
fn known_length(image: &crate::syntax::Dict<'_>) -> Option<usize> {
    let get = |short: &str, long: &str| image.get(short).or_else(|| image.get(long));
    if !get("F", "Filter").is_null() {
        return get("L", "Length").to();
    }
    let components = match &*get("CS", "ColorSpace").name() {
        b"RGB" | b"DeviceRGB" => 3,
        b"CMYK" | b"DeviceCMYK" => 4,
        _ => 1,
    };
    let bits = get("BPC", "BitsPerComponent").to::<u8>().map_or(1, usize::from) * components;
    get("W", "Width").to::<usize>()?.checked_mul(bits)?.div_ceil(8).checked_mul(get("H", "Height").to()?)
}

#[inline(always)]
fn string(data: &[u8], at: usize, shown: &mut Vec<Shown>) -> Option<usize> {
    let (end, is_encoded) =
        if data[at] == b'(' { lex::literal_end(data, at)? } else { (lex::hex_end(data, at)?, true) };
    shown.push(if is_encoded { Shown::Encoded(at..end) } else { Shown::Plain(at + 1..end - 1) });
    Some(end)
}

#[inline]
fn array(data: &[u8], mut at: usize, shown: &mut Vec<Shown>) -> Option<usize> {
    /// Bounds the memory of an array of nothing but steps and empty strings.
    const MAX_ITEMS: usize = 1 << 19;
    while shown.len() < MAX_ITEMS {
        at = match *data.get(at)? {
            b'(' | b'<' => string(data, at, shown)?,
            b'0'..=b'9' | b'-' | b'+' | b'.' => {
                let (step, end) = lex::number(data, at);
                shown.push(Shown::Step(step));
                end
            }
            b']' => return Some(at + 1),
            // Its own operator ends an array that was never closed. Another is a stray, and so is its operand.
            b'T' if matches!(data.get(at + 1)?, b'J' | b'j') => return Some(at),
            b'T' => {
                shown.pop_if(|last| matches!(last, Shown::Step(_)));
                at + 2
            }
            b'/' => lex::word_end(data, at + 1),
            b'%' => lex::line_end(data, at),
            _ => at + 1,
        };
    }
    Some(at)
}

/// Whether what is left over after the last whole operation may have shown text.
pub fn may_hold_text(rest: &[u8]) -> bool {
    rest.windows(2).any(|pair| pair == b"Tj" || pair == b"TJ") || rest.get(lex::skip_numbers(rest, 0)) == Some(&b'(')
}
