//! Saves the workflow in its two forms and mapping.md, and replaces none unless the user agrees.

mod app;
mod cli;
mod mapping;
mod settings;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};

use super::{Context, Design, Draft};
use crate::workflow_check::render::{count, enumerate};
pub(super) use app::observe;

pub(super) fn check_folder(cx: &Context) -> Result<()> {
    let folder = cx.dir().join(&cx.inputs().out);
    if let Some(file) = folder.ancestors().find(|path| path.is_file()) {
        bail!("`out` must be a folder, and {} is a file", file.display());
    }
    for file in [app::FILE, mapping::FILE].map(|name| shown(cx, name)) {
        ensure!(
            may_write(cx, &file),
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
    let (analysis, usage) = observe(design, code())?;
    let described = mapping::describe(design, draft, &usage);
    let (yaml, markdown) = (app::yaml(design, code())?, super::mapping(cx, &described)?);
    let [for_app, for_cli, document] =
        [app::FILE, cli::FILE, mapping::FILE].map(|name| shown(cx, name));
    // The agents took a while, and the folder may have changed.
    check_folder(cx)?;
    write(cx, &for_app, &yaml)?;
    write(cx, &document, &markdown)?;
    let mut lines = vec![
        format!("Wrote {} and {}.", for_app.display(), document.display()),
        analysis.summary(),
    ];
    // Release 0.1.0 wrote no such file, so one of the user's own must not stop a build.
    if may_write(cx, &for_cli) {
        write(cx, &for_cli, &cli::json(design, code())?)?;
        lines
            .push(format!("{} is the same workflow for OpenFn's command line.", for_cli.display()));
    } else {
        lines.push(format!(
            "{} exists and was left as it is. With `--flag overwrite=true` it gets this workflow, for OpenFn's command line.",
            for_cli.display()
        ));
    }
    if !described.settings.is_empty() {
        let settings = count(described.settings.len(), "setting");
        lines.push(format!("{} lists {settings} for you to supply.", document.display()));
    }
    lines.extend(adaptor_lines(design, draft));
    Ok(lines.join("\n"))
}

/// Says which packages the jobs were held to, and which they were not.
fn adaptor_lines(design: &Design, draft: &Draft) -> impl Iterator<Item = String> {
    let read: Vec<String> = draft.adaptors.iter().flatten().map(|it| it.release()).collect();
    let mut unread = design.adaptors();
    unread.retain(|specifier| draft.adaptor(specifier).is_none());
    let read = (!read.is_empty())
        .then(|| format!("Operations were checked against {}.", enumerate(&read)));
    let unread = (!unread.is_empty()).then(|| {
        format!(
            "No package was read for {}, so those operations are unchecked.",
            enumerate(&unread)
        )
    });
    read.into_iter().chain(unread)
}

fn shown(cx: &Context, name: &str) -> PathBuf {
    let out = Path::new(&cx.inputs().out);
    out.strip_prefix(".").unwrap_or(out).join(name)
}

fn may_write(cx: &Context, file: &Path) -> bool {
    cx.flags().overwrite || cx.dir().join(file).symlink_metadata().is_err()
}

fn write(cx: &Context, file: &Path, text: &str) -> Result<()> {
    let path = cx.dir().join(file);
    let create = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        if cx.flags().overwrite { File::create(&path) } else { File::create_new(&path) }
    };
    create()
        .and_then(|mut created| created.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", file.display()))
}
