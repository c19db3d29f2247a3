//! `sieva chunks`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use sieva::render::json::{self, Json};
use sieva::render::{Printable, Renderer, write_printable};
use sieva::{Chunk, Content, Event, InitFlags, PropertyKey, Request, WarningKind};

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

    #[command(flatten)]
    init: InitOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    read: ReadOptions,
}

/// The arguments of `IFilter::Init`.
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
        let mut dump = Dump { request: self.init.request().unwrap_or_else(Request::everything), json: self.json };
        render(&engine, (open(&self.file, &engine), true), &mut dump, &report, &mut out)?;
        out.flush()?;
        success_if(report.finish(false))
    }
}

struct Dump {
    request: Request,
    json: bool,
}

impl Renderer for Dump {
    fn request(&self) -> Request {
        self.request.clone()
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        match event {
            Event::Chunk(chunk) if self.json => json::write_line(&Json(&chunk), out)?,
            Event::Chunk(chunk) => describe(&chunk, out)?,
            Event::Warning(warning) if warning.kind == WarningKind::Link => tell(warning.message),
            _ => {}
        }
        Ok(())
    }
}

fn describe(chunk: &Chunk<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut facts = vec![chunk.attribute().to_string(), format!("break {:?}", chunk.break_before).to_lowercase()];
    facts.push(format!("locale {} ({})", chunk.locale.tag().unwrap_or("unknown"), chunk.locale.lcid()));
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
