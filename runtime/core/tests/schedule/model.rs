//! The rules of a run written the obvious way: one task at a time, by recursion, with no counters.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use preflow_core::flow::plan::GraphMode;
use preflow_core::flow::table::*;
use preflow_core::types::State;
use serde_json::{Map, Value};

use crate::flows::{Behavior, Case};

/// What a run must come to.
pub(crate) struct Model<'a> {
    case: &'a Case,
    dropped: BTreeSet<NodeId>,
    /// Those of the items that it is in now.
    turns: Vec<Turn>,
    pub(crate) follows_queue: bool,
    pub(crate) tasks: BTreeMap<String, Expected>,
    pub(crate) values: Map<String, Value>,
    pub(crate) failed: bool,
}

pub(crate) struct Expected {
    pub(crate) state: State,
    pub(crate) task: &'static Task,
    /// What it reads, if it makes an attempt.
    pub(crate) reads: Option<Vec<Option<Value>>>,
    /// Every task that must have ended before it starts.
    pub(crate) ancestors: BTreeSet<String>,
    /// One for each `for` with a `limit` around it.
    pub(crate) turns: Vec<Turn>,
}

/// An item's turn comes when fewer than `limit` of the items before it are unfinished.
#[derive(Clone)]
pub(crate) struct Turn {
    pub(crate) limit: usize,
    /// The tasks of each of those items.
    pub(crate) earlier: Vec<BTreeSet<String>>,
}

/// The values that one item or round can see.
#[derive(Clone, Default)]
struct Sight {
    now: HashMap<SlotId, Value>,
    before: HashMap<SlotId, Value>,
}

impl Sight {
    fn read(&self, read: Read) -> Option<Value> {
        if matches!(read, Read::Prev(_)) { &self.before } else { &self.now }
            .get(&read.slot())
            .cloned()
    }

    fn holds(&self, test: &Test) -> bool {
        match test {
            Test::Not(test) => !self.holds(test),
            Test::True(path) => self.read(path.read) == Some(true.into()),
            Test::Has(path) => self.read(path.read).is_some(),
            Test::Compare(Operand::Length(path), Operator::Greater, Operand::Integer(least)) => {
                self.read(path.read).unwrap().as_array().unwrap().len() as i128 > *least
            }
            _ => unreachable!("the flows have no other test"),
        }
    }

    fn count(&self, bound: Bound) -> u64 {
        match bound {
            Bound::Fixed(count) => count.into(),
            Bound::Given(slot) => self.now[&slot].as_u64().unwrap(),
        }
    }
}

/// What those who wait for a node learn from it.
#[derive(Clone, Default)]
struct Trail {
    failed: bool,
    ancestors: BTreeSet<String>,
}

impl Trail {
    fn join(&mut self, other: &Self) {
        self.failed |= other.failed;
        self.ancestors.extend(other.ancestors.iter().cloned());
    }
}

impl<'a> Model<'a> {
    pub(crate) fn run(case: &'a Case) -> Self {
        let (dropped, turns, tasks, values) = Default::default();
        let mut model =
            Self { case, dropped, turns, follows_queue: false, tasks, values, failed: false };
        let params =
            (0..).zip(case.params.values()).map(|(id, v)| (id, v.as_ref().unwrap().json().clone()));
        let mut sight = Sight { now: params.collect(), ..Sight::default() };
        model.resolve(&sight);
        model.failed = model.scope(None, "", &mut sight, &Trail::default()).failed;
        for (id, slot) in (0..).zip(case.flow.slots).filter(|(_, slot)| slot.origin == Origin::Key)
        {
            model.values.extend(sight.now.remove(&id).map(|value| (slot.name.to_owned(), value)));
        }
        model
    }

    fn node(&self, id: NodeId) -> &'static Node {
        &self.case.flow.nodes[id as usize]
    }

    fn ids(&self) -> std::ops::Range<NodeId> {
        0..self.case.flow.nodes.len() as NodeId
    }

    fn task(&self, id: NodeId) -> Option<&'static Task> {
        if let Kind::Task(task) = &self.node(id).kind { Some(task) } else { None }
    }

    fn is_within(&self, id: NodeId, block: NodeId) -> bool {
        id == block || self.node(id).scope.is_some_and(|around| self.is_within(around, block))
    }

    /// Drops each node whose condition cannot hold. Owners come before their readers in these flows.
    fn resolve(&mut self, params: &Sight) {
        for id in self.ids() {
            let node = self.node(id);
            let in_dropped = node.scope.is_some_and(|block| self.dropped.contains(&block));
            if in_dropped || self.foresee(id, params) == Some(false) {
                self.dropped.insert(id);
            }
        }
    }

    fn foresee(&self, id: NodeId, params: &Sight) -> Option<bool> {
        let Some(when) = &self.node(id).when else { return Some(true) };
        let (negated, test) =
            if let Test::Not(test) = when.test { (true, test) } else { (false, &when.test) };
        let (Test::True(path) | Test::Has(path)) = test else { return None };
        let trusts = matches!(test, Test::Has(_)) && !self.task(id).is_some_and(|task| task.always);
        let holds = match self.case.flow.slots[path.read.slot() as usize].origin {
            Origin::Key => self.presence(path.read.slot(), params).filter(|&sure| trusts || !sure),
            Origin::Item => None,
            _ => Some(params.holds(test)),
        };
        holds.map(|holds| holds != negated)
    }

    fn presence(&self, slot: SlotId, params: &Sight) -> Option<bool> {
        let exported =
            |exports: &[(SlotId, SlotId)]| exports.iter().find(|e| e.1 == slot).map(|e| e.0);
        let (owner, if_it_runs) = self.ids().find_map(|id| match self.node(id).kind {
            Kind::Task(ref task) => {
                (task.owns == Some(slot)).then(|| (id, (!task.optional).then_some(true)))
            }
            Kind::For { exports, .. } => exported(exports).map(|_| (id, Some(true))),
            Kind::Repeat { exports, .. } => {
                exported(exports).map(|inner| (id, self.presence(inner, params)))
            }
        })?;
        match (self.dropped.contains(&owner), if_it_runs) {
            (true, _) | (_, Some(false)) => Some(false),
            _ => self.foresee(owner, params).and(if_it_runs),
        }
    }

    fn queued(&self, id: NodeId) -> usize {
        self.case.queue.iter().filter(|entry| entry.task == self.node(id).name).count()
    }

    fn before(&self, id: NodeId, by_queue: bool) -> Vec<NodeId> {
        let node = self.node(id);
        if !by_queue || node.scope.is_some() {
            return [node.needs, node.after].concat();
        }
        let holds = |block, name: &str| {
            self.ids().any(|t| self.node(t).name == name && self.is_within(t, block))
        };
        let named: Vec<_> =
            self.case.queue.iter().filter(|e| holds(id, &e.task)).flat_map(|e| &e.after).collect();
        let roots = self.ids().filter(|&other| self.node(other).scope.is_none());
        let roots = roots.filter(|&other| other != id || self.task(id).is_some());
        roots
            .filter(|&other| {
                node.needs.contains(&other) || named.iter().any(|name| holds(other, name))
            })
            .collect()
    }

    fn is_queue_sound(&self) -> bool {
        let tasks = self.ids().skip(1).filter_map(|id| Some((id, self.task(id)?)));
        let counts_fit = tasks.clone().all(|(id, task)| match self.queued(id) {
            0 => task.optional || self.dropped.contains(&id),
            count => count == 1 && !self.dropped.contains(&id),
        });
        let mut ordered = Vec::new();
        let is_ready =
            |id, ordered: &[NodeId]| self.before(id, true).iter().all(|n| ordered.contains(n));
        while let Some(id) = self.ids().find(|&id| !ordered.contains(&id) && is_ready(id, &ordered))
        {
            ordered.push(id);
        }
        let all_known =
            tasks.map(|(id, _)| self.queued(id)).sum::<usize>() == self.case.queue.len();
        counts_fit && all_known && ordered.len() == self.ids().len()
    }

    fn is_planned(&self) -> bool {
        self.task(0).is_some_and(|task| task.planner)
            && self.tasks.get("t0").is_some_and(|planner| planner.state == State::Done)
    }

    fn scope(
        &mut self,
        scope: Option<NodeId>,
        iterations: &str,
        sight: &mut Sight,
        start: &Trail,
    ) -> Trail {
        let mut open: Vec<_> = self.ids().filter(|&id| self.node(id).scope == scope).collect();
        let mut trails: HashMap<NodeId, Trail> = HashMap::new();
        let mut whole = start.clone();
        for &id in &open {
            let Kind::Repeat { collects, .. } = self.node(id).kind else { continue };
            sight
                .now
                .extend(collects.iter().map(|collect| (collect.all, Value::Array(Vec::new()))));
        }
        while !open.is_empty() {
            let is_ready = |id: &NodeId| {
                self.before(*id, self.follows_queue).iter().all(|n| trails.contains_key(n))
            };
            let id = open.remove(open.iter().position(is_ready).unwrap());
            let mut trail = start.clone();
            self.before(id, self.follows_queue)
                .iter()
                .for_each(|earlier| trail.join(&trails[earlier]));
            self.member(id, iterations, sight, &mut trail);
            if id == 0 && self.is_planned() {
                self.follows_queue =
                    self.case.config.graph == GraphMode::Planner && self.is_queue_sound();
            }
            whole.join(&trail);
            trails.insert(id, trail);
        }
        whole
    }

    fn member(&mut self, id: NodeId, iterations: &str, sight: &mut Sight, trail: &mut Trail) {
        let node = self.node(id);
        let task = self.task(id);
        let left_out =
            self.is_planned() && task.is_some_and(|task| task.optional) && self.queued(id) == 0;
        if self.dropped.contains(&id) || left_out {
            return self.pass_over(id, iterations, State::Skipped, trail);
        }
        if trail.failed && !task.is_some_and(|task| task.always) {
            return self.pass_over(id, iterations, State::Unreached, trail);
        }
        if node.when.as_ref().is_some_and(|when| !sight.holds(&when.test)) {
            return self.pass_over(id, iterations, State::Skipped, trail);
        }
        match node.kind {
            Kind::Task(ref task) => {
                self.run_task(format!("{}{iterations}", node.name), task, sight, trail)
            }
            Kind::For { ref list, item, pace, exports } => {
                let items = sight.read(list.read).unwrap().as_array().unwrap().clone();
                let (start, mut lists) = (trail.clone(), vec![Vec::new(); exports.len()]);
                let limit = if let Pace::Limit(limit) = pace {
                    sight.count(limit) as usize
                } else {
                    usize::MAX
                };
                let mut earlier = Vec::new();
                for (index, value) in items.iter().enumerate() {
                    let (mut inner, iterations) = (sight.clone(), format!("{iterations}[{index}]"));
                    inner.now.insert(item, value.clone());
                    if pace == Pace::InOrder && trail.failed {
                        self.pass_over(id, &iterations, State::Unreached, trail);
                        continue;
                    }
                    let start = if pace == Pace::InOrder { trail.clone() } else { start.clone() };
                    self.turns.push(Turn { limit, earlier: earlier.clone() });
                    let whole = self.scope(Some(id), &iterations, &mut inner, &start);
                    self.turns.pop();
                    earlier.push(&whole.ancestors - &start.ancestors);
                    trail.join(&whole);
                    lists
                        .iter_mut()
                        .zip(exports)
                        .for_each(|(l, e)| l.push(inner.now.remove(&e.0).unwrap_or_default()));
                }
                if items.is_empty() {
                    self.pass_over(id, iterations, State::Skipped, trail);
                }
                if !trail.failed {
                    sight.now.extend(
                        exports.iter().zip(lists).map(|(export, list)| (export.1, list.into())),
                    );
                }
            }
            Kind::Repeat { rounds, ref until, or_continue, exports, collects } => {
                let (mut inner, mut over) = (Sight::default(), false);
                for round in 1..=sight.count(rounds) {
                    inner = Sight { now: sight.now.clone(), before: inner.now };
                    inner
                        .now
                        .extend(collects.iter().map(|it| (it.earlier, sight.now[&it.all].clone())));
                    *trail =
                        self.scope(Some(id), &format!("{iterations}#{round}"), &mut inner, trail);
                    for collect in collects.iter().filter(|_| !trail.failed) {
                        let all = sight.now.get_mut(&collect.all).unwrap().as_array_mut().unwrap();
                        all.extend(inner.now.get(&collect.key).cloned());
                    }
                    over = trail.failed || inner.holds(&until.test);
                    if over {
                        break;
                    }
                }
                sight
                    .now
                    .extend(exports.iter().filter_map(|e| Some((e.1, inner.now.remove(&e.0)?))));
                if !over && !or_continue {
                    self.record(
                        format!("{}{iterations}", node.name),
                        State::Failed,
                        &Task::RUST,
                        None,
                        trail,
                    );
                }
            }
        }
    }

    fn pass_over(&mut self, block: NodeId, iterations: &str, state: State, trail: &Trail) {
        for id in self.ids() {
            if let Some(task) = self.task(id).filter(|_| self.is_within(id, block)) {
                let state = if self.dropped.contains(&id) { State::Skipped } else { state };
                self.record(
                    format!("{}{iterations}", self.node(id).name),
                    state,
                    task,
                    None,
                    &mut trail.clone(),
                );
            }
        }
    }

    fn run_task(&mut self, id: String, task: &'static Task, sight: &mut Sight, trail: &mut Trail) {
        if task.confirm.is_some() && !self.case.approves(&id) {
            let state = if task.optional { State::Skipped } else { State::Failed };
            return self.record(id, state, task, None, trail);
        }
        let reads: Vec<_> = task.reads.iter().map(|&read| sight.read(read)).collect();
        let state = match self.case.behavior(&id, task, &reads) {
            Behavior::Succeeds(value) | Behavior::FailsOnce(value) => {
                sight.now.extend(task.owns.map(|key| (key, value.into())));
                State::Done
            }
            Behavior::Fails => State::Failed,
            Behavior::IsNotNeeded => State::Skipped,
        };
        self.record(id, state, task, Some(reads), trail);
    }

    fn record(
        &mut self,
        id: String,
        state: State,
        task: &'static Task,
        reads: Option<Vec<Option<Value>>>,
        trail: &mut Trail,
    ) {
        self.tasks.insert(
            id.clone(),
            Expected {
                state,
                task,
                reads,
                ancestors: trail.ancestors.clone(),
                turns: self.turns.clone(),
            },
        );
        trail.failed |= state == State::Failed && !task.optional;
        trail.ancestors.insert(id);
    }
}
