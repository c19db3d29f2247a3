//! Annotations (12.5): comments, links, attached files and the widgets of form fields.

use sieva_core::{Error, Result, Role, Sink, Visibility};

use super::{Reader, fields, xfa};
use crate::syntax::Dict;

/// The flags Hidden and NoView.
const NOT_SHOWN: i64 = 0x22;

impl<'a> Reader<'a> {
    pub(super) fn annotations(&mut self, page: &Dict<'a>, sink: &mut Sink<'_>) -> Result<()> {
        let wants_links = sink.wants_links();
        // Links are the commonest by far, and have no text.
        let mut wanted = page.get("Annots").items().filter(|it| wants_links || !it.get("Subtype").is("Link"));
        wanted
            .try_for_each(|annotation| sink.attempt("an annotation", |sink| self.annotation(&annotation.dict(), sink)))
    }

    fn annotation(&mut self, annotation: &Dict<'a>, sink: &mut Sink<'_>) -> Result<()> {
        if annotation.object.is_lost() && annotation.file().is_repaired() {
            return Err(Error::damaged("it is missing"));
        }
        let is_hidden = annotation.get("F").int().is_some_and(|flags| flags & NOT_SHOWN != 0)
            || self.interpreter.layers().is_off(&annotation.get("OC"));
        sink.set_visibility(Visibility::hidden_if(is_hidden));
        let shows_own_text = match &*annotation.get("Subtype").name() {
            b"Link" => {
                annotation.get("A").get("URI").text().inspect(|target| sink.link(target));
                false
            }
            // A pop-up shows the text of its parent.
            b"Popup" if annotation.has("Parent") => false,
            b"Widget" => !self.fields.write(annotation, sink)?,
            b"FreeText" => !comment(annotation, sink)?,
            b"Stamp" | b"Watermark" => comment(annotation, sink).map(|_| true)?,
            _ => comment(annotation, sink).map(|_| false)?,
        };
        if shows_own_text {
            let appearance = annotation.get("AP").get("N").dict();
            if appearance.has("BBox") && appearance.has("Length") {
                self.interpreter.appearance(&appearance, is_hidden, sink)?;
            }
        }
        let mut files = annotation.get("FS").items().chain(annotation.get("AF").items());
        files.try_for_each(|file| self.attachments.embed(&file, "", sink))?;
        self.attachments.embed_tree(annotation.get("RichMediaContent").get("Assets"), sink)
    }
}

/// Writes a comment after its author's name, and says whether there was one.
fn comment(annotation: &Dict<'_>, sink: &mut Sink<'_>) -> Result<bool> {
    let plain = annotation.get("Contents").text().filter(|text| !text.trim().is_empty());
    let Some(text) = plain.or_else(|| xfa::rich_text(&fields::text_of(&annotation.get("RC"))?)) else {
        return Ok(false);
    };
    let author = annotation.get("T").text().filter(|author| !author.trim().is_empty());
    let text = author.map_or_else(|| text.trim().to_owned(), |author| format!("{}: {}", author.trim(), text.trim()));
    sink.paragraph_as(Role::Comment, &text).map(|()| true)
}
