//! Filters for archives. An archive's own text is the names of its members, and each member is an embedded document.

mod zip;

use sieva_core::Filter;

pub use zip::ZipFilter;

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&ZipFilter];
