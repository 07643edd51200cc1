//! Who waits for whom: the edges from `after`, `editors`, reads, the sink and the planner.

use std::collections::HashSet;

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::limits;
use crate::model::{Flow, Mode, Name, NodeId, SlotId, Target};
use crate::syntax::{self, After};

/// `waiter` waits for `awaited`. Between scopes, the blocks that hold them stand in.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub waiter: NodeId,
    pub awaited: NodeId,
    pub reason: Reason,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reason {
    After,
    Editors,
    Read(SlotId),
    Sink,
    Planner,
}

/// A use of this round's value of a slot.
struct Use {
    node: NodeId,
    slot: SlotId,
    place: Place,
}

/// `editors - excluded`, in the `after` of `task`.
pub(super) struct Exclusion<'a> {
    pub task: NodeId,
    pub excluded: NodeId,
    pub name: &'a Name,
}

#[derive(Default)]
struct Edges(Vec<Edge>);

impl Edges {
    fn add(&mut self, flow: &Flow, waiter: NodeId, awaited: NodeId, reason: Reason, place: Place) {
        let (from, to) = flow.siblings(waiter, awaited);
        self.0.push(Edge { from, to, waiter, awaited, reason, place });
    }

    fn is_full(&self) -> bool {
        self.0.len() > limits::MAX_EDGES
    }
}

impl<'a> Checker<'a> {
    pub(super) fn order(&mut self) {
        let uses = uses(&self.flow);
        let mut edges = Edges::default();
        self.read_edges(&uses, &mut edges);
        let exclusions = self.after_edges(&mut edges);
        self.role_edges(&mut edges);
        if edges.is_full() {
            let message = format!(
                "this flow has more than {} pairs of a task and one that it waits for",
                limits::MAX_EDGES
            );
            let help = "let one task wait for the many, and the others wait for that one";
            self.report(
                Diagnostic::new(Code::PastLimit, edges.0[limits::MAX_EDGES].place, message)
                    .help(help),
            );
            return;
        }
        self.refuse_waits_for_seeded(&edges.0);
        self.record(&edges.0);
        self.flow.order = self.sorted(&edges.0);
        self.warn_of_useless(&exclusions);
    }

    fn read_edges(&mut self, uses: &[Use], edges: &mut Edges) {
        self.rank_owners(uses);
        for &Use { node, slot, place } in uses {
            let mut any_other = false;
            for slot in self.flow.chain(slot) {
                let slot_scope = self.flow.slots[slot].scope;
                let reader = self.flow.lift(node, slot_scope);
                let owners = &self.flow.slots[slot].owners;
                any_other |= owners.len() != 1 || Some(owners[0].node) != reader;
                for owner in owners.iter().take_while(|owner| Some(owner.node) != reader) {
                    // An `until` is inside its block, and is tested when all else there has ended.
                    if reader.is_some() && !edges.is_full() {
                        edges.add(&self.flow, node, owner.task, Reason::Read(slot), place);
                    }
                }
            }
            if !any_other {
                self.reads_only_itself(node, slot, place);
            }
        }
    }

    /// Sorts each key's owners: those that do not read it, then the blocks that read it within, then
    /// the fallbacks. A reader waits for the owners before it.
    fn rank_owners(&mut self, uses: &[Use]) {
        let mut ranks = std::collections::HashMap::new();
        for used in uses {
            for slot in self.flow.chain(used.slot) {
                if let Some(reader) = self.flow.lift(used.node, self.flow.slots[slot].scope) {
                    let rank = ranks.entry((slot, reader)).or_insert(1);
                    *rank = if slot == used.slot { 2 } else { *rank };
                }
            }
        }
        for (id, slot) in self.flow.slots.iter_mut().enumerate() {
            slot.owners.sort_by_cached_key(|owner| ranks.get(&(id, owner.node)).copied());
        }
    }

    fn reads_only_itself(&mut self, node: NodeId, slot: SlotId, place: Place) {
        if std::mem::replace(&mut self.flow.nodes[node].damaged, true) {
            return;
        }
        let (name, key) = (&self.flow.nodes[node].name, &self.flow.slots[slot].name);
        let in_repeat =
            self.flow.outwards(node).skip(1).any(|block| self.flow.nodes[block].until().is_some());
        let help = if in_repeat {
            format!("for its value in the round before, read `prev {key}`")
        } else {
            "give the key that it reads and the key that it owns different names".to_owned()
        };
        let message =
            format!("`{name}` waits for itself: it reads `{key}`, which nothing else owns");
        let cycle = Diagnostic::new(Code::Cycle, place, message).help(help);
        self.unknown(&key.clone(), |_| cycle);
    }

    fn after_edges(&mut self, edges: &mut Edges) -> Vec<Exclusion<'a>> {
        let is_editor =
            |options: &syntax::Options| options.edits && !options.sink && !options.seeded;
        let editors: Vec<_> = self
            .flow
            .tasks()
            .filter(|(_, task)| is_editor(&task.options))
            .map(|(id, _)| id)
            .collect();
        let mut exclusions = Vec::new();
        for (id, node) in self.source.nodes.iter().enumerate() {
            let syntax::Kind::Task(task) = &node.kind else { continue };
            for after in task.after.iter().filter(|_| !task.options.planner) {
                match after {
                    After::Task(name) => {
                        if let Ok(awaited) = self.known_task(id, name) {
                            edges.add(&self.flow, id, awaited, Reason::After, name.into());
                        }
                    }
                    After::Editors { .. } if edges.is_full() => {}
                    After::Editors { keyword, except } => {
                        let mut left_out = HashSet::from([id]);
                        for name in except {
                            let Ok(excluded) = self.known_task(id, name) else {
                                // A misspelt exclusion must not show up again as a cycle.
                                left_out.extend(&editors);
                                continue;
                            };
                            left_out.insert(excluded);
                            exclusions.push(Exclusion { task: id, excluded, name });
                        }
                        for &editor in editors.iter().filter(|editor| !left_out.contains(editor)) {
                            if self.flow.lift(editor, node.scope).is_some() {
                                edges.add(
                                    &self.flow,
                                    id,
                                    editor,
                                    Reason::Editors,
                                    (*keyword).into(),
                                );
                            }
                        }
                    }
                }
            }
        }
        exclusions
    }

    pub(super) fn known_task(&mut self, waiter: NodeId, name: &Name) -> Result<NodeId> {
        if let Some(&task) = self.names.tasks.get(name.text.as_str()) {
            self.mention(name, Target::Task(task));
            return Ok(task);
        }
        self.flow.nodes[waiter].damaged = true;
        self.unknown(name, |this| {
            let unknown =
                Diagnostic::new(Code::UnknownTask, name, format!("no task is called `{name}`"));
            let owner =
                this.value(None, &name.text).and_then(|key| this.flow.slots[key].owners.first());
            match owner.map(|owner| &this.flow.nodes[owner.task].name) {
                Some(owner) => unknown
                    .help(format!("that is a key; read it, or write its owner, `{owner}`"))
                    .or_write(owner),
                None => {
                    let others = this.flow.tasks().filter(|&(id, _)| id != waiter);
                    let others = others.map(|(id, _)| this.flow.nodes[id].name.as_str());
                    unknown.suggest(&name.text, others.chain(["editors"]))
                }
            }
        });
        Err(Reported)
    }

    fn role_edges(&self, edges: &mut Edges) {
        let flow = &self.flow;
        for (id, task) in flow.tasks().filter(|(_, task)| task.options.sink || task.options.planner)
        {
            for other in (0..flow.nodes.len())
                .filter(|&other| other != id && flow.nodes[other].scope.is_none())
            {
                if task.options.sink {
                    edges.add(flow, id, other, Reason::Sink, flow.nodes[id].place);
                } else {
                    edges.add(flow, other, id, Reason::Planner, flow.nodes[other].place);
                }
            }
        }
    }

    fn refuse_waits_for_seeded(&mut self, edges: &[Edge]) {
        let mut seen = HashSet::new();
        for edge in edges {
            let (waiter, awaited) = (&self.flow.nodes[edge.waiter], &self.flow.nodes[edge.awaited]);
            let refused =
                awaited.is(|it| it.seeded) && !waiter.is(|it| it.sink) && edge.from != edge.to;
            if refused && seen.insert((edge.waiter, edge.awaited)) {
                let message = format!(
                    "`{}` waits for `{}`, and only the sink may wait for a seeded task",
                    waiter.name, awaited.name
                );
                let help = format!(
                    "make `{}` `optional` instead of `seeded`, or do not wait for it",
                    awaited.name
                );
                self.flow.nodes[edge.waiter].damaged = true;
                self.report(Diagnostic::new(Code::WaitsForSeeded, edge.place, message).help(help));
            }
        }
    }

    fn record(&mut self, edges: &[Edge]) {
        for edge in edges {
            let node = &mut self.flow.nodes[edge.from];
            let replaceable = matches!(edge.reason, Reason::After | Reason::Editors);
            if replaceable { &mut node.after } else { &mut node.needs }.push(edge.to);
        }
        for node in &mut self.flow.nodes {
            for list in [&mut node.needs, &mut node.after] {
                list.sort_unstable();
                list.dedup();
            }
            node.after.retain(|awaited| node.needs.binary_search(awaited).is_err());
        }
    }
}

fn uses(flow: &Flow) -> Vec<Use> {
    let mut uses = Vec::new();
    for (id, node) in flow.nodes.iter().enumerate() {
        let reads = match node.task() {
            Some(task) => task.reads.clone(),
            None => {
                let until = node.until().into_iter().flat_map(|until| until.paths());
                node.header().into_iter().chain(until).map(|path| path.read).collect()
            }
        };
        let current = reads.into_iter().filter(|read| read.mode != Mode::Prev);
        uses.extend(current.map(|read| Use { node: id, slot: read.slot, place: read.place }));
    }
    uses
}
