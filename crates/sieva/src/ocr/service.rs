//! What runs in a worker that decodes and reads pictures.

use std::fs::File;
use std::sync::{Mutex, OnceLock, PoisonError};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use sieva_core::recognition::Recognition;
use sieva_core::{Dispatch, Error, Input, Result, Sink};
use sieva_host::Service;
use sieva_ocr::Models;

/// The files of a model folder, as the host passes them in.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct ModelFiles {
    #[serde(with = "serde_bytes")]
    pub detector: Vec<u8>,
    pub recognisers: Vec<RecogniserFiles>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct RecogniserFiles {
    #[serde(with = "serde_bytes")]
    pub model: Vec<u8>,
    pub characters: Option<String>,
}

/// What is to be done with a picture's file, or with one page of it. The text of the job is always a [`Recognition`].
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Read {
        frame: u32,
    },
    /// Writes the pixels, turned so many quarters, to the job's output.
    WritePixels {
        frame: u32,
        turns: u8,
    },
    /// Says only how many pages it has.
    Count,
}

pub(crate) struct Recognising {
    files: Mutex<ModelFiles>,
    /// Loaded with the first picture, when the worker is confined.
    models: OnceLock<Result<Models>>,
}

impl Recognising {
    pub fn new(files: ModelFiles) -> Self {
        Self { files: files.into(), models: OnceLock::new() }
    }

    fn models(&self) -> Result<&Models> {
        let load = || {
            let files = std::mem::take(&mut *self.files.lock().unwrap_or_else(PoisonError::into_inner));
            let mut recognisers = files.recognisers.into_iter();
            let first = recognisers.next().ok_or_else(|| Error::setup("there are no models"))?;
            let models = Models::load(&files.detector, &first.model, first.characters.as_deref())?;
            recognisers.try_fold(models, |models, next| models.and_recogniser(&next.model, next.characters.as_deref()))
        };
        self.models.get_or_init(load).as_ref().map_err(Clone::clone)
    }
}

impl Service for Recognising {
    fn dispatch_for<'a>(&'a self, task: &'a [u8], output: Option<&'a File>) -> Box<dyn Dispatch + 'a> {
        Box::new(Assignment { service: self, task, output })
    }
}

struct Assignment<'a> {
    service: &'a Recognising,
    task: &'a [u8],
    output: Option<&'a File>,
}

impl Dispatch for Assignment<'_> {
    fn dispatch(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let order: Order = postcard::from_bytes(self.task).map_err(|error| Error::setup(error.to_string()))?;
        let decode = |frame| sieva_ocr::decode(input.source, frame, input.context.limits().ocr.pixels);
        let read = match order {
            Order::Read { frame } => {
                let picture = decode(frame)?;
                self.service.models()?.read(&picture)?
            }
            Order::WritePixels { frame, turns } => {
                let picture = decode(frame)?;
                let output = self.output.ok_or_else(|| Error::setup("the job has no output"))?;
                sieva_ocr::tesseract::write_pixels(&picture, turns, output)?;
                sieva_ocr::blank(&picture)
            }
            Order::Count => Recognition { frames: sieva_ocr::count_frames(input.source)?, ..Recognition::default() },
        };
        sink.text(&BASE64_STANDARD.encode(postcard::to_stdvec(&read).expect("plain data")))
    }
}

/// What a worker has given as the text of its job.
pub(super) fn recognition_in(text: &str) -> Option<Recognition> {
    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_graphic).collect();
    postcard::from_bytes(&BASE64_STANDARD.decode(digits).ok()?).ok()
}
