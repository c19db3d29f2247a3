//! Presentations. Each slide is a section, with its title first and then its other shapes, its notes and its comments.

mod ppt;
mod pptx;

use sieva_core::Filter;

pub use ppt::Ppt;
pub use pptx::Pptx;

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&Pptx, &Ppt];
