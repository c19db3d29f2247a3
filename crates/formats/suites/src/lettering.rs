//! The codes within the text of AutoCAD's drawings.

use sieva_charset::Charset;
use sieva_core::{Result, Sink};

/// Undoes `\U+00E9` and `\M+1938C`, which stand for what the drawing's code page lacks.
pub(crate) fn unescaped(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut out = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match escape_in(piece) {
            Some((character, rest)) => {
                out.push(character);
                out.push_str(rest);
            }
            None => out.extend(["\\", piece]),
        }
    }
    out
}

/// The character that the text after a backslash starts by naming, and the rest of that text.
fn escape_in(text: &str) -> Option<(char, &str)> {
    /// The code pages that `\M+1` to `\M+5` name.
    const ASIAN_PAGES: [u16; 5] = [932, 950, 949, 1361, 936];
    let code = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
    match *text.as_bytes() {
        [b'U', b'+', ..] => Some((char::from_u32(code(2)?.into())?, &text[6..])),
        [b'M', b'+', page @ b'1'..=b'5', ..] => {
            let charset = Charset::from_code_page(ASIAN_PAGES[usize::from(page - b'1')])?;
            Some((charset.decode(&code(3)?.to_be_bytes()).chars().next()?, &text[7..]))
        }
        _ => None,
    }
}

/// Gives one text as paragraphs. Only a text of several lines `has_formatting`.
pub(crate) fn give_lettering(text: &str, has_formatting: bool, sink: &mut Sink<'_>) -> Result<()> {
    let text = unescaped(text);
    let mut rest = text.as_str();
    while let Some(at) =
        rest.find(|sign| matches!(sign, '%' | '^') || (has_formatting && matches!(sign, '\\' | '{' | '}')))
    {
        sink.text(&rest[..at])?;
        let (replacement, length) = match rest.as_bytes()[at..] {
            [b'%', b'%', b'd' | b'D', ..] => ("°", 3),
            [b'%', b'%', b'p' | b'P', ..] => ("±", 3),
            [b'%', b'%', b'c' | b'C', ..] => ("⌀", 3),
            // The line between two boxes of a tolerance.
            [b'%', b'%', b'v', ..] => (" ", 3),
            [b'%', b'%', b'%', ..] => ("%", 3),
            [b'%', b'%', b'u' | b'U' | b'o' | b'O' | b'k' | b'K', ..] => ("", 3),
            [b'^', b'I', ..] => ("\t", 2),
            [b'^', b'J', ..] | [b'\\', b'P' | b'N' | b'X', ..] => ("\n", 2),
            [b'^', b' ', ..] => ("^", 2),
            [b'{' | b'}', ..] => ("", 1),
            [b'\\', b'~', ..] => (" ", 2),
            [b'\\', b'\\' | b'{' | b'}', ..] => (&rest[at + 1..at + 2], 2),
            [b'\\', b'L' | b'l' | b'O' | b'o' | b'K' | b'k', ..] => ("", 2),
            [b'\\', code @ (b'S' | b'f' | b'F' | b'H' | b'W' | b'Q' | b'T' | b'A' | b'C' | b'c' | b'p'), ..] => {
                // A code that nothing ends is text, and so is all after it.
                let Some((argument, after)) = rest[at + 2..].split_once(';') else {
                    rest = &rest[at..];
                    break;
                };
                // A stack is a fraction or a tolerance, which must not join the number before it.
                if code == b'S' {
                    sink.space();
                    sink.text(&argument.replace('#', "/").replace('^', " "))?;
                }
                ("", rest.len() - at - after.len())
            }
            _ => (&rest[at..=at], 1),
        };
        sink.text(replacement)?;
        rest = &rest[at + length..];
    }
    sink.text(rest)?;
    sink.paragraph();
    Ok(())
}
