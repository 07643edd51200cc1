//! A run of one task alone, which is given all that the tasks before it would have left.

mod check;
mod open;
mod recall;

use std::sync::Arc;

use crate::flow::table::{Call, Flow, Kind, NodeId, Origin, Read, Source, Task};
use crate::flow::{Expanded, Params};
use crate::types::{Iteration, SharedValue, TaskId, wording};

pub(super) use self::open::Focused;

/// One task, and all that its request is written from.
#[derive(Clone, Debug)]
pub struct Focus {
    /// With an item or a round for each block around it and around its calls.
    pub id: TaskId,
    /// Its node in its own flow.
    pub node: NodeId,
    /// The inputs, traits and flags of its own program.
    pub params: Params,
    /// By the position of each read. Those of inputs are not used.
    pub reads: Vec<Option<Arc<SharedValue>>>,
    /// Each author is named as in the task's own program.
    pub handoffs: Vec<(TaskId, String)>,
    /// The failures that an `always` task is told of, named likewise.
    pub failures: Vec<(TaskId, String)>,
    /// The planner's note.
    pub note: Option<String>,
    /// The call that it is directly in.
    call: Option<&'static Call>,
    /// Whether its own items and rounds were named, and are not just the first.
    is_placed: bool,
}

impl Focus {
    /// The task that a person has named, with nothing given yet. A callee sees only its arguments, so for a task
    /// inside a call, whatever the run's own parameters lack is made up.
    pub fn new(run: &mut Params, typed: &TaskId) -> Result<Self, String> {
        let root = run.flow();
        let (mut id, mut node, mut call) =
            (None::<TaskId>, root.find_task(&typed.path())?.node, None);
        if typed.caller().is_some() {
            run.make_up_missing().map_err(|why| why.to_string())?;
        }
        let mut params = run.clone();
        for level in inwards(typed) {
            if id.is_some() {
                call = params.flow().node(node).call();
                params = call.map_or(params.clone(), |call| fixed_arguments(&params, call));
            }
            let flow = params.flow();
            node = flow.find_task(level.name())?.node;
            id = Some(placed(flow, node, level, |_| None)?.within(id.map(Into::into)));
        }
        let reads = params.flow().node(node).task().map_or(0, |task| task.reads.len());
        Ok(Self {
            id: id.unwrap_or_else(|| typed.clone()),
            node,
            params,
            reads: vec![None; reads],
            handoffs: Vec::new(),
            failures: Vec::new(),
            note: None,
            call,
            is_placed: !typed.iterations().is_empty(),
        })
    }

    /// The task.
    pub fn task(&self) -> &'static Task {
        self.params.flow().node(self.node).task().unwrap_or(&Task::RUST)
    }

    /// Each of its reads that is no input, with its position.
    pub fn own_reads(&self) -> impl Iterator<Item = (usize, Read)> + use<> {
        let globals = self.params.values().len();
        let reads = self.task().reads.iter().copied().enumerate();
        reads.filter(move |(_, read)| read.slot() as usize >= globals)
    }

    /// Its own program with the calls opened, under the paths that they have in the run.
    pub fn expanded(&self) -> Expanded {
        let prefix = self.id.caller().map(|call| format!("{}/", call.path()));
        self.params.expanded_at(prefix.unwrap_or_default())
    }

    /// The paths of the agent tasks that it may come to: itself, or those inside its call.
    pub fn agent_tasks(&self) -> Vec<String> {
        self.expanded().agent_tasks_at(self.node)
    }

    /// Moves it to the first round that its `prev` and `rounds` allow, unless a round was named.
    pub fn infer_rounds(&mut self) {
        if !self.is_placed {
            let iterations = self.blocks().map(|(block, iteration)| match iteration {
                Iteration::Round(_) => Iteration::Round(self.rounds_before(block) + 1),
                item => item,
            });
            let id = TaskId::new(self.id.name().to_owned(), iterations.collect());
            self.id = id.within(self.id.caller().cloned().map(Into::into));
        }
    }

    /// Gives it the handoff of an agent task of its own program.
    pub fn add_handoff(&mut self, author: &TaskId, text: String) -> Result<(), String> {
        let (flow, task) = (self.params.flow(), self.task());
        let node = flow.find_task(author.name())?.node;
        let why = if !task.is_agent() {
            "no agent does it"
        } else if !flow.node(node).task().is_some_and(Task::is_agent) {
            "only an agent leaves one"
        } else if task.isolated && !task.handoffs.contains(&node) {
            "it is isolated, and its `handoffs` do not name that task"
        } else {
            let author = self.neighbour(node, author)?;
            self.handoffs.push((author, text));
            return Ok(());
        };
        Err(format!("`{}` gets no handoff from `{author}`: {why}", self.id))
    }

    /// Tells it that a task or a block of its own program has failed.
    pub fn add_failure(&mut self, failed: &TaskId, cause: String) -> Result<(), String> {
        if !self.task().always {
            return Err(format!("`{}` is told of no failure: it has no `always`", self.id));
        }
        let flow = self.params.flow();
        let node = node_named(flow, failed.name());
        let node = node.map_or_else(|| flow.find_task(failed.name()).map(|it| it.node), Ok)?;
        let failed = self.neighbour(node, failed)?;
        self.failures.push((failed, cause));
        Ok(())
    }

    /// Another node of its flow, which unless it says otherwise is in the same item and round.
    fn neighbour(&self, node: NodeId, typed: &TaskId) -> Result<TaskId, String> {
        if typed.caller().is_some() {
            return Err(format!("name `{typed}` as its own program does: `{}`", typed.name()));
        }
        let shared = |block| self.blocks().find(|&(own, _)| own == block).map(|(_, at)| at);
        placed(self.params.flow(), node, typed, shared)
    }

    /// Each block around it from the outermost inwards, with its item or round.
    fn blocks(&self) -> impl Iterator<Item = (NodeId, Iteration)> {
        blocks_around(self.params.flow(), self.node).zip(self.id.iterations().iter().copied())
    }

    /// How many rounds of a `repeat` its reads say have gone before.
    fn rounds_before(&self, block: NodeId) -> u32 {
        let flow = self.params.flow();
        let counts = self.task().reads.iter().zip(&self.reads).filter_map(|(read, value)| {
            let (slot, value) = (flow.slot(read.slot()), value.as_ref()?.json());
            match (read, slot.origin) {
                _ if slot.scope != Some(block) => None,
                (Read::Prev(_), _) => Some(1),
                (_, Origin::Rounds) => u32::try_from(value.as_array()?.len()).ok(),
                _ => None,
            }
        });
        counts.max().unwrap_or(0)
    }
}

/// The calls that a task is in from the outermost inwards, and then the task.
fn inwards(id: &TaskId) -> impl Iterator<Item = &TaskId> {
    Vec::from_iter([id].into_iter().chain(id.callers())).into_iter().rev()
}

fn blocks_around(flow: &Flow, node: NodeId) -> impl Iterator<Item = NodeId> + use<> {
    Vec::from_iter(flow.outwards(node).skip(1)).into_iter().rev()
}

fn node_named(flow: &Flow, name: &str) -> Option<NodeId> {
    (0..).zip(flow.nodes).find(|(_, node)| node.name == name).map(|(id, _)| id)
}

/// A node's id, with the items and rounds that were typed, or else the `usual` ones, or else the first.
fn placed(
    flow: &Flow,
    node: NodeId,
    typed: &TaskId,
    usual: impl Fn(NodeId) -> Option<Iteration>,
) -> Result<TaskId, String> {
    let first = |block| match flow.node(block).kind {
        Kind::Repeat { .. } => Iteration::Round(1),
        _ => Iteration::Item(0),
    };
    let usual = blocks_around(flow, node).map(|block| usual(block).unwrap_or_else(|| first(block)));
    let (name, given) = (flow.node(node).name, typed.iterations());
    let usual = TaskId::new(name, usual.collect());
    let fits = |pair: (&Iteration, &Iteration)| match pair {
        (Iteration::Item(_), Iteration::Item(_)) => true,
        (Iteration::Round(round), Iteration::Round(_)) => (1..=check::MAX_ROUND).contains(round),
        _ => false,
    };
    if given.is_empty() {
        Ok(usual)
    } else if given.len() == usual.iterations().len()
        && given.iter().zip(usual.iterations()).all(fits)
    {
        Ok(TaskId::new(name, given.to_vec()))
    } else {
        let typed = wording::shorten(&typed.to_string(), 200);
        Err(format!("`{typed}` does not fit the blocks around `{name}`; write it like `{usual}`"))
    }
}

/// What a callee has in every run: the literals of its call, and the secrets that it passes on.
fn fixed_arguments(caller: &Params, call: &Call) -> Params {
    let mut values = vec![None; call.flow().globals().len()];
    for (slot, argument) in call.filled() {
        values[slot as usize] = match &argument.source {
            Source::Literal(value) => Some(Arc::new(SharedValue::new(value()))),
            Source::Path(path) => {
                let is_secret = call.flow().slot(slot).is_secret();
                caller
                    .values()
                    .get(path.read.slot() as usize)
                    .filter(|_| is_secret)
                    .cloned()
                    .flatten()
            }
        };
    }
    caller.of_callee(call, values)
}
