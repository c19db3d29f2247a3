//! Markdown: CommonMark with GitHub's tables, strikes, tasks, footnotes and formulas. Chunks get the source as it is, and
//! blocks what it means. In a file that is parsed in stretches, a link finds its definition only within its own.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use sieva_core::{Block, Filter, Format, Input, Marks, PerceivedType, Picture, Result, Sink};

use crate::Html;
use crate::data_url::{self, is_data_url};
use crate::source::{give_formula, give_source, mark, store_words, wants_parse, without};

/// Reads Markdown.
pub struct MarkdownFilter;

static FORMATS: &[Format] = &[Format::new("text/markdown", &["md", "markdown", "mdx"])
    .aliases(&["text/x-markdown"])
    .perceived(PerceivedType::Text)];

impl Filter for MarkdownFilter {
    fn name(&self) -> &str {
        "markdown"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn reads_in_order(&self) -> bool {
        true
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !sink.wants_text() {
            return Ok(());
        }
        give_source(input, wants_parse(sink), |text, sink| store_words(text, words_of, sink), sink, give_blocks)
    }
}

/// A scan passes over the signs of emphasis by itself, which leaves links, tags, entities and escapes.
pub(crate) fn words_of(paragraph: &str) -> Option<String> {
    if !paragraph.contains([']', '<', '&', '\\']) {
        return None;
    }
    // The definition of a link lies in another paragraph.
    let any_link = |_| Some(("".into(), "".into()));
    let mut words = String::new();
    for event in Parser::new_with_broken_link_callback(paragraph, Options::empty(), Some(any_link)) {
        match event {
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::Html(line) => words.push_str(&htmlize::unescape(without(&line, "<", ">"))),
            Event::InlineHtml(tag) if tag.starts_with("<br") => words.push(' '),
            Event::SoftBreak | Event::HardBreak => words.push(' '),
            Event::Start(Tag::Item | Tag::Paragraph) | Event::End(TagEnd::Heading(_)) => words.push(' '),
            _ => {}
        }
    }
    Some(words)
}

pub(crate) fn give_blocks(text: &str, sink: &mut Sink<'_>) -> Result<()> {
    // Whatever a file can hold has one of these.
    if !sink.wants_blocks() && memchr::memchr2(b']', b'<', text.as_bytes()).is_none() {
        return Ok(());
    }
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut writer = Writer::default();
    Parser::new_ext(text, options).try_for_each(|event| writer.write(event, sink))
}

#[derive(Default)]
struct Writer {
    /// For each open list, the next number if it has numbers.
    lists: Vec<Option<u64>>,
    /// The pictures and the block of HTML that are being gathered.
    pictures: Vec<Picture>,
    html: String,
}

impl Writer {
    fn write(&mut self, event: Event<'_>, sink: &mut Sink<'_>) -> Result<()> {
        match (event, self.pictures.last_mut()) {
            (Event::Text(text) | Event::Code(text), Some(picture)) => picture.description.push_str(&text),
            (Event::Start(tag), _) => self.start(tag, sink),
            (Event::End(tag), _) => self.end(tag, sink)?,
            (Event::Text(text), _) => sink.text(&text)?,
            (Event::Code(text), _) => {
                mark(Marks::CODE, true, sink);
                sink.text(&text)?;
                mark(Marks::CODE, false, sink);
            }
            (Event::InlineMath(latex), _) => give_formula(&latex, false, sink)?,
            (Event::DisplayMath(latex), _) => give_formula(&latex, true, sink)?,
            (Event::Html(line), _) => self.html.push_str(&line),
            (Event::InlineHtml(tag), _) => give_tag(&tag, sink)?,
            (Event::FootnoteReference(id), _) => sink.reference(&id)?,
            (Event::TaskListMarker(is_done), _) => sink.text(if is_done { "☑ " } else { "☐ " })?,
            (Event::SoftBreak, _) => sink.space(),
            (Event::HardBreak, _) => sink.line(),
            (Event::Rule, _) => sink.paragraph(),
        }
        Ok(())
    }

    fn start(&mut self, tag: Tag<'_>, sink: &mut Sink<'_>) {
        match tag {
            Tag::Heading { level, .. } => sink.open(Block::Heading(level as u8)),
            Tag::BlockQuote(_) => sink.open(Block::Quotation),
            Tag::CodeBlock(CodeBlockKind::Indented) => sink.open(Block::code()),
            Tag::CodeBlock(CodeBlockKind::Fenced(words)) => {
                sink.open(Block::Code { language: words.split(' ').next().unwrap_or_default().into() });
            }
            Tag::MetadataBlock(_) => sink.open(Block::Code { language: "yaml".into() }),
            Tag::List(start) => {
                self.lists.push(start);
                sink.open(Block::List);
            }
            Tag::Item => {
                let mut label = String::new();
                if let Some(Some(number)) = self.lists.last_mut() {
                    label = format!("{number}.");
                    *number += 1;
                }
                sink.open(Block::Item { label });
            }
            Tag::FootnoteDefinition(id) => sink.open(Block::Note { id: id.to_string() }),
            Tag::Table(_) => sink.begin_table(),
            Tag::TableHead => sink.set_header_cell(true),
            Tag::Emphasis => mark(Marks::EMPHASIS, true, sink),
            Tag::Strong => mark(Marks::STRONG, true, sink),
            Tag::Strikethrough => mark(Marks::STRIKE, true, sink),
            Tag::Link { link_type: pulldown_cmark::LinkType::Email, dest_url, .. } => {
                sink.set_link(Some(&format!("mailto:{dest_url}")));
            }
            Tag::Link { dest_url, .. } => sink.set_link(Some(&dest_url)),
            Tag::Image { dest_url, .. } => {
                self.pictures.push(Picture { address: Some(dest_url.to_string()), ..Picture::default() });
            }
            Tag::Paragraph => sink.paragraph(),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, sink: &mut Sink<'_>) -> Result<()> {
        match tag {
            TagEnd::Heading(_) | TagEnd::BlockQuote(_) | TagEnd::CodeBlock | TagEnd::MetadataBlock(_) => sink.close(),
            TagEnd::Item | TagEnd::FootnoteDefinition => sink.close(),
            TagEnd::List(_) => {
                self.lists.pop();
                sink.close();
            }
            TagEnd::Table => sink.end_table(),
            TagEnd::TableHead | TagEnd::TableRow => {
                sink.set_header_cell(false);
                sink.next_row();
            }
            TagEnd::TableCell => sink.next_cell(),
            TagEnd::Emphasis => mark(Marks::EMPHASIS, false, sink),
            TagEnd::Strong => mark(Marks::STRONG, false, sink),
            TagEnd::Strikethrough => mark(Marks::STRIKE, false, sink),
            TagEnd::Link => sink.set_link(None),
            TagEnd::Image => {
                let mut picture = self.pictures.pop().unwrap_or_default();
                let data = picture.address.take_if(|address| is_data_url(address.as_bytes())).unwrap_or_default();
                sink.picture(picture, |bytes| data_url::decode(data.as_bytes().into(), bytes).map(drop))?;
            }
            TagEnd::HtmlBlock => {
                let html = std::mem::take(&mut self.html);
                sink.inline_with(|sink| read_html(&html, sink))?;
                if sink.wants_blocks() && html.to_ascii_lowercase().contains("<script") {
                    sink.stored(html.trim_end())?;
                }
            }
            TagEnd::Paragraph => {
                sink.set_marks(Marks::empty());
                sink.paragraph();
            }
            _ => {}
        }
        Ok(())
    }
}

fn read_html(html: &str, sink: &mut Sink<'_>) -> Result<()> {
    Html { is_in_markdown: true, ..Html::default() }.read(html.as_bytes().into(), sink)
}

/// Follows one tag amid text. What is not known as HTML, such as `<T>`, stays text.
fn give_tag(tag: &str, sink: &mut Sink<'_>) -> Result<()> {
    let is_start = !tag.starts_with("</");
    let name = tag.trim_start_matches(['<', '/']).split([' ', '\n', '/', '>']).next().unwrap_or_default();
    match name.to_ascii_lowercase().as_str() {
        "b" | "strong" => mark(Marks::STRONG, is_start, sink),
        "i" | "em" => mark(Marks::EMPHASIS, is_start, sink),
        "s" | "del" | "strike" => mark(Marks::STRIKE, is_start, sink),
        "code" | "kbd" | "tt" => mark(Marks::CODE, is_start, sink),
        "sup" => mark(Marks::RAISED, is_start, sink),
        "sub" => mark(Marks::LOWERED, is_start, sink),
        "br" => sink.line(),
        "a" => sink.set_link(crate::html::address_of_link(tag).as_deref()),
        "img" | "script" => sink.scoped(|sink| read_html(tag, sink))?,
        "span" | "u" | "font" | "small" | "mark" | "ins" | "abbr" => {}
        _ if tag.starts_with("<!--") => {}
        _ => sink.text(tag)?,
    }
    Ok(())
}
