//! Embedded files (7.11.4), which are also the members of a portfolio.

use rustc_hash::FxHashSet;
use sieva_core::{Label, Result, Role, Sink, WarningKind, keys};

use super::tree;
use crate::syntax::{Dict, Object, text};

#[derive(Default)]
pub struct Attachments {
    /// The streams given so far. A file may be listed in several places.
    seen: FxHashSet<u32>,
}

impl Attachments {
    /// Embeds the files that belong to the document as a whole.
    pub fn embed_all(&mut self, catalog: &Dict<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.embed_tree(catalog.get("Names").get("EmbeddedFiles"), sink)?;
        catalog.get("AF").items().try_for_each(|file| self.embed(&file, "", sink))
    }

    pub fn embed_tree(&mut self, root: Object<'_>, sink: &mut Sink<'_>) -> Result<()> {
        for leaf in tree::leaves(root, "Names") {
            let mut items = leaf.items();
            while let Some((name, file)) = items.next().zip(items.next()) {
                self.embed(&file, &name.text().unwrap_or_default(), sink)?;
            }
        }
        Ok(())
    }

    /// Embeds the streams of a file specification, which may have one for each operating system.
    pub fn embed(&mut self, specification: &Object<'_>, listed_name: &str, sink: &mut Sink<'_>) -> Result<()> {
        const KEYS: [&str; 5] = ["UF", "F", "Unix", "Mac", "DOS"];
        let (file, streams) = (specification.dict(), specification.get("EF").dict());
        let name_for = |key: &str| file.get(key).text().filter(|name| !name.is_empty());
        if specification.is_lost() {
            sink.warn(WarningKind::Damaged, "an attachment is missing");
        } else if streams.is_empty() {
            KEYS.into_iter()
                .find_map(name_for)
                .or_else(|| specification.text())
                .inspect(|target| sink.linked_object(target));
        }
        let mut description = file.get("Desc").text();
        for key in KEYS.into_iter().filter(|key| streams.reference(key).is_some_and(|id| self.seen.insert(id))) {
            let stream = streams.get(key).dict();
            sink.paragraph_as(Role::Comment, description.take().unwrap_or_default().trim())?;
            let name = name_for(if key == "F" { "UF" } else { key }).or_else(|| KEYS.into_iter().find_map(name_for));
            let name = name.unwrap_or_else(|| if listed_name.is_empty() { "attachment" } else { listed_name }.into());
            let mut label = Label { media_type: stream.get("Subtype").text(), ..Label::named(name) };
            for (entry, key) in [("CreationDate", keys::FILE_CREATED), ("ModDate", keys::FILE_MODIFIED)] {
                if let Some(date) = stream.get("Params").get(entry).text().and_then(|date| text::date(&date)) {
                    label = label.with_property(key, date);
                }
            }
            sink.embed_stream(label, || stream.reader())?;
        }
        Ok(())
    }
}
