//! reStructuredText, after its markup specification, with the directives of Docutils and Sphinx that change what text
//! is. Any other directive gives its arguments and its content.

mod inline;
mod table;

use sieva_core::{Block, Filter, Format, Input, PerceivedType, Picture, Result, Sink};

use crate::source::{give_formula, give_source, store_words, wants_parse};

/// Blocks that are nested deeper are given as they are written.
const DEEPEST: usize = 32;

/// Reads `.rst` files.
pub struct RstFilter;

impl Filter for RstFilter {
    fn name(&self) -> &str {
        "rst"
    }

    fn formats(&self) -> &[Format] {
        const { &[Format::new("text/x-rst", &["rst", "rest"]).perceived(PerceivedType::Text)] }
    }

    fn reads_in_order(&self) -> bool {
        true
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !sink.wants_text() {
            return Ok(());
        }
        let mut writer = Writer::default();
        give_source(
            input,
            wants_parse(sink),
            |text, sink| store_words(text, inline::words_of, sink),
            sink,
            |text, sink| {
                if !sink.wants_blocks() && !["_", ".. "].iter().any(|sign| text.contains(sign)) {
                    return Ok(());
                }
                writer.inline.learn_targets(text);
                writer.body(&Vec::from_iter(text.lines().map(str::trim_end)), sink)
            },
        )
    }
}

#[derive(Default)]
struct Writer {
    depth: usize,
    /// How the titles of each level are adorned: with which character, and whether above too.
    adornments: Vec<(u8, bool)>,
    unnamed_notes: u32,
    inline: inline::Inline,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// How many of the first lines are indented or blank.
fn indented(lines: &[&str]) -> usize {
    lines.iter().take_while(|line| line.is_empty() || indent(line) > 0).count()
}

fn dedented<'t>(lines: &[&'t str]) -> Vec<&'t str> {
    let least = lines.iter().filter(|line| !line.is_empty()).map(|line| indent(line)).min().unwrap_or(0);
    lines.iter().map(|line| line.get(least..).unwrap_or_default()).collect()
}

/// The character that a line repeats.
fn adornment(line: &str) -> Option<u8> {
    let first = line.bytes().next().filter(u8::is_ascii_punctuation)?;
    (line.len() > 1 && line != "::" && line != ".." && line.bytes().all(|byte| byte == first)).then_some(first)
}

/// The label of the item that a line starts, and its text.
fn item(line: &str) -> Option<(&str, &str)> {
    let (label, text) = line.split_once([' ', '\t'])?;
    if matches!(label, "*" | "-" | "+" | "•") {
        return Some(("", text.trim_start()));
    }
    let number = label.trim_start_matches('(').strip_suffix(['.', ')'])?;
    let is_number = number == "#"
        || number.parse::<u16>().is_ok()
        || (number.len() == 1 && number.starts_with(char::is_lowercase))
        || (!number.is_empty() && number.bytes().all(|byte| b"ivx".contains(&byte)));
    is_number.then_some((label, text.trim_start()))
}

fn give_code(lines: &[&str], language: &str, sink: &mut Sink<'_>) -> Result<()> {
    sink.within(Block::Code { language: language.into() }, |sink| sink.text(lines.join("\n").trim_matches('\n')))
}

impl Writer {
    fn body(&mut self, mut lines: &[&str], sink: &mut Sink<'_>) -> Result<()> {
        if self.depth == DEEPEST {
            return give_code(lines, "", sink);
        }
        self.depth += 1;
        while !lines.is_empty() {
            let used = self.element(lines, sink)?;
            lines = &lines[used..];
        }
        self.depth -= 1;
        Ok(())
    }

    fn body_in(&mut self, block: Block, lines: &[&str], sink: &mut Sink<'_>) -> Result<()> {
        sink.within(block, |sink| self.body(lines, sink))
    }

    /// Writes the element that the first line starts, and says how many lines it has.
    fn element(&mut self, lines: &[&str], sink: &mut Sink<'_>) -> Result<usize> {
        let line = |number: usize| lines.get(number).copied().unwrap_or_default();
        let first = line(0);
        if first.is_empty() {
            return Ok(1);
        }
        if indent(first) > 0 {
            let length = indented(lines);
            self.body_in(Block::Quotation, &dedented(&lines[..length]), sink)?;
            return Ok(length);
        }
        match (adornment(first), adornment(line(1))) {
            (Some(_), _) if line(1).is_empty() => return Ok(1),
            (Some(character), _) if line(2) == first => {
                return self.title(line(1), (character, true), sink).map(|()| 3);
            }
            (None, Some(character)) if line(1).len() >= first.chars().count().min(4) => {
                return self.title(first, (character, false), sink).map(|()| 2);
            }
            _ => {}
        }
        if let Some(length) = table::write(lines, self, sink)? {
            return Ok(length);
        }
        if first == ".." || first.starts_with(".. ") {
            let length = 1 + indented(&lines[1..]);
            self.explicit(first[2..].trim_start(), &dedented(&lines[1..length]), sink)?;
            return Ok(length);
        }
        if item(first).is_some() { self.list(lines, sink) } else { self.paragraph(lines, sink) }
    }

    fn title(&mut self, text: &str, adornment: (u8, bool), sink: &mut Sink<'_>) -> Result<()> {
        if !self.adornments.contains(&adornment) {
            self.adornments.push(adornment);
        }
        let level = 1 + self.adornments.iter().take_while(|&&known| known != adornment).count();
        sink.within(Block::Heading(level as u8), |sink| self.inline.write(text.trim(), sink))
    }

    fn list(&mut self, lines: &[&str], sink: &mut Sink<'_>) -> Result<usize> {
        let (mut at, mut count) = (0, 0);
        let is_bulleted = item(lines[0]).is_some_and(|(label, _)| label.is_empty());
        sink.within(Block::List, |sink| {
            while let Some((label, text)) = lines.get(at).and_then(|line| item(line))
                && label.is_empty() == is_bulleted
            {
                let end = at + 1 + indented(&lines[at + 1..]);
                let content = [vec![text], dedented(&lines[at + 1..end])].concat();
                count += 1;
                self.body_in(Block::Item { label: label.replace('#', &count.to_string()) }, &content, sink)?;
                at = end;
            }
            Ok(at)
        })
    }

    /// Writes a paragraph, with the literal block or the definition that follows it.
    fn paragraph(&mut self, lines: &[&str], sink: &mut Sink<'_>) -> Result<usize> {
        if lines[0].starts_with(">>>") {
            let length = lines.iter().take_while(|line| !line.is_empty()).count();
            return give_code(&lines[..length], "python", sink).map(|()| length);
        }
        let length = lines.iter().take_while(|line| !line.is_empty() && indent(line) == 0).count();
        let mut text = String::new();
        for line in &lines[..length] {
            // The lines of a line block and the fields of a list each keep their own line.
            let field = line
                .strip_prefix(':')
                .filter(|field| field.split_once(": ").is_some_and(|(name, _)| !name.contains('`')));
            let own_line = line.strip_prefix("| ").or(field);
            text.push(if own_line.is_some() { '\n' } else { ' ' });
            text.push_str(own_line.unwrap_or(line));
        }
        let is_before_literal = text.ends_with("::");
        let shown = text.strip_suffix(" ::").unwrap_or(&text[..text.len() - usize::from(is_before_literal)]);
        self.inline.write(shown.trim_start(), sink)?;
        sink.paragraph();

        let is_term = lines.get(length).is_some_and(|next| !next.is_empty());
        if !is_before_literal && !is_term {
            return Ok(length);
        }
        let end = length + indented(&lines[length..]);
        let content = dedented(&lines[length..end]);
        if is_before_literal { give_code(&content, "", sink) } else { self.body(&content, sink) }.map(|()| end)
    }

    /// Writes what two dots start: a note, a directive, a target or a comment.
    fn explicit(&mut self, first: &str, content: &[&str], sink: &mut Sink<'_>) -> Result<()> {
        if let Some((label, text)) = first.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let id = inline::note_id(label, &mut self.unnamed_notes);
            return self.body_in(Block::Note { id }, &[&[text.trim_start()], content].concat(), sink);
        }
        let directive = first.split_once("::").filter(|(name, _)| !name.starts_with('_') && !name.trim().contains(' '));
        let Some((name, argument)) = directive.map(|(name, argument)| (name.trim(), argument.trim())) else {
            return sink.stored(&[&[first], content].concat().join("\n"));
        };
        let is_option = |line: &&&str| line.starts_with(':') && !line.contains('`');
        let (options, content) = content.split_at(content.iter().take_while(is_option).count());
        sink.stored(&options.join("\n"))?;
        for option in options {
            // These two are printed.
            if let Some(words) = option.strip_prefix(":caption:").or_else(|| option.strip_prefix(":header:")) {
                sink.within(Block::Caption, |sink| self.inline.write(words.trim(), sink))?;
            }
        }
        let whole = [&[argument], content].concat();
        match name {
            "code" | "code-block" | "sourcecode" | "doctest" | "testcode" | "raw" => give_code(content, argument, sink),
            "parsed-literal" | "toctree" | "csv-table" => give_code(&whole, "", sink),
            "math" => sink.within(Block::Paragraph, |sink| give_formula(&whole.join("\n"), true, sink)),
            "image" | "figure" => {
                let description = options.iter().find_map(|option| option.strip_prefix(":alt:")).unwrap_or_default();
                let picture = Picture {
                    address: Some(argument.into()),
                    description: description.trim().into(),
                    ..Picture::default()
                };
                sink.picture(picture, |_| Ok(()))?;
                self.body_in(Block::Caption, content, sink)
            }
            "list-table" => {
                sink.within(Block::Caption, |sink| self.inline.write(argument, sink))?;
                let header_rows = options.iter().find_map(|option| option.strip_prefix(":header-rows:"));
                table::write_list(
                    content,
                    header_rows.and_then(|rows| rows.trim().parse().ok()).unwrap_or(0),
                    self,
                    sink,
                )
            }
            "note" | "warning" | "tip" | "hint" | "important" | "caution" | "danger" | "error" | "attention" => {
                let title = format!("**{}{}**", name[..1].to_uppercase(), &name[1..]);
                self.body_in(Block::Quotation, &[&[title.as_str(), ""], &whole[..]].concat(), sink)
            }
            "index" | "highlight" | "include" | "meta" | "role" | "contents" => sink.stored(&whole.join("\n")),
            _ => self.body(&whole, sink),
        }
    }
}
