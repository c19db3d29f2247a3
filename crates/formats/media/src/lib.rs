//! Filters for pictures, sound and films, which give their properties without decoding them, and for Windows
//! metafiles, which also hold text.

mod boxes;
mod bytes;
mod metafile;
mod picture;
mod recording;

use sieva_core::Filter;

pub use metafile::MetafileFilter;
pub use picture::PictureFilter;
pub use recording::RecordingFilter;

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&PictureFilter, &MetafileFilter, &RecordingFilter];
