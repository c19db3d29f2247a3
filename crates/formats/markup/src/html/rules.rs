//! The rules of a page's own style sheets, as far as they can be told from one element alone.
//!
//! A selector may name a tag, an id and classes. One that also looks at other elements is followed only where it shows
//! text again, so that a mistake never hides any.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};

use memchr::memmem;
use sieva_core::Gap;

use super::elements::Name;
use super::look::{Display, Look};

/// These bound the memory for a page's rules, and the time for each element.
const MAX_RULES: usize = 50_000;
const MAX_RULES_FOR_KEY: usize = 16;
const MAX_CLASSES: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
struct Selector {
    tag: Option<Name>,
    /// The hashes of its id and classes, and then zeros.
    names: [u64; 3],
    /// Ids outrank classes, and classes outrank tags.
    specificity: u16,
}

struct Rule {
    selector: Selector,
    look: Look,
    /// The last rule before it with the same key.
    previous: Option<u32>,
}

#[derive(Default)]
pub(super) struct Rules {
    rules: Vec<Rule>,
    /// The last rule, by the hash of its first id or class, or else of its tag.
    last_by_key: HashMap<u64, u32, foldhash::fast::RandomState>,
    /// The [bits](Name::bit) of the tags that have rules of their own.
    tags: u128,
    has_names: bool,
}

fn hash(value: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(value) | 1
}

impl Rules {
    /// Whether a rule may apply to an element.
    #[inline(always)]
    pub(super) fn may_cover(&self, name: Name, may_be_named: bool) -> bool {
        (self.has_names & may_be_named) || (self.tags != 0 && self.tags & name.bit() != 0)
    }

    pub(super) fn add_sheet(&mut self, sheet: &str, with_all_marks: bool) {
        let sheet = without_comments(sheet);
        // The selectors of the innermost block if it has no blocks within, and how many open blocks do not apply.
        let (mut selectors, mut ignored) = (None, 0_usize);
        let mut start = 0;
        for at in memchr::memchr2_iter(b'{', b'}', sheet.as_bytes()) {
            let before = &sheet[start..at];
            start = at + 1;
            if sheet.as_bytes()[at] == b'{' {
                let prelude = before[memchr::memrchr(b';', before.as_bytes()).map_or(0, |at| at + 1)..].trim_ascii();
                let is_ignored = ignored > 0 || selectors.is_some() || !applies_on_a_screen(prelude);
                ignored += usize::from(is_ignored);
                selectors = Some(prelude).filter(|prelude| !is_ignored && !prelude.starts_with('@'));
            } else if let Some(selectors) = selectors.take() {
                self.add_rule(selectors, Look::parse(before, with_all_marks));
            } else {
                ignored = ignored.saturating_sub(1);
            }
        }
    }

    fn add_rule(&mut self, selectors: &str, mut look: Look) {
        // Nearly every rule names an ordinary font or size, which would only slow the search.
        look.font = look.font.filter(Option::is_some);
        look.has_no_size = look.has_no_size.filter(|&is_on| is_on);
        look.keeps_spaces = look.keeps_spaces.filter(|&is_on| is_on);
        if look == Look::default() {
            return;
        }
        for written in selectors.split(',').map(str::trim_ascii) {
            let last = written.bytes().rposition(|byte| byte <= b' ' || b">+~".contains(&byte)).map_or(0, |at| at + 1);
            let look = if last > 0 { look.revealing() } else { look };
            if look != Look::default()
                && let Some(mut selector) = Selector::parse(&written[last..])
            {
                selector.specificity += u16::from(last > 0) * Selector::CLASS;
                self.insert(selector, look, last > 0);
            }
        }
    }

    fn insert(&mut self, selector: Selector, look: Look, is_in_context: bool) {
        let key = match (selector.names[0], selector.tag) {
            (0, Some(tag)) => {
                let is_block = look == Look { display: Some(Display::Block), ..Look::default() };
                if is_in_context || is_block && tag.kind().gap() == Gap::Paragraph {
                    return;
                }
                self.tags |= tag.bit();
                hash(tag)
            }
            (0, None) => return,
            (name, _) => name,
        };
        let previous = self.last_by_key.get(&key).copied();
        // A rule in a context only matters where another hides.
        if self.rules.len() < MAX_RULES && !(is_in_context && previous.is_none()) {
            self.has_names |= selector.names[0] != 0;
            self.last_by_key.insert(key, self.rules.len() as u32);
            self.rules.push(Rule { selector, look, previous });
        }
    }

    /// What the rules say of an element, if any is about it.
    pub(super) fn look_of(&self, tag: Name, id: &str, classes: &str) -> Option<Look> {
        let mut names = [0; MAX_CLASSES];
        let mut count = 0;
        if self.has_names {
            let id = Some(('#', id)).filter(|_| !id.is_empty());
            for name in id.into_iter().chain(classes.split_ascii_whitespace().map(|class| ('.', class))) {
                names[count.min(MAX_CLASSES - 1)] = hash(name);
                count += 1;
            }
        }
        let names = &names[..count.min(MAX_CLASSES)];
        let tag_key = (self.tags & tag.bit() != 0).then(|| hash(tag));

        let mut matches = [(0, 0); MAX_CLASSES];
        let mut found = 0;
        for key in names.iter().chain(&tag_key) {
            let chain =
                std::iter::successors(self.last_by_key.get(key).copied(), |&at| self.rules[at as usize].previous);
            for at in chain.take(MAX_RULES_FOR_KEY) {
                let selector = &self.rules[at as usize].selector;
                let has_names = selector.names.iter().all(|name| *name == 0 || names.contains(name));
                if has_names && selector.tag.is_none_or(|named| named == tag) && found < matches.len() {
                    matches[found] = (selector.specificity, at);
                    found += 1;
                }
            }
        }
        matches[..found].sort_unstable();
        matches[..found].iter().map(|&(_, at)| self.rules[at as usize].look).reduce(|weaker, look| look.over(weaker))
    }
}

impl Selector {
    const CLASS: u16 = 16;
    const ID: u16 = 256;

    /// Reads `tag#id.class.class`.
    fn parse(mut text: &str) -> Option<Self> {
        if text.bytes().any(|byte| matches!(byte, b':' | b'[' | b'\\' | b'(' | b')' | b']')) {
            return None;
        }
        let mut selector = Self::default();
        let mut names = selector.names.iter_mut();
        while let Some(at) = text.bytes().rposition(|byte| matches!(byte, b'.' | b'#')) {
            let sign = char::from(text.as_bytes()[at]);
            *names.next()? = hash((sign, &text[at + 1..]));
            selector.specificity += if sign == '#' { Self::ID } else { Self::CLASS };
            text = &text[..at];
        }
        if !matches!(text, "" | "*") {
            selector.tag = Some(Name::of(text.as_bytes()));
            selector.specificity += 1;
        }
        Some(selector)
    }
}

/// Whether a block's rules hold in a wide window.
fn applies_on_a_screen(prelude: &str) -> bool {
    match prelude.strip_prefix("@media") {
        Some(query) => !["print", "max-", "speech", "not ", "prefers", "<"].iter().any(|word| query.contains(word)),
        None => !prelude.starts_with('@') || prelude.starts_with("@supports") || prelude.starts_with("@layer"),
    }
}

/// Old pages also wrap their sheets in HTML's comment marks.
fn without_comments(sheet: &str) -> Cow<'_, str> {
    let mut rest = sheet.trim_ascii_start().trim_start_matches("<!--").trim_start_matches("<![CDATA[");
    let mut kept = String::new();
    while let Some(start) = memmem::find(rest.as_bytes(), b"/*") {
        kept.push_str(&rest[..start]);
        rest = &rest[start + 2..];
        rest = memmem::find(rest.as_bytes(), b"*/").map_or("", |end| &rest[end + 2..]);
    }
    if kept.is_empty() { rest.into() } else { (kept + rest).into() }
}
