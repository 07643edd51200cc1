//! Describes the name at a place, in Markdown.

use std::ops::Range;
use std::path::Path;

use preflow_build::editor::Description;
use preflow_prompt::editor::{Target, Use, key_at};

use super::name::{Meaning, name_at};
use super::navigate::partial;
use crate::files::is_rust;
use crate::workspace::Workspace;

pub(crate) fn hover(
    workspace: &Workspace,
    file: &Path,
    offset: usize,
) -> Option<(Range<usize>, String)> {
    let Some(name) = name_at(workspace, file, offset) else {
        let is_prompt =
            || workspace.programs().any(|it| it.prompt_at(file, &workspace.files).is_some());
        let text = workspace.files.text(file).filter(|_| !is_rust(file) && is_prompt())?;
        let (span, meaning) = key_at(&text.body, offset)?;
        return Some((span.clone(), format!("`{}`: {meaning}.", &text.body[span])));
    };
    let mut texts = Vec::<(String, Vec<&str>)>::new();
    for meaning in &name.meanings {
        let Some(text) = describe(meaning) else { continue };
        match texts.iter_mut().find(|(other, _)| *other == text) {
            Some((_, programs)) => programs.push(meaning.program.name()),
            None => texts.push((text, vec![meaning.program.name()])),
        }
    }
    let text = match texts.len() {
        0 | 1 => texts.pop()?.0,
        _ => Vec::from_iter(
            texts.iter().map(|(text, of)| format!("In {}:\n\n{text}", of.join(", "))),
        )
        .join("\n\n---\n\n"),
    };
    Some((name.span, text))
}

fn describe(Meaning { declared, uses, .. }: &Meaning<'_>) -> Option<String> {
    let description = declared.as_ref().and_then(|it| it.describe());
    let Some((set, uses)) = uses else {
        let description = description?;
        let sureness = description.is_sure.map(|is_sure| match is_sure {
            true => "It is sure to be there.",
            false => "It may be absent.",
        });
        return Some(markdown(&description, sureness));
    };
    let sureness = sureness(uses);
    Some(match (description, uses.first()?) {
        (Some(description), _) => markdown(&description, sureness.as_deref()),
        (None, Use { target: Target::Partial(name), .. }) => {
            format!("The partial in `{}`.", partial(*set, name)?.path)
        }
        (
            None,
            Use {
                target: Target::Value(name) | Target::Field(_, name), value: Some((ty, _)), ..
            },
        ) => {
            let parts =
                [Some(code(&format!("{name}: {ty}"))), built_in(name).map(str::to_owned), sureness];
            Vec::from_iter(parts.into_iter().flatten()).join("\n\n")
        }
        (None, Use { target: Target::Variant(ty, name), .. }) => code(&format!("{ty}::{name}")),
        (None, _) => return None,
    })
}

/// Whether a value is there at one tag, for every task that gets it.
fn sureness(uses: &[Use]) -> Option<String> {
    uses.first()?.value.as_ref()?;
    let unsure = Vec::from_iter(uses.iter().filter(|it| matches!(it.value, Some((_, false)))));
    Some(match unsure.first() {
        None => "It is sure to be there.".to_owned(),
        Some(Use { task: Some(task), .. }) if unsure.len() < uses.len() => {
            format!("It may be absent here, in the prompt of `{task}`.")
        }
        Some(_) => "It may be absent here.".to_owned(),
    })
}

pub(super) fn markdown(
    Description { signature, docs, facts, .. }: &Description,
    last: Option<&str>,
) -> String {
    let facts = Vec::from_iter(facts.iter().map(String::as_str).chain(last)).join(" ");
    let parts = [code(signature), docs.clone(), facts];
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n\n")
}

fn code(text: &str) -> String {
    format!("```rust\n{text}\n```")
}

/// What a name holds that a loop or a frame gives, and no flow.
pub(super) fn built_in(name: &str) -> Option<&'static str> {
    Some(match name {
        "this" => "The item of the innermost `#each`, or else the struct of a template.",
        "@index" => "The item's position, from 0.",
        "@first" => "Whether the item is the first.",
        "@last" => "Whether the item is the last.",
        "task.name" => "The task's name.",
        "task.label" => "The task's `label`, or else its name.",
        "task.inputs" => "Each input that the task gets, in a fence of its own.",
        "task.key" => "The key that the task owns.",
        "task.may_skip" => "Whether the task may report `not_needed`.",
        "task.handoff" => "Whether any task could get its handoff.",
        "resume.reason" => "Why the work is being resumed.",
        "resume.answer" => "A person's answer, in a fence.",
        "resume.summary" => "What the task last reported, in a fence.",
        _ => return None,
    })
}
