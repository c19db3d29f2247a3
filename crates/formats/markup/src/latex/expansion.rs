//! The paragraphs that use macros, as those assemble them. A scan of the source alone would miss a phrase that stands
//! nowhere in it whole.

use sieva_core::{Result, Sink, WarningKind};

use super::macros::{Arguments, Macros, append};
use super::scan::Scan;
use super::{DEEPEST, words_with_notes};

/// The environments in which a backslash is only a backslash.
const VERBATIM: [&str; 5] = ["verbatim", "Verbatim", "lstlisting", "minted", "comment"];

/// A text that is being read: the source, or what a macro has put before the rest.
struct Level {
    text: String,
    read: usize,
    /// How many macros it has come out of.
    depth: usize,
}

/// As in TeX, a macro's arguments may lie beyond the end of the text that calls it.
struct Levels(Vec<Level>);

impl Levels {
    fn depth(&self) -> usize {
        self.0.last().map_or(0, |level| level.depth)
    }

    fn push(&mut self, text: String, depth: usize) {
        self.0.push(Level { text, read: 0, depth });
    }
}

impl Arguments for Levels {
    fn read<T>(&mut self, read: impl FnOnce(&mut Scan<'_>) -> T) -> T {
        while self.0.pop_if(|level| level.read == level.text.len()).is_some() {}
        let Some(level) = self.0.last_mut() else { return read(&mut Scan("")) };
        let mut scan = Scan(&level.text[level.read..]);
        let result = read(&mut scan);
        level.read = level.text.len() - scan.0.len();
        result
    }
}

enum Token {
    Text(String),
    Command(String),
    ParagraphEnd,
    End,
}

#[derive(Default)]
pub(super) struct Expansion {
    macros: Macros,
    paragraph: String,
    /// Whether a macro has added to the paragraph.
    is_changed: bool,
    /// Where each name that `\csname` is assembling starts in the paragraph.
    names: Vec<usize>,
}

impl Expansion {
    /// Gives the words of each paragraph of `source` that uses a macro, as stored text.
    pub(super) fn store(&mut self, source: &str, sink: &mut Sink<'_>) -> Result<()> {
        let mut input = Levels(Vec::new());
        input.push(source.into(), 0);
        loop {
            match input.read(|scan| self.token(scan)) {
                Token::Text(text) => append(&mut self.paragraph, &text),
                Token::Command(name) => self.command(&name, &mut input, sink),
                Token::ParagraphEnd => self.end_paragraph(sink)?,
                Token::End => return self.end_paragraph(sink),
            }
        }
    }

    fn token(&self, scan: &mut Scan<'_>) -> Token {
        if scan.0.is_empty() {
            Token::End
        } else if scan.skip("\n\n") {
            Token::ParagraphEnd
        } else if scan.skip("\\") {
            Token::Command(self.macros.name(scan).into())
        } else if scan.skip("%") {
            scan.until("\n");
            scan.0 = scan.0.trim_start_matches([' ', '\t']);
            Token::Text(String::new())
        } else {
            let length = scan.0.find(['\\', '%', '\n']).unwrap_or(scan.0.len());
            Token::Text(scan.take(length.max(1)).into())
        }
    }

    fn command(&mut self, name: &str, input: &mut Levels, sink: &mut Sink<'_>) {
        let depth = input.depth();
        if self.expand(name, depth, input, sink) {
            return;
        }
        if let Some((defined, body)) =
            input.read(|scan| self.macros.definition(name, scan).map(|(defined, body)| (defined.to_owned(), body)))
        {
            return self.macros.define(&defined, body);
        }
        match name {
            "let" => input.read(|scan| self.macros.define_alias(scan)),
            "newenvironment" | "renewenvironment" => input.read(|scan| self.macros.define_environment(scan)),
            "makeatletter" | "makeatother" => self.macros.at_is_letter = name == "makeatletter",
            "begin" | "end" => self.environment(name, depth, input, sink),
            "verb" => input.read(|scan| {
                let delimiter = scan.character();
                scan.until(delimiter);
            }),
            // A `%` in an address starts no comment.
            "url" | "href" => input.read(|scan| _ = scan.argument()),
            "xspace" => self.paragraph.push(' '),
            "expandafter" if depth < DEEPEST => self.expand_second(depth, input, sink),
            "csname" => self.names.push(self.paragraph.len()),
            "endcsname" => {
                let Some(start) = self.names.pop() else { return };
                let name = self.paragraph.split_off(start);
                self.expand(name.trim(), depth, input, sink);
            }
            "char" | "symbol" => {
                self.paragraph.extend(input.read(character_by_number));
                self.is_changed = true;
            }
            _ => self.paragraph.extend(["\\", name]),
        }
    }

    /// Puts what a macro stands for before the rest of the input, and says whether there is such a macro.
    fn expand(&mut self, name: &str, depth: usize, input: &mut Levels, sink: &mut Sink<'_>) -> bool {
        if self.macros.is_exhausted() || (depth >= DEEPEST && self.macros.has(name)) {
            sink.warn(WarningKind::Limit, "some macros were not expanded, as they make too much text or never end");
            return false;
        }
        if !self.macros.has(name) {
            return false;
        }
        // Blanks after a name only end it, if they are in the same text.
        let is_followed = input.0.last().is_some_and(|level| level.read < level.text.len());
        if is_followed && name.starts_with(char::is_alphabetic) {
            input.read(|scan| scan.skip_blanks());
        }
        let Some(text) = self.macros.expand(name, input) else { return false };
        input.push(text, depth + 1);
        self.is_changed = true;
        true
    }

    /// Follows `\expandafter`: the command after the next is expanded first.
    fn expand_second(&mut self, depth: usize, input: &mut Levels, sink: &mut Sink<'_>) {
        let next_command = |input: &mut Levels| {
            input.read(|scan| {
                scan.skip_blanks();
                scan.skip("\\").then(|| self.macros.name(scan).to_owned())
            })
        };
        let Some(first) = next_command(input) else { return };
        match next_command(input) {
            // A macro is being named, as in `\expandafter\def\csname name\endcsname`.
            Some(second) if second == "csname" => {
                let name = input.read(|scan| scan.delimited("\\endcsname").trim().to_owned());
                let rest = input.read(|scan| scan.definition().to_owned());
                return input.push(format!("\\{first}{{{name}}}{rest}"), depth + 1);
            }
            Some(second) if !self.expand(&second, depth, input, sink) => input.push(format!("\\{second}"), depth),
            _ => {}
        }
        input.push(format!("\\{first}"), depth);
    }

    fn environment(&mut self, command: &str, depth: usize, input: &mut Levels, sink: &mut Sink<'_>) {
        let name = input.read(|scan| scan.argument().to_owned());
        if command == "end" {
            self.expand(&format!("end{name}"), depth, input, sink);
        } else if VERBATIM.contains(&name.trim_end_matches('*')) {
            input.read(|scan| _ = scan.until(&format!("\\end{{{name}}}")));
        } else {
            self.expand(&name, depth, input, sink);
        }
    }

    fn end_paragraph(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let paragraph = std::mem::take(&mut self.paragraph);
        self.names.clear();
        if std::mem::take(&mut self.is_changed) { sink.stored(&words_with_notes(&paragraph)) } else { Ok(()) }
    }
}

/// What follows `\char` or `\symbol`: a decimal number, an octal one after `'`, or a hexadecimal one after `"`.
fn character_by_number(scan: &mut Scan<'_>) -> Option<char> {
    scan.skip_blanks();
    let is_braced = scan.skip("{");
    let radix = if scan.skip("'") {
        8
    } else if scan.skip("\"") {
        16
    } else {
        10
    };
    let is_digit = |digit: &char| digit.is_digit(radix) && !digit.is_ascii_lowercase();
    let digits = scan.take(scan.0.chars().take_while(is_digit).count());
    scan.skip(if is_braced { "}" } else { " " });
    // TeX's own characters would be taken for markup.
    char::from_u32(u32::from_str_radix(digits, radix).ok()?).filter(|letter| !"\\%{}".contains(*letter))
}
