//! A document to be read: where its bytes are, and what is known about it.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sieva_core::{DateTime, Error, ErrorKind, Label, Limits, Property, ReadAt, Result, Uuid, keys};
use sieva_host::{Data, Stamp};

/// A document to be read. A path converts into one.
///
/// Making one never fails: a file that cannot be opened is read as a document whose status is `unreadable`.
#[derive(Clone)]
pub struct Document {
    pub(crate) data: Result<Data>,
    pub(crate) label: Label,
    /// Of a file that others may write to.
    pub(crate) stamp: Option<Stamp>,
}

impl Document {
    /// Opens a file. If it is a split archive or a dBase table, the files that go with it are read too.
    pub fn open(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        let mut options = OpenOptions::new();
        // Opening a named pipe would otherwise wait for a writer.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK | libc::O_NOCTTY);
        let document =
            options.read(true).open(path).map_or_else(Self::unreadable, |file| Self::from_file_at(file, path));
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let open_part = |part: &str| {
            let beside = path.with_file_name(part);
            // A link could lead out of the folder that the caller means to be read.
            if part != name && !beside.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
                return Err(io::ErrorKind::NotFound.into());
            }
            options.open(beside)
        };
        document.with_parts(name, open_part).named(path.to_string_lossy())
    }

    /// Joins to an [open file](Self::from_file) called `name` the files that go with it, as [`open`](Self::open) does.
    /// `open_part` opens a file of the same folder by its name, and fails with `NotFound` if there is none.
    pub fn with_parts(mut self, name: &str, open_part: impl Fn(&str) -> io::Result<File>) -> Self {
        crate::parts::join(&mut self, name, &open_part);
        self
    }

    /// Like [`from_file`](Self::from_file), with the properties that are kept beside the file at `path`.
    pub fn from_file_at(file: File, path: &Path) -> Self {
        let beside = sieva_edit::beside::read(&file, path);
        let mut document = Self::from_file(file);
        document.label.properties.extend(beside);
        document
    }

    /// An open file. Its worker gets the descriptor, so open it read-only.
    pub fn from_file(file: File) -> Self {
        let metadata = match file.metadata() {
            Ok(metadata) if metadata.is_file() => metadata,
            Ok(metadata) if metadata.is_dir() => return Self::unreadable("it is a folder"),
            Ok(_) => return Self::unreadable("it is not a regular file, but a pipe, socket or device"),
            Err(error) => return Self::unreadable(error),
        };
        let label = Label { properties: dates(&metadata), ..Label::default() };
        Self { data: Ok(Data::File(file.into(), metadata.len())), label, stamp: Some(Stamp::of(&metadata)) }
    }

    /// The first `length` bytes of a file that only holds a copy, so that its dates say nothing about the document.
    pub fn from_temporary_file(file: File, length: u64) -> Self {
        Self { data: Ok(Data::File(file.into(), length)), label: Label::default(), stamp: None }
    }

    /// A copy of `bytes`.
    pub fn from_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self { data: Data::copy_of(bytes.as_ref()), label: Label::default(), stamp: None }
    }

    /// All that `reader` gives, up to the default scratch limit. A long stream is kept in an unnamed temporary file.
    pub fn from_reader(reader: impl Read) -> Self {
        Self::from_limited_reader(reader, &Limits::default())
    }

    /// Like [`from_reader`](Self::from_reader), up to the scratch limit of `limits`.
    pub fn from_limited_reader(reader: impl Read, limits: &Limits) -> Self {
        let data = Data::spool(reader, limits.scratch).map_err(|error| match error.kind() {
            ErrorKind::Damaged => Error::new(ErrorKind::Unreadable, error.to_string()),
            _ => error,
        });
        Self { data, label: Label::default(), stamp: None }
    }

    /// The first `length` bytes of `reader`. Without isolation they are read only as the filter needs them.
    pub fn from_random_access(reader: Arc<dyn ReadAt + Send + Sync>, length: u64) -> Self {
        Self { data: Ok(Data::Reader(reader, length)), label: Label::default(), stamp: None }
    }

    /// A document whose bytes could not be had, for this reason.
    pub fn unreadable(cause: impl ToString) -> Self {
        Self { data: Err(Error::new(ErrorKind::Unreadable, cause.to_string())), label: Label::default(), stamp: None }
    }

    /// Sets the name, whose extension counts when the content does not decide the format.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.label.name = name.into();
        self
    }

    /// Sets the declared media type, as in a `Content-Type` header. A `charset` parameter counts too.
    pub fn with_media_type(mut self, media_type: &str) -> Self {
        let mut parts = media_type.split(';').map(str::trim);
        self.label.media_type = parts.next().map(Into::into);
        let charset =
            parts.filter_map(|part| part.split_once('=')).find(|(name, _)| name.eq_ignore_ascii_case("charset"));
        self.label.charset = charset.map(|(_, value)| value.into());
        self
    }

    /// Sets the document class.
    pub fn with_class_id(mut self, class_id: Uuid) -> Self {
        self.label.class_id = Some(class_id);
        self
    }

    /// Reads the storage at this path inside a compound file, as `BindIFilterFromStorage` does.
    pub fn storage(mut self, path: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.label.storage = path.into_iter().map(Into::into).collect();
        self
    }

    /// The path as it was given, or the name.
    pub fn name(&self) -> &str {
        &self.label.name
    }

    /// Writes its bytes, without those of the files that go with it.
    pub fn copy_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let data = self.data.as_ref().map_err(Clone::clone)?;
        io::copy(&mut self.label.named_part(data.source()).reader(), out).map(drop)
    }

    /// The number of bytes, or 0 if they cannot be read.
    pub fn size(&self) -> u64 {
        self.data.as_ref().map_or(0, |data| self.label.named_part(data.source()).len())
    }
}

fn dates(metadata: &Metadata) -> Vec<Property> {
    [(keys::FILE_MODIFIED, metadata.modified()), (keys::FILE_CREATED, metadata.created())]
        .into_iter()
        .filter_map(|(key, time)| Some(Property { key, value: DateTime::from_system(time.ok()?)?.into() }))
        .collect()
}

macro_rules! document_from_path {
    ($($path:ty),*) => {$(
        impl From<$path> for Document {
            fn from(path: $path) -> Self {
                Self::open(path)
            }
        }
    )*};
}

document_from_path!(&str, &String, String, &Path, &PathBuf, PathBuf);
