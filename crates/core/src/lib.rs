//! The vocabulary that every other crate of sieva speaks, and all that a filter's author needs.
//!
//! A [`Filter`] is a plain function from an [`Input`] to a [`Sink`]. It reads bytes from a [`Source`] and pushes
//! [blocks](Block), text, [properties](keys), [pictures](Picture) and embedded documents. The sink makes of that a valid
//! stream of [`Step`]s, or of [`Chunk`]s that keep the `IFilter` contract, and writes [frames](frame), which a caller
//! decodes into [`Event`]s. A [`Context`] carries what the documents
//! nested in one file share: [`Limits`], passwords and scratch space.
//!
//! ```
//! use sieva_core::{Filter, Format, Input, Result, Signature, Sink, keys};
//!
//! struct Memo;
//!
//! impl Filter for Memo {
//!     fn name(&self) -> &str {
//!         "memo"
//!     }
//!
//!     fn formats(&self) -> &[Format] {
//!         const { &[Format::new("application/x-memo", &["memo"]).signatures(&[Signature::Magic(0, b"MEMO")])] }
//!     }
//!
//!     fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
//!         sink.property(keys::TITLE, "A memo");
//!         sink.text(&String::from_utf8_lossy(&input.source.bytes(4, 60)?))
//!     }
//! }
//! ```

mod block;
mod chunk;
mod context;
mod error;
mod event;
mod filter;
pub mod frame;
mod holds;
mod limits;
mod locale;
mod nesting;
mod outcome;
mod picture;
mod property;
pub mod pull;
pub mod recognition;
mod request;
mod sink;
mod source;
mod spool;
mod stored;
mod stream;
pub mod team;

pub use block::{Attribution, Block, Bounds, Formula, MAX_BLOCK_DEPTH, Marks, Step, TableCell, is_same_link};
pub use chunk::{Break, Cell, Chunk, Content, Location, Role, Section, Visibility};
pub use context::{Context, Metered};
pub use error::{Error, ErrorKind, Result};
pub use event::{Decoder, Event};
pub use filter::{Dispatch, Filter, Format, Input, Label, Part, PerceivedType, Signature};
pub use holds::Holds;
pub use limits::{Limit, Limits, OcrLimits};
pub use locale::Locale;
pub use outcome::{Status, Warning, WarningKind};
pub use picture::Picture;
pub use property::{DateTime, Property, PropertyId, PropertyKey, Value, ValueType, keys};
pub use request::{InitFlags, Ocr, Request, Spelling, View};
pub use sink::{Gap, Only, Sink, is_word_character};
pub use source::{Joined, ReadAt, Source, SourceReader};
pub use spool::{Scratch, Spool};
pub use stored::StoredText;
pub use uuid::{Uuid, uuid};
