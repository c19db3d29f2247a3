//! `sieva chunks`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use sieva::render::json::{self, Json};
use sieva::render::{Printable, Renderer, write_printable};
use sieva::{Chunk, Content, Event, InitFlags, PropertyKey, Request, WarningKind};
use sieva_index::language::{Detector, Finding};

use super::{output, render};
use crate::failure::{Outcome, success_if, tell};
use crate::inputs::open;
use crate::options::{ReadOptions, TextOptions};
use crate::report::{Report, ReportOptions};

#[derive(Args)]
pub struct Chunks {
    /// The file; - is standard input
    file: PathBuf,

    /// Print a line of JSON for each chunk
    #[arg(long)]
    json: bool,

    /// Detect the language of text that declares none, or one that its script rules out, and mark it as detected
    #[arg(long)]
    detect_language: bool,

    #[command(flatten)]
    init: InitOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    read: ReadOptions,
}

// The arguments of `IFilter::Init`. A doc comment would replace the summary of each command that has them.
#[derive(Args)]
pub struct InitOptions {
    /// IFILTER_INIT flags, as names separated by commas or as a number [default: the text and all properties]
    #[arg(long, value_name = "FLAGS", value_parser = InitFlags::parse)]
    flags: Vec<InitFlags>,

    /// Give only this attribute: a name such as System.Title, or {GUID}/ID. May be repeated. The text is
    /// System.Search.Contents
    #[arg(long = "attribute", value_name = "NAME")]
    attributes: Vec<PropertyKey>,
}

impl InitOptions {
    /// The request that the options spell out, if any were given.
    pub fn request(&self) -> Option<Request> {
        let request = Request {
            flags: self.flags.iter().copied().collect(),
            attributes: self.attributes.clone(),
            ..Request::default()
        };
        (!self.flags.is_empty() || !self.attributes.is_empty()).then_some(request)
    }
}

impl Chunks {
    pub fn run(self) -> Outcome {
        let (engine, report, mut out) =
            (self.read.engine_for(&self.text)?, Report::new(&ReportOptions::default(), false), output()?);
        let mut dump = Dump {
            request: self.init.request().unwrap_or_else(Request::everything),
            json: self.json,
            detector: self.detect_language.then(Detector::default),
        };
        render(&engine, (open(&self.file, &engine), true), &mut dump, &report, &mut out)?;
        out.flush()?;
        success_if(report.finish(false))
    }
}

struct Dump {
    request: Request,
    json: bool,
    detector: Option<Detector>,
}

impl Renderer for Dump {
    fn request(&self) -> Request {
        self.request.clone()
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        match &mut self.detector {
            Some(detector) => detector.push(event, &mut |event, finding| dump(event, Some(finding), self.json, out)),
            None => dump(event, None, self.json, out),
        }
    }
}

#[derive(serde::Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    chunk: Json<'a, Chunk<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detected: Option<bool>,
}

fn dump(event: Event<'_>, finding: Option<Finding>, as_json: bool, out: &mut dyn Write) -> io::Result<()> {
    match event {
        Event::Chunk(mut chunk) => {
            let finding = finding.filter(|_| chunk.text().is_some());
            chunk.locale = finding.map_or(chunk.locale, |finding| finding.certain().unwrap_or_default());
            let detected = finding.map(|finding| matches!(finding, Finding::Detected(_)));
            match as_json {
                true => json::write_line(&Line { chunk: Json(&chunk), detected }, out)?,
                false => describe(&chunk, detected == Some(true), out)?,
            }
        }
        Event::Warning(warning) if warning.kind == WarningKind::Link => tell(warning.message),
        _ => {}
    }
    Ok(())
}

fn describe(chunk: &Chunk<'_>, is_detected: bool, out: &mut dyn Write) -> io::Result<()> {
    let mut facts = vec![chunk.attribute().to_string(), format!("break {:?}", chunk.break_before).to_lowercase()];
    facts.push(format!("locale {} ({})", chunk.locale.tag().unwrap_or("unknown"), chunk.locale.lcid()));
    facts.extend(is_detected.then(|| "detected".into()));
    facts.extend(Some(chunk.location.to_string()).filter(|place| !place.is_empty()));
    let content = match &chunk.content {
        Content::Value(property) => format!("VALUE: {}\n\n", property.value),
        Content::Text(text) => {
            facts.push(
                chunk
                    .role
                    .level()
                    .map_or_else(|| chunk.role.name().into(), |level| format!("{} {level}", chunk.role.name())),
            );
            facts.push(chunk.visibility.name().into());
            format!("{}\n\n", text.trim_end_matches('\n'))
        }
    };
    writeln!(out, "CHUNK {}: {}", chunk.id, Printable(facts.join(", ")))?;
    write_printable(&content, out)
}
