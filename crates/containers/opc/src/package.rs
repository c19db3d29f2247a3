//! Finding and opening parts.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hasher};
use std::io::Read;
use std::sync::LazyLock;

use foldhash::HashSet;
use foldhash::quality::RandomState;
use sieva_core::{Context, Error, Format, Input, Result, Signature, Sink, Spool, WarningKind};
use sieva_xml::{Namespaces, Reader};
use sieva_zip::{Archive, Entry};

use crate::flat::Flat;
use crate::pieces::Pieces;
use crate::{Part, content_types, ns};

/// Few packages have more parts that are read.
const USUAL_PARTS: usize = 56;

/// An open package. Part names have no leading slash, and match in any letter case.
pub struct Package<'a> {
    store: Store<'a>,
    context: &'a Context<'a>,
    root_relationships: crate::part::Relationships,
    /// The first failure in reading the package's structure.
    pub(crate) damage: RefCell<Option<Error>>,
    pub(crate) embedded: RefCell<HashSet<String>>,
    /// The [keys](key_of) of the parts that have been read.
    visited: RefCell<HashSet<u64>>,
    /// The changes to them, while a helper reads a range.
    pub(crate) journal: RefCell<Option<Vec<(u64, bool)>>>,
    pub(crate) has_external_links: Cell<bool>,
}

enum Store<'a> {
    Zip(Archive<'a>),
    Flat(Flat<'a>),
}

impl<'a> Package<'a> {
    /// Opens a ZIP package, or a flat one.
    pub fn open(input: &Input<'a>) -> Result<Self> {
        let head = input.source.bytes(0, 1024)?;
        let store = match sieva_xml::root_of(&head) {
            Some(root) if root.name == "package" => Store::Flat(Flat::read(input)?),
            _ => Store::Zip(Archive::open(input.source, input.context)?),
        };
        let mut package = Self {
            store,
            context: input.context,
            root_relationships: Default::default(),
            damage: RefCell::default(),
            embedded: RefCell::default(),
            visited: HashSet::with_capacity_and_hasher(USUAL_PARTS, Default::default()).into(),
            journal: RefCell::default(),
            has_external_links: Cell::new(false),
        };
        package.root_relationships = crate::part::Relationships::read(&package, "")?;
        Ok(package)
    }

    /// The limits and scratch space.
    pub fn context(&self) -> &'a Context<'a> {
        self.context
    }

    /// The archive, unless the package is flat.
    pub fn archive(&self) -> Option<&Archive<'a>> {
        if let Store::Zip(archive) = &self.store { Some(archive) } else { None }
    }

    /// Whether there is a part of this name.
    pub fn has(&self, name: &str) -> bool {
        match &self.store {
            Store::Zip(archive) => find(archive, name).is_some() || Pieces::open(archive, name).is_some(),
            Store::Flat(flat) => flat.find(name).is_some(),
        }
    }

    /// The names of the parts for which `wanted` holds, with shorter names first so that `2` precedes `10`. For
    /// recovery: relationships are the way to find parts.
    pub fn names(&self, wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
        let mut names = Vec::new();
        match &self.store {
            Store::Zip(archive) => archive.for_each(|entry| {
                names.extend(wanted(&entry.name).then(|| entry.name.clone()));
                Ok(())
            })?,
            Store::Flat(flat) => names.extend(flat.names().filter(|name| wanted(name)).map(String::from)),
        }
        names.sort_by(|one, other| (one.len(), one).cmp(&(other.len(), other)));
        Ok(names)
    }

    /// The bytes of a part.
    pub fn read(&self, name: &str) -> Result<Box<dyn Read + '_>> {
        self.read_if_present(name)?.ok_or_else(|| Error::damaged("the part is missing"))
    }

    /// Says that a part is accounted for, so that [`conclude`](Self::conclude) passes over it. Reading one does that.
    pub fn mark_read(&self, name: &str) {
        self.mark(key_of(name), true);
        if name.contains(['%', ' ']) {
            self.mark(key_of(&percent_decoded(name)), true);
            self.mark(key_of(&name.replace(' ', "%20")), true);
        }
    }

    /// Leaves a part of which only some was read to [`conclude`](Self::conclude), which gives all of it as stored text.
    pub fn mark_unread(&self, name: &str) {
        self.mark(key_of(name), false);
    }

    pub(crate) fn mark(&self, key: u64, is_read: bool) {
        if is_read {
            self.visited.borrow_mut().insert(key);
        } else {
            self.visited.borrow_mut().remove(&key);
        }
        if let Some(journal) = &mut *self.journal.borrow_mut() {
            journal.push((key, is_read));
        }
    }

    /// Whether a part has been opened or [marked](Self::mark_read).
    pub fn was_read(&self, name: &str) -> bool {
        self.visited.borrow().contains(&key_of(name))
    }

    pub(crate) fn read_if_present(&self, name: &str) -> Result<Option<Box<dyn Read + '_>>> {
        self.mark_read(name);
        Ok(match &self.store {
            Store::Zip(archive) => match find(archive, name) {
                Some(entry) => Some(Box::new(archive.read(&entry)?)),
                None => Pieces::open(archive, name).map(|pieces| Box::new(pieces) as _),
            },
            Store::Flat(flat) => flat.find(name).map(|part| Box::new(self.context.metered(part.0.reader())) as _),
        })
    }

    /// The bytes of a part, for a reader that must seek.
    pub fn spool(&self, name: &str) -> Result<Spool<'a>> {
        let mut spool = self.context.spool();
        spool.fill(self.read(name)?)?;
        Ok(spool)
    }

    /// Scans a part, with the [namespaces of OOXML](ns::OOXML).
    pub fn xml(&self, name: &str) -> Result<Reader<'_>> {
        self.xml_with(name, ns::OOXML)
    }

    /// Scans a part, with other namespaces.
    pub fn xml_with<'r>(&'r self, name: &str, namespaces: Namespaces<'r>) -> Result<Reader<'r>> {
        Ok(Reader::new(self.read(name)?, namespaces))
    }

    /// A part with its relationships. Whether it exists shows when it is read.
    pub fn part(&self, name: impl Into<String>) -> Result<Part<'_>> {
        Part::new(self, name.into())
    }

    /// The package itself, as the source of the relationships in `_rels/.rels`.
    pub fn root(&self) -> Part<'_> {
        Part::root(self, &self.root_relationships)
    }

    /// The main part of an Office document, or the one of its `usual` name if no relationship leads to one.
    pub fn main_part(&self, usual: &str) -> Result<Part<'_>> {
        let root = self.root();
        let mut candidates = root.targets("officeDocument").chain([usual.to_owned()]);
        let name = candidates.find(|name| self.has(name));
        self.part(name.ok_or_else(|| Error::damaged(format!("the package has no main part, such as {usual}")))?)
    }

    /// The content type of a part. Each call scans the list of types.
    pub fn content_type(&self, name: &str) -> Option<String> {
        match &self.store {
            Store::Zip(_) => content_types::find(self.xml_with("[Content_Types].xml", &[]).ok()?, name).ok()?,
            Store::Flat(flat) => flat.find(name).map(|part| part.1.into()),
        }
    }

    /// Sets the media type to that of the format which is [signed](Signature::PackageContentType) with the content
    /// type of the main part, if one is.
    pub fn give_media_type(&self, main: &Part<'_>, formats: &[Format], sink: &mut Sink<'_>) {
        let Some(declared) = self.content_type(main.name()) else { return };
        let fits = |signature: &Signature| matches!(signature, Signature::PackageContentType(main) if main.eq_ignore_ascii_case(&declared));
        if let Some(format) = formats.iter().find(|format| format.signatures.iter().any(fits)) {
            sink.set_media_type(format.media_type);
        }
    }

    /// Keeps an error for [`report_damage`](Self::report_damage), unless it is fatal.
    pub(crate) fn note_damage(&self, error: Error) -> Result<()> {
        if error.is_fatal() {
            return Err(error);
        }
        self.damage.borrow_mut().get_or_insert(error);
        Ok(())
    }

    /// Warns of damage to the archive or to relationships.
    pub fn report_damage(&self, sink: &mut Sink<'_>) {
        if let Some(error) = self.damage.take() {
            sink.warn(error.warning_kind(), error);
        }
        match &self.store {
            Store::Zip(archive) if !archive.is_complete() => {
                sink.warn(WarningKind::Damaged, "the package is cut short or overwritten, and parts may be missing");
            }
            Store::Zip(archive) if archive.is_recovered() => {
                sink.warn(WarningKind::Repaired, "the package's directory is damaged; its parts were found without it");
            }
            Store::Flat(Flat { failure: Some(error), .. }) => sink.warn(error.warning_kind(), error),
            _ => {}
        }
    }
}

/// A name is a URI path, and writers disagree on whether the archive's name is percent-encoded too.
pub(crate) fn find(archive: &Archive<'_>, name: &str) -> Option<Entry> {
    archive.find(name).or_else(|| match name {
        _ if name.contains('%') => archive.find(&percent_decoded(name)),
        _ if name.contains(' ') => archive.find(&name.replace(' ', "%20")),
        _ => None,
    })
}

/// A hash of a part's name that is the same however the name is written.
pub(crate) fn key_of(name: &str) -> u64 {
    // With a known seed, a part could be named so as to pass for one that was read.
    static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::default);
    let (mut hasher, mut folded) = (SEED.build_hasher(), [0; 64]);
    for piece in name.trim_start_matches(['/', '\\']).as_bytes().chunks(folded.len()) {
        folded[..piece.len()].copy_from_slice(piece);
        folded = folded.map(|byte| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() });
        hasher.write(&folded[..piece.len()]);
    }
    hasher.finish()
}

pub(crate) fn percent_decoded(name: &str) -> String {
    let mut pieces = name.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let escaped = piece.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escaped.unwrap_or((b'%', piece));
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
