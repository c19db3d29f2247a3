//! `[Content_Types].xml`.

use sieva_core::Result;
use sieva_xml::Reader;
use sieva_zip::same_name;

/// The type declared for a part: by its name, or else by its extension.
pub(crate) fn find(mut xml: Reader<'_>, part: &str) -> Result<Option<String>> {
    let extension = part.rsplit_once('.').map_or("", |(_, extension)| extension);
    let mut by_extension = None;
    while let Some(element) = xml.descendant(0)? {
        let content_type = || element.attribute(b"ContentType").map(Into::into);
        if element.attribute(b"PartName").is_some_and(|name| same_name(&name, part)) {
            return Ok(content_type());
        } else if element.raw(b"Extension").is_some_and(|other| other.eq_ignore_ascii_case(extension.as_bytes())) {
            by_extension = content_type();
        }
    }
    Ok(by_extension)
}
