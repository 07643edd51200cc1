//! Templates, in stages: `tag` reads one tag, `parse` builds the tree, `check` checks it against the types
//! in a `scope` and leaves `op`s, and `render` runs those. For an editor, `check` also takes `notes`, and makes `offers`.

mod check;
mod known;
mod notes;
mod offers;
mod op;
mod parse;
mod render;
mod resolve;
mod scope;
mod tag;
mod tree;

use serde_json::Value;

pub(crate) use check::{Checker, Partials};
pub(crate) use notes::{CURSOR, Notes};
pub use notes::{Target, Use};
pub use offers::{Offer, OfferKind};
pub(crate) use offers::{Purpose, Wanted};
pub(crate) use parse::{Literal, open_blocks, parse};
pub use render::RenderError;
pub(crate) use scope::Scope;
pub use tag::spell_field;
pub(crate) use tree::Document;

use crate::source::Source;
use crate::{Diagnostic, Interface, hidden};

/// How deeply blocks and partials may nest.
const MAX_DEPTH: usize = 32;

/// The size of the longest rendered text.
const MAX_RENDERED_BYTES: usize = 64 << 20;

/// A template that has passed the checker, with its partials taken in.
#[derive(Clone, Debug, Default)]
pub struct Template {
    ops: Vec<op::Op>,
    /// Room for the output, so that most renders allocate once.
    capacity: usize,
}

impl Template {
    /// Checks the text of a task's `confirm:` or `ask:`, which has no frontmatter and no partials.
    ///
    /// # Errors
    ///
    /// Every fault in the text.
    pub fn inline(
        interface: &Interface,
        task: usize,
        text: &str,
    ) -> Result<Template, Vec<Diagnostic>> {
        Self::inline_noting(interface, task, text, None)
    }

    pub(crate) fn inline_noting(
        interface: &Interface,
        task: usize,
        text: &str,
        notes: Option<&Notes>,
    ) -> Result<Template, Vec<Diagnostic>> {
        let unknown = crate::Task::default();
        let task = interface.tasks.get(task).unwrap_or(&unknown);
        let (what, option) =
            if task.asks { ("question", "ask") } else { ("confirmation", "confirm") };
        let scope = Scope::task(interface, task, what);
        let source = Source::new(option, text);
        let mut faults = hidden::check(&source);
        let document = parse(source, 0, &Literal::default(), &mut faults);
        let template = document
            .map(|document| Checker::new(&scope, None, notes, &mut faults).check(&document));
        template.filter(|_| faults.is_empty()).ok_or(faults)
    }

    /// Fills in the template, in one pass and with no escaping.
    ///
    /// `argument` gives each value by position, or `None` for one that is absent:
    ///
    /// | template | arguments |
    /// | --- | --- |
    /// | a task's prompt, `confirm` or `ask` | the globals, then the task's reads |
    /// | a frame | the globals, `task.name`, `task.label`, `task.inputs`, `task.key`, `task.may_skip`, `task.handoff` |
    /// | the continuation frame | as a frame, then `resume.reason`, `resume.answer`, `resume.summary` |
    /// | a `template` item | its struct |
    ///
    /// A secret is only ever tested, so `true` can stand for one that is set.
    ///
    /// # Errors
    ///
    /// Only if the text would be over 64 MiB, or take as many steps.
    pub fn render<'v>(
        &self,
        argument: &dyn Fn(usize) -> Option<&'v Value>,
    ) -> Result<String, RenderError> {
        self.render_noting(argument, &mut |_| {})
    }

    /// As [`render`](Self::render), and tells `printed` of each value that a tag prints. That is the argument
    /// or its part where it lies, unless it is seen through a view.
    ///
    /// # Errors
    ///
    /// As `render`.
    pub fn render_noting<'v>(
        &self,
        argument: &dyn Fn(usize) -> Option<&'v Value>,
        printed: &mut dyn FnMut(&Value),
    ) -> Result<String, RenderError> {
        render::render(&self.ops, self.capacity, argument, printed)
    }

    /// Whether its text can depend on the argument at this position.
    pub fn mentions(&self, position: usize) -> bool {
        op::mentions(&self.ops, position)
    }

    /// Whether it renders nothing but white space, whatever its arguments.
    pub(crate) fn is_blank(&self) -> bool {
        self.ops.iter().all(|op| matches!(op, op::Op::Text(text) if text.trim_start().is_empty()))
    }
}
