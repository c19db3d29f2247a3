//! Builders of OpenDocument files, which the generator of large files uses too.

use sieva_testkit::zip;

/// A document or a part of one, with all the namespaces declared.
pub fn xml(root: &str, content: &str) -> String {
    let standard = [
        ("office", "office"),
        ("style", "style"),
        ("text", "text"),
        ("table", "table"),
        ("draw", "drawing"),
        ("presentation", "presentation"),
        ("meta", "meta"),
        ("chart", "chart"),
        ("svg", "svg-compatible"),
        ("fo", "xsl-fo-compatible"),
    ];
    let declared = standard
        .map(|(prefix, name)| format!(r#" xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0""#))
        .concat();
    let others = r#"xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xlink="http://www.w3.org/1999/xlink""#;
    format!(r#"<?xml version="1.0" encoding="UTF-8"?><office:{root}{declared} {others}>{content}</office:{root}>"#)
}

/// The body of a document of this kind, such as `text`.
pub fn body(kind: &str, content: &str) -> String {
    format!("<office:body><office:{kind}>{content}</office:{kind}></office:body>")
}

/// A package of this kind. `objects` are the folders of embedded documents, with their kinds.
pub fn package(kind: &str, members: &[(&str, String)], objects: &[(&str, &str)]) -> Vec<u8> {
    let media_type = |kind: &str| format!("application/vnd.oasis.opendocument.{kind}");
    let folders = objects.iter().copied().chain([("/", kind)]).map(|(path, kind)| (path, media_type(kind)));
    let listed = folders.chain(members.iter().map(|(name, _)| (*name, "text/xml".into())));
    let rows: String = listed
        .map(|(path, kind)| {
            format!(r#"<manifest:file-entry manifest:full-path="{path}" manifest:media-type="{kind}"/>"#)
        })
        .collect();
    let manifest = format!(
        r#"<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">{rows}</manifest:manifest>"#
    );
    zip([("mimetype", media_type(kind))]
        .iter()
        .chain(members)
        .chain(&[("META-INF/manifest.xml", manifest)])
        .map(|(name, content)| (name, content)))
}
