//! Properties kept beside a file's bytes, for formats that sieva does not rewrite.
//!
//! Each platform gives `read`, which is cheap and finds nothing on any fault; `write`, which makes changes or, on a fault, none;
//! and `PLACE`, which says in words where they are kept.

#[cfg(unix)]
mod attribute;
#[cfg(any(windows, test))]
mod streams;

#[cfg(unix)]
pub use attribute::{PLACE, read, write};
#[cfg(windows)]
pub use streams::ntfs::{PLACE, read, write};
