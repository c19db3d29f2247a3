//! Waiting for files to change.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::{Indexer, Selection};

/// A burst of changes is over after this much quiet, and is cut short after the second.
const QUIET: Duration = Duration::from_millis(200);
const LONGEST_BURST: Duration = Duration::from_secs(3);
/// Changes that other machines make to a share bring no notice, so there is an update this often anyway.
const WATCHED_INTERVAL: Duration = Duration::from_secs(300);
/// The same when the system gives no notices, or a root is away.
const UNWATCHED_INTERVAL: Duration = Duration::from_secs(5);

/// Notices of changes under the roots. They only say when to look: an update finds out what changed.
pub struct Changes {
    selection: Selection,
    watcher: Option<RecommendedWatcher>,
    sender: SyncSender<()>,
    notices: Receiver<()>,
    last_wait: Instant,
}

impl Indexer {
    /// Starts to listen for changes. Call it before the first update, so that none is missed.
    pub fn changes(&self) -> Changes {
        let (selection, (sender, notices)) = (self.selection.clone(), sync_channel(1));
        Changes {
            watcher: listen(&selection, sender.clone()).ok(),
            selection,
            sender,
            notices,
            last_wait: Instant::now(),
        }
    }
}

fn listen(selection: &Selection, sender: SyncSender<()>) -> notify::Result<RecommendedWatcher> {
    let covered = selection.clone();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let matters = |event: notify::Event| {
            event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(|path| covered.covers(path)))
        };
        if event.map_or(true, matters) {
            _ = sender.try_send(());
        }
    })?;
    for root in &selection.roots {
        // Editors replace a file, which would end a watch on the file itself.
        match root.parent().filter(|_| root.is_file()) {
            Some(folder) => watcher.watch(folder, RecursiveMode::NonRecursive)?,
            None => watcher.watch(root, RecursiveMode::Recursive)?,
        }
    }
    Ok(watcher)
}

impl Changes {
    /// Waits until another update is due. After one that failed, the roots are polled and then watched anew.
    pub fn wait(&mut self, last_update_failed: bool) {
        if last_update_failed {
            self.watcher = None;
        }
        // Polling takes at most a tenth of the time, however large the tree is.
        let polling = UNWATCHED_INTERVAL.max(self.last_wait.elapsed() * 10).min(WATCHED_INTERVAL);
        _ = self.notices.recv_timeout(if self.watcher.is_some() { WATCHED_INTERVAL } else { polling });
        let burst = Instant::now();
        while burst.elapsed() < LONGEST_BURST && self.notices.recv_timeout(QUIET).is_ok() {}
        if self.watcher.is_none() {
            self.watcher = listen(&self.selection, self.sender.clone()).ok();
        }
        self.last_wait = Instant::now();
    }
}
