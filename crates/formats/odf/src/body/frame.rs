//! What frames hold: pictures, formulas, charts and embedded documents. OpenDocument 1.3 part 3, 10.4.

use sieva_core::{Bounds, Error, Gap, Label, Marks, Picture, Result, Role, Sink, Visibility, WarningKind};
use sieva_flow::formula::Builder;
use sieva_flow::{Action, Object, share_of};
use sieva_xml::{Element, Event, Reader};

use super::{Ending, Step, Walk};
use crate::names::OFFICE;
use crate::output::{Look, Route};

/// How deeply charts and formulas may hold others.
const MAX_FOLDERS: usize = 4;
const MAX_DESCRIPTION: usize = 16 << 10;

/// A frame that is open. Its picture is given at its end, since the description comes last.
#[derive(Default)]
pub(super) struct Frame {
    picture: Picture,
    /// The key of its first picture. Any others are the same in other formats.
    key: Option<String>,
    /// Whether it holds an object or a table, which a picture then only stands for.
    pub(super) has_content: bool,
}

/// The path in the package that a reference stands for, unless it leads outside.
fn inner_path(target: &str) -> Option<&str> {
    let name = target.trim_start_matches('#').trim_start_matches("./").trim_end_matches('/');
    (!name.is_empty() && !name.contains(':') && !name.starts_with(['.', '/'])).then_some(name)
}

impl Walk<'_, '_, '_> {
    pub(super) fn begin_frame(&mut self, size: Option<[f32; 2]>, bounds: Option<Bounds>, is_on_page: bool) {
        let page_share = is_on_page.then(|| bounds.and_then(|bounds| share_of(bounds, self.page.size)).unwrap_or(0.0));
        self.frames
            .push(Frame { picture: Picture { size, bounds, page_share, ..Picture::default() }, ..Frame::default() });
        self.enter(Ending::Frame);
    }

    pub(super) fn begin_image(&mut self, element: &Element<'_>) {
        // OpenOffice.org 1 has no frame around a picture.
        if self.frames.is_empty() || !self.state.in_shape || self.state.in_paragraph {
            self.begin_frame(None, None, false);
            self.state.in_paragraph = false;
        }
        let Some(frame) = self.frames.last_mut() else { return };
        let target = element.attribute(b"href").unwrap_or_default();
        let path = self.package.and(inner_path(&target)).map(|name| format!("{}{name}", self.folder));
        if let Some((package, path)) = self.package.zip(path.as_ref()) {
            package.mark_read(path);
        }
        if frame.key.is_none() {
            frame.picture.address = (path.is_none() && !target.is_empty()).then(|| target.into());
            frame.key = Some(path.unwrap_or_default());
        }
    }

    /// `office:binary-data`: the bytes of a picture in a flat document.
    pub(super) fn binary_picture(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let depth = xml.depth();
        let key = self.frames.last_mut().filter(|frame| !frame.has_content).and_then(|frame| frame.key.as_mut());
        if let Some(key) = key.filter(|key| key.is_empty() && sink.wants_picture_bytes()) {
            let kept = self.output.objects.keep(&mut |bytes| sieva_opc::decode_base64(xml, bytes));
            *key = sink.recover("a picture", kept)?.unwrap_or_default();
        }
        xml.leave(depth)
    }

    pub(super) fn end_frame(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let Some(Frame { picture, key: Some(key), has_content: false }) = self.frames.pop() else { return Ok(()) };
        let mut look = Look { marks: Marks::empty(), ..self.state.look };
        // The pictures of a master slide are decoration.
        if look.route == Route::Master && look.role.is_main_flow() {
            look.visibility = Visibility::Stored;
        }
        self.output.content(Action::picture(picture), &key, &look, sink)
    }

    /// `svg:title` or `svg:desc`: what stands for a picture, a shape or a table where that cannot be seen.
    pub(super) fn description(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let text = xml.element_text()?.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        if !text.is_empty()
            && let Some(frame) = self.frames.last_mut()
        {
            frame.picture.description = text[..text.floor_char_boundary(MAX_DESCRIPTION)].into();
        }
        self.describe(&text, sink)
    }

    /// Gives chunks a hidden paragraph beside the text.
    pub(super) fn describe(&mut self, text: &str, sink: &mut Sink<'_>) -> Result<()> {
        let mut look = Look { role: Role::Body, purpose: None, ..self.state.look };
        if look.route != Route::Master {
            look.route = Route::Aside;
        }
        if text.is_empty() {
            return Ok(());
        }
        self.output.content(Action::Restated(look.visibility.max(Visibility::Hidden)), text, &look, sink)
    }

    /// Reads the element of MathML that has just started.
    pub(super) fn formula(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let mut builder = Builder::mathml();
        let start = |element: &Element<'_>, builder: &mut Builder| {
            builder.start(&String::from_utf8_lossy(element.name));
            // LibreOffice calls every formula a block, wherever it stands.
            for attribute in element.attributes().filter(|attribute| attribute.name != b"display") {
                builder.attribute(&String::from_utf8_lossy(attribute.name), &attribute.value());
            }
        };
        start(&xml.element(), &mut builder);
        while builder.depth() > 0 {
            match xml.next()? {
                Event::Start(element) if element.name.starts_with(b"annotation") => self.pass_over(xml)?,
                Event::Start(element) => start(&element, &mut builder),
                Event::Text(text) => builder.text(text),
                Event::End(_) => builder.end(),
                Event::Eof => break,
            }
        }
        let Some(formula) = sink.recover("a formula", builder.finish())? else { return Ok(()) };
        self.gap(Gap::Word, sink)?;
        self.output.content(
            Action::Formula(Box::new(formula)),
            "",
            &Look { marks: Marks::empty(), ..self.state.look },
            sink,
        )?;
        self.paragraph_has_text = true;
        self.gap(Gap::Word, sink)
    }

    pub(super) fn begin_object(&mut self, element: &Element<'_>, sink: &mut Sink<'_>) -> Result<Step> {
        if let Some(frame) = self.frames.last_mut() {
            frame.has_content = true;
        }
        match element.attribute(b"href") {
            Some(target) => {
                let read = self.object(&target, sink);
                sink.recover(&target, read)?;
            }
            None if element.name == b"object-ole" => return Ok(Step::BinaryObject),
            None => {}
        }
        Ok(Step::Enter)
    }

    /// Charts and formulas are read as part of this document, and other objects as documents of their own.
    fn object(&mut self, target: &str, sink: &mut Sink<'_>) -> Result<()> {
        let Some((package, name)) = self.package.zip(inner_path(target)) else {
            sink.linked_object(target);
            return Ok(());
        };
        let path = format!("{}{name}", self.folder);
        let folder = format!("{path}/");
        let media_type = package.media_type(&folder);
        let is_part =
            media_type.is_empty() || ["chart", "formula", "math"].iter().any(|kind| media_type.contains(kind));
        if !package.has(&path) && !package.has_sound_manifest() {
            sink.warn(WarningKind::Damaged, format_args!("the manifest is damaged, so the kind of {name} is unknown"));
        }
        if package.has(&path) || !is_part {
            package.mark_read(&path);
            let look = Look { purpose: None, ..self.state.look };
            self.output.content(Action::Object(Object::Embedded), &path, &look, sink)
        } else if folder.matches('/').count() > MAX_FOLDERS {
            Err(Error::damaged("objects are nested in each other without end"))
        } else {
            let mut inner = Walk { folder, state: self.state, ..Walk::new(self.package, self.output, sink) };
            inner.state.in_table = false;
            inner.read_parts(sink)
        }
    }

    /// Embeds the OLE object that a flat document holds in Base64.
    pub(super) fn binary_object(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.objects = self.objects.saturating_add(1);
        let (name, depth) = (format!("Object {}", self.objects), xml.depth());
        if xml.find(depth, OFFICE, b"binary-data")?.is_none() {
            return Ok(());
        }
        if !sink.wants_embedded() {
            return sink.embed_with(Label::named(name), |_, _| Ok(())).and_then(|()| xml.leave(depth));
        }
        let mut spool = sink.context().spool();
        let decoded = sieva_opc::decode_base64(xml, &mut spool);
        sink.recover(&name, decoded)?;
        sink.attempt(&name, |sink| sieva_ole::embed_file(spool.source(), &name, sink))?;
        xml.leave(depth)
    }
}
