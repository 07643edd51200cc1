//! An axum service that starts runs, streams their events and takes an approval.
//!
//! ```sh
//! cargo run -p preflow-examples --bin service -- 127.0.0.1:3000 ./my-agent.sh
//!
//! id=$(curl -s localhost:3000/refunds --json '{"item": "mug"}')
//! curl -N localhost:3000/refunds/$id/events &
//! curl -X POST localhost:3000/refunds/$id/approve/pay
//! ```
//!
//! Its runs are in memory. With `.store(…)` they would outlive the process, for `PROGRAM.resume` to pick up.
//! Whoever can reach the address can approve, so a real service needs authentication in front of it.

mod refund;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Sse, sse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::stream;
use preflow::agent::{AnyAgent, Cmd};
use preflow::process::{CommandLine, Env};
use preflow::{Control, Event, RunId, TaskId};
use tokio::net::TcpListener;
use tokio::sync::watch;

/// How long the events of a run that has ended can still be read.
const KEPT: Duration = Duration::from_secs(600);

#[derive(Clone)]
struct Service {
    prices: refund::Prices,
    agent: AnyAgent,
    runs: Arc<Mutex<HashMap<RunId, Tracked>>>,
}

#[derive(Clone)]
struct Tracked {
    control: Control,
    /// All its events so far, so that a page that connects late misses none.
    events: watch::Receiver<Vec<Event>>,
}

type Refusal = (StatusCode, String);

impl Service {
    fn runs(&self) -> MutexGuard<'_, HashMap<RunId, Tracked>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, id: &RunId) -> Result<Tracked, Refusal> {
        let unknown = || (StatusCode::NOT_FOUND, format!("there is no run {id}"));
        self.runs().get(id).cloned().ok_or_else(unknown)
    }
}

async fn start(
    State(service): State<Service>,
    Json(inputs): Json<refund::Inputs>,
) -> Result<String, Refusal> {
    let run =
        refund::PROGRAM.run(inputs).state(service.prices.clone()).agent(service.agent.clone());
    let mut run = run.start().await.map_err(|why| (StatusCode::BAD_REQUEST, why.to_string()))?;
    let (log, events) = watch::channel(Vec::new());
    let id = run.id().clone();
    service.runs().insert(id.clone(), Tracked { control: run.control(), events });

    // Dropping a run cancels it, so it gets a task that outlives this request.
    tokio::spawn(async move {
        while let Some(event) = run.next_event().await {
            log.send_modify(|log| log.push(event));
        }
        let id = run.id().clone();
        match run.finish().await {
            Ok(values) => println!("{}", values.receipt),
            Err(why) => eprintln!("{id}: {why}"),
        }
        drop(log);
        tokio::time::sleep(KEPT).await;
        service.runs().remove(&id);
    });
    Ok(id.to_string())
}

async fn events(
    State(service): State<Service>,
    Path(id): Path<RunId>,
) -> Result<impl IntoResponse, Refusal> {
    let unread = (service.run(&id)?.events, 0);
    Ok(Sse::new(stream::unfold(unread, |(mut log, sent)| async move {
        let event = log.wait_for(|log| log.len() > sent).await.ok()?[sent].clone();
        Some((sse::Event::default().json_data(event), (log, sent + 1)))
    })))
}

async fn approve(
    State(service): State<Service>,
    Path((id, task)): Path<(RunId, TaskId)>,
) -> Result<(), Refusal> {
    let approved = service.run(&id)?.control.approve(task).await;
    approved.map_err(|why| (StatusCode::CONFLICT, why.to_string()))
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, address, agent] = &std::env::args().collect::<Vec<_>>()[..] else {
        anyhow::bail!("usage: service ADDRESS AGENT_COMMAND");
    };
    let agent = CommandLine::parse(agent, &std::env::current_dir()?, &Env::inherited())?;
    let service = Service {
        prices: Arc::new([("mug".into(), 900), ("teapot".into(), 2_400)].into()),
        agent: AnyAgent::new(Cmd::new(agent)),
        runs: Arc::default(),
    };
    let routes = Router::new()
        .route("/refunds", post(start))
        .route("/refunds/{id}/events", get(events))
        .route("/refunds/{id}/approve/{task}", post(approve));

    let listener = TcpListener::bind(address).await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(axum::serve(listener, routes.with_state(service)).await?)
}
