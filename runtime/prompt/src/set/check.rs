//! Pairs each task, template and frame with its file, and accounts for the files that are left over.

use std::collections::HashSet;

use super::library::{Library, PARTIALS, Slot};
use super::stray::stray;
use super::{Checked, Prompt, PromptSet};
use crate::diagnostic::{Identity, listing};
use crate::frontmatter::Flow;
use crate::template::{Checker, Document, Notes, Scope, Target};
use crate::{
    Code, Diagnostic, File, Fix, Frame, Interface, Task, TaskChange, Template, TemplateItem,
    nearest,
};

/// With `notes`, it also records what an editor asks about.
pub(crate) fn check(
    interface: &Interface,
    files: &[File],
    shared: &[File],
    overrides: &[File],
    notes: Option<&Notes>,
) -> Checked {
    let mut faults = Vec::new();
    let mut library = Library::new(files, shared, overrides, &mut faults);
    library.notes = notes;
    let named = interface.tasks.iter().filter_map(|task| task.prompt.as_deref()).collect();
    let (flow, (in_named, meant)) = (Flow::new(interface), Default::default());
    let mut checker = SetChecker { interface, flow, library, faults, named, in_named, meant };
    let tasks = interface.tasks.iter().map(|task| task.agent.then(|| checker.task(task))).collect();
    let frames = Frame::ALL.map(|frame| checker.frame(frame));
    let fallback = (!overrides.is_empty()).then_some(files);
    let templates = interface.templates.iter().map(|item| checker.item(item, fallback)).collect();
    checker.left_over();

    let SetChecker { library, faults: mut diagnostics, .. } = checker;
    let mut seen = HashSet::new();
    diagnostics.retain(|fault| seen.insert(fault.clone()));
    if !overrides.is_empty() {
        // Whoever wrote the overrides cannot act on a warning about a built-in file.
        diagnostics.retain(|fault| {
            !fault.is_always_warning()
                || overrides.iter().any(|file| fault.path() == Some(&file.path))
        });
    }
    let included = library.slots.iter().filter(|(name, _)| library.was_included(name));
    Checked {
        set: (!diagnostics.iter().any(Diagnostic::is_error)).then_some(PromptSet {
            tasks,
            templates,
            frames,
        }),
        used_shared: included.filter_map(|(_, slot)| slot.shared).collect(),
        diagnostics,
    }
}

struct SetChecker<'a, 'f> {
    interface: &'a Interface,
    flow: Flow<'a>,
    library: Library<'f>,
    faults: Vec<Diagnostic>,
    /// The names that `prompt` options give.
    named: HashSet<&'a str>,
    /// The faults found in those files so far.
    in_named: HashSet<Identity>,
    /// The files that a misspelt `prompt` is taken to mean, which are therefore no strays.
    meant: HashSet<String>,
}

impl<'f> SetChecker<'_, 'f> {
    fn task(&mut self, task: &Task) -> Prompt {
        let slot = match &task.prompt {
            Some(name) => self.require_named(name),
            None => self.require(&task.name, if task.planner { "planner" } else { "task" }),
        };
        let Some(slot) = slot else { return Prompt::default() };
        let (mut prompt, mut faults) = (Prompt::default(), Vec::new());
        if let Some(mut opened) = slot.open(&mut faults) {
            prompt.frontmatter = opened.check_header(&self.flow, task, &mut faults).into();
            if let Some(notes) = self.library.notes {
                for (name, span) in opened.header.named_tasks(&opened.source.text) {
                    notes.add(opened.source.path, span, Target::Task(File::canonical_name(name)));
                }
            }
            let document = opened.parse(&mut faults);
            let scope = Scope::task(self.interface, task, "prompt");
            prompt.template = compile(&mut self.library, &scope, document, &mut faults);
            refuse_blank(slot, &prompt.template, &mut faults);
        }
        self.add_faults_of(task, faults);
        prompt
    }

    /// A file that several tasks use is checked for each. A fault of it is reported once, for the first.
    fn add_faults_of(&mut self, task: &Task, mut faults: Vec<Diagnostic>) {
        if task.prompt_name().is_some_and(|name| self.named.contains(name)) {
            faults.retain(|fault| self.in_named.insert(fault.identity()));
            let note = format!("this is the prompt of the task `{}`", task.name);
            faults = faults.into_iter().map(|fault| fault.with_note(&note)).collect();
        }
        self.faults.append(&mut faults);
    }

    fn require_named(&mut self, name: &str) -> Option<Slot<'f>> {
        let slot = self.library.slots.get(name).copied();
        if slot.is_none() {
            let tasks =
                self.interface.tasks.iter().filter(|task| task.prompt.as_deref() == Some(name));
            let first = tasks.clone().next().map_or(name, |task| &task.name);
            let tasks = listing(tasks.map(|task| task.name.as_str()));
            let message =
                format!("`{}` has no prompt `{name}` for {tasks}", self.interface.program);
            let (help, fix) = match nearest(name, self.library.slots.keys().map(String::as_str)) {
                Some(meant) => {
                    self.meant.insert(meant.to_owned());
                    let option = format!("prompt: {}", meant.replace('-', "_"));
                    let help = format!("did you mean `{option}`?");
                    (help, Some(Fix::task(first, TaskChange::SetOption(option))))
                }
                None => (format!("write agent/{name}.md beside the flow"), None),
            };
            let fault =
                Diagnostic::new(Code::MissingPrompt, message).with_help(help).of_item(first);
            self.faults.push(fault.with_fixes(fix).with_fixes([Fix::create(name)]));
        }
        slot
    }

    fn frame(&mut self, frame: Frame) -> Template {
        let (scope, mut faults) = (Scope::frame(self.interface, frame), Vec::new());
        let default = frame.default_file();
        let slot = self.library.slots.get(frame.name()).copied();
        let slot = slot.unwrap_or(Slot { built_in: Some(&default), ..Slot::default() });
        let template =
            compile(&mut self.library, &scope, slot.parse_taskless(&mut faults), &mut faults);
        if frame == Frame::Report {
            refuse_blank(slot, &template, &mut faults);
        }
        self.faults.append(&mut faults);
        template
    }

    /// `fallback` holds the built-in files, if overrides are in use.
    fn item(&mut self, item: &TemplateItem, fallback: Option<&[File]>) -> Template {
        if self.require(&item.name, "template").is_none() {
            return Template::default();
        }
        let scope = Scope::item(self.interface, item);
        let was_exhausted = self.library.exhausted;
        let (mut template, mut faults) = compile_item(&mut self.library, &scope, &item.name);
        if let Some(files) =
            fallback.filter(|_| item.lenient && faults.iter().any(Diagnostic::is_error))
        {
            let note =
                format!("the template `{}` is lenient, so its built-in text is used", item.name);
            self.faults
                .extend(faults.into_iter().map(|fault| fault.into_warning().with_note(&note)));
            self.library.exhausted = was_exhausted;
            (template, faults) = compile_item(
                &mut Library::new(files, &[], &[], &mut Vec::new()),
                &scope,
                &item.name,
            );
        }
        self.faults.append(&mut faults);
        template
    }

    fn require(&mut self, name: &str, what: &str) -> Option<Slot<'f>> {
        let slot = self.library.slots.get(name).copied();
        if slot.is_none() {
            let message =
                format!("the {what} `{name}` of `{}` has no prompt", self.interface.program);
            let or_rust =
                if what == "task" { ", or give the task a Rust function with `run:`" } else { "" };
            let help = format!("write agent/{name}.md beside the flow{or_rust}");
            let fault = Diagnostic::new(Code::MissingPrompt, message).with_help(help).of_item(name);
            self.faults.push(fault.with_fixes([Fix::create(name)]));
        }
        slot
    }

    fn left_over(&mut self) {
        let agents = self.interface.tasks.iter().filter_map(Task::prompt_name);
        let items = self.interface.templates.iter().map(|item| item.name.as_str());
        let wanted: Vec<&str> = agents.chain(items).chain(Frame::ALL.map(Frame::name)).collect();
        let known: HashSet<&str> = wanted.iter().copied().collect();
        // A file that failed may hold the tag that includes a partial.
        let saw_every_tag = !self.faults.iter().any(Diagnostic::is_error);
        for (name, slot) in &self.library.slots {
            let is_spoken_for =
                known.contains(name.as_str()) || name == "readme" || self.meant.contains(name);
            let Some(file) = slot.in_use().filter(|_| !is_spoken_for) else {
                continue;
            };
            if !name.starts_with(PARTIALS) {
                let fault = stray(&self.flow, &self.library, name, file, &wanted);
                self.faults.push(fault);
            } else if slot.shared.is_none() && !self.library.was_included(name) {
                slot.parse_taskless(&mut self.faults);
                if saw_every_tag {
                    let message =
                        format!("nothing in `{}` includes `{name}`", self.interface.program);
                    let help = format!(
                        "include it with `{{{{> {}}}}}`, or delete it",
                        &name[PARTIALS.len()..]
                    );
                    self.faults.push(
                        Diagnostic::new(Code::UnusedPartial, message)
                            .in_file(&file.path)
                            .with_help(help)
                            .with_fixes([Fix::delete()]),
                    );
                }
            }
        }
    }
}

fn compile_item(
    library: &mut Library<'_>,
    scope: &Scope<'_>,
    name: &str,
) -> (Template, Vec<Diagnostic>) {
    let (slot, mut faults) = (library.slots.get(name).copied().unwrap_or_default(), Vec::new());
    let template = compile(library, scope, slot.parse_taskless(&mut faults), &mut faults);
    refuse_blank(slot, &template, &mut faults);
    (template, faults)
}

fn compile(
    library: &mut Library<'_>,
    scope: &Scope<'_>,
    document: Option<Document<'_>>,
    faults: &mut Vec<Diagnostic>,
) -> Template {
    let Some(document) = document else { return Template::default() };
    let before = faults.len();
    let notes = library.notes;
    let template = Checker::new(scope, Some(library), notes, faults).check(&document);
    library.exhausted |= faults[before..].iter().any(|fault| fault.code() == Code::Limit.as_str());
    template
}

fn refuse_blank(slot: Slot<'_>, template: &Template, faults: &mut Vec<Diagnostic>) {
    if let Some(file) = slot.in_use()
        && template.is_blank()
        && !faults.iter().any(Diagnostic::is_error)
    {
        let fault =
            Diagnostic::new(Code::EmptyPrompt, format!("the prompt `{}` is empty", file.name));
        faults.push(fault.in_file(&file.path).with_help("write its text, below any frontmatter"));
    }
}
