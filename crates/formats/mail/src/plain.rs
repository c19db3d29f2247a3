//! A plain body, and the files and ciphertext that may be pasted into it.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};
use sieva_charset::Charset;
use sieva_core::{Context, Label, Result, Sink, Source, WarningKind};

use crate::envelope::{announce_attachment, encrypted_with};
use crate::scan::Scanner;
use crate::transfer::{Transfer, is_uuencoded};

static BEGIN: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("begin "));
const PGP_START: &str = "-----BEGIN PGP MESSAGE-----";

/// Writes a body. Its uuencoded files are embedded, and added to `attachments`.
pub(crate) fn write_plain(
    source: Source<'_>,
    charset: Option<Charset>,
    attachments: &mut Vec<String>,
    context: &Context<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let (mut scanner, mut written, mut from) = (Scanner::new(source), 0, 0);
    while let Some(begin) = scanner.find_line(from, &BEGIN)? {
        let line = scanner.line(begin)?;
        from = begin + line.len() as u64;
        let Some(name) = uuencoded_name(line) else { continue };
        let start = from;
        let mut line = scanner.line(from)?;
        while is_uuencoded(line) || matches!(line, b"\n" | b"\r\n") {
            from += line.len() as u64;
            line = scanner.line(from)?;
        }
        if line.trim_ascii() != b"end" {
            continue;
        }
        let data = source.range(start, from - start);
        from += line.len() as u64;
        write_text(source.range(written, begin - written), charset, sink)?;
        written = from;
        announce_attachment(&name, sink)?;
        sink.embed_with(Label::named(&name), |sink, label| {
            sink.embedded_content(Transfer::Uuencode.decode(data, context)?.source(), label)
        })?;
        attachments.push(name);
    }
    write_text(source.skip(written), charset, sink)
}

/// The name in a line such as `begin 644 report.doc`.
fn uuencoded_name(line: &[u8]) -> Option<String> {
    let line = sieva_charset::decode_text(line, None);
    let (mode, name) = line.strip_prefix("begin ")?.split_once(' ')?;
    let is_mode = (3..=6).contains(&mode.len()) && mode.bytes().all(|digit| matches!(digit, b'0'..=b'7'));
    is_mode.then(|| name.trim().into())
}

fn write_text(source: Source<'_>, charset: Option<Charset>, sink: &mut Sink<'_>) -> Result<()> {
    if !sink.wants_text() {
        return Ok(());
    }
    let mut has_ciphertext = false;
    sieva_charset::read_text(source, charset, |text| {
        let starts_line = |at: usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
        has_ciphertext |= memmem::find_iter(text.as_bytes(), PGP_START).any(starts_line);
        sink.text(text)
    })?;
    sink.paragraph();
    if has_ciphertext {
        sink.warn(WarningKind::Encrypted, encrypted_with("PGP"));
    }
    Ok(())
}
