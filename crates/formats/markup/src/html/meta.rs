//! `meta` tags, as properties.

use sieva_core::{Locale, PropertyKey, Sink, keys};

use super::tag::Tag;

/// Gives the tag's properties, and returns the page's language if the tag declares it.
pub(super) fn read(tag: &Tag<'_>, sink: &mut Sink<'_>) -> Option<Locale> {
    let [name, property, header, content] = tag.values(["name", "property", "http-equiv", "content"]);
    let (name, content) = (name.or(property).or(header)?, content?);
    let lower = name.trim().to_ascii_lowercase();
    let term = lower.strip_prefix("dc.").or_else(|| lower.strip_prefix("dcterms.")).unwrap_or(&lower);
    if sink.wants_properties() && !content.trim().is_empty() {
        if let Some(key) = key_of_term(term) {
            sink.property(key, &*content);
        }
        sink.property(PropertyKey::named(keys::HTML_META_SET, name.trim()), &*content);
    }
    match term {
        "ms.locale" => Some(content.trim().parse().map_or_else(|_| Locale::from_tag(&content), Locale::from_lcid)),
        // A list of languages says nothing about any one word.
        "content-language" | "language" if !content.contains(',') => Some(Locale::from_tag(&content)),
        _ => None,
    }
}

/// The key for a `meta` name or a Dublin Core term.
pub(crate) fn key_of_term(term: &str) -> Option<PropertyKey> {
    Some(match term {
        "author" | "creator" => keys::AUTHOR,
        "subject" => keys::SUBJECT,
        "keywords" => keys::KEYWORDS,
        "description" => keys::COMMENT,
        "ms.category" => keys::CATEGORY,
        "generator" => keys::APPLICATION_NAME,
        "copyright" | "rights" => keys::COPYRIGHT,
        "created" | "date" | "article:published_time" => keys::DATE_CREATED,
        "changed" | "modified" | "article:modified_time" => keys::DATE_SAVED,
        _ => return None,
    })
}
