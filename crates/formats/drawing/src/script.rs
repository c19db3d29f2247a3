//! Output that is held back, because it is stored in another order than it is read in.

use std::ops::Range;

use sieva_core::{Gap, Locale, Result, Role, Sink, Visibility};

const MAX_SIZE: usize = 4 << 20;

/// One thing to do to the sink. Those that take a string get it beside them.
#[derive(Clone, Copy)]
pub enum Step {
    /// Append the string.
    Text,
    /// Owe a gap.
    Gap(Gap),
    /// Set the role.
    Role(Role),
    /// Set the language.
    Locale(Locale),
    /// Set the visibility.
    Visibility(Visibility),
    /// Start a table.
    BeginTable,
    /// End a cell.
    NextCell,
    /// End a row.
    NextRow,
    /// End a table.
    EndTable,
    /// Give the chart whose relationship id is the string.
    Chart,
    /// Give the diagram whose relationship id is the string.
    Diagram,
    /// Embed the object whose relationship id is the string.
    Object,
}

impl Step {
    /// Does it, unless it names a relationship, which takes a [`Canvas`](crate::Canvas).
    #[inline(always)]
    pub fn apply(self, text: &str, sink: &mut Sink<'_>) -> Result<()> {
        match self {
            Self::Text => return sink.text(text),
            Self::Gap(gap) => sink.gap(gap),
            Self::Role(role) => sink.set_role(role),
            Self::Locale(locale) => sink.set_locale(locale),
            Self::Visibility(visibility) => sink.set_visibility(visibility),
            Self::BeginTable => sink.begin_table(),
            Self::NextCell => sink.next_cell(),
            Self::NextRow => sink.next_row(),
            Self::EndTable => sink.end_table(),
            Self::Chart | Self::Diagram | Self::Object => {}
        }
        Ok(())
    }
}

/// A list of steps.
#[derive(Default)]
pub struct Script {
    /// Each step, and where in `text` its string ends.
    steps: Vec<(Step, usize)>,
    text: String,
}

/// A stretch of a [`Script`], between two [marks](Script::mark).
pub type Span = Range<usize>;

impl Script {
    /// Appends a step.
    pub fn push(&mut self, step: Step, text: &str) {
        self.text.push_str(text);
        self.steps.push((step, self.text.len()));
    }

    /// The position after the last step.
    #[inline]
    pub fn mark(&self) -> usize {
        self.steps.len()
    }

    /// Whether it must be played now, out of turn, to keep memory flat.
    pub fn is_full(&self) -> bool {
        self.size() > MAX_SIZE
    }

    /// The memory it takes.
    pub fn size(&self) -> usize {
        self.text.len() + size_of_val(self.steps.as_slice())
    }

    /// Whether a span names a relationship.
    pub fn has_references(&self, span: &Span) -> bool {
        self.steps(span.clone()).any(|(step, _)| matches!(step, Step::Chart | Step::Diagram | Step::Object))
    }

    /// The steps of a span, with their strings.
    pub fn steps(&self, span: Span) -> impl Iterator<Item = (Step, &str)> {
        let mut start = self.start_of(span.start);
        let steps = self.steps.get(span).unwrap_or_default();
        steps.iter().map(move |&(step, end)| (step, &self.text[std::mem::replace(&mut start, end)..end]))
    }

    /// The strings of a span, with nothing between them.
    pub fn content(&self, span: &Span) -> &str {
        &self.text[self.start_of(span.start)..self.start_of(span.end.max(span.start))]
    }

    fn start_of(&self, step: usize) -> usize {
        self.steps[..step.min(self.steps.len())].last().map_or(0, |&(_, end)| end)
    }
}
