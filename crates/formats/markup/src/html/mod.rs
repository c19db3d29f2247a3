//! HTML and XHTML. The `tokenizer` finds each `tag` and the text, and the `page` follows just enough of the element tree
//! to know each run's role, language and visibility. No tree is built.

mod elements;
mod meta;
mod page;
mod table;
mod tag;
mod tokenizer;

use sieva_charset::Charset;
use sieva_core::{Filter, Format, Input, PerceivedType, Result, Signature, Sink, Source, WarningKind};

pub(crate) use meta::key_of_term;
use page::Page;
use tokenizer::Tokenizer;

/// How far into a page its charset declaration is looked for. Browsers stop sooner, and then start again.
const PRESCAN: usize = 16 << 10;

/// Reads HTML and XHTML.
pub struct HtmlFilter;

static FORMATS: &[Format] = &[
    Format::new(
        "text/html",
        &["html", "htm", "shtml", "asp", "aspx", "ascx", "hhc", "htt", "htw", "htx", "odc", "stm"],
    )
    .signatures(&[Signature::Text(is_page), Signature::LikelyText(is_fragment)])
    .perceived(PerceivedType::Text),
    Format::new(XHTML, &["xhtml", "xht"]).signatures(&[Signature::Text(is_page)]).perceived(PerceivedType::Text),
];

const XHTML: &str = "application/xhtml+xml";

impl Filter for HtmlFilter {
    fn name(&self) -> &str {
        "html"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let declared = input.label.charset.as_deref().and_then(Charset::from_label);
        read(input.source, declared, input.media_type == XHTML, sink)
    }
}

/// Reads a page that is part of another format, whose container may have `declared` its charset. Call it within
/// [`Sink::inline_with`].
pub fn read_html(source: Source<'_>, declared: Option<Charset>, sink: &mut Sink<'_>) -> Result<()> {
    read(source, declared, false, sink)
}

/// Like [`read_html`], for a page that is known to be XHTML, where `<title/>` and `<script/>` close themselves.
pub fn read_xhtml(source: Source<'_>, sink: &mut Sink<'_>) -> Result<()> {
    read(source, None, true, sink)
}

fn read(source: Source<'_>, declared: Option<Charset>, is_xml: bool, sink: &mut Sink<'_>) -> Result<()> {
    let head = source.bytes(0, PRESCAN)?;
    let declared = declared.or_else(|| Charset::declared_in_html(&head));
    // Without the text, the properties are all in the head, and no head is this long.
    let source = if sink.wants_text() || sink.wants_links() { source } else { source.range(0, 4 << 20) };
    let mut page = Page::new(sink, is_xml || head.starts_with(b"<?xml"));
    let mut tokenizer = Tokenizer::default();
    let read = sieva_charset::read_text(source, declared, |text| tokenizer.feed(text, &mut page));
    let cut_off = tokenizer.finish(&mut page)?;
    page.finish().and(read)?;
    if cut_off && sink.wants_text() {
        sink.warn(WarningKind::Damaged, "the page ends inside a tag, comment or script, so it seems to be cut short");
    }
    Ok(())
}

/// The first tag, past any XML declaration and comments, in lower case.
fn first_tag(mut text: &str) -> Option<String> {
    loop {
        text = text.trim_start().strip_prefix('<')?;
        text = match (text.strip_prefix("!--"), text.strip_prefix("?xml")) {
            (Some(comment), _) => comment.split_once("-->")?.1,
            (_, Some(declaration)) => declaration.split_once('>')?.1,
            _ => return Some(text[..text.floor_char_boundary(24)].to_ascii_lowercase()),
        };
    }
}

fn starts_with_one_of(text: &str, names: &[&str]) -> bool {
    let ends_name =
        |rest: &str| rest.starts_with(|next: char| next == '>' || next == '/' || next.is_ascii_whitespace());
    first_tag(text).is_some_and(|tag| names.iter().any(|name| tag.strip_prefix(name).is_some_and(ends_name)))
}

fn is_page(text: &str) -> bool {
    starts_with_one_of(text, &["!doctype html", "html", "head", "body"])
}

fn is_fragment(text: &str) -> bool {
    let names = [
        "a", "b", "br", "center", "div", "font", "h1", "h2", "h3", "meta", "p", "pre", "script", "span", "style",
        "table", "title", "ul",
    ];
    starts_with_one_of(text, &names)
}
