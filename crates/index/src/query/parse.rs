//! The grammar.
//!
//! ```text
//! any   = all { "OR" all }
//! all   = one { ["AND"] one }
//! one   = ("NOT" | "-") one | [name ":"] ( "(" any ")" | value )
//! value = ( word | '"' phrase '"' ) ["*"]
//! ```

use std::ops::Range;

use super::property::Subject;
use super::{Node, Text};

/// A snippet keeps a bit for each word or phrase.
const MOST_TERMS: usize = 64;
const DEEPEST: usize = 16;
const LONGEST_QUERY: usize = 4096;
/// Keyboards and word processors put in the curly ones unasked.
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

type Parsed<T> = Result<T, (Range<usize>, String)>;

pub(super) fn parse(text: &str) -> Parsed<Node> {
    if text.len() > LONGEST_QUERY {
        let end = text.floor_char_boundary(LONGEST_QUERY);
        return Err((end..end, format!("a query may have {LONGEST_QUERY} bytes")));
    }
    let mut parser = Parser { text, at: 0, terms: 0 };
    let node = parser.any(None, 0)?;
    if parser.at < text.len() {
        return Err((parser.at..parser.at + 1, "this bracket closes nothing".into()));
    }
    node.ok_or((0..text.len(), "there is no word to search for".into()))
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    terms: usize,
}

fn ends_word(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '(' | ')') || QUOTES.contains(&letter)
}

fn joined(mut nodes: Vec<Node>, join: fn(Vec<Node>) -> Node) -> Option<Node> {
    if nodes.len() > 1 { Some(join(nodes)) } else { nodes.pop() }
}

/// Each rule gives `None` for mere punctuation, which is not indexed and so asks for nothing.
impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The next word, after passing over white space.
    fn peek(&mut self) -> &'a str {
        self.at = self.text.len() - self.rest().trim_start().len();
        self.rest().split(ends_word).next().unwrap_or_default()
    }

    fn is_at_end(&mut self) -> bool {
        self.peek();
        self.rest().is_empty() || self.rest().starts_with(')')
    }

    /// Passes over `operator` if it is next.
    fn take(&mut self, operator: &str) -> Parsed<bool> {
        if self.peek() != operator {
            return Ok(false);
        }
        let place = self.at..self.at + operator.len();
        self.at = place.end;
        match self.is_at_end() || matches!(self.peek(), "AND" | "OR") {
            true => Err((place, format!("{operator} needs something after it"))),
            false => Ok(true),
        }
    }

    fn any(&mut self, subject: Option<&Subject>, depth: usize) -> Parsed<Option<Node>> {
        if let operator @ ("AND" | "OR") = self.peek() {
            return Err((self.at..self.at + operator.len(), format!("{operator} needs something before it")));
        }
        let mut choices = Vec::new();
        loop {
            let mut all = Vec::new();
            while !self.is_at_end() && self.peek() != "OR" {
                self.take("AND")?;
                all.extend(self.one(subject, depth)?);
            }
            choices.extend(joined(all, Node::All));
            if !self.take("OR")? {
                return Ok(joined(choices, Node::Any));
            }
        }
    }

    fn one(&mut self, subject: Option<&Subject>, depth: usize) -> Parsed<Option<Node>> {
        let (word, start) = (self.peek(), self.at);
        if depth > DEEPEST {
            return Err((start..start, format!("a query may be nested {DEEPEST} deep")));
        }
        let is_minus = word.starts_with('-')
            && self.rest()[1..].starts_with(|next: char| !next.is_whitespace() && !matches!(next, ')' | '-'));
        self.at += usize::from(is_minus);
        if is_minus || self.take("NOT")? {
            return Ok(self.one(subject, depth + 1)?.map(|node| Node::Not(node.into())));
        }
        let named = self.name()?;
        let subject = named.as_ref().or(subject);
        if !self.rest().starts_with('(') {
            return self.value(subject);
        }
        let bracket = self.at..self.at + 1;
        self.at += 1;
        let inside = self.any(subject, depth + 1)?;
        if self.rest().is_empty() {
            return Err((bracket, "this bracket is never closed".into()));
        }
        self.at += 1;
        inside.map(Some).ok_or((bracket.start..self.at, "there is no word in these brackets".into()))
    }

    /// Takes `name:` if that is next. Times and URLs have colons too, and are words.
    fn name(&mut self) -> Parsed<Option<Subject>> {
        let (word, start) = (self.peek(), self.at);
        let name = match self.quoted()? {
            Some(name) => Some(name).filter(|_| self.rest().starts_with(':')),
            None => word.split_once(':').and_then(|(name, value)| {
                self.at += name.len();
                (name.starts_with(char::is_alphabetic) && !value.starts_with("//") && !value.starts_with([':', '\\']))
                    .then_some(name)
            }),
        };
        let Some(name) = name else {
            self.at = start;
            return Ok(None);
        };
        self.at += 1;
        if !self.rest().starts_with(|next: char| !next.is_whitespace() && next != ')') {
            return Err((start..self.at, format!("{name}: needs a value right after the colon")));
        }
        Subject::named(name).map(Some).map_err(|message| (start..self.at - 1, message))
    }

    fn quoted(&mut self) -> Parsed<Option<&'a str>> {
        let Some(inside) = self.rest().strip_prefix(QUOTES) else { return Ok(None) };
        let opening = self.at..self.text.len() - inside.len();
        let (phrase, after) =
            inside.split_once(QUOTES).ok_or((opening, "this quotation mark is never closed".into()))?;
        self.at = self.text.len() - after.len();
        Ok(Some(phrase))
    }

    fn value(&mut self, subject: Option<&Subject>) -> Parsed<Option<Node>> {
        let (word, start) = (self.peek(), self.at);
        let phrase = self.quoted()?;
        let has_star_after = phrase.is_some() && self.rest().starts_with('*');
        self.at += if phrase.is_some() { usize::from(has_star_after) } else { word.len() };
        let written = phrase.unwrap_or(word);
        let (value, is_quoted) = (written.trim_end_matches('*'), phrase.is_some());
        let is_prefix = has_star_after || value.len() < written.len();
        if let Some(star) = value.find('*').filter(|_| !is_quoted) {
            return Err((start + star..start + star + 1, "* can only end a word".into()));
        }
        let node = match subject {
            Some(subject) => {
                Some(subject.test(value, is_quoted, is_prefix).map_err(|message| (start..self.at, message))?)
            }
            None if written == "*" => Some(Node::All(Vec::new())),
            None => Text::parse("", value, is_quoted, is_prefix),
        };
        self.terms += node.as_ref().map_or(0, |node| node.wanted().len().max(1));
        if self.terms > MOST_TERMS {
            return Err((start..self.at, format!("a query may have {MOST_TERMS} words, phrases and properties")));
        }
        Ok(node)
    }
}
