//! A program's prompts, checked as a whole.

mod check;
mod library;
mod stray;

use std::sync::Arc;

pub(crate) use self::check::check;
pub(crate) use self::library::{PARTIALS, Slot};
use crate::{Diagnostic, File, Frame, Frontmatter, Interface, Template};

/// Every prompt, template and frame of a program, checked and ready to render.
#[derive(Clone, Debug)]
pub struct PromptSet {
    tasks: Vec<Option<Prompt>>,
    templates: Vec<Template>,
    frames: [Template; 3],
}

/// The prompt of one task.
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    /// What its frontmatter says.
    pub frontmatter: Arc<Frontmatter>,
    /// The text below that.
    pub template: Template,
}

/// The outcome of checking a program's prompts.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The prompts, unless a diagnostic is an error.
    pub set: Option<PromptSet>,
    /// Every error and warning.
    pub diagnostics: Vec<Diagnostic>,
    /// The positions of the shared partials that something includes.
    pub used_shared: Vec<usize>,
}

impl PromptSet {
    /// Checks a program's `files` against its flow.
    ///
    /// `shared` are the partials of the folder given to `embed()`, used where `files` has none of that name.
    pub fn check(interface: &Interface, files: &[File], shared: &[File]) -> Checked {
        check(interface, files, shared, &[], None)
    }

    /// Checks `overrides` in the place of those of a program's built-in `files` that have their names.
    ///
    /// An override's frontmatter is laid over the built-in's. The faults of a `lenient` template's override
    /// come as warnings, and the built-in text is used.
    pub fn check_overrides(interface: &Interface, files: &[File], overrides: &[File]) -> Checked {
        check(interface, files, &[], overrides, None)
    }

    /// The prompt of the task at that position in the interface. A Rust task has none.
    pub fn task(&self, index: usize) -> Option<&Prompt> {
        self.tasks.get(index)?.as_ref()
    }

    /// The `template` item at that position in the interface.
    pub fn template(&self, index: usize) -> Option<&Template> {
        self.templates.get(index)
    }

    /// The program's own frame, or the default one.
    pub fn frame(&self, frame: Frame) -> &Template {
        &self.frames[frame as usize]
    }
}
