//! The parts that a filter has not visited. Nothing in a package goes unread and unreported.

use foldhash::HashSet;
use sieva_core::{Holds, Label, Picture, Result, Sink, Visibility, WarningKind};

use crate::package::{key_of, percent_decoded};
use crate::{Package, give_stored_xml};

/// The names, without number and extension, of the parts whose text a document shows.
const SHOWN_PARTS: [&str; 12] = [
    "threadedcomment",
    "header",
    "footer",
    "footnotes",
    "endnotes",
    "comments",
    "comment",
    "slide",
    "notesslide",
    "sheet",
    "chart",
    "page",
];
/// Parts that say how things look, with no words of a user's.
const LOOKS: [&str; 12] = [
    "theme",
    "themeoverride",
    "fonttable",
    "styleswitheffects",
    "tablestyles",
    "viewprops",
    "calcchain",
    "style",
    "colors",
    "quickstyle",
    "layout",
    "[content_types]",
];
const PICTURES: [&str; 14] =
    ["png", "jpg", "jpeg", "jfif", "gif", "bmp", "tif", "tiff", "emf", "wmf", "emz", "wmz", "webp", "pict"];

/// What a part is, by its name.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Relationships,
    Macros,
    Signature,
    Picture,
    /// XML, and whether a document shows the text of such a part.
    Xml {
        is_shown: bool,
    },
    /// Data of Office's own, in which only strings can be told.
    Settings,
    /// An embedded document, or any other file.
    File {
        is_shown: bool,
    },
    /// Fonts, looks, and other copies of what is read elsewhere.
    Wordless,
}

impl Kind {
    /// `name` is in lower case.
    fn of(name: &str) -> Self {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let stem = stem.trim_end_matches(|last: char| last.is_ascii_digit());
        match (stem, extension) {
            (_, "rels") => Self::Relationships,
            _ if folder.ends_with("_xmlsignatures") || stem.starts_with("vbaprojectsignature") => Self::Signature,
            (_, "bin") if stem.contains("vbaproject") => Self::Macros,
            ("thumbnail", _) | (_, "odttf" | "fntdata" | "ttf" | "wdp" | "piece") => Self::Wordless,
            _ if file.is_empty() || folder.starts_with("[trash]") => Self::Wordless,
            (_, "xml") if LOOKS.contains(&stem) => Self::Wordless,
            (_, "xml" | "vml" | "psmdcp") => {
                Self::Xml { is_shown: SHOWN_PARTS.contains(&stem) && !folder.contains("glossary") }
            }
            _ if PICTURES.contains(&extension) => Self::Picture,
            _ if folder.ends_with("embeddings") => Self::File { is_shown: true },
            (_, "bin") if SHOWN_PARTS.contains(&stem) => Self::File { is_shown: true },
            (_, "bin") => Self::Settings,
            _ => Self::File { is_shown: false },
        }
    }
}

impl Package<'_> {
    /// Accounts for the rest of an Office package, and [reports damage](Self::report_damage). A filter calls this last.
    ///
    /// It notes macros, signatures, pictures and external links. If stored text is wanted, it gives that of every part
    /// that was not [read](Self::mark_read). If not, it warns of parts with text that no relationship leads to.
    pub fn conclude(&self, sink: &mut Sink<'_>) -> Result<()> {
        if sink.wants_text() {
            sink.attempt("the list of parts", |sink| self.give_leftovers(sink))?;
        }
        if self.has_external_links.get() {
            sink.holds(Holds::EXTERNAL_LINKS);
        }
        self.report_damage(sink);
        Ok(())
    }

    fn give_leftovers(&self, sink: &mut Sink<'_>) -> Result<()> {
        let wants_stored = sink.wants_visibility(Visibility::Stored);
        let mut maybe_lost = Vec::new();
        for name in self.names(|name| !self.was_read(name))? {
            let lower = name.to_ascii_lowercase();
            let kind = Kind::of(&lower);
            match kind {
                Kind::Macros => sink.holds(Holds::MACROS),
                Kind::Signature => sink.holds(Holds::SIGNATURES),
                Kind::Picture => sink.holds(Holds::PICTURES),
                Kind::File { .. } => sink.holds(Holds::EMBEDDED_DOCUMENTS),
                // An attached template, the source of a mail merge, and a linked workbook.
                Kind::Relationships if lower.contains("settings") || lower.contains("external") => {
                    self.part(source_of(&name))?;
                }
                _ if lower.ends_with("/connections.xml") => sink.holds(Holds::EXTERNAL_LINKS),
                _ => {}
            }
            if wants_stored {
                sink.attempt(&name, |sink| self.give_leftover(&name, kind, sink))?;
            } else if matches!(kind, Kind::Xml { is_shown: true } | Kind::File { is_shown: true }) {
                maybe_lost.push(name);
            }
        }
        if !maybe_lost.is_empty() {
            let reached = self.all_targets()?;
            for name in maybe_lost.iter().filter(|name| !reached.contains(&key_of(name))) {
                sink.warn(WarningKind::Unsupported, format_args!("{name} was not read: no relationship leads to it"));
            }
        }
        Ok(())
    }

    fn give_leftover(&self, name: &str, kind: Kind, sink: &mut Sink<'_>) -> Result<()> {
        sink.paragraph();
        sink.set_visibility(Visibility::Stored);
        match kind {
            Kind::Wordless => Ok(()),
            Kind::Signature if !name.ends_with(".xml") => Ok(()),
            Kind::Relationships | Kind::Signature | Kind::Xml { .. } => {
                give_stored_xml(&mut self.xml_with(name, &[])?, sink)
            }
            Kind::Macros => sieva_ole::give_macro_file(self.spool(name)?.source(), sink),
            Kind::Settings => {
                let bytes = self.spool(name)?;
                if let Ok(file) = sieva_ole::CompoundFile::open(bytes.source()) {
                    sieva_ole::give_macros(file.root(), sink)?;
                }
                sieva_ole::give_strings(bytes.source(), sink)
            }
            Kind::Picture => sink.picture(Picture::default(), |bytes| bytes.fill(self.read(name)?)),
            Kind::File { .. } => {
                sink.embed_stream(Label::named(name.rsplit('/').next().unwrap_or(name)), || self.read(name))
            }
        }
    }

    /// The keys of all the parts that some relationship leads to.
    fn all_targets(&self) -> Result<HashSet<u64>> {
        let mut targets = HashSet::default();
        for name in self.names(|name| name.ends_with(".rels"))? {
            let source = source_of(&name);
            if !source.is_empty() && !self.has(&source) {
                continue;
            }
            let part = self.part(source)?;
            for relationship in part.relationships().filter(|relationship| !relationship.is_external) {
                let target = part.resolve(relationship.target);
                targets.extend([key_of(&target), key_of(&percent_decoded(&target))]);
            }
        }
        Ok(targets)
    }
}

/// The name of the part that a part of relationships belongs to.
fn source_of(relationships: &str) -> String {
    relationships.replacen("_rels/", "", 1).trim_end_matches(".rels").into()
}
