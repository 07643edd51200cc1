//! Finds an adaptor's package where it is installed, or has npm fetch it. None of its code is run.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use flate2::read::GzDecoder;
use ignore::WalkBuilder;
use preflow::process;
use serde_json::Value;

use crate::text_file;
use crate::workflow_builder::Context;
use crate::workflow_builder::syntax::is_adaptor;

/// How much of an archive is unpacked, in memory.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_OUTPUT_BYTES: usize = 64 << 10;

/// The files that describe a package, by their paths within it.
pub(super) struct Package(BTreeMap<PathBuf, String>);

impl Package {
    pub(super) async fn find(cx: &Context, specifier: &str) -> Result<Self> {
        // It goes into a command line.
        ensure!(is_adaptor(specifier), "it is not `@openfn/language-NAME@VERSION`");
        let named = cx.inputs().adaptors.as_deref();
        let folder = cx.dir().join(named.unwrap_or("."));
        match (installed(&folder, specifier), named) {
            (Some(package), _) => Ok(package),
            (None, Some(named)) => bail!("it is not installed in {named}"),
            (None, None) => fetch(cx, specifier).await,
        }
    }

    pub(super) fn text(&self, path: impl AsRef<Path>) -> Option<&str> {
        self.0.get(path.as_ref()).map(String::as_str)
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }

    pub(super) fn json(&self, path: &str) -> Option<Value> {
        serde_json::from_str(self.text(path)?).ok()
    }

    pub(super) fn version(&self) -> Option<String> {
        Some(self.json("package.json")?["version"].as_str()?.to_owned())
    }

    fn in_folder(folder: &Path) -> Self {
        let mut walk = WalkBuilder::new(folder);
        walk.standard_filters(false)
            .filter_entry(|entry| entry.depth() == 0 || entry.file_name() != "node_modules");
        let files = walk.build().flatten().filter_map(|entry| {
            let path = entry.path().strip_prefix(folder).ok().filter(|path| is_wanted(path))?;
            Some((path.to_owned(), text_file::read_up_to(entry.path(), MAX_FILE_BYTES).ok()?))
        });
        Self(files.collect())
    }

    fn in_archive(file: &Path) -> Result<Self> {
        let mut archive =
            tar::Archive::new(GzDecoder::new(File::open(file)?).take(MAX_UNPACKED_BYTES));
        let mut files = BTreeMap::new();
        for entry in archive.entries()? {
            let mut entry = entry?;
            // npm puts everything in one folder, of any name.
            let path: PathBuf = entry.path()?.components().skip(1).collect();
            if is_wanted(&path) && entry.size() <= MAX_FILE_BYTES {
                let mut text = String::new();
                entry.read_to_string(&mut text)?;
                files.insert(path, text);
            }
        }
        Ok(Self(files))
    }
}

fn is_wanted(path: &Path) -> bool {
    path.to_str().is_some_and(|path| {
        ["package.json", "configuration-schema.json"].contains(&path) || path.ends_with(".d.ts")
    })
}

/// The newest copy that fits. OpenFn's command line installs each version as `language-NAME_VERSION`.
fn installed(folder: &Path, specifier: &str) -> Option<Package> {
    let (name, wanted) = specifier.strip_prefix("@openfn/")?.split_once('@')?;
    let entries = fs::read_dir(folder.join("node_modules/@openfn")).ok()?.flatten();
    let copies =
        entries.filter(|entry| entry.file_name().to_string_lossy().split('_').next() == Some(name));
    let fitting = copies.map(|entry| Package::in_folder(&entry.path())).filter_map(|package| {
        let version = package.version()?;
        let fits = wanted == "latest" || format!("{version}.").starts_with(&format!("{wanted}."));
        let numbers: Vec<Option<u64>> = version.split('.').map(|part| part.parse().ok()).collect();
        fits.then_some((numbers, package))
    });
    fitting.max_by(|(a, _), (b, _)| a.cmp(b)).map(|(_, package)| package)
}

/// npm knows the user's registry, proxy and cache.
async fn fetch(cx: &Context, specifier: &str) -> Result<Package> {
    let folder = tempfile::tempdir()?;
    let mut npm = process::shell(&format!(
        "npm pack {specifier} --ignore-scripts --fetch-retries=0 --fetch-timeout=20000 --loglevel=error"
    ));
    npm.current_dir(folder.path());
    let output = process::output(npm, cx.run_id(), MAX_OUTPUT_BYTES).await?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "`npm pack` failed: {}",
        complaint.lines().next().unwrap_or_default()
    );
    let archive = fs::read_dir(folder.path())?.next().context("`npm pack` wrote nothing")??;
    Package::in_archive(&archive.path()).context("cannot read what `npm pack` wrote")
}
