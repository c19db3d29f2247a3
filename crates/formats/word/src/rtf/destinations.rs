//! Groups whose first word says that they hold something other than the running text.

use sieva_core::{Result, Role, keys};

use super::document::{Closing, Document};
use super::lexer::Token;
use super::tables::{self, walk};

impl Document<'_, '_> {
    /// Handles the word just read, which is the first of its group, and says whether it names a destination.
    pub(super) fn destination(&mut self, ignorable: bool) -> Result<bool> {
        match self.lexer.word() {
            b"field" => {
                self.flow.begin_field();
                self.group.closing = Closing::Field;
            }
            b"fldrslt" => self.flow.separate_field(),
            b"listtext" | b"pntext" => (self.group.is_label, self.label) = (true, None),
            b"footnote" => self.begin_aside(Role::Note)?,
            b"annotation" => self.begin_aside(Role::Comment)?,
            b"header" | b"headerl" | b"headerr" | b"headerf" => self.begin_aside(Role::Header)?,
            b"footer" | b"footerl" | b"footerr" | b"footerf" => self.begin_aside(Role::Footer)?,
            b"shptxt" | b"dptxbxtext" => self.begin_aside(Role::Body)?,
            // The text comes twice: first without Unicode, and then in `\ud`.
            b"upr" => {
                if self.lexer.next_in_group()? == Token::Open {
                    self.lexer.skip_group()?;
                }
            }
            b"fldinst" | b"ud" | b"shpinst" | b"do" | b"moMath" | b"moMathPara" | b"shppict" => {}
            _ => return self.whole_group(ignorable),
        }
        Ok(true)
    }

    /// Consumes the group if it is one that is read, or passed over, as a whole.
    fn whole_group(&mut self, ignorable: bool) -> Result<bool> {
        let charset = self.charset();
        let (lexer, sink) = (&mut self.lexer, self.flow.sink());
        match lexer.word() {
            b"fonttbl" => {
                self.tables.read_fonts(lexer)?;
                self.close()?;
                self.select_default_font();
                return Ok(true);
            }
            b"stylesheet" => self.tables.read_styles(lexer)?,
            b"listtable" | b"listoverridetable" => self.tables.read_lists(lexer)?,
            b"info" => {
                lexer.encoding.charset = charset;
                tables::give_information(lexer, sink)?;
            }
            b"userprops" => {
                lexer.encoding.charset = charset;
                tables::give_custom_properties(lexer, sink)?;
            }
            b"generator" => sink.property(keys::APPLICATION_NAME, lexer.group_text()?.trim_end_matches(';')),
            b"template" => sink.property(keys::TEMPLATE, lexer.group_text()?),
            b"objdata" if sink.wants_text() => self.object()?,
            b"sp" => self.shape_property()?,
            b"formfield" => self.form_field()?,
            b"pict" => self.picture()?,
            // Stand-ins for readers that know no shapes, nested tables or equations.
            b"shprslt" | b"nonshppict" | b"nonesttables" | b"mmathPict" => lexer.skip_group()?,
            b"colortbl" | b"xe" | b"tc" | b"txe" | b"pn" | b"revtbl" | b"filetbl" => lexer.skip_group()?,
            b"ftnsep" | b"ftnsepc" | b"aftnsep" | b"aftnsepc" | b"mmathPr" => lexer.skip_group()?,
            [b'm', .., b'P', b'r'] => lexer.skip_group()?,
            _ if ignorable => lexer.skip_group()?,
            _ => return Ok(false),
        }
        self.close().map(|()| true)
    }

    fn begin_aside(&mut self, role: Role) -> Result<()> {
        self.flow.begin_aside(role)?;
        self.group.closing = Closing::Aside(std::mem::take(&mut self.in_paragraph));
        (self.group.paragraph, self.group.in_table, self.group.is_label) = Default::default();
        Ok(())
    }

    fn object(&mut self) -> Result<()> {
        self.objects += 1;
        self.flow.other_content();
        let (name, sink) = (format!("object{}", self.objects), self.flow.sink());
        if !sink.wants_embedded() {
            self.lexer.skip_group()?;
            return sink.embed_with(sieva_core::Label::named(name), |_, _| Ok(()));
        }
        let mut data = self.context.spool();
        let read = self.lexer.group_data(&mut data);
        sink.attempt(&name, |sink| sieva_ole::embed_ole1(data.source(), &name, sink)).and(read)
    }

    /// A picture's data comes after its shape properties.
    fn picture(&mut self) -> Result<()> {
        self.flow.picture();
        let mut depth = 1;
        while depth > 0 {
            match self.lexer.next_in_group()? {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::Word(_) if depth > 1 && self.lexer.word() == b"sp" => {
                    depth -= self.shape_property().map(|()| 1)?
                }
                Token::Word(_) if matches!(self.lexer.word(), b"*" | b"picprop" | b"shplid" | b"defshp") => {}
                Token::Word(length) => {
                    if self.lexer.word() == b"bin" {
                        self.lexer.binary(length);
                    }
                    depth -= self.lexer.skip_group().map(|()| 1)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `{\sp{\sn name}{\sv value}}`. WordArt and alternative text are kept in these.
    fn shape_property(&mut self) -> Result<()> {
        let (mut name, mut text) = (String::new(), String::new());
        walk(&mut self.lexer, |lexer, token| {
            match lexer.word_of(token) {
                b"sn" => name = lexer.group_text()?,
                b"sv" if matches!(name.as_str(), "gtextUNICODE" | "wzDescription") => text = lexer.group_text()?,
                b"sv" => lexer.skip_group()?,
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        match name.as_str() {
            "pib" => {
                self.flow.picture();
                Ok(())
            }
            "gtextUNICODE" => self.flow.aside(&text, &self.group.run, self.group.deleted),
            _ => self.flow.description(&text, &self.group.run, self.group.deleted),
        }
    }

    fn form_field(&mut self) -> Result<()> {
        /// The result that stands for "the default".
        const UNSET: i32 = 25;
        let (mut choices, mut chosen, mut default) = (Vec::new(), None, 0);
        walk(&mut self.lexer, |lexer, token| {
            match (lexer.word_of(token), token) {
                (b"fftype", Token::Word(Some(1))) => choices = vec!["☐".to_owned(), "☒".to_owned()],
                (b"ffres", Token::Word(value)) => chosen = value.filter(|value| *value != UNSET),
                (b"ffdefres", Token::Word(Some(value))) => default = value,
                (b"ffl", _) if choices.len() < UNSET as usize => {
                    return lexer.group_text().map(|text| choices.push(text)).map(|()| true);
                }
                _ => {}
            }
            Ok(false)
        })?;
        let Some(value) = choices.get(chosen.unwrap_or(default) as usize) else { return Ok(()) };
        self.ensure_paragraph()?;
        self.flow.form_value(value, &self.group.run, self.group.deleted)
    }
}
