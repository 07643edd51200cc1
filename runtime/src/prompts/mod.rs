//! The prompts of a run: the embedded set, checked once per process, or a set with overrides.

pub(crate) mod ejected;
pub(crate) mod folder;
mod interface;
pub(crate) mod overrides;
#[cfg(feature = "remote-prompts")]
pub(crate) mod remote;

use std::collections::HashMap;
use std::sync::Arc;

use preflow_prompt::{File, Frame, Interface, PromptSet, Template};
use serde_json::Value;

use crate::PromptSource;
use crate::data::Datum;
use crate::table::{Flow, NodeId};

/// What a run renders its requests from. The default is the program's embedded set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prompts {
    pub(crate) replaced: Option<Arc<PromptSet>>,
    pub(crate) source: PromptSource,
    /// The files that override embedded prompts.
    pub(crate) overrides: Vec<String>,
    /// What the user should know about them, each as a whole message.
    pub(crate) warnings: Vec<String>,
}

impl Prompts {
    pub(crate) fn set(&self, flow: &Flow) -> Result<&PromptSet, String> {
        match &self.replaced {
            Some(set) => Ok(set),
            None => flow.embedded().set.as_ref().map_err(String::clone),
        }
    }
}

/// A program's own prompts, parsed. The build has checked them, so an error here means tables that the
/// macro did not write.
#[derive(Debug)]
pub(crate) struct Embedded {
    pub(crate) interface: Interface,
    set: Result<PromptSet, String>,
    confirmations: HashMap<NodeId, Template>,
}

impl Flow {
    pub(crate) fn embedded(&self) -> &'static Embedded {
        self.derived.prompts.get_or_init(|| {
            let interface = interface::of(self);
            let checked = PromptSet::check(&interface, &self.prompt_files(), &[]);
            let errors = || checked.diagnostics.iter().map(|error| format!("{error}\n")).collect();
            let set = checked.set.ok_or_else(errors);
            let confirmations = (self.tasks().enumerate())
                .filter_map(|(number, (id, task))| {
                    Some((id, Template::inline(&interface, number, task.confirm?).ok()?))
                })
                .collect();
            Embedded { interface, set, confirmations }
        })
    }

    pub(crate) fn prompt_files(&self) -> Vec<File> {
        let file = |prompt: &crate::table::Prompt| File {
            name: prompt.name.to_owned(),
            path: prompt.path.to_owned(),
            text: prompt.text.into(),
        };
        self.prompts.iter().map(file).collect()
    }

    /// All that can be overridden: the embedded files, and the default frames that agent tasks are sent.
    pub(crate) fn built_in_files(&self) -> Vec<File> {
        let mut files = self.prompt_files();
        if self.tasks().any(|(_, task)| task.is_agent()) {
            let is_default =
                |frame: &Frame| self.prompts.iter().all(|prompt| prompt.name != frame.name());
            files.extend(Frame::ALL.into_iter().filter(is_default).map(Frame::default_file));
        }
        files
    }
}

/// Renders a template whose arguments are the inputs, traits and flags, and then `rest`.
pub(crate) fn render<'v>(
    template: &Template,
    globals: &'v [Option<Arc<Datum>>],
    rest: impl Fn(usize) -> Option<&'v Value>,
) -> Result<String, String> {
    render_frame(template, globals, &[], rest)
}

/// As [`render`], with the `unlisted` inputs left out of `task.inputs`.
pub(crate) fn render_frame<'v>(
    template: &Template,
    globals: &'v [Option<Arc<Datum>>],
    unlisted: &[usize],
    rest: impl Fn(usize) -> Option<&'v Value>,
) -> Result<String, String> {
    let argument = |at: usize| match globals.get(at) {
        Some(global) => global.as_deref().map(Datum::json),
        None => rest(at - globals.len()),
    };
    template.render_unlisting(unlisted, &argument).map_err(|error| error.to_string())
}

/// Renders a template that sees what a task sees.
pub(crate) fn render_task(
    template: &Template,
    globals: &[Option<Arc<Datum>>],
    reads: &[Option<Arc<Datum>>],
) -> Result<String, String> {
    render(template, globals, |at| reads.get(at)?.as_deref().map(Datum::json))
}

/// A task's `confirm` text.
pub(crate) fn confirmation(
    flow: &Flow,
    task: NodeId,
    globals: &[Option<Arc<Datum>>],
    reads: &[Option<Arc<Datum>>],
) -> Result<String, String> {
    let template = flow.embedded().confirmations.get(&task);
    render_task(template.ok_or("its `confirm` text is not a valid template")?, globals, reads)
}
