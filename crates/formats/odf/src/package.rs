//! The ZIP package and its manifest: OpenDocument 1.3 part 2.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::io::{self, Read, Write};

use flate2::read::DeflateDecoder;
use sieva_core::{Context, Error, Result, Source, Spool};
use sieva_office_crypto::MemberEncryption;
use sieva_xml::Reader;
use sieva_zip::{Archive, Entry};

use crate::names::NAMESPACES;

const MAX_LISTED: usize = 100_000;

pub(crate) struct Package<'a> {
    archive: Archive<'a>,
    context: &'a Context<'a>,
    manifest: OnceCell<Manifest>,
}

#[derive(Default)]
struct Manifest {
    /// The media types of folders, which are documents.
    documents: HashMap<String, String>,
    encrypted: HashMap<String, MemberEncryption>,
}

impl<'a> Package<'a> {
    pub(crate) fn open(source: Source<'a>, context: &'a Context<'a>) -> Result<Self> {
        Ok(Self { archive: Archive::open(source, context)?, context, manifest: OnceCell::new() })
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.archive.is_complete()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.archive.find(name).is_some()
    }

    /// What can be read of the manifest. Most documents never need it.
    fn manifest(&self) -> &Manifest {
        self.manifest.get_or_init(|| {
            let mut manifest = Manifest::default();
            _ = self.read_manifest(&mut manifest);
            manifest
        })
    }

    fn read_manifest(&self, manifest: &mut Manifest) -> Result<()> {
        let Some(entry) = self.archive.find("META-INF/manifest.xml") else { return Ok(()) };
        let (mut xml, mut path) = (Reader::new(self.archive.read(&entry)?, &[]), String::new());
        while let Some(element) = xml.descendant(0)? {
            match element.name {
                _ if manifest.documents.len() + manifest.encrypted.len() > MAX_LISTED => break,
                b"file-entry" => {
                    path = element.attribute(b"full-path").unwrap_or_default().into();
                    if path.ends_with('/') {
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
        let Some(entry) = self.archive.find(name).filter(|entry| entry.size > 0 || entry.compressed_size > 2) else {
            return Ok(());
        };
        self.read_entry(&entry, |member| read(&mut Reader::new(member, NAMESPACES)))
    }

    /// The bytes of a member.
    pub(crate) fn read_bytes(&self, name: &str) -> Result<Spool<'a>> {
        let entry = self.archive.find(name).ok_or_else(|| Error::damaged("the part is missing"))?;
        let mut spool = self.context.spool();
        self.read_entry(&entry, |member| spool.fill(member)).map(|()| spool)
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
        documents.into_iter().for_each(|(path, media_type)| list(if path.is_empty() { "/" } else { path }, media_type));
        self.archive.for_each(|entry| {
            entry.name.strip_prefix(folder).filter(|_| !entry.is_folder()).into_iter().for_each(|name| list(name, ""));
            Ok(())
        })?;
        Ok(xml + "</m:manifest>")
    }
}
