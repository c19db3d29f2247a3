//! `sieva unpack`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use sieva::render::{Printable, Renderer};
use sieva::{Event, Request};

use super::{output, render};
use crate::failure::{Failure, Outcome, success_if};
use crate::inputs::open;
use crate::options::ReadOptions;
use crate::report::{Report, ReportOptions};

/// File systems allow 255 bytes, and a number may have to be added.
const LONGEST_STEM: usize = 200;
const LONGEST_EXTENSION: usize = 16;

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
        let mut saver = Saver { folder: &self.output, name: String::new(), file: None, taken: HashMap::new() };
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
    /// The last number given to each name that has come more than once.
    taken: HashMap<(String, String), u32>,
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
        let name = safe_name(&self.name);
        let mut number = self.taken.get(&name).map_or(1, |last| last + 1);
        loop {
            let (stem, extension) = &name;
            let path = self.folder.join(if number == 1 {
                format!("{stem}{extension}")
            } else {
                format!("{stem}-{number}{extension}")
            });
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
                Err(error) => return Err(io::Error::other(format!("{}: {error}", path.display()))),
                Ok(file) => {
                    if number > 1 {
                        self.taken.insert(name, number);
                    }
                    return Ok((path, file));
                }
            }
        }
    }
}

/// A stem and an extension, with its dot, that no system takes for a path, a device, an option or a hidden file.
fn safe_name(name: &str) -> (String, String) {
    let is_unsafe = |c: char| {
        c.is_control() || "<>:\"|?*".contains(c) || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(is_unsafe, "_");
    let name = name.trim_start_matches(['.', ' ', '-']).trim_end_matches(['.', ' ']);
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= LONGEST_EXTENSION).unwrap_or(name.len());
    let (stem, extension) = name.split_at(dot);
    let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
    let device = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device =
        matches!(device.trim_end_matches(|c: char| c.is_ascii_digit()), "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT");
    let stem = if stem.is_empty() {
        "embedded".into()
    } else if is_device {
        format!("_{stem}")
    } else {
        stem.into()
    };
    (stem, extension.into())
}
