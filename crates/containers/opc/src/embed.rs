//! Embedded documents and links. Pictures are neither.

use sieva_core::{Label, Result, Sink};

use crate::{Part, Relationship};

impl Part<'_> {
    /// Embeds the object that a relationship leads to, unless the package has embedded it before.
    pub fn embed(&self, id: &str, sink: &mut Sink<'_>) -> Result<()> {
        self.relationship(id).map_or(Ok(()), |relationship| self.embed_target(relationship, sink))
    }

    /// Embeds those of the part's objects that have not been embedded, and gives the targets of its hyperlinks.
    pub fn embed_all(&self, sink: &mut Sink<'_>) -> Result<()> {
        for relationship in self.relationships() {
            match relationship.kind {
                "oleObject" | "package" | "subDocument" => self.embed_target(relationship, sink)?,
                "hyperlink" if relationship.is_external => sink.link(relationship.target),
                _ => {}
            }
        }
        Ok(())
    }

    fn embed_target(&self, relationship: Relationship<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if relationship.is_external {
            sink.linked_object(relationship.target);
            return Ok(());
        }
        let (package, name) = (self.package(), self.resolve(relationship.target));
        if !package.embedded.borrow_mut().insert(name.to_ascii_lowercase()) {
            return Ok(());
        }
        let file_name = name.rsplit('/').next().unwrap_or_default();
        // An OLE object may only wrap the real file, which then is the document and has its own name.
        if relationship.kind == "oleObject" && sink.wants_embedded() {
            match package.spool(&name) {
                Ok(object) => {
                    return sink.attempt(&name, |sink| sieva_ole::embed_file(object.source(), file_name, sink));
                }
                Err(error) if error.is_fatal() => return Err(error),
                Err(_) => {}
            }
        }
        sink.embed_stream(Label::named(file_name), || package.read(&name))
    }
}
