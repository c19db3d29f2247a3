//! Reading and scanning, with the GIL released.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use sieva::render::{Markdown, PlainText, Renderer};
use sieva::scan::Rules;
use sieva::{Document, Event, Events, InitFlags, Isolation, Options, Record, Request};

use crate::interrupt::Interrupt;
use crate::{convert, error, invalid};

/// The content or the path of a document, and a name for it.
#[derive(FromPyObject)]
pub(crate) struct Source(Content, Option<String>);

#[derive(FromPyObject)]
enum Content {
    Path(PathBuf),
    Bytes(PyBackedBytes),
}

impl Source {
    fn open(self) -> Document {
        let document = match self.0 {
            Content::Path(path) => Document::open(path),
            Content::Bytes(bytes) => Document::from_bytes(bytes),
        };
        self.1.into_iter().fold(document, Document::named)
    }
}

/// The fields of `sieva.Options`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    worker: Option<PathBuf>,
    passwords: Vec<String>,
    max_depth: u8,
    timeout: Option<f64>,
    memory_limit: Option<u64>,
    exclude_hidden: bool,
    include_deleted: bool,
    isolation: bool,
    config: Option<PathBuf>,
}

#[pyclass(frozen, module = "sieva._native")]
pub(crate) struct Engine(pub sieva::Engine);

#[pymethods]
impl Engine {
    #[new]
    fn new(settings: Settings) -> PyResult<Self> {
        let Settings { passwords, exclude_hidden, include_deleted, .. } = settings;
        let isolation = if settings.isolation {
            settings.worker.map_or(Isolation::Worker, Isolation::Program)
        } else {
            Isolation::None
        };
        let mut options = Options { isolation, passwords, exclude_hidden, include_deleted, ..Options::default() };
        options.limits.depth = settings.max_depth.into();
        if let Some(seconds) = settings.timeout {
            options.limits.set_timeout(Duration::try_from_secs_f64(seconds).map_err(invalid)?);
        }
        settings.memory_limit.into_iter().for_each(|bytes| options.limits.set_memory(bytes));
        settings.config.into_iter().try_for_each(|path| options.read_config(path)).map_err(error)?;
        sieva::Engine::new(options).map(Self).map_err(error)
    }

    fn extract<'py>(&self, py: Python<'py>, source: Source, with_text: bool) -> PyResult<Bound<'py, PyAny>> {
        let request = Request { properties_only: !with_text, ..Request::everything() };
        convert::record(py, read(py, source, |document| self.0.events(document, request), Record::collect)?)
    }

    fn render(&self, py: Python<'_>, source: Source, markdown: bool) -> PyResult<String> {
        let renderer = || -> Box<dyn Renderer> {
            if markdown { Box::new(Markdown::default()) } else { Box::new(PlainText::default()) }
        };
        let consume = |path: String, events: &mut Events| {
            let (mut renderer, mut text, mut last) = (renderer(), Vec::new(), Record::default());
            while let Some(event) = events.next_event() {
                // The last warning and the last end are those of the file itself.
                if matches!(event, Event::Warning(_) | Event::End(_)) {
                    last.warnings.truncate(usize::from(matches!(event, Event::End(_))));
                    last.take_in(event.clone());
                }
                renderer.render(event, &mut text).map_err(error)?;
            }
            last.error().map_or_else(|| String::from_utf8(text).map_err(error), |cause| Err(error(cause.within(path))))
        };
        read(py, source, |document| self.0.events(document, renderer().request()), consume)?
    }

    fn chunks(&self, py: Python<'_>, source: Source, flags: Option<&str>, attributes: Vec<String>) -> PyResult<Chunks> {
        let mut request = Request::everything();
        request.flags = flags.map_or(Ok(request.flags), InitFlags::parse).map_err(invalid)?;
        request.attributes =
            attributes.iter().map(|name| name.parse()).collect::<Result<_, String>>().map_err(invalid)?;
        let (mut chunks, interrupt) =
            (py.detach(|| self.0.chunks(source.open(), request)).map_err(error)?, Interrupt::new());
        chunks.interrupt_when(interrupt.test());
        Ok(Chunks { chunks: chunks.into(), interrupt })
    }

    fn scan<'py>(&self, py: Python<'py>, source: Source, scanner: &Scanner) -> PyResult<Bound<'py, PyAny>> {
        let start = |document| sieva::scan::Scanner::events(&self.0, document);
        convert::report(py, read(py, source, start, |path, events| scanner.0.scan_events(path, events))?)
    }
}

/// Starts a reading and consumes it, without the GIL and until Ctrl-C.
fn read<T: Send>(
    py: Python<'_>,
    source: Source,
    start: impl FnOnce(Document) -> sieva::Result<Events> + Send,
    consume: impl FnOnce(String, &mut Events) -> T + Send,
) -> PyResult<T> {
    let interrupt = Interrupt::new();
    let result = py.detach(|| {
        let document = source.open();
        let (path, mut events) = (document.name().to_owned(), start(document)?);
        events.interrupt_when(interrupt.test());
        Ok::<_, sieva::Error>(consume(path, &mut events))
    });
    interrupt.check()?;
    result.map_err(error)
}

#[pyclass(frozen, module = "sieva._native")]
pub(crate) struct Chunks {
    chunks: Mutex<sieva::Chunks>,
    interrupt: Interrupt,
}

#[pymethods]
impl Chunks {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let next = py.detach(|| {
            let mut chunks = self.chunks.lock().unwrap_or_else(PoisonError::into_inner);
            chunks.next().map_or_else(|| chunks.error().map_or(Ok(None), Err), |chunk| Ok(Some(chunk)))
        });
        self.interrupt.check()?;
        next.map_err(error)?.map(|chunk| convert::chunk(py, &chunk)).transpose()
    }
}

#[pyclass(frozen, module = "sieva._native")]
pub(crate) struct Scanner(sieva::scan::Scanner);

#[pymethods]
impl Scanner {
    #[new]
    fn new(
        phrases: Vec<String>,
        words: Vec<String>,
        patterns: Vec<String>,
        conditions: Vec<String>,
        toml: &str,
    ) -> PyResult<Self> {
        let mut rules = Rules::parse(toml).map_err(invalid)?;
        rules.extend(Rules { phrases, words, patterns, conditions });
        sieva::scan::Scanner::new(&rules).map(Self).map_err(invalid)
    }
}
