//! The names that could be written at one place in a flow.

mod paths;

use std::collections::HashSet;

use preflow_prompt::editor::{Offer, OfferKind};

use super::Analysis;
use super::describe::is_sure;
use crate::model::{Ancestry, Flow, Kind, NodeId, Origin, Scope, Slot, Ty};
use crate::syntax::item::ITEMS;

const BUILT_IN_TYPES: [&str; 9] =
    ["String", "bool", "u32", "u64", "i64", "f64", "Vec", "Option", "BTreeMap"];

/// Where something is being typed. It comes from the text as it is now, which may be newer than the analysis.
#[derive(Default)]
pub struct Cursor {
    /// The task that it is in.
    pub task: Option<String>,
    /// The block that it is in, by its position among the blocks.
    pub block: Option<usize>,
    /// That task's reads, as a condition spells them.
    pub reads: Vec<String>,
    /// The other entries of the list that it is in: of an option its name, and of a read its spelling.
    pub given: Vec<String>,
}

/// What belongs at a [`Cursor`].
pub enum Need {
    /// The keyword of an item.
    Item,
    /// An option of the item with this keyword, which may own a key.
    Option(String, bool),
    /// A read.
    Read,
    /// A task to wait for.
    Awaited,
    /// A task to subtract from `editors`.
    Editor,
    /// A task whose handoff to get.
    Author,
    /// A Rust tool.
    Tool,
    /// The key that the program returns.
    Returned,
    /// A type.
    Type,
    /// A value, or what follows these names and a dot.
    Value(Purpose, Vec<String>),
    /// What to compare this path with.
    Compared(Vec<String>),
    /// An argument for a call of this flow.
    Parameter,
}

/// What a value is needed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A condition.
    Test,
    /// The list of a `for`.
    List,
    /// The bound of a block.
    Bound,
    /// A `dir`.
    Folder,
    /// An argument.
    Any,
}

impl Analysis {
    /// What may be written at the cursor.
    pub fn offers(&self, cursor: &Cursor, need: &Need) -> Vec<Offer> {
        let flow = &self.compiled.flow;
        let mut blocks = (0..flow.nodes.len()).filter(|&node| flow.nodes[node].task().is_none());
        let site = Site {
            flow,
            cursor,
            task: cursor.task.as_deref().and_then(|name| self.task_named(name)),
            scope: cursor.block.and_then(|block| blocks.nth(block)),
            ancestry: flow.order.as_deref().map(|order| Ancestry::of(flow, order)),
        };
        let mut offers = match need {
            Need::Item => site.items(),
            Need::Option(keyword, owns) => self.options(cursor, keyword, *owns),
            Need::Read => site.reads(),
            Need::Awaited | Need::Editor | Need::Author => site.tasks(need),
            Need::Tool => site.tools(),
            Need::Returned => {
                let keys = site.visible().filter(|it| it.origin == Origin::Key && it.sure);
                keys.map(|key| offer(key.name.to_string(), key)).collect()
            }
            Need::Type => (flow.types.iter().map(|it| it.name.to_string()))
                .chain(BUILT_IN_TYPES.map(str::to_owned))
                .map(|name| Offer::new(name, OfferKind::Type, ""))
                .collect(),
            Need::Value(purpose, before) => site.values(*purpose, before),
            Need::Compared(path) => site.compared(path),
            Need::Parameter => site.settings().map(|slot| offer(spell(slot), slot)).collect(),
        };
        offers
            .retain(|it| !cursor.given.contains(&it.label.trim_end_matches('?').replace(' ', ".")));
        offers
    }
}

struct Site<'a> {
    flow: &'a Flow,
    cursor: &'a Cursor,
    task: Option<NodeId>,
    scope: Scope,
    ancestry: Option<Ancestry<'a>>,
}

impl<'a> Site<'a> {
    fn items(&self) -> Vec<Offer> {
        let is_valid = |word: &&str| match *word {
            "task" | "for" | "repeat" => true,
            _ if self.cursor.block.is_some() => false,
            "program" => self.flow.program.name.is_none(),
            "planner" => self.flow.nodes.iter().all(|node| !node.is(|it| it.planner)),
            word => {
                self.settings().all(|slot| slot.origin.group().map(|it| it.keyword()) != Some(word))
            }
        };
        ITEMS
            .into_iter()
            .filter(is_valid)
            .map(|word| Offer::new(word, OfferKind::Keyword, ""))
            .collect()
    }

    fn settings(&self) -> impl Iterator<Item = &'a Slot> {
        self.flow.slots.iter().filter(|slot| slot.origin.group().is_some())
    }

    /// The blocks around the cursor, from the inside out.
    fn blocks(&self) -> impl Iterator<Item = NodeId> {
        self.scope.into_iter().flat_map(|block| self.flow.outwards(block))
    }

    /// Each key and item, as the nearest scope has it.
    fn visible(&self) -> impl Iterator<Item = &'a Slot> {
        let (scopes, mut seen) = (self.blocks().map(Some).chain([None]), HashSet::new());
        let slots =
            scopes.flat_map(|scope| self.flow.slots.iter().filter(move |it| it.scope == scope));
        slots.filter(move |it| {
            matches!(it.origin, Origin::Key | Origin::Item) && seen.insert(&it.name.text)
        })
    }

    /// Whether waiting for `other` makes no cycle, and is allowed.
    fn may_wait_for(&self, other: NodeId) -> bool {
        let is_sink = self.task.is_some_and(|task| self.flow.nodes[task].is(|it| it.sink));
        let waits_for_us =
            |(ancestry, task): (&Ancestry<'_>, _)| ancestry.awaited(other, task).is_some();
        Some(other) != self.task
            && !self.flow.nodes[other].is(|it| it.sink)
            && (is_sink || !self.flow.nodes[other].is(|it| it.seeded))
            && !self.ancestry.as_ref().zip(self.task).is_some_and(waits_for_us)
    }

    fn reads(&self) -> Vec<Offer> {
        let is_repeat = |node: NodeId| matches!(self.flow.nodes[node].kind, Kind::Repeat { .. });
        let always = self.task.is_some_and(|task| self.flow.nodes[task].is(|it| it.always));
        let mut offers = Vec::new();
        for slot in self.visible() {
            let (name, others) =
                (&slot.name, || slot.owners.iter().filter(|it| Some(it.task) != self.task));
            let is_fallback = others().count() < slot.owners.len();
            if slot.origin == Origin::Item {
                offers.push(offer(name.to_string(), slot));
            } else if others().next().is_some() && others().all(|it| self.may_wait_for(it.task)) {
                let mark = if is_sure(self.flow, slot) == Some(true) && !always && !is_fallback {
                    ""
                } else {
                    "?"
                };
                offers.push(offer(format!("{name}{mark}"), slot));
            }
            let owned_in = |block| {
                self.flow.slots.iter().any(|it| {
                    it.scope == Some(block) && it.origin == Origin::Key && it.name.text == name.text
                })
            };
            let is_repeated = self.blocks().any(|block| is_repeat(block) && owned_in(block));
            offers.extend(is_repeated.then(|| offer(format!("prev {name}"), slot)));
            let has_rounds = is_repeated
                || slot.owners.iter().any(|it| is_repeat(it.node) && self.may_wait_for(it.task));
            offers.extend(has_rounds.then(|| {
                Offer::new(format!("rounds {name}"), OfferKind::Value, format!("Vec<{}>", slot.ty))
            }));
        }
        let is_read = |slot: &&Slot| match slot.origin {
            Origin::Input { .. } => !matches!(slot.ty, Ty::Secret(_)),
            _ => slot.untrusted,
        };
        let mark = |slot: &Slot| if slot.origin.is_optional() { "?" } else { "" };
        offers.extend(self.settings().filter(is_read).map(|it| offer(spell(it) + mark(it), it)));
        offers
    }

    fn tasks(&self, need: &Need) -> Vec<Offer> {
        let follows = |other| {
            self.ancestry.as_ref().zip(self.task).is_none_or(|(it, task)| it.follows(task, other))
        };
        let suits = |&(id, task): &(NodeId, &crate::model::Task)| match need {
            Need::Editor => task.options.edits && Some(id) != self.task,
            Need::Author => task.options.is_agent() && follows(id),
            _ => self.may_wait_for(id),
        };
        let names = self.flow.tasks().filter(suits).map(|(id, _)| &self.flow.nodes[id]);
        let editors = Offer::new("editors", OfferKind::Keyword, "every other task with `edits`");
        (names.map(|node| Offer::new(&node.name, OfferKind::Function, &node.description)))
            .chain(matches!(need, Need::Awaited).then_some(editors))
            .collect()
    }

    fn tools(&self) -> Vec<Offer> {
        let has = |option| self.task.is_none_or(|task| self.flow.nodes[task].is(option));
        let tools = self.flow.tools.iter().filter(|tool| {
            (!tool.options.edits || has(|it| it.edits)) && (!tool.options.acts || has(|it| it.acts))
        });
        tools
            .map(|tool| Offer::new(tool.name.to_string(), OfferKind::Function, &tool.description))
            .collect()
    }
}

fn offer(label: String, slot: &Slot) -> Offer {
    Offer::new(label, OfferKind::Value, slot.ty.to_string())
}

/// An input, trait or flag as the flow spells it, with any `r#`.
fn spell(slot: &Slot) -> String {
    slot.origin.group().map_or_else(|| slot.name.to_string(), |it| it.spell(&slot.name.to_string()))
}
