//! Word-processing documents: DOCX and Word's other XML forms, DOC, and RTF.
//!
//! The three store one model of a document in different ways. Each filter parses its own syntax and describes
//! paragraphs and runs to the `model` module, which has what they share: styles, list numbers, fields, the choice of
//! language by script, and the placing of notes and text boxes.

mod doc;
mod docx;
mod model;
mod rtf;

use sieva_core::Filter;

pub use doc::Doc;
pub use docx::Docx;
pub use rtf::Rtf;

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&Docx, &Doc, &Rtf];
