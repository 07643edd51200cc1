//! Notices the changes on disk that can alter what a check finds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use notify::event::{Event, EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

/// How long the disk must be still before it is read, since one save is often several changes.
pub(crate) const SETTLING_TIME: Duration = Duration::from_millis(30);

/// Some folders.
#[derive(Default, PartialEq)]
pub(crate) struct Watched {
    /// With all that is under them.
    pub(crate) deep: BTreeSet<PathBuf>,
    /// With their own entries only.
    pub(crate) flat: BTreeSet<PathBuf>,
}

pub(crate) struct Watcher {
    /// Made anew for each set of folders: a watch ends with its folder, though another may take that one's name.
    current: Option<RecommendedWatcher>,
    watched: Watched,
    on_change: std::sync::Arc<dyn Fn() + Send + Sync>,
}

impl Watcher {
    pub(crate) fn new(on_change: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            current: None,
            watched: Watched::default(),
            on_change: std::sync::Arc::new(on_change),
        }
    }

    /// Watches these folders in place of any before, with no gap between the two. Gives whether they differ.
    pub(crate) fn watch(&mut self, watched: Watched) -> notify::Result<bool> {
        let differs = std::mem::replace(&mut self.watched, watched) != self.watched;
        let Watched { deep, flat } = &self.watched;
        let on_change = self.on_change.clone();
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| matters(&event)) {
                on_change();
            }
        })?;
        let is_covered = |path: &Path| path.ancestors().any(|it| deep.contains(it));
        let outermost = deep.iter().filter(|it| !it.parent().is_some_and(is_covered));
        let folders = (outermost.map(|it| (it, RecursiveMode::Recursive))).chain(
            flat.iter().filter(|it| !is_covered(it)).map(|it| (it, RecursiveMode::NonRecursive)),
        );
        let mut outcome = Ok(());
        for (folder, mode) in folders {
            // One that has gone since it was read is noticed in the folder above it.
            outcome = outcome.and(
                watcher
                    .watch(folder, mode)
                    .or_else(|why| if folder.exists() { Err(why) } else { Ok(()) }),
            );
        }
        self.current = Some(watcher);
        outcome.map(|()| differs)
    }
}

/// Reading a file is an event too, and so is each write to an editor's swap file.
fn matters(event: &Event) -> bool {
    let is_source = |path: &PathBuf| {
        path.extension()
            .is_none_or(|it| ["md", "rs", "toml", "json"].iter().any(|known| it == *known))
            || path.is_dir()
    };
    match event.kind {
        _ if event.need_rescan() => true,
        EventKind::Access(_) => false,
        EventKind::Modify(ModifyKind::Data(_)) => {
            event.paths.iter().any(|path| path.extension().is_some() && is_source(path))
        }
        _ => event.paths.iter().any(is_source),
    }
}
