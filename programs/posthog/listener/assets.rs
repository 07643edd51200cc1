//! The parts of itself that posthog-js loads from `/static/` on its host. They come from an installed package.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, ensure};
use serde_json::Value;

const MAX_FILE_BYTES: u64 = 8 << 20;

/// An installed posthog-js.
#[derive(Clone)]
pub(super) struct Assets(PathBuf);

impl Assets {
    /// A model chooses the folder, so no other package's files are served.
    pub(super) fn at(package: &Path) -> anyhow::Result<Self> {
        let manifest = read(&package.join("package.json")).unwrap_or_default();
        let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();
        ensure!(
            manifest["name"] == "posthog-js",
            "{} is not the package posthog-js; give a folder such as DIR/node_modules/posthog-js",
            package.display()
        );
        Ok(Self(package.to_owned()))
    }

    /// The one that Node would find from `dir`.
    pub(super) fn near(dir: &Path) -> anyhow::Result<Self> {
        let mut candidates = dir.ancestors().map(|dir| dir.join("node_modules/posthog-js"));
        candidates.find_map(|package| Self::at(&package).ok()).context(
            "posthog-js was not found; install it with npm in a folder outside the project, and \
             give that folder's node_modules/posthog-js as `posthog_js`",
        )
    }

    pub(super) fn script(&self, name: &str) -> anyhow::Result<Vec<u8>> {
        let is_plain = name.bytes().all(|c| c.is_ascii_alphanumeric() || b"-.".contains(&c));
        let script = (is_plain && name.ends_with(".js")).then(|| self.0.join("dist").join(name));
        script.and_then(|path| read(&path)).context("the installed posthog-js has no such script")
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    File::open(path).ok()?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
