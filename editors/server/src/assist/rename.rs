//! Renames something of a flow, with its prompt files and placeholders. The result is checked before it is given.

use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use preflow_build::editor::{Description, Role, parse};
use preflow_prompt::File;
use preflow_prompt::editor::spell_field;

use super::left::{Left, report};
use super::name::{Declared, name_at, uses_of};
use crate::problem::{Changes, Operation, Problem};
use crate::text::{Text, Unit};
use crate::tokens::{Kind, tokens};
use crate::workspace::{Program, Source, Workspace};

pub(crate) struct Renamed {
    pub(crate) changes: Changes,
    /// What the user is to know: the places that were left, and what becomes of stored runs.
    pub(crate) report: Option<String>,
    /// Whether any place was left.
    pub(crate) is_partial: bool,
}

/// What is to be renamed.
struct Subject<'w> {
    program: &'w Program,
    source: &'w Source,
    declared: Declared,
    old: Description,
    /// Where the user asked.
    span: Range<usize>,
}

/// The name at `offset`, and how the flow spells it. An error says why it cannot be renamed.
pub(crate) fn prepare_rename(
    workspace: &Workspace,
    file: &Path,
    offset: usize,
) -> Result<Option<(Range<usize>, String)>, String> {
    Ok(subject(workspace, file, offset)?.map(|subject| (subject.span, subject.old.name)))
}

pub(crate) fn rename(
    workspace: &Workspace,
    file: &Path,
    offset: usize,
    name: &str,
) -> Result<Option<Renamed>, String> {
    let Some(subject) = subject(workspace, file, offset)? else { return Ok(None) };
    let Subject { program, source, declared, old, .. } = &subject;
    let (flow, symbol) = (declared.flow(), declared.symbol);
    // Outside Rust a task is spelled with `-`, and may be typed so.
    let name = if old.role == Role::Task { name.replace('-', "_") } else { name.to_owned() };
    let plain = name.trim_start_matches("r#");
    let is_word = tokens(&name).next().is_some_and(|it| it.kind == Kind::Word && it.text == name);
    if !is_word || !plain.starts_with(|c: char| c.is_alphabetic() || c == '_') {
        return Err(format!(
            "`{name}` is not a name: use letters, digits and `_`, and start with a letter"
        ));
    }
    if plain == old.name {
        return Ok(Some(Renamed { changes: Changes::default(), report: None, is_partial: false }));
    }
    if flow.would_merge(symbol, plain) {
        return Err(format!("the name `{plain}` is taken"));
    }
    let mut edits = flow.rename(symbol, &name);
    let new = subject.renamed(&declared.parsed.text.edited(&edits), plain);
    let spelling = new.as_ref().map_or(plain, |new| &new.spelling);
    let placeholders = flow.occurrences_of(symbol).filter(|it| it.is_placeholder());
    edits.extend(
        placeholders
            .map(|it| respell(&declared.parsed.text, it.span.clone(), old, plain, spelling)),
    );
    let (mut changes, mut left) =
        (Changes::editing(&source.file, edits), Left::find(workspace, source, flow, old));
    let uses = uses_of(program, symbol, &workspace.files);
    for (file, span) in uses.iter().cloned() {
        let Some(text) = workspace.files.text(&file) else { continue };
        let edit = respell(&text, span, old, plain, spelling);
        if text.body[edit.0.clone()] == edit.1 {
            continue;
        }
        if workspace.is_in_home(&file) {
            left.overrides.push((file, edit.0));
        } else {
            changes.edits.entry(file).or_default().push(edit);
        }
    }
    subject.move_prompts(workspace, spelling, &mut changes, &mut left)?;
    let after = workspace.after(&changes);
    refuse_new_errors(workspace, &after, &changes, &left, plain)?;
    // A word such as `else`, or one that `literal` lists, makes no error and is no placeholder either.
    let is_it = |it: &&Program| {
        it.source
            .as_ref()
            .is_some_and(|it| (&it.file, it.position) == (&source.file, source.position))
    };
    let kept = after.programs().find(is_it).map_or(0, |it| uses_of(it, symbol, &after.files).len());
    if kept + left.overrides.len() < uses.len() {
        return Err(format!("a prompt would not take `{spelling}` for a name: choose another"));
    }
    left.add_unread(workspace, program);
    let is_partial = !left.is_empty();
    Ok(Some(Renamed {
        report: report(workspace, old, plain, spelling, &left),
        changes,
        is_partial,
    }))
}

fn subject<'w>(
    workspace: &'w Workspace,
    file: &Path,
    offset: usize,
) -> Result<Option<Subject<'w>>, String> {
    let Some(name) = name_at(workspace, file, offset) else { return Ok(None) };
    let mut meanings = name.meanings.into_iter().filter_map(|it| Some((it.program, it.declared?)));
    let Some((program, declared)) = meanings.next() else { return Ok(None) };
    let (Some(source), Some(old)) = (&program.source, declared.describe()) else { return Ok(None) };
    if let Some((other, _)) = meanings.next() {
        let (first, second) = (program.name(), other.name());
        return Err(format!(
            "both `{first}` and `{second}` include this file: rename `{}` in the flow of one",
            old.name
        ));
    }
    // A type is named in no prompt, so rust-analyzer renames it whole.
    if old.role == Role::Type {
        return Ok(None);
    }
    let is_current =
        workspace.files.rust(&source.file).is_some_and(|now| Rc::ptr_eq(&now, &declared.parsed));
    if !is_current || !declared.flow().is_well_formed() {
        let file = workspace.shown(&source.file);
        return Err(format!(
            "the flow in {file} has an error, which could hide a use of `{}`: mend that first",
            old.name
        ));
    }
    Ok(Some(Subject { program, source, declared, old, span: name.span }))
}

impl Subject<'_> {
    /// What it is in `text`, the flow's file with its new `name`.
    fn renamed(&self, text: &str, name: &str) -> Option<Description> {
        let flows = parse(&text.into()).ok()?;
        flows.get(self.source.position)?.describe(self.declared.symbol).filter(|it| it.name == name)
    }

    /// Moves the prompt that is named for it, and each override of that.
    fn move_prompts(
        &self,
        workspace: &Workspace,
        spelling: &str,
        changes: &mut Changes,
        left: &mut Left,
    ) -> Result<(), String> {
        let Some(old) = self.old.prompt.as_ref().filter(|&name| *name == self.old.spelling) else {
            return Ok(());
        };
        let mut sets = self.program.prompt_sets();
        let own = sets.next().into_iter().flat_map(|set| set.files);
        let prompts = own
            .chain(sets.flat_map(|set| set.overrides))
            .filter(|it| File::canonical_name(&it.name) == *old);
        // The entry in its folder moves, and not what that may be a link to.
        let prompts = prompts.map(|file| self.source.root.join(&file.path));
        let prompts =
            prompts.filter_map(|file| Some(workspace.real(file.parent()?).join(file.file_name()?)));
        for from in std::collections::BTreeSet::from_iter(prompts) {
            let to = from.with_file_name(format!("{spelling}.md"));
            if workspace.is_in_home(&from) {
                left.overrides.push((from, 0..0));
            } else if workspace.files.text(&to).is_some() {
                return Err(format!("the name `{spelling}` is taken by {}", workspace.shown(&to)));
            } else {
                changes.operations.push(Operation::Move(from, to));
            }
        }
        Ok(())
    }
}

/// The edit of one name in a template or in frontmatter.
fn respell(
    text: &Text,
    span: Range<usize>,
    old: &Description,
    name: &str,
    spelling: &str,
) -> (Range<usize>, String) {
    let before = &text.body[..span.start];
    let new = match old.role {
        Role::Field if before.ends_with('.') => spell_field(spelling),
        Role::Field => spelling.to_owned(),
        // A task or a variant keeps the spelling that it was written in.
        _ if text.body[span.clone()] == old.spelling => spelling.to_owned(),
        _ => name.to_owned(),
    };
    (span, new)
}

/// A name that is taken, reserved or a keyword shows as an error that the changes bring, in the checker's own words.
fn refuse_new_errors(
    workspace: &Workspace,
    after: &Workspace,
    changes: &Changes,
    left: &Left,
    name: &str,
) -> Result<(), String> {
    let mut before = workspace.problems();
    let origin = |file: &Path| {
        let moved = changes.operations.iter().find_map(|operation| match operation {
            Operation::Move(from, to) if to == file => Some(from.as_path()),
            _ => None,
        });
        moved.unwrap_or(file).to_owned()
    };
    let is_new = |problem: &&Problem| {
        let file = origin(&problem.file);
        let known = before.iter().position(|it| it.file == file && it.code == problem.code);
        known.map(|at| before.swap_remove(at)).is_none()
            && !left.overrides.iter().any(|(it, _)| *it == file)
    };
    let mut new =
        Vec::from_iter(after.problems().into_iter().filter(|it| it.is_error).filter(is_new));
    new.sort_by_key(|problem| problem.of_prompt.is_some());
    let Some(problem) = new.first() else { return Ok(()) };
    let line = after
        .files
        .text(&problem.file)
        .zip(problem.span.clone())
        .map(|(text, span)| text.position(span.start, Unit::Utf8).0);
    let place = format!("{}:{}", workspace.shown(&origin(&problem.file)), line.unwrap_or(0) + 1);
    Err(format!("with the name `{name}`, {place} would have an error: {}", problem.text))
}
