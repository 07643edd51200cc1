//! Walks a run's blocks, item by item and round by round. That puts its tasks in order, gathers its
//! values, and finds its critical path.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use serde_json::{Map, Value};

use super::account::Task;
use super::step::{CUT_SHORT, Step};
use super::story::Story;
use crate::id::Pass;
use crate::journal::{History, OutlineTask, Unstarted};
use crate::layout::Edges;
use crate::schedule::{Ending, Skip};
use crate::{State, TaskId};

/// The flow's own scope, or the inside of a block.
struct Scope<'a> {
    members: Vec<Member<'a>>,
    edges: Edges,
}

enum Member<'a> {
    Task(&'a OutlineTask),
    Block { header: &'a str, tasks: &'a [OutlineTask], inside: Scope<'a> },
}

impl<'a> Scope<'a> {
    fn new(tasks: &'a [OutlineTask], depth: usize) -> Self {
        let groups: Vec<_> = tasks.chunk_by(|_, next| next.shares > depth).collect();
        let places =
            (0..).zip(&groups).flat_map(|(at, group)| group.iter().map(move |t| (&t.name, at)));
        let places: HashMap<_, u32> = places.collect();
        let before = (0..).zip(&groups).map(|(at, group)| {
            let earlier =
                group.iter().flat_map(|task| &task.after).filter_map(|name| places.get(name));
            earlier.copied().filter(|&earlier| earlier != at).collect()
        });
        let member = |tasks: &&'a [OutlineTask]| match tasks[0].blocks.get(depth) {
            Some(header) => Member::Block { header, tasks, inside: Self::new(tasks, depth + 1) },
            None => Member::Task(&tasks[0]),
        };
        Self { members: groups.iter().map(member).collect(), edges: Edges::new(before.collect()) }
    }
}

/// Tasks of which each waited for the one before, and how long they worked in all.
#[derive(Default)]
pub(super) struct Chain {
    pub(super) work: Duration,
    pub(super) tasks: Vec<TaskId>,
}

impl Chain {
    fn then(mut self, next: Self) -> Self {
        self.work += next.work;
        self.tasks.extend(next.tasks);
        self
    }
}

/// What a walk found.
pub(super) struct Walked {
    /// In the order of the source, and in a block once per item or round that has begun.
    pub(super) tasks: Vec<Task>,
    /// Tasks that worked, and are no part of the run any more.
    pub(super) forgotten: Vec<Task>,
    /// They are only whole once the run is done.
    pub(super) values: Map<String, Value>,
    pub(super) critical_path: Chain,
}

pub(super) fn walk(history: &History, story: &mut Story) -> Walked {
    let steps = std::mem::take(&mut story.steps);
    let mut begun: HashMap<_, BTreeSet<_>> = HashMap::new();
    for task in &story.current {
        for (depth, &pass) in task.passes().iter().enumerate() {
            begun.entry((task.name(), &task.passes()[..depth])).or_default().insert(pass);
        }
    }
    let unstarted = story.unstarted.iter().map(|unstarted| (&unstarted.task, unstarted)).collect();
    let mut walk = Walk { history, steps, begun, unstarted, tasks: Vec::new() };
    let mut values = Map::new();
    let critical_path = walk.scope(&Scope::new(&history.outline.tasks, 0), &[], &mut values);
    let left = walk.steps.into_iter().map(|(id, steps)| Task::new(id, None, steps));
    let mut forgotten: Vec<_> = left.collect();
    forgotten.sort_by(|a, b| a.summary.task.cmp(&b.summary.task));
    Walked { tasks: walk.tasks, forgotten, values, critical_path }
}

struct Walk<'a> {
    history: &'a History,
    steps: HashMap<TaskId, Vec<Step>>,
    /// For a task and the passes around a block, the block's passes in which that task was heard of.
    begun: HashMap<(&'a str, &'a [Pass]), BTreeSet<Pass>>,
    unstarted: HashMap<&'a TaskId, &'a Unstarted>,
    tasks: Vec<Task>,
}

impl Walk<'_> {
    fn scope(
        &mut self,
        scope: &Scope<'_>,
        passes: &[Pass],
        values: &mut Map<String, Value>,
    ) -> Chain {
        let member = |member: &Member<'_>| match member {
            Member::Task(task) => self.task(task, passes, values),
            Member::Block { header, tasks, inside } => {
                let chain = self.block(tasks, inside, passes, values);
                self.failure_of_block(TaskId::new(header.to_string(), passes.to_vec()));
                chain
            }
        };
        longest(&scope.edges, scope.members.iter().map(member).collect())
    }

    fn block(
        &mut self,
        tasks: &[OutlineTask],
        inside: &Scope<'_>,
        outer: &[Pass],
        values: &mut Map<String, Value>,
    ) -> Chain {
        let begun = tasks.iter().filter_map(|task| self.begun.get(&(task.name.as_str(), outer)));
        let begun: BTreeSet<Pass> = begun.flatten().copied().collect();
        if begun.is_empty() {
            tasks.iter().for_each(|task| drop(self.task(task, outer, values)));
        }
        let keys: BTreeSet<_> =
            tasks.iter().filter_map(|task| Some(&task.owns.as_ref()?.0)).collect();
        let (mut chain, mut made) = (Chain::default(), Map::new());
        for pass in begun {
            let mut inner = Map::new();
            let next = self.scope(inside, &[outer, &[pass]].concat(), &mut inner);
            match pass {
                Pass::Round(_) => (chain, made) = (chain.then(next), inner),
                Pass::Item(_) => {
                    chain = std::cmp::max_by_key(next, chain, |chain| chain.work);
                    for &key in &keys {
                        if let Value::Array(list) =
                            made.entry(key).or_insert(Vec::<Value>::new().into())
                        {
                            list.push(inner.remove(key).unwrap_or_default());
                        }
                    }
                }
            }
        }
        values.extend(made);
        chain
    }

    fn task(
        &mut self,
        outline: &OutlineTask,
        passes: &[Pass],
        values: &mut Map<String, Value>,
    ) -> Chain {
        let id = TaskId::new(outline.name.clone(), passes.to_vec());
        let steps = self.steps.remove(&id).unwrap_or_default();
        let mut task = Task::new(id.clone(), self.history.tasks.get(&id), steps);
        if task.summary.state == State::Pending {
            (task.summary.state, task.summary.reason) = self.unended(outline, &task);
        }
        let key = outline.owns.as_ref().map(|(key, _)| key);
        let no_items = passes.len() < outline.blocks.len()
            && task.summary.reason == Ending::Skipped(Skip::NoItems).reason();
        let value = task.value.as_ref().map(|value| value.json().clone());
        values.extend(key.cloned().zip(value.or(no_items.then(|| Value::Array(Vec::new())))));
        task.key = key.cloned();

        let work = task.kept_work();
        self.tasks.push(task);
        work.map_or_else(Chain::default, |work| Chain { work, tasks: vec![id] })
    }

    /// The state of a task that has no ending of its own, and the reason for it.
    fn unended(&self, outline: &OutlineTask, task: &Task) -> (State, Option<String>) {
        let last = task.history.last().and_then(Step::attempt).map(|attempt| attempt.state);
        match (self.unstarted.get(&task.summary.task), last) {
            (Some(unstarted), _) => (unstarted.state, unstarted.reason.clone()),
            _ if outline.dropped => (State::Skipped, Some("its condition is false".to_owned())),
            (_, Some(State::Running)) => (State::Running, None),
            (_, Some(State::Pending)) => (State::Pending, Some(CUT_SHORT.to_owned())),
            _ => (State::Pending, None),
        }
    }

    /// A block that failed by itself is listed under its header.
    fn failure_of_block(&mut self, id: TaskId) {
        if let Some(past) = self.history.tasks.get(&id).filter(|past| past.ending.is_some()) {
            self.tasks.push(Task::new(id, Some(past), Vec::new()));
        }
    }
}

/// The longest way through the members of one scope, given the longest through each.
fn longest(edges: &Edges, mut chains: Vec<Chain>) -> Chain {
    let mut totals = vec![Duration::ZERO; chains.len()];
    let best = |members: &[u32], totals: &[Duration]| {
        members.iter().copied().max_by_key(|&member| totals[member as usize])
    };
    for &member in &edges.order {
        let before = best(edges.before(member), &totals).map(|before| totals[before as usize]);
        totals[member as usize] = before.unwrap_or_default() + chains[member as usize].work;
    }
    let last = best(&edges.order, &totals);
    let backwards: Vec<_> =
        std::iter::successors(last, |&member| best(edges.before(member), &totals)).collect();
    let links = backwards.iter().rev().map(|&member| std::mem::take(&mut chains[member as usize]));
    links.fold(Chain::default(), Chain::then)
}
