//! Filters for Visio's drawings, stencils and templates: `binary` reads VSD, and `xml` reads VSDX and VDX.
//!
//! A shape without text of its own shows that of its master, so both read the `masters` before the pages.

mod binary;
mod masters;
mod xml;

use sieva_core::Filter;

pub use binary::Vsd;
pub use xml::Vsdx;

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&Vsd, &Vsdx];
