//! Content that cannot be given as it comes: formulas, markup written as text, and what depends on what follows it.

use sieva_core::Result;
use sieva_flow::formula::Builder;

use super::elements::{Kind, Name};
use super::page::{Page, Route};
use super::tag::Tag;
use super::tokenizer::{Handler, Mode, Tokenizer};

/// Past this many bytes, content is given in the order in which it is written.
const MOST_HELD: usize = 1 << 20;
const TOKEN_SIZE: usize = 48;

pub(super) enum Token {
    Start(String),
    End(Name),
    Text(String),
}

pub(super) enum Diverted {
    /// MathML, with the names of its open elements.
    Formula(Builder, Vec<Name>),
    /// The text at the start of `noscript` or `iframe`. A browser that saves a page escapes the markup there.
    Fallback(String),
    Held(Held),
}

/// The content of a table's early footer, or of a list that counts down.
pub(super) struct Held {
    name: Name,
    tokens: Vec<Token>,
    size: usize,
    /// How many tables or lists are open within it, and how many items are its own.
    nesting: usize,
    items: i32,
}

impl Diverted {
    pub(super) fn formula(tag: &Tag<'_>) -> Self {
        let mut builder = Builder::mathml();
        start_in_formula(&mut builder, tag);
        Self::Formula(builder, vec![tag.name])
    }

    pub(super) fn held(name: Name) -> Self {
        Self::Held(Held { name, tokens: Vec::new(), size: 0, nesting: 0, items: 0 })
    }
}

impl Held {
    fn is_footer(&self) -> bool {
        self.name.kind() == Kind::RowGroup
    }

    fn nests(&self, kind: Kind) -> bool {
        if self.is_footer() { kind == Kind::Table } else { matches!(kind, Kind::List | Kind::OrderedList) }
    }

    /// Keeps a token, unless there is no more room.
    fn keep(&mut self, size: usize, token: impl FnOnce() -> Token) -> bool {
        self.size += size + TOKEN_SIZE;
        if self.size <= MOST_HELD {
            self.tokens.push(token());
        }
        self.size <= MOST_HELD
    }
}

fn start_in_formula(builder: &mut Builder, tag: &Tag<'_>) {
    builder.start(&tag.spelling.rsplit(':').next().unwrap_or_default().to_ascii_lowercase());
    for (name, value) in tag.attributes() {
        builder.attribute(name, &htmlize::unescape_attribute(value));
    }
}

impl Page<'_, '_> {
    pub(super) fn divert_text(&mut self, text: &str) -> Result<()> {
        let is_taken = match self.diverted.as_deref_mut() {
            Some(Diverted::Formula(builder, open)) => {
                for (index, word) in text.split(|character: char| character.is_ascii_whitespace()).enumerate() {
                    if !word.is_empty() {
                        builder.text(if index > 0 { " " } else { "" });
                        builder.text(word);
                    }
                }
                if text.ends_with(|last: char| last.is_ascii_whitespace()) {
                    builder.text(" ");
                }
                if open.last().is_some_and(|name| name.is("annotation")) {
                    self.stored.push(text)?;
                }
                true
            }
            Some(Diverted::Fallback(kept)) if kept.len() + text.len() <= MOST_HELD => {
                kept.push_str(text);
                true
            }
            Some(Diverted::Held(held)) => held.keep(text.len(), || Token::Text(text.into())),
            _ => false,
        };
        if is_taken { Ok(()) } else { self.end_diversion().and_then(|()| self.text(text)) }
    }

    /// Takes a start tag and says how to go on, unless the tag ends the diversion.
    #[inline(never)]
    pub(super) fn divert_start(&mut self, tag: &Tag<'_>) -> Result<Option<Mode>> {
        let kind = tag.name.kind();
        match self.diverted.as_deref_mut() {
            // A block of HTML ends a formula that was left open.
            Some(Diverted::Formula(builder, open)) if matches!(kind, Kind::Inline | Kind::Formula | Kind::Break) => {
                start_in_formula(builder, tag);
                if tag.is_self_closing() || kind == Kind::Break {
                    builder.end();
                    return Ok(Some(Mode::Markup));
                } else if open.len() < MOST_HELD / TOKEN_SIZE {
                    open.push(tag.name);
                    return Ok(Some(Mode::Markup));
                }
            }
            Some(Diverted::Held(held)) if held.nesting > 0 || kind != Kind::RowGroup || !held.is_footer() => {
                let source = tag.to_source();
                held.nesting += usize::from(held.nests(kind));
                held.items += i32::from(kind == Kind::Item && held.nesting == 0);
                if held.keep(source.len(), || Token::Start(source)) {
                    let is_empty = self.is_xml && tag.is_self_closing();
                    return Ok(Some(if is_empty { Mode::Markup } else { tag.name.mode() }));
                }
            }
            _ => {}
        }
        self.end_diversion()?;
        Ok(None)
    }

    /// Takes an end tag and says so, unless the tag ends the diversion.
    #[inline(never)]
    pub(super) fn divert_end(&mut self, name: Name) -> Result<bool> {
        match self.diverted.as_deref_mut() {
            Some(Diverted::Formula(builder, open)) => {
                if let Some(index @ 1..) = open.iter().rposition(|&inner| inner == name) {
                    open.drain(index..).for_each(|_| builder.end());
                    return Ok(true);
                }
            }
            Some(Diverted::Held(held)) if held.nesting > 0 || !(name == held.name || held.nests(name.kind())) => {
                held.nesting -= usize::from(held.nests(name.kind()));
                if held.keep(0, || Token::End(name)) {
                    return Ok(true);
                }
            }
            _ => {}
        }
        self.end_diversion()?;
        Ok(false)
    }

    /// Gives what was diverted. Replaying it may start another diversion, which ends too.
    pub(super) fn end_diversion(&mut self) -> Result<()> {
        while let Some(diverted) = self.take_diverted() {
            match diverted {
                Diverted::Formula(builder, _) => self.give_formula(builder)?,
                Diverted::Fallback(text) if text.trim_ascii_start().starts_with('<') && text.contains('>') => {
                    self.within_bounds(text.len(), |page| {
                        let mut tokenizer = Tokenizer::default();
                        tokenizer.feed(&text, page)?;
                        tokenizer.finish(page).map(drop)
                    })?;
                }
                Diverted::Fallback(text) => self.text(&text)?,
                Diverted::Held(held) => match (self.grids.last_mut(), self.lists.last_mut()) {
                    (Some(grid), _) if held.is_footer() && held.size <= MOST_HELD => grid.footer = held.tokens,
                    (_, Some(list)) if !held.is_footer() => {
                        list.start = held.items;
                        self.replay(held.tokens)?;
                    }
                    _ => self.replay(held.tokens)?,
                },
            }
        }
        Ok(())
    }

    fn give_formula(&mut self, builder: Builder) -> Result<()> {
        let formula = self.sink.recover("a formula", builder.finish())?;
        if let Some(formula) = formula.filter(|_| !self.is_muted && self.style.route == Route::Direct) {
            let stands_apart = formula.display;
            let gap = if stands_apart { sieva_core::Gap::Line } else { sieva_core::Gap::None };
            self.sink.gap(gap);
            self.sink.formula(formula)?;
            self.sink.gap(gap);
        }
        self.stored.paragraph("")?;
        self.follows_formula = true;
        self.reroute();
        Ok(())
    }

    /// Before the innermost element, a table, ends.
    pub(super) fn give_table_footer(&mut self) -> Result<()> {
        let Some(grid) = self.grids.last_mut().filter(|grid| !grid.footer.is_empty()) else { return Ok(()) };
        let (footer, depth) = (std::mem::take(&mut grid.footer), self.open.len());
        self.replay(footer)?;
        self.end_diversion()?;
        self.close_from(depth)
    }

    fn replay(&mut self, tokens: Vec<Token>) -> Result<()> {
        self.within_bounds(tokens.len() * TOKEN_SIZE, |page| {
            tokens.iter().try_for_each(|token| match token {
                Token::Start(source) => Tag::read(source, 0).map_or(Ok(()), |(tag, _)| page.start(&tag).map(drop)),
                Token::End(name) => page.end(*name),
                Token::Text(text) => page.text(text),
            })
        })
    }

    /// Runs a replay of `size` bytes. Replays within replays read the same content again and again.
    fn within_bounds(&mut self, size: usize, replay: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        const MOST_NESTED: u8 = 16;
        if self.replays == MOST_NESTED {
            return Err(sieva_core::Error::damaged("footers, lists or fallbacks are nested in each other without end"));
        }
        self.sink.context().charge(size as u64)?;
        self.replays += 1;
        let replayed = replay(self);
        self.replays -= 1;
        replayed
    }
}
