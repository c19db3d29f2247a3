//! Filters for finished publications, EPUB books and XPS pages, and for the shortcuts that Windows keeps to documents.

mod epub;
mod shortcut;
mod xps;

use sieva_core::Filter;

pub use epub::EpubFilter;
pub use shortcut::{InternetShortcutFilter, ShellLinkFilter};
pub use xps::XpsFilter;

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&EpubFilter, &XpsFilter, &ShellLinkFilter, &InternetShortcutFilter];
