//! The table of filters, and the choice of one for each document.
//!
//! Every [`Format`](sieva_core::Format) of every filter is a *handler*, as in the Windows registry: content, extension,
//! document class, media type and perceived type each lead to a handler, and a handler to exactly one filter. They are
//! consulted in that order, and the null filter comes last. A [`Config`] can map, override or disable types.
//!
//! A type that no filter reads goes to the [`SystemFilters`], if there are any.

mod builtin;
mod choice;
mod config;
mod content;
mod registry;
mod system;

pub use choice::Step;
pub use config::Config;
pub use registry::{Handler, NULL_FILTER, Registry};
pub use system::{INSTALLED_FILTER, SystemFilters};
