//! Finding the files under a path.

use std::ffi::OsString;
use std::fs::{self, FileType, ReadDir};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::Document;

/// Names are sorted this many at a time, so that a folder of millions takes no more memory than one of thousands.
const SORTED_RUN: usize = 50_000;

/// Every file under a path, by name, following symbolic links and skipping nothing.
pub struct Walk {
    root: Option<PathBuf>,
    open: Vec<Folder>,
    skip: Box<dyn Fn(&Path) -> bool + Send>,
}

struct Folder {
    path: PathBuf,
    identity: Handle,
    unread: ReadDir,
    /// In reverse order.
    names: Vec<(OsString, Option<FileType>)>,
}

/// A file, or a place where the walk could not go on.
#[derive(Clone, Debug)]
pub struct Found {
    /// The path: the walk's own, with names appended.
    pub path: PathBuf,
    /// Whether it is the walk's own path, and not something in a folder.
    pub is_root: bool,
    /// Why it cannot be read, if that is known already.
    pub problem: Option<String>,
}

impl Found {
    /// Opens the file.
    pub fn open(&self) -> Document {
        match &self.problem {
            None => Document::open(&self.path),
            Some(problem) => Document::unreadable(problem).named(self.path.to_string_lossy()),
        }
    }
}

impl Walk {
    /// The files under `root`, or `root` itself if it is no folder.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), open: Vec::new(), skip: Box::new(|_| false) }
    }

    /// Leaves out the files, and does not enter the folders, below the root for which `skip` holds.
    pub fn skipping(self, skip: impl Fn(&Path) -> bool + Send + 'static) -> Self {
        Self { skip: Box::new(skip), ..self }
    }

    /// Enters `path` if it is a folder, and gives it back otherwise.
    fn visit(&mut self, path: PathBuf, file_type: Option<FileType>) -> Option<Found> {
        let file_type =
            file_type.filter(|kind| !kind.is_symlink()).map_or_else(|| fs::metadata(&path).map(|m| m.file_type()), Ok);
        let problem = match file_type {
            Ok(kind) if kind.is_file() => None,
            Ok(kind) if kind.is_dir() => Some(self.enter(path.clone()).err()?),
            // Even opening a device can set it going.
            Ok(_) => Some("it is not a regular file, but a pipe, socket or device".into()),
            Err(error) => Some(error.to_string()),
        };
        Some(Found { path, is_root: self.open.is_empty(), problem })
    }

    fn enter(&mut self, path: PathBuf) -> Result<(), String> {
        let opened = fs::read_dir(&path).and_then(|unread| Ok((unread, Handle::from_path(&path)?)));
        let (unread, identity) = opened.map_err(|error| error.to_string())?;
        if let Some(ancestor) = self.open.iter().find(|folder| folder.identity == identity) {
            return Err(format!("it is a link that loops back to {}", ancestor.path.display()));
        }
        self.open.push(Folder { path, identity, unread, names: Vec::new() });
        Ok(())
    }
}

impl Iterator for Walk {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        if let Some(found) = self.root.take().and_then(|root| self.visit(root, None)) {
            return Some(found);
        }
        loop {
            let folder = self.open.last_mut()?;
            if folder.names.is_empty() {
                let run = folder.unread.by_ref().take(SORTED_RUN);
                match run.map(|entry| entry.map(|entry| (entry.file_name(), entry.file_type().ok()))).collect() {
                    Ok(names) => folder.names = names,
                    Err(error) => {
                        let path = self.open.pop()?.path;
                        return Some(Found { path, is_root: self.open.is_empty(), problem: Some(error.to_string()) });
                    }
                }
                folder.names.sort_unstable_by(|left, right| right.0.cmp(&left.0));
            }
            match folder.names.pop().map(|(name, file_type)| (folder.path.join(name), file_type)) {
                None => drop(self.open.pop()),
                Some((path, _)) if (self.skip)(&path) => {}
                Some((path, file_type)) => {
                    if let Some(found) = self.visit(path, file_type) {
                        return Some(found);
                    }
                }
            }
        }
    }
}
