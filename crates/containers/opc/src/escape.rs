//! The escapes that OOXML adds to those of XML.

/// Resolves `_xHHHH_`, which stands for a character that XML cannot hold (ECMA-376 part 1, 22.9.2.19).
#[inline]
pub fn unescape(text: &mut String) {
    if text.len() < 7 || memchr::memchr(b'_', text.as_bytes()).is_none() || !text.contains("_x") {
        return;
    }
    let (mut units, mut rest) = (Vec::new(), text.as_str());
    while let Some((before, after)) = rest.split_once("_x") {
        units.extend(before.encode_utf16());
        let digits = after.get(..5).and_then(|code| code.strip_suffix('_')).filter(|digits| !digits.starts_with('+'));
        rest = after;
        match digits.and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => {
                units.push(unit);
                rest = &after[5..];
            }
            None => units.extend("_x".encode_utf16()),
        }
    }
    *text = String::from_utf16_lossy(&units) + rest;
}
