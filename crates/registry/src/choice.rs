//! The order in which content, names and configuration decide.

use sieva_core::{Error, ErrorKind, Filter, Format, Input, PerceivedType, Signature, Sink, Uuid};

use crate::config::{Rules, Selector};
use crate::content::Content;
use crate::{Handler, INSTALLED_FILTER, NULL_FILTER, Registry};

const UNKNOWN_TYPE: &str = "application/octet-stream";
pub(crate) static UNKNOWN_FORMAT: Format = Format::new(UNKNOWN_TYPE, &[]);
/// Content that says only how a document is packed. A format that is known by name alone may be packed so.
const MERE_CONTAINERS: [&str; 3] = ["application/zip", "application/xml", "application/x-ole-storage"];

/// One question that the registry asks about a document, and its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// What is looked at: `content`, `extension`, and so on.
    pub subject: &'static str,
    /// What that showed.
    pub finding: String,
}

/// A filter to try. Without one, it is the null filter.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub media_type: &'a str,
    pub filter: Option<&'a dyn Filter>,
    /// What the configuration did to this choice, if anything.
    configured: Option<&'static str>,
    /// Whether documents of this format have a name of their own, as an encrypted package has not.
    has_extensions: bool,
}

impl<'a> Choice<'a> {
    const NULL: Self = Self { media_type: UNKNOWN_TYPE, filter: None, configured: None, has_extensions: false };

    fn of(handler: Handler<'a>) -> Self {
        let filter = Some(handler.filter).filter(|filter| filter.name() != NULL_FILTER);
        let has_extensions = !handler.format.extensions.is_empty();
        Self { media_type: handler.format.media_type, filter, configured: None, has_extensions }
    }

    pub(crate) fn is_installed(&self) -> bool {
        self.filter.is_some_and(|filter| filter.name() == INSTALLED_FILTER)
    }

    /// Runs the null filter.
    pub(crate) fn refuse(&self, sink: &mut Sink<'_>) -> Error {
        sink.identify(NULL_FILTER, self.media_type);
        Error::unsupported(match self.media_type {
            known if self.configured.is_some() => format!("the configuration disables {known}"),
            UNKNOWN_TYPE => "the content is binary data of no known format".into(),
            known => format!("no filter reads {known}"),
        })
    }

    /// Whether this choice shows the name of a binary format to be wrong.
    pub(crate) fn belies(&self, named: Handler<'_>) -> bool {
        self.has_extensions
            && self.configured.is_none()
            && named.format.perceived_type == PerceivedType::Document
            && named.filter.name() != NULL_FILTER
            && self.filter.is_some_and(|filter| filter.name() != named.filter.name())
    }
}

impl Rules {
    /// What the configuration makes of a handler, for a document of this extension and class.
    pub(crate) fn apply<'a>(
        &'a self,
        registry: &'a Registry,
        handler: Handler<'a>,
        extension: Option<&str>,
        class_id: Option<Uuid>,
    ) -> Choice<'a> {
        let selects = |selector: &Selector| match selector {
            Selector::Extension(named) => Some(named.as_str()) == extension,
            Selector::MediaType(named) => names_format(named, handler),
            Selector::ClassId(named) => Some(*named) == class_id,
            Selector::Perceived(kind) => kind == handler.format.perceived_type.name(),
            Selector::Filter(_) => false,
        };
        let mut choice = Choice::of(handler);
        if let Some((_, name)) = self.overridden.iter().find(|(selector, _)| selects(selector)) {
            choice = Choice { filter: filter_named(registry, name), configured: Some("overridden"), ..choice };
        }
        let is_chosen = |selector: &Selector| matches!((selector, choice.filter), (Selector::Filter(name), Some(filter)) if name == filter.name());
        if self.disabled.iter().any(|selector| selects(selector) || is_chosen(selector)) {
            choice = Choice { filter: None, configured: Some("disabled"), ..choice };
        }
        choice
    }
}

fn filter_named<'a>(registry: &'a Registry, name: &str) -> Option<&'a dyn Filter> {
    registry.filters().find(|filter| filter.name() == name && name != NULL_FILTER)
}

fn names_format(media_type: &str, handler: Handler<'_>) -> bool {
    let mut names = handler.format.aliases.iter().chain([&handler.format.media_type]);
    names.any(|name| name.eq_ignore_ascii_case(media_type))
}

/// Everything that is known about one document.
pub(crate) struct Chooser<'a> {
    registry: &'a Registry,
    input: Input<'a>,
    content: Content<'a>,
    extension: Option<String>,
    class_id: Option<Uuid>,
    media_type: Option<&'a str>,
    named: Option<Handler<'a>>,
}

impl<'a> Chooser<'a> {
    pub(crate) fn new(registry: &'a Registry, input: &Input<'a>, head: &'a [u8]) -> Self {
        let extension = input.label.extension();
        let content = Content::read(registry, input, head, extension.as_deref());
        let named = extension
            .as_deref()
            .and_then(|extension| registry.handlers().find(|handler| handler.format.extensions.contains(&extension)));
        let class_id = input.label.class_id.or(content.class_id);
        let media_type = input.label.media_type.as_deref().and_then(|full| full.split(';').next()).map(str::trim);
        Self { registry, input: *input, content, extension, class_id, media_type, named }
    }

    pub(crate) fn by_extension(&self) -> Option<Handler<'a>> {
        self.mapped(|selector| matches!(selector, Selector::Extension(named) if Some(named) == self.extension.as_ref()))
            .or(self.named)
    }

    fn by_class_id(&self) -> Option<Handler<'a>> {
        let class_id = self.class_id?;
        self.mapped(|selector| *selector == Selector::ClassId(class_id))
            .or_else(|| self.registry.handlers().find(|handler| handler.format.class_ids.contains(&class_id)))
    }

    fn by_media_type(&self) -> Option<Handler<'a>> {
        let media_type = self.media_type?;
        self.mapped(|selector| matches!(selector, Selector::MediaType(named) if named.eq_ignore_ascii_case(media_type)))
            .or_else(|| self.registry.handlers().find(|&handler| names_format(media_type, handler)))
    }

    fn perceived_type(&self) -> Option<&str> {
        let declared = self.media_type.and_then(|media_type| media_type.split('/').next());
        if self.content.is_text() { Some("text") } else { declared.filter(|&kind| kind != "text") }
    }

    fn by_perceived_type(&self) -> Option<Handler<'a>> {
        let kind = self.perceived_type()?;
        self.mapped(|selector| matches!(selector, Selector::Perceived(named) if named == kind)).or_else(|| {
            let plain = || self.registry.handlers().find(|handler| handler.format.media_type == "text/plain");
            self.content.guess(self.registry).or_else(plain).filter(|_| kind == "text")
        })
    }

    fn mapped(&self, selects: impl Fn(&Selector) -> bool) -> Option<Handler<'a>> {
        let (_, name) = self.registry.rules.mapped.iter().find(|(selector, _)| selects(selector))?;
        self.registry.handler_named(name)
    }

    /// The system's filter, for a document that neither its content nor any of its names leads to one of ours.
    fn by_system(&self, content: Option<Handler<'a>>) -> Option<Handler<'a>> {
        let system = self.registry.system()?;
        let known = [content, self.by_extension(), self.by_class_id(), self.by_media_type()].into_iter().flatten();
        let is_lacking = known.clone().all(|handler| handler.filter.name() == NULL_FILTER);
        let format = known.map(|handler| handler.format).next().unwrap_or(&UNKNOWN_FORMAT);
        (is_lacking && system.covers(&self.input)).then_some(Handler { format, filter: system })
    }

    /// Whether the content leaves room for a handler that a name leads to.
    fn is_credible(&self, handler: Handler<'_>) -> bool {
        let has_marks =
            handler.format.signatures.iter().any(|signature| !matches!(signature, Signature::LikelyText(_)));
        match handler.format.perceived_type {
            PerceivedType::Text => self.content.is_text(),
            _ if self.registry.is_own(handler.format) => true,
            // Damage may have taken a binary format's marks, but it does not turn the file into text.
            _ => !self.content.is_text() || (!has_marks && handler.filter.name() != NULL_FILTER),
        }
    }

    /// The filters to try in turn. The last is the null filter.
    pub(crate) fn choices(&self) -> impl Iterator<Item = Choice<'a>> {
        let names = move || [self.by_extension(), self.by_class_id(), self.by_media_type()].into_iter().flatten();
        let by_content = self.content.handler;
        let is_mere_container = by_content.is_some_and(|handler| MERE_CONTAINERS.contains(&handler.format.media_type));
        let known_by_name_alone = |handler: &Handler<'_>| {
            handler.format.signatures.is_empty() && handler.format.perceived_type != PerceivedType::Text
        };
        let packed = is_mere_container.then(|| names().find(known_by_name_alone)).flatten();
        let later = std::iter::once(()).flat_map(move |()| {
            let guessed = std::iter::once(()).filter_map(|()| self.by_perceived_type());
            names().filter(|&handler| self.is_credible(handler)).chain(guessed)
        });
        let mut tried: Vec<&str> = Vec::new();
        let extension = self.extension.as_deref();
        let by_name_only =
            self.registry.rules.overridden.iter().filter(move |_| by_content.is_none()).find_map(|(selector, name)| {
                let selected = matches!(selector, Selector::Extension(named) if Some(named.as_str()) == extension);
                self.registry.handler_named(name).filter(|_| selected)
            });
        let by_system = self.by_system(by_content.filter(|_| !is_mere_container));
        [by_name_only, by_system, packed, by_content]
            .into_iter()
            .flatten()
            .chain(later)
            .map(move |handler| self.registry.rules.apply(self.registry, handler, extension, self.class_id))
            .chain([Choice::NULL])
            .filter(move |choice| {
                let name = choice.filter.map_or(NULL_FILTER, Filter::name);
                !tried.contains(&name) && {
                    tried.push(name);
                    true
                }
            })
    }

    /// Whether a filter that gave nothing and ended with `error` may have been the wrong one. Text that only opens like
    /// another format is still text.
    pub(crate) fn may_try_another(&self, error: &Error) -> bool {
        let named_as_text = self.named.is_some_and(|handler| handler.format.media_type.starts_with("text/"));
        error.kind() == ErrorKind::WrongFormat
            || (error.kind() == ErrorKind::Damaged && named_as_text && self.content.is_text())
    }

    pub(crate) fn steps(&self) -> Vec<Step> {
        let step = |subject, seen: Option<String>, handler: Option<Handler<'_>>| {
            let finding = match (seen, handler) {
                (None, _) => "none".into(),
                (Some(seen), None) => format!("{seen}: no handler"),
                (Some(seen), Some(handler)) => format!("{seen}: {}", handler.format.media_type),
            };
            Step { subject, finding }
        };
        let choice = self.choices().next().unwrap_or(Choice::NULL);
        let filter = choice.filter.map_or(NULL_FILTER, Filter::name);
        let note = choice.configured.map(|what| format!(" ({what} by the configuration)")).unwrap_or_default();
        let ours = vec![
            step("content", Some(self.content.describe()), self.content.handler),
            step("extension", self.extension.as_ref().map(|extension| format!(".{extension}")), self.by_extension()),
            step("class id", self.class_id.map(|class_id| format!("{:X}", class_id.braced())), self.by_class_id()),
            step("media type", self.media_type.map(Into::into), self.by_media_type()),
            step("perceived type", self.perceived_type().map(Into::into), self.by_perceived_type()),
        ];
        let system = self.registry.system().filter(|_| choice.filter.is_none() || choice.is_installed());
        let outcome = vec![
            Step { subject: "handler", finding: choice.media_type.into() },
            Step { subject: "filter", finding: format!("{filter}{note}") },
        ];
        [ours, system.map(|system| system.explain(&self.input)).unwrap_or_default(), outcome].concat()
    }
}
