//! `sieva props`.

use std::io::{self, Write};

use clap::Args;
use sieva::render::json::{self, PropertiesOf};
use sieva::render::{Printable, Renderer};
use sieva::{Event, Record, Request};

use super::edit::EditOptions;
use super::{for_each_file, render};
use crate::failure::{Outcome, success_if};
use crate::inputs::{Inputs, open_found};
use crate::options::ReadOptions;
use crate::report::{Report, ReportOptions};

#[derive(Args)]
pub struct Props {
    /// Print a line of JSON for each file, with `properties` and `custom`
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    edit: EditOptions,
    #[command(flatten)]
    read: ReadOptions,
}

impl Props {
    pub fn run(self) -> Outcome {
        if self.edit.is_given() {
            return self.edit.run(&self.read.engine()?, &self.inputs, self.json);
        }
        let (engine, report) = (self.read.engine()?, Report::new(&self.report, self.json).with_progress(&self.inputs));
        let with_path = !self.inputs.is_single();
        for_each_file(&self.inputs, |found, out| {
            let document = open_found(&found, &engine);
            let mut listing = Listing { record: Record::new(document.name(), &[]), json: self.json, with_path };
            // A file with no filter still has properties, so that is no failure here.
            render(&engine, (document, false), &mut listing, &report, out)
        })?;
        success_if(report.finish(false))
    }
}

struct Listing {
    record: Record,
    json: bool,
    with_path: bool,
}

impl Renderer for Listing {
    fn request(&self) -> Request {
        Request::properties()
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        let ended = matches!(event, Event::End(_));
        self.record.take_in(event);
        match (ended, self.json) {
            (false, _) => Ok(()),
            (true, true) => json::write_line(&PropertiesOf(&self.record), out),
            (true, false) => self.write_table(out),
        }
    }
}

impl Listing {
    fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let properties = &self.record.properties;
        let mut rows: Vec<_> = properties.standard().map(|(key, value)| (key.to_string(), value)).collect();
        rows.sort_by(|left, right| left.0.cmp(&right.0));
        rows.extend(properties.custom().map(|(name, value)| (format!("custom: {name}"), value)));
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0).min(40);
        if self.with_path {
            writeln!(out, "==> {} <==", Printable(&self.record.path))?;
        }
        rows.iter().try_for_each(|(name, value)| writeln!(out, "{:width$}  {}", Printable(name), Printable(value)))
    }
}
