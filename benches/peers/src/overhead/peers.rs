//! The same graphs in dagrs and graph-flow.

use std::sync::Arc;

use async_trait::async_trait;
use dagrs::{Content, DefaultNode, EnvVar, InChannels, Node, NodeTable, OutChannels, Output};
use graph_flow::{
    Context, ExecutionStatus, FanOutTask, GraphBuilder, NextAction, Session, Task, TaskResult,
};

use crate::shape::{Shape, TASKS};

/// A node of dagrs starts early unless it receives from each of its inputs.
struct Relay;

#[async_trait]
impl dagrs::Action for Relay {
    async fn run(
        &self,
        inputs: &mut InChannels,
        outputs: &mut OutChannels,
        _: Arc<EnvVar>,
    ) -> Output {
        inputs.map(drop).await;
        outputs.broadcast(Content::new(())).await;
        Output::empty()
    }
}

pub fn dagrs(shape: Shape) -> dagrs::Graph {
    let (mut table, mut graph, mut ids) = (NodeTable::default(), dagrs::Graph::new(), Vec::new());
    for task in 0..TASKS {
        let node = DefaultNode::with_action(format!("t{task}"), Relay, &mut table);
        ids.push(node.id());
        graph.add_node(node).expect("a new node");
        for earlier in shape.before(task) {
            graph.add_edge(ids[earlier], [ids[task]]).expect("a new edge");
        }
    }
    graph
}

/// Returns the graph, so that dropping it is not timed.
pub async fn run_dagrs(mut graph: dagrs::Graph) -> dagrs::Graph {
    graph.async_start().await.expect("no node fails");
    graph
}

struct Step(String, NextAction);

#[async_trait]
impl Task for Step {
    fn id(&self) -> &str {
        &self.0
    }

    async fn run(&self, _: Context) -> graph_flow::Result<TaskResult> {
        Ok(TaskResult::new(None, self.1.clone()))
    }
}

/// graph-flow follows one edge at a time, and has a task for a fan. It cannot run the layers.
pub fn graph_flow(shape: Shape) -> Option<Arc<graph_flow::Graph>> {
    let step = |task| -> Arc<dyn Task> {
        let next = if task == TASKS - 1 { NextAction::End } else { NextAction::ContinueAndExecute };
        Arc::new(Step(format!("t{task}"), next))
    };
    let steps = match shape {
        Shape::Chain => (0..TASKS).map(step).collect(),
        Shape::Fan => {
            let fan = FanOutTask::new("fan", (1..TASKS - 1).map(step).collect());
            vec![step(0), fan.with_next_action(NextAction::ContinueAndExecute), step(TASKS - 1)]
        }
        Shape::Layers => return None,
    };
    let builder =
        steps.iter().cloned().fold(GraphBuilder::new(shape.name()), GraphBuilder::add_task);
    let builder = steps
        .windows(2)
        .fold(builder, |builder, pair| builder.add_edge(pair[0].id(), pair[1].id()));
    Some(Arc::new(builder.build().expect("a sound graph")))
}

pub async fn run_graph_flow(graph: Arc<graph_flow::Graph>) {
    let result = graph.execute_session(&mut Session::new_from_task("run".to_owned(), "t0")).await;
    assert!(matches!(result.expect("no task fails").status, ExecutionStatus::Completed));
}
