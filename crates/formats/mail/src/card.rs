//! Contacts and calendars, which share one syntax: vCard (RFC 6350, and 2.1) and iCalendar (RFC 5545, and vCalendar).

use sieva_charset::Charset;
use sieva_core::{
    Context, Error, Filter, Format, Gap, Input, Label, PerceivedType, Result, Signature, Sink, WarningKind, keys,
};

use crate::envelope::{Person, write_field};
use crate::transfer::Transfer;

const MAX_LINE: usize = 16 << 20;

/// The fields that people read, with their labels.
const LABELS: &[(&str, &str)] = &[
    ("FN", "Name"),
    ("N", "Name"),
    ("NICKNAME", "Nickname"),
    ("ORG", "Organization"),
    ("TITLE", "Title"),
    ("ROLE", "Role"),
    ("EMAIL", "Email"),
    ("TEL", "Phone"),
    ("IMPP", "Messaging"),
    ("ADR", "Address"),
    ("LABEL", "Address"),
    ("URL", "URL"),
    ("BDAY", "Birthday"),
    ("ANNIVERSARY", "Anniversary"),
    ("RELATED", "Related"),
    ("MEMBER", "Member"),
    ("NOTE", "Note"),
    ("CATEGORIES", "Categories"),
    ("NAME", "Name"),
    ("X-WR-CALNAME", "Calendar"),
    ("X-WR-CALDESC", "Description"),
    ("SUMMARY", "Subject"),
    ("DTSTART", "Start"),
    ("DTEND", "End"),
    ("DUE", "Due"),
    ("RRULE", "Recurrence"),
    ("LOCATION", "Location"),
    ("ORGANIZER", "Organizer"),
    ("ATTENDEE", "Attendee"),
    ("CONTACT", "Contact"),
    ("RESOURCES", "Resources"),
    ("STATUS", "Status"),
    ("DESCRIPTION", "Description"),
    ("COMMENT", "Comment"),
    ("ATTACH", "Attachment"),
];

/// The filter for vCard, iCalendar and vCalendar.
pub struct Card;

static FORMATS: &[Format] = &[
    Format::new("text/vcard", &["vcf", "vcard"])
        .aliases(&["text/x-vcard", "text/directory"])
        .signatures(&[Signature::Text(|text| opens_with(text, "BEGIN:VCARD"))])
        .perceived(PerceivedType::Text),
    Format::new("text/calendar", &["ics", "ical", "ifb", "vcs"])
        .aliases(&["text/x-vcalendar", "application/ics"])
        .signatures(&[Signature::Text(|text| opens_with(text, "BEGIN:VCALENDAR"))])
        .perceived(PerceivedType::Text),
];

fn opens_with(text: &str, line: &str) -> bool {
    text.trim_start().get(..line.len()).is_some_and(|start| start.eq_ignore_ascii_case(line))
}

impl Filter for Card {
    fn name(&self) -> &str {
        "card"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !sieva_charset::text_start(&input.source.bytes(0, 256)?).is_some_and(|text| opens_with(&text, "BEGIN:")) {
            return Err(Error::wrong_format("the text is neither a vCard nor a calendar"));
        }
        let mut reader = Reader { context: input.context, open: 0, zone_depth: None };
        let (mut line, mut at_line_start) = (String::new(), true);
        let declared = input.label.charset.as_deref().and_then(Charset::from_label);
        sieva_charset::read_text(input.source, declared, |text| {
            for mut piece in text.split_inclusive(['\r', '\n']) {
                if at_line_start && !piece.starts_with(['\r', '\n']) {
                    if line.ends_with('=') && is_quoted_printable(&line) {
                        line.pop();
                    } else if piece.starts_with([' ', '\t']) {
                        piece = &piece[1..];
                    } else {
                        reader.read_line(&line, sink)?;
                        line.clear();
                    }
                }
                at_line_start = piece.ends_with(['\r', '\n']);
                if line.len() < MAX_LINE {
                    line += piece.trim_end_matches(['\r', '\n']);
                } else {
                    sink.warn(WarningKind::Limit, "a value is longer than 16 MiB, and its end was left out");
                }
            }
            Ok(())
        })?;
        reader.read_line(&line, sink)?;
        if reader.open > 0 {
            Err(Error::damaged("the last entry has no end, so the file is cut short"))
        } else {
            Ok(())
        }
    }
}

fn is_quoted_printable(line: &str) -> bool {
    let head = line[..line.floor_char_boundary(200)].split(':').next().unwrap_or_default();
    head.to_ascii_uppercase().contains("QUOTED-PRINTABLE")
}

/// Splits at a separator that is outside double quotes.
fn unquoted(separator: char) -> impl FnMut(char) -> bool {
    let mut is_quoted = false;
    move |character| {
        is_quoted ^= character == '"';
        character == separator && !is_quoted
    }
}

struct Reader<'a> {
    context: &'a Context<'a>,
    open: usize,
    /// How many components were open when the rules of a time zone began.
    zone_depth: Option<usize>,
}

impl Reader<'_> {
    fn read_line(&mut self, line: &str, sink: &mut Sink<'_>) -> Result<()> {
        let Some((head, value)) = line.split_once(unquoted(':')) else { return sink.paragraph_as(sink.role(), line) };
        let name =
            head.split(';').next().and_then(|name| name.rsplit('.').next()).unwrap_or_default().to_ascii_uppercase();
        let parameter = |wanted: &str| {
            let mut pairs = head.split(unquoted(';')).filter_map(|pair| pair.split_once('='));
            pairs.find(|(key, _)| key.eq_ignore_ascii_case(wanted)).map(|(_, value)| value.trim_matches('"'))
        };
        match name.as_str() {
            "BEGIN" => {
                self.zone_depth =
                    self.zone_depth.or(value.trim().eq_ignore_ascii_case("VTIMEZONE").then_some(self.open));
                self.open += 1;
                sink.gap(Gap::Block);
            }
            "END" => {
                // The end of a calendar also ends any entry that was left open.
                self.open = if opens_with(value, "VCALENDAR") { 0 } else { self.open.saturating_sub(1) };
                self.zone_depth = self.zone_depth.filter(|&depth| depth < self.open);
            }
            "PRODID" => sink.property(keys::APPLICATION_NAME, value),
            "ATTACH" if parameter("ENCODING").is_some_and(|encoding| encoding.eq_ignore_ascii_case("BASE64")) => {
                let name = ["FILENAME", "X-FILENAME", "X-APPLE-FILENAME"].into_iter().find_map(parameter);
                let label = Label {
                    media_type: parameter("FMTTYPE").map(Into::into),
                    ..Label::named(name.unwrap_or("attachment"))
                };
                return sink.embed_with(label, |sink, label| {
                    sink.embedded_content(
                        Transfer::Base64.decode(value.as_bytes().into(), self.context)?.source(),
                        label,
                    )
                });
            }
            _ => {}
        }
        let Some((_, label)) = LABELS.iter().find(|(known, _)| *known == name && self.zone_depth.is_none()) else {
            return Ok(());
        };
        let decoded = if is_quoted_printable(line) {
            let data = Transfer::QuotedPrintable.decode(value.as_bytes().into(), self.context)?;
            let charset = parameter("CHARSET").and_then(Charset::from_label);
            sieva_charset::decode_text(&data.source().bytes(0, MAX_LINE)?, charset).into_owned()
        } else {
            value.into()
        };
        let text = match name.as_str() {
            "N" | "ADR" | "ORG" => unescape(&decoded, true),
            "DTSTART" | "DTEND" | "DUE" | "BDAY" | "ANNIVERSARY" => {
                format!("{} {}", spell_date(&decoded), parameter("TZID").unwrap_or_default())
            }
            "ORGANIZER" | "ATTENDEE" => {
                let address = if opens_with(&decoded, "mailto:") { &decoded.trim_start()[7..] } else { &decoded };
                Person::new(parameter("CN").unwrap_or_default(), address).map(|who| who.to_string()).unwrap_or_default()
            }
            _ => unescape(&decoded, false),
        };
        match name.as_str() {
            "FN" | "SUMMARY" | "X-WR-CALNAME" => sink.property(keys::TITLE, text.as_str()),
            "ORG" => sink.property(keys::COMPANY, text.as_str()),
            "ORGANIZER" => sink.property(keys::AUTHOR, parameter("CN").unwrap_or(&text)),
            "URL" => sink.link(&text),
            _ => {}
        }
        write_field(label, &text, sink)
    }
}

/// Undoes backslash escapes. The components of a structured value are joined with commas.
fn unescape(value: &str, is_structured: bool) -> String {
    let (mut text, mut characters) = (String::new(), value.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next_if(|next| matches!(next, 'n' | 'N' | ',' | ';' | ':' | '\\')) {
                Some('n' | 'N') => text.push('\n'),
                escaped => text.push(escaped.unwrap_or('\\')),
            },
            ';' if is_structured && (text.is_empty() || characters.peek().is_none_or(|next| *next == ';')) => {}
            ';' if is_structured => text += ", ",
            _ => text.push(character),
        }
    }
    text
}

/// `20200131T090000Z` as `2020-01-31T09:00:00Z`.
fn spell_date(value: &str) -> String {
    let mut text = value.trim().to_owned();
    if text.is_ascii() && text.len() >= 8 && text.bytes().take(8).all(|byte| byte.is_ascii_digit()) {
        let len = text.len();
        let marks = [(13, ':'), (11, ':'), (6, '-'), (4, '-')];
        marks.into_iter().filter(|&(at, _)| at < len).for_each(|(at, mark)| text.insert(at, mark));
    }
    text
}
