//! Tasks and blocks: their names, their options and their reads.

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Bound, Kind, Mode, Name, Node, NodeId, Origin, Pace, Read, Scope, SlotId, Target, Task, Ty,
};
use crate::syntax::{self, Group};

impl<'a> Checker<'a> {
    /// Makes a node for each, with nothing in it yet that names another.
    pub(super) fn declare_nodes(&mut self) {
        let (mut sink, mut planner) = (None, None);
        for (id, node) in self.source.nodes.iter().enumerate() {
            let errors = self.diagnostics.len();
            let (name, kind) = match &node.kind {
                syntax::Kind::Task(task) => {
                    let mut checked = self.declare_task(id, task, node.scope);
                    let options = &mut checked.options;
                    options.sink = options.sink && self.is_only("sink", task, &mut sink);
                    options.planner =
                        options.planner && self.is_only("planner", task, &mut planner);
                    (task.name.text.clone(), Kind::Task(Box::new(checked)))
                }
                // Frozen: a block is known by its header in stored runs and in the version of a flow.
                syntax::Kind::For { item, list, .. } => (
                    format!("for {item} in {list}"),
                    Kind::For { list: None, item: 0, pace: Pace::Together, exports: Vec::new() },
                ),
                &syntax::Kind::Repeat { ref rounds, ref until, or_continue } => {
                    let otherwise = if or_continue { " or continue" } else { "" };
                    let name = format!("repeat {rounds} until {}{otherwise}", until.expression);
                    let (rounds, exports, collects) = (Bound::Fixed(1), Vec::new(), Vec::new());
                    (name, Kind::Repeat { rounds, until: None, or_continue, exports, collects })
                }
            };
            self.flow.nodes.push(Node {
                name,
                description: node.description.clone(),
                place: node.place,
                scope: node.scope,
                after: Vec::new(),
                needs: Vec::new(),
                when: None,
                damaged: node.damaged || self.diagnostics.len() > errors,
                kind,
            });
        }
    }

    fn declare_task(&mut self, id: NodeId, task: &'a syntax::Task, scope: Scope) -> Task {
        let name = &task.name;
        if name.text == "editors" {
            let reserved =
                Diagnostic::new(Code::ReservedName, name, "a task cannot be called `editors`");
            self.report(
                reserved
                    .note("in `after`, that word means every task with `edits`")
                    .help("choose another name"),
            );
        }
        if *self.names.tasks.entry(&name.text).or_insert(id) != id {
            self.twice("the task", name);
        }
        let mut options = task.options.clone();
        for option in &task.given {
            let text = option.text.as_str();
            let message = match text {
                "run" | "ask" | "call" | "when" | "after" | "optional" | "seeded" | "sink"
                | "always"
                    if options.planner =>
                {
                    format!(
                        "the planner is an agent that runs first in every run, so it takes no `{text}`"
                    )
                }
                "run" | "ask" | "prompt" | "tools" | "check" | "needs" | "seeded" | "isolated"
                | "handoffs" | "vets" | "unreviewed"
                    if options.calls && !options.planner =>
                {
                    format!("another program does `{name}`, so it takes no `{text}`")
                }
                "retries" | "backoff" | "timeout" if options.calls && !options.planner => {
                    let message =
                        format!("a call makes no attempts, so `{name}` takes no `{text}`");
                    let help = "remove it, and set it on the callee's own tasks";
                    self.report(
                        Diagnostic::new(Code::BadOption, option, message).help(help).or_remove(),
                    );
                    continue;
                }
                "prompt" | "tools" | "check" | "needs" | "isolated" | "handoffs"
                    if options.run.is_some() && !options.planner =>
                {
                    format!("`{name}` is a Rust task, so it takes no `{text}`")
                }
                "check" if task.owns.is_none() => {
                    format!("`{name}` owns no key, so it has no value to `check`")
                }
                "seeded" if options.sink => "the sink cannot be `seeded`".to_owned(),
                "run" | "confirm" | "retries" | "backoff" | "timeout" | "dir" | "edits"
                | "exclusive" | "prompt" | "tools" | "needs" | "isolated" | "handoffs" | "acts"
                | "vets" | "unreviewed"
                    if options.ask.is_some() && !options.planner && !options.calls =>
                {
                    format!("a person answers `{name}`, so it takes no `{text}`")
                }
                _ => continue,
            };
            self.report(
                Diagnostic::new(Code::BadOption, option, message).help("remove it").or_remove(),
            );
            options.sink &= !options.planner;
            options.seeded = false;
        }
        let retries = options.retries.unwrap_or(u32::from(options.run.is_none()));
        if options.backoff.is_some() && retries == 0 && options.ask.is_none() && !options.calls {
            let message =
                format!("`backoff` is the wait before a retry, and `{name}` has no retries");
            let useless = Diagnostic::new(Code::BadOption, given(task, "backoff"), message);
            self.report(
                useless
                    .help("write `retries: 2` beside it, or remove it")
                    .or_set(name, "retries: 2")
                    .or_remove(),
            );
        }
        let roles = [
            (&mut options.planner, "planner"),
            (&mut options.sink, "sink"),
            (&mut options.seeded, "seeded"),
        ];
        for (has_role, role) in roles {
            if scope.is_some() && std::mem::take(has_role) {
                let message = format!("a {role} task cannot be inside a block");
                let misplaced = Diagnostic::new(Code::BadBlock, given(task, role), message);
                self.report(misplaced.help(format!("move `{name}` out of the block")));
            }
        }
        options.isolated |= self.flow.program.isolated && options.is_agent();
        Task { options, ..Task::default() }
    }

    fn is_only(
        &mut self,
        role: &str,
        task: &'a syntax::Task,
        first: &mut Option<&'a Name>,
    ) -> bool {
        let Some(first) = first else {
            *first = Some(&task.name);
            return true;
        };
        let message = format!("a flow has one {role} at most, and `{first}` is already it");
        let help = match role {
            "sink" => format!(
                "keep `sink` on the one that comes last, and order `{}` with `after`",
                task.name
            ),
            _ => format!("make `{}` a `task`", task.name),
        };
        let second =
            Diagnostic::new(Code::SecondSinkOrPlanner, given(task, role), message).help(help);
        self.report(if role == "sink" { second.or_remove() } else { second });
        false
    }

    pub(super) fn resolve_nodes(&mut self) {
        for (id, node) in self.source.nodes.iter().enumerate() {
            let body = match &node.kind {
                syntax::Kind::Task(task) => self.resolve_task(id, task),
                syntax::Kind::For { list, pace, .. } => self.resolve_for(id, list, pace),
                syntax::Kind::Repeat { rounds, until, .. } => {
                    self.resolve_repeat(id, rounds, until)
                }
            };
            let when =
                node.when.as_ref().map(|when| self.condition(id, node.scope, when)).transpose();
            let node = &mut self.flow.nodes[id];
            node.damaged |= body.is_err() || when.is_err();
            node.when = when.unwrap_or(None);
        }
    }

    fn resolve_task(&mut self, id: NodeId, task: &syntax::Task) -> Result<()> {
        let mut outcome = Ok(());
        let mut seen = std::collections::HashSet::new();
        let mut reads = Vec::new();
        for read in &task.reads {
            let resolved = if seen.insert((&read.name.text, read.is_trait, read.mode.keyword())) {
                self.read(id, task, read)
            } else {
                Err(self.twice("the read", &read.name))
            };
            match resolved {
                Ok(read) => reads.push(read),
                Err(reported) => outcome = Err(reported),
            }
        }
        let tools = self.tools_of(task);
        let has_untrusted_tool = tools.iter().any(|&tool| self.flow.tools[tool].options.untrusted);
        self.task_mut(id, |task| {
            (task.reads, task.tools) = (reads, tools);
            task.options.untrusted |= has_untrusted_tool;
        });
        let call = task.call.as_ref().map(|call| self.call(id, call)).transpose();
        let dir = task.dir.as_ref().map(|dir| self.dir(id, dir)).transpose()?;
        self.task_mut(id, |task| task.dir = dir);
        call.and(outcome)
    }

    pub(super) fn task_mut(&mut self, id: NodeId, change: impl FnOnce(&mut Task)) {
        self.flow.task_mut(id).map(change);
    }

    fn read(&mut self, id: NodeId, task: &syntax::Task, read: &syntax::Read) -> Result<Read> {
        let syntax::Read { name, is_trait, mode, place } = read;
        if *is_trait {
            return self.read_of_trait(read);
        }
        let slot = self.known_value(self.flow.nodes[id].scope, name)?;
        let slot = match mode {
            Mode::Prev => self.previous(id, read)?,
            Mode::Rounds => self.rounds(id, read, slot)?,
            Mode::Plain | Mode::Optional => slot,
        };
        let found = &self.flow.slots[slot];
        let refusal = if matches!(found.ty, Ty::Secret(_)) {
            Diagnostic::new(
                Code::MisusedSecret,
                *place,
                format!("the secret `{name}` cannot be a read"),
            )
            .note("what a task reads is shown to its agent")
            .help(
                match task.options.calls {
                    true => "remove it: an argument may name a secret that is not read",
                    false => "remove it: an agent gets it in its environment, and a Rust task from its context",
                },
            ).or_remove()
        } else if task.options.always && *mode == Mode::Plain && found.origin == Origin::Key {
            let message =
                format!("`{}` runs even after a failure, so `{name}` may be absent", task.name);
            Diagnostic::new(Code::AlwaysReadsPlainly, *place, message)
                .help(format!("read it as `{name}?`"))
                .or_write(format!("{name}?"))
        } else {
            return Ok(Read { slot, mode: *mode, place: *place });
        };
        Err(self.report(refusal))
    }

    pub(super) fn known_value(&mut self, scope: Scope, name: &Name) -> Result<SlotId> {
        let slot = self.value(scope, &name.text).ok_or_else(|| self.unknown_value(name))?;
        self.mention(name, Target::Slot(slot));
        Ok(slot)
    }

    fn unknown_value(&mut self, name: &Name) -> Reported {
        self.unknown(name, |this| {
            let unknown = Diagnostic::new(Code::UnknownKey, name, format!("no key or input is called `{name}`"));
            let Self { flow, names, .. } = this;
            let group = [Group::Flags, Group::Traits].into_iter().find(|&group| this.setting(group, &name.text).is_some());
            let item = flow.slots.iter().find(|slot| slot.origin == Origin::Item && slot.name.text == name.text);
            if let Some(group) = group {
                let (member, keyword) = (group.member(), group.keyword());
                unknown.help(format!("it is a {member}, which every task sees as `{keyword}.{name}` without reading it"))
            } else if let Some(&task) = names.tasks.get(name.text.as_str()) {
                match flow.nodes[task].task().and_then(|task| task.owns).map(|key| &flow.slots[key].name) {
                    Some(key) => unknown.help(format!("that is a task; its key is `{key}`")).or_write(key),
                    None => unknown.help(format!("that is a task with no key; to wait for it, write `after: [{name}]`")),
                }
            } else if let Some(block) = item.and_then(|item| item.scope) {
                unknown.help(format!("it exists only inside `{}`", flow.nodes[block].name))
            } else {
                let visible = flow.slots.iter().filter(|slot| match slot.origin {
                    Origin::Trait { .. } | Origin::Flag | Origin::Rounds => false,
                    origin => slot.scope.is_none() || origin == Origin::Item,
                });
                unknown
                    .suggest(&name.text, visible.map(|slot| slot.name.text.as_str()))
                    .or_help(format!("give a task `-> {name}: Type`, or declare it in `inputs`"))
            }
        })
    }
}

/// Where the task has this option, or else its name.
pub(super) fn given<'t>(task: &'t syntax::Task, option: &str) -> &'t Name {
    task.given.iter().find(|given| given.text == option).unwrap_or(&task.name)
}
