//! Measures what users pay for preflow in each build, each start and each task, and prints a Markdown table.
//! Run it with `benches/run`.

mod build;
mod calls;
mod crowd;
mod flows;
mod heap;
mod langgraph;
mod measure;
mod overhead;
mod release;
mod render;
mod report;
mod scaling;
mod shape;
mod start;
mod uneven;
mod user_crate;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use preflow::Store;
use tempfile::TempDir;
use tokio::runtime::Runtime;

type Section = fn(&Bench) -> Result<()>;

const SECTIONS: [(&str, Section); 9] = [
    ("overhead", overhead::measure),
    ("uneven", uneven::measure),
    ("render", render::measure),
    ("crowd", crowd::measure),
    ("start", start::measure),
    ("scaling", scaling::measure),
    ("calls", calls::measure),
    ("build", build::measure),
    ("release", release::measure),
];

/// What the sections share.
struct Bench {
    runtime: Runtime,
    /// The repository.
    root: PathBuf,
}

impl Bench {
    /// Runs a future as a task of a multi-threaded runtime, as a service would.
    fn spawn<F>(&self, run: F) -> F::Output
    where
        F: IntoFuture<IntoFuture: Send + 'static, Output: Send + 'static>,
    {
        self.runtime.block_on(self.runtime.spawn(run.into_future())).expect("no run panics")
    }

    /// A folder on the repository's disk, since the temporary folder may be in memory.
    fn scratch(&self) -> Result<TempDir> {
        Ok(tempfile::tempdir_in(self.root.join("target/peers"))?)
    }

    /// A new store, and the folder that is its `PREFLOW_HOME`.
    fn store(&self) -> Result<(Store, TempDir)> {
        let home = self.scratch()?;
        Ok((Store::open(home.path().join("runs.db"))?, home))
    }
}

fn main() -> Result<()> {
    let root = std::path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    let bench = Bench { runtime: Runtime::new()?, root };
    let chosen: Vec<String> = std::env::args().skip(1).collect();
    if chosen == [crowd::CHILD] {
        return crowd::run(&bench);
    }
    if let Some(stray) = chosen.iter().find(|word| SECTIONS.iter().all(|(name, _)| name != word)) {
        bail!("`{stray}` is none of the sections {:?}", SECTIONS.map(|(name, _)| name));
    }
    report::heading();
    let wanted = |name: &str| chosen.is_empty() || chosen.iter().any(|word| word == name);
    SECTIONS.iter().filter(|(name, _)| wanted(name)).try_for_each(|(_, measure)| measure(&bench))
}
