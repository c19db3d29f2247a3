//! Footnotes: paragraphs at the foot of a page that start with a mark which is raised somewhere above.

use super::{Body, Role};
use crate::analysis::{Analysis, Item};
use crate::geometry::Rect;
use crate::page::Span;
use crate::pieces::Piece;
use crate::rules::Rule;

const LONGEST_MARK: usize = 3;
/// In points: how long the rule above footnotes is.
const NOTE_RULE: std::ops::Range<f32> = 25.0..200.0;
/// There is one for each column. More belong to a table or a drawing.
const MOST_NOTE_RULES: usize = 3;
/// Notes are set smaller than this beside the body.
const NOTE_SIZE: f32 = 0.95;

impl Piece {
    /// Whether a span of this piece is set smaller and above the line, or smaller and below it.
    pub(crate) fn shift_of(&self, span: &Span) -> sieva_core::Marks {
        const SMALLER: f32 = 0.88;
        const RAISED: f32 = 0.2;
        const LOWERED: f32 = -0.08;
        let rise = (self.place.baseline - span.place.baseline) / self.size();
        if span.place.size > SMALLER * self.size() {
            sieva_core::Marks::empty()
        } else if rise > RAISED {
            sieva_core::Marks::RAISED
        } else if rise < LOWERED {
            sieva_core::Marks::LOWERED
        } else {
            sieva_core::Marks::empty()
        }
    }
}

/// The digits or the sign that `text` starts with, if they could be the mark of a note.
fn leading_mark(text: &str) -> Option<&str> {
    let is_sign = |character: char| matches!(character, '*' | '∗' | '†' | '‡' | '§');
    let rest = if text.starts_with(is_sign) {
        text.trim_start_matches(is_sign)
    } else {
        text.trim_start_matches(|next: char| next.is_ascii_digit())
    };
    let mark = &text[..text.len() - rest.len()];
    (!mark.is_empty() && mark.chars().count() <= LONGEST_MARK && !rest.trim().is_empty()).then_some(mark)
}

/// Whether `mark` ends a word of `line`, as in `the quay.25`.
fn clings_to_word(mark: &str, line: &str) -> bool {
    let is_stop = |character: char| !character.is_alphanumeric();
    let mut words = line.split(' ').filter_map(|word| word.strip_suffix(mark));
    words.any(|word| word.trim_end_matches(is_stop).ends_with(char::is_lowercase))
}

/// Whether `rect` is in the column beneath a rule that stands right under the body.
fn is_under(rule: &Rule, rect: Rect, page: &Analysis, body: &Body) -> bool {
    let is_above =
        |line: &&Piece| line.rect.bottom < rule.at + 1.0 && line.rect.left < rule.to && rule.from < line.rect.right;
    let nearest = || page.lines.iter().filter(is_above).max_by(|a, b| a.rect.bottom.total_cmp(&b.rect.bottom));
    rule.at < rect.top + 1.0
        && (rule.from - 2.0..rule.from + 4.0 * body.size).contains(&rect.left)
        && nearest().is_some_and(|line| line.size() >= NOTE_SIZE * body.size && line.rect.bottom < rule.at - 1.0)
}

pub(super) fn mark(page: &mut Analysis, body: &Body) {
    let mut marks: Vec<(&str, f32)> = Vec::new();
    for line in page.lines.iter().filter(|line| line.spans.len() > 1) {
        for span in page.text.spans[line.spans.clone()].iter().skip(1) {
            if line.shift_of(span) == sieva_core::Marks::RAISED && span.text.len() <= 3 * LONGEST_MARK {
                marks.push((&page.text.letters[span.text.clone()], line.place.baseline));
            }
        }
    }
    let rules =
        page.rules.across.iter().filter(|rule| rule.at > page.frame.centre().y && NOTE_RULE.contains(&rule.length()));
    // Superior figures are glyphs of full size on the baseline, so they show only by the note that they lead to.
    let is_numbered_note = |item: &Item| {
        page.lines_of(item).first().is_some_and(|first| first.size() < NOTE_SIZE * body.size)
            && leading_mark(page.first_words(item)).is_some_and(|mark| {
                rules.clone().any(|rule| is_under(rule, item.rect, page, body))
                    && page.lines.iter().any(|line| clings_to_word(mark, page.text.of_piece(line)))
            })
    };
    if marks.is_empty() && (rules.clone().count() > MOST_NOTE_RULES || !page.items.iter().any(is_numbered_note)) {
        return;
    }
    let mut found = Vec::new();
    for (index, item) in page.items.iter().enumerate() {
        let Some(first) = page.lines_of(item).first() else { continue };
        let mark = leading_mark(page.first_words(item)).unwrap_or_default();
        let is_raised = first.shift_of(&page.text.spans[first.spans.start]) == sieva_core::Marks::RAISED;
        let is_small = first.size() < NOTE_SIZE * body.size;
        let is_below_body = || {
            let is_body = |line: &Piece| {
                line.size() >= NOTE_SIZE * body.size && line.size() > 1.03 * first.size() && line.text.len() > 20
            };
            !page.items.iter().any(|other| {
                other.role == Role::Body
                    && other.rect.top > item.rect.top
                    && other.rect.overlap_across(item.rect) > 0.0
                    && page.lines_of(other).iter().any(is_body)
            })
        };
        let is_referred_to = marks.iter().any(|&(raised, baseline)| raised == mark && baseline != first.place.baseline);
        let is_tagged = matches!(item.role, Role::Note { .. });
        if is_referred_to
            && (is_tagged
                || item.role == Role::Body
                    && (is_small || is_raised)
                    && item.rect.top > page.frame.centre().y
                    && is_below_body())
        {
            found.push((index, mark.to_owned()));
        } else if item.role == Role::Body
            && is_small
            && rules.clone().any(|rule| is_under(rule, item.rect, page, body))
            && is_below_body()
        {
            // The rest of a note from the page before, or one whose mark was not found.
            found.push((index, String::new()));
        }
    }
    for (index, mark) in found {
        page.items[index].role = Role::Note { mark };
    }
}
