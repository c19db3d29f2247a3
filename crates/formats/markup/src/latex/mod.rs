//! LaTeX. Blocks have what the standard classes and the common packages make of a document. Its own macros are
//! expanded, and a command that is not known leaves its arguments as text. Files that it includes are documents of
//! their own.

mod commands;
mod environments;
mod expansion;
mod macros;
mod scan;
mod signs;

use std::collections::HashSet;

use sieva_core::{Block, Filter, Format, Input, Only, PerceivedType, Result, Signature, Sink, Visibility, keys};

use self::environments::Environment;
use self::expansion::Expansion;
use self::macros::Macros;
use self::scan::Scan;
use crate::source::{give_formula, give_source, store_words, wants_parse};

/// Groups and macros that are nested deeper are given as they are written.
const DEEPEST: usize = 40;
/// The title and the authors are looked for in this many bytes.
const PREAMBLE: usize = 64 << 10;

/// Reads `.tex` files.
pub struct LatexFilter;

impl Filter for LatexFilter {
    fn name(&self) -> &str {
        "latex"
    }

    fn formats(&self) -> &[Format] {
        const {
            &[Format::new("application/x-tex", &["tex", "latex", "ltx"])
                .aliases(&["application/x-latex", "text/x-tex"])
                .signatures(&[Signature::LikelyText(|text| text.trim_start().starts_with("\\documentclass"))])
                .perceived(PerceivedType::Text)]
        }
    }

    fn reads_in_order(&self) -> bool {
        true
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if sink.wants_properties() {
            give_properties(&sieva_charset::decode_text(&input.source.bytes(0, PREAMBLE)?, None), sink);
        }
        if !sink.wants_text() {
            return Ok(());
        }
        let mut writer = Writer { outer: sink.visibility(), ..Writer::default() };
        let mut expansion = Expansion::default();
        let give_words = |text: &str, sink: &mut Sink<'_>| {
            store_words(text, words_of, sink)?;
            sink.only(Only::Chunks, |sink| expansion.store(text, sink))
        };
        give_source(input, wants_parse(sink), give_words, sink, |text, sink| {
            let may_hold_something = || ["\\href", "\\url", "\\includegraphics"].iter().any(|name| text.contains(name));
            if !sink.wants_blocks() && !may_hold_something() {
                return Ok(());
            }
            writer.has_chapters |= text.contains("\\chapter");
            writer.environments.clear();
            // A table that is left open would hold back the notes.
            sink.scoped(|sink| writer.write(text, sink))?;
            writer.end_paragraph(sink)
        })
    }
}

fn give_properties(head: &str, sink: &mut Sink<'_>) {
    let argument_of = |command: &str| {
        let starts = head.match_indices(command).map(|(at, _)| at);
        let mut in_force = starts.filter(|&at| !head[..at].rsplit('\n').next().is_some_and(|line| line.contains('%')));
        let at = in_force.find(|&at| head[at + command.len()..].starts_with(['{', '[']))?;
        let mut scan = Scan(&head[at + command.len()..]);
        scan.option();
        Some(scan.argument())
    };
    sink.optional_property(keys::TITLE, argument_of("\\title").map(plain));
    if let Some(authors) = argument_of("\\author") {
        // The lines under a name are its address.
        let names = authors.split("\\and").map(|author| plain(author.split("\\\\").next().unwrap_or_default()));
        sink.property(keys::AUTHOR, Vec::from_iter(names));
    }
}

fn words_of(paragraph: &str) -> Option<String> {
    paragraph.contains(['\\', '{', '%']).then(|| words_with_notes(paragraph))
}

fn words_with_notes(paragraph: &str) -> String {
    let notes = paragraph.split("\\footnote").skip(1).map(|rest| Scan(rest).argument());
    Vec::from_iter([paragraph].into_iter().chain(notes).map(plain)).join("\n")
}

/// The words of an argument or a paragraph, with no regard to blocks or macros.
fn plain(argument: &str) -> String {
    let (mut scan, mut text) = (Scan(argument), String::new());
    loop {
        match scan.character() {
            "" => return Vec::from_iter(text.split_whitespace()).join(" "),
            "{" | "}" => {}
            "~" => text.push(' '),
            "%" => _ = scan.until("\n"),
            "\\" => match scan.name() {
                "thanks" | "footnote" | "inst" | "href" | "label" | "index" | "color" | "textcolor" => {
                    scan.argument();
                }
                "\\" | " " | "\n" | "," | ";" => text.push(' '),
                name => {
                    if let Some(accent) = signs::accent(name) {
                        text.push_str(&signs::accented(scan.argument(), accent));
                    } else if let Some(sign) = signs::sign(name) {
                        text.push_str(sign);
                        // The blank only ends the name, as in `Stra\ss e`.
                        if name.starts_with(char::is_alphabetic) {
                            scan.skip_blanks();
                        }
                    }
                }
            },
            character => text.push_str(character),
        }
    }
}

#[derive(Default)]
struct Writer {
    /// The visibility of the document itself.
    outer: Visibility,
    depth: usize,
    has_chapters: bool,
    environments: Vec<Environment>,
    macros: Macros,
    /// The environments that `\newtheorem` has defined.
    theorems: HashSet<String>,
    note_count: usize,
    /// The footnotes and the comments that wait for the end of their paragraph.
    notes: Vec<(String, String)>,
    comments: String,
}

impl Writer {
    /// Writes a group. The marks that are set in it end with it.
    fn write(&mut self, text: &str, sink: &mut Sink<'_>) -> Result<()> {
        if self.depth == DEEPEST {
            return sink.text(text);
        }
        let marks = sink.marks();
        self.depth += 1;
        let written = self.write_all(&mut Scan(text), sink);
        self.depth -= 1;
        sink.set_marks(marks);
        written
    }

    fn write_all(&mut self, scan: &mut Scan<'_>, sink: &mut Sink<'_>) -> Result<()> {
        loop {
            let run = scan.0.bytes().position(|byte| b"\\{}$%&~\n`'-".contains(&byte)).unwrap_or(scan.0.len());
            crate::spacing::write_collapsed(scan.take(run), sink)?;
            match scan.character() {
                "" => return Ok(()),
                "\\" => self.command(scan, sink)?,
                "{" => self.write(scan.balanced(b'}'), sink)?,
                "}" => {}
                "$" if scan.skip("$") => give_formula(scan.until("$$"), true, sink)?,
                "$" => give_formula(scan.balanced(b'$'), false, sink)?,
                "%" => {
                    self.store(scan.until("\n"), sink);
                    if scan.0.starts_with('\n') {
                        self.end_paragraph(sink)?;
                    }
                }
                "&" => self.next_cell(sink),
                "~" => sink.space(),
                "\n" if scan.0.trim_start_matches([' ', '\t']).starts_with('\n') => self.end_paragraph(sink)?,
                "\n" => sink.space(),
                "`" if scan.skip("`") => sink.char('“')?,
                "`" => sink.char('‘')?,
                "'" if scan.skip("'") => sink.char('”')?,
                "-" if scan.skip("--") => sink.char('—')?,
                "-" if scan.skip("-") => sink.char('–')?,
                other => sink.text(other)?,
            }
        }
    }

    /// Keeps what no reader of the printed document sees.
    fn store(&mut self, text: &str, sink: &Sink<'_>) {
        if sink.wants_visibility(Visibility::Stored) {
            self.comments.push_str(text);
            self.comments.push('\n');
        }
    }

    fn end_paragraph(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        sink.paragraph();
        if sink.in_table() {
            return Ok(());
        }
        while !self.notes.is_empty() && self.depth < DEEPEST {
            for (id, text) in std::mem::take(&mut self.notes) {
                sink.scoped(|sink| {
                    sink.set_visibility(self.outer);
                    sink.open(Block::Note { id });
                    self.write(&text, sink)
                })?;
            }
        }
        sink.stored(&std::mem::take(&mut self.comments))
    }
}
