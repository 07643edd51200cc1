//! The rules of the graph, as a state machine that does no I/O and reads no clock.
//!
//! The coordinator calls `handle_*` with what happened, drains [`Scheduler::poll_event`] for what followed
//! from it, and starts whatever [`Scheduler::poll_start`] gives. Resuming is the same walk from the
//! start, on which a task whose result survives a resume takes it instead of running.
//!
//! Nothing here recurses along the graph, and each task and edge is touched a fixed number of times.

mod activation;
mod ancestors;
mod answers;
mod arguments;
mod ask;
mod blocks;
mod calls;
mod causes;
mod config;
mod event;
mod failures;
mod focus;
mod forecast;
mod job;
mod pace;
mod paths;
mod progress;
mod ready_queue;
mod replay;
mod result;
mod review;
mod rewind;
mod slots;
mod taint;
mod tasks;
mod view;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use self::activation::Activation;
use self::ancestors::Trace;
pub use self::answers::EarlierAnswer;
pub use self::arguments::CallRecord;
use self::blocks::Block;
pub use self::causes::NO_DIR;
pub use self::config::SchedulerConfig;
pub use self::event::SchedulerEvent;
pub use self::failures::{Failures, Told};
pub use self::focus::Focus;
use self::focus::Focused;
pub use self::job::{AgentContext, CallEnv, Job};
use self::pace::Turn;
use self::paths::Viewed;
pub use self::progress::{Answered, Progress, TaskHistory};
use self::ready_queue::ReadyQueue;
pub(crate) use self::result::summarize;
pub use self::result::{Answer, AttemptResult, Done, Skip, TaskResult};
use self::taint::Taint;
pub use self::taint::Tainted;
use crate::flow::table::{Condition, Kind, Node, NodeId};
use crate::flow::{Params, Resolved};
use crate::types::{Redactor, SharedValue, TaskId};

/// One task or block, in one iteration of each block around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(u32);

/// One run's state.
#[derive(Debug)]
pub struct Scheduler {
    config: SchedulerConfig,
    history: HashMap<TaskId, TaskHistory>,
    /// The tasks of the history that are in each call. Made when a call begins anew.
    history_by_caller: OnceLock<HashMap<TaskId, Vec<TaskId>>>,
    /// The run's own program, then each call that has begun.
    activations: Vec<Activation>,
    /// The activation that each such call has opened.
    calls: BTreeMap<InstanceId, u32>,
    instances: Vec<Instance>,
    /// The flow's own scope, then each item, round and callee that has begun.
    scopes: Vec<Scope>,
    blocks: BTreeMap<InstanceId, Box<Block>>,
    slots: Vec<Option<Arc<SharedValue>>>,
    viewed: Viewed,
    work: VecDeque<WorkItem>,
    ready_queue: ReadyQueue,
    events: VecDeque<SchedulerEvent>,
    redactor: Redactor,
    /// The tasks that have begun to wait for a value, until [`Scheduler::poll_question`] gives them.
    questions: VecDeque<InstanceId>,
    /// The questions and answers of those tasks in blocks that had any, and have ended.
    dialogues: Vec<(InstanceId, Vec<Answered>)>,
    running: usize,
    waiting: BTreeSet<InstanceId>,
    backing_off: usize,
    /// How many items have yet to have their turn.
    held: usize,
    /// Only if a program of the run is guarded, and its tasks really run.
    taint: Option<Box<Taint>>,
    /// Only if the run is of one task.
    focused: Option<Box<Focused>>,
}

/// The state behind an [`InstanceId`].
#[derive(Debug)]
struct Instance {
    /// Its position in the flow of its activation.
    node: NodeId,
    declared: &'static Node,
    scope: u32,
    /// How many of the nodes that it waits for have not ended.
    pending_dependencies: u32,
    /// A required task before it, or inside it, failed.
    after_failure: bool,
    /// Something before it, or inside it, left a handoff or failed.
    after_notable: bool,
    /// A stranger's text has reached one of its attempts.
    is_tainted: bool,
    attempts: u32,
    retries: u32,
    /// Few tasks have any, so it is kept out of line.
    progress: Option<Box<Progress>>,
    phase: Phase,
}

#[derive(Debug)]
enum Phase {
    Pending,
    Running,
    Waiting,
    BackingOff,
    /// A call, whose own tasks have not all ended.
    Calling,
    Ended(TaskResult),
}

/// A flow's own scope, or one item or round of a block. A callee's own scope has no block, so whatever goes
/// outwards from block to block stops at the call.
#[derive(Debug)]
struct Scope {
    activation: u32,
    block: Option<InstanceId>,
    /// Which item or round it is, from 0.
    iteration: u32,
    first_instance: u32,
    first_slot: u32,
    /// How many of its members have not ended.
    open: u32,
    failed: bool,
    turn: Turn,
}

#[derive(Debug)]
enum WorkItem {
    /// All that it waits for has ended.
    Decide(InstanceId),
    /// A task that was held back has its turn.
    Prepare(InstanceId),
    /// All its members have ended.
    Close(u32),
}

impl Scheduler {
    /// A run at its start, or with `history`, as far along as that takes it.
    pub fn new(
        params: &Params,
        config: SchedulerConfig,
        history: HashMap<TaskId, TaskHistory>,
    ) -> Self {
        let mut this = Self::unopened(params, config, history);
        this.open_program(0, params.values());
        this.advance();
        this
    }

    fn unopened(
        params: &Params,
        config: SchedulerConfig,
        history: HashMap<TaskId, TaskHistory>,
    ) -> Self {
        let flow = params.flow();
        let is_real = !config.simulated && !config.dry_run;
        let taint = (is_real && flow.has_guard()).then(|| Box::new(Taint::after(&history)));
        let mut this = Self {
            config,
            history,
            history_by_caller: OnceLock::new(),
            activations: vec![Activation::new(flow, Resolved::new(flow, &params.known()), 0, None)],
            calls: BTreeMap::new(),
            instances: Vec::new(),
            scopes: Vec::new(),
            blocks: BTreeMap::new(),
            slots: Vec::new(),
            viewed: Viewed::default(),
            work: VecDeque::new(),
            ready_queue: ReadyQueue::default(),
            events: VecDeque::new(),
            redactor: params.redactor(),
            questions: VecDeque::new(),
            dialogues: Vec::new(),
            running: 0,
            waiting: BTreeSet::new(),
            backing_off: 0,
            held: 0,
            taint,
            focused: None,
        };
        this.ready_queue.jobs = config.jobs;
        this
    }

    /// The next thing to record.
    pub fn poll_event(&mut self) -> Option<SchedulerEvent> {
        self.events.pop_front()
    }

    /// Starts no more agent tasks, as when a budget is spent.
    pub fn hold_agents(&mut self) {
        self.ready_queue.jobs = 0;
    }

    fn advance(&mut self) {
        loop {
            match self.work.pop_front() {
                Some(WorkItem::Decide(instance)) => self.decide(instance),
                Some(WorkItem::Prepare(instance)) => self.prepare_task(instance),
                Some(WorkItem::Close(scope)) => self.close_scope(scope),
                None if self.release_reviews() => {}
                None => return,
            }
        }
    }

    fn open_program(&mut self, activation: u32, globals: &[Option<Arc<SharedValue>>]) {
        let first = self.slots.len();
        self.open_scope(activation, None, 0);
        self.slots[first..first + globals.len()].clone_from_slice(globals);
    }

    fn open_iteration(&mut self, block: InstanceId, iteration: u32) -> u32 {
        self.open_scope(self.scope(self.instance(block).scope).activation, Some(block), iteration)
    }

    fn open_scope(&mut self, activation: u32, block: Option<InstanceId>, iteration: u32) -> u32 {
        let Activation { flow, index, .. } = self.activations[activation as usize];
        let members = index.members(block.map(|block| self.instance(block).node));
        let after_notable = block.is_some_and(|block| self.instance(block).after_notable);
        let scope = self.scopes.len() as u32;
        self.scopes.push(Scope {
            activation,
            block,
            iteration,
            first_instance: self.instances.len() as u32,
            first_slot: self.slots.len() as u32,
            open: members.nodes.len() as u32,
            failed: false,
            turn: Turn::Now,
        });
        self.slots.resize(self.slots.len() + members.slots as usize, None);
        for &list in &members.rounds {
            self.write(scope, list, Some(Arc::new(SharedValue::new(Value::Array(Vec::new())))));
        }
        self.instances.reserve(members.nodes.len());
        let edges = &self.activations[activation as usize].edges;
        for &node in &members.nodes {
            let pending_dependencies = edges.before(node).len() as u32;
            if pending_dependencies == 0 {
                self.work.push_back(WorkItem::Decide(InstanceId(self.instances.len() as u32)));
            }
            self.instances.push(Instance {
                node,
                declared: flow.node(node),
                scope,
                pending_dependencies,
                after_failure: false,
                after_notable,
                is_tainted: false,
                attempts: 0,
                retries: 0,
                progress: None,
                phase: Phase::Pending,
            });
        }
        if members.nodes.is_empty() {
            self.work.push_back(WorkItem::Close(scope));
        }
        scope
    }

    fn decide(&mut self, instance: InstanceId) {
        if self.is_out_of_focus(instance) || self.hold_for_earlier_items(instance) {
            return;
        }
        self.load_history(instance);
        if let Some(result) = self.reason_not_to_run(instance) {
            return self.end(instance, result);
        }
        match &self.node(instance).kind {
            Kind::Task(_) => self.prepare_task(instance),
            Kind::For { list, item, pace, .. } => self.fan_out(instance, list, *item, *pace),
            Kind::Repeat { .. } => self.next_round(instance),
        }
    }

    fn reason_not_to_run(&self, instance: InstanceId) -> Option<TaskResult> {
        let (state, node) = (self.instance(instance), self.node(instance));
        let skip = |when: &Condition| TaskResult::Skipped(Skip::Condition(when.text.to_owned()));
        let Activation { resolved, plan, .. } = self.activation(instance);
        if resolved.is_dropped(state.node) {
            return node.when.as_ref().map(skip);
        }
        if plan.left_out.binary_search(&state.node).is_ok() {
            return Some(TaskResult::Skipped(Skip::LeftOut));
        }
        if state.after_failure && !node.task().is_some_and(|task| task.always)
            || self.scope(state.scope).turn == Turn::Never
        {
            return Some(TaskResult::Unreached);
        }
        node.when.as_ref().filter(|when| !self.holds(state.scope, when)).map(skip)
    }

    /// Records a result, and releases whatever waited for it.
    fn end(&mut self, instance: InstanceId, result: TaskResult) {
        let node = self.node(instance);
        self.set_active(instance, false);
        if let (Some(task), Some(done)) = (node.task(), result.done()) {
            if let Some(key) = task.owns {
                done.value.iter().for_each(|value| self.note_value(instance, value));
                self.write(self.instance(instance).scope, key, done.value.clone());
            }
            if task.planner {
                self.follow_plan(instance, &done.queue);
            }
        }
        let failed = matches!(result, TaskResult::Failed { .. });
        if node.task().is_some() || failed {
            let new = self.history(instance).is_none_or(|history| {
                self.has_begun_anew(instance)
                    || history.result.as_ref() != Some(&result)
                    || result.survives_resume()
                        && !history.told.stands_for(self.upstream_failures(instance).told())
            });
            self.events.push_back(SchedulerEvent::Finished { instance, new });
        }
        self.keep_dialogue(instance);
        let trace = Trace::of(&result);
        if let Some(trace) = trace {
            self.record_notable(instance, trace);
        }

        let state = &mut self.instances[instance.0 as usize];
        let failure =
            state.after_failure || matches!(result, TaskResult::Failed { optional: false, .. });
        let notable = state.after_notable || trace.is_some();
        state.phase = Phase::Ended(result);
        let (node, scope_id) = (state.node, state.scope);
        let scope = &mut self.scopes[scope_id as usize];
        let Activation { edges, index, .. } = &self.activations[scope.activation as usize];
        for &later in edges.dependents(node) {
            let later = InstanceId(scope.first_instance + index.position[later as usize]);
            let state = &mut self.instances[later.0 as usize];
            state.after_failure |= failure;
            state.after_notable |= notable;
            state.pending_dependencies -= 1;
            if state.pending_dependencies == 0 {
                self.work.push_back(WorkItem::Decide(later));
            }
        }
        scope.failed |= failure;
        scope.open -= 1;
        if scope.open == 0 {
            self.work.push_back(WorkItem::Close(scope_id));
        }
    }

    fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    fn instance_mut(&mut self, id: InstanceId) -> &mut Instance {
        &mut self.instances[id.0 as usize]
    }

    fn scope(&self, scope: u32) -> &Scope {
        &self.scopes[scope as usize]
    }

    fn node(&self, instance: InstanceId) -> &'static Node {
        self.instance(instance).declared
    }

    /// The instance of a node that is a member of this scope.
    fn member(&self, scope: u32, node: NodeId) -> InstanceId {
        let position = self.activation_of(scope).index.position[node as usize];
        InstanceId(self.scope(scope).first_instance + position)
    }

    /// A scope, and then each scope around it in the same flow.
    fn outwards(&self, scope: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(scope), |&scope| {
            Some(self.instance(self.scope(scope).block?).scope)
        })
    }
}
