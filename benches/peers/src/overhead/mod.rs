//! The cost of a task that does nothing. Every graph is built beforehand.

mod bare;
mod peers;

use anyhow::Result;
use preflow::{Program, Signature};

use crate::measure::{medians, timed};
use crate::report::{self, Target};
use crate::shape::{Shape, TASKS};
use crate::{Bench, flows, langgraph};

pub fn measure(bench: &Bench) -> Result<()> {
    compare(bench, Shape::Chain, &flows::chain::PROGRAM)?;
    compare(bench, Shape::Fan, &flows::fan::PROGRAM)?;
    compare(bench, Shape::Layers, &flows::layers::PROGRAM)
}

fn compare<S>(bench: &Bench, shape: Shape, program: &'static Program<S>) -> Result<()>
where
    S: Signature<Inputs: Default, Values: Send, State = ()>,
{
    let name = shape.name();
    let ratio = |what: &str, runs: [f64; 2], target| {
        let each = runs.map(|run| run / TASKS as f64);
        report::ratio(&format!("a task of the {name}: {what}"), each, report::time, target);
    };
    let run = || program.run(Default::default());
    let preflow = || timed(|| bench.spawn(run()).expect("no task fails"));

    let graph = bare::Graph::new(shape);
    let bare = || timed(|| bench.spawn(graph.run()));
    let [ours, bare] = medians(1_001, [&preflow, &bare]);
    let most = if shape == Shape::Chain { 1.5 } else { 3.0 };
    ratio("preflow / bare tokio", [ours, bare], Target::AtMost(most));

    if shape == Shape::Chain {
        // The driver must then stay free, so it spawns even a lone task.
        let controlled = || async move {
            let run = program.run(Default::default()).start().await?;
            let _control = run.control();
            run.finish().await
        };
        let controlled = || timed(|| bench.spawn(controlled()).expect("no task fails"));
        let bare = || timed(|| bench.spawn(graph.run()));
        let times = medians(1_001, [&controlled, &bare]);
        ratio("preflow while a `Control` lives / bare tokio", times, Target::None);
    }

    let dagrs = || {
        let graph = peers::dagrs(shape);
        timed(|| bench.spawn(peers::run_dagrs(graph)))
    };
    ratio("dagrs / preflow", medians(101, [&dagrs, &preflow]), Target::AtLeast(2.0));

    if let Some(graph) = peers::graph_flow(shape) {
        let graph_flow = || timed(|| bench.spawn(peers::run_graph_flow(graph.clone())));
        ratio("graph-flow / preflow", medians(1_001, [&graph_flow, &preflow]), Target::None);
    }

    let [in_memory, with_sqlite] = langgraph::seconds(bench, &name)?;
    ratio("LangGraph / preflow", [in_memory, ours], Target::AtLeast(100.0));

    let (store, _home) = bench.store()?;
    let stored = || timed(|| bench.spawn(run().store(store.clone())).expect("no task fails"));
    let [durable] = medians(15, [&stored]);
    ratio("the same with SQLite", [with_sqlite, durable], Target::AtLeast(5.0));
    Ok(())
}
