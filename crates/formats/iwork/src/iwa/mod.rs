//! iWork from 2013 on: a graph of objects, which is walked from the document through slides, sheets and shapes.
//!
//! The names of messages and the numbers of their fields are those of the schemas inside Apple's programs.

mod message;
mod store;
mod table;
mod text;

use std::collections::HashSet;

use sieva_core::{Block, Error, Result, Role, Section, Sink, Visibility, keys};
use sieva_zip::Archive;

use self::message::Message;
use self::store::Store;
use crate::{KEYNOTE, NUMBERS, PAGES};

const DOCUMENT: u64 = 1;
const DEEPEST: usize = 40;
/// The field in which the messages of charts have their own fields.
const EXTENSION: u64 = 10_000;

const PAGES_DOCUMENT: u32 = 10_000;
const STORAGES: [u32; 2] = [2001, 2005];
const STICKY_NOTE: u32 = 2014;
const COMMENT: u32 = 3056;
const CHART: u32 = 5021;
const TABLE: u32 = 6001;
/// Those that only lead to text: placeholders, notes, captions, attachments, footnotes, shapes, comments, pictures, groups,
/// the frames of tables, and Pages' floating shapes, sections and page masters.
const HOLDERS: [u32; 15] = [7, 15, 633, 2003, 2008, 2011, 2013, 2014, 3005, 3008, 6000, 6007, 10_010, 10_011, 10_143];

pub(crate) fn read(archive: &Archive<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let (mut store, mut has_slides) = (Store::new(sink.context()), false);
    archive.for_each(|entry| {
        // The history of shared editing has another form, and no text of its own.
        if entry.name.ends_with(".iwa") && !entry.name.contains("OperationStorage") && !entry.name.contains("/._") {
            has_slides |= entry.name.contains("Index/Slide") || entry.name.contains("Index/MasterSlide");
            sink.attempt(&entry.name, |_| store.add(archive.read(entry)?))?;
        }
        Ok(())
    })?;
    if store.kind_of(DOCUMENT) == 0 {
        return Err(Error::wrong_format("the archive holds no document of iWork's"));
    }
    let mut walk = Walk { store: &store, visited: HashSet::new(), depth: 0 };
    if store.kind_of(DOCUMENT) == PAGES_DOCUMENT {
        sink.set_media_type(PAGES);
        // TP.DocumentArchive: the body, and the floating shapes.
        let document = store.get(DOCUMENT)?;
        document
            .message()
            .references(4)
            .chain(document.message().references(3))
            .try_for_each(|id| walk.visit(id, sink))?;
    } else if has_slides {
        sink.set_media_type(KEYNOTE);
        walk.show(sink)?;
    } else {
        sink.set_media_type(NUMBERS);
        walk.sheets(sink)?;
    }
    // No text is lost to a holder that we do not know. In a show, what is left belongs to the masters.
    sink.set_section(Section::None);
    sink.set_visibility(if has_slides { Visibility::Stored } else { Visibility::Shown });
    let is_content = |id: &u64| matches!(store.kind_of(*id), COMMENT | CHART | TABLE);
    let is_storage = |id: &u64| STORAGES.contains(&store.kind_of(*id));
    store.ids().filter(is_content).chain(store.ids().filter(is_storage)).try_for_each(|id| walk.visit(id, sink))
}

struct Walk<'s> {
    store: &'s Store<'s>,
    visited: HashSet<u64>,
    depth: usize,
}

impl Walk<'_> {
    /// Writes the text in an object and in those that it holds, unless that has been done.
    fn visit(&mut self, id: u64, sink: &mut Sink<'_>) -> Result<()> {
        let kind = self.store.kind_of(id);
        let has_text = HOLDERS.contains(&kind) || STORAGES.contains(&kind) || matches!(kind, COMMENT | CHART | TABLE);
        if !has_text || !sink.wants_text() || self.depth >= DEEPEST || !self.visited.insert(id) {
            return Ok(());
        }
        let object = self.store.get(id)?;
        // A sticky note has its words twice: as a comment, and as the text of a shape.
        if kind == STICKY_NOTE && object.references.iter().any(|&held| self.store.kind_of(held) == COMMENT) {
            self.visited.extend(object.references.iter().filter(|&&held| STORAGES.contains(&self.store.kind_of(held))));
        }
        self.depth += 1;
        let read = sink.attempt("an object", |sink| match object.kind {
            COMMENT => sink.paragraph_as(Role::Comment, &object.message().get(1).text()),
            CHART => self.chart_titles(object.message(), sink).and_then(|()| table::chart(object.message(), sink)),
            TABLE => self.table(object.message(), sink),
            _ if STORAGES.contains(&kind) => self.storage(object.message(), sink),
            _ => Ok(()),
        });
        let read = read.and_then(|()| object.references.iter().try_for_each(|&held| self.visit(held, sink)));
        self.depth -= 1;
        read
    }

    /// TSCH.ChartArchive refers to the settings of the chart, of its axes of categories and of those of values.
    fn chart_titles(&self, drawable: Message<'_>, sink: &mut Sink<'_>) -> Result<()> {
        /// The field of each reference, and in its settings those of the switch that shows a title and of the title.
        const TITLES: [[u64; 3]; 3] = [[10, 21, 23], [16, 13, 15], [14, 14, 16]];
        for [reference, switch, title] in TITLES {
            for id in drawable.get(EXTENSION).references(reference) {
                let object = self.store.get(id)?;
                let settings = object.message().get(EXTENSION);
                // One that is switched off is mostly the program's prompt.
                match settings.number(switch) {
                    Some(1) => sink.paragraph_as(Role::Body, &settings.get(title).text())?,
                    _ => sink.stored(&settings.get(title).text())?,
                }
            }
        }
        Ok(())
    }

    /// KN.ShowArchive has a tree of nodes, each with a slide.
    fn show(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let show = self.store.get(self.store.get(DOCUMENT)?.message().reference(2))?;
        let tree = show.message().get(3);
        let (mut waiting, mut count) = (Vec::from_iter(tree.references(1).chain(tree.references(2))), 0u32);
        waiting.reverse();
        while let Some(id) = waiting.pop() {
            if !self.visited.insert(id) {
                continue;
            }
            let node = self.store.get(id)?;
            waiting.extend(Vec::from_iter(node.message().references(1)).into_iter().rev());
            let Some(slide) = node.message().reference(2) else { continue };
            count += 1;
            sink.set_section(Section::Slide(count));
            sink.set_visibility(Visibility::hidden_if(node.message().number(4) == Some(1)));
            sink.attempt(format_args!("slide {count}"), |sink| self.slide(slide, sink))?;
        }
        sink.property(keys::SLIDE_COUNT, i64::from(count));
        Ok(())
    }

    /// KN.SlideArchive: its title, its body, its shapes and its notes.
    fn slide(&mut self, id: u64, sink: &mut Sink<'_>) -> Result<()> {
        let slide = self.store.get(id)?;
        let (slide, notes) = (slide.message(), slide.message().reference(27));
        sink.set_role(Role::Heading(1));
        slide.references(5).try_for_each(|title| self.visit(title, sink))?;
        sink.set_role(Role::Body);
        slide.references(6).chain(slide.references(7)).try_for_each(|shape| self.visit(shape, sink))?;
        notes.map_or(Ok(()), |notes| sink.within(Block::SpeakerNotes, |sink| self.visit(notes, sink)))
    }

    /// TN.SheetArchive has a name, and the tables and shapes on it.
    fn sheets(&mut self, sink: &mut Sink<'_>) -> Result<()> {
        let document = self.store.get(DOCUMENT)?;
        sink.property(keys::SHEET_COUNT, document.message().references(1).count() as i64);
        for id in document.message().references(1) {
            let sheet = self.store.get(id)?;
            let name = sheet.message().get(1).text();
            sink.set_section(Section::Sheet(name.clone()));
            sink.paragraph_as(Role::Heading(1), &name)?;
            sheet.message().references(2).try_for_each(|shape| self.visit(shape, sink))?;
        }
        Ok(())
    }
}
