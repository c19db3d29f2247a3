//! The subcommands.

pub mod check;
pub mod chunks;
pub mod edit;
pub mod extract;
pub mod filters;
pub mod index;
pub mod props;
pub mod scan;
pub mod search;
pub mod serve;
pub mod unpack;

use std::io::{self, BufWriter, Write};

use sieva::batch::{Found, write_in_order};
use sieva::render::Renderer;
use sieva::{Document, Engine};

use crate::failure::Failure;
use crate::inputs::Inputs;
use crate::report::Report;

/// Standard output, buffered by size. The standard library would search all of it for line ends.
pub fn output() -> io::Result<BufWriter<std::fs::File>> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?;
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned()?;
    Ok(BufWriter::with_capacity(32 << 10, handle.into()))
}

/// Runs `work` on each input, several at once, with their output in order.
pub fn for_each_file(
    inputs: &Inputs,
    work: impl Fn(Found, &mut dyn Write) -> io::Result<()> + Sync,
) -> Result<(), Failure> {
    Ok(write_in_order(inputs.files()?, inputs.jobs(), &mut output()?, work)?)
}

/// Reads one document into `renderer`, and tells `report` how it went.
pub fn render(
    engine: &Engine,
    (document, was_named): (Document, bool),
    renderer: &mut dyn Renderer,
    report: &Report,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut file_report = report.file(document.name(), document.size(), was_named);
    let mut events = engine.events(document, renderer.request())?;
    while let Some(event) = events.next_event() {
        file_report.observe(&event);
        renderer.render(event, out)?;
    }
    Ok(())
}
