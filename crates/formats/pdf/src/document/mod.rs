//! The document as a whole (7.7, clauses 12 and 14): properties, then pages, then what belongs to no page.

mod annotations;
mod attachments;
mod fields;
mod layers;
mod outline;
mod pages;
mod properties;
mod structure;
mod tree;
mod xfa;

use sieva_core::{Error, Locale, Result, Section, Sink, WarningKind, keys};

use self::attachments::Attachments;
use self::fields::Fields;
pub use self::layers::Layers;
use self::pages::{Page, Pages};
pub use self::structure::Structure;
use crate::content::Interpreter;
use crate::syntax::File;

/// What the parts of one document share while it is read.
struct Reader<'a> {
    interpreter: Interpreter<'a>,
    fields: Fields,
    attachments: Attachments,
}

pub fn read<'a>(file: &'a File<'a>, sink: &mut Sink<'_>) -> Result<()> {
    let catalog = file.catalog();
    sink.set_locale(Locale::from_tag(&catalog.get("Lang").text().unwrap_or_default()));
    if sink.wants_properties() {
        sink.property(keys::LANGUAGE, sink.locale().tag().unwrap_or_default().to_owned());
        properties::read(&catalog, sink)?;
    }
    if !sink.wants_text() {
        return file.check();
    }
    let interpreter = Interpreter::new(&catalog, sink.locale());
    let mut reader = Reader { interpreter, fields: Fields::default(), attachments: Attachments::default() };
    let (mut pages, mut count) = (Pages::new(&catalog), 0);
    for page in pages.by_ref() {
        count += 1;
        sink.set_section(Section::Page(count));
        sink.attempt("the page", |sink| reader.page(&page?, sink))?;
        file.check()?;
    }
    sink.set_section(Section::None);
    sink.property(keys::PAGE_COUNT, count);
    if pages.has_loop {
        sink.warn(WarningKind::Damaged, "the page tree holds itself");
    }
    sink.attempt("form fields", |sink| reader.fields.write_remaining(&catalog, sink))?;
    sink.attempt("the XFA form", |sink| xfa::write(&catalog, &reader.fields, sink))?;
    sink.attempt("bookmarks", |sink| outline::write(&catalog, sink))?;
    reader.attachments.embed_all(&catalog, sink)?;
    file.check()?;
    if count == 0 && catalog.get("Pages").get("Count").int() != Some(0) {
        return Err(Error::damaged("no page could be found"));
    } else if file.is_cut_short() {
        sink.warn(WarningKind::Damaged, "the file is cut short");
    } else if file.has_losses() {
        sink.warn(WarningKind::Damaged, "some objects are missing or corrupt");
    } else if file.is_repaired() {
        sink.warn(WarningKind::Repaired, "the cross-references are wrong, so objects were found by searching");
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn page(&mut self, page: &Page<'a>, sink: &mut Sink<'_>) -> Result<()> {
        self.interpreter.page(&page.dict, &page.resources, page.area, sink)?;
        self.annotations(&page.dict, sink)?;
        page.dict.get("AF").items().try_for_each(|file| self.attachments.embed(&file, "", sink))
    }
}
