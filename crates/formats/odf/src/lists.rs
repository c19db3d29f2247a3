//! The numbers and bullets of lists and headings: OpenDocument 1.3 part 3, 5.3 and 16.32.

use std::collections::HashMap;
use std::rc::Rc;

use sieva_core::Result;
use sieva_flow::{Counter, LEVELS, Numeral, bullet_character};
use sieva_xml::{Element, Reader};

use crate::styles::Styles;

const MAX_REMEMBERED: usize = 100_000;

#[derive(Default)]
pub(crate) struct ListStyle {
    levels: Vec<Level>,
}

#[derive(Clone, Default)]
struct Level {
    /// Bullets have none.
    format: Option<Numeral>,
    prefix: Box<str>,
    suffix: Box<str>,
    shown_levels: u8,
    start: i32,
}

impl ListStyle {
    /// Reads the element that has just started.
    pub(crate) fn read(xml: &mut Reader<'_>, styles: &Styles) -> Result<Self> {
        let (mut levels, depth) = (Vec::new(), xml.depth());
        while let Some(element) = xml.child(depth)? {
            let (mut level, mut number) = (Level { shown_levels: 1, start: 1, ..Level::default() }, 1);
            let mut bullet = (element.name == b"list-level-style-image").then_some('•');
            let doubles = element.flag(b"num-letter-sync") == Some(true);
            for attribute in element.attributes() {
                let affix = || attribute.value().chars().take(64).collect();
                match attribute.name {
                    b"level" => number = sieva_xml::parse_number(attribute.raw).unwrap_or(1),
                    b"num-format" => {
                        level.format =
                            (!attribute.raw.is_empty()).then(|| Numeral::of_sample(&attribute.value(), doubles))
                    }
                    b"num-prefix" => level.prefix = affix(),
                    b"num-suffix" => level.suffix = affix(),
                    b"display-levels" => level.shown_levels = sieva_xml::parse_number(attribute.raw).unwrap_or(1),
                    b"start-value" => level.start = sieva_xml::parse_number(attribute.raw).unwrap_or(1),
                    b"bullet-char" => bullet = attribute.value().chars().next(),
                    _ => {}
                }
            }
            if let Some(bullet) = bullet {
                // LibreOffice keeps the codes of symbol fonts in the private range.
                let mut font = None;
                while let Some(properties) = if bullet >= '\u{F000}' { xml.child(depth + 1)? } else { None } {
                    font = styles.font_of(&properties).flatten().or(font);
                }
                level = Level { prefix: bullet_character(bullet, font).to_string().into(), ..Level::default() };
            }
            if (1..=LEVELS).contains(&number) {
                levels.resize(levels.len().max(number), Level::default());
                levels[number - 1] = level;
            }
        }
        Ok(Self { levels })
    }

    /// About how much memory it takes.
    pub(crate) fn size(&self) -> usize {
        128 + self
            .levels
            .iter()
            .map(|level| size_of::<Level>() + level.prefix.len() + level.suffix.len())
            .sum::<usize>()
    }

    /// Counts one more item at `level`, from 0, and writes its label.
    fn advance(&self, counter: &mut Counter, level: usize, restart: Option<i32>, label: &mut String) {
        let start = |level: usize| self.levels.get(level).map_or(1, |level| level.start);
        match restart {
            Some(number) => counter.count_as(level, number),
            None => counter.count(level, start(level)),
        };
        let Some(own) = self.levels.get(level) else { return };
        label.push_str(&own.prefix);
        if own.format.is_some() {
            let shown = (level + 1).saturating_sub(own.shown_levels.max(1).into())..=level;
            for (at, format) in shown.filter_map(|at| Some((at, self.levels[at].format?))) {
                format.write(counter.current(at, start(at)), label);
                label.extend((at < level).then_some('.'));
            }
        }
        label.push_str(&own.suffix);
    }
}

/// The lists that are open, and where earlier ones stopped.
#[derive(Default)]
pub(crate) struct Lists {
    open: Vec<OpenList>,
    /// The counters of each list and those that continue it.
    chains: Vec<Counter>,
    by_id: HashMap<Vec<u8>, usize>,
    last_by_style: HashMap<Vec<u8>, usize>,
    /// Whether the next paragraph starts an item, and the number that the item asks for.
    item: Option<Option<i32>>,
    outline: Counter,
}

struct OpenList {
    style: Option<Rc<ListStyle>>,
    chain: usize,
    level: usize,
}

impl Lists {
    /// Starts a list. One in a cell, a note or a text box is not `nested` in the list around that.
    pub(crate) fn begin(&mut self, list: &Element<'_>, nested: bool, styles: &Styles) {
        let name = list.raw(b"style-name").unwrap_or_default();
        let style = styles.list(name);
        if nested && let Some(outer) = self.open.last() {
            let level = (outer.level + 1).min(LEVELS - 1);
            return self.open.push(OpenList { style: style.or(outer.style.clone()), chain: outer.chain, level });
        }
        if self.chains.len() >= MAX_REMEMBERED && self.open.is_empty() {
            *self = Self { outline: self.outline, ..Self::default() };
        }
        let continued = match list.raw(b"continue-list") {
            Some(id) => self.by_id.get(id),
            None => self.last_by_style.get(name).filter(|_| list.flag(b"continue-numbering") == Some(true)),
        };
        let chain = continued.copied().unwrap_or_else(|| {
            self.chains.push(Counter::default());
            self.chains.len() - 1
        });
        self.by_id.extend(list.raw(b"id").map(|id| (id.into(), chain)));
        self.last_by_style.insert(name.into(), chain);
        self.open.push(OpenList { style, chain, level: 0 });
    }

    pub(crate) fn end(&mut self) {
        self.open.pop();
        self.item = None;
    }

    /// The level of the innermost list, from 0.
    pub(crate) fn level(&self) -> usize {
        self.open.last().map_or(0, |list| list.level)
    }

    pub(crate) fn begin_item(&mut self, item: &Element<'_>) {
        self.item = (item.name != b"list-header").then(|| item.number(b"start-value"));
    }

    /// Says whether a paragraph in a list is the first of an item, and if so, writes its label.
    pub(crate) fn label_item(&mut self, paragraph: &Element<'_>, styles: &Styles, label: &mut String) -> bool {
        let Some((list, restart)) = self.open.last().zip(self.item.take()) else { return false };
        if let Some(style) = list.style.clone().or_else(|| styles.list_of(paragraph)) {
            style.advance(&mut self.chains[list.chain], list.level, restart, label);
        }
        true
    }

    /// Writes the outline number of a heading at `level`, from 1.
    pub(crate) fn label_heading(&mut self, heading: &Element<'_>, level: u8, styles: &Styles, label: &mut String) {
        if heading.flag(b"is-list-header") != Some(true) {
            let level = usize::from(level).clamp(1, LEVELS) - 1;
            styles.outline.advance(&mut self.outline, level, heading.number(b"start-value"), label);
        }
    }
}
