//! Filters for markup: HTML, and XML of any vocabulary that has no filter of its own.
//!
//! Neither builds a tree. `html` has a tokenizer of its own, `xml` stands on `sieva-xml`, and both collapse white space
//! through `spacing`.

mod html;
mod spacing;
mod xml;

use sieva_core::Filter;

pub use html::{HtmlFilter, read_html, read_xhtml};
pub use xml::{XmlFilter, html_entity};

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&HtmlFilter, &XmlFilter];
