//! Finds a program's overrides in folders, and the files that look meant as overrides and are none.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use preflow_core::types::wording;
use preflow_prompt::{Code, Diagnostic, File, MAX_FILE_BYTES, decode, is_ignored, nearest};

use super::ejected::Ejected;

/// What a prompt's name may be followed by when it was saved under the wrong extension.
const WRONG_EXTENSIONS: &[&str] =
    &["", ".txt", ".md.txt", ".MD", ".Md", ".markdown", ".mdx", ".hbs"];

/// Folders that belong inside a program's own, and the ways in which people misname them.
const INNER_FOLDERS: &[&str] = &["agent", "frame", "frames", "partial", "partials"];

/// A program, as far as the search for its overrides needs it.
pub struct Overridable<'a> {
    /// Its name, in kebab-case.
    pub name: &'a str,
    /// All that can be overridden.
    pub built_in: Vec<File>,
    /// The names of its `lenient` templates.
    pub lenient: Vec<&'a str>,
}

/// The first file of each name in `dirs`, as `read` gives it, and what is wrong with the folders.
pub fn find(
    Overridable { name, built_in, lenient }: Overridable<'_>,
    dirs: &[PathBuf],
    other_programs: &[&str],
    read: &dyn Fn(&Path) -> Result<String, Diagnostic>,
) -> (Vec<File>, Vec<Diagnostic>) {
    let built_in = built_in.into_iter().map(|file| (File::canonical_name(&file.name), file));
    let mut finder = Finder {
        program: name,
        built_in: built_in.collect(),
        lenient,
        read,
        taken: HashSet::new(),
        files: Vec::new(),
        faults: Vec::new(),
    };
    let mut seen = HashSet::new();
    for dir in dirs
        .iter()
        .filter(|dir| seen.insert(dunce::canonicalize(dir).unwrap_or_else(|_| dir.to_path_buf())))
    {
        finder.root(dir, other_programs);
    }
    (finder.files, finder.faults)
}

/// Reads a prompt file, without waiting on a pipe or taking in more than the limit.
pub fn read(path: &Path) -> Result<String, Diagnostic> {
    let bytes = || {
        if !fs::metadata(path)?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    decode(&path.display().to_string(), bytes().map_err(|error| unreadable(path, &error))?)
}

struct Finder<'a> {
    program: &'a str,
    built_in: BTreeMap<String, File>,
    lenient: Vec<&'a str>,
    read: &'a dyn Fn(&Path) -> Result<String, Diagnostic>,
    /// The names that an earlier folder has.
    taken: HashSet<String>,
    files: Vec<File>,
    faults: Vec<Diagnostic>,
}

impl Finder<'_> {
    fn root(&mut self, dir: &Path, other_programs: &[&str]) {
        let program = self.program;
        let entries = match list(dir) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return self.faults.push(unreadable(dir, &error).into_warning());
            }
            Err(error) => return self.faults.push(unreadable(dir, &error)),
        };
        let first = self.files.len();
        for (name, path) in entries {
            let canonical = File::canonical_name(&name);
            if canonical == program {
                self.program_folder(&path);
            } else if !path.is_dir() {
                self.misplaced(&name, &path);
            } else if other_programs.contains(&canonical.as_str()) {
                continue;
            } else if INNER_FOLDERS.contains(&name.as_str()) {
                for (inner, path) in list(&path).unwrap_or_default() {
                    self.misplaced(&format!("{name}/{inner}"), &path);
                }
            } else if nearest(&name, [program]).is_some() {
                self.stray(
                    &path,
                    "this folder is named for no program",
                    format!("did you mean {program}/?"),
                );
            }
        }
        self.taken.extend(self.files[first..].iter().map(|file| File::canonical_name(&file.name)));
    }

    fn program_folder(&mut self, folder: &Path) {
        let ejected = Ejected::read(folder).unwrap_or_else(|fault| {
            self.faults.push(fault.into_warning());
            Ejected::default()
        });
        // Links are followed, and each folder is entered once.
        let mut entered = HashSet::new();
        let mut pending = vec![(String::new(), folder.to_owned())];
        while let Some((prefix, folder)) = pending.pop() {
            let is_new = dunce::canonicalize(&folder).map(|real| entered.insert(real));
            let entries =
                is_new.and_then(|is_new| if is_new { list(&folder) } else { Ok(BTreeMap::new()) });
            let entries = entries.map_err(|error| self.faults.push(unreadable(&folder, &error)));
            for (file_name, path) in entries.unwrap_or_default() {
                let relative = format!("{prefix}{file_name}");
                match relative.strip_suffix(".md").filter(|_| !is_ignored(&file_name)) {
                    Some(name) => self.candidate(name, &path, &ejected),
                    None if !path.is_dir() => self.wrong_extension(&relative, &path),
                    None if file_name.starts_with('.') => {}
                    None => pending.push((format!("{relative}/"), path)),
                }
            }
        }
    }

    fn candidate(&mut self, name: &str, path: &Path, ejected: &Ejected) {
        let canonical = File::canonical_name(name);
        let built_in = self.built_in.get(&canonical);
        if built_in.is_none() && !name.starts_with("partials/") {
            let help = match nearest(name, self.built_in.keys().map(String::as_str)) {
                Some(meant) => format!("did you mean {meant}.md?"),
                None => format!("its prompts are {}", wording::list(self.built_in.keys())),
            };
            return self.stray(path, &format!("`{}` has no prompt `{name}`", self.program), help);
        }
        if self.taken.contains(&canonical) {
            return;
        }
        match (self.read)(path) {
            Ok(text) => {
                let file = File {
                    name: name.to_owned(),
                    path: path.display().to_string(),
                    text: text.into(),
                };
                self.faults.extend(
                    built_in.and_then(|built_in| ejected.outdated(self.program, built_in, &file)),
                );
                self.files.push(file);
            }
            Err(fault) => {
                let is_lenient = self.lenient.contains(&canonical.as_str());
                self.faults.push(if is_lenient { fault.into_warning() } else { fault });
                self.taken.insert(canonical);
            }
        }
    }

    fn wrong_extension(&mut self, relative: &str, path: &Path) {
        if let Some(name) = self.meant(relative, WRONG_EXTENSIONS) {
            self.stray(
                path,
                "an override's name must end in .md",
                format!("rename it to {name}.md"),
            );
        }
    }

    fn misplaced(&mut self, relative: &str, path: &Path) {
        if let Some(name) = self.meant(relative, &[".md"]) {
            let help = format!("to override it, move it to {}/{name}.md", self.program);
            self.stray(path, "a prompt stands outside its program's folder", help);
        }
    }

    /// The prompt that a file with one of these extensions is named for, whichever folder each is in.
    fn meant(&self, relative: &str, extensions: &[&str]) -> Option<String> {
        let stems = extensions.iter().filter_map(|extension| relative.strip_suffix(extension));
        stems.map(File::canonical_name).find_map(|stem| {
            let is_namesake = |name: &&String| name.rsplit('/').next() == stem.rsplit('/').next();
            let exact = self.built_in.get_key_value(&stem).map(|(name, _)| name);
            exact.or_else(|| self.built_in.keys().find(is_namesake)).cloned()
        })
    }

    fn stray(&mut self, path: &Path, what: &str, help: String) {
        let fault =
            Diagnostic::new(Code::StrayOverride, format!("{what}, so it overrides nothing"));
        self.faults.push(fault.in_file(&path.display().to_string()).with_help(help));
    }
}

/// The entries of a folder, by name.
fn list(folder: &Path) -> io::Result<BTreeMap<String, PathBuf>> {
    let named =
        |entry: fs::DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry.path());
    fs::read_dir(folder)?.map(|entry| entry.map(named)).collect()
}

pub(super) fn unreadable(path: &Path, cause: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Unreadable, format!("cannot read {}: {cause}", path.display()))
}
