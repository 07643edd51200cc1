//! Follows the `mod` declarations under a folder, to learn when each file is compiled.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::cfg::Cfg;
use super::files::{is_rust, lex, walk};
use super::items::{Module, items};

/// For each file, those that declare it, and under what condition.
pub(super) struct Modules(HashMap<PathBuf, Vec<(PathBuf, Cfg)>>);

impl Modules {
    pub(super) fn read(folder: &Path) -> Self {
        let mut parents = HashMap::<_, Vec<_>>::new();
        let files = walk(folder).into_iter().flatten().filter(|file| is_rust(file));
        for parent in files {
            for (file, cfg) in declared_by(&parent) {
                parents.entry(file).or_default().push((parent.clone(), cfg));
            }
        }
        Self(parents)
    }

    pub(super) fn cfg(&self, file: &Path) -> Cfg {
        self.cfg_below(file, &mut Vec::new())
    }

    /// `children` ends the search where modules declare each other.
    fn cfg_below(&self, file: &Path, children: &mut Vec<PathBuf>) -> Cfg {
        let Some(file) = dunce::canonicalize(file).ok().filter(|file| !children.contains(file))
        else {
            return Cfg::default();
        };
        let parents = self.0.get(&file).into_iter().flatten();
        children.push(file);
        let ways =
            parents.map(|(parent, cfg)| cfg.and(&self.cfg_below(parent, children))).collect();
        children.pop();
        Cfg::any(ways)
    }
}

/// The file of each `mod name;` in `parent`, and when it is compiled.
pub(crate) fn declared_by(parent: &Path) -> impl Iterator<Item = (PathBuf, Cfg)> {
    let tokens = std::fs::read_to_string(parent).ok().and_then(|text| lex(&text));
    let modules = items(tokens.unwrap_or_default()).modules.into_iter();
    modules.filter_map(|module| Some((file_of(&module, parent)?, module.cfg)))
}

/// The modules of `a.rs` are in `a/`, unless it is a crate's root or a `mod.rs`.
fn file_of(module: &Module, parent: &Path) -> Option<PathBuf> {
    let beside = parent.parent()?;
    let folders =
        [parent.with_extension(""), beside.to_owned()].map(|base| base.join(&module.inline));
    let name = &module.name;
    let candidates = match &module.path {
        Some(path) if module.inline.as_os_str().is_empty() => vec![beside.join(path)],
        Some(path) => folders.iter().map(|folder| folder.join(path)).collect(),
        None => (folders.iter())
            .flat_map(|folder| {
                [folder.join(format!("{name}.rs")), folder.join(name).join("mod.rs")]
            })
            .collect(),
    };
    candidates.iter().find_map(|file| dunce::canonicalize(file).ok())
}
