//! From a name to its declaration or its prompt, and to all its uses.

use std::ops::Range;
use std::path::{Path, PathBuf};

use preflow_build::editor::Occurrence;
use preflow_prompt::File;
use preflow_prompt::editor::{Prompts, Target};

use super::name::{Meaning, name_at, uses_of};
use crate::files::Files;
use crate::workspace::{Program, Workspace, in_use};

/// A part of a file.
pub(crate) type Place = (PathBuf, Range<usize>);

/// Where the name at `offset` is declared. From a task's own name, that is its prompt, which may be missing.
pub(crate) fn definitions(workspace: &Workspace, file: &Path, offset: usize) -> Vec<Place> {
    let Some(name) = name_at(workspace, file, offset) else { return Vec::new() };
    let (files, mut places) = (&workspace.files, Vec::new());
    for meaning in &name.meanings {
        let declarations = in_flow(meaning, files, Occurrence::is_declaration);
        let is_on_it = declarations.iter().any(|(it, span)| it == file && *span == name.span);
        let prompt = match &meaning.uses {
            Some((set, uses)) => uses.first().and_then(|used| match &used.target {
                Target::Partial(name) => meaning.program.locate(&partial(*set, name)?.path, files),
                _ => None,
            }),
            None if is_on_it
                || declarations.is_empty()
                || follows_prompt_option(files, file, &name.span) =>
            {
                let prompt = meaning.declared.as_ref().and_then(|it| it.describe()?.prompt);
                prompt.and_then(|name| prompt_file(meaning.program, &name, files))
            }
            None => None,
        };
        for place in prompt.map_or(declarations, |file| vec![(file, 0..0)]) {
            if !places.contains(&place) {
                places.push(place);
            }
        }
    }
    places
}

/// Every place that names what the name at `offset` does: in the flow, its prompts and their overrides.
pub(crate) fn references(
    workspace: &Workspace,
    file: &Path,
    offset: usize,
    with_declaration: bool,
) -> Vec<Place> {
    let meanings = name_at(workspace, file, offset).map(|name| name.meanings).unwrap_or_default();
    let (files, mut places) = (&workspace.files, Vec::new());
    for meaning in &meanings {
        places.extend(in_flow(meaning, files, |it| with_declaration || !it.is_declaration()));
        let (Some(declared), Some(source)) = (&meaning.declared, &meaning.program.source) else {
            continue;
        };
        if std::rc::Rc::ptr_eq(&declared.parsed, &source.parsed) {
            places.extend(uses_of(meaning.program, declared.symbol, files));
        }
    }
    places.sort_by(|(a, in_a), (b, in_b)| (a, in_a.start).cmp(&(b, in_b.start)));
    places.dedup();
    places
}

fn in_flow(
    meaning: &Meaning<'_>,
    files: &Files,
    is_wanted: impl Fn(&Occurrence) -> bool,
) -> Vec<Place> {
    let (Some(declared), Some(source)) = (&meaning.declared, &meaning.program.source) else {
        return Vec::new();
    };
    let place = |it: &Occurrence| {
        Some((source.file.clone(), files.follow(&source.file, &declared.parsed, it.span.clone())?))
    };
    declared
        .flow()
        .occurrences_of(declared.symbol)
        .filter(|it| is_wanted(it))
        .filter_map(place)
        .collect()
}

fn follows_prompt_option(files: &Files, file: &Path, name: &Range<usize>) -> bool {
    let is_option = |before: &str| {
        before.trim_end().strip_suffix(':').is_some_and(|it| it.trim_end().ends_with("prompt"))
    };
    files.text(file).is_some_and(|text| is_option(&text.body[..name.start]))
}

/// The file that `{{> name}}` includes.
pub(super) fn partial<'a>(set: Prompts<'a>, name: &str) -> Option<&'a File> {
    in_use(set)
        .find(|file| File::canonical_name(&file.name).strip_prefix("partials/") == Some(name))
}

/// Where a program's own prompt of this name is, or else is to be.
fn prompt_file(program: &Program, name: &str, files: &Files) -> Option<PathBuf> {
    let own = program
        .prompt_sets()
        .next()?
        .files
        .iter()
        .find(|it| File::canonical_name(&it.name) == name);
    match own {
        Some(file) => program.locate(&file.path, files),
        None => Some(program.source.as_ref()?.prompts.join(format!("{name}.md"))),
    }
}
