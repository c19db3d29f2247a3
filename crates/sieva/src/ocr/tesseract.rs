//! Runs the Tesseract program, on pixels that a worker has decoded. It never sees the user's file.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::time::{Duration, Instant};

use sieva_core::recognition::{Answer, Recognition, Unread};
use sieva_core::{Limit, OcrLimits, WarningKind};
use sieva_host::Interest;

/// It may write no longer table of words.
const LARGEST_OUTPUT: u64 = 64 << 20;
/// How often it is looked after.
const POLL: Duration = Duration::from_millis(5);
/// A page of less confidence may be sideways or upside down.
const UPRIGHT: f32 = 0.6;
/// What it needs of the environment: where its languages are, and on Windows the system's libraries.
const KEPT_VARIABLES: [&str; 2] = ["TESSDATA_PREFIX", "SystemRoot"];

/// The program that `SIEVA_TESSERACT` names, or else the one on `PATH`.
pub(super) fn find() -> Option<PathBuf> {
    super::named_by("SIEVA_TESSERACT").unwrap_or_else(|| crate::worker::on_search_path("tesseract", None))
}

pub(super) struct Run<'a> {
    pub program: &'a Path,
    pub languages: Option<&'a str>,
    pub limits: &'a OcrLimits,
    pub interest: &'a Interest,
}

fn failed(cause: impl std::fmt::Display) -> Unread {
    Unread::new(WarningKind::NeedsOcr, format!("Tesseract failed: {cause}"))
}

/// The confidence of its lines, each by its number of words, and that number.
fn confidence(read: &Recognition) -> (f32, usize) {
    let words = read.lines.iter().map(|line| line.words.len()).sum::<usize>();
    (read.lines.iter().map(|line| line.confidence * line.words.len() as f32).sum::<f32>() / words.max(1) as f32, words)
}

/// Whether its words are wider than high. Tesseract also reads lines that run down the page, but gives them no order.
fn is_level(read: &Recognition) -> bool {
    let lines = read.lines.iter();
    lines.flat_map(|line| line.words.iter().map(|word| word.end - word.start - line.size)).sum::<f32>() >= 0.0
}

impl Run<'_> {
    /// `decode` writes the pixels, turned so many quarters, into a file.
    pub fn read(&self, decode: impl Fn(u8, Arc<File>) -> Answer) -> Answer {
        let mut best: Option<Recognition> = None;
        for turns in [0, 2, 1, 3] {
            let pixels = Arc::new(tempfile::tempfile().map_err(failed)?);
            let blank = decode(turns, pixels.clone())?;
            let read = sieva_ocr::tesseract::read_table(&self.table(&pixels)?, turns, &blank);
            let (share, words) = confidence(&read);
            let is_empty = words == 0 && read.unread_lines == 0;
            if (is_empty && turns == 0) || (share >= UPRIGHT && is_level(&read)) {
                return Ok(read);
            }
            if best.as_ref().is_none_or(|best| share > confidence(best).0) {
                best = Some(read);
            }
        }
        Ok(best.unwrap_or_default())
    }

    /// Its table of the words in `pixels`.
    fn table(&self, mut pixels: &File) -> Result<String, Unread> {
        let (output, log) = (tempfile::tempfile().map_err(failed)?, tempfile::tempfile().map_err(failed)?);
        let mut start = || {
            pixels.rewind()?;
            let mut command = Command::new(self.program);
            command.args(["stdin", "stdout", "-c", "tessedit_create_tsv=1"]);
            command.args(self.languages.into_iter().flat_map(|languages| ["-l", languages]));
            // Pages are read side by side already.
            command.env_clear().env("OMP_THREAD_LIMIT", "1");
            command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
            sieva_host::limit_program(&mut command, self.limits.memory, self.limits.picture_time, LARGEST_OUTPUT);
            command.stdin(pixels.try_clone()?).stdout(output.try_clone()?).stderr(log.try_clone()?).spawn()
        };
        match self.wait(start().map_err(failed)?).map_err(failed)? {
            Some(status) if status.success() => text_of(&output).map_err(failed),
            Some(status) => {
                let log = text_of(&log).unwrap_or_default();
                let cause = log.lines().find(|line| line.starts_with("Failed")).or(log.lines().last());
                Err(failed(cause.map_or(status.to_string(), Into::into)))
            }
            None => Err(Unread::new(WarningKind::Timeout, Limit::OcrTime(self.limits.picture_time).message())),
        }
    }

    /// How it ended, or `None` if it had to be stopped.
    fn wait(&self, mut child: Child) -> io::Result<Option<ExitStatus>> {
        let began = Instant::now();
        while began.elapsed() < self.limits.picture_time && !self.interest.has_lapsed() {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(POLL);
        }
        child.kill()?;
        child.wait().map(|_| None)
    }
}

fn text_of(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(LARGEST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
