//! From paragraphs and runs to the sink.

use sieva_charset::symbol_font_char;
use sieva_core::{Error, Gap, Result, Role, Sink, Visibility, WarningKind};
use sieva_drawing::{Script, Step};

use super::fields::Fields;
use super::{Lists, ParagraphFormat, RunFormat};

const MAX_ASIDE_NESTING: usize = 200;
/// A field whose instruction runs over more paragraphs than this has lost its end.
const MAX_INSTRUCTION_PARAGRAPHS: u32 = 50;

/// Takes the paragraphs of one story, such as the body or a header.
///
/// A note, comment or text box that is stored in the middle of a paragraph is an aside. It is held back until that
/// paragraph, or the table around it, has ended.
pub(crate) struct Flow<'f, 's> {
    sink: &'f mut Sink<'s>,
    story: Story,
    /// The stories that asides have interrupted.
    interrupted: Vec<Story>,
    held: Script,
    has_picture: bool,
    /// Whether there is anything to read besides pictures and their descriptions.
    has_content: bool,
}

#[derive(Default)]
struct Story {
    role: Role,
    paragraph_role: Role,
    /// The paragraph's number or bullet, until it is given with the first text.
    label: String,
    label_visibility: Visibility,
    fields: Fields,
    instruction_paragraphs: u32,
    tables: u32,
}

impl<'f, 's> Flow<'f, 's> {
    pub(crate) fn new(sink: &'f mut Sink<'s>, role: Role) -> Self {
        sink.paragraph();
        let story = Story { role, paragraph_role: role, ..Story::default() };
        Self { sink, story, interrupted: Vec::new(), held: Script::default(), has_picture: false, has_content: false }
    }

    /// For what goes past the flow: properties, warnings, charts and embedded documents.
    pub(crate) fn sink(&mut self) -> &mut Sink<'s> {
        self.sink
    }

    /// Starts a paragraph, and counts it in its list. `mark` is the visibility of the paragraph mark, which the number
    /// shares.
    pub(crate) fn start_paragraph(&mut self, format: ParagraphFormat, mark: Visibility, lists: &mut Lists) {
        let (story, level) = (&mut self.story, format.level.unwrap_or(0));
        story.label.clear();
        story.label_visibility = mark;
        let list = format.list.filter(|&list| list != 0 && mark != Visibility::Deleted);
        let is_item = list.is_some_and(|list| lists.next_label(list, level, &mut story.label));
        story.paragraph_role = match format.outline {
            _ if story.role != Role::Body => story.role,
            Some(outline @ 0..9) => Role::Heading(outline + 1),
            _ if is_item => Role::ListItem(level + 1),
            _ => Role::Body,
        };
    }

    /// Gives the paragraph that has started a label that the document spells out.
    pub(crate) fn set_label(&mut self, label: &str, level: u8) {
        label.trim().clone_into(&mut self.story.label);
        if self.story.paragraph_role == Role::Body {
            self.story.paragraph_role = Role::ListItem(level.min(8) + 1);
        }
    }

    /// Ends a paragraph. If its mark is deleted, the final text runs on into the next one.
    pub(crate) fn end_paragraph(&mut self, mark: Visibility) -> Result<()> {
        // The number of an empty paragraph says something, and its bullet does not.
        if self.story.label.contains(|next: char| next.is_ascii_digit() || matches!(next, '.' | ')')) {
            self.give_label()?;
        }
        self.story.label.clear();
        if self.story.fields.in_instruction() {
            self.story.instruction_paragraphs += 1;
            if self.story.instruction_paragraphs > MAX_INSTRUCTION_PARAGRAPHS {
                self.abandon_fields();
            }
        }
        if mark == Visibility::Deleted {
            return self.text("\n", &RunFormat::default(), true);
        }
        self.step(Step::Gap(Gap::Paragraph))?;
        self.release_if_free()
    }

    /// Gives text, unless it belongs to a field's instruction.
    #[inline]
    pub(crate) fn text(&mut self, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        if self.story.fields.in_instruction() {
            self.story.fields.instruct(text);
            return Ok(());
        }
        self.story.fields.implied_result.take_if(|_| !text.is_empty());
        let visibility = if deleted { Visibility::Deleted } else { Visibility::hidden_if(format.hidden == Some(true)) };
        match format.symbol_font {
            _ if !self.sink.wants_visibility(visibility) => Ok(()),
            None | Some("") => self.give(text, format, visibility),
            Some(font) => {
                let shown = text.chars().map(|code| symbol_font_char(font, code.into()).unwrap_or(code));
                self.give(&shown.collect::<String>(), format, visibility)
            }
        }
    }

    /// Gives one character, whatever the run's font.
    pub(crate) fn character(&mut self, character: char, format: &RunFormat, deleted: bool) -> Result<()> {
        self.text(character.encode_utf8(&mut [0; 4]), &RunFormat { symbol_font: None, ..*format }, deleted)
    }

    /// Gives the character of a code in a font.
    pub(crate) fn symbol(&mut self, font: &str, code: u32, format: &RunFormat, deleted: bool) -> Result<()> {
        let plain = char::from_u32(if code >> 8 == 0xF0 { code & 0xFF } else { code });
        let shown = symbol_font_char(font, code).or(plain).filter(|shown| !shown.is_control());
        shown.map_or(Ok(()), |shown| self.character(shown, format, deleted))
    }

    #[inline]
    fn give(&mut self, mut text: &str, format: &RunFormat, visibility: Visibility) -> Result<()> {
        self.has_content = self.has_content || !text.trim_ascii().is_empty();
        while !text.is_empty() {
            let (locale, length) = format.first_language(text);
            self.step(Step::Locale(locale))?;
            if !self.story.label.is_empty() {
                self.give_label()?;
            }
            self.step(Step::Role(self.story.paragraph_role))?;
            self.step(Step::Visibility(visibility))?;
            self.step_with(Step::Text, &text[..length])?;
            text = &text[length..];
        }
        Ok(())
    }

    fn give_label(&mut self) -> Result<()> {
        let mut label = std::mem::take(&mut self.story.label);
        self.step(Step::Gap(Gap::Paragraph))?;
        self.step(Step::Role(self.story.paragraph_role))?;
        self.step(Step::Visibility(self.story.label_visibility))?;
        self.step_with(Step::Text, &label)?;
        label.clear();
        self.story.label = label;
        self.step(Step::Gap(Gap::Word))
    }

    /// Owes a gap, such as a line break, unless it is deleted.
    pub(crate) fn gap(&mut self, gap: Gap, deleted: bool) -> Result<()> {
        match deleted {
            _ if self.story.fields.in_instruction() => Ok(()),
            true => self.text(" ", &RunFormat::default(), true),
            false => self.step(Step::Gap(gap)),
        }
    }

    pub(crate) fn begin_field(&mut self) {
        if !self.story.fields.in_instruction() {
            self.story.instruction_paragraphs = 0;
        }
        self.story.fields.begin();
    }

    /// Takes text that can only be an instruction.
    pub(crate) fn instruction(&mut self, text: &str) {
        self.story.fields.instruct(text);
    }

    pub(crate) fn separate_field(&mut self) {
        self.story.fields.separate(self.sink);
    }

    pub(crate) fn end_field(&mut self, format: &RunFormat, deleted: bool) -> Result<()> {
        let shown = self.story.fields.end(self.sink);
        shown.map_or(Ok(()), |shown| self.text(&shown, &RunFormat { symbol_font: None, ..*format }, deleted))
    }

    /// Gives the state of a check box or the choice of a drop-down list, which are stored within the instruction.
    pub(crate) fn form_value(&mut self, value: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        let fields = std::mem::take(&mut self.story.fields);
        let given = self.text(value, &RunFormat { symbol_font: None, ..*format }, deleted);
        self.story.fields = fields;
        given
    }

    fn abandon_fields(&mut self) {
        if std::mem::take(&mut self.story.fields).in_instruction() && self.story.instruction_paragraphs > 0 {
            self.sink.warn(WarningKind::Damaged, "a field has no end, and text after it was taken for its code");
        }
    }

    /// The role of the story.
    pub(crate) fn role(&self) -> Role {
        self.story.role
    }

    pub(crate) fn in_table(&self) -> bool {
        self.story.tables > 0
    }

    /// For formats in which each paragraph says whether it is in a table.
    pub(crate) fn set_in_table(&mut self, in_table: bool) -> Result<()> {
        match (self.in_table(), in_table) {
            (false, true) => self.begin_table(),
            (true, false) => self.end_table(),
            _ => Ok(()),
        }
    }

    pub(crate) fn begin_table(&mut self) -> Result<()> {
        self.story.tables += 1;
        self.step(Step::BeginTable)
    }

    pub(crate) fn next_cell(&mut self) -> Result<()> {
        self.step(if self.in_table() { Step::NextCell } else { Step::Gap(Gap::Paragraph) })
    }

    pub(crate) fn next_row(&mut self) -> Result<()> {
        self.step(if self.in_table() { Step::NextRow } else { Step::Gap(Gap::Paragraph) })
    }

    pub(crate) fn end_table(&mut self) -> Result<()> {
        if self.in_table() {
            self.story.tables -= 1;
            self.step(Step::EndTable)?;
        }
        self.release_if_free()
    }

    /// Interrupts the story. A text box, which has the role of the body, takes the role of the story it is in.
    pub(crate) fn begin_aside(&mut self, role: Role) -> Result<()> {
        if self.interrupted.len() == MAX_ASIDE_NESTING {
            return Err(Error::damaged("text boxes or notes are nested in each other without end"));
        }
        let role = if role == Role::Body { self.story.role } else { role };
        let aside = Story { role, paragraph_role: role, ..Story::default() };
        self.interrupted.push(std::mem::replace(&mut self.story, aside));
        self.step(Step::Gap(Gap::Paragraph))
    }

    pub(crate) fn end_aside(&mut self) -> Result<()> {
        self.end_story()?;
        self.story = self.interrupted.pop().unwrap_or_default();
        Ok(())
    }

    /// Gives an aside of one paragraph, such as WordArt.
    pub(crate) fn aside(&mut self, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        self.begin_aside(Role::Body)?;
        self.text(text, &RunFormat { symbol_font: None, ..*format }, deleted)?;
        self.end_aside()
    }

    /// Notes that the story shows a picture.
    pub(crate) fn picture(&mut self) {
        self.has_picture = true;
    }

    /// Notes that the story shows a chart, an object or other content that does not pass through here.
    pub(crate) fn other_content(&mut self) {
        self.has_content = true;
    }

    /// Whether there were pictures, and whether there was other content. The caller takes over judging them.
    pub(crate) fn take_findings(&mut self) -> (bool, bool) {
        (std::mem::take(&mut self.has_picture), self.has_content)
    }

    /// Gives the alternative text of a picture or a shape, which a reader does not see.
    pub(crate) fn description(&mut self, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        let has_content = self.has_content;
        self.aside(text, &RunFormat { hidden: Some(true), ..*format }, deleted)?;
        self.has_content = has_content;
        Ok(())
    }

    fn end_story(&mut self) -> Result<()> {
        self.abandon_fields();
        while self.in_table() {
            self.end_table()?;
        }
        self.step(Step::Gap(Gap::Paragraph))
    }

    /// Ends all that is open, and gives what was held. A filter calls this after an error too.
    pub(crate) fn finish(mut self) -> Result<()> {
        while !self.interrupted.is_empty() {
            self.end_aside()?;
        }
        self.end_story()?;
        self.release()?;
        if self.has_picture && self.story.role == Role::Body && !self.has_content {
            self.sink.warn(WarningKind::NeedsOcr, "the body of the document is only pictures");
        }
        Ok(())
    }

    #[inline(always)]
    fn step(&mut self, step: Step) -> Result<()> {
        self.step_with(step, "")
    }

    #[inline(always)]
    fn step_with(&mut self, step: Step, text: &str) -> Result<()> {
        if self.interrupted.is_empty() { step.apply(text, self.sink) } else { self.hold(step, text) }
    }

    #[inline(never)]
    fn hold(&mut self, step: Step, text: &str) -> Result<()> {
        self.held.push(step, text);
        if self.held.is_full() { self.release() } else { Ok(()) }
    }

    #[inline]
    fn release_if_free(&mut self) -> Result<()> {
        if self.held.mark() > 0 && self.interrupted.is_empty() && !self.in_table() { self.release() } else { Ok(()) }
    }

    fn release(&mut self) -> Result<()> {
        let held = std::mem::take(&mut self.held);
        held.steps(0..held.mark()).try_for_each(|(step, text)| step.apply(text, self.sink))
    }
}
