//! `sieva filters`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use sieva::Registry;
use sieva::render::Printable;

use super::output;
use crate::failure::{Failure, Outcome, success_if};
use crate::inputs::open;
use crate::options::ReadOptions;

#[derive(Args)]
pub struct Filters {
    /// Show each step of the choice for this file
    file: Option<PathBuf>,

    #[command(flatten)]
    read: ReadOptions,
}

impl Filters {
    pub fn run(self) -> Outcome {
        let (engine, mut out) = (self.read.engine()?, output()?);
        if let Some(file) = &self.file {
            let steps = engine.explain(open(file, &engine));
            for (subject, finding) in steps.map_err(|error| Failure::Other(format!("{}: {error}", file.display())))? {
                writeln!(out, "{:19} {}", Printable(subject), Printable(finding))?;
            }
        } else {
            writeln!(out, "{:18} {:72} EXTENSIONS", "FILTER", "MEDIA TYPE")?;
            for ((filter, media_type), extensions) in table(engine.registry()) {
                writeln!(
                    out,
                    "{}",
                    format!("{:18} {media_type:72} {}", Printable(filter), Printable(extensions)).trim_end()
                )?;
            }
            for (library, extensions) in installed(engine.registry()) {
                writeln!(out, "{:18} {:72} {}", "installed", Printable(library), Printable(extensions.join(" ")))?;
            }
        }
        out.flush()?;
        success_if(true)
    }
}

/// The extensions that only an installed filter reads, by its library.
fn installed(registry: &Registry) -> BTreeMap<String, Vec<String>> {
    let read = || registry.handlers().filter(|handler| handler.filter.name() != "null");
    let mut table: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (extension, library) in registry.system().map(|system| system.list()).unwrap_or_default() {
        if !read().any(|handler| handler.format.extensions.contains(&&*extension)) {
            table.entry(library).or_default().push(format!(".{extension}"));
        }
    }
    table
}

/// The extensions that lead to each filter and media type.
fn table(registry: &Registry) -> BTreeMap<(&str, &str), String> {
    let mut table: BTreeMap<_, String> = BTreeMap::new();
    let configured = registry.configured_extensions();
    for handler in registry.handlers() {
        let unchanged = handler
            .format
            .extensions
            .iter()
            .filter(|&extension| configured.iter().all(|(named, _)| named != extension));
        let row = table.entry((registry.effective_filter(handler), handler.format.media_type)).or_default();
        row.extend(unchanged.flat_map(|extension| [".", extension, " "]));
    }
    for (extension, filter) in configured {
        table.entry((filter, "(by the configuration)")).or_default().extend([".", extension, " "]);
    }
    table
}
