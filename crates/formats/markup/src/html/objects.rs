//! Elements that have no text of their own: pictures, form fields, and the files that addresses hold.

use std::borrow::Cow;

use sieva_core::{Error, Holds, Label, Picture, Result, Sink, Source, Spool, StoredText, Visibility, WarningKind};

use super::elements::Kind;
use super::meta;
use super::page::{LONGEST_HELD, Page, Route, Style};
use super::tag::Tag;
use super::tokenizer::{HANDED_OVER, Handler};
use crate::data_url::{self, is_data_url};

/// The most bytes of a page within an attribute.
const LONGEST_FRAME: usize = 16 << 20;
const MAX_FILES: usize = 10_000;

/// A file that an address holds, which waits for the end of the page.
struct File {
    name: String,
    visibility: Visibility,
    /// Where its address is in [`Objects::addresses`].
    start: u64,
    length: u64,
}

pub(super) struct Objects<'s> {
    /// The start of the last value that was too long for its tag. Of a picture that is not wanted, only enough is kept to
    /// tell its size.
    long_value: Spool<'s>,
    addresses: Spool<'s>,
    files: Vec<File>,
}

impl<'s> Objects<'s> {
    pub(super) fn new(sink: &Sink<'s>) -> Self {
        Self { long_value: sink.context().spool(), addresses: sink.context().spool(), files: Vec::new() }
    }

    pub(super) fn keep_long_value(&mut self, text: &str, is_first: bool, sink: &Sink<'s>) -> Result<()> {
        if is_first {
            self.long_value = sink.context().spool();
        }
        let is_picture = self.long_value.source().bytes(0, 11)?.eq_ignore_ascii_case(b"data:image/");
        if is_picture && !sink.wants_picture_bytes() { Ok(()) } else { self.long_value.push(text.as_bytes()) }
    }

    /// Lends a value together with any start that was handed over.
    fn with_value<T>(&self, value: &str, take: impl FnOnce(Source<'_>) -> T) -> T {
        match value.strip_prefix(HANDED_OVER) {
            None => take(value.as_bytes().into()),
            Some(end) => {
                let joined = Joined(self.long_value.source(), end.as_bytes().into());
                take(Source::new(&joined, joined.0.len() + joined.1.len()))
            }
        }
    }

    fn holds_data(&self, address: &str) -> bool {
        if !address.starts_with(HANDED_OVER) {
            return is_data_url(address.as_bytes());
        }
        self.with_value(address, |source| source.array::<5>(0).is_ok_and(|scheme| is_data_url(&scheme)))
    }

    pub(super) fn whole_value<'v>(&self, value: &'v str, sink: &mut Sink<'_>) -> Result<Cow<'v, str>> {
        let Some(end) = value.strip_prefix(HANDED_OVER) else { return Ok(value.into()) };
        if self.long_value.len() > LONGEST_FRAME as u64 {
            sink.warn(WarningKind::Limit, "an attribute is longer than 16 MiB, and a part of it was left out");
        }
        let start = self.long_value.source().bytes(0, LONGEST_FRAME)?;
        Ok((htmlize::unescape_attribute(String::from_utf8_lossy(&start)).into_owned() + end).into())
    }

    pub(super) fn store_value(&self, value: &str, stored: &mut StoredText<'_>) -> Result<()> {
        if !self.holds_data(value) {
            self.with_value(value, |source| sieva_charset::read_text(source, None, |text| stored.push(text)))?;
            stored.paragraph("")?;
        }
        Ok(())
    }

    /// Keeps the file that `address` holds, and says whether it holds one.
    pub(super) fn keep_file(
        &mut self,
        address: &str,
        tag: &Tag<'_>,
        visibility: Visibility,
        sink: &mut Sink<'s>,
    ) -> Result<bool> {
        if !self.holds_data(address) {
            return Ok(address.starts_with(HANDED_OVER));
        }
        sink.holds(Holds::EMBEDDED_DOCUMENTS);
        if self.files.len() == MAX_FILES {
            sink.omission(visibility, WarningKind::Limit, format_args!("files beyond {MAX_FILES} were left out"));
        } else if sink.wants_visibility(visibility) {
            let start = self.addresses.len();
            let mut addresses = self.addresses.take();
            self.with_value(address, |source| addresses.fill(source.reader()))?;
            let name = tag.attribute("download").filter(|name| !name.is_empty()).unwrap_or("data".into());
            let name = name[..name.floor_char_boundary(255)].into();
            self.files.push(File { name, visibility, start, length: addresses.len() - start });
            self.addresses = addresses;
        }
        Ok(true)
    }

    pub(super) fn embed_files(&self, sink: &mut Sink<'s>) -> Result<()> {
        for file in &self.files {
            sink.attempt(&file.name, |sink| {
                let mut content = sink.context().spool();
                let media_type =
                    data_url::decode(self.addresses.source().range(file.start, file.length), &mut content)?;
                sink.set_visibility(file.visibility);
                sink.embed(Label::named(&file.name).with_media_type(media_type), content.source())
            })?;
        }
        Ok(())
    }
}

/// Two sources in a row.
struct Joined<'a>(Source<'a>, Source<'a>);

impl sieva_core::ReadAt for Joined<'_> {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> std::io::Result<usize> {
        match offset.checked_sub(self.0.len()) {
            Some(within) => self.1.read_at(within, buffer),
            None => self.0.read_at(offset, buffer),
        }
    }
}

impl Page<'_, '_> {
    pub(super) fn void_element(&mut self, kind: Kind, tag: &Tag<'_>, style: Style) -> Result<()> {
        let outer = self.style;
        match kind {
            Kind::Meta if !self.html.is_in_markdown => {
                self.default_locale = meta::read(tag, self.sink).unwrap_or(self.default_locale);
            }
            Kind::Picture if !self.is_muted && style.route != Route::Stored => {
                self.set_style(style);
                self.give_picture(tag)?;
            }
            Kind::Plugin => self.give_object(tag, "src")?,
            Kind::Input => {
                self.set_style(style);
                self.give_field(tag)?;
            }
            _ => return Ok(()),
        }
        self.set_style(outer);
        Ok(())
    }

    fn give_field(&mut self, tag: &Tag<'_>) -> Result<()> {
        let [kind, value, checked, role] = tag.values(["type", "value", "checked", "role"]);
        match kind.unwrap_or_default().to_ascii_lowercase().as_str() {
            "hidden" | "password" | "image" => {}
            "checkbox" | "radio" if self.style.shown_as() != Visibility::Shown || role.as_deref() == Some("button") => {
            }
            "checkbox" => self.text(if checked.is_some() { "☑" } else { "☐" })?,
            "radio" => self.text(if checked.is_some() { "◉" } else { "○" })?,
            _ => {
                let value = value.unwrap_or_default();
                let value = self.objects.whole_value(&value, self.sink)?;
                self.text(&without_tags(&value))?;
            }
        }
        self.sink.space();
        Ok(())
    }

    /// Notes what a frame or a plug-in shows.
    pub(super) fn give_object(&mut self, tag: &Tag<'_>, attribute: &str) -> Result<()> {
        if let Some(address) = tag.attribute(attribute).filter(|address| address.contains([':', '.', '/', HANDED_OVER]))
            && !self.objects.keep_file(&address, tag, self.style.shown_as(), self.sink)?
        {
            self.sink.linked_object(&address);
        }
        Ok(())
    }

    fn give_picture(&mut self, tag: &Tag<'_>) -> Result<()> {
        let [description, address, width, height] = tag.values(["alt", "src", "width", "height"]);
        let description = description.unwrap_or_default();
        let description = without_tags(description.trim_start_matches(HANDED_OVER));
        if !description.is_empty() && !self.html.is_in_markdown {
            self.alternatives.extend([&description, " "]);
            if self.alternatives.len() > LONGEST_HELD {
                self.write_waiting()?;
            }
        }
        let in_drawing = || tag.values(["xlink:href", "href"]).into_iter().flatten().next();
        let Some(address) = address.or_else(|| if self.style.foreign { in_drawing() } else { None }) else {
            return Ok(());
        };

        let pixels = |length: Option<Cow<'_, str>>| length?.trim().trim_end_matches("px").parse().ok();
        let size = pixels(width).zip(pixels(height));
        let mut picture = Picture { size: size.map(|(x, y)| Picture::size_of_pixels(x, y)), ..Picture::default() };
        if self.wants_blocks {
            picture.description = Vec::from_iter(description.split_ascii_whitespace()).join(" ");
        }
        let address = address.trim_ascii();
        if self.objects.holds_data(address) {
            let decode = |bytes: &mut Spool<'_>| self.objects.with_value(address, |url| data_url::decode(url, bytes));
            return self.sink.picture(picture, |bytes| decode(bytes).map(drop));
        }
        if let Some(give) = self.html.pictures
            && give(address, picture.clone(), self.sink)?
        {
            return Ok(());
        }
        // A single pixel only tells a server that the page was opened.
        if !self.wants_blocks || size.is_some_and(|(x, y)| x.max(y) <= 1) {
            self.sink.holds(Holds::EXTERNAL_LINKS);
            return Ok(());
        }
        picture.address = Some(address.into());
        self.sink.picture(picture, |_| Err(Error::unsupported("the picture is not in the page")))
    }
}

/// Scripts keep markup in attributes, to put it into the page later.
fn without_tags(text: &str) -> Cow<'_, str> {
    let is_tag = |rest: &str| rest.trim_start_matches('/').starts_with(|first: char| first.is_ascii_alphabetic());
    let is_markup = text.contains('<') && ["</", "/>", "<br", "<img", "<p>"].iter().any(|sign| text.contains(sign));
    if !is_markup {
        return text.into();
    }
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('>') {
            Some((tag, after)) if is_tag(tag) => plain.extend([" ", after]),
            _ => plain.extend(["<", piece]),
        }
    }
    plain.into()
}
