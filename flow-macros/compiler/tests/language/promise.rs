//! The promise itself: whatever the compiler accepts, the real scheduler runs without lacking a value.
//!
//! What runs is the table that the macro emits.

use std::collections::{HashMap, HashSet};

use fastrand::Rng;
use preflow::__private::table;
use preflow::{GraphMode, Status};
use preflow_prompt::{Interface, Template};
use serde_json::{Map, Value};

use crate::random::Path;
use crate::runtime::{Run, Started, TaskResult};
use crate::{compile, emitted, random};

#[test]
fn no_run_of_an_accepted_flow_lacks_a_value() {
    let (mut accepted, mut finished) = (0, 0);
    for seed in 0..4_000 {
        let source = random::flow(seed, 3 + seed as usize % 6);
        let text = source.to_string();
        let compiled = compile(&text);
        if !compiled.is_accepted() {
            continue;
        }
        accepted += 1;
        let table = emitted::table(&text);
        let printable = printable(&preflow_build::__private::interface(&compiled.flow));
        for variant in 0..8 {
            let context = format!("flow {seed}, run {variant}:\n{text}");
            let run = run(
                &source,
                table,
                &printable,
                &mut Rng::with_seed(seed * 100 + variant),
                &context,
            );
            if run.status() == Status::Done {
                finished += 1;
                for (id, slot) in
                    (0..).zip(&compiled.flow.slots).filter(|(_, slot)| slot.scope.is_none())
                {
                    assert!(
                        !slot.sure || run.has_value(id),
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

/// By task: each path that its prompt may print with no `#if`.
type Printable = HashMap<String, Vec<Path>>;

fn printable(interface: &Interface) -> Printable {
    let of_task = |(position, task): (usize, &preflow_prompt::Task)| {
        let roots = task.reads.iter().map(|read| read.name.as_str()).chain(["note"]);
        let paths = roots.flat_map(|root| {
            ["", ".extra", ".step.depth", ".step.items"]
                .map(|field| Path { root: root.to_owned(), field })
        });
        let builds =
            |path: &Path| Template::inline(interface, position, &format!("{{{{{path}}}}}")).is_ok();
        (task.name.clone(), paths.filter(builds).collect())
    };
    interface.tasks.iter().enumerate().map(of_task).collect()
}

/// One run under a random variant, with random results that come in a random order.
fn run(
    source: &random::Flow,
    flow: &'static table::Flow,
    printable: &Printable,
    random: &mut Rng,
    context: &str,
) -> Run {
    let graph = if random.bool() { GraphMode::Typed } else { GraphMode::Planner };
    let settings = random::settings(source, random);
    let mut run = Run::new(flow, &settings, graph);
    let (mut running, mut started, mut produced) = (Vec::new(), HashSet::new(), HashSet::new());
    loop {
        running.extend(std::iter::from_fn(|| run.start()));
        if running.is_empty() {
            break;
        }
        let job = running.swap_remove(random.usize(..running.len()));
        let id = &job.id;
        let table::Kind::Task(task) = &flow.nodes[job.node as usize].kind else {
            panic!("a block was started")
        };
        assert!(started.insert((id.to_string(), job.attempt)), "{id} started twice in {context}");
        let values = check_start(source, &job, settings.clone(), context);
        for path in &printable[id.name()] {
            assert!(
                !path.follow(&values).is_null(),
                "the prompt of {id} lacks {path} in {context}"
            );
        }
        let result = result(flow, task, random);
        if let (TaskResult::Done { .. }, Some(slot)) = (&result, task.owns) {
            let pass = id.to_string().replace(id.name(), "");
            assert!(produced.insert((slot, pass)), "{id} produced a key again in {context}");
        }
        run.finish(&job, result);
    }
    assert!(matches!(run.status(), Status::Done | Status::Failed), "it stalled in {context}");
    for state in run.task_states() {
        assert!(!state.contains("absent"), "{state} in {context}");
    }
    run
}

/// A task starts with each of its plain reads, and only if its condition holds. Both are taken from the
/// source, since a wrong table would agree with itself. It gives all that the task sees.
fn check_start(
    source: &random::Flow,
    job: &Started,
    mut values: Map<String, Value>,
    context: &str,
) -> Map<String, Value> {
    let id = &job.id;
    let Some(node) = source.all().into_iter().find(|node| node.name() == id.name()) else {
        assert!(source.planner && id.name() == "t0", "{id} is no task of {context}");
        return values;
    };
    let reads = &node.task().unwrap().reads;
    assert_eq!(reads.len(), job.reads.len(), "the reads of {id} in {context}");
    for (read, value) in reads.iter().zip(&job.reads) {
        assert!(!read.plain || value.is_some(), "{id} lacks {} in {context}", read.name);
        values.insert(read.name.clone(), value.clone().unwrap_or_default());
    }
    let holds = node.when.as_ref().is_none_or(|when| when.holds_for(&values));
    assert!(holds, "{id} started though its condition is false for {values:?} in {context}");
    values
}

fn result(flow: &table::Flow, task: &table::Task, random: &mut Rng) -> TaskResult {
    match random.u8(..16) {
        0..3 if task.optional => TaskResult::NotNeeded,
        3..6 if task.optional => TaskResult::Failed { retry: false },
        6 | 7 if task.ask.is_none() => TaskResult::Failed { retry: random.bool() },
        _ => TaskResult::Done {
            value: task.owns.map(|_| random::value(random, 2)),
            queue: if task.planner { queue(flow, random) } else { Vec::new() },
        },
    }
}

/// Any queue that the planner's guards would pass: it drops optional tasks and rewires the rest.
fn queue(flow: &table::Flow, random: &mut Rng) -> Vec<(String, Vec<String>)> {
    let mut queue = Vec::new();
    let mut outside_blocks: Vec<String> = Vec::new();
    for node in flow.nodes {
        let table::Kind::Task(task) = &node.kind else { continue };
        if !task.planner && (!task.optional || random.bool()) {
            let after = outside_blocks.iter().filter(|_| random.u8(..3) == 0).cloned().collect();
            queue.push((node.name.to_owned(), after));
            outside_blocks.extend(node.scope.is_none().then(|| node.name.to_owned()));
        }
    }
    queue
}
