//! For tests: runs one filter on bytes, without a registry or a worker, and builds documents to run it on.

mod harness;
mod zip;

pub use harness::{Harness, Outcome, extract};
pub use zip::{zip, zip_stored};
