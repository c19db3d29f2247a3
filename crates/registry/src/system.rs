//! Filters that the operating system has.

use sieva_core::pull::Finding;
use sieva_core::{Filter, Input, Request, Result};

use crate::Step;

/// The name of the [`SystemFilters`].
pub const INSTALLED_FILTER: &str = "installed";

/// One filter that stands for all that the system has installed. It lists no formats: the registry asks it about each
/// document that it has no filter for.
pub trait SystemFilters: Filter {
    /// Whether the system has a filter for this document.
    fn covers(&self, input: &Input<'_>) -> bool;

    /// Each step of the system's choice.
    fn explain(&self, input: &Input<'_>) -> Vec<Step>;

    /// Each extension that it covers, with the library that reads it.
    fn list(&self) -> Vec<(String, String)>;

    /// The rules that the system's filter itself breaks on this document. [`extract`](Filter::extract) hides them.
    fn check(&self, input: &Input<'_>, request: &Request) -> Result<Vec<Finding>>;
}
