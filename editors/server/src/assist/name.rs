//! Finds the name at a place, in a flow or in a prompt, and what it stands for.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use preflow_build::editor::{Analysis, Description, Symbol};
use preflow_prompt::editor::{Prompts, Use};

use crate::files::{Files, RustFile, is_rust};
use crate::workspace::{Program, Workspace};

/// A name at a place.
pub(super) struct Name<'w> {
    pub(super) span: Range<usize>,
    /// A shared partial has one meaning for each program that includes it.
    pub(super) meanings: Vec<Meaning<'w>>,
}

pub(super) struct Meaning<'w> {
    pub(super) program: &'w Program,
    /// What the flow declares for it, if the program has a source and the name is the flow's.
    pub(super) declared: Option<Declared>,
    /// In a prompt, the set that it is in, and its use for each task that gets the file.
    pub(super) uses: Option<(Prompts<'w>, Vec<Use>)>,
}

/// A symbol in one version of a flow.
pub(super) struct Declared {
    pub(super) parsed: Rc<RustFile>,
    position: usize,
    pub(super) symbol: Symbol,
    /// In a question, whether the value is sure to be there.
    is_sure: Option<bool>,
}

impl Declared {
    pub(super) fn flow(&self) -> &Analysis {
        &self.parsed.flows[self.position]
    }

    pub(super) fn describe(&self) -> Option<Description> {
        let description = self.flow().describe(self.symbol)?;
        Some(Description { is_sure: self.is_sure.or(description.is_sure), ..description })
    }
}

pub(super) fn name_at<'w>(
    workspace: &'w Workspace,
    file: &Path,
    offset: usize,
) -> Option<Name<'w>> {
    if is_rust(file) {
        in_flow(workspace, file, offset)
    } else {
        in_prompt(workspace, file, offset)
    }
}

fn in_flow<'w>(workspace: &'w Workspace, file: &Path, offset: usize) -> Option<Name<'w>> {
    let (files, now) = (&workspace.files, workspace.files.text(file)?);
    // The last good version knows more of a flow that is half typed, wherever the text is still the same.
    [files.settled(file)?, files.rust(file)?].into_iter().find_map(|parsed| {
        let offset = now.follow(offset..offset, &parsed.text)?.start;
        let position = parsed.flows.iter().position(|flow| flow.span.contains(&offset))?;
        let (flow, found) =
            (&parsed.flows[position], parsed.flows[position].occurrence_at(offset)?);
        let span = files.follow(file, &parsed, found.span.clone())?;
        let (symbol, is_sure) = (found.symbol, found.is_sure());
        let in_file =
            workspace.programs().filter(|it| it.source.as_ref().is_some_and(|it| it.file == file));
        let program = in_file.min_by_key(|it| it.name() != flow.name())?;
        let is_whole = !now.body[span.end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let declared = Some(Declared { parsed, position, symbol, is_sure });
        is_whole.then(|| Name { span, meanings: vec![Meaning { program, declared, uses: None }] })
    })
}

fn in_prompt<'w>(workspace: &'w Workspace, file: &Path, offset: usize) -> Option<Name<'w>> {
    let (mut span, mut meanings) = (None, Vec::new());
    for program in workspace.programs() {
        let Some((set, prompt)) = program.prompt_at(file, &workspace.files) else { continue };
        let uses = set.uses_at(&prompt.path, offset);
        let Some(first) = uses.first() else { continue };
        span = Some(first.span.clone());
        let declared = program.source.as_ref().and_then(|source| {
            let symbol = source.flow().resolve(&first.target, first.task.as_deref())?;
            Some(Declared {
                parsed: source.parsed.clone(),
                position: source.position,
                symbol,
                is_sure: None,
            })
        });
        meanings.push(Meaning { program, declared, uses: Some((set, uses)) });
    }
    Some(Name { span: span?, meanings })
}

/// Each place in the program's prompts and overrides that names `symbol` of the flow they were checked against.
pub(super) fn uses_of(program: &Program, symbol: Symbol, files: &Files) -> Vec<super::Place> {
    let Some(flow) = program.source.as_ref().map(|source| source.flow()) else { return Vec::new() };
    let names_it = |it: &Use| {
        flow.resolve(&it.target, it.task.as_deref()).is_some_and(|it| flow.is_same(it, symbol))
    };
    let uses = program.prompt_sets().flat_map(Prompts::uses).filter(names_it);
    let mut places =
        Vec::from_iter(uses.filter_map(|it| Some((program.locate(&it.path, files)?, it.span))));
    places.sort_by(|(a, in_a), (b, in_b)| (a, in_a.start).cmp(&(b, in_b.start)));
    places.dedup();
    places
}
