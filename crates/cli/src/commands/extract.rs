//! `sieva text` and `sieva extract`.

use clap::Args;
use sieva::render::{Markdown, PlainText, Printable, Records, Renderer};

use super::read_each_file;
use crate::detect::WithDetectedLanguage;
use crate::failure::{Outcome, success_if};
use crate::inputs::Inputs;
use crate::options::{ReadOptions, TextOptions};
use crate::report::{Report, ReportOptions};

const EXIT_CODES: &str = "Exit code 1 means that some document, at any depth, ended other than ok or partial. A format \
with no filter counts only for a file that was named.";

#[derive(Args)]
#[command(after_help = EXIT_CODES)]
pub struct Text {
    /// Keep headings, lists and tables as Markdown
    #[arg(long)]
    markdown: bool,

    /// Print each file's path before its text
    #[arg(short = 'H', long)]
    with_filename: bool,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(after_help = EXIT_CODES)]
pub struct Extract {
    /// Add the offset in the text at which each page, slide or sheet starts
    #[arg(long)]
    locations: bool,

    /// Detect the language of text that declares none, and give it as the property Sieva.DetectedLanguage
    #[arg(long)]
    detect_language: bool,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    read: ReadOptions,
}

impl Text {
    pub fn run(self) -> Outcome {
        let Common { inputs, report, text, read } = &self.common;
        let (engine, report) = (read.engine_for(text)?, Report::new(report, false).with_progress(inputs));
        let set_apart = self.markdown && !inputs.is_single();
        let renderer = || -> Box<dyn Renderer> {
            if self.markdown { Box::new(Markdown::default()) } else { Box::new(PlainText::default()) }
        };
        read_each_file(&engine, inputs, &renderer().request(), &report, |reading, out| {
            if self.with_filename {
                writeln!(out, "==> {} <==", Printable(&reading.name))?;
            }
            reading.render(&mut *renderer(), out)?;
            // Without a blank line, one file's last block would run into the next file's first.
            out.write_all(if set_apart { b"\n" } else { b"" })
        })?;
        success_if(report.finish(!inputs.is_single()))
    }
}

impl Extract {
    pub fn run(self) -> Outcome {
        let Common { inputs, report, text, read } = &self.common;
        let (engine, report) = (read.engine_for(text)?, Report::new(report, true).with_progress(inputs));
        read_each_file(&engine, inputs, &Records::new("", self.locations).request(), &report, |reading, out| {
            let mut records = Records::new(&reading.name, self.locations);
            let renderer: &mut dyn Renderer =
                if self.detect_language { &mut WithDetectedLanguage::new(&mut records) } else { &mut records };
            reading.render(renderer, out)
        })?;
        success_if(report.finish(!inputs.is_single()))
    }
}
