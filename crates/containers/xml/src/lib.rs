//! The streaming pull scanner behind every XML format.
//!
//! A [`Reader`] fills one reused window from any [`Read`](std::io::Read) and lends [`Event`]s that point into it. An
//! [`Element`] is known by a small namespace id, from a table that the caller gives, and its local name. Its
//! attributes are parsed only when asked for.
//!
//! ```
//! use sieva_xml::{Ns, Reader};
//!
//! const MEMO: Ns = Ns::new(0);
//! let document = br#"<m:memo xmlns:m="urn:memo"><m:to id="7">Ann &amp; Bo</m:to><m:draft>no</m:draft></m:memo>"#;
//! let mut xml = Reader::from_slice(document, &[("urn:memo", MEMO)]);
//! xml.root()?;
//! let memo = xml.depth();
//! while let Some(child) = xml.child(memo)? {
//!     if let (MEMO, b"to") = (child.ns, child.name) {
//!         assert_eq!(child.number::<u32>(b"id"), Some(7));
//!         assert_eq!(xml.element_text()?, "Ann & Bo");
//!     }
//! }
//! # Ok::<(), sieva_core::Error>(())
//! ```
//!
//! Nothing external is fetched, and internal entities expand within a budget. Faults that lose no text are passed
//! over: a bare `&` or `<`, an unknown entity, a stray or missing end tag, an undeclared prefix, a wrong encoding
//! declaration. A document that is cut off gives its text and then an error.

mod element;
mod entities;
mod hurry;
mod markup;
mod namespaces;
mod reader;
mod recent;
pub mod simd;
mod walk;
mod window;

pub use element::{Attribute, Attributes, Element, parse_number};
pub use namespaces::{Namespaces, Ns};
pub use reader::{Event, Name, Reader};
pub use recent::Recent;
pub use walk::{Root, root_of};
