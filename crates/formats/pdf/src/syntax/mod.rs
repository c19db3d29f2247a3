//! The file structure and its objects (ISO 32000-2, clause 7), read lazily from a source.

mod codecs;
mod crypt;
mod file;
mod flate;
pub mod lex;
mod object;
mod repair;
mod simd;
mod stream;
pub mod text;
mod xref;

pub use file::File;
pub use object::{Dict, Items, Object};
pub use stream::Window;
