//! Brute force: runs a flow once for every combination of whatever it asks about.
//!
//! It shares nothing with the compiler. It walks the generator's own tree, in the order of the source.

mod conditions;

use std::collections::{BTreeMap, BTreeSet};

use self::conditions::Quantity;
use super::{Cond, Flow, Kind, Measure, Node, Path, Sort, Task};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fault {
    /// A node, and what it ran without.
    Absent(String, String),
    Twice(String),
    Dead(String),
}

/// One run.
#[derive(Default)]
pub(crate) struct World {
    /// Each question that was asked, in order.
    pub choices: Vec<Choice>,
    pub faults: BTreeSet<Fault>,
    pub ran: BTreeSet<usize>,
    /// The keys that had no value when their scope ended well, by the `for` that it was an item of.
    pub lacking: BTreeSet<(Option<usize>, String)>,
    /// Each read of each task that ran, and the maker of its value. An input or a `prev` may yet be absent.
    reads: Vec<(usize, String, Option<usize>)>,
}

#[derive(Clone)]
pub(crate) struct Choice {
    /// As a counter-example spells it: `flags.x`, `has(note)`, or a task's name for its outcome.
    pub label: String,
    /// The node that made the value, which tells apart two values of one name.
    maker: usize,
    pub value: usize,
    count: usize,
}

pub(crate) fn worlds(flow: &Flow) -> Vec<World> {
    let can_fail = flow.all().iter().any(|node| node.task().is_some_and(|task| task.always));
    let mut worlds = Vec::new();
    let mut script = Vec::new();
    loop {
        let mut run = Run { flow, can_fail, script, world: World::default(), scopes: Vec::new() };
        let planner_fails = flow.planner && can_fail && run.choose("t0", 0, 2) == 1;
        run.scopes.push(BTreeMap::new());
        if run.nodes(&flow.nodes, planner_fails) {
            run.note_lacking(None, &flow.nodes);
        }
        // Counts through the choices like an odometer.
        let choices = &run.world.choices;
        let next = choices.iter().rposition(|choice| choice.value + 1 < choice.count);
        script = choices.iter().map(|choice| choice.value).collect();
        worlds.push(run.world);
        let Some(next) = next else { return worlds };
        script.truncate(next + 1);
        script[next] += 1;
    }
}

pub(crate) fn faults(flow: &Flow, worlds: &[World]) -> BTreeSet<Fault> {
    let dead = flow
        .all()
        .into_iter()
        .filter(|node| !worlds.iter().any(|world| world.ran.contains(&node.id)));
    worlds
        .iter()
        .flat_map(|world| world.faults.clone())
        .chain(dead.map(|node| Fault::Dead(node.name())))
        .collect()
}

/// What a task can find in a read, over all worlds.
#[derive(Debug, Default)]
pub(crate) struct Seen {
    pub is_absent: bool,
    pub lacks_extra: bool,
    /// The variants of its `step`.
    pub steps: BTreeSet<usize>,
}

/// By task and read. What a world never asked about could be anything.
pub(crate) fn seen(worlds: &[World]) -> BTreeMap<(usize, String), Seen> {
    let mut all = BTreeMap::<_, Seen>::new();
    for world in worlds {
        for (task, name, maker) in &world.reads {
            let seen = all.entry((*task, name.clone())).or_default();
            let chosen = |label: String| {
                let is_it =
                    |choice: &&Choice| Some(choice.maker) == *maker && choice.label == label;
                world.choices.iter().find(is_it).map(|choice| choice.value)
            };
            let has = if name.starts_with(['k', 'i', 'r']) {
                Some(maker.is_some().into())
            } else {
                chosen(format!("has({name})"))
            };
            seen.is_absent |= has != Some(1);
            if has != Some(0) {
                seen.lacks_extra |= chosen(format!("has({name}.extra)")) != Some(1);
                seen.steps
                    .extend(chosen(format!("{name}.step")).map_or(0..3, |step| step..step + 1));
            }
        }
    }
    all
}

#[derive(Clone)]
enum Value {
    MadeBy(usize),
    /// What a `for` made. It is as long as the block's own list, or empty if that was absent.
    List(Option<Quantity>),
}

struct Run<'a> {
    flow: &'a Flow,
    /// Without an `always` task, a failure only cuts a run short.
    can_fail: bool,
    script: Vec<usize>,
    world: World,
    scopes: Vec<BTreeMap<String, Value>>,
}

impl Run<'_> {
    fn choose(&mut self, label: &str, maker: usize, count: usize) -> usize {
        let choices = &mut self.world.choices;
        if let Some(earlier) =
            choices.iter().find(|choice| choice.maker == maker && choice.label == label)
        {
            return earlier.value;
        }
        let value = self.script.get(choices.len()).copied().unwrap_or(0);
        choices.push(Choice { label: label.to_owned(), maker, value, count });
        value
    }

    /// Whether they all ended well.
    fn nodes(&mut self, nodes: &[Node], after_failure: bool) -> bool {
        let mut harmed: Vec<&Node> = Vec::new();
        for node in nodes {
            let behind = after_failure || harmed.iter().any(|earlier| self.waits(node, earlier));
            let is_reached = !behind || node.task().is_some_and(|task| task.always);
            let runs = is_reached && node.when.as_ref().is_none_or(|when| self.holds(node, when));
            if runs && !self.node(node) || behind {
                harmed.push(node);
            }
        }
        harmed.is_empty()
    }

    fn waits(&self, later: &Node, earlier: &Node) -> bool {
        let after_holds = !self.flow.planner || self.scopes.len() > 1;
        later.all().into_iter().any(|waiter| {
            let mut names: Vec<_> =
                waiter.when.iter().flat_map(Cond::tests).map(|(_, path)| &path.root).collect();
            match &waiter.kind {
                Kind::Task(task) => names.extend(task.reads.iter().map(|read| &read.name)),
                Kind::For(list, _) => names.push(&list.root),
                Kind::Repeat { until, .. } => {
                    names.extend(until.tests().into_iter().map(|(_, path)| &path.root))
                }
            }
            earlier.all().into_iter().any(|awaited| {
                let owns = awaited.task().and_then(|task| task.owns.as_ref());
                // Inside its block, `rounds` waits for nothing.
                let reads_rounds =
                    |key: &str| names.contains(&&format!("rounds.{key}")) && !is_own(waiter, key);
                owns.is_some_and(|key| names.contains(&key) || reads_rounds(key))
                    || after_holds
                        && waiter.task().is_some_and(|task| task.after.contains(&awaited.id))
            })
        })
    }

    /// Whether it ended well.
    fn node(&mut self, node: &Node) -> bool {
        if let (None, Some(when)) = (node.task(), &node.when) {
            self.need_keys(node, when);
        }
        match &node.kind {
            Kind::Task(task) => self.task(node, task),
            Kind::For(list, _) => self.each(node, list),
            Kind::Repeat { until, or_continue, .. } => self.repeat(node, until, *or_continue),
        }
    }

    /// A block needs each key of a condition, unless the condition asks whether it is there.
    fn need_keys(&mut self, node: &Node, condition: &Cond) {
        let tests = condition.tests();
        for (_, path) in tests.iter().filter(|(_, path)| path.root.starts_with('k')) {
            let asks = |(test, other): &(&Cond, &Path)| {
                matches!(test, Cond::Has(_)) && other.to_string() == path.root
            };
            if !tests.iter().any(asks) {
                self.need(node, &path.root);
            }
        }
    }

    fn task(&mut self, node: &Node, task: &Task) -> bool {
        self.world.ran.insert(node.id);
        task.reads.iter().filter(|read| read.plain).for_each(|read| self.need(node, &read.name));
        for read in &task.reads {
            let maker = match self.found(node, &read.name) {
                Some(Value::MadeBy(maker)) => Some(maker),
                other => other.map(|_| 0),
            };
            self.world.reads.push((node.id, read.name.clone(), maker));
        }
        let may_lapse = if task.optional { task.owns.is_some() } else { self.can_fail };
        let lapses = may_lapse && self.choose(&node.name(), 0, 2) == 1;
        if let Some(key) = task.owns.as_ref().filter(|_| !lapses) {
            self.write(key, Value::MadeBy(node.id));
        }
        task.optional || !lapses
    }

    fn each(&mut self, node: &Node, list: &Path) -> bool {
        let length = self.quantity(node, &Measure(list.clone(), Sort::Length));
        if length.is_none() {
            self.world.faults.insert(Fault::Absent(node.name(), list.root.clone()));
        }
        let length = length.flatten();
        let empty = length.as_ref().is_none_or(|length| self.amount(length) == 0);
        let mut ok = true;
        if !empty {
            self.world.ran.insert(node.id);
            self.scopes.push(BTreeMap::from([(format!("i{}", node.id), Value::MadeBy(node.id))]));
            ok = self.nodes(&node.body, false);
            if ok {
                self.note_lacking(Some(node.id), &node.body);
            }
            self.scopes.pop();
        }
        keys(&node.body)
            .iter()
            .filter(|_| ok)
            .for_each(|key| self.write(key, Value::List(length.clone())));
        ok
    }

    fn repeat(&mut self, node: &Node, until: &Cond, or_continue: bool) -> bool {
        self.world.ran.insert(node.id);
        self.scopes.push(BTreeMap::new());
        let round_ok = self.nodes(&node.body, false);
        if round_ok {
            self.need_keys(node, until);
        }
        let ok = round_ok && (or_continue || self.holds(node, until));
        self.scopes.pop().unwrap().iter().for_each(|(key, value)| self.write(key, value.clone()));
        ok
    }

    fn note_lacking(&mut self, block: Option<usize>, nodes: &[Node]) {
        let scope = self.scopes.last().unwrap();
        self.world.lacking.extend(
            keys(nodes).into_iter().filter(|key| !scope.contains_key(key)).map(|key| (block, key)),
        );
    }

    fn write(&mut self, key: &str, value: Value) {
        if self.scopes.last_mut().unwrap().insert(key.to_owned(), value).is_some() {
            self.world.faults.insert(Fault::Twice(key.to_owned()));
        }
    }

    fn need(&mut self, node: &Node, name: &str) {
        if self.read(node, name).is_none() {
            self.world.faults.insert(Fault::Absent(node.name(), name.to_owned()));
        }
    }

    fn read(&mut self, reader: &Node, name: &str) -> Option<Value> {
        let found = self.found(reader, name);
        let is_optional = name.starts_with("prev.") || name == "note";
        match found {
            Some(Value::MadeBy(maker))
                if is_optional && self.choose(&format!("has({name})"), maker, 2) == 0 =>
            {
                None
            }
            _ => found,
        }
    }

    /// The same, with an input or a `prev` taken to be there.
    fn found(&self, reader: &Node, name: &str) -> Option<Value> {
        if name.starts_with(['k', 'i']) {
            return self.scopes.iter().rev().find_map(|scope| scope.get(name).cloned());
        }
        let is_of_its_block = match name.split_once('.') {
            Some(("prev" | "rounds", key)) => is_own(reader, key),
            _ => false,
        };
        let holds_reader = |block: &&Node| block.body.iter().any(|node| node.id == reader.id);
        let block = self.flow.all().into_iter().find(holds_reader).filter(|_| is_of_its_block);
        Some(Value::MadeBy(block.map_or(0, |block| block.id)))
    }
}

/// A task looks at the rounds of its own block just if it owns the key.
fn is_own(reader: &Node, key: &str) -> bool {
    reader.task().is_some_and(|task| task.owns.as_deref() == Some(key))
}

pub(crate) fn keys(nodes: &[Node]) -> BTreeSet<String> {
    nodes.iter().flat_map(Node::all).filter_map(|node| node.task()?.owns.clone()).collect()
}
