//! The ZIP package and its manifest: OpenDocument 1.3 part 2.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Write};

use flate2::read::DeflateDecoder;
use sieva_core::{Context, Error, Result, Source, Spool};
use sieva_office_crypto::MemberEncryption;
use sieva_xml::Reader;
use sieva_zip::{Archive, Entry};

use crate::names::NAMESPACES;

const MAX_LISTED: usize = 100_000;
const MAX_NAME: usize = 200;

pub(crate) struct Package<'a> {
    archive: Archive<'a>,
    context: &'a Context<'a>,
    manifest: OnceCell<Manifest>,
    /// The members and folders that are accounted for.
    visited: RefCell<HashSet<String>>,
}

#[derive(Default)]
struct Manifest {
    /// The media types of folders, which are documents.
    documents: HashMap<String, String>,
    encrypted: HashMap<String, MemberEncryption>,
    /// The paths that end with `styles.xml`, which a document need not have unless it lists them.
    styles: HashSet<String>,
    is_damaged: bool,
}

impl<'a> Package<'a> {
    pub(crate) fn open(source: Source<'a>, context: &'a Context<'a>) -> Result<Self> {
        Ok(Self {
            archive: Archive::open(source, context)?,
            context,
            manifest: OnceCell::new(),
            visited: RefCell::default(),
        })
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.archive.is_complete()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.archive.find(name).is_some()
    }

    /// Says that a member, or all that is in a folder, is accounted for.
    pub(crate) fn mark_read(&self, name: &str) {
        let mut visited = self.visited.borrow_mut();
        if visited.len() < MAX_LISTED && !visited.contains(name) && name.len() < MAX_NAME {
            visited.insert(name.into());
        }
    }

    pub(crate) fn for_each_unread(&self, mut visit: impl FnMut(&str) -> Result<()>) -> Result<()> {
        self.archive.for_each(|entry| {
            let name = entry.name.as_str();
            let mut paths = name.match_indices('/').map(|(slash, _)| &name[..slash]).chain([name]);
            let was_read = paths.any(|path| self.visited.borrow().contains(path));
            if was_read || entry.is_folder() || entry.size == 0 { Ok(()) } else { visit(name) }
        })
    }

    /// What can be read of the manifest. Most documents never need it.
    fn manifest(&self) -> &Manifest {
        self.manifest.get_or_init(|| {
            let mut manifest = Manifest::default();
            manifest.is_damaged = self.read_manifest(&mut manifest).is_err();
            manifest
        })
    }

    fn read_manifest(&self, manifest: &mut Manifest) -> Result<()> {
        let entry = self.archive.find("META-INF/manifest.xml").ok_or_else(|| Error::damaged("it is missing"))?;
        let (mut xml, mut path) = (Reader::new(self.archive.read(&entry)?, &[]), String::new());
        while let Some(element) = xml.descendant(0)? {
            match element.name {
                _ if manifest.documents.len() + manifest.encrypted.len() + manifest.styles.len() > MAX_LISTED => break,
                b"file-entry" => {
                    path = element.attribute(b"full-path").unwrap_or_default().into();
                    if path.ends_with("styles.xml") {
                        manifest.styles.insert(path.clone());
                    } else if path.ends_with('/') {
                        manifest
                            .documents
                            .insert(path.clone(), element.attribute(b"media-type").unwrap_or_default().into());
                    }
                }
                b"encryption-data" => _ = manifest.encrypted.insert(path.clone(), MemberEncryption::read(&mut xml)?),
                _ => {}
            }
        }
        Ok(())
    }

    pub(crate) fn has_sound_manifest(&self) -> bool {
        !self.manifest().is_damaged
    }

    /// The media type of the document in a folder.
    pub(crate) fn media_type(&self, folder: &str) -> &str {
        self.manifest().documents.get(folder).map_or("", String::as_str)
    }

    fn read_entry<T>(&self, entry: &Entry, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        // An encrypted member is deflated before it is encrypted, so the archive only stores it.
        let encryption = if entry.method == 0 { self.manifest().encrypted.get(&entry.name) } else { None };
        let Some(encryption) = encryption else { return read(&mut self.archive.read(entry)?) };
        let is_plausible = |start: &[u8]| {
            let mut magic = [0; 4];
            DeflateDecoder::new(start).read_exact(&mut magic).is_ok() && matches!(&magic, b"PK\x03\x04" | b"<?xm")
        };
        let deflated = encryption.decrypt(self.archive.raw(entry)?, self.context, is_plausible)?;
        read(&mut self.context.metered(DeflateDecoder::new(deflated.source().reader())))
    }

    /// Scans a member, if it exists and is not empty.
    pub(crate) fn read_xml(&self, name: &str, read: impl FnOnce(&mut Reader<'_>) -> Result<()>) -> Result<()> {
        self.mark_read(name);
        let Some(entry) = self.archive.find(name) else {
            let is_listed = self.manifest().styles.contains(name);
            return if is_listed { Err(Error::damaged("the part is missing")) } else { Ok(()) };
        };
        if entry.size == 0 && entry.compressed_size <= 2 {
            return Ok(());
        }
        self.read_entry(&entry, |member| read(&mut Reader::new(member, NAMESPACES)))
    }

    /// The bytes of a member.
    pub(crate) fn read_bytes(&self, name: &str) -> Result<Spool<'a>> {
        let mut spool = self.context.spool();
        self.read_into(name, &mut spool).map(|()| spool)
    }

    pub(crate) fn read_into(&self, name: &str, bytes: &mut Spool<'_>) -> Result<()> {
        let entry = self.archive.find(name).ok_or_else(|| Error::damaged("the part is missing"))?;
        self.read_entry(&entry, |member| bytes.fill(member))
    }

    /// The real package, if this one only holds it encrypted, as those of LibreOffice 24.8 do.
    pub(crate) fn decrypt_whole(&self) -> Result<Option<Spool<'a>>> {
        self.has("encrypted-package").then(|| self.read_bytes("encrypted-package")).transpose()
    }

    /// The document in a folder, as a package of its own.
    pub(crate) fn repack(&self, folder: &str) -> Result<Spool<'a>> {
        let mut spool = self.context.spool();
        let mut writer = rawzip::ZipArchiveWriter::new(&mut spool);
        let failed = |error: rawzip::Error| match error.into_kind() {
            rawzip::ErrorKind::IO(error) => Error::from(error),
            other => Error::damaged(other.to_string()),
        };
        let mut add = |name: &str, content: &mut dyn Read| {
            let (mut entry, settings) = writer.new_file(name).start().map_err(failed)?;
            let mut data = settings.wrap(&mut entry);
            io::copy(content, &mut data).and_then(|_| data.flush())?;
            let (_, descriptor) = data.finish().map_err(failed)?;
            entry.finish(descriptor).map(drop).map_err(failed)
        };
        add("mimetype", &mut self.media_type(folder).as_bytes())?;
        self.archive.for_each(|entry| match entry.name.strip_prefix(folder) {
            Some(name) if !entry.is_folder() => self.read_entry(entry, |member| add(name, member)),
            _ => Ok(()),
        })?;
        add("META-INF/manifest.xml", &mut self.manifest_of(folder)?.as_bytes())?;
        writer.finish().map_err(failed)?;
        Ok(spool)
    }

    fn manifest_of(&self, folder: &str) -> Result<String> {
        let mut xml = String::from(
            r#"<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0" m:version="1.2">"#,
        );
        let mut list = |path: &str, media_type: &str| {
            let [path, media_type] =
                [path, media_type].map(|text| text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;"));
            xml.push_str(&format!(r#"<m:file-entry m:full-path="{path}" m:media-type="{media_type}"/>"#));
        };
        let mut documents: Vec<_> = self
            .manifest()
            .documents
            .iter()
            .filter_map(|(path, kind)| Some((path.strip_prefix(folder)?, kind)))
            .collect();
        documents.sort();
        for (path, media_type) in documents {
            list(if path.is_empty() { "/" } else { path }, media_type);
        }
        self.archive.for_each(|entry| {
            if !entry.is_folder()
                && let Some(name) = entry.name.strip_prefix(folder)
            {
                list(name, "");
            }
            Ok(())
        })?;
        Ok(xml + "</m:manifest>")
    }
}
