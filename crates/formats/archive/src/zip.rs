//! ZIP archives that are no other format's package.

use sieva_core::{Filter, Format, Input, Label, PerceivedType, Result, Role, Signature, Sink, WarningKind, keys};
use sieva_zip::Archive;

/// Reads ZIP archives.
pub struct ZipFilter;

/// An archive with members, an empty one, and one that was meant to be split.
const MARKS: &[Signature] =
    &[Signature::Magic(0, b"PK\x03\x04"), Signature::Magic(0, b"PK\x05\x06"), Signature::Magic(0, b"PK\x07\x08PK")];

static FORMATS: &[Format] = &[
    Format::new("application/zip", &["zip", "zipx"])
        .aliases(&["application/x-zip-compressed"])
        .signatures(MARKS)
        .perceived(PerceivedType::Compressed),
    Format::new("application/java-archive", &["jar", "war", "ear"])
        .signatures(MARKS)
        .perceived(PerceivedType::Compressed),
];

impl Filter for ZipFilter {
    fn name(&self) -> &str {
        "zip"
    }

    fn formats(&self) -> &[Format] {
        FORMATS
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let archive = Archive::open(input.source, input.context)?;
        if !sink.wants_text() {
            return Ok(());
        }
        archive.for_each(|entry| {
            sink.paragraph_as(Role::Body, &entry.name)?;
            if entry.is_folder() {
                return Ok(());
            }
            let mut label = Label::named(&entry.name);
            if let Some(modified) = entry.modified() {
                label = label.with_property(keys::FILE_MODIFIED, modified);
            }
            sink.embed_stream(label, || archive.read(entry))
        })?;
        if !archive.is_complete() {
            sink.warn(WarningKind::Damaged, "the archive is cut short or damaged, so members may be missing");
        } else if archive.is_recovered() {
            sink.warn(
                WarningKind::Repaired,
                "the archive's directory is lost; its members were found by their headers",
            );
        }
        Ok(())
    }
}
