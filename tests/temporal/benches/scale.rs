//! Throughput over one and two worker processes, and the cost of a task beside a bare Temporal workflow.
//!
//! It starts a server, and starts itself again as each worker. Arguments choose among `chain`, `fan` and `workers`.

use std::process::Command;
use std::time::{Duration, Instant};

use futures::future::join_all;
use preflow::agent::{Agent, Error, Reply, Request, Session};
use preflow_temporal::{Temporal, Worker};
use preflow_temporal_suite::server::DevServer;
use preflow_temporal_suite::timed::{chain, errand, fan};
use preflow_test_support::Process;
use temporalio_client::{Client, WorkflowStartOptions};
use temporalio_macros::{activities, workflow, workflow_methods};
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use temporalio_sdk::{ActivityOptions, Runtime, WorkerOptions, WorkflowContext, WorkflowResult};

const RUNS: usize = 200;
const SLOTS: usize = 10;
const WAIT: Duration = Duration::from_secs(1);
const ROUNDS: usize = 5;

struct Waits;

impl Agent for Waits {
    async fn reply(&self, _: &Request, _: &mut Session) -> Result<Reply, Error> {
        tokio::time::sleep(WAIT).await;
        Ok(Reply::text(r#"{"status": "done"}"#))
    }
}

struct Nothing;

#[activities]
impl Nothing {
    #[activity]
    async fn nothing(_: ActivityContext) -> Result<(), ActivityError> {
        Ok(())
    }
}

#[workflow]
#[derive(Default)]
struct Bare;

#[workflow_methods]
impl Bare {
    /// So many steps, of so many activities side by side.
    #[run]
    async fn run(cx: &mut WorkflowContext<Self>, shape: (usize, usize)) -> WorkflowResult<()> {
        let one = |_| {
            cx.execute_activity(
                Nothing::nothing,
                (),
                ActivityOptions::start_to_close_timeout(Duration::from_secs(60)),
            )
        };
        for _ in 0..shape.0 {
            temporalio_sdk::workflows::join_all((0..shape.1).map(one))
                .await
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
        Ok(())
    }
}

async fn work(client: Client, queue: &str) {
    if queue == "bare" {
        let options = WorkerOptions::new(queue)
            .register_activities(Nothing)
            .register_workflow::<Bare>()
            .unwrap();
        let runtime = Runtime::from_current_tokio(Default::default()).unwrap();
        return temporalio_sdk::Worker::new(&runtime, client, options.build())
            .unwrap()
            .run()
            .await
            .unwrap();
    }
    let worker = Worker::new()
        .program(&errand::PROGRAM, ())
        .program(&chain::PROGRAM, ())
        .program(&fan::PROGRAM, ());
    let worker = if queue == "overhead" { worker } else { worker.slots(SLOTS) };
    worker.agent(Waits).run(&Temporal::new(client, queue), std::future::pending()).await.unwrap();
}

fn start_worker(server: &DevServer, queue: &str) -> Process {
    let mut command = Command::new(std::env::current_exe().unwrap());
    Process::spawn(command.args(["worker", &server.address(), queue]))
}

async fn time(work: impl Future) -> f64 {
    let start = Instant::now();
    work.await;
    start.elapsed().as_secs_f64()
}

async fn throughput(server: &DevServer, client: &Client, workers: usize) -> f64 {
    let queue = format!("workers-{workers}");
    let _workers: Vec<_> = (0..workers).map(|_| start_worker(server, &queue)).collect();
    let temporal = Temporal::new(client.clone(), queue);
    let run = async |_| {
        temporal
            .start(errand::PROGRAM.run(Default::default()))
            .await
            .unwrap()
            .finish()
            .await
            .unwrap()
    };
    run(0).await;
    let rate = RUNS as f64 / time(join_all((0..RUNS).map(&run))).await;
    println!("{RUNS} runs on {workers} of {SLOTS} slots: all done, {rate:.1} runs a second");
    rate
}

async fn overhead(server: &DevServer, client: &Client, wanted: impl Fn(&str) -> bool) {
    let _workers = ["bare", "overhead"].map(|queue| start_worker(server, queue));
    let temporal = Temporal::new(client.clone(), "overhead");
    for (name, shape) in
        [("chain", (100, 1)), ("fan", (1, 1_000))].into_iter().filter(|it| wanted(it.0))
    {
        let (mut bare, mut ours) = (Vec::new(), Vec::new());
        for round in 0..ROUNDS {
            bare.push(
                time(async {
                    let options =
                        WorkflowStartOptions::new("bare", format!("{name}-{round}")).build();
                    let started = client.start_workflow(Bare::run, shape, options).await.unwrap();
                    started.get_result(Default::default()).await.unwrap();
                })
                .await,
            );
            ours.push(
                time(async {
                    let summary = match name {
                        "chain" => {
                            temporal
                                .start(chain::PROGRAM.run(Default::default()))
                                .await
                                .unwrap()
                                .summary()
                                .await
                        }
                        _ => {
                            temporal
                                .start(fan::PROGRAM.run(fan::Inputs { items: vec![0; shape.1] }))
                                .await
                                .unwrap()
                                .summary()
                                .await
                        }
                    };
                    assert!(
                        summary.unwrap().tasks.iter().filter(|task| task.attempts == 1).count()
                            == shape.0 * shape.1
                    );
                })
                .await,
            );
        }
        let [bare, ours] = [bare, ours].map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2] * 1e3 / (shape.0 * shape.1) as f64
        });
        println!("{name}: {ours:.2} ms a task, and bare {bare:.2} ms: {:.2} times", ours / bare);
    }
}

#[tokio::main]
async fn main() {
    let words: Vec<_> = std::env::args().skip(1).collect();
    if let [role, address, queue] = &words[..]
        && role == "worker"
    {
        return work(preflow_temporal_suite::server::connect(address).await, queue).await;
    }
    let server = DevServer::start(false);
    let client = preflow_temporal_suite::server::connect(&server.address()).await;
    let chosen = Vec::from_iter(words.iter().filter(|word| !word.starts_with('-')));
    let wanted = |name: &str| chosen.is_empty() || chosen.iter().any(|word| *word == name);
    overhead(&server, &client, wanted).await;
    if wanted("workers") {
        let one = throughput(&server, &client, 1).await;
        let two = throughput(&server, &client, 2).await;
        println!("two workers give {:.2} times the throughput of one", two / one);
    }
}
