//! What each command of LaTeX does to the text.

use sieva_core::{Block, Marks, Picture, Result, Sink, Visibility};

use super::scan::Scan;
use super::{Writer, signs};
use crate::source::{give_formula, marked};

fn marks_of(name: &str) -> Option<Marks> {
    Some(match name {
        "textbf" => Marks::STRONG,
        "emph" | "textit" | "textsl" => Marks::EMPHASIS,
        "texttt" => Marks::CODE,
        "sout" => Marks::STRIKE,
        "textsuperscript" => Marks::RAISED,
        "textsubscript" => Marks::LOWERED,
        _ => return None,
    })
}

/// How many arguments of a command are no text: names, lengths, colours and files.
fn silent_arguments(name: &str) -> usize {
    match name {
        "label" | "index" | "usepackage" | "documentclass" | "input" | "include" | "bibliography"
        | "bibliographystyle" | "nocite" | "vspace" | "hspace" | "pagestyle" | "thispagestyle" | "pagenumbering"
        | "color" | "textcolor" | "colorbox" | "cline" | "cmidrule" | "rowcolor" | "cellcolor" | "parbox"
        | "scalebox" | "rotatebox" | "selectlanguage" | "foreignlanguage" | "hypersetup" | "lstset" | "hypertarget"
        | "hyperlink" => 1,
        "setlength" | "addtolength" | "setcounter" | "addtocounter" | "rule" | "resizebox" | "fontsize"
        | "multirow" | "markboth" => 2,
        "addcontentsline" | "definecolor" | "newenvironment" | "renewenvironment" => 3,
        _ => 0,
    }
}

/// Whether a macro calls one of LaTeX's internal commands, whose names have an `@`.
fn is_internal(body: &str) -> bool {
    let mut commands = body.split('\\').skip(1);
    commands.any(|command| command.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).starts_with('@'))
}

impl Writer {
    /// Follows the command whose backslash has been read.
    pub(super) fn command(&mut self, scan: &mut Scan<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let name = scan.name();
        if name.starts_with(char::is_alphabetic) {
            scan.skip("*");
            scan.skip_blanks();
        }
        if self.macros.is_exhausted() && self.macros.has(name) {
            return sink.text(&format!("\\{name} "));
        }
        if let Some(text) = self.macros.expand(name, scan) {
            return self.write(&text, sink);
        }
        if let Some((defined, definition)) = self.macros.definition(name, scan) {
            self.store(&definition.body, sink);
            // A class that restyles a heading has not changed what it means.
            if self.level_of(defined).is_none() && !is_internal(&definition.body) {
                self.macros.define(defined, definition);
            }
            return Ok(());
        }
        if let Some(level) = self.level_of(name) {
            scan.option().inspect(|short| self.store(short, sink));
            self.end_paragraph(sink)?;
            return self.write_block(Block::Heading(level), scan.argument(), sink);
        }
        if let Some(marks) = marks_of(name) {
            return marked(marks, sink, |sink| self.write(scan.argument(), sink));
        }
        match name {
            "begin" => self.begin(scan, sink)?,
            "end" => self.end(scan.argument(), sink)?,
            "item" => self.item(scan.option(), sink)?,
            "bibitem" => {
                scan.option();
                self.item(Some(&format!("[{}]", scan.argument())), sink)?;
            }
            "\\" | "tabularnewline" => {
                scan.skip("*");
                scan.option();
                self.next_row(sink);
            }
            "multicolumn" => {
                self.span(scan.argument().trim().parse().unwrap_or(1), sink);
                scan.argument();
            }
            "newline" | "linebreak" | "and" => sink.line(),
            "par" | "newpage" | "clearpage" => self.end_paragraph(sink)?,
            " " | "\n" | "," | ";" | ":" | "quad" | "qquad" | "hfill" | "enspace" => sink.space(),
            "(" => give_formula(scan.until("\\)"), false, sink)?,
            "[" => give_formula(scan.until("\\]"), true, sink)?,
            "bf" | "bfseries" => sink.set_marks(sink.marks() | Marks::STRONG),
            "it" | "em" | "itshape" => sink.set_marks(sink.marks() | Marks::EMPHASIS),
            "tt" | "ttfamily" => sink.set_marks(sink.marks() | Marks::CODE),
            "documentclass" if scan.0.contains("\\begin{document}") => sink.set_visibility(Visibility::Stored),
            "title" | "subtitle" | "author" | "date" | "institute" | "abstract" | "keywords" => {
                scan.option();
                sink.scoped(|sink| {
                    sink.set_visibility(self.outer);
                    let block = if name == "title" { Block::Heading(1) } else { Block::Paragraph };
                    self.write_block(block, scan.argument(), sink)
                })?;
            }
            "caption" => {
                scan.option().inspect(|short| self.store(short, sink));
                self.write_block(Block::Caption, scan.argument(), sink)?;
            }
            "let" => self.macros.define_alias(scan),
            "newtheorem" => {
                self.theorems.insert(scan.argument().into());
                scan.option();
                self.store(scan.argument(), sink);
                scan.option();
            }
            _ => self.inline_command(name, scan, sink)?,
        }
        Ok(())
    }

    fn inline_command(&mut self, name: &str, scan: &mut Scan<'_>, sink: &mut Sink<'_>) -> Result<()> {
        match name {
            "footnote" | "footnotetext" | "thanks" => {
                scan.option();
                self.note_count += 1;
                self.notes.push((self.note_count.to_string(), scan.argument().into()));
                sink.reference(&self.note_count.to_string())
            }
            "href" | "url" => {
                let address = scan.argument().replace('\\', "");
                sink.set_link(Some(&address));
                let written = if name == "url" { sink.text(&address) } else { self.write(scan.argument(), sink) };
                sink.set_link(None);
                written
            }
            "includegraphics" => {
                scan.option();
                sink.picture(Picture { address: Some(scan.argument().into()), ..Picture::default() }, |_| Ok(()))
            }
            "verb" | "lstinline" => {
                scan.option();
                let code = match scan.character() {
                    "{" => scan.balanced(b'}'),
                    delimiter => scan.until(delimiter),
                };
                marked(Marks::CODE, sink, |sink| sink.text(code))
            }
            // Only a run of LaTeX knows the numbers, so the keys stand for them.
            "ref" | "eqref" | "pageref" | "autoref" | "cref" | "Cref" | "cite" | "citep" | "citet" | "parencite"
            | "textcite" | "autocite" => {
                let mut parts = Vec::from_iter(std::iter::from_fn(|| scan.option()).filter(|part| !part.is_empty()));
                parts.insert(0, scan.argument());
                sink.text(&format!("[{}]", parts.join(", ").replace('~', " ")))
            }
            _ if silent_arguments(name) > 0 => {
                for _ in 0..silent_arguments(name) {
                    while scan.option().is_some() {}
                    // The rules of `booktabs` have an option in round brackets.
                    if scan.skip("(") {
                        scan.until(")");
                    }
                    self.store(scan.argument(), sink);
                }
                Ok(())
            }
            _ => match (signs::accent(name), signs::sign(name)) {
                (Some(accent), _) => sink.text(&signs::accented(scan.argument(), accent)),
                (_, Some(sign)) => sink.text(sign),
                // The arguments of a command that is not known must not run together.
                _ => {
                    while scan.skip("{") {
                        self.unknown_argument(scan.balanced(b'}'), sink)?;
                        if scan.0.starts_with('{') {
                            sink.space();
                        }
                    }
                    Ok(())
                }
            },
        }
    }

    /// In the preamble, a class's own commands take the words of the title page, and others take settings.
    fn unknown_argument(&mut self, argument: &str, sink: &mut Sink<'_>) -> Result<()> {
        let is_words =
            argument.trim_start().starts_with(|first: char| first.is_alphabetic() && !first.is_ascii_lowercase());
        if sink.visibility() == self.outer || !is_words || argument.contains('=') {
            return self.write(argument, sink);
        }
        sink.scoped(|sink| {
            sink.set_visibility(self.outer);
            self.write_block(Block::Paragraph, argument, sink)
        })
    }

    fn level_of(&self, name: &str) -> Option<u8> {
        let below_chapter = match name {
            "part" | "chapter" => return Some(1),
            "section" => 1,
            "subsection" | "frametitle" => 2,
            "subsubsection" => 3,
            "paragraph" => 4,
            "subparagraph" => 5,
            _ => return None,
        };
        Some(below_chapter + u8::from(self.has_chapters))
    }

    pub(super) fn write_block(&mut self, block: Block, text: &str, sink: &mut Sink<'_>) -> Result<()> {
        sink.scoped(|sink| {
            sink.open(block);
            self.write(text, sink)
        })
    }
}
