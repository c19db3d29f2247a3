//! The kinds of document, by media type.

use sieva_core::{Format, Signature};

use crate::names::OFFICE_URI;

pub(crate) const UNDECLARED: &str = "application/x-opendocument";

macro_rules! formats {
    (packaged: $($packaged:literal $extension:literal),*; old: $($old:literal $old_extension:literal),*; flat: $($flat:literal $flat_extension:literal),*;) => {
        pub(crate) const FORMATS: &[Format] = &[
            $(Format::new(concat!("application/vnd.oasis.opendocument.", $packaged), &[$extension]).signatures(PACKAGED),)*
            $(Format::new(concat!("application/vnd.sun.xml.", $old), &[$old_extension]).signatures(PACKAGED),)*
            $(Format::new(concat!("application/vnd.oasis.opendocument.", $flat, "-flat-xml"), &[$flat_extension]).signatures(FLAT),)*
            // Some writers leave the `mimetype` member out.
            Format::new(UNDECLARED, &[]).signatures(&[Signature::ZipMember("content.xml")]),
        ];
    };
}

const PACKAGED: &[Signature] = &[Signature::ZipMimetype];
const FLAT: &[Signature] = &[Signature::XmlRoot(OFFICE_URI, "document")];

formats! {
    packaged: "text" "odt", "text-template" "ott", "text-master" "odm", "text-master-template" "otm", "text-web" "oth",
        "spreadsheet" "ods", "spreadsheet-template" "ots", "presentation" "odp", "presentation-template" "otp",
        "graphics" "odg", "graphics-template" "otg", "chart" "odc", "chart-template" "otc", "formula" "odf",
        "formula-template" "odft", "image" "odi", "image-template" "oti";
    old: "writer" "sxw", "writer.template" "stw", "writer.global" "sxg", "calc" "sxc", "calc.template" "stc",
        "impress" "sxi", "impress.template" "sti", "draw" "sxd", "draw.template" "std", "math" "sxm";
    flat: "text" "fodt", "spreadsheet" "fods", "presentation" "fodp", "graphics" "fodg";
}

/// The media type of a flat document that declares this one.
pub(crate) fn flat_type(declared: &str) -> Option<&'static str> {
    let kind = declared.strip_suffix("-template").unwrap_or(declared);
    FORMATS.iter().map(|format| format.media_type).find(|known| known.strip_suffix("-flat-xml") == Some(kind))
}
