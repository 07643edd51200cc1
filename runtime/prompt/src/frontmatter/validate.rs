//! Checks a prompt's frontmatter against the flow, and an override's against the built-in prompt's.

use std::collections::HashMap;
use std::ops::Range;

use super::Frontmatter;
use super::read::{Claim, Header};
use crate::diagnostic::{MAX_PER_FILE, clip};
use crate::source::Source;
use crate::{
    Capability, Code, Diagnostic, File, Fix, Interface, Task, TaskChange, ToolName, Type, nearest,
    tools,
};

/// Of one kind. It is well below [`MAX_PER_FILE`], so that warnings alone never end the checking of a file.
const MAX_WARNINGS: usize = 5;

/// An interface, with its tasks found by name.
pub(crate) struct Flow<'a> {
    pub(crate) interface: &'a Interface,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Flow<'a> {
    pub(crate) fn new(interface: &'a Interface) -> Self {
        let positions = interface
            .tasks
            .iter()
            .enumerate()
            .map(|(position, task)| (task.name.as_str(), position));
        Flow { interface, positions: positions.collect() }
    }

    pub(crate) fn task(&self, name: &str) -> Option<&'a Task> {
        self.positions.get(name).map(|&position| &self.interface.tasks[position])
    }

    /// The task that a name which is none was meant to be.
    fn meant(&self, name: &str) -> Option<&'a str> {
        let names = self.interface.tasks.iter().map(|task| task.name.as_str());
        self.task(&File::canonical_name(name)).is_none().then(|| nearest(name, names))?
    }

    /// The edits that take back the false claim at `span`.
    fn retractions(&self, text: &str, claim: &Claim, span: &Range<usize>) -> [Option<Fix>; 2] {
        let Claim::After(other) = claim else { return [Fix::remove_key(text, span), None] };
        let meant = self.meant(other).filter(|_| text.get(span.clone()) == Some(other));
        [meant.map(|meant| Fix::write(span.clone(), meant)), Fix::remove_entry(text, span, other)]
    }

    /// Why the claim is false, if it is.
    fn contradiction(
        &self,
        task: &Task,
        claim: &Claim,
        ancestors: &mut Ancestors,
    ) -> Option<String> {
        let name = &task.name;
        let option = |claimed: bool, actual: bool, what: &str| {
            (claimed != actual).then(|| {
                format!("in the flow, `{name}` is {}{what}", if actual { "" } else { "not " })
            })
        };
        match claim {
            Claim::Named(claimed) => {
                (File::canonical_name(claimed) != *name).then(|| format!("this task is `{name}`"))
            }
            Claim::Planner(claimed) => option(*claimed, task.planner, "the planner"),
            Claim::Sink(claimed) => option(*claimed, task.sink, "the sink"),
            Claim::Optional(claimed) => option(*claimed, task.optional || task.seeded, "optional"),
            Claim::Seeded(claimed) => option(*claimed, task.seeded, "seeded"),
            Claim::After(other) => match self.positions.get(File::canonical_name(other).as_str()) {
                Some(&position) if self.interface.tasks[position].planner && !task.planner => None,
                Some(&position) if ancestors.include(self.interface, position) => None,
                Some(_) => Some(format!("`{name}` doesn't wait for `{other}`")),
                None => Some(match self.meant(other) {
                    Some(meant) => format!("there is no such task; did you mean `{meant}`?"),
                    None => format!("there is no task `{}`", clip(other)),
                }),
            },
        }
    }
}

/// A search through a task's ancestors that goes only as far as the questions put to it.
struct Ancestors {
    found: Vec<bool>,
    frontier: Vec<usize>,
}

impl Ancestors {
    fn include(&mut self, interface: &Interface, wanted: usize) -> bool {
        self.found.resize(interface.tasks.len(), false);
        while !self.found[wanted] {
            let Some(next) = self.frontier.pop() else { return false };
            if self.found.get_mut(next).is_some_and(|found| !std::mem::replace(found, true)) {
                self.frontier.extend(&interface.tasks[next].after);
            }
        }
        true
    }
}

impl Header {
    /// Checks this as the header of `task`'s prompt. `merged` is what it comes to over the built-in's, if any.
    pub(crate) fn check_task(
        &self,
        source: &Source<'_>,
        flow: &Flow<'_>,
        task: &Task,
        merged: &Frontmatter,
    ) -> Vec<Diagnostic> {
        let mut ancestors = Ancestors { found: Vec::new(), frontier: task.after.clone() };
        let disagreements = self.claims.iter().filter_map(|(claim, span)| {
            let label = flow.contradiction(task, claim, &mut ancestors)?;
            let message = format!("the frontmatter of `{}` disagrees with the flow", task.name);
            let fault = source.fault(Code::GraphDisagrees, span.clone(), message).with_label(label);
            let fixes = flow.retractions(&source.text, claim, span).into_iter().flatten();
            Some(
                fault
                    .with_help("the flow decides the graph: change it there, or delete this")
                    .with_fixes(fixes),
            )
        });
        disagreements
            .chain(self.write_tools(source, task))
            .chain(self.no_way_to_write(source, task, merged))
            .chain(self.needs_report(source, flow.interface, task))
            .chain(self.misspelt_tools(source).take(MAX_WARNINGS))
            .take(MAX_PER_FILE)
            .collect()
    }

    /// Only a warning, since the name may be that of an MCP server or of another agent's tool.
    fn misspelt_tools(&self, source: &Source<'_>) -> impl Iterator<Item = Diagnostic> {
        self.granted.iter().chain(&self.denied).filter_map(|(tool, span)| {
            let meant = tools::meant(tool)?;
            let fault = source
                .fault(Code::MisspeltTool, span.clone(), format!("unknown tool `{}`", clip(tool)))
                .with_label(format!("did you mean `{meant}`?"));
            let name = ToolName::new(tool).unscoped();
            let start = source.text.get(span.clone()).and_then(|written| written.find(name));
            let start = start.map(|at| span.start + at);
            let fault = fault.with_fixes(start.map(|at| Fix::write(at..at + name.len(), meant)));
            Some(fault.with_help("if it is an MCP server, write `mcp__` before its name"))
        })
    }

    fn write_tools(&self, source: &Source<'_>, task: &Task) -> impl Iterator<Item = Diagnostic> {
        let writers =
            self.granted.iter().filter(|(tool, _)| !task.edits && tools::writes_files(tool));
        writers.map(|(tool, span)| {
            let message = format!("`{}` is given `{}`, and has no `edits`", task.name, clip(tool));
            source
                .fault(Code::WritesWithoutEdits, span.clone(), message)
                .with_label("this tool writes files")
                .with_help("add `edits` to the task in the flow, or remove the tool")
                .with_fixes([Fix::task(&task.name, TaskChange::SetOption("edits".to_owned()))])
                .with_fixes(Fix::remove_entry(&source.text, span, tool))
        })
    }

    fn no_way_to_write(
        &self,
        source: &Source<'_>,
        task: &Task,
        merged: &Frontmatter,
    ) -> Option<Diagnostic> {
        let span = self
            .tools_at
            .clone()
            .or(self.disallowed_at.clone())
            .filter(|_| task.edits && !task.has_editing_tool)?;
        let can_write = [Capability::Write, Capability::Edit, Capability::Run]
            .iter()
            .any(|way| merged.tools.permits(*way));
        (!can_write).then(|| {
            let message =
                format!("`{}` has `edits`, and its tools leave no way to write a file", task.name);
            source
                .fault(Code::NoWayToWrite, span, message)
                .with_help("allow `Edit` or `Write`, or remove `edits`")
                .with_fixes([Fix::task(&task.name, TaskChange::RemoveOption("edits"))])
        })
    }

    fn needs_report(
        &self,
        source: &Source<'_>,
        interface: &Interface,
        task: &Task,
    ) -> Option<Diagnostic> {
        let span = self.report_at.clone().filter(|_| !self.frontmatter.report())?;
        let label = match task.value.map(|id| interface.ty(id)) {
            _ if task.planner => "a planner's queue comes in its report".to_owned(),
            None | Some(Type::Text) => return None,
            Some(ty) => format!(
                "its value is a `{}`, and a whole reply is a `String`",
                interface.type_name(ty)
            ),
        };
        Some(
            source
                .fault(
                    Code::NeedsReport,
                    span.clone(),
                    format!("`{}` cannot do without a report", task.name),
                )
                .with_label(label)
                .with_fixes(Fix::remove_key(&source.text, &span)),
        )
    }

    /// Checks this as the header of a partial, frame or template, where no task's keys take effect.
    pub(crate) fn check_taskless(&self, source: &Source<'_>) -> Vec<Diagnostic> {
        let fault = |span: &Range<usize>| {
            source
                .fault(
                    Code::KeyWithoutEffect,
                    span.clone(),
                    "this key has no effect outside a task's own prompt",
                )
                .with_help("move it to the prompt of each task that it is meant for")
                .with_fixes(Fix::remove_key(&source.text, span))
        };
        [&self.tools_at, &self.disallowed_at, &self.report_at]
            .into_iter()
            .flatten()
            .map(fault)
            .collect()
    }

    /// What this comes to as the header of an override of `base`.
    pub(crate) fn over(&self, base: &Header) -> Frontmatter {
        let mut merged = self.frontmatter.over(&base.frontmatter);
        // Late frontmatter makes no error, so what would widen the tools is left out instead.
        if self.is_late || base.is_late {
            merged.tools = merged.tools.within(&base.frontmatter.tools);
        }
        merged
    }

    /// Checks this as the header of an override of `base`.
    pub(crate) fn check_override(&self, source: &Source<'_>, base: &Header) -> Vec<Diagnostic> {
        let (is_late, base) = (base.is_late, &base.frontmatter);
        let widens = |span, label: String| {
            let fault = source
                .fault(Code::WidensTools, span, "an override cannot widen a task's tools")
                .with_label(label);
            if is_late { fault.into_warning() } else { fault }
        };
        let added =
            self.granted.iter().filter(|(tool, _)| !base.tools.covers(tool)).map(|(tool, span)| {
                widens(span.clone(), format!("the built-in prompt doesn't allow `{}`", clip(tool)))
                    .with_fixes(Fix::remove_entry(&source.text, span, tool))
            });
        let restored = self.disallowed_at.iter().flat_map(|span| {
            self.frontmatter.tools.restored(&base.tools).map(|tool| {
                widens(span.clone(), format!("the built-in prompt also disallows `{tool}`"))
                    .with_help("keep it in the list")
            })
        });
        let report = self
            .report_at
            .clone()
            .filter(|_| self.frontmatter.report() != base.report())
            .map(|span| {
                let label = format!("the built-in prompt has `report: {}`", base.report());
                source
                    .fault(Code::ChangesReport, span.clone(), "an override cannot change `report`")
                    .with_label(label)
                    .with_fixes(Fix::remove_key(&source.text, &span))
            });
        let most = if is_late { MAX_WARNINGS } else { MAX_PER_FILE };
        added.chain(restored).take(most).chain(report).take(MAX_PER_FILE).collect()
    }
}
