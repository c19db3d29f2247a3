//! From the properties of a message to its envelope, its body and its attachments.

use sieva_charset::Charset;
use sieva_core::{Context, Label, Locale, Result, Sink, WarningKind};

use super::attachment::Attachment;
use super::{Children, Fields, Object, details::details, export, rtf, tags};
use crate::envelope::{self, Envelope, Person, encrypted_with, is_rights_managed};
use crate::mime::{self, Header, Placed};
use crate::plain::write_plain;
use crate::scan::{Data, is_blank};

/// The extension of a message that has no bytes of its own. It is unpacked as Internet mail.
pub(crate) fn extension(sink: &Sink<'_>) -> &'static str {
    if sink.is_unpacking() { "eml" } else { "msg" }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum BodyKind {
    Html,
    Plain,
    Rtf,
}

pub(super) struct Body<'a> {
    pub kind: BodyKind,
    pub data: Data<'a>,
    pub charset: Option<Charset>,
}

pub(crate) struct Message<'a> {
    pub(super) fields: Fields<'a>,
    pub(super) context: &'a Context<'a>,
    internet_charset: Option<Charset>,
}

impl<'a> Message<'a> {
    pub fn new(object: &'a dyn Object, inherited: Option<Charset>, context: &'a Context<'a>) -> Result<Self> {
        let fields = Fields { object, charset: None };
        let charset_of = |code_page: Option<u64>| Charset::from_code_page(code_page?.try_into().ok()?);
        let internet = fields.number(tags::INTERNET_CODEPAGE)?;
        let locale = fields.number(tags::MESSAGE_LOCALE_ID)?.map(|lcid| Locale::from_lcid(lcid as u32));
        let charset = charset_of(fields.number(tags::MESSAGE_CODEPAGE)?)
            .filter(|charset| charset.is_ascii_compatible())
            .or_else(|| charset_of(internet.and_then(windows_code_page)))
            .or_else(|| Charset::from_code_page(locale?.ansi_code_page()?))
            .or(inherited);
        Ok(Self { fields: Fields { object, charset }, context, internet_charset: charset_of(internet) })
    }

    pub fn subject(&self) -> Result<String> {
        let subject = self.fields.first_text(&[tags::SUBJECT, tags::NORMALIZED_SUBJECT, tags::CONVERSATION_TOPIC])?;
        // A store may put the length of a prefix such as "Re: " first: [MS-PST] 2.5.3.1.1.1.
        Ok(if subject.starts_with('\u{1}') { subject.chars().skip(2).collect() } else { subject })
    }

    pub(super) fn class(&self) -> Result<String> {
        Ok(self.fields.text(tags::MESSAGE_CLASS)?.to_ascii_lowercase())
    }

    /// Embeds it in the current document.
    pub fn embed(&self, name: &str, sink: &mut Sink<'_>) -> Result<()> {
        sink.embed_with(Label::named(name), |sink, label| {
            if !sink.is_unpacking() {
                sink.identify(crate::msg::NAME, crate::msg::MEDIA_TYPE);
                return self.write(sink);
            }
            let mut spool = self.context.spool();
            export::write(self, 0, &mut spool, sink)?;
            self.report_damage(sink);
            sink.embedded_content(spool.source(), label)
        })
    }

    /// Writes it as the current document.
    pub fn write(&self, sink: &mut Sink<'_>) -> Result<()> {
        let written = self.write_parts(sink);
        self.report_damage(sink);
        written
    }

    fn report_damage(&self, sink: &mut Sink<'_>) {
        if self.fields.object.take_damage() {
            sink.warn(WarningKind::Damaged, "some of the message's data is damaged or missing");
        }
    }

    fn write_parts(&self, sink: &mut Sink<'_>) -> Result<()> {
        sink.attempt("the header", |sink| self.envelope()?.write(sink))?;
        let class = self.class()?;
        if class.contains(".smime") && self.write_smime(sink)? {
            return Ok(());
        }
        sink.attempt("the details", |sink| {
            details(self.fields, &class)?.iter().try_for_each(|(label, text)| envelope::write_field(label, text, sink))
        })?;
        let (mut names, mut placed, mut outcome) = (Vec::new(), Placed::default(), Ok(()));
        sink.attempt("the body", |sink| self.write_body(&mut placed, &mut names, sink))?;
        self.fields.object.visit(Children::Attachments, &mut |object| {
            sink.attempt("an attachment", |sink| {
                let attachment = Attachment::new(Fields { object, ..self.fields }, names.len() + 1)?;
                if is_rights_managed(&attachment.name, &attachment.media_type) {
                    outcome = Err(encrypted_with("Information Rights Management"));
                }
                if !attachment.is_placed(&placed)? {
                    names.push(attachment.embed(self.context, sink)?);
                }
                Ok(())
            })
        })?;
        envelope::give_attachment_names(names, sink);
        outcome
    }

    /// Reads the single attachment in which a signed or encrypted message keeps its content: [MS-OXOSMIME] 2.1.
    fn write_smime(&self, sink: &mut Sink<'_>) -> Result<bool> {
        let (object, mut count, mut is_read) = (self.fields.object, 0, false);
        object.visit(Children::Attachments, &mut |_| {
            count += 1;
            Ok(())
        })?;
        object.visit(Children::Attachments, &mut |object| {
            let Some(property) = object.property(tags::ATTACH_DATA)?.filter(|_| count == 1) else { return Ok(()) };
            let (source, media_type) =
                (property.data.source(), Fields { object, ..self.fields }.text(tags::ATTACH_MIME_TAG)?);
            let is_cms = matches!(*source.bytes(0, 2)?, [0x30, 0x80..=0x84]);
            is_read = is_cms || media_type.starts_with("multipart/signed");
            match is_read {
                true if is_cms => mime::smime::read(source, self.context, sink),
                true => mime::read_entity(source, self.context, sink),
                false => Ok(()),
            }
        })?;
        Ok(is_read)
    }

    fn write_body(&self, placed: &mut Placed, names: &mut Vec<String>, sink: &mut Sink<'_>) -> Result<()> {
        let Some(body) = self.body(sink)? else { return Ok(()) };
        let source = body.data.source();
        placed.collect(source)?;
        match body.kind {
            BodyKind::Plain => write_plain(source, body.charset, names, self.context, sink),
            _ if !sink.wants_text() => Ok(()),
            BodyKind::Html => sink.inline_with(|sink| sieva_markup::read_html(source, body.charset, sink)),
            // RTF that encapsulates HTML or plain text ([MS-OXRTFEX]) also renders it, so it is read like any other.
            BodyKind::Rtf => sink.inline(source, &Label::named("body.rtf")),
        }
    }

    /// The first of the forms of the body that has content.
    pub(super) fn body(&self, sink: &mut Sink<'_>) -> Result<Option<Body<'a>>> {
        for (kind, id) in
            [(BodyKind::Html, tags::HTML), (BodyKind::Plain, tags::BODY), (BodyKind::Rtf, tags::RTF_COMPRESSED)]
        {
            let Some(property) = sink.recover("the body", self.fields.object.property(id))?.flatten() else { continue };
            let source = property.data.source();
            if is_blank(source)? {
                continue;
            }
            let mut spool = self.context.spool();
            let charset = match (kind, property.kind) {
                (BodyKind::Rtf, _) => {
                    let expanded = rtf::decompress(source, self.context, &mut spool);
                    sink.recover("the body", expanded)?;
                    return Ok((!spool.is_empty()).then_some(Body { kind, data: Data::Spool(spool), charset: None }));
                }
                (_, tags::STRING) => {
                    sieva_charset::read_text(source, Some(Charset::UTF_16LE), |text| spool.push(text.as_bytes()))?;
                    return Ok(Some(Body { kind, data: Data::Spool(spool), charset: Some(Charset::UTF_8) }));
                }
                (BodyKind::Html, tags::BINARY) => self.internet_charset,
                _ => self.fields.charset,
            };
            return Ok(Some(Body { kind, data: property.data, charset }));
        }
        Ok(None)
    }

    pub(super) fn envelope(&self) -> Result<Envelope> {
        let fields = self.fields;
        let author = [tags::SENT_REPRESENTING_SMTP_ADDRESS, tags::SENT_REPRESENTING_ADDRESS];
        let from = match person(fields, tags::SENT_REPRESENTING_NAME, &author)? {
            Some(author) if !author.address.is_empty() => Some(author),
            author => match person(fields, tags::SENDER_NAME, &[tags::SENDER_SMTP_ADDRESS, tags::SENDER_ADDRESS])? {
                Some(sender) if author.as_ref().is_none_or(|author| author.name == sender.name) => Some(sender),
                _ => author,
            },
        };
        let levels = [envelope::LOW_IMPORTANCE, envelope::NORMAL_IMPORTANCE, envelope::HIGH_IMPORTANCE];
        let mut envelope = Envelope {
            subject: self.subject()?,
            from: Vec::from_iter(from),
            sent: fields.date(tags::CLIENT_SUBMIT_TIME)?,
            received: fields.date(tags::DELIVERY_TIME)?,
            id: fields.text(tags::INTERNET_MESSAGE_ID)?.trim().trim_matches(['<', '>']).into(),
            importance: fields.number(tags::IMPORTANCE)?.and_then(|level| levels.get(level as usize).copied()),
            is_read: fields.number(tags::MESSAGE_FLAGS)?.map(|flags| flags & 1 != 0),
            ..Envelope::default()
        };
        if let Some(index) = fields.object.property(tags::CONVERSATION_INDEX)? {
            // The GUID in the header of the index: [MS-OXOMSG] 2.2.1.3.
            let id = index.data.source().array(6).map(|guid| format!("{:032X}", u128::from_be_bytes(guid)));
            envelope.conversation = id.unwrap_or_default();
        }
        self.add_recipients(&mut envelope)?;
        if envelope.sent.is_none() || envelope.from.iter().all(|person| person.address.is_empty()) {
            self.fill_from_transport_headers(&mut envelope)?;
        }
        Ok(envelope)
    }

    fn add_recipients(&self, envelope: &mut Envelope) -> Result<()> {
        self.fields.object.visit(Children::Recipients, &mut |object| {
            let fields = Fields { object, ..self.fields };
            let list = match fields.number(tags::RECIPIENT_TYPE)?.unwrap_or(1) & 0xF {
                0 => return Ok(()),
                2 => &mut envelope.cc,
                3 => &mut envelope.bcc,
                _ => &mut envelope.to,
            };
            list.extend(person(fields, tags::DISPLAY_NAME, &[tags::SMTP_ADDRESS, tags::EMAIL_ADDRESS])?);
            Ok(())
        })?;
        let lists = [&mut envelope.to, &mut envelope.cc, &mut envelope.bcc];
        if lists.iter().all(|list| list.is_empty()) {
            for (list, id) in lists.into_iter().zip([tags::DISPLAY_TO, tags::DISPLAY_CC, tags::DISPLAY_BCC]) {
                list.extend(self.fields.text(id)?.split(';').filter_map(|name| Person::new(name, "")));
            }
        }
        Ok(())
    }

    fn fill_from_transport_headers(&self, envelope: &mut Envelope) -> Result<()> {
        let text = self.fields.text(tags::TRANSPORT_HEADERS)?;
        // Exchange may put a line of its own first.
        let text = text.strip_prefix("Microsoft Mail Internet Headers Version 2.0").unwrap_or(&text).trim_start();
        let original = Header::read(text.as_bytes().into())?.0.envelope();
        envelope.sent = envelope.sent.or(original.sent);
        if !original.from.is_empty() && envelope.from.iter().all(|person| person.address.is_empty()) {
            envelope.from = original.from;
        }
        Ok(())
    }
}

/// A person with the first of `addresses` that is an Internet address, and not a name in Exchange's directory.
fn person(fields: Fields<'_>, name: u16, addresses: &[u16]) -> Result<Option<Person>> {
    let mut found = addresses.iter().map(|&id| fields.text(id));
    let address = found.find(|text| !text.as_ref().is_ok_and(|text| text.is_empty() || text.starts_with('/')));
    Ok(Person::new(&fields.text(name)?, &address.transpose()?.unwrap_or_default()))
}

/// The Windows code page in which Outlook keeps the strings of a message that travelled in this one.
fn windows_code_page(internet: u64) -> Option<u64> {
    match internet {
        874 | 932 | 936 | 949 | 950 | 1250 | 1251 | 1253..=1258 => Some(internet),
        50220..=50222 | 51932 => Some(932),
        20866 | 21866 | 28595 => Some(1251),
        52936 | 54936 => Some(936),
        28592 => Some(1250),
        28597 => Some(1253),
        28599 => Some(1254),
        28598 | 38598 => Some(1255),
        _ => None,
    }
}
