//! Properties kept beside a file's bytes, for formats that sieva does not rewrite.
//!
//! Each platform gives `read`, which is cheap and finds nothing on any fault; `write`, which makes changes in one step;
//! and `PLACE`, which says in words where they are kept.

#[cfg(unix)]
mod attribute;

#[cfg(unix)]
pub use attribute::{PLACE, read, write};
