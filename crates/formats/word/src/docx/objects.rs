//! What a story holds besides text: drawings, embedded objects, alternative chunks and form fields.

use flate2::read::ZlibDecoder;
use sieva_core::{Error, Label, Result, Visibility};
use sieva_drawing::Canvas;
use sieva_ole::CompoundFile;
use sieva_opc::ns::{A, C, CX, DGM, O, R, V, WP};
use sieva_xml::Reader;

use super::body::Body;
use super::definitions::is_on;

/// Word allows 25.
const MAX_CHOICES: usize = 1000;

impl Body<'_, '_, '_> {
    /// An element of another namespace has started.
    pub(super) fn drawing(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let (element, deleted) = (xml.element(), self.is_deleted());
        match (element.ns, element.name, self.part) {
            (A, b"blip", _) | (V, b"imagedata", _) if self.run.hidden != Some(true) && !deleted => self.flow.picture(),
            (WP, b"docPr", _) | (V, b"shape", _) => {
                for attribute in element.attributes().filter(|found| matches!(found.name, b"title" | b"descr" | b"alt"))
                {
                    self.flow.description(&attribute.value(), &self.run, deleted)?;
                }
            }
            (V, b"textpath", _) => {
                if let Some(text) = element.attribute(b"string") {
                    self.flow.aside(&text, &self.run, deleted)?;
                }
            }
            (O, b"OLEObject", Some(part)) => {
                self.flow.other_content();
                part.embed(&element.attribute_in(R, b"id").unwrap_or_default(), self.flow.sink())?;
            }
            (C | CX, b"chart", Some(part)) | (DGM, b"relIds", Some(part)) | (A, b"txBody", Some(part)) => {
                self.flow.other_content();
                let (role, sink) = (self.flow.role(), self.flow.sink());
                let hidden = Visibility::hidden_if(self.run.hidden == Some(true));
                sink.set_role(role);
                sink.set_visibility(if deleted { Visibility::Deleted } else { hidden });
                sink.set_locale(self.run.latin);
                Canvas::new(part, sink).element(xml)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A part in another format, such as HTML, which Word merges into the document when it opens it.
    pub(super) fn alternative_chunk(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let Some(part) = self.part else { return Ok(()) };
        self.flow.other_content();
        let (package, role) = (part.package(), self.flow.role());
        let name = part.target(&xml.element().attribute_in(R, b"id").unwrap_or_default());
        self.flow.sink().attempt("an alternative chunk", |sink| {
            let name = name.ok_or_else(|| Error::damaged("its relationship is missing"))?;
            let chunk = package.spool(&name)?;
            sink.set_role(role);
            sink.set_visibility(Visibility::Shown);
            sink.inline(chunk.source(), &Label { media_type: package.content_type(&name), ..Label::named(name) })
        })
    }

    /// `w:ffData`. A text field has a result, and the others have only this.
    pub(super) fn form_field(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let (depth, mut choices, mut chosen) = (xml.depth(), Vec::new(), None);
        while let Some(element) = xml.descendant(depth)? {
            let number = || element.number(b"val").unwrap_or(usize::from(is_on(&element)));
            match element.name {
                b"checkBox" => choices = vec!["☐".to_owned(), "☒".to_owned()],
                b"listEntry" if choices.len() < MAX_CHOICES => {
                    choices.extend(element.attribute(b"val").map(Into::into))
                }
                b"checked" | b"result" => chosen = Some(number()),
                b"default" => chosen = chosen.or(Some(number())),
                _ => {}
            }
        }
        let deleted = self.is_deleted();
        choices.get(chosen.unwrap_or(0)).map_or(Ok(()), |value| self.flow.form_value(value, &self.run, deleted))
    }

    /// Word 2003's `w:docOleData`: a compound file with a stream for each object, which is a length and then another
    /// compound file, compressed.
    pub(super) fn ole_data(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let (context, depth) = (self.context, xml.depth());
        if !self.flow.sink().wants_text() || xml.child(depth)?.is_none() {
            return Ok(());
        }
        self.flow.other_content();
        self.flow.sink().attempt("the embedded objects", |sink| {
            let mut container = context.spool();
            sieva_opc::decode_base64(xml, &mut container)?;
            let file = CompoundFile::open(container.source())?;
            file.root().children().filter(|entry| entry.is_stream()).try_for_each(|entry| {
                let (stream, mut object) = (entry.open()?, context.spool());
                object.fill(context.metered(ZlibDecoder::new(stream.source().skip(4).reader())))?;
                sieva_ole::embed_file(object.source(), &entry.name(), sink)
            })
        })
    }
}
