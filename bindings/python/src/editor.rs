//! Editing properties.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use sieva::edit::{Access, Storage, parse_value};
use sieva::{Properties, PropertyKey};

use crate::engine::Engine;
use crate::{convert, error, invalid};

type Dictionaries<'py> = (Bound<'py, PyDict>, Bound<'py, PyDict>);

#[pyclass(module = "sieva._native")]
pub(crate) struct Editor(sieva::edit::Editor);

#[pymethods]
impl Editor {
    #[new]
    fn new(py: Python<'_>, engine: &Engine, path: PathBuf, read_only: bool) -> PyResult<Self> {
        let access = if read_only { Access::ReadOnly } else { Access::ReadWrite };
        py.detach(|| sieva::edit::Editor::open(&engine.0, &path, access))
            .map(Self)
            .map_err(|cause| error(cause.within(path.display())))
    }

    fn properties<'py>(&self, py: Python<'py>) -> PyResult<Dictionaries<'py>> {
        convert::properties(py, self.0.properties())
    }

    fn set(&mut self, name: &str, value: &str) -> PyResult<()> {
        self.0.set(name.parse().map_err(invalid)?, value).map_err(invalid)
    }

    fn set_custom(&mut self, name: &str, type_name: &str, value: &str) -> PyResult<()> {
        parse_value(type_name, value).and_then(|value| self.0.set_custom(name, value)).map_err(invalid)
    }

    fn remove(&mut self, name: &str, is_custom: bool) -> PyResult<bool> {
        self.0
            .remove(&if is_custom { PropertyKey::custom(name) } else { name.parse().map_err(invalid)? })
            .map_err(invalid)
    }

    fn scrub<'py>(&mut self, py: Python<'py>) -> PyResult<Dictionaries<'py>> {
        convert::properties(py, &Properties(self.0.scrub()))
    }

    fn is_dirty(&self) -> bool {
        self.0.is_dirty()
    }

    /// Whether the properties went beside the file's bytes.
    fn save(&mut self, py: Python<'_>, output: Option<PathBuf>) -> PyResult<bool> {
        let saved = py.detach(|| match output {
            Some(path) => self.0.save_as(path),
            None => self.0.save(),
        });
        Ok(saved.map_err(error)? == Storage::Beside)
    }
}
