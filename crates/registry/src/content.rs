//! What a document's bytes say about its format.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::Read;
use std::sync::LazyLock;

use sieva_core::{Format, Input, Signature, Uuid};
use sieva_ole::CompoundFile;
use sieva_zip::Archive;

use crate::{Handler, Registry};

/// A mark this short occurs at the start of ordinary text too, so a built-in binary format needs its name as well.
const SHORT_MAGIC: usize = 4;
/// No honest list of content types is longer.
const LONGEST_CONTENT_TYPES: u64 = 4 << 20;

pub(crate) struct Content<'a> {
    /// The handler whose signature is there.
    pub handler: Option<Handler<'a>>,
    /// The class of a compound file.
    pub class_id: Option<Uuid>,
    head: &'a [u8],
    /// The head as characters. A binary format is mostly known without trying that.
    text: OnceCell<Option<Cow<'a, str>>>,
    container: Option<&'static str>,
}

impl<'a> Content<'a> {
    pub(crate) fn read(registry: &'a Registry, input: &Input<'a>, head: &'a [u8], extension: Option<&str>) -> Self {
        let search = Search { registry, extension };
        let mut content = Self { handler: None, class_id: None, head, text: OnceCell::new(), container: None };
        if head.starts_with(b"PK\x03\x04") {
            content.container = Some("a ZIP archive");
            content.handler = Archive::open(input.source, input.context).ok().and_then(|zip| search.in_archive(&zip));
        } else if head.starts_with(sieva_ole::MAGIC) {
            content.container = Some("a compound file");
            if let Ok(file) = CompoundFile::open(input.source)
                && let Ok(storage) = file.storage_of(input)
            {
                content.class_id = storage.class_id();
                content.handler = search.find(
                    Place::CompoundFile,
                    |_, signature| matches!(signature, Signature::CompoundEntry(name) if storage.child(name).is_some()),
                );
            }
        }
        let by_head = || search.in_head(input, head, || content.is_text());
        content.handler = content.handler.or_else(by_head).or_else(|| search.in_text(content.text()?));
        content
    }

    fn text(&self) -> Option<&str> {
        self.text.get_or_init(|| self.container.is_none().then(|| sieva_charset::text_start(self.head))?).as_deref()
    }

    pub(crate) fn is_text(&self) -> bool {
        self.text().is_some()
    }

    /// The handler that text looks most like, for want of anything surer.
    pub(crate) fn guess(&self, registry: &'a Registry) -> Option<Handler<'a>> {
        let text = self.text()?;
        Search { registry, extension: None }
            .find(Place::Text, |_, signature| matches!(signature, Signature::LikelyText(test) if test(text)))
    }

    pub(crate) fn describe(&self) -> String {
        self.container.unwrap_or(if self.is_text() { "text" } else { "binary data" }).into()
    }
}

/// Where a signature is looked for.
#[derive(Clone, Copy)]
enum Place {
    Head,
    Archive,
    CompoundFile,
    Text,
}

type Mark<'a> = (Handler<'a>, &'a Signature);

/// For each [`Place`], in order of rank. Going through all formats for each would take longer than a short text does.
static BUILTIN_MARKS: LazyLock<[Vec<Mark<'static>>; 4]> = LazyLock::new(|| {
    static BUILTIN: LazyLock<Registry> = LazyLock::new(Registry::builtin);
    let mut marks: [Vec<_>; 4] = Default::default();
    for mark in BUILTIN.handlers().flat_map(marks_of) {
        let place = match mark.1 {
            Signature::Magic(..) | Signature::Probe(_) => Place::Head,
            Signature::ZipMember(_) | Signature::ZipMimetype | Signature::PackageContentType(_) => Place::Archive,
            Signature::CompoundEntry(_) => Place::CompoundFile,
            Signature::XmlRoot(..) | Signature::Text(_) | Signature::LikelyText(_) => Place::Text,
        };
        marks[place as usize].push(mark);
    }
    marks
});

fn marks_of(handler: Handler<'_>) -> impl Iterator<Item = Mark<'_>> {
    handler.format.signatures.iter().map(move |signature| (handler, signature))
}

#[derive(Clone, Copy)]
struct Search<'a, 'e> {
    registry: &'a Registry,
    extension: Option<&'e str>,
}

impl<'a> Search<'a, '_> {
    fn is_named(self, format: &Format) -> bool {
        self.extension.is_some_and(|extension| format.extensions.contains(&extension))
    }

    /// The first handler with a signature that `matches`, unless the extension names another that has one too.
    fn find(self, place: Place, matches: impl FnMut(&Format, &Signature) -> bool) -> Option<Handler<'a>> {
        self.first_and_named(place, matches).map(|(first, named)| named.unwrap_or(first))
    }

    /// The first handler with a signature that `matches`, and the first of those that the extension names.
    fn first_and_named(
        self,
        place: Place,
        mut matches: impl FnMut(&Format, &Signature) -> bool,
    ) -> Option<(Handler<'a>, Option<Handler<'a>>)> {
        let own = self.registry.handlers().take_while(|handler| self.registry.is_own(handler.format));
        let own: Vec<_> = own.flat_map(marks_of).collect();
        let mut first = None;
        for &(handler, signature) in own.iter().chain(&BUILTIN_MARKS[place as usize]) {
            if (first.is_none() || self.is_named(handler.format)) && matches(handler.format, signature) {
                if self.is_named(handler.format) {
                    return Some((first.unwrap_or(handler), Some(handler)));
                }
                first = Some(handler);
            }
        }
        first.map(|first| (first, None))
    }

    fn in_head(self, input: &Input<'_>, head: &[u8], is_text: impl Fn() -> bool) -> Option<Handler<'a>> {
        self.find(Place::Head, |format, signature| match *signature {
            Signature::Magic(offset, magic) => {
                head.get(offset) == magic.first()
                    && head.get(offset..).is_some_and(|rest| rest.starts_with(magic))
                    && (magic.len() > SHORT_MAGIC
                        || self.is_named(format)
                        || self.registry.is_own(format)
                        || !is_text())
            }
            Signature::Probe(test) => test(head, input.source),
            _ => false,
        })
    }

    fn in_text(self, text: &str) -> Option<Handler<'a>> {
        let root = text.trim_start().starts_with('<').then(|| sieva_xml::root_of(text.as_bytes())).flatten();
        let by_root = root.and_then(|root| {
            self.find(Place::Text, |_, signature| matches!(*signature, Signature::XmlRoot(uri, name) if name == root.name && uri == root.namespace))
        });
        // Here the name breaks only ties within one filter: XHTML is HTML even if it is called `page.xml`.
        let by_test = |_: &Format, signature: &Signature| matches!(signature, Signature::Text(test) if test(text));
        by_root.or_else(|| {
            let (first, named) = self.first_and_named(Place::Text, by_test)?;
            named.filter(|named| named.filter.name() == first.filter.name()).or(Some(first))
        })
    }

    fn in_archive(self, archive: &Archive<'_>) -> Option<Handler<'a>> {
        let member = |name, most| {
            let mut bytes = Vec::new();
            _ = archive.read(&archive.find(name)?).ok()?.take(most).read_to_end(&mut bytes);
            Some(sieva_charset::decode_text(&bytes, None).to_ascii_lowercase())
        };
        let mimetype = std::cell::LazyCell::new(|| member("mimetype", 256));
        let by_member = self.find(Place::Archive, |format, signature| match signature {
            Signature::ZipMember(name) => archive.find(name).is_some(),
            Signature::ZipMimetype => mimetype.as_deref().is_some_and(|declared| {
                format.aliases.iter().chain([&format.media_type]).any(|name| name.eq_ignore_ascii_case(declared.trim()))
            }),
            _ => false,
        });
        by_member.or_else(|| {
            let types = member("[Content_Types].xml", LONGEST_CONTENT_TYPES)?;
            self.find(Place::Archive, |_, signature| matches!(signature, Signature::PackageContentType(name) if types.contains(&name.to_ascii_lowercase())))
        })
    }
}
