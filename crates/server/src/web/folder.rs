//! The folder that is shown. It is opened once, and all paths are resolved beneath it by the system, so neither `..` nor
//! a link leads out.

use std::cell::RefCell;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata, OpenOptions};
use sieva::Document;

use super::Link;
use crate::query::encode;

pub(crate) struct Folder {
    root: Dir,
    /// Where it is, with links resolved.
    pub path: PathBuf,
    pub name: String,
}

/// A path inside the folder.
#[derive(Clone, Default)]
pub(crate) struct Place(Vec<OsString>);

pub(crate) struct Entry {
    pub name: OsString,
    pub is_folder: bool,
    pub is_link: bool,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        let name = path.file_name().map_or("/".into(), |name| name.to_string_lossy().into());
        Ok(Self { root: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?, path, name })
    }

    pub(crate) fn is_folder(&self, place: &Place) -> io::Result<bool> {
        Ok(self.metadata(place)?.is_dir())
    }

    pub(super) fn metadata(&self, place: &Place) -> io::Result<Metadata> {
        self.root.metadata(place.path())
    }

    /// It names a file as it is now, and differs once that has been changed or replaced.
    pub(super) fn version(&self, place: &Place) -> String {
        let Ok(metadata) = self.metadata(place) else { return place.address() };
        // Unlike the time of the last write, no writer can set this one back.
        #[cfg(unix)]
        let last_change = {
            use cap_std::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let last_change = metadata.created().ok();
        format!("{} {} {:?} {last_change:?}", place.address(), metadata.len(), metadata.modified().ok())
    }

    /// The path of a file, with links resolved. It fails if one leads out.
    pub(super) fn real_path(&self, place: &Place) -> io::Result<PathBuf> {
        Ok(self.path.join(self.root.canonicalize(place.path())?))
    }

    pub(super) fn name_of(&self, place: &Place) -> String {
        if place.0.is_empty() { self.name.clone() } else { place.name() }
    }

    /// The folders that lead to a place.
    pub(super) fn trail(&self, place: &Place) -> Vec<Link> {
        place.ancestors().map(|ancestor| Link::new(ancestor.address(), self.name_of(&ancestor))).collect()
    }

    /// Folders first, and then by name in any letter case, with numbers in the order of their values.
    pub(crate) fn list(&self, place: &Place) -> io::Result<Vec<Entry>> {
        let entry = |entry: io::Result<cap_std::fs::DirEntry>| {
            let (kind, name) = entry.and_then(|entry| Ok((entry.file_type()?, entry.file_name())))?;
            let is_folder = kind.is_dir() || (kind.is_symlink() && self.is_folder(&place.join(&name)).unwrap_or(false));
            Ok(Entry { name, is_folder, is_link: kind.is_symlink() })
        };
        let mut entries = self.root.read_dir(place.path())?.map(entry).collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_cached_key(|entry| (!entry.is_folder, natural_key(&entry.name.to_string_lossy())));
        Ok(entries)
    }

    pub(crate) fn file(&self, place: &Place) -> io::Result<File> {
        // Opening a pipe would wait for a writer.
        if !self.root.metadata(place.path())?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(self.root.open_with(place.path(), OpenOptions::new().read(true))?.into_std())
    }

    /// The file alone, which is enough for its properties and its bytes.
    pub(crate) fn document(&self, place: &Place) -> Document {
        self.file(place)
            .map_or_else(Document::unreadable, |file| Document::from_file_at(file, &self.path.join(place.path())))
            .named(place.name())
    }

    /// The file with the volumes or the memos that go with it, and the [version](Self::version) of them all.
    pub(crate) fn whole_document(&self, place: &Place) -> (Document, String) {
        // Each is taken before its file is opened, so that a change before the reading shows next time.
        let version = RefCell::new(self.version(place));
        let folder = place.ancestors().last().unwrap_or_default();
        let document = self.document(place).with_parts(&place.name(), |name| {
            let part = folder.join(name.as_ref());
            version.borrow_mut().push_str(&self.version(&part));
            // As on the command line, a link is no part.
            if part.0 != place.0 && !self.root.symlink_metadata(part.path()).is_ok_and(|found| found.is_file()) {
                return Err(io::ErrorKind::NotFound.into());
            }
            self.file(&part)
        });
        (document, version.into_inner())
    }
}

/// The name with each number padded to one width, so that 9 comes before 10.
pub(super) fn natural_key(name: &str) -> String {
    const WIDTH: usize = 20;
    let letters = Vec::from_iter(name.to_lowercase().chars());
    let mut key = String::new();
    for run in letters.chunk_by(|left, right| left.is_ascii_digit() == right.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.extend(std::iter::repeat_n('0', WIDTH.saturating_sub(run.len())));
        }
        key.extend(run);
    }
    key
}

impl Place {
    /// The place that the segments of an address name.
    pub(crate) fn from_address(path: &str) -> Self {
        let segment = |segment: &str| {
            let bytes: Vec<u8> = percent_encoding::percent_decode_str(segment).collect();
            #[cfg(unix)]
            return std::os::unix::ffi::OsStringExt::from_vec(bytes);
            #[cfg(not(unix))]
            return OsString::from(&*String::from_utf8_lossy(&bytes));
        };
        Self(path.split('/').filter(|segment| !segment.is_empty()).map(segment).collect())
    }

    pub(crate) fn from_path(relative: &Path) -> Self {
        Self(relative.iter().map(Into::into).collect())
    }

    pub(crate) fn address(&self) -> String {
        let segments: Vec<_> = self.0.iter().map(|segment| encode(segment.as_encoded_bytes())).collect();
        format!("/browse/{}", segments.join("/"))
    }

    pub(crate) fn join(&self, name: &OsStr) -> Self {
        Self(self.0.iter().cloned().chain([name.into()]).collect())
    }

    pub(crate) fn name(&self) -> String {
        self.0.last().map(|name| name.to_string_lossy().into()).unwrap_or_default()
    }

    /// The folders that lead to it, from the root.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = Self> {
        (0..self.0.len()).map(|length| Self(self.0[..length].into()))
    }

    pub(crate) fn relative(&self) -> PathBuf {
        self.0.iter().collect()
    }

    fn path(&self) -> PathBuf {
        Path::new(".").join(self.relative())
    }
}
