//! A checked flow. Every name has become a position, in the shape of the runtime's tables.
//!
//! A *scope* is the flow itself (`None`) or the inside of one block. Edges only join nodes of one scope.

mod ancestry;
mod call;
mod condition;
mod mention;
mod number;
mod taint;
mod types;

use proc_macro2::TokenStream;

pub(crate) use self::ancestry::Ancestry;
pub use self::call::{Argument, Call};
pub use self::condition::{Atom, Comparison, Condition, Fact, Literal, Operand, Path, Test};
pub use self::mention::{Mention, Target};
pub use self::number::{Domain, Number};
use self::taint::Capacity;
pub use self::taint::Taint;
pub use self::types::Ty;
pub(crate) use self::types::{Declared, Field, Shape, TypeId, Variant};
use crate::diagnostic::Place;
use crate::syntax::{Attributes, Group, Program, ToolOptions, Unparsed};
pub use crate::syntax::{Bound, Mode, Name, Operator, Options, Pace, Passed};

/// A position in [`Flow::nodes`].
pub type NodeId = usize;

/// A position in [`Flow::slots`].
pub type SlotId = usize;

/// The block that something is in, if any.
pub type Scope = Option<NodeId>;

#[derive(Default)]
pub struct Flow {
    pub(crate) program: Program,
    pub(crate) types: Vec<Declared>,
    /// By type.
    pub(crate) capacities: Vec<Capacity>,
    /// The inputs, then the traits, then the flags, then the keys and items.
    pub slots: Vec<Slot>,
    /// In the order of the source, each block before what it holds.
    pub nodes: Vec<Node>,
    /// Each node after all that it waits for. `None` if there is no such order.
    pub(crate) order: Option<Vec<NodeId>>,
    /// The key that `returns` names.
    pub returns: Option<SlotId>,
    pub(crate) templates: Vec<Template>,
    pub(crate) tools: Vec<Tool>,
    pub mentions: Vec<Mention>,
    pub(crate) unparsed: Unparsed,
}

/// A place for one value. A key that is owned inside a block has a slot in each scope around it too.
pub struct Slot {
    pub name: Name,
    pub(crate) attributes: Attributes,
    pub origin: Origin,
    pub scope: Scope,
    /// The type when there is a value: `T` for an input of type `Option<T>`.
    pub ty: Ty,
    pub(crate) default: Option<TokenStream>,
    /// The nodes of its scope that can fill it, each fallback after those that it waits for.
    pub(crate) owners: Vec<Owner>,
    /// The same key further out, which is read when this slot is empty.
    pub outer: Option<SlotId>,
    /// The least and the most that a run can be given for a number, as far as the flow spells them out.
    pub(crate) range: [Option<Number>; 2],
    /// It is an input or a trait that a stranger wrote, so only a task that reads it gets it.
    pub untrusted: bool,
    /// Whether it has a value whenever its scope has ended well. The prover fills this in.
    pub sure: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Input {
        optional: bool,
    },
    Trait {
        optional: bool,
    },
    Flag,
    Key,
    Item,
    /// The list of what the rounds of a `repeat` made of a key.
    Rounds,
}

pub(crate) struct Owner {
    pub node: NodeId,
    /// The task that makes the value: `node` itself, or one inside it.
    pub task: NodeId,
    pub ty: Ty,
    /// Where that task says `key: Type`.
    pub place: Place,
}

pub struct Node {
    /// A task's name, or a block's header.
    pub name: String,
    pub(crate) description: String,
    pub(crate) place: Place,
    pub scope: Scope,
    /// What it waits for by `after` alone.
    pub after: Vec<NodeId>,
    /// What it waits for by reads, as the sink, or because there is a planner.
    pub needs: Vec<NodeId>,
    pub when: Option<Condition>,
    /// An error was reported in it, so the proofs say nothing that rests on it.
    pub(crate) damaged: bool,
    pub kind: Kind,
}

pub enum Kind {
    Task(Box<Task>),
    /// `list` is missing only after an error.
    For {
        list: Option<Path>,
        item: SlotId,
        pace: Pace<SlotId>,
        exports: Vec<Export>,
    },
    /// `until` is missing only after an error.
    Repeat {
        rounds: Bound<SlotId>,
        until: Option<Condition>,
        or_continue: bool,
        exports: Vec<Export>,
        collects: Vec<Collect>,
    },
}

/// A key's slot inside a block, and the slot outside that the block fills from it.
pub type Export = (SlotId, SlotId);

/// A key of a `repeat` that is read with `rounds`, and the two slots that hold its values.
#[derive(Clone, Copy)]
pub struct Collect {
    pub key: SlotId,
    /// Inside the block.
    pub earlier: SlotId,
    /// Outside it.
    pub all: SlotId,
}

#[derive(Default)]
pub struct Task {
    pub reads: Vec<Read>,
    pub owns: Option<SlotId>,
    pub dir: Option<Path>,
    pub call: Option<Call>,
    /// Positions among the flow's tools.
    pub tools: Vec<usize>,
    pub options: Options,
    /// What holds whenever it runs, for its prompt or question to rely on. The prover fills this in.
    pub facts: Vec<Fact>,
    /// The tasks whose handoffs it gets although it is isolated.
    pub handoffs: Vec<NodeId>,
    /// No task can get its handoff, so it is not asked for one.
    pub no_handoff: bool,
    /// It can be tainted unless this is empty. The prover fills this in.
    pub taint: Vec<Taint>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub slot: SlotId,
    pub mode: Mode,
    pub(crate) place: Place,
}

pub(crate) struct Template {
    pub attributes: Attributes,
    pub name: Name,
    pub ty: Ty,
    pub lenient: bool,
}

pub(crate) struct Tool {
    pub description: String,
    pub name: Name,
    pub parameters: Vec<Field>,
    pub result: Option<Ty>,
    pub options: ToolOptions,
}

impl Flow {
    /// The program's name, spelled with `-`.
    pub(crate) fn name(&self) -> String {
        self.program.name.as_ref().map(Name::dashed).unwrap_or_default()
    }

    pub(crate) fn tasks(&self) -> impl Iterator<Item = (NodeId, &Task)> {
        self.nodes.iter().enumerate().filter_map(|(id, node)| Some((id, node.task()?)))
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = (NodeId, &Task, &Call)> {
        self.tasks().filter_map(|(id, task)| Some((id, task, task.call.as_ref()?)))
    }

    pub(crate) fn settings(&self, group: Group) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(move |slot| slot.origin.group() == Some(group))
    }

    pub(crate) fn has_prompts(&self) -> bool {
        !self.templates.is_empty() || self.tasks().any(|(_, task)| task.options.is_agent())
    }

    /// `node`, then each block around it, from the inside out.
    pub(crate) fn outwards(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].scope)
    }

    /// The node of `scope` that is or holds `node`.
    pub(crate) fn lift(&self, node: NodeId, scope: Scope) -> Option<NodeId> {
        self.outwards(node).find(|&node| self.nodes[node].scope == scope)
    }

    /// All that is inside `block`, at any depth.
    pub(crate) fn inside(&self, block: NodeId) -> std::ops::Range<NodeId> {
        let first = block + 1;
        let count = self.nodes[first..].iter().take_while(|node| node.scope >= Some(block)).count();
        first..first + count
    }

    /// `slot`, then each slot that a read of it falls back on.
    pub(crate) fn chain(&self, slot: SlotId) -> impl Iterator<Item = SlotId> {
        std::iter::successors(Some(slot), |&slot| self.slots[slot].outer)
    }

    pub(crate) fn task_mut(&mut self, node: NodeId) -> Option<&mut Task> {
        match &mut self.nodes[node].kind {
            Kind::Task(task) => Some(task),
            _ => None,
        }
    }

    pub(crate) fn call_mut(&mut self, node: NodeId) -> Option<&mut Call> {
        self.task_mut(node)?.call.as_mut()
    }

    /// Puts the proof's answers into each type and task that was waiting for them.
    pub(crate) fn settle(&mut self, sure: &[bool], facts: Vec<(NodeId, Vec<Fact>)>) {
        for (node, facts) in facts {
            if let Some(task) = self.task_mut(node) {
                task.facts = facts;
            }
        }
        for (slot, &is_sure) in self.slots.iter_mut().zip(sure) {
            slot.sure = is_sure;
            slot.ty.settle(sure);
            slot.owners.iter_mut().for_each(|owner| owner.ty.settle(sure));
        }
    }
}

impl Task {
    /// Its `dir`, and the paths among its arguments.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.dir.iter().chain(self.call.iter().flat_map(Call::paths).map(|(_, path)| path))
    }
}

impl Slot {
    pub(crate) fn new(name: Name, origin: Origin, scope: Scope, ty: Ty) -> Self {
        let (attributes, owners) = Default::default();
        Self {
            name,
            attributes,
            origin,
            scope,
            ty,
            default: None,
            owners,
            outer: None,
            range: [None; 2],
            untrusted: false,
            sure: false,
        }
    }

    /// As a condition or a prompt spells it.
    pub(crate) fn label(&self) -> String {
        match self.origin.group() {
            Some(group) => group.spell(&self.name.text),
            _ if self.origin == Origin::Rounds => Mode::Rounds.spell(&self.name.text),
            _ => self.name.text.clone(),
        }
    }
}

impl Origin {
    pub(crate) fn group(self) -> Option<Group> {
        match self {
            Self::Input { .. } => Some(Group::Inputs),
            Self::Trait { .. } => Some(Group::Traits),
            Self::Flag => Some(Group::Flags),
            Self::Key | Self::Item | Self::Rounds => None,
        }
    }

    /// Whether it was declared as an `Option`.
    pub(crate) fn is_optional(self) -> bool {
        matches!(self, Self::Input { optional: true } | Self::Trait { optional: true })
    }
}

impl Node {
    pub(crate) fn task(&self) -> Option<&Task> {
        match &self.kind {
            Kind::Task(task) => Some(task),
            _ => None,
        }
    }

    /// Whether it is a task with this option.
    pub(crate) fn is(&self, option: fn(&Options) -> bool) -> bool {
        self.task().is_some_and(|task| option(&task.options))
    }

    pub(crate) fn exports(&self) -> &[Export] {
        match &self.kind {
            Kind::Task(_) => &[],
            Kind::For { exports, .. } | Kind::Repeat { exports, .. } => exports,
        }
    }

    pub(crate) fn until(&self) -> Option<&Condition> {
        match &self.kind {
            Kind::Repeat { until, .. } => until.as_ref(),
            _ => None,
        }
    }

    /// The paths that are followed before it starts: those of its `when`, and a `for`'s list.
    pub(crate) fn header(&self) -> Vec<&Path> {
        let mut paths = self.when.as_ref().map_or_else(Vec::new, Condition::paths);
        if let Kind::For { list: Some(list), .. } = &self.kind {
            paths.push(list);
        }
        paths
    }

    /// Every condition of it.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.when.iter().chain(self.until())
    }

    /// Every path that it follows.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.header()
            .into_iter()
            .chain(self.task().into_iter().flat_map(Task::paths))
            .chain(self.until().into_iter().flat_map(Condition::paths))
    }

    pub(crate) fn waits_for(&self) -> impl Iterator<Item = NodeId> {
        self.needs.iter().chain(&self.after).copied()
    }
}
