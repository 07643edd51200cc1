//! Reads a program's prompt files, and checks them against its flow.

use std::fmt::Write;
use std::path::Path;

use preflow_prompt::{Diagnostic, File, Interface, PromptSet};

use super::files::shown;
use super::find::Found;
use super::output::{Output, raise};
use super::sources::Sources;
use crate::interface::{fingerprint, interface};

/// The prompt files under some folders.
#[derive(Default)]
pub struct Folder {
    /// The files.
    pub files: Vec<File>,
    /// Each file that could not be read, by its position. It has a stand-in, so that it is not missed too.
    unread: Vec<(usize, Diagnostic)>,
}

impl Folder {
    /// Adds those of a folder. Each file's name is `prefix` and then its path under `folder`.
    pub(super) fn add(&mut self, root: &Path, folder: &Path, prefix: &str, sources: &dyn Sources) {
        for entry in sources.list(folder) {
            let Some(file) = &entry.map_or_else(|unlisted| unlisted.path, Some) else { continue };
            if file
                .file_name()
                .is_none_or(|name| preflow_prompt::is_ignored(&name.to_string_lossy()))
            {
                continue;
            }
            let (name, path) = (shown(folder, &file.with_extension("")), shown(root, file));
            let text = sources.prompt(file, &path).unwrap_or_else(|fault| {
                self.unread.push((self.files.len(), fault));
                "unread".to_owned()
            });
            self.files.push(File { name: format!("{prefix}{name}"), path, text: text.into() });
        }
    }
}

/// One program's prompts, checked.
pub struct Embedded {
    /// What they were checked against.
    pub interface: Interface,
    /// Its own files, and then the shared partials that it includes.
    pub files: Vec<File>,
    /// Every error and warning.
    pub faults: Vec<Diagnostic>,
}

pub(super) fn check(
    root: &Path,
    found: &Found,
    flows: &[Found],
    shared: &Folder,
    sources: &dyn Sources,
) -> Embedded {
    let interface = interface(&found.compiled.flow);
    let mut own = Folder::default();
    own.add(root, &found.folder().join("agent"), "", sources);
    let Folder { mut files, unread } = own;
    let namesakes = flows.iter().filter(|other| {
        !std::ptr::eq(*other, found)
            && other.folder() == found.folder()
            && other.compiled.well_formed
    });
    // Flows that exclude each other may share a folder, and each have prompts of its own there.
    for other in namesakes.filter(|other| other.name() == found.name()) {
        let theirs = crate::interface::interface(&other.compiled.flow);
        files.retain(|file| taker(&interface, file).is_some() || taker(&theirs, file).is_none());
    }
    let checked = PromptSet::check(&interface, &files, &shared.files);
    let unread_shared =
        shared.unread.iter().filter(|(position, _)| checked.used_shared.contains(position));
    let unread = unread.iter().chain(unread_shared).map(|(_, fault)| fault.clone());
    let faults = unread.chain(checked.diagnostics).collect();
    files.extend(checked.used_shared.iter().map(|&position| shared.files[position].clone()));
    Embedded { interface, files, faults }
}

/// The first of the flow's tasks or templates whose prompt `file` is.
fn taker<'a>(interface: &'a Interface, file: &File) -> Option<&'a str> {
    let name = File::canonical_name(&file.name);
    let tasks = interface.tasks.iter().filter(|task| task.prompt_name() == Some(&name));
    let templates = interface.templates.iter().filter(|template| template.name == name);
    tasks.map(|it| &*it.name).chain(templates.map(|it| &*it.name)).next()
}

impl Embedded {
    /// Hands the warnings to cargo, and gives each error with its [`item`](Self::item). `flow` is the path of the
    /// flow's file.
    pub(super) fn report(&self, flow: &str, output: &mut Output) -> Vec<(String, &str)> {
        let mut errors = Vec::new();
        for fault in &self.faults {
            let text = match fault.path() {
                None if !fault.is_error() => fault.clone().in_file(flow).to_string(),
                _ => fault.to_string(),
            };
            // rustc and cargo each put the word back.
            match text.strip_prefix("warning: ") {
                Some(warning) => output.warning(warning),
                None => errors.push((
                    text.strip_prefix("error: ").unwrap_or(&text).to_owned(),
                    self.item(fault).unwrap_or_default(),
                )),
            }
        }
        errors
    }

    /// The task or template that a fault is about. Of several that share a prompt, it is the first.
    fn item<'a>(&'a self, fault: &'a Diagnostic) -> Option<&'a str> {
        let Some(path) = fault.path() else { return fault.item() };
        taker(&self.interface, self.files.iter().find(|file| file.path == path)?)
    }

    /// An expression for the macro to include: the fingerprint of the flow, and its prompts.
    pub(super) fn source(&self, errors: &[(String, &str)]) -> String {
        let mut source = "{\n".to_owned();
        source.extend(errors.iter().map(|(error, item)| raise(error, item)));
        _ = writeln!(source, "({}, &[", fingerprint(&self.interface));
        for File { name, path, text } in self.files.iter().filter(|_| errors.is_empty()) {
            _ = writeln!(
                source,
                "__preflow::table::Prompt {{ name: {name:?}, path: {path:?}, text: {text:?} }},"
            );
        }
        source + "])\n}\n"
    }
}
