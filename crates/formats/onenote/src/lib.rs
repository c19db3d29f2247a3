//! The filter for OneNote sections.
//!
//! A section is a store of object spaces ([MS-ONESTORE]): one for itself and one for each page, with all their past
//! revisions. `desktop` and `packaged` read the two encodings of that store, and give the current objects of a `space`.
//! `pages` and `text` know what the objects mean ([MS-ONE]), and `revisions` gives the text of the others.

mod desktop;
mod packaged;
mod pages;
mod revisions;
mod space;
mod text;

use sieva_core::{Error, Filter, Format, Input, Result, Signature, Sink, Uuid, uuid};

/// The filters of this crate.
pub static FILTERS: &[&dyn Filter] = &[&OneNote];

const SECTION: &[u8] = b"\xE4\x52\x5C\x7B\x8C\xD8\xA7\x4D\xAE\xB1\x53\x78\xD0\x29\x96\xD3";
const DESKTOP: Uuid = uuid!("109ADD3F-911B-49F5-A5D0-1791EDC8AED8");
const PACKAGED: Uuid = uuid!("638DE92F-A6D4-4BC1-9A36-B3FC2511A5B7");

/// The filter for ONE.
pub struct OneNote;

static FORMATS: &[Format] = &[Format::new("application/onenote", &["one"])
    .aliases(&["application/msonenote"])
    .signatures(&[Signature::Magic(0, SECTION)])];

impl Filter for OneNote {
    fn name(&self) -> &str {
        "onenote"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        match Uuid::from_bytes_le(input.source.array(48)?) {
            DESKTOP => pages::read(&desktop::Desktop::open(input)?, input.context, sink),
            PACKAGED => pages::read(&packaged::Packaged::open(input)?, input.context, sink),
            _ => Err(Error::wrong_format("the file is in neither of OneNote's encodings")),
        }
    }
}
