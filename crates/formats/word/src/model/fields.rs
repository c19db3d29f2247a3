//! Fields (ECMA-376 part 1, 17.16). Each has an instruction, which is not text, and usually a result, which is.

use sieva_charset::symbol_font_char;
use sieva_core::Sink;

const MAX_INSTRUCTION: usize = 8 << 10;

/// The fields that are open.
#[derive(Default)]
pub(super) struct Fields {
    depth: u32,
    /// The depth of the outermost field that is in its instruction. Fields inside that are part of it.
    instructing: Option<u32>,
    instruction: String,
    /// What the field shows if its result turns out to be empty.
    pub(super) implied_result: Option<String>,
}

impl Fields {
    #[inline]
    pub(super) fn in_instruction(&self) -> bool {
        self.instructing.is_some()
    }

    pub(super) fn begin(&mut self) {
        self.depth = self.depth.saturating_add(1);
        if self.instructing.is_none() {
            self.instructing = Some(self.depth);
            self.instruction.clear();
        }
    }

    pub(super) fn instruct(&mut self, text: &str) {
        if self.in_instruction() {
            self.instruction.push_str(&text[..text.floor_char_boundary(MAX_INSTRUCTION - self.instruction.len())]);
        }
    }

    /// Ends the instruction of the innermost field.
    pub(super) fn separate(&mut self, sink: &mut Sink<'_>) {
        // These only give a bookmark its value, and Word does not show their result (17.16.5.3 and 17.16.5.57).
        let keyword = self.instruction.split_ascii_whitespace().next().unwrap_or_default();
        if !["SET", "ASK"].iter().any(|name| keyword.eq_ignore_ascii_case(name)) {
            self.end_instruction(sink);
        }
    }

    fn end_instruction(&mut self, sink: &mut Sink<'_>) {
        if self.instructing.take_if(|depth| *depth == self.depth).is_some() {
            self.implied_result = self.interpret(sink);
        }
    }

    /// Gives any link in the instruction, and returns the text that the instruction itself stands for.
    fn interpret(&self, sink: &mut Sink<'_>) -> Option<String> {
        let instruction = self.instruction.trim_start();
        let (keyword, rest) = instruction.split_once([' ', '\t'])?;
        let is = |name: &str| keyword.eq_ignore_ascii_case(name);
        if is("HYPERLINK") {
            arguments(rest).next().filter(|target| !target.starts_with('\\')).inspect(|target| sink.link(target));
        } else if is("INCLUDETEXT") || is("LINK") {
            sink.linked_object(arguments(rest).nth(usize::from(is("LINK")))?);
        } else if is("MACROBUTTON") || is("GOTOBUTTON") {
            return rest.trim_start().split_once(' ').map(|(_, shown)| shown.trim().into());
        } else if is("SYMBOL") {
            let code = arguments(rest).next()?;
            let code = code.strip_prefix("0x").map_or(code.parse(), |hex| u32::from_str_radix(hex, 16)).ok()?;
            let font = arguments(rest).skip_while(|argument| *argument != "\\f").nth(1).unwrap_or_default();
            return symbol_font_char(font, code).or(char::from_u32(code)).map(String::from);
        } else if is("EQ") {
            return phonetic_guide(rest);
        }
        None
    }

    /// Ends the innermost field, and returns what it shows if it had no result.
    pub(super) fn end(&mut self, sink: &mut Sink<'_>) -> Option<String> {
        self.end_instruction(sink);
        self.depth = self.depth.saturating_sub(1);
        self.implied_result.take()
    }
}

/// The words of an instruction. Quotes keep several together.
fn arguments(instruction: &str) -> impl Iterator<Item = &str> {
    let stretches = instruction.split('"').zip([false, true].into_iter().cycle());
    stretches
        .flat_map(|(stretch, quoted)| stretch.split(move |next| !quoted && next == ' '))
        .filter(|word| !word.is_empty())
}

/// Ruby as a field: `\o\ad(\s\up 9(guide),base)`.
fn phonetic_guide(instruction: &str) -> Option<String> {
    let (guide, base) = instruction.split_once("\\s\\up")?.1.split_once('(')?.1.split_once(')')?;
    Some(format!("{} ({guide})", base.strip_prefix([',', ';'])?.trim_end().strip_suffix(')')?))
}
