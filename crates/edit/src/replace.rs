//! Putting a copy in a file's place, so that at every moment the path holds the old file or the new one, whole.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::platform;

/// A file as it was when it was opened.
pub struct Original {
    /// With links resolved: replacing what a link points to leaves the link a link.
    path: PathBuf,
    metadata: Metadata,
}

impl Original {
    /// Opens a regular file for reading.
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        if !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self { metadata: File::open(&path)?.metadata()?, path })
    }

    /// The path, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file, open for reading. It is not kept open, since Windows may then refuse to replace it.
    pub fn file(&self) -> io::Result<File> {
        let file = File::open(&self.path)?;
        if platform::fingerprint(&file.metadata()?) != platform::fingerprint(&self.metadata) {
            return Err(io::Error::other("the file has changed since it was opened"));
        }
        Ok(file)
    }

    /// Fails unless the file may be written. Its mode counts even for a user whom the system would let through.
    pub fn check_writable(&self) -> io::Result<()> {
        if self.metadata.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        File::options().write(true).open(&self.path).map(drop)
    }

    /// Runs `last_step` if the file is unchanged, while no other editor can run its own.
    pub fn if_unchanged(&self, last_step: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        // A file system without locks still gets the check. Windows's locks would bar the step itself.
        let lock = cfg!(unix).then(|| File::open(&self.path)).transpose()?;
        if lock.as_ref().is_some_and(|lock| matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock))) {
            return Err(io::Error::other("another program has locked the file"));
        }
        self.file().map(drop).and_then(|()| last_step())
    }
}

/// A copy in the making. Where the system allows, it has no name until it is whole, so a crash leaves nothing behind.
pub struct Replacement<'a> {
    original: &'a Original,
    copy: AtomicWriteFile,
    /// Where it goes, unless that is the original's place.
    elsewhere: Option<PathBuf>,
}

impl<'a> Replacement<'a> {
    /// Starts an empty copy, for the original's place or for a path at which there is no file.
    pub fn new(original: &'a Original, elsewhere: Option<&Path>) -> io::Result<Self> {
        if elsewhere.is_none() && platform::link_count(&original.file()?)? > 1 {
            return Err(io::Error::other("the file has several hard links, which saving would split; use --output"));
        }
        elsewhere.map_or(Ok(()), check_absent)?;
        let copy = platform::create_copy(&original.path, elsewhere.unwrap_or(&original.path));
        let copy = copy.map_err(|error| io::Error::other(format!("cannot create the copy in its folder: {error}")))?;
        Ok(Self { original, copy, elsewhere: elsewhere.map(Into::into) })
    }

    /// The copy, open for reading and writing.
    pub fn file(&self) -> &File {
        self.copy.as_file()
    }

    /// Gives the copy the original's attributes, what is kept beside its bytes, and its mode.
    pub fn take_on_attributes(&self) -> io::Result<()> {
        platform::copy_attributes(&self.original.file()?, self.file(), self.elsewhere.is_none())?;
        self.file().set_permissions(self.original.metadata.permissions())
    }

    /// Syncs the copy, gives it its name, and syncs the folder.
    pub fn commit(self) -> io::Result<()> {
        // Syncing can take long, so it comes before the last look at the original.
        self.file().sync_all()?;
        self.original
            .if_unchanged(|| self.elsewhere.as_deref().map_or(Ok(()), check_absent).and_then(|()| self.copy.commit()))
    }
}

fn check_absent(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(io::Error::other(format!("{} exists already", path.display()))),
        Err(_) => Ok(()),
    }
}
