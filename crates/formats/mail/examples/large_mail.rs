//! Writes large mail for the benchmark: `large_mail mbox|eml MEGABYTES PATH`.
//!
//! A mailbox has messages of about 4 kB, each with a plain and an HTML body. A mail has one attachment of text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use sieva_testkit::{Prose, write_large};

fn main() -> Result<(), String> {
    write_large(&["mbox", "eml"], "megabytes", |format, megabytes| {
        let (mut prose, size) = (Prose::default(), megabytes as usize * 1_000_000);
        if format == "mbox" { mailbox(&mut prose, size) } else { mail(&mut prose, size) }.into_bytes()
    })
}

fn header(prose: &mut Prose, kind: &str) -> String {
    let (subject, number) = (prose.words(4), prose.below(u32::MAX));
    format!(
        "Message-ID: <{number}@example.org>\nFrom: Ann Lee <ann@example.org>\nTo: Bo Ray <bo@example.org>\n\
         Subject: {subject}\nDate: Fri, 31 Jan 2020 09:00:00 +0000\nMIME-Version: 1.0\n\
         Content-Type: multipart/{kind}; boundary=part\n\n--part\nContent-Type: text/plain; charset=utf-8\n\n"
    )
}

fn mailbox(prose: &mut Prose, size: usize) -> String {
    let mut text = String::new();
    while text.len() < size {
        let lines = [8; 24].map(|words| prose.words(words));
        text += "From ann@example.org Fri Jan 31 09:00:00 2020\n";
        text += &(header(prose, "alternative") + &lines.join("\n"));
        text += "\n--part\nContent-Type: text/html; charset=utf-8\n\n<html><body><p>";
        text += &(lines.join("</p>\n<p>") + "</p></body></html>\n--part--\n\n");
    }
    text
}

fn mail(prose: &mut Prose, size: usize) -> String {
    let mut attachment = String::new();
    while attachment.len() < size {
        attachment += &(prose.words(8) + "\n");
    }
    let mut text = header(prose, "mixed") + &prose.words(20);
    text += "\n--part\nContent-Disposition: attachment; filename=log.txt\nContent-Transfer-Encoding: base64\n\n";
    for line in attachment.as_bytes().chunks(57) {
        STANDARD.encode_string(line, &mut text);
        text.push('\n');
    }
    text + "--part--\n"
}
