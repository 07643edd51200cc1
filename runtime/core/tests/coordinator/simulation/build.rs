//! Turns a source into the tables that the macro would emit. A read is plain wherever the proof would allow.

use preflow_core::flow::table::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::source::{Id, Item, ItemKind, KeyType, Source, TaskSource, Tested, When};

const LIST: SlotId = 0;
const FLAG: SlotId = 1;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Bare {
    ok: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Noted {
    ok: bool,
    note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Sized {
    ok: bool,
    #[serde(default)]
    size: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Counted {
    ok: bool,
    count: u32,
}

pub(super) fn build(source: &Source) -> &'static Flow {
    let mut builder = Builder { slots: vec![], nodes: vec![], late_flag: FLAG, planner: None };
    let input = Origin::Input { optional: false, secret: false };
    builder.slot("list".into(), input, None, Codec::of::<Vec<bool>>());
    builder.slot("flag".into(), Origin::Flag, None, Codec::of::<bool>());
    if source.unused_input {
        let unused = builder.slot("unused".into(), input, None, Codec::of::<String>());
        builder.slots[unused as usize].default = Some(|| json!("nothing"));
    }
    if let Some(on) = source.late_flag {
        builder.late_flag = builder.slot("late".into(), Origin::Flag, None, Codec::of::<bool>());
        let default: fn() -> Value = if on { || json!(true) } else { || json!(false) };
        builder.slots[builder.late_flag as usize].default = Some(default);
    }
    if source.planner {
        let kind = Kind::Task(Task { planner: true, ..Task::AGENT });
        builder.planner = Some(builder.node("plan".into(), None, None, kind));
    }
    builder.scope(&source.items, None, &[]);
    Box::leak(Box::new(Flow {
        name: "random",
        description: "",
        types: || vec![Type::Bool],
        slots: builder.slots.leak(),
        nodes: builder.nodes.leak(),
        externs: &[],
        templates: &[],
        prompts: &[],
        derived: Box::leak(Box::default()),
    }))
}

struct Builder {
    slots: Vec<Slot>,
    nodes: Vec<Node>,
    late_flag: SlotId,
    planner: Option<NodeId>,
}

/// An item that later ones can wait for, with its key.
#[derive(Clone)]
struct Visible {
    id: Id,
    nodes: Vec<NodeId>,
    key: Option<SlotId>,
    sure: bool,
}

impl Builder {
    fn slot(
        &mut self,
        name: String,
        origin: Origin,
        scope: Option<NodeId>,
        codec: Codec,
    ) -> SlotId {
        let (name, description, ty, default, outer) = (name.leak(), "", TypeId(0), None, None);
        self.slots.push(Slot { name, description, origin, scope, ty, codec, default, outer });
        self.slots.len() as SlotId - 1
    }

    fn node(
        &mut self,
        name: String,
        scope: Option<NodeId>,
        when: Option<Condition>,
        kind: Kind,
    ) -> NodeId {
        let needs = Vec::from_iter(self.planner.filter(|_| scope.is_none())).leak();
        let name = name.leak();
        self.nodes.push(Node { name, description: "", scope, after: &[], needs, when, kind });
        self.nodes.len() as NodeId - 1
    }

    /// Makes `later`, or the block around it that is beside `earlier`, wait for `earlier`.
    fn depend(&mut self, mut later: NodeId, earlier: NodeId, reads: bool) {
        while self.nodes[later as usize].scope != self.nodes[earlier as usize].scope {
            later = self.nodes[later as usize].scope.unwrap();
        }
        let node = &mut self.nodes[later as usize];
        if !node.needs.contains(&earlier) {
            node.after =
                Vec::from_iter(node.after.iter().copied().filter(|&n| n != earlier)).leak();
            let edges = if reads { &mut node.needs } else { &mut node.after };
            *edges = [*edges, &[earlier]].concat().leak();
        }
    }

    /// Fills a scope, and returns what is in it.
    fn scope(&mut self, items: &[Item], scope: Option<NodeId>, outer: &[Visible]) -> Vec<Visible> {
        let mut visible = outer.to_vec();
        for item in items {
            let made = match &item.kind {
                ItemKind::Task(task) => vec![self.task(item, task, scope, &visible)],
                ItemKind::For(body) | ItemKind::Repeat { body, .. } => {
                    self.block(item, body, scope, &visible)
                }
            };
            let after = visible.iter().filter(|earlier| item.after.contains(&earlier.id));
            for &earlier in after.flat_map(|earlier| &earlier.nodes) {
                made[0].nodes.iter().for_each(|&node| self.depend(node, earlier, false));
            }
            visible.extend(made);
        }
        visible.split_off(outer.len())
    }

    fn condition(&self, when: When, visible: &[Visible]) -> Condition {
        let key = |id| visible.iter().find(|earlier| earlier.id == id)?.key.map(Read::Optional);
        let flag = |slot| Test::True(Path { read: Read::Plain(slot), steps: &[] });
        let test = match when.tests {
            Tested::Flag => None,
            Tested::LateFlag => Some(flag(self.late_flag)),
            Tested::Ok(id) => key(id).map(is_ok),
            Tested::Has(id) => key(id).map(|read| Test::Has(Path { read, steps: &[] })),
        };
        let test = test.unwrap_or_else(|| flag(FLAG));
        let test = if when.negated { Test::Not(Box::leak(Box::new(test))) } else { test };
        Condition { text: "its condition", test }
    }

    fn task(
        &mut self,
        item: &Item,
        task: &TaskSource,
        scope: Option<NodeId>,
        visible: &[Visible],
    ) -> Visible {
        let is_tested =
            |id| item.when.is_some_and(|w| [Tested::Ok(id), Tested::Has(id)].contains(&w.tests));
        let read = visible.iter().filter(|v| task.reads.contains(&v.id) || is_tested(v.id));
        let read = Vec::from_iter(read.filter_map(|earlier| Some((earlier, earlier.key?))));
        let reads = read.iter().map(|&(earlier, key)| {
            if earlier.sure && !task.always { Read::Plain(key) } else { Read::Optional(key) }
        });
        let reads = &*Vec::from_iter(reads).leak();
        let owns =
            task.owns.map(|ty| self.slot(format!("k{}", item.id), Origin::Key, scope, codec(ty)));
        let twin = item.when.filter(|_| task.has_twin).map(|w| When { negated: !w.negated, ..w });
        let mut nodes = Vec::new();
        for (prefix, when) in [("t", item.when)].into_iter().chain(twin.map(|w| ("twin", Some(w))))
        {
            let kind = Kind::Task(Task {
                reads,
                owns,
                function: (!task.agent).then_some(0),
                confirm: task.confirm.then_some("Go on?"),
                retries: item.id % 2,
                optional: task.optional,
                always: task.always,
                ..Task::RUST
            });
            let when = when.map(|when| self.condition(when, visible));
            let node = self.node(format!("{prefix}{}", item.id), scope, when, kind);
            let owners = read.iter().flat_map(|(earlier, _)| &earlier.nodes);
            owners.for_each(|&owner| self.depend(node, owner, true));
            nodes.push(node);
        }
        let sure = !task.optional && (item.when.is_none() || twin.is_some());
        Visible { id: item.id, nodes, key: owns, sure }
    }

    fn block(
        &mut self,
        item: &Item,
        body: &[Item],
        scope: Option<NodeId>,
        visible: &[Visible],
    ) -> Vec<Visible> {
        let when = item.when.map(|when| self.condition(when, &[]));
        let block = self.node(String::new(), scope, when, Kind::Task(Task::RUST));
        let (is_for, id) = (matches!(item.kind, ItemKind::For(_)), item.id);
        let mut made = vec![Visible { id, nodes: vec![block], key: None, sure: false }];
        let mut exports = Vec::new();
        for inner in self.scope(body, Some(block), visible) {
            let key = inner.key.map(|key| {
                let Slot { name, codec, .. } = self.slots[key as usize];
                let codec = if is_for { Codec::of::<Value>() } else { codec };
                let outer = self.slot(name.to_owned(), Origin::Key, scope, codec);
                exports.push((key, outer));
                outer
            });
            let sure = item.when.is_none() && (is_for || inner.sure);
            made.push(Visible { id: inner.id, nodes: vec![block], key, sure });
        }
        let exports = exports.leak();
        let (header, kind) = if let ItemKind::Repeat { rounds, or_continue, .. } = item.kind {
            let verdict =
                self.slot(format!("v{id}"), Origin::Key, Some(block), codec(KeyType::Bare));
            let reads = vec![Read::Prev(verdict)].leak();
            let judge = Kind::Task(Task { reads, owns: Some(verdict), ..Task::AGENT });
            self.node(format!("judge{id}"), Some(block), None, judge);
            let until = Condition { text: "ok", test: is_ok(Read::Plain(verdict)) };
            (
                format!("repeat {rounds} until v{id}.ok"),
                Kind::Repeat {
                    rounds: Bound::Fixed(rounds),
                    until,
                    or_continue,
                    exports,
                    collects: &[],
                },
            )
        } else {
            let item = self.slot(format!("x{id}"), Origin::Item, Some(block), Codec::of::<bool>());
            let list = Path { read: Read::Plain(LIST), steps: &[] };
            (format!("for x{id} in list"), Kind::For { list, item, pace: Pace::Together, exports })
        };
        let node = &mut self.nodes[block as usize];
        (node.name, node.kind) = (header.leak(), kind);
        made
    }
}

fn is_ok(read: Read) -> Test {
    Test::True(Path { read, steps: &[Step::Field("ok")] })
}

fn codec(ty: KeyType) -> Codec {
    match ty {
        KeyType::Bare => Codec::of::<Bare>(),
        KeyType::Noted => Codec::of::<Noted>(),
        KeyType::Sized => Codec::of::<Sized>(),
        KeyType::Counted => Codec::of::<Counted>(),
    }
}
