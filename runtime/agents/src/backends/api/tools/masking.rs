//! Decides which files a model sees masked: dotenv files, under any name that leads to one.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use preflow_engine::sys::platform::files::{FileId, hard_link_id};
use preflow_prompt::{Capability, Tools};

use crate::toolbox::Permissions;

/// A name that ends in one of these words is that of a file which is meant to be shared.
const TEMPLATES: [&str; 8] =
    ["example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema"];

/// What may follow `NAME.env`.
const SUFFIXES: [&str; 6] = ["local", "bak", "backup", "old", "orig", "save"];

/// How many folders down links are looked for. A task's folder can be as large as a home.
const MAX_DEPTH: usize = 3;

/// The files in a task's folder that hold a dotenv file's text under another name.
#[derive(Default)]
pub(super) struct Aliases {
    paths: HashSet<PathBuf>,
    hard_links: HashSet<FileId>,
}

impl Aliases {
    pub(super) fn find(root: &Path) -> Self {
        let folders = WalkBuilder::new(root)
            .standard_filters(false)
            .git_ignore(true)
            .require_git(false)
            .max_depth(Some(MAX_DEPTH))
            .filter_entry(|entry| {
                entry.file_type().is_some_and(|kind| kind.is_dir()) && entry.file_name() != ".git"
            })
            .build();
        // The walk would skip the dotenv files themselves, which git usually ignores.
        let files = folders.flatten().flat_map(|folder| fs::read_dir(folder.path())).flatten();
        let mut aliases = Self::default();
        for file in files.flatten().map(|file| file.path()).filter(|file| is_dotenv(file)) {
            aliases.hard_links.extend(hard_link_id(&file));
            aliases.paths.extend(dunce::canonicalize(file));
        }
        aliases
    }

    /// Whether a resolved path is one of them. A hard link stays one after an edit has replaced it.
    pub(super) fn includes(&mut self, real: &Path) -> bool {
        if !self.hard_links.is_empty()
            && hard_link_id(real).is_some_and(|id| self.hard_links.contains(&id))
        {
            self.paths.insert(real.to_owned());
        }
        self.paths.contains(real)
    }
}

/// Such as `.env`, `.env.local`, `prod.env` or `.envrc`, and not `.env.example`.
pub(super) fn is_dotenv(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name = name.trim_end_matches(['~', '.', ' ']);
    let stem = name.rsplit_once('.').filter(|(_, suffix)| SUFFIXES.contains(suffix));
    let is_kind = |kind| {
        name.strip_prefix(kind).is_some_and(|rest: &str| !rest.starts_with(char::is_alphabetic))
    };
    let last_word = name.rsplit(['.', '-', '_']).find(|word| *word != "env").unwrap_or_default();
    let is_named = [".env", ".envrc", ".flaskenv", ".dev.vars"].into_iter().any(is_kind)
        || stem.map_or(name, |(stem, _)| stem).ends_with(".env");
    is_named && !TEMPLATES.contains(&last_word)
}

/// Whether the prompt asks for a dotenv file by name: `Read(.env)` and `Read(.env*)` do, `Read(config/**)`
/// does not.
pub(super) fn is_listed(permissions: &Permissions, path: &Path) -> bool {
    permissions.tools().allowed().unwrap_or_default().iter().any(|rule| {
        let Some((_, pattern)) = rule.trim_end_matches(')').split_once('(') else { return false };
        is_dotenv(pattern.trim().replace('*', "").as_ref())
            && Tools::new(Some(vec![rule.clone()]), Vec::new())
                .permits_use(Capability::Read, &permissions.relative(path))
    })
}
