//! `sieva unpack`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use sieva::render::{Printable, Renderer, SafeNames};
use sieva::{Event, Request};

use super::{output, render};
use crate::failure::{Failure, Outcome, success_if};
use crate::inputs::open;
use crate::options::ReadOptions;
use crate::report::{Report, ReportOptions};

#[derive(Args)]
#[command(
    after_help = "Folders in a name are dropped, and a name that is taken gets a number. The path of each saved \
file is printed."
)]
pub struct Unpack {
    /// The file; - is standard input
    file: PathBuf,

    /// The folder to save into. It is made if it is missing
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    #[command(flatten)]
    read: ReadOptions,
}

impl Unpack {
    pub fn run(self) -> Outcome {
        let (engine, report, mut out) = (self.read.engine()?, Report::new(&ReportOptions::default(), false), output()?);
        fs::create_dir_all(&self.output)
            .map_err(|error| Failure::Other(format!("{}: {error}", self.output.display())))?;
        let mut saver = Saver { folder: &self.output, name: String::new(), file: None, names: SafeNames::default() };
        render(&engine, (open(&self.file, &engine), true), &mut saver, &report, &mut out)?;
        out.flush()?;
        success_if(report.finish(false))
    }
}

struct Saver<'a> {
    folder: &'a Path,
    /// The name of the document that has last started, and its file once its bytes have begun.
    name: String,
    file: Option<File>,
    names: SafeNames,
}

impl Renderer for Saver<'_> {
    fn request(&self) -> Request {
        Request { unpack: true, ..Request::default() }
    }

    fn render(&mut self, event: Event<'_>, out: &mut dyn Write) -> io::Result<()> {
        match event {
            Event::Start { inner } => (self.name, self.file) = (inner.last().cloned().unwrap_or_default(), None),
            Event::Data(bytes) => {
                if self.file.is_none() {
                    let (path, file) = self.create()?;
                    self.file = Some(file);
                    writeln!(out, "{}", Printable(path.display()))?;
                }
                self.file.iter_mut().try_for_each(|file| file.write_all(&bytes))?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl Saver<'_> {
    /// Creates a file that did not exist, and so follows no link.
    fn create(&mut self) -> io::Result<(PathBuf, File)> {
        loop {
            let path = self.folder.join(self.names.next_for(&self.name));
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(io::Error::other(format!("{}: {error}", path.display()))),
                Ok(file) => return Ok((path, file)),
            }
        }
    }
}
