//! What may be written at a place, in a prompt or in a flow.

use std::path::Path;

use preflow_build::editor::{Analysis, Need};
use preflow_prompt::editor::{Completion, Offer, OfferKind, Target, complete_inline};

use super::context::{Context, Wanted};
use super::hover::{built_in, markdown};
use crate::files::is_rust;
use crate::workspace::{Program, Workspace};

/// An offer, with what the flow says of it in Markdown.
pub(crate) struct Candidate {
    pub(crate) offer: Offer,
    pub(crate) docs: Option<String>,
}

/// Gives where the text starts that a candidate replaces, and the candidates.
pub(crate) fn complete(
    workspace: &Workspace,
    file: &Path,
    offset: usize,
) -> Option<(usize, Vec<Candidate>)> {
    let (program, Completion { start, offers }) = if is_rust(file) {
        in_flow(workspace, file, offset)?
    } else {
        in_prompt(workspace, file, offset)?
    };
    let flow = program.and_then(|program| program.source.as_ref()).map(|source| source.flow());
    let candidate = |offer: Offer| Candidate { docs: docs(&offer, flow), offer };
    Some((start, offers.into_iter().map(candidate).collect()))
}

fn docs(offer: &Offer, flow: Option<&Analysis>) -> Option<String> {
    let (target, task) = offer.target.as_ref()?;
    let declared = flow.and_then(|flow| flow.describe(flow.resolve(target, task.as_deref())?));
    match (declared, target) {
        (Some(description), _) => Some(markdown(&description, None)),
        (None, Target::Value(name)) => built_in(name).map(str::to_owned),
        (None, _) => None,
    }
}

/// A shared partial is offered what suits every program that includes it, or all of them if none does.
fn in_prompt<'w>(
    workspace: &'w Workspace,
    file: &Path,
    offset: usize,
) -> Option<(Option<&'w Program>, Completion)> {
    let files = &workspace.files;
    let mut users = Vec::from_iter(
        workspace.programs().filter_map(|it| Some((it, it.prompt_at(file, files)?))),
    );
    let includes =
        |(_, (set, prompt)): &(_, (preflow_prompt::editor::Prompts<'_>, &preflow_prompt::File))| {
            set.files.iter().chain(set.overrides).any(|it| it.path == prompt.path)
        };
    if users.iter().any(includes) {
        users.retain(includes);
    }
    let mut all = users.into_iter().filter_map(|(program, (set, prompt))| {
        Some((program, set.complete(&prompt.path, offset)?))
    });
    let (program, mut completion) = all.next()?;
    for (_, other) in all {
        completion.offers.retain(|offer| other.offers.iter().any(|it| it.label == offer.label));
    }
    Some((Some(program), completion))
}

fn in_flow<'w>(
    workspace: &'w Workspace,
    file: &Path,
    offset: usize,
) -> Option<(Option<&'w Program>, Completion)> {
    let (files, text) = (&workspace.files, workspace.files.text(file)?);
    let Context { flow: bracket, start, cursor, wanted } = Context::at(&text.body, offset)?;
    let settled = files.settled(file)?;
    let then = text.follow(bracket..bracket + 1, &settled.text).map(|span| span.start);
    let flow = settled.flows.iter().min_by_key(|flow| Some(flow.span.start) != then)?;
    let has = |flow: &Analysis, it: &&Program| {
        it.source.as_ref().is_some_and(|it| std::ptr::eq(it.flow(), flow))
    };
    let program = workspace.programs().find(|it| has(flow, it));
    let offers = match wanted {
        Wanted::Own(need) => flow.offers(&cursor, &need),
        Wanted::Argument(module) => {
            let name = module.replace('_', "-");
            let is_in_module = |file: &Path| {
                file.with_extension("").ends_with(&module)
                    || file.ends_with(format!("{module}/mod.rs"))
            };
            let mut sources =
                workspace.programs().filter_map(|it| Some((it.name(), it.source.as_ref()?)));
            let (_, callee) =
                sources.find(|(it, source)| *it == name || is_in_module(&source.file))?;
            callee.flow().offers(&cursor, &Need::Parameter)
        }
        Wanted::Prompt => {
            let names =
                program?.prompt_sets().next()?.files.iter().map(|file| file.name.replace('-', "_"));
            names
                .filter(|name| !name.contains('/'))
                .map(|name| Offer::new(name, OfferKind::File, ""))
                .collect()
        }
        Wanted::Question => {
            let task = flow.position_of_task(cursor.task.as_deref()?)?;
            let Completion { start: word, offers } =
                complete_inline(&program?.interface, task, &text.body[start..offset])?;
            return Some((program, Completion { start: start + word, offers }));
        }
        Wanted::Words(words) => {
            words.iter().map(|&word| Offer::new(word, OfferKind::Keyword, "")).collect()
        }
    };
    Some((program, Completion { start, offers }))
}
