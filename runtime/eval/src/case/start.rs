//! What a case starts from: its parameters, and for one task, all that the tasks before it would have left.

use std::path::Path;
use std::sync::Arc;

use preflow_core::flow::table::{Flow, Slot, SlotId};
use preflow_core::flow::{Found, ParamKind, Params};
use preflow_core::schedule::Focus;
use preflow_core::types::{Error, wording};
use preflow_engine::run::{AnyProgram, Detected};
use serde_json::Value;

use super::answers::task_id;
use super::source::{Fault, Node, entries_of};
use super::value::Reader;
use crate::folder::stays_inside;

#[derive(Clone)]
pub(crate) struct Start {
    /// Those of the run. A task's own are in its focus, and are the same unless it is inside a call.
    pub(crate) run: Params,
    pub(crate) focus: Option<Focus>,
    /// The traits that the case sets, whatever is detected.
    fixed_traits: Vec<SlotId>,
    detects: bool,
}

impl Start {
    /// `defaults` has the secrets, and the flags of the config.
    pub(super) fn new(defaults: &Params, task: Option<Node<'_>>) -> Result<Self, Fault> {
        let mut run = defaults.clone();
        let focus = task.map(|task| {
            Focus::new(&mut run, &task_id(task, task.text()?)?).map_err(|why| task.fault(why))
        });
        let focus = focus.transpose()?;
        Ok(Self { run, focus, fixed_traits: Vec::new(), detects: false })
    }

    /// The parameters of the program that the case's task is of.
    pub(crate) fn own(&self) -> &Params {
        self.focus.as_ref().map_or(&self.run, |focus| &focus.params)
    }

    fn own_mut(&mut self) -> &mut Params {
        self.focus.as_mut().map_or(&mut self.run, |focus| &mut focus.params)
    }

    pub(super) fn read_params(
        &mut self,
        tables: [Option<Node<'_>>; 3],
        has_dir: bool,
        reader: &mut Reader,
    ) -> Result<(), Fault> {
        let flow = self.own().flow();
        for (kind, table) in
            [ParamKind::Inputs, ParamKind::Traits, ParamKind::Flags].into_iter().zip(tables)
        {
            for entry in entries_of(table)? {
                let slot = kind.find(flow, entry.key).map_err(|why| entry.fault(why))?;
                if flow.slot(slot).is_secret() {
                    return Err(entry.fault(format!(
                        "the input `{}` is a secret, which no case may hold",
                        entry.key
                    )));
                }
                let value = reader.value(entry, flow, slot)?;
                self.own_mut().set(slot, value.json()).map_err(|why| entry.fault(why))?;
            }
        }
        let traits = || ParamKind::Traits.slots(flow);
        self.fixed_traits = traits()
            .map(|(id, _)| id)
            .filter(|&id| self.own().values()[id as usize].is_some())
            .collect();
        // A case that has its traits and no folder has nothing to detect, and an `Option` that it lacks is absent.
        let is_whole = tables[1].is_some() && !has_dir;
        let is_open = |(id, slot): (_, &Slot)| {
            !(self.fixed_traits.contains(&id) || is_whole && slot.is_optional())
        };
        self.detects = flow.detects && traits().any(is_open);
        Ok(())
    }

    pub(super) fn read_context(
        &mut self,
        tables @ [values, handoffs, failures, note]: [Option<Node<'_>>; 4],
        reader: &mut Reader,
    ) -> Result<(), Fault> {
        let Some(focus) = &mut self.focus else {
            let mut given = tables
                .into_iter()
                .flatten()
                .filter(|it| !it.entries().is_ok_and(|all| all.is_empty()));
            return given.next().map_or(Ok(()), |it| {
                Err(it.fault(format!("`{}` is for a case with a `task`", it.key)))
            });
        };
        for entry in entries_of(values)? {
            read_value(focus, entry, entry.key.replace('-', "_"), reader)?;
        }
        focus.infer_rounds();
        for entry in entries_of(handoffs)? {
            let added = focus.add_handoff(&task_id(entry, entry.key)?, entry.text()?.to_owned());
            added.map_err(|why| entry.fault(why))?;
        }
        for entry in entries_of(failures)? {
            let added = focus.add_failure(&task_id(entry, entry.key)?, entry.text()?.to_owned());
            added.map_err(|why| entry.fault(why))?;
        }
        if let Some(note) = note {
            if focus.params.flow().tasks().all(|(_, task)| !task.planner) {
                return Err(note.fault("a `note` is a planner's, and the program has none"));
            }
            focus.note = Some(note.text()?.to_owned());
        }
        Ok(())
    }

    pub(super) fn detects(&self) -> bool {
        self.detects
    }

    /// The same with the traits of a folder and the defaults, if a run could start from that.
    pub(crate) fn completed(&self, program: &dyn AnyProgram, dir: &Path) -> Result<Self, String> {
        let mut start = self.clone();
        start.complete_params(program, dir).map_err(|why| why.to_string())?;
        start.focus.iter_mut().try_for_each(Focus::complete)?;
        start.escaping_dir().map_or(Ok(start), Err)
    }

    fn complete_params(&mut self, program: &dyn AnyProgram, dir: &Path) -> Result<(), Error> {
        let detected = self.detects.then(|| self.detect(program, dir)).transpose()?;
        let (flow, mut traits) = (self.own().flow(), detected.flatten().unwrap_or_default());
        traits.retain(|name, _| self.fixed_traits.iter().all(|&slot| flow.slot(slot).name != name));
        self.own_mut().extend(ParamKind::Traits, &traits)?;
        self.own_mut().complete()?;
        if let Some(focus) = self.focus.as_ref().filter(|focus| focus.id.caller().is_none()) {
            self.run = focus.params.clone();
        }
        Ok(())
    }

    fn detect(&self, program: &dyn AnyProgram, dir: &Path) -> Detected {
        let Some(call) = self.focus.as_ref().and_then(|focus| focus.id.caller()) else {
            return program.detect_traits(dir);
        };
        let (mut flow, mut bound) = (program.flow(), program.bind_for_run(&self.run)?);
        for name in call.path().split('/') {
            let call = flow.calls().find(|&(node, _)| flow.node(node).name == name);
            if let Some((_, call)) = call {
                (flow, bound) =
                    (call.flow(), bound.callee(call.position, Params::new(call.flow())));
            }
        }
        bound.detect(dir)
    }

    /// Says which task has been given a `dir` outside the copy, as a value from a stored run would do.
    fn escaping_dir(&self) -> Option<String> {
        let (flow, values): (&Flow, _) = (self.own().flow(), self.own().values());
        let mut tasks =
            flow.tasks().filter(|&(node, _)| self.focus.as_ref().is_none_or(|it| it.node == node));
        tasks.find_map(|(node, task)| {
            let path = task.dir.as_ref()?;
            let whole: &Value = match self.focus.as_ref().map(|focus| focus.known(path.read)) {
                Some(Found::Value(whole)) => whole,
                _ => values.get(path.read.slot() as usize)?.as_ref()?.json(),
            };
            let dir = path.follow(whole)?;
            let dir = dir.as_str().filter(|dir| !stays_inside(Path::new(dir)))?;
            let (task, dir) = (flow.node(node).name, wording::shorten(dir, 200));
            Some(format!("`{task}` would work in {dir}, outside the copy of the case's `dir`; give a path inside that"))
        })
    }
}

/// One entry of `values`. TOML makes a table of `prev.draft`, unless that is in quotes.
fn read_value(
    focus: &mut Focus,
    entry: Node<'_>,
    name: String,
    reader: &mut Reader,
) -> Result<(), Fault> {
    let flow = focus.params.flow();
    let reads =
        Vec::from_iter(focus.own_reads().map(|(at, read)| (read.name(flow), at, read.slot())));
    if let Some(&(_, at, slot)) = reads.iter().find(|(known, ..)| *known == name) {
        focus.reads[at] = Some(Arc::new(reader.value(entry, flow, slot)?));
        return Ok(());
    }
    if matches!(&*name, "prev" | "rounds") && entry.value().is_table() {
        let inner = |it: Node<'_>| {
            read_value(focus, it, format!("{name}.{}", it.key.replace('-', "_")), reader)
        };
        return entry.entries()?.into_iter().try_for_each(inner);
    }
    Err(entry.fault(
        match flow.globals().iter().find(|slot| slot.name == name).and_then(ParamKind::of) {
            Some(kind) => format!("`{name}` belongs in `{}s`", kind.noun()),
            None => format!(
                "`{}`: {}",
                focus.id,
                wording::unknown("read", &name, reads.iter().map(|it| &*it.0))
            ),
        },
    ))
}
