//! Putting a copy in a file's place, so that at every moment the path holds the old file or the new one, whole.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// A file as it was when it was opened.
pub struct Original {
    /// With links resolved: replacing what a link points to leaves the link a link.
    path: PathBuf,
    file: File,
    metadata: Metadata,
}

impl Original {
    /// Opens a regular file for reading.
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        if !path.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = File::open(&path)?;
        Ok(Self { path, metadata: file.metadata()?, file })
    }

    /// The path, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The open file, which is read-only.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Fails unless the file may be written. Its mode counts even for a user whom the system would let through.
    pub fn check_writable(&self) -> io::Result<()> {
        if self.metadata.permissions().readonly() {
            return Err(io::Error::other("the file is read-only"));
        }
        File::options().write(true).open(&self.path).map(drop)
    }

    /// Fails if the path no longer holds the file as it was opened.
    pub fn check_unchanged(&self) -> io::Result<()> {
        if fingerprint(&fs::metadata(&self.path)?) != fingerprint(&self.metadata) {
            return Err(io::Error::other("the file has changed since it was opened"));
        }
        Ok(())
    }

    /// Runs `last_step` if the file is unchanged, while no other editor can run its own.
    pub fn if_unchanged(&self, last_step: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        // A file system without locks still gets the check. Windows's locks would bar the step itself.
        let lock = File::open(&self.path)?;
        if cfg!(unix) && matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)) {
            return Err(io::Error::other("another program has locked the file"));
        }
        self.check_unchanged().and_then(|()| last_step())
    }
}

#[cfg(unix)]
fn fingerprint(metadata: &Metadata) -> impl PartialEq + use<> {
    use std::os::unix::fs::MetadataExt;
    (metadata.dev(), metadata.ino(), metadata.len(), metadata.modified().ok(), metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn fingerprint(metadata: &Metadata) -> impl PartialEq + use<> {
    (metadata.len(), metadata.modified().ok(), metadata.created().ok())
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
        let mut options = AtomicWriteFile::options();
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
            if elsewhere.is_none() && original.metadata.nlink() > 1 {
                return Err(io::Error::other(
                    "the file has several hard links, which saving would split; use --output",
                ));
            }
            atomic_write_file::unix::OpenOptionsExt::preserve_mode(&mut options, false);
            atomic_write_file::unix::OpenOptionsExt::preserve_owner(options.mode(0o600), false);
        }
        elsewhere.map_or(Ok(()), check_absent)?;
        let copy = options.read(true).open(elsewhere.unwrap_or(&original.path));
        let copy = copy.map_err(|error| io::Error::other(format!("cannot create the copy in its folder: {error}")))?;
        Ok(Self { original, copy, elsewhere: elsewhere.map(Into::into) })
    }

    /// The copy, open for reading and writing.
    pub fn file(&self) -> &File {
        self.copy.as_file()
    }

    /// Gives the copy the original's owner, extended attributes and mode.
    pub fn take_on_attributes(&self) -> io::Result<()> {
        #[cfg(unix)]
        self.take_on_unix_attributes()?;
        self.file().set_permissions(self.original.metadata.permissions())
    }

    #[cfg(unix)]
    fn take_on_unix_attributes(&self) -> io::Result<()> {
        use std::os::unix::fs::{MetadataExt, fchown};

        use xattr::FileExt;
        let (old, new, copy) = (&self.original.metadata, self.file().metadata()?, self.file());
        let cannot_keep =
            |what: String| move |error: io::Error| io::Error::other(format!("cannot keep {what}: {error}"));
        // A copy elsewhere belongs to whoever makes it.
        if self.elsewhere.is_none() && (old.uid(), old.gid()) != (new.uid(), new.gid()) {
            fchown(copy, Some(old.uid()), Some(old.gid())).map_err(cannot_keep("the file's owner".into()))?;
        }
        let names = |file: &File| match file.list_xattr() {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(Vec::new()),
            listed => listed.map(Iterator::collect::<Vec<_>>),
        };
        // The folder may have given the copy an access list that the original does not have.
        for inherited in names(copy)?.iter().filter(|name| *name == "system.posix_acl_access") {
            copy.remove_xattr(inherited)?;
        }
        for name in names(&self.original.file)? {
            let value = self.original.file.get_xattr(&name)?;
            if value != copy.get_xattr(&name).unwrap_or_default() {
                let kept = copy.set_xattr(&name, &value.unwrap_or_default());
                kept.map_err(cannot_keep(format!("the attribute {}", name.display())))?;
            }
        }
        Ok(())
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
