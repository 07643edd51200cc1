//! The rules of a run, as a state machine that does no I/O and reads no clock.
//!
//! A driver calls `handle_*` with what happened, drains [`Scheduler::poll_notice`] for what followed
//! from it, and starts whatever [`Scheduler::poll_start`] gives. Resuming is the same walk from the
//! start, on which a task that has already earned its ending takes it instead of running.
//!
//! Nothing here recurses along the graph, and each task and edge is touched a fixed number of times.

mod blocks;
mod gate;
mod job;
mod progress;
mod state;
mod tasks;
mod view;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use self::blocks::Block;
use self::gate::Gate;
pub use self::job::{Briefing, Job};
pub use self::progress::{Answered, Past, Progress};
pub use self::state::{Answer, Done, Ending, Failure, Outcome, Skip, State, Wait};
use crate::TaskId;
use crate::data::Datum;
use crate::given::Given;
use crate::layout::{Edges, Layout};
use crate::plan::{GraphMode, Plan, Planning};
use crate::resolve::Resolved;
use crate::table::{Condition, Flow, Kind, Node, NodeId, Read, SlotId};

/// The choices that bear on scheduling.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    /// The most agent tasks under way at once.
    pub jobs: usize,
    pub graph: GraphMode,
    /// Gives every approval.
    pub yes: bool,
    /// For a dry run: what resolving kept runs whatever the values say, and a `repeat` has one round.
    pub rehearsal: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { jobs: 4, graph: GraphMode::Typed, yes: false, rehearsal: false }
    }
}

/// One task or block in one pass through the blocks around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ticket(u32);

/// Something that a driver should record and tell. What an earlier sitting recorded is not `new`.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Waiting {
        ticket: Ticket,
        wait: Wait,
        repairs: Vec<crate::agent::Repair>,
        new: bool,
    },
    Answered {
        ticket: Ticket,
        answer: Answer,
    },
    /// An attempt failed, and another will follow.
    Retrying {
        ticket: Ticket,
        cause: String,
    },
    /// See [`Scheduler::ending`].
    Finished {
        ticket: Ticket,
        new: bool,
    },
}

/// One run's state.
#[derive(Debug)]
pub struct Scheduler {
    flow: &'static Flow,
    layout: &'static Layout,
    rules: Rules,
    resolved: Resolved,
    edges: Arc<Edges>,
    plan: Plan,
    /// Empty until a task has to queue.
    ranks: Vec<u32>,
    past: HashMap<TaskId, Past>,
    cells: Vec<Cell>,
    /// The flow's own scope, then each item and round that has begun.
    scopes: Vec<Scope>,
    blocks: HashMap<Ticket, Block>,
    slots: Vec<Option<Arc<Datum>>>,
    agenda: VecDeque<Due>,
    gate: Gate,
    notices: VecDeque<Notice>,
    running: usize,
    waiting: usize,
}

/// The state behind a [`Ticket`].
#[derive(Debug)]
struct Cell {
    node: NodeId,
    scope: u32,
    /// How many of the nodes that it waits for have not ended.
    unmet: u32,
    /// A required task before it, or inside it, failed.
    behind_failure: bool,
    /// Something before it, or inside it, left a handoff or failed.
    behind_news: bool,
    attempts: u32,
    retries: u32,
    /// Few tasks have any, so it is kept out of line.
    progress: Option<Box<Progress>>,
    stage: Stage,
}

#[derive(Debug)]
enum Stage {
    Pending,
    Running,
    Waiting,
    Ended(Ending),
}

/// The flow's own scope, or one item or round of a block.
#[derive(Debug)]
struct Scope {
    block: Option<Ticket>,
    /// Which item or round it is, from 0.
    pass: u32,
    first_cell: u32,
    first_slot: u32,
    /// How many of its members have not ended.
    open: u32,
    failed: bool,
}

#[derive(Debug)]
enum Due {
    /// All that it waits for has ended.
    Decide(Ticket),
    /// All its members have ended.
    Close(u32),
}

impl Scheduler {
    /// A run at its start, or with `past`, as far along as that takes it.
    pub fn new(given: &Given, rules: Rules, past: HashMap<TaskId, Past>) -> Self {
        let flow = given.flow();
        let layout = flow.layout();
        let mut this = Self {
            flow,
            layout,
            rules,
            resolved: Resolved::new(flow, &given.known()),
            edges: Arc::clone(&layout.edges),
            plan: Plan::default(),
            ranks: Vec::new(),
            past,
            cells: Vec::new(),
            scopes: Vec::new(),
            blocks: HashMap::new(),
            slots: Vec::new(),
            agenda: VecDeque::new(),
            gate: Gate::default(),
            notices: VecDeque::new(),
            running: 0,
            waiting: 0,
        };
        this.gate.jobs = rules.jobs;
        this.open_scope(None, 0);
        this.slots[..layout.globals].clone_from_slice(given.values());
        this.settle();
        this
    }

    /// The next thing to record.
    pub fn poll_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    /// Starts no more agent tasks, as when a budget is spent.
    pub fn hold_agents(&mut self) {
        self.gate.jobs = 0;
    }

    fn settle(&mut self) {
        while let Some(due) = self.agenda.pop_front() {
            match due {
                Due::Decide(ticket) => self.decide(ticket),
                Due::Close(scope) => self.close_scope(scope),
            }
        }
    }

    fn open_scope(&mut self, block: Option<Ticket>, pass: u32) -> u32 {
        let members = self.layout.members(block.map(|block| self.cell(block).node));
        let behind_news = block.is_some_and(|block| self.cell(block).behind_news);
        let scope = self.scopes.len() as u32;
        self.scopes.push(Scope {
            block,
            pass,
            first_cell: self.cells.len() as u32,
            first_slot: self.slots.len() as u32,
            open: members.nodes.len() as u32,
            failed: false,
        });
        self.slots.resize(self.slots.len() + members.slots as usize, None);
        self.cells.reserve(members.nodes.len());
        for &node in &members.nodes {
            let unmet = self.edges.before(node).len() as u32;
            if unmet == 0 {
                self.agenda.push_back(Due::Decide(Ticket(self.cells.len() as u32)));
            }
            self.cells.push(Cell {
                node,
                scope,
                unmet,
                behind_failure: false,
                behind_news,
                attempts: 0,
                retries: 0,
                progress: None,
                stage: Stage::Pending,
            });
        }
        if members.nodes.is_empty() {
            self.agenda.push_back(Due::Close(scope));
        }
        scope
    }

    fn decide(&mut self, ticket: Ticket) {
        self.recall(ticket);
        if let Some(ending) = self.reason_not_to_run(ticket) {
            return self.end(ticket, ending);
        }
        match &self.node(ticket).kind {
            Kind::Task(task) => self.take_up(ticket, task),
            Kind::For { list, item, .. } => self.fan_out(ticket, list, *item),
            Kind::Repeat { .. } => self.next_round(ticket),
        }
    }

    fn reason_not_to_run(&self, ticket: Ticket) -> Option<Ending> {
        let (cell, node) = (self.cell(ticket), self.node(ticket));
        let skip = |when: &Condition| Ending::Skipped(Skip::Condition(when.text.to_owned()));
        if self.resolved.is_dropped(cell.node) {
            return node.when.as_ref().map(skip);
        }
        if self.plan.left_out.binary_search(&cell.node).is_ok() {
            return Some(Ending::Skipped(Skip::LeftOut));
        }
        if cell.behind_failure && !node.task().is_some_and(|task| task.always) {
            return Some(Ending::Unreached);
        }
        node.when.as_ref().filter(|when| !self.holds(cell.scope, when)).map(skip)
    }

    fn holds(&self, scope: u32, condition: &Condition) -> bool {
        let known = |read| self.read(scope, read).map(|value| value.json()).into();
        self.rules.rehearsal || condition.test.holds(&known) == Some(true)
    }

    /// Records an ending, and lets go of whatever waited for it.
    fn end(&mut self, ticket: Ticket, ending: Ending) {
        let node = self.node(ticket);
        if let (Some(task), Some(done)) = (node.task(), ending.done()) {
            if let Some(key) = task.owns {
                self.write(self.cell(ticket).scope, key, done.value.clone());
            }
            if task.planner {
                self.follow_plan(self.planning().plan(&done.queue));
            }
        }
        let failed = matches!(ending, Ending::Failed { .. });
        if node.task().is_some() || failed {
            let new = self.past(ticket).is_none_or(|past| {
                past.ending.as_ref() != Some(&ending)
                    || ending.is_earned() && past.told != self.told(ticket)
            });
            self.notices.push_back(Notice::Finished { ticket, new });
        }
        let is_news = failed || ending.done().is_some_and(|done| !done.handoff.is_empty());
        if is_news {
            self.note_news(ticket);
        }

        let cell = &mut self.cells[ticket.0 as usize];
        let failure =
            cell.behind_failure || matches!(ending, Ending::Failed { optional: false, .. });
        let news = cell.behind_news || is_news;
        (cell.stage, cell.progress) = (Stage::Ended(ending), None);
        let (node, scope_id) = (cell.node, cell.scope);
        let scope = &mut self.scopes[scope_id as usize];
        for &later in self.edges.behind(node) {
            let later = Ticket(scope.first_cell + self.layout.position[later as usize]);
            let cell = &mut self.cells[later.0 as usize];
            cell.behind_failure |= failure;
            cell.behind_news |= news;
            cell.unmet -= 1;
            if cell.unmet == 0 {
                self.agenda.push_back(Due::Decide(later));
            }
        }
        scope.failed |= failure;
        scope.open -= 1;
        if scope.open == 0 {
            self.agenda.push_back(Due::Close(scope_id));
        }
    }

    /// Every other task waits for the planner, so none has begun and the edges may still change.
    fn follow_plan(&mut self, mut plan: Plan) {
        if let Some(edges) = plan.edges.take() {
            self.cells
                .iter_mut()
                .for_each(|cell| cell.unmet = edges.before(cell.node).len() as u32);
            self.edges = edges;
            self.ranks.clear();
        }
        self.plan = plan;
    }

    pub(crate) fn planning(&self) -> Planning<'_> {
        Planning { flow: self.flow, resolved: &self.resolved, mode: self.rules.graph }
    }

    fn cell(&self, ticket: Ticket) -> &Cell {
        &self.cells[ticket.0 as usize]
    }

    fn cell_mut(&mut self, ticket: Ticket) -> &mut Cell {
        &mut self.cells[ticket.0 as usize]
    }

    fn scope(&self, scope: u32) -> &Scope {
        &self.scopes[scope as usize]
    }

    fn node(&self, ticket: Ticket) -> &'static Node {
        self.flow.node(self.cell(ticket).node)
    }

    /// The ticket of a node that is a member of this scope.
    fn member(&self, scope: u32, node: NodeId) -> Ticket {
        Ticket(self.scope(scope).first_cell + self.layout.position[node as usize])
    }

    /// A scope, and then each scope around it.
    fn outwards(&self, scope: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(scope), |&scope| Some(self.cell(self.scope(scope).block?).scope))
    }

    /// Where a slot of this very scope is kept.
    fn place(&self, scope: u32, slot: SlotId) -> usize {
        (self.scope(scope).first_slot + self.layout.offset[slot as usize]) as usize
    }

    fn write(&mut self, scope: u32, slot: SlotId, value: Option<Arc<Datum>>) {
        if value.is_some() {
            let place = self.place(scope, slot);
            self.slots[place] = value;
        }
    }

    /// A read, as seen from inside a scope.
    fn read(&self, from: u32, read: Read) -> Option<&Arc<Datum>> {
        let slot = self.flow.slot(read.slot());
        let is_home =
            |&scope: &u32| self.scope(scope).block.map(|b| self.cell(b).node) == slot.scope;
        let home = self.outwards(from).find(is_home)?;
        if let Read::Prev(slot) = read {
            return self.slots[self.place(self.round_before(home)?, slot)].as_ref();
        }
        let value = self.slots[self.place(home, read.slot())].as_ref();
        value.or_else(|| self.read(home, Read::Optional(slot.outer?)))
    }
}
