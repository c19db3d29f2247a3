//! What XLSX and XLSB share: the parts of a workbook and how they lead to each other. ECMA-376 part 1, 12.

use std::collections::BTreeSet;

use sieva_core::{Cell, Error, Input, Result, Sink};
use sieva_opc::{Package, Part};

use crate::sheet::{Sheet, Workbook};
use crate::strings::SharedStrings;
use crate::styles::Styles;
use crate::xlsx::cell_named;

/// A bound on the memory that the list of sheets takes.
pub(crate) const MAX_SHEETS: usize = 1 << 17;

/// A sheet as the workbook lists it.
pub(crate) struct ListedSheet {
    pub(crate) name: String,
    pub(crate) relationship: String,
    pub(crate) hidden: bool,
}

/// Takes a comment and its cell.
pub(crate) type TakeComment<'t> = &'t mut dyn FnMut(Option<Cell>, &str) -> Result<()>;

/// How the parts are written: as XML or as binary records.
pub(crate) trait Syntax {
    /// The extension of the parts.
    const EXTENSION: &str;

    fn read_workbook(part: &Part<'_>, sheets: &mut Vec<ListedSheet>, styles: &mut Styles) -> Result<()>;
    fn read_styles(package: &Package<'_>, name: &str, styles: &mut Styles) -> Result<()>;
    fn read_strings(package: &Package<'_>, name: &str, strings: &mut SharedStrings<'_>) -> Result<()>;
    fn read_cells(part: &Part<'_>, sheet: &mut Sheet, book: &mut Workbook<'_>, sink: &mut Sink<'_>) -> Result<()>;
    fn read_comments(package: &Package<'_>, name: &str, take: TakeComment<'_>) -> Result<()>;
}

/// Reads a workbook. `media_type` gives the exact type for the name of the main part, if it knows one.
pub(crate) fn extract<S: Syntax>(
    input: &Input<'_>,
    media_type: fn(&Package<'_>, &str) -> Option<&'static str>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let package = Package::open(input)?;
    let usual = |name: &str| format!("xl/{name}.{}", S::EXTENSION);
    let main = package.main_part(&usual("workbook")).or_else(|_| package.part(usual("workbook")))?;
    if let Some(exact) = media_type(&package, main.name()).filter(|&exact| exact != input.media_type) {
        sink.set_media_type(exact);
    }
    package.give_properties(sink)?;
    if !sink.wants_text() {
        return Ok(());
    }

    let find = |kind| main.targets(kind).chain([usual(kind)]).find(|name| package.has(name));
    let read_styles =
        |styles: &mut Styles| find("styles").map_or(Ok(()), |name| S::read_styles(&package, &name, styles));
    let (mut book, mut listed) = (Workbook::new(input.context), Vec::new());
    book.unread_styles = Some(&read_styles);
    let read = S::read_workbook(&main, &mut listed, &mut book.styles);
    let mut all_found = sink.recover(main.name(), read)?.is_some();
    if let Some(name) = find("sharedStrings") {
        let read = S::read_strings(&package, &name, &mut book.strings);
        sink.recover(name, read)?;
    }

    let mut done = BTreeSet::new();
    for ListedSheet { name, relationship, hidden } in listed {
        // A module of macros has a name and no part.
        let Some(target) = main.target(&relationship).filter(|target| package.has(target)) else {
            if !relationship.is_empty() {
                all_found = false;
                sink.recover::<()>(format_args!("sheet {name}"), Err(Error::damaged("its part cannot be found")))?;
            }
            continue;
        };
        if done.insert(target.to_ascii_lowercase()) {
            read_sheet::<S>(&package.part(target)?, &name, hidden, &mut book, sink)?;
        }
    }
    if !all_found || done.is_empty() {
        let is_unread = |name: &str| {
            let name = name.to_ascii_lowercase();
            name.starts_with("xl/worksheets/") && name.ends_with(S::EXTENSION) && !done.contains(&name)
        };
        for name in package.names(is_unread)? {
            let stem = name.rsplit(['/', '.']).nth(1).unwrap_or_default();
            read_sheet::<S>(&package.part(&*name)?, stem, false, &mut book, sink)?;
        }
    }
    main.embed_all(sink)?;
    package.report_damage(sink);
    if all_found || sink.has_content() { Ok(()) } else { Err(Error::damaged("no sheet can be read")) }
}

fn read_sheet<S: Syntax>(
    part: &Part<'_>,
    name: &str,
    hidden: bool,
    book: &mut Workbook<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let package = part.package();
    let mut sheet = Sheet::begin(name, hidden, sink)?;
    let read = S::read_cells(part, &mut sheet, book, sink);
    sheet.leave_cells(sink);
    sink.recover(format_args!("sheet {name}"), read)?;

    // For older programs, Excel repeats each thread as a plain comment on the same cell.
    let mut threads = BTreeSet::new();
    for name in part.targets("threadedComment") {
        sink.attempt(&name, |sink| {
            let mut xml = package.xml(&name)?;
            let mut at = None;
            while let Some(element) = xml.descendant(0)? {
                if element.name == b"threadedComment" {
                    at = element.raw(b"ref").and_then(cell_named);
                    threads.extend(at);
                } else if element.name == b"text" {
                    sheet.comment(at, xml.element_text()?, sink)?;
                }
            }
            Ok(())
        })?;
    }
    for name in part.targets("comments") {
        sink.attempt(&name, |sink| {
            S::read_comments(package, &name, &mut |at, text| match at {
                Some(at) if threads.contains(&at) => Ok(()),
                _ => sheet.comment(at, text, sink),
            })
        })?;
    }
    for name in part.targets("drawing") {
        sink.attempt(&name, |sink| sieva_drawing::read_part(&package.part(&*name)?, sink))?;
    }
    for name in part.targets("vmlDrawing") {
        sink.attempt(&name, |sink| sieva_drawing::read_vml_part(&package.part(&*name)?, sink))?;
    }
    part.embed_all(sink)?;
    sheet.end(sink)
}
