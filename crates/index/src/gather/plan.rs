//! What an update has to do: the files on disk, against those that the index knows.

use std::fs::Metadata;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};
use sieva::batch::Found;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Indexer, Summary};
use crate::part::StoredPath;
use crate::store::{FileState, Outcome};

/// The work of one update.
#[derive(Default)]
pub struct Plan {
    pub(super) read: Vec<(PathBuf, Option<Box<FileState>>)>,
    pub(super) remove: Vec<FileState>,
    pub(super) summary: Summary,
}

impl Plan {
    /// How many files are to be read.
    pub fn files_to_read(&self) -> usize {
        self.read.len()
    }
}

impl Indexer {
    /// Finds the files that are new, changed, worth another try, or gone. Fails if a root cannot be read.
    pub fn plan(&self) -> io::Result<Plan> {
        self.selection.check_roots()?;
        let (mut known, mut plan) = (self.known_under_roots()?, Plan::default());
        let (mut seen, mut unreachable) = (FxHashSet::default(), FxHashSet::default());
        for Found { path, is_root, problem } in self.selection.files() {
            if let Some(problem) = problem {
                if is_root {
                    return Err(io::Error::other(format!("{}: {problem}; the index is unchanged", path.display())));
                }
                plan.summary.passed_over.push(format!("{}: {problem}", path.display()));
                unreachable.insert(path);
                continue;
            }
            let id = StoredPath::new(&path).id();
            if self.selection.roots.len() > 1 && !seen.insert(id) {
                continue;
            }
            match known.remove(&id) {
                Some(state) if self.is_current(&state, &path) => {
                    plan.summary.unchanged += 1;
                    plan.summary.still_incomplete += usize::from(state.outcome != Outcome::Complete);
                }
                state => plan.read.push((path, state.map(Box::new))),
            }
        }
        // A root may have gone during the walk.
        self.selection.check_roots()?;
        for state in known.into_values() {
            let path = state.path.to_path();
            if path.ancestors().skip(1).any(|folder| unreachable.contains(folder)) {
                continue;
            }
            match unmounted(&path, state.device) {
                None => plan.remove.push(state),
                Some(folder) => {
                    let problem = format!("{}: it is empty, and what was mounted there is gone", folder.display());
                    if self.selection.roots.iter().any(|root| root == folder) {
                        return Err(io::Error::other(format!("{problem}; the index is unchanged")));
                    }
                    plan.summary.passed_over.push(problem);
                    unreachable.insert(folder.to_owned());
                }
            }
        }
        Ok(plan)
    }

    /// A plan that drops all that is under the roots, whether or not they exist.
    pub fn plan_removal(&self) -> io::Result<Plan> {
        Ok(Plan { remove: self.known_under_roots()?.into_values().collect(), ..Plan::default() })
    }

    fn known_under_roots(&self) -> io::Result<FxHashMap<u128, FileState>> {
        let mut known = FxHashMap::default();
        self.writer.known(&mut |state| {
            let path = state.path.to_path();
            if self.selection.roots.iter().any(|root| path.starts_with(root)) {
                // The note that a file was started may outlast its end.
                let entry = known.entry(state.path.id()).or_insert_with(|| state.clone());
                if state.outcome != Outcome::Started {
                    *entry = state;
                }
            }
        })?;
        Ok(known)
    }

    fn is_current(&self, state: &FileState, path: &Path) -> bool {
        let worth_another_try = match state.outcome {
            Outcome::Complete => false,
            Outcome::Started | Outcome::Unreadable => true,
            // Nothing about passwords is stored, so any that is given may be new.
            Outcome::Encrypted if self.has_untried_passwords => true,
            Outcome::Encrypted | Outcome::Incomplete => state.abilities != self.abilities,
        };
        !worth_another_try && path.metadata().is_ok_and(|metadata| stamp(&metadata, self.choices) == state.stamp)
    }
}

/// The empty mount point above `path`, if the file was on another device than that folder is now.
fn unmounted(path: &Path, device_then: u64) -> Option<&Path> {
    let (folder, metadata) = path.ancestors().find_map(|folder| Some((folder, folder.metadata().ok()?)))?;
    (device_then != 0 && device(&metadata) != device_then && folder.read_dir().ok()?.next().is_none()).then_some(folder)
}

/// A number that changes when the file does, or the `choices` of what to read from it.
pub(super) fn stamp(metadata: &Metadata, choices: u64) -> u64 {
    let nanoseconds = |time: Option<SystemTime>| match time.map(|time| time.duration_since(SystemTime::UNIX_EPOCH)) {
        Some(Ok(after)) => after.as_nanos() as u64,
        Some(Err(before)) => !(before.duration().as_nanos() as u64),
        None => 0,
    };
    let facts = [metadata.len(), nanoseconds(metadata.modified().ok()), nanoseconds(last_change(metadata))];
    xxh3_64_with_seed(facts.map(u64::to_le_bytes).as_flattened(), choices)
}

/// Unlike the time of modification, this also moves with the properties beside a file, and no program can set it back.
#[cfg(unix)]
pub(super) fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = std::time::Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
pub(super) fn last_change(metadata: &Metadata) -> Option<SystemTime> {
    metadata.modified().ok()
}

#[cfg(unix)]
pub(super) fn device(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::dev(metadata)
}

/// Windows has no empty mount points: a share that is gone is a path that is missing.
#[cfg(not(unix))]
pub(super) fn device(_: &Metadata) -> u64 {
    0
}
