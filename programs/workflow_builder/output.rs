//! Saves workflow.yaml and mapping.md, and replaces neither unless the user agrees.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::{Context, Design, Draft, assemble, document, mapping};

pub(super) fn check_folder(cx: &Context) -> Result<()> {
    let folder = cx.dir().join(&cx.inputs().out);
    if let Some(file) = folder.ancestors().find(|path| path.is_file()) {
        bail!("`out` must be a folder, and {} is a file", file.display());
    }
    for file in [assemble::FILE, document::FILE].map(|name| shown(cx, name)) {
        ensure!(
            cx.flags().overwrite || cx.dir().join(&file).symlink_metadata().is_err(),
            "{} exists; move it, or run again with `--flag overwrite=true` to replace it, or `--input out=FOLDER`",
            file.display()
        );
    }
    Ok(())
}

pub(super) fn save(cx: &Context, design: &Design, draft: &Draft) -> Result<String> {
    let faults: Vec<&str> =
        draft.jobs.iter().flat_map(|job| &job.faults).map(String::as_str).collect();
    ensure!(
        draft.passed,
        "the jobs still have faults, so nothing was saved:\n{}",
        faults.join("\n\n")
    );
    let code = || draft.jobs.iter().map(|job| &*job.code);
    let (analysis, usage) = assemble::observe(design, code())?;
    let files = [
        (shown(cx, assemble::FILE), assemble::yaml(design, code())?),
        (shown(cx, document::FILE), mapping(cx, &document::describe(design, &usage))?),
    ];
    // The agents took a while, and the folder may have changed.
    check_folder(cx)?;
    for (file, text) in &files {
        write(&cx.dir().join(file), text, cx.flags().overwrite)
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    let [(workflow, _), (mapping, _)] = &files;
    Ok(format!("Wrote {} and {}.\n{}", workflow.display(), mapping.display(), analysis.summary()))
}

fn shown(cx: &Context, name: &str) -> PathBuf {
    let out = Path::new(&cx.inputs().out);
    out.strip_prefix(".").unwrap_or(out).join(name)
}

fn write(path: &Path, text: &str, overwrite: bool) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = if overwrite { File::create(path)? } else { File::create_new(path)? };
    file.write_all(text.as_bytes())
}
