//! Cuts stored runs after every entry, and resumes each cut through the real store and driver.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use preflow::agent::{Agent, Error, Reply, Request, Session};
use preflow::{EventKind, GraphMode, Run, State, Status, Store, Summary, TaskId, Wait};
use preflow_suite::durable::inquiry::{Inputs, PROGRAM, ProgramSignature};
use rusqlite::Connection;
use serde_json::{Value, json};

/// An agent whose ways follow from its seed. Each value holds all that the task read, so that a wrong
/// one spoils those after it.
#[derive(Clone, Copy)]
struct RandomAgent(u64);

impl RandomAgent {
    fn roll(self, what: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.0, what).hash(&mut hasher);
        hasher.finish()
    }

    fn report(self, request: &Request) -> Value {
        let done =
            |field: &str, value| json!({"status": "done", "summary": "Did it.", field: value});
        match (self.roll(&request.task) % 6, request.task.name()) {
            (0, _) if request.attempt == 1 => json!({"status": "failed", "summary": "Slipped."}),
            (1, _) if request.repairs.is_empty() => json!("no report"),
            (2, _) if !request.brief.contains("By all means.") => {
                json!({"status": "needs_input", "summary": "Unsure.", "questions": ["May I?"]})
            }
            (3, "extra") => json!({"status": "not_needed", "summary": "Nothing to add."}),
            (4, "extra") => json!({"status": "blocked", "summary": "Cannot."}),
            (_, "extra") => done("handoff", json!("Nothing much.")),
            (_, "plan") => {
                let tasks = ["south", "north", "ask", "judge", "send", "extra"];
                let queued = tasks.iter().take(5 + usize::from(!self.0.is_multiple_of(4)));
                done("queue", queued.map(|task| json!({"task": task})).collect())
            }
            _ => done("value", json!(request.contract.lines().next())),
        }
    }
}

impl Agent for RandomAgent {
    async fn reply(&self, request: &Request, _: &mut Session) -> Result<Reply, Error> {
        for _ in 0..self.roll((&request.task, "delay")) % 20 {
            tokio::task::yield_now().await;
        }
        Ok(Reply::text(self.report(request).to_string()))
    }
}

/// Answers whatever the run asks, and returns its end and the tasks that it started.
async fn run_to_end(mut run: Run<ProgramSignature>) -> (Summary, BTreeSet<TaskId>) {
    let mut started = BTreeSet::new();
    while let Some(event) = run.next_event().await {
        match event.kind {
            EventKind::TaskStarted { task, .. } => drop(started.insert(task)),
            EventKind::TaskWaiting { task, waiting: Wait::Approval { .. }, .. } => {
                run.approve(task).await.unwrap();
            }
            EventKind::TaskWaiting { task, .. } => run.answer(task, "By all means.").await.unwrap(),
            _ => {}
        }
    }
    (run.summary().await.unwrap(), started)
}

/// Leaves the first `kept` entries of the only run, and returns the tasks that have finished in them.
fn cut(store: &Path, kept: i64) -> BTreeSet<TaskId> {
    let db = Connection::open(store).unwrap();
    db.execute("DELETE FROM entries WHERE number >= ?", [kept]).unwrap();
    db.execute("UPDATE runs SET status = NULL", []).unwrap();
    let mut finished = db.prepare("SELECT json ->> '$.finished.task' FROM entries").unwrap();
    let tasks = finished.query_map([], |row| row.get::<_, Option<String>>(0)).unwrap();
    tasks.filter_map(Result::unwrap).map(|task| task.parse().unwrap()).collect()
}

fn states(summary: &Summary) -> Vec<(&TaskId, State)> {
    summary.tasks.iter().map(|task| (&task.task, task.state)).collect()
}

#[tokio::test]
async fn a_run_cut_after_any_entry_ends_with_the_same_values_and_repeats_no_finished_task() {
    for seed in 0..4 {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("runs.db");
        let store = Store::open(&path).unwrap();
        let topics = Vec::from_iter((0..(seed + 1) % 3).map(|at| format!("topic {at}")));
        let graph = if seed % 2 == 0 { GraphMode::Typed } else { GraphMode::Planner };
        let run = PROGRAM
            .run(Inputs { topics, ..Inputs::default() })
            .graph(graph)
            .agent(RandomAgent(seed));
        let (whole, all) = run_to_end(run.store(store.clone()).start().await.unwrap()).await;
        assert_eq!(whole.status, Status::Done, "seed {seed}: {whole}");

        let count = "SELECT count(*) FROM entries";
        let entries: i64 =
            Connection::open(&path).unwrap().query_one(count, [], |n| n.get(0)).unwrap();
        // Backwards, since a resume only adds to what the next cut removes. The first two entries are
        // the run's start, which is one write.
        for kept in (2..=entries).rev() {
            let finished = cut(&path, kept);
            let resume = PROGRAM.resume(store.clone(), whole.run.clone()).agent(RandomAgent(seed));
            let (summary, started) = run_to_end(resume.start().await.unwrap()).await;
            let place = format!("seed {seed}, cut after entry {kept}");
            assert_eq!(summary.values, whole.values, "{place}");
            assert_eq!(states(&summary), states(&whole), "{place}");
            assert_eq!(started, &all - &finished, "{place}");
        }
    }
}
