//! `sieva check`.

use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;
use sieva::render::Printable;
use sieva::session::check;
use sieva::{Document, Engine, ErrorKind, InitFlags, Request, Status, keys};

use super::chunks::InitOptions;
use super::for_each_file;
use crate::failure::{Outcome, success_if};
use crate::inputs::{Inputs, open_found};
use crate::options::ReadOptions;

#[derive(Args)]
#[command(after_help = "Without --flags or --attribute, four configurations are tried. Exit code 1 means that a rule \
was broken, that a filter crashed or hung, or that a file could not be opened.")]
pub struct Check {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    init: InitOptions,
    #[command(flatten)]
    read: ReadOptions,
}

impl Check {
    pub fn run(self) -> Outcome {
        let engine = self.read.engine()?;
        let configurations = self.init.request().map_or_else(usual_configurations, |request| vec![request]);
        let (checked, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        for_each_file(&self.inputs, |found, out| {
            let faults = faults(&engine, open_found(&found, &engine), &configurations)?;
            checked.fetch_add(1, Ordering::Relaxed);
            failed.fetch_add(usize::from(!faults.is_empty()), Ordering::Relaxed);
            faults
                .iter()
                .try_for_each(|fault| writeln!(out, "ERROR {}: {}", Printable(found.path.display()), Printable(fault)))
        })?;
        let (checked, failed) = (checked.into_inner(), failed.into_inner());
        std::io::Write::write_all(
            &mut std::io::stdout(),
            format!("files: {} passed, {failed} failed\n", checked - failed).as_bytes(),
        )?;
        success_if(failed == 0)
    }
}

fn usual_configurations() -> Vec<Request> {
    let with = |flags, attributes| Request { flags, attributes, ..Request::default() };
    vec![
        with(InitFlags::APPLY_INDEX_ATTRIBUTES, vec![]),
        with(InitFlags::empty(), vec![]),
        with(InitFlags::all() - InitFlags::DISABLE_EMBEDDED - InitFlags::INDEXING_ONLY, vec![]),
        with(InitFlags::APPLY_INDEX_ATTRIBUTES, vec![keys::TITLE, keys::AUTHOR]),
    ]
}

/// The faults of the first configuration that has any.
fn faults(engine: &Engine, document: Document, configurations: &[Request]) -> sieva::Result<Vec<String>> {
    let mut session = engine.load(document.clone());
    for request @ Request { flags, attributes, .. } in configurations {
        let mut findings = engine.check_installed(document.clone(), request)?;
        if findings.is_empty() {
            findings.extend(check(&mut session, *flags, attributes).iter().map(ToString::to_string));
        }
        let mut faults: Vec<_> =
            findings.iter().map(|finding| format!("{finding} (flags {:#x})", flags.bits())).collect();
        match (session.error(), session.status()) {
            (Some(error), _) if error.kind() == ErrorKind::Setup => return Err(error),
            (Some(error), Some(Status::Crashed | Status::Timeout | Status::Unreadable)) => {
                faults.push(error.to_string())
            }
            _ => {}
        }
        if !faults.is_empty() {
            return Ok(faults);
        }
    }
    Ok(Vec::new())
}
