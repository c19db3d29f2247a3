//! The ways to write the number of a list item or a note.

use std::fmt::Write;

/// A way to write numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numeral {
    /// 1, 2, 3.
    #[default]
    Decimal,
    /// 01, 02, 03.
    DecimalZero,
    /// 1st, 2nd, 3rd.
    Ordinal,
    /// One, Two, Three.
    CardinalWords,
    /// First, Second, Third.
    OrdinalWords,
    /// a, b, and after z, aa, bb.
    LowerLetter,
    /// A, B.
    UpperLetter,
    /// i, ii.
    LowerRoman,
    /// I, II.
    UpperRoman,
    /// ①, ②.
    Circled,
    /// 一, 二, and 十一.
    Ideographic,
    /// With these ten digits.
    Digits(&'static str),
    /// With these letters, doubled when they run out.
    Alphabet(&'static str),
    /// Not at all.
    None,
}

const ROMAN_VALUES: [u32; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
const ROMAN_DIGITS: &str = "M CM D CD C XC L XL X IX V IV I";
const CARDINALS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";
const ORDINALS: &str = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth \
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth \
    fiftieth sixtieth seventieth eightieth ninetieth";

impl Numeral {
    /// Appends `number`. One that this way cannot write is written in decimal.
    pub fn write(self, number: u32, output: &mut String) {
        let start = output.len();
        let nth = |letters: &str, at: u32| letters.chars().nth(at as usize);
        match (self, number) {
            (Self::None, _) => {}
            (Self::DecimalZero, _) => _ = write!(output, "{number:02}"),
            (Self::Ordinal, _) => {
                let last = if (11..=13).contains(&(number % 100)) { 0 } else { number as usize % 10 };
                _ = write!(output, "{number}{}", ["th", "st", "nd", "rd"].get(last).unwrap_or(&"th"));
            }
            (Self::CardinalWords | Self::OrdinalWords, ..100) => {
                let words = if self == Self::OrdinalWords { ORDINALS } else { CARDINALS };
                let word = |words: &'static str, at: u32| words.split(' ').nth(at as usize).unwrap_or_default();
                match (number / 10, number % 10) {
                    (..2, _) => output.push_str(word(words, number)),
                    (tens, 0) => output.push_str(word(words, 18 + tens)),
                    (tens, units) => output.extend([word(CARDINALS, 18 + tens), "-", word(words, units)]),
                }
                output[start..=start].make_ascii_uppercase();
            }
            (Self::LowerLetter, _) => Self::Alphabet("abcdefghijklmnopqrstuvwxyz").write(number, output),
            (Self::UpperLetter, _) => Self::Alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZ").write(number, output),
            (Self::Alphabet(letters), 1..=780) => {
                let count = letters.chars().count() as u32;
                (0..=(number - 1) / count).for_each(|_| output.extend(nth(letters, (number - 1) % count)));
            }
            (Self::LowerRoman | Self::UpperRoman, 1..4000) => {
                ROMAN_VALUES.iter().zip(ROMAN_DIGITS.split(' ')).fold(number, |rest, (value, digits)| {
                    (0..rest / value).for_each(|_| output.push_str(digits));
                    rest % value
                });
                if self == Self::LowerRoman {
                    output[start..].make_ascii_lowercase();
                }
            }
            (Self::Circled, 1..=20) => output.extend(char::from_u32(u32::from('①') + number - 1)),
            (Self::Ideographic, 1..100) => {
                let digit = |value, least| nth("〇一二三四五六七八九", value).filter(|_| value >= least);
                let places = [digit(number / 10, 2), (number >= 10).then_some('十'), digit(number % 10, 1)];
                output.extend(places.into_iter().flatten());
            }
            (Self::Digits(digits), _) => {
                output.extend(number.to_string().bytes().filter_map(|digit| nth(digits, (digit - b'0').into())));
            }
            _ => _ = write!(output, "{number}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Numeral::*;

    #[test]
    fn numbers_read_as_office_shows_them() {
        for (numeral, number, expected) in [
            (LowerLetter, 28, "bb"),
            (UpperRoman, 1994, "MCMXCIV"),
            (LowerRoman, 0, "0"),
            (Ordinal, 112, "112th"),
            (Ordinal, 22, "22nd"),
            (OrdinalWords, 42, "Forty-second"),
            (CardinalWords, 15, "Fifteen"),
            (Ideographic, 21, "二十一"),
            (Digits("๐๑๒๓๔๕๖๗๘๙"), 10, "๑๐"),
        ] {
            let mut written = String::new();
            numeral.write(number, &mut written);
            assert_eq!(written, expected);
        }
    }
}
