//! Where the text of drawings goes: to the sink, or into a script that is played later.

use sieva_core::{Result, Sink, Visibility};
use sieva_opc::Part;

use crate::{Script, Span, Step, TextStyle, chart, diagram};

/// Reads the drawings of one part. When it is dropped, the sink's language, role and visibility are what they were.
pub struct Canvas<'c, 's> {
    part: &'c Part<'c>,
    sink: &'c mut Sink<'s>,
    pub(crate) style: TextStyle,
    visibility: Visibility,
    pub(crate) is_hidden: bool,
    script: Option<Script>,
    /// Whether charts are followed. Those that a chart or diagram holds are not, so references cannot loop.
    pub(crate) follows: bool,
}

impl<'c, 's> Canvas<'c, 's> {
    /// A canvas whose text has the sink's language, role and visibility unless it declares its own.
    pub fn new(part: &'c Part<'c>, sink: &'c mut Sink<'s>) -> Self {
        let style = TextStyle { role: sink.role(), locale: sink.locale(), ..TextStyle::default() };
        Self { part, style, visibility: sink.visibility(), sink, is_hidden: false, script: None, follows: true }
    }

    /// The style that text starts from.
    pub fn style(&self) -> TextStyle {
        self.style
    }

    /// Holds output back from here on.
    pub fn hold(&mut self) {
        self.script = Some(Script::default());
    }

    /// The position in the held output.
    pub fn mark(&self) -> usize {
        self.script.as_ref().map_or(0, Script::mark)
    }

    /// Whether any text or reference has been held since a mark.
    pub fn has_content_since(&self, mark: usize) -> bool {
        self.script.as_ref().is_some_and(|script| !script.content(&(mark..script.mark())).is_empty())
    }

    /// Stops holding output back, and gives what was held. That is nothing if it grew too large and was passed on.
    pub fn release(&mut self) -> Script {
        self.script.take().unwrap_or_default()
    }

    /// Passes on a span of held output.
    pub fn play(&mut self, script: &Script, span: Span) -> Result<()> {
        script.steps(span).try_for_each(|(step, text)| self.perform(step, text))
    }

    /// Says whether what follows is hidden.
    pub fn set_hidden(&mut self, hidden: bool) -> Result<()> {
        self.is_hidden = hidden;
        self.step(Step::Visibility(self.visibility.max(Visibility::hidden_if(hidden))))
    }

    #[inline]
    pub(crate) fn step(&mut self, step: Step) -> Result<()> {
        self.step_with(step, "")
    }

    #[inline]
    pub(crate) fn step_with(&mut self, step: Step, text: &str) -> Result<()> {
        let Some(script) = &mut self.script else { return self.perform(step, text) };
        script.push(step, text);
        if script.is_full() {
            let script = self.release();
            self.play(&script, 0..script.mark())?;
        }
        Ok(())
    }

    pub(crate) fn sink(&mut self) -> &mut Sink<'s> {
        self.sink
    }

    fn perform(&mut self, step: Step, text: &str) -> Result<()> {
        let (part, sink) = (self.part, &mut *self.sink);
        match step {
            Step::Object => part.embed(text, sink)?,
            Step::Chart | Step::Diagram if !self.follows => {}
            Step::Chart | Step::Diagram => {
                sink.set_role(self.style.role);
                sink.set_locale(self.style.locale);
                match step {
                    Step::Chart => sink.attempt("a chart", |sink| chart::read(&part.follow(text)?, sink))?,
                    _ => sink.attempt("a diagram", |sink| diagram::read(&part.follow(text)?, sink))?,
                }
            }
            _ => step.apply(text, sink)?,
        }
        Ok(())
    }
}

impl Drop for Canvas<'_, '_> {
    fn drop(&mut self) {
        self.sink.set_role(self.style.role);
        self.sink.set_locale(self.style.locale);
        self.sink.set_visibility(self.visibility);
    }
}
