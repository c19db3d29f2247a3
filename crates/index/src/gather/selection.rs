//! Which files belong in the index.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use sieva::batch::{Found, Walk};

use crate::about;

/// Files and folders, and the patterns that narrow them.
#[derive(Clone)]
pub struct Selection {
    pub(super) roots: Vec<PathBuf>,
    include: Arc<GlobSet>,
    exclude: Arc<GlobSet>,
    /// The index's own folder, which may lie under a root.
    pub(super) own_folder: Option<PathBuf>,
}

impl Selection {
    /// The files under `roots` that match some pattern of `include`, if it has any, and none of `exclude`. A pattern
    /// without a slash matches a name at any depth, and one with a slash matches from the root. Letter case does not count.
    pub fn new(roots: &[PathBuf], include: &[String], exclude: &[String]) -> io::Result<Self> {
        let roots = roots.iter().map(|root| resolve(root).map_err(about(root.display()))).collect::<io::Result<_>>()?;
        Ok(Self { roots, include: patterns(include)?.into(), exclude: patterns(exclude)?.into(), own_folder: None })
    }

    /// Fails unless every root can be read.
    pub fn check_roots(&self) -> io::Result<()> {
        self.roots.iter().try_for_each(|root| {
            let opened =
                root.metadata().and_then(|found| if found.is_dir() { root.read_dir().map(drop) } else { Ok(()) });
            opened.map_err(|error| io::Error::other(format!("{}: {error}; the index is unchanged", root.display())))
        })
    }

    /// Whether `path` is under a root and not excluded.
    pub(super) fn covers(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root) && !self.excludes(root, path))
    }

    fn excludes(&self, root: &Path, path: &Path) -> bool {
        self.own_folder.as_ref().is_some_and(|own| path.starts_with(own)) || matches(&self.exclude, root, path)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = Found> {
        self.roots.iter().flat_map(|root| {
            let (selection, own_root) = (self.clone(), root.clone());
            let is_included = |found: &Found| {
                self.include.is_empty() || found.problem.is_some() || matches(&self.include, root, &found.path)
            };
            Walk::new(root).skipping(move |path| selection.excludes(&own_root, path)).filter(is_included)
        })
    }
}

/// The absolute path, with links resolved as far as it exists.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let resolved = path.ancestors().find_map(|start| {
        Some(start.canonicalize().ok()?.components().chain(path.strip_prefix(start).ok()?.components()).collect())
    });
    Ok(resolved.unwrap_or(path))
}

fn matches(patterns: &GlobSet, root: &Path, path: &Path) -> bool {
    let relative = || path.strip_prefix(root).ok().filter(|_| path != root).or_else(|| path.file_name().map(Path::new));
    !patterns.is_empty() && relative().is_some_and(|relative| patterns.is_match(relative))
}

fn patterns(patterns: &[String]) -> io::Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for given in patterns {
        let pattern = given.trim_end_matches('/');
        let anchored = match pattern.contains('/') {
            true => pattern.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{pattern}"),
        };
        // What matches a folder matches all that is in it.
        for glob in [format!("{anchored}/**"), anchored] {
            let glob = GlobBuilder::new(&glob).case_insensitive(true).literal_separator(true).build();
            set.add(glob.map_err(|error| io::Error::other(format!("the pattern '{given}': {}", error.kind())))?);
        }
    }
    set.build().map_err(io::Error::other)
}
