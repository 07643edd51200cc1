//! Random flows that are well formed by construction, so that only a proof can refuse one.
//!
//! Each is written in an order in which it could run. Every key and item has the type `V`.

mod condition;
mod extras;
mod generate;
pub(crate) mod oracle;
mod values;

use std::fmt::{self, Display};

pub(crate) use self::condition::{Cond, Measure, Path, Sort};
use self::extras::Extra;
pub(crate) use self::extras::flow_with_extras;
pub(crate) use self::generate::flow;
pub(crate) use self::values::{settings, value};

const DECLARATIONS: &str = "struct V { ok: bool, kind: Kind, items: Vec<V>, extra: Option<bool>, n: u8, score: f64, name: String, step: Step }
enum Step { A { items: Vec<V>, depth: u8 }, B { depth: u8 }, C }
enum Kind { A, B, C }
extern enum Plan { A, B, .. }
";

#[derive(Clone)]
pub(crate) struct Flow {
    /// The task `t0` is a planner.
    pub planner: bool,
    pub nodes: Vec<Node>,
    pub extras: Vec<Extra>,
}

#[derive(Clone)]
pub(crate) struct Node {
    /// From 1, in the order of the source.
    pub id: usize,
    pub when: Option<Cond>,
    pub kind: Kind,
    /// What a block holds.
    pub body: Vec<Node>,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Task(Task),
    /// With what follows its `when`.
    For(Path, &'static str),
    /// If its bound is `given`, that is an input of its own.
    Repeat {
        until: Cond,
        or_continue: bool,
        given: bool,
    },
}

#[derive(Clone, Default)]
pub(crate) struct Task {
    pub reads: Vec<Read>,
    pub owns: Option<String>,
    pub after: Vec<usize>,
    pub optional: bool,
    pub always: bool,
    /// Options that have no part in the proofs.
    pub more_options: Vec<&'static str>,
}

#[derive(Clone)]
pub(crate) struct Read {
    /// `k`, `prev.k` or `rounds.k`.
    pub name: String,
    pub plain: bool,
}

impl Node {
    /// How its name begins in a message, up to the first word that tells it from the others.
    pub(crate) fn name(&self) -> String {
        match self.kind {
            Kind::Task(_) => format!("t{}", self.id),
            Kind::For(..) => format!("for i{}", self.id),
            Kind::Repeat { given, .. } => {
                format!("repeat {}{}", if given { "r" } else { "" }, self.id)
            }
        }
    }

    pub(crate) fn task(&self) -> Option<&Task> {
        if let Kind::Task(task) = &self.kind { Some(task) } else { None }
    }

    /// It, and all that is inside it.
    pub(crate) fn all(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.body.iter().flat_map(Self::all)).collect()
    }
}

impl Flow {
    pub(crate) fn all(&self) -> Vec<&Node> {
        self.nodes.iter().flat_map(Node::all).collect()
    }

    /// The inputs that bound a `repeat`.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = String> {
        let given =
            self.all().into_iter().filter(|it| matches!(it.kind, Kind::Repeat { given: true, .. }));
        given.map(|block| format!("r{}", block.id))
    }

    pub(crate) fn node_mut(&mut self, name: &str) -> &mut Node {
        let mut left: Vec<_> = self.nodes.iter_mut().collect();
        loop {
            let node = left.pop().unwrap_or_else(|| panic!("no node is called {name}"));
            if node.name() == name {
                return node;
            }
            left.extend(&mut node.body);
        }
    }
}

impl Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs: String = self.extras.iter().map(|extra| extra.inputs).collect();
        let traits: String = self.extras.iter().map(|extra| extra.traits).collect();
        writeln!(f, "program random;")?;
        let bounds: String = self.bounds().map(|name| format!("{name}: u32, ")).collect();
        writeln!(
            f,
            "inputs {{ {inputs} {bounds} a: bool, mode: Plan, note: Option<V>, list: Vec<V>, bar: f64,"
        )?;
        writeln!(f, "    #[schemars(range(min = 1, max = 2))] width: u8 }}")?;
        writeln!(f, "flags {{ x: bool = false, y: bool = true }}")?;
        writeln!(f, "traits {{ {traits} t: bool }}")?;
        write!(f, "{DECLARATIONS}{}", if self.planner { "planner t0;\n" } else { "" })?;
        self.nodes.iter().try_for_each(|node| node.fmt(f))?;
        self.extras.iter().try_for_each(|extra| writeln!(f, "{}", extra.items))
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name();
        let when = |colon| {
            self.when.as_ref().map_or_else(String::new, |when| format!("when{colon} {when}"))
        };
        match &self.kind {
            Kind::For(list, _) => write!(f, "{name} in {list}")?,
            Kind::Repeat { until, or_continue, .. } => {
                write!(
                    f,
                    "{name} until {until}{}",
                    if *or_continue { " or continue" } else { "" }
                )?;
            }
            Kind::Task(task) => {
                let read = |read: &Read| {
                    format!("{}{}", read.name.replace('.', " "), if read.plain { "" } else { "?" })
                };
                let reads: Vec<_> = task.reads.iter().map(read).collect();
                let owns =
                    task.owns.as_ref().map_or_else(String::new, |key| format!(" -> {key}: V"));
                let after: Vec<_> = task.after.iter().map(|id| format!("t{id}")).collect();
                let mut options = vec![when(":"), format!("after: [{}]", after.join(", "))];
                options.extend(task.optional.then(|| "optional".to_owned()));
                options.extend(task.always.then(|| "always".to_owned()));
                options.extend(task.more_options.iter().map(|&option| option.to_owned()));
                options.retain(|option| !option.is_empty() && option != "after: []");
                return writeln!(
                    f,
                    "task {name}({}){owns} {{ {} }}",
                    reads.join(", "),
                    options.join(", ")
                );
            }
        }
        let pace = if let Kind::For(_, pace) = self.kind { pace } else { "" };
        writeln!(f, " {} {pace} {{", when(""))?;
        self.body.iter().try_for_each(|node| node.fmt(f))?;
        writeln!(f, "}}")
    }
}
