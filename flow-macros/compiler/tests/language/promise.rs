//! The promise itself: whatever the compiler accepts, the real scheduler runs without lacking a value.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use fastrand::Rng;
use preflow::data::Datum;
use preflow::given::Given;
use preflow::plan::Queued;
use preflow::schedule::{Done, Job, Outcome, Rules, Scheduler};
use preflow::{GraphMode, Status, table};
use preflow_build::model::{self, Atom, Mode};
use serde_json::{Value, json};

use crate::{compile, random};

#[test]
fn no_run_of_an_accepted_flow_lacks_a_value() {
    let (mut accepted, mut finished) = (0, 0);
    for seed in 0..4_000 {
        let text = random::flow(seed, 3 + seed as usize % 6).to_string();
        let compiled = compile(&text);
        if !compiled.is_accepted() {
            continue;
        }
        accepted += 1;
        let table = table_of(&compiled.flow);
        for variant in 0..8 {
            let context = format!("flow {seed}, run {variant}:\n{text}");
            let scheduler = run(table, &mut Rng::with_seed(seed * 100 + variant), &context);
            if scheduler.status() == Status::Done {
                finished += 1;
                for (id, slot) in
                    (0..).zip(&compiled.flow.slots).filter(|(_, slot)| slot.scope.is_none())
                {
                    assert!(
                        !slot.sure || scheduler.value(id).is_some(),
                        "`{}` is absent in {context}",
                        slot.name
                    );
                }
            }
        }
    }
    assert!(
        accepted > 800 && finished > 4_000,
        "{accepted} flows were accepted, and {finished} runs finished"
    );
}

/// One run under a random variant, with random outcomes that come in a random order.
fn run(flow: &'static table::Flow, random: &mut Rng, context: &str) -> Scheduler {
    let graph = if random.bool() { GraphMode::Typed } else { GraphMode::Planner };
    let mut scheduler =
        Scheduler::new(&variant(flow, random), Rules { graph, ..Rules::default() }, HashMap::new());
    let (mut running, mut started, mut produced) = (Vec::new(), HashSet::new(), HashSet::new());
    loop {
        running.extend(std::iter::from_fn(|| scheduler.poll_start()));
        if running.is_empty() {
            break;
        }
        let ticket = running.swap_remove(random.usize(..running.len()));
        let Job { id, node, reads, .. } = scheduler.job(ticket);
        let table::Kind::Task(task) = &flow.nodes[node as usize].kind else {
            panic!("a block was started")
        };
        assert!(started.insert(id.to_string()), "{id} started twice in {context}");
        for (read, value) in task.reads.iter().zip(reads) {
            assert!(
                !matches!(read, table::Read::Plain(_)) || value.is_some(),
                "{id} lacks {read:?} in {context}"
            );
        }
        let outcome = outcome(flow, task, random);
        if let (Outcome::Done(_), Some(slot)) = (&outcome, task.owns) {
            let pass = id.to_string().replace(id.name(), "");
            assert!(produced.insert((slot, pass)), "{id} produced a key again in {context}");
        }
        scheduler.handle_outcome(ticket, outcome);
    }
    assert!(matches!(scheduler.status(), Status::Done | Status::Failed), "it stalled in {context}");
    for task in scheduler.tasks() {
        assert!(!format!("{task:?}").contains("absent"), "{task:?} in {context}");
    }
    scheduler
}

fn variant(flow: &'static table::Flow, random: &mut Rng) -> Given {
    let mut given = Given::new(flow);
    for (id, slot) in (0..).zip(flow.slots) {
        let value = match slot.name {
            "a" | "t" | "x" | "y" => json!(random.bool()),
            "mode" => json!(random.choice(["A", "B", "Unheard"])),
            "note" if random.bool() => value(random, 2),
            "list" => value(random, 2)["items"].take(),
            _ => continue,
        };
        given.set(id, &value).unwrap();
    }
    given
}

fn value(random: &mut Rng, depth: usize) -> Value {
    let items: Vec<_> = (0..random.usize(..=depth)).map(|_| value(random, depth - 1)).collect();
    let (kind, extra) =
        (random.choice(["a", "b", "c"]), random.choice([None, Some(false), Some(true)]));
    json!({ "ok": random.bool(), "kind": kind, "items": items, "extra": extra })
}

fn outcome(flow: &table::Flow, task: &table::Task, random: &mut Rng) -> Outcome {
    match random.u8(..16) {
        0..3 if task.optional => Outcome::NotNeeded(String::new()),
        3..6 if task.optional => {
            Outcome::Failed { cause: "it went wrong".to_owned(), retry: false }
        }
        6 => Outcome::Failed { cause: "it went wrong".to_owned(), retry: false },
        _ => Outcome::Done(Done {
            value: task.owns.map(|_| Arc::new(Datum::new(value(random, 2)))),
            queue: if task.planner { queue(flow, random) } else { Vec::new() },
            ..Done::default()
        }),
    }
}

/// Any queue that the planner's guards would pass: it drops optional tasks and rewires the rest.
fn queue(flow: &table::Flow, random: &mut Rng) -> Vec<Queued> {
    let mut queue: Vec<Queued> = Vec::new();
    let mut outside_blocks: Vec<String> = Vec::new();
    for node in flow.nodes {
        let table::Kind::Task(task) = &node.kind else { continue };
        if !task.planner && (!task.optional || random.bool()) {
            let after = outside_blocks.iter().filter(|_| random.u8(..3) == 0).cloned().collect();
            queue.push(Queued { task: node.name.to_owned(), after, note: String::new() });
            outside_blocks.extend(node.scope.is_none().then(|| node.name.to_owned()));
        }
    }
    queue
}

fn leak<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

/// The table that `flow!` would emit, with JSON for every type.
fn table_of(flow: &model::Flow) -> &'static table::Flow {
    let slot = |slot: &model::Slot| table::Slot {
        name: slot.name.text.clone().leak(),
        description: "",
        origin: match slot.origin {
            model::Origin::Input { optional } => table::Origin::Input { optional, secret: false },
            model::Origin::Trait { optional } => table::Origin::Trait { optional },
            model::Origin::Flag => table::Origin::Flag,
            model::Origin::Key => table::Origin::Key,
            model::Origin::Item => table::Origin::Item,
        },
        scope: slot.scope.map(|block| block as u32),
        ty: table::TypeId(0),
        codec: table::Codec::of::<Value>(),
        default: None,
        outer: slot.outer.map(|slot| slot as u32),
    };
    Box::leak(Box::new(table::Flow {
        name: "random",
        description: "",
        types: || vec![table::Type::Opaque("Value".to_owned())],
        slots: leak(flow.slots.iter().map(slot)),
        nodes: leak(flow.nodes.iter().map(|one| node(flow, one))),
        templates: &[],
        prompts: &[],
        derived: Box::leak(Box::default()),
    }))
}

fn node(flow: &model::Flow, node: &model::Node) -> table::Node {
    let condition = |it: &model::Condition| table::Condition {
        text: it.text.clone().leak(),
        test: test(flow, &it.test),
    };
    let pairs = |exports: &[model::Export]| {
        leak(exports.iter().map(|&(inner, outer)| (inner as u32, outer as u32)))
    };
    let kind = match &node.kind {
        model::Kind::Task(task) => table::Kind::Task(table::Task {
            reads: leak(task.reads.iter().map(read)),
            owns: task.owns.map(|slot| slot as u32),
            optional: task.options.optional,
            always: task.options.always,
            planner: task.options.planner,
            ..table::Task::AGENT
        }),
        model::Kind::For { list, item, exports } => table::Kind::For {
            list: path(flow, list.as_ref().unwrap()),
            item: *item as u32,
            exports: pairs(exports),
        },
        &model::Kind::Repeat { rounds, ref until, or_continue, ref exports } => {
            table::Kind::Repeat {
                rounds,
                until: condition(until.as_ref().unwrap()),
                or_continue,
                exports: pairs(exports),
            }
        }
    };
    let [after, needs] =
        [&node.after, &node.needs].map(|ids| leak(ids.iter().map(|&id| id as u32)));
    let (name, scope) = (node.name.clone().leak(), node.scope.map(|block| block as u32));
    table::Node {
        name,
        description: "",
        scope,
        after,
        needs,
        when: node.when.as_ref().map(condition),
        kind,
    }
}

fn test(flow: &model::Flow, whole: &model::Test) -> table::Test {
    let each = |parts: &[model::Test]| leak(parts.iter().map(|part| test(flow, part)));
    match whole {
        model::Test::Not(inner) => table::Test::Not(Box::leak(Box::new(test(flow, inner)))),
        model::Test::All(parts) => table::Test::All(each(parts)),
        model::Test::Any(parts) => table::Test::Any(each(parts)),
        model::Test::Atom(tested, Atom::True) => table::Test::True(path(flow, tested)),
        model::Test::Atom(tested, Atom::Has) => table::Test::Has(path(flow, tested)),
        model::Test::Atom(tested, Atom::Empty) => table::Test::Empty(path(flow, tested)),
        model::Test::Atom(tested, Atom::OneOf(ty, variants)) => {
            let names =
                variants.iter().map(|&variant| &*flow.json_name(*ty, variant).to_owned().leak());
            table::Test::OneOf(path(flow, tested), leak(names))
        }
    }
}

fn path(flow: &model::Flow, path: &model::Path) -> table::Path {
    let steps = path
        .steps
        .iter()
        .map(|&(ty, field)| table::Step::Field(flow.json_name(ty, field).to_owned().leak()));
    table::Path { read: read(&path.read), steps: leak(steps) }
}

fn read(read: &model::Read) -> table::Read {
    match read.mode {
        Mode::Plain => table::Read::Plain(read.slot as u32),
        Mode::Optional => table::Read::Optional(read.slot as u32),
        Mode::Prev => table::Read::Prev(read.slot as u32),
    }
}
