//! Makes a flow from a seed.

mod conditions;

use fastrand::Rng;

use super::{Cond, Flow, Kind, Node, Path, Read, Task};

/// A flow of about `size` tasks and blocks.
pub(crate) fn flow(seed: u64, size: usize) -> Flow {
    let mut generator = Generator { random: Rng::with_seed(seed), size, ..Generator::default() };
    let planner = generator.one_in(6);
    let mut nodes = Vec::new();
    while generator.last_id < size {
        nodes.push(generator.node());
    }
    Flow { planner, nodes, extras: Vec::new() }
}

#[derive(Default)]
struct Generator {
    random: Rng,
    size: usize,
    last_id: usize,
    keys: Vec<Key>,
    /// The blocks around the next node, each with whether it is a `for`.
    blocks: Vec<(usize, bool)>,
    items: Vec<String>,
    tasks: Vec<usize>,
    /// The keys that one `repeat` outside any other block has made, and that get no more owners once read.
    repeated: Vec<(String, Vec<usize>)>,
    /// Those on inputs, traits and flags. Using one again makes owners and readers that fit together.
    conditions: Vec<Cond>,
}

struct Key {
    name: String,
    /// The innermost `for` that it was made in.
    home: Option<usize>,
    /// That `for` has ended.
    is_list: bool,
    owners: Vec<usize>,
    stage: Stage,
}

/// Who may still come to own a key, if the source is to be in the order of a run.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Anyone,
    /// Only a fallback, in this very block.
    Fallbacks(Option<usize>),
    Nobody,
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.random.choice(choices).cloned()
    }

    fn block(&self) -> Option<usize> {
        self.blocks.last().map(|&(id, _)| id)
    }

    fn home(&self) -> Option<usize> {
        self.blocks.iter().rev().find(|&&(_, is_for)| is_for).map(|&(id, _)| id)
    }

    fn node(&mut self) -> Node {
        self.last_id += 1;
        let id = self.last_id;
        if self.blocks.len() == 2 || id >= self.size || !self.one_in(4) {
            return self.task(id);
        }
        let tested = self.readable(1);
        let mut when = self.one_in(3).then(|| self.condition(&tested, 1));
        let list = self.one_in(2).then(|| self.list());
        if let Some(list) =
            list.as_ref().filter(|list| list.field == ".step.items" && self.one_in(2))
        {
            when = Some(Cond::OneOf(Path { field: ".step", ..list.clone() }, vec![0]));
        }
        let reads_item = list.as_ref().is_some_and(|list| !self.is_list(&list.root));
        self.items.extend(reads_item.then(|| format!("i{id}")));
        self.blocks.push((id, list.is_some()));
        let body = (0..self.random.usize(1..=3)).map(|_| self.node()).collect();
        let pace = self.pick(&["", "", "limit 1", "limit width", "in order"]).unwrap();
        let kind = list.map_or_else(|| self.until(id), |list| Kind::For(list, pace));
        self.blocks.pop();
        if self.blocks.is_empty() && matches!(kind, Kind::Repeat { .. }) {
            let own = self.keys.iter().filter(|key| key.owners[0] > id);
            self.repeated.extend(own.map(|key| (key.name.clone(), key.owners.clone())));
        }
        self.items.truncate(self.items.len() - usize::from(reads_item));
        let outside = self.block();
        for key in self.keys.iter_mut().filter(|key| key.owners.last() > Some(&id)) {
            key.is_list |= key.home == Some(id);
            key.stage =
                if key.stage == Stage::Anyone { key.stage } else { Stage::Fallbacks(outside) };
        }
        Node { id, when, kind, body }
    }

    fn list(&mut self) -> Path {
        match self.readable(1).pop() {
            Some(root) if self.is_list(&root) => Path { root, field: "" },
            Some(root) if self.one_in(3) => Path { root, field: ".step.items" },
            Some(root) if self.one_in(2) => Path { root, field: ".items" },
            _ => Path { root: "list".to_owned(), field: "" },
        }
    }

    fn until(&mut self, block: usize) -> Kind {
        let own = self.keys.iter_mut().rfind(|key| key.owners.last() > Some(&block));
        let tested = own.map(|key| {
            key.stage = Stage::Nobody;
            key.name.clone()
        });
        let until = self.condition(tested.as_slice(), 1);
        Kind::Repeat { until, or_continue: self.one_in(3), given: self.one_in(3) }
    }

    fn task(&mut self, id: usize) -> Node {
        let mut task =
            Task { optional: self.one_in(5), always: self.one_in(10), ..Task::default() };
        let (home, block) = (self.home(), self.block());
        let is_open = |key: &Key| {
            key.home == home
                && !key.is_list
                && [Stage::Anyone, Stage::Fallbacks(block)].contains(&key.stage)
        };
        let open: Vec<_> = (0..self.keys.len()).filter(|&key| is_open(&self.keys[key])).collect();
        let shared =
            self.pick(&open).filter(|_| self.one_in(3)).map(|key| (key, self.keys[key].stage));
        let count = self.random.usize(..=2);
        let mut names = self.readable(count);
        let mut when = self.one_in(2).then(|| self.condition(&names, 2));
        if let Some((key, stage)) = shared {
            let name = self.keys[key].name.clone();
            if stage != Stage::Anyone || names.contains(&name) || self.one_in(2) {
                self.keys[key].stage = Stage::Fallbacks(block);
                let absent = Cond::Not(Box::new(Cond::Has(Path { root: name.clone(), field: "" })));
                when = if self.one_in(4) { when } else { Some(absent) };
                names.retain(|other| *other != name);
                task.reads.push(Read { name: name.clone(), plain: false });
            }
            self.keys[key].owners.push(id);
            task.owns = Some(name);
        } else if !self.one_in(4) {
            let name = format!("k{id}");
            self.keys.push(Key {
                name: name.clone(),
                home,
                is_list: false,
                owners: vec![id],
                stage: Stage::Anyone,
            });
            task.owns = Some(name);
        }
        for name in names {
            task.reads.push(Read { name, plain: !task.always && self.one_in(2) });
        }
        if let Some(name) = self.other_rounds(&task) {
            when = when
                .or_else(|| self.one_in(2).then(|| self.condition(std::slice::from_ref(&name), 1)));
            task.reads.push(Read { plain: name.starts_with("rounds"), name });
        }
        task.more_options.extend(
            self.pick(&["ask: \"Well?\"", "backoff: \"1s\", retries: 1"])
                .filter(|_| self.one_in(4)),
        );
        task.after.extend(self.pick(&self.tasks.clone()).filter(|_| self.one_in(3)));
        self.tasks.push(id);
        Node { id, when, kind: Kind::Task(task), body: Vec::new() }
    }

    /// A `prev` or `rounds` read that suits the task.
    fn other_rounds(&mut self, task: &Task) -> Option<String> {
        // Directly inside a `repeat`, a key that the task owns is sure to be that block's.
        if let (Some((_, false)), Some(key)) = (self.blocks.last(), &task.owns) {
            return self
                .pick(&["prev", "prev", "rounds"])
                .filter(|_| !self.one_in(3))
                .map(|word| format!("{word}.{key}"));
        }
        let (name, owners) = self.pick(&self.repeated.clone()).filter(|_| self.one_in(2))?;
        let key = self.keys.iter_mut().find(|key| key.name == name && key.owners == owners)?;
        key.stage = Stage::Nobody;
        Some(format!("rounds.{name}"))
    }

    /// Up to `count` values to read. A key that has been read gets no more owners.
    fn readable(&mut self, count: usize) -> Vec<String> {
        let mut names: Vec<_> =
            self.keys.iter().map(|key| &key.name).chain(&self.items).cloned().collect();
        names.extend(self.one_in(8).then(|| "note".to_owned()));
        let names = self.random.choose_multiple(names, count);
        self.keys
            .iter_mut()
            .filter(|key| names.contains(&key.name))
            .for_each(|key| key.stage = Stage::Nobody);
        names
    }

    fn is_list(&self, name: &str) -> bool {
        name.starts_with("rounds.") || self.keys.iter().any(|key| key.name == name && key.is_list)
    }
}
