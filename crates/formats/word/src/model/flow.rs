//! From paragraphs and runs to the sink.

use sieva_charset::SymbolFont;
use sieva_core::{Block, Error, Formula, Gap, Holds, Locale, Marks, Only, Picture, Result, Role, Sink, Visibility};
use sieva_flow::{Action, Object, Objects, Purpose};

use super::fields::Fields;
use super::output::{LATE_SCRIPTS, Output};
use super::tables::Table;
use super::{Lists, ParagraphFormat, RunFormat};

const MAX_ASIDE_NESTING: usize = 200;
/// A few characters that stand this many half points off their line are a superscript or a subscript.
const LEAST_SHIFT: i32 = 4;
const LONGEST_SHIFTED: usize = 4;

/// Takes the paragraphs of one story, such as the body or a header.
///
/// A note, comment or text box that is stored in the middle of a paragraph is an aside. It is held back until that
/// paragraph, or the table around it, has ended.
pub(crate) struct Flow<'f, 's> {
    pub(super) output: Output<'f, 's>,
    pub(super) story: Story,
    /// The stories that asides have interrupted, each with the script that it went to.
    interrupted: Vec<(Story, Option<usize>)>,
    /// Whether notes, comments, headers and footers wait for the end of the document.
    pub(crate) keeps_asides_for_end: bool,
    /// For text in a symbol font.
    translated: String,
}

/// What interrupts a story.
pub(crate) enum Aside {
    TextBox,
    /// With its id.
    Footnote(String),
    Endnote(String),
    Comment(Block),
    Header,
    Footer,
}

#[derive(Default)]
pub(super) struct Story {
    pub(super) role: Role,
    /// Whether a block says what the story is, so that its paragraphs can have roles of their own.
    is_in_block: bool,
    /// Whether it has opened that block itself.
    closes_block: bool,
    paragraph: Paragraph,
    /// The paragraph's number or bullet, until it is given with the first text.
    label: String,
    /// The block that is open for the last paragraphs, and the empty lines that it is owed if it is code.
    purpose: Option<Purpose>,
    empty_lines: u8,
    link: String,
    pub(super) fields: Fields,
    pub(super) tables: Vec<Table>,
    /// What the actions that are held last set, so that the same is not held again for each run.
    held_look: Option<Look>,
}

#[derive(Default)]
struct Paragraph {
    role: Role,
    label_visibility: Visibility,
    /// The marks that only make a heading look like one.
    muted: Marks,
    /// How far its first text is raised.
    baseline: Option<i32>,
    is_drop_cap: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Look {
    locale: Locale,
    role: Role,
    visibility: Visibility,
    marks: Marks,
}

impl<'f, 's> Flow<'f, 's> {
    pub(crate) fn new(sink: &'f mut Sink<'s>, objects: &'f dyn Objects, role: Role) -> Self {
        sink.paragraph();
        Self {
            output: Output::new(sink, objects),
            story: Story { role, paragraph: Paragraph { role, ..Paragraph::default() }, ..Story::default() },
            interrupted: Vec::new(),
            keeps_asides_for_end: false,
            translated: String::new(),
        }
    }

    /// For what has no place in the text: questions, properties and warnings.
    pub(crate) fn sink(&mut self) -> &mut Sink<'s> {
        self.output.sink
    }

    /// For content that goes past the flow, such as an embedded document.
    pub(crate) fn sink_in_place(&mut self, format: &RunFormat, deleted: bool) -> Result<&mut Sink<'s>> {
        self.output.catch_up()?;
        self.story.held_look = None;
        let (role, sink) = (self.plain_role(), &mut *self.output.sink);
        sink.set_role(role);
        sink.set_visibility(format.visibility(deleted));
        sink.set_locale(format.latin);
        sink.set_marks(Marks::empty());
        Ok(sink)
    }

    /// Like [`sink_in_place`](Self::sink_in_place), for content that may join the paragraph, as an equation does.
    pub(crate) fn sink_in_run(&mut self, format: &RunFormat, deleted: bool) -> Result<&mut Sink<'s>> {
        self.prepare(format.latin, format.visibility(deleted), Marks::empty())?;
        let role = self.story.paragraph.role;
        let sink = self.sink_in_place(format, deleted)?;
        sink.set_role(role);
        Ok(sink)
    }

    /// The role of a paragraph that is no heading or item.
    fn plain_role(&self) -> Role {
        if self.story.is_in_block { Role::Body } else { self.story.role }
    }

    /// Opens the block that says what the paragraphs from here on are, such as one of the notes.
    pub(crate) fn begin_block(&mut self, block: Block) -> Result<()> {
        self.end_block()?;
        (self.story.is_in_block, self.story.closes_block) = (true, true);
        self.story.paragraph.role = Role::Body;
        self.act(Action::open(block))
    }

    /// Ends all that is open in the story.
    pub(crate) fn end_block(&mut self) -> Result<()> {
        self.abandon_fields()?;
        while self.table_depth() > 0 {
            self.end_table()?;
        }
        self.set_purpose(None)?;
        self.act(Action::Gap(Gap::Paragraph))?;
        self.release_if_free()?;
        if std::mem::take(&mut self.story.closes_block) {
            self.story.is_in_block = false;
            self.act(Action::Close)?;
        }
        Ok(())
    }

    /// Starts a paragraph, and counts it in its list. `mark` is the visibility of the paragraph mark, which the number
    /// shares.
    pub(crate) fn start_paragraph(
        &mut self,
        format: ParagraphFormat,
        mark: Visibility,
        lists: &mut Lists,
    ) -> Result<()> {
        let (plain_role, level) = (self.plain_role(), format.level.unwrap_or(0));
        let story = &mut self.story;
        story.label.clear();
        let list = format.list.filter(|&list| list != 0 && mark != Visibility::Deleted);
        let is_item = list.is_some_and(|list| lists.next_label(list, level, &mut story.label));
        let role = match format.outline {
            _ if plain_role != Role::Body => plain_role,
            Some(outline @ 0..9) => Role::Heading(outline + 1),
            _ if is_item => Role::ListItem(level + 1),
            _ => Role::Body,
        };
        let is_heading = matches!(role, Role::Heading(_));
        let muted = if is_heading { Marks::STRONG | (format.style_marks & Marks::EMPHASIS) } else { Marks::empty() };
        // The rest of a word goes on in the block of its first letter.
        let continues = story.paragraph.is_drop_cap;
        story.paragraph =
            Paragraph { role, label_visibility: mark, muted, baseline: None, is_drop_cap: format.is_drop_cap };
        let fits = |purpose: &Purpose| role == Role::Body || (is_item && !is_heading && *purpose == Purpose::Quotation);
        if continues { Ok(()) } else { self.set_purpose(format.purpose.filter(fits)) }
    }

    /// Opens or closes the block that the paragraphs of a style stand in.
    #[inline]
    pub(super) fn set_purpose(&mut self, purpose: Option<Purpose>) -> Result<()> {
        if self.story.purpose == purpose {
            return Ok(());
        }
        self.story.empty_lines = 0;
        if std::mem::replace(&mut self.story.purpose, purpose).is_some() {
            self.act(Action::Close)?;
        }
        purpose.map_or(Ok(()), |purpose| self.act(Action::open(purpose.block())))
    }

    /// Gives the paragraph that has started a label that the document spells out.
    pub(crate) fn set_label(&mut self, label: &str, level: u8) {
        label.trim().clone_into(&mut self.story.label);
        if self.story.paragraph.role == Role::Body {
            self.story.paragraph.role = Role::ListItem(level.min(8) + 1);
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
            self.continue_instruction()?;
        }
        if mark == Visibility::Deleted {
            return self.text("\n", &RunFormat::default(), true);
        }
        let has_text = self.story.paragraph.baseline.take().is_some();
        self.story.paragraph.is_drop_cap &= has_text;
        if self.story.paragraph.is_drop_cap {
            return Ok(());
        }
        if self.story.purpose == Some(Purpose::Code) && !has_text {
            self.story.empty_lines = self.story.empty_lines.saturating_add(1);
        }
        self.output.act(Action::Gap(Gap::Paragraph), "")?;
        self.release_if_free()
    }

    /// Gives text, unless it belongs to a field's instruction.
    #[inline]
    pub(crate) fn text(&mut self, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        let Some(Some(font)) = format.symbol_font.filter(|_| !self.story.fields.in_instruction()) else {
            return self.literal(text, format, deleted);
        };
        let mut shown = std::mem::take(&mut self.translated);
        shown.clear();
        font.translate(text, &mut shown);
        let given = self.literal(&shown, format, deleted);
        self.translated = shown;
        given
    }

    /// Like [`text`](Self::text), whatever the run's font.
    #[inline]
    pub(crate) fn literal(&mut self, mut text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        if self.story.fields.in_instruction() {
            return self.instruction(text);
        }
        if text.is_empty() {
            return Ok(());
        }
        self.story.fields.implied = None;
        let visibility = format.visibility(deleted);
        if !self.output.sink.wants_visibility(visibility) {
            let unseen = if deleted { Holds::TRACKED_CHANGES } else { Holds::HIDDEN_TEXT };
            self.output.sink.holds(if deleted || !text.trim().is_empty() { unseen } else { Holds::empty() });
            return Ok(());
        }
        let marks = self.marks_of(text, format);
        while !text.is_empty() {
            let (locale, length) = format.first_language(text);
            self.prepare(locale, visibility, marks)?;
            self.output.act(Action::Text, &text[..length])?;
            text = &text[length..];
        }
        Ok(())
    }

    #[inline]
    fn marks_of(&mut self, text: &str, format: &RunFormat) -> Marks {
        let offset = i32::from(format.offset.unwrap_or(0));
        let mut marks = format.emphasis.marks - self.story.paragraph.muted;
        let shift = offset - *self.story.paragraph.baseline.get_or_insert(offset);
        if offset != 0
            && shift.abs() >= LEAST_SHIFT
            && text.len() <= LONGEST_SHIFTED
            && !marks.intersects(Marks::RAISED | Marks::LOWERED)
        {
            marks |= if shift > 0 { Marks::RAISED } else { Marks::LOWERED };
        }
        if self.story.fields.page_number.is_some() {
            marks |= Marks::PAGE_NUMBER;
        }
        marks
    }

    /// Gives what is owed before content, and its settings.
    #[inline(always)]
    fn prepare(&mut self, locale: Locale, visibility: Visibility, marks: Marks) -> Result<()> {
        if !self.story.label.is_empty() || self.story.empty_lines > 0 {
            self.give_owed(locale)?;
        }
        let look = Look { locale, role: self.story.paragraph.role, visibility, marks };
        if !self.output.is_direct() {
            return self.hold_look(look);
        }
        let sink = &mut *self.output.sink;
        sink.set_locale(locale);
        sink.set_role(look.role);
        sink.set_visibility(visibility);
        sink.set_marks(marks);
        Ok(())
    }

    fn hold_look(&mut self, look: Look) -> Result<()> {
        if self.story.held_look.replace(look) == Some(look) {
            return Ok(());
        }
        let Look { locale, role, visibility, marks } = look;
        [Action::Locale(locale), Action::Role(role), Action::Visibility(visibility), Action::Marks(marks)]
            .into_iter()
            .try_for_each(|action| self.output.act(action, ""))
    }

    #[inline(never)]
    fn give_owed(&mut self, locale: Locale) -> Result<()> {
        for _ in 0..std::mem::take(&mut self.story.empty_lines) {
            self.output.act(Action::TextFor(Only::Blocks), "\n")?;
        }
        if self.story.label.is_empty() {
            return Ok(());
        }
        self.act(Action::Locale(locale))?;
        self.give_label()
    }

    fn give_label(&mut self) -> Result<()> {
        self.act(Action::Role(self.story.paragraph.role))?;
        self.act(Action::Visibility(self.story.paragraph.label_visibility))?;
        self.output.act(Action::Label, &self.story.label)?;
        self.story.label.clear();
        Ok(())
    }

    /// Gives one character, whatever the run's font.
    pub(crate) fn character(&mut self, character: char, format: &RunFormat, deleted: bool) -> Result<()> {
        self.literal(character.encode_utf8(&mut [0; 4]), format, deleted)
    }

    /// Gives the character of a code in a font.
    pub(crate) fn symbol(
        &mut self,
        font: Option<SymbolFont>,
        code: u32,
        format: &RunFormat,
        deleted: bool,
    ) -> Result<()> {
        let plain = char::from_u32(if code >> 8 == 0xF0 { code & 0xFF } else { code });
        let shown = font.and_then(|font| font.char(code)).or(plain).filter(|shown| !shown.is_control());
        shown.map_or(Ok(()), |shown| self.character(shown, format, deleted))
    }

    /// Owes a gap, such as a line break, unless it is deleted.
    pub(crate) fn gap(&mut self, gap: Gap, deleted: bool) -> Result<()> {
        match deleted {
            _ if self.story.fields.in_instruction() => Ok(()),
            true => self.text(" ", &RunFormat::default(), true),
            false if gap == Gap::Line && self.story.purpose == Some(Purpose::Code) => {
                // Each line end of code counts, and gaps in a row do not add up.
                self.output.act(Action::Gap(gap), "")?;
                let is_empty_line = self.story.paragraph.baseline.take().is_none();
                self.story.empty_lines = self.story.empty_lines.saturating_add(is_empty_line.into());
                Ok(())
            }
            false => self.output.act(Action::Gap(gap), ""),
        }
    }

    /// Makes the text that follows a hyperlink. An empty target ends it.
    pub(crate) fn set_link(&mut self, target: &str) -> Result<()> {
        if sieva_core::is_same_link(&self.story.link, target) {
            return Ok(());
        }
        target.clone_into(&mut self.story.link);
        self.output.act(Action::Link, target)
    }

    /// Gives something other than text that stands in a run.
    fn in_run(&mut self, action: Action, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        let visibility = format.visibility(deleted);
        if self.output.sink.wants_visibility(visibility) {
            self.prepare(format.latin, visibility, Marks::empty())?;
        } else {
            // The sink still notes what the document holds.
            self.act(Action::Visibility(visibility))?;
        }
        self.output.act(action, text)
    }

    /// Gives the mark of a note.
    pub(crate) fn reference(&mut self, id: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        self.in_run(Action::Reference, id, format, deleted)
    }

    pub(crate) fn formula(&mut self, formula: Formula, format: &RunFormat, deleted: bool) -> Result<()> {
        if formula.text.is_empty() || self.story.fields.in_instruction() {
            return Ok(());
        }
        self.story.paragraph.baseline.get_or_insert(0);
        self.in_run(Action::Formula(Box::new(formula)), "", format, deleted)
    }

    /// Gives the picture that the format's [`Objects`] know by `key`.
    pub(crate) fn picture(&mut self, mut picture: Picture, key: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        picture.is_transcribed |= self.story.fields.object.is_some();
        self.in_run(Action::picture(picture), key, format, deleted)
    }

    /// Gives a chart, a diagram or an embedded document.
    pub(crate) fn object(&mut self, object: Object, key: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        if object == Object::Embedded {
            return self.in_run(Action::Object(object), key, format, deleted);
        }
        self.hold_look(Look {
            locale: format.latin,
            role: self.plain_role(),
            visibility: format.visibility(deleted),
            marks: Marks::empty(),
        })?;
        self.story.held_look = None;
        self.output.act(Action::Object(object), key)
    }

    /// Keeps a piece of text that no view shows, for after the story.
    pub(crate) fn store(&mut self, text: &str) -> Result<()> {
        self.output.store(text)?;
        self.output.store("\n")
    }

    /// Interrupts the story. A text box takes the role of the story it is in.
    pub(crate) fn begin_aside(&mut self, aside: Aside) -> Result<()> {
        if self.interrupted.len() == MAX_ASIDE_NESTING {
            return Err(Error::damaged("text boxes or notes are nested in each other without end"));
        }
        let own_script = LATE_SCRIPTS + self.interrupted.len();
        let (role, block, late_script) = match aside {
            Aside::TextBox => (self.story.role, None, own_script),
            Aside::Footnote(id) => (Role::Note, Some(Block::Note { id }), 0),
            Aside::Endnote(id) => (Role::Note, Some(Block::Note { id }), 1),
            Aside::Comment(block) => (Role::Comment, Some(block), 2),
            Aside::Header => (Role::Header, Some(Block::Header), 3),
            Aside::Footer => (Role::Footer, Some(Block::Footer), 4),
        };
        let target = self.output.target.replace(if self.keeps_asides_for_end { late_script } else { own_script });
        let paragraph = Paragraph { role: self.plain_role(), ..Paragraph::default() };
        let aside = Story { role, is_in_block: self.story.is_in_block, paragraph, ..Story::default() };
        self.interrupted.push((std::mem::replace(&mut self.story, aside), target));
        match block {
            Some(block) => self.begin_block(block),
            None => self.act(Action::Gap(Gap::Paragraph)),
        }
    }

    pub(crate) fn end_aside(&mut self) -> Result<()> {
        let ended = self.end_block();
        (self.story, self.output.target) = self.interrupted.pop().unwrap_or_default();
        self.story.held_look = None;
        self.output.is_spilling &= !self.interrupted.is_empty();
        ended
    }

    /// Gives a text box of one paragraph, such as WordArt.
    pub(crate) fn text_box(&mut self, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        self.begin_aside(Aside::TextBox)?;
        self.literal(text, &RunFormat { emphasis: Default::default(), ..*format }, deleted)?;
        self.end_aside()
    }

    /// Gives chunks the alternative text of a picture or a shape, which a reader does not see.
    pub(crate) fn description(&mut self, text: &str, format: &RunFormat, deleted: bool) -> Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        self.begin_aside(Aside::TextBox)?;
        self.act(Action::Locale(format.first_language(text).0))?;
        self.act(Action::Role(self.plain_role()))?;
        self.output.act(Action::Restated(format.visibility(deleted).max(Visibility::Hidden)), text)?;
        self.end_aside()
    }

    /// Ends all that is open, and gives what was held. A filter calls this after an error too.
    pub(crate) fn finish(mut self) -> Result<()> {
        while !self.interrupted.is_empty() {
            self.end_aside()?;
        }
        self.end_block()?;
        self.output.release_all()?;
        self.output.sink.set_marks(Marks::empty());
        self.output.release_stored()
    }

    /// Does or holds an action that may change the sink's settings.
    #[inline(always)]
    pub(super) fn act(&mut self, action: Action) -> Result<()> {
        self.story.held_look = None;
        self.output.act(action, "")
    }

    /// Between paragraphs: gives the asides that have waited, unless a table is open.
    #[inline]
    pub(super) fn release_if_free(&mut self) -> Result<()> {
        let own_script = LATE_SCRIPTS + self.interrupted.len();
        if self.table_depth() > 0 {
            return Ok(());
        }
        if self.output.is_holding(own_script) {
            let link = self.story.link.clone();
            self.set_link("")?;
            self.set_purpose(None)?;
            self.story.held_look = None;
            self.output.release(own_script)?;
            self.set_link(&link)?;
        }
        if self.interrupted.is_empty() && self.story.purpose.is_none() { self.output.relieve() } else { Ok(()) }
    }
}
