//! Runs one case once, in a folder of its own, and says whether it passed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use preflow_core::coordinator::EventKind;
use preflow_core::flow::ParamKind;
use preflow_core::types::{Status, Summary, TaskId, Wait};
use preflow_engine::agent::{AnyAgent, InTrial};
use preflow_engine::run::{Handle, Launch};
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::Shared;
use super::agent::TrialAgent;
use super::judge::{Outcome, objection};
use crate::case::Case;
use crate::folder::Scratch;
use crate::report::{Side, Trial};

/// One trial, from its start to its verdict.
pub(super) struct Runner {
    shared: Arc<Shared>,
    /// The position of its case.
    pub(super) case: usize,
    pub(super) trial: Trial,
    /// The paths of the tasks that it started.
    pub(super) reached: HashSet<String>,
    /// An interrupt or a budget ended it, so it neither passed nor failed.
    pub(super) is_cut_short: bool,
}

impl Runner {
    pub(super) fn new(shared: Arc<Shared>, case: usize, side: Side, repeat: u32) -> Self {
        let (failures, values, repairs, usage, time) = Default::default();
        let name = shared.suite.cases[case].name.clone();
        let trial = Trial {
            case: name,
            side,
            repeat,
            passed: false,
            failures,
            values,
            repairs,
            usage,
            time,
        };
        Self { shared, case, trial, reached: HashSet::new(), is_cut_short: false }
    }

    fn case(&self) -> &Case {
        &self.shared.suite.cases[self.case]
    }

    pub(super) async fn run(mut self) -> Self {
        if let Err(why) = self.run_and_judge().await {
            self.trial.failures.push(why);
        }
        self.trial.passed = self.trial.failures.is_empty();
        self
    }

    async fn run_and_judge(&mut self) -> Result<(), String> {
        let (shared, case, side) = (Arc::clone(&self.shared), self.case, self.trial.side);
        let prepared = spawn_blocking(move || prepare(&shared, case, side)).await;
        let (scratch, mut launch) = prepared.map_err(|why| why.to_string())??;
        if self.shared.stop.is_cancelled() {
            self.is_cut_short = true;
            return Ok(());
        }
        let own = launch.settings.focus.as_ref().map_or(&launch.params, |focus| &focus.params);
        let (inputs, redactor) = (own.object(ParamKind::Inputs), launch.params.redactor());
        let repairs = Arc::new(AtomicUsize::new(0));
        launch.settings.agent = launch.settings.agent.take().map(|agent| {
            let Trial { case, side, repeat, .. } = &self.trial;
            let (trial, jobs) =
                (InTrial(format!("{case} ({side} {repeat})")), Arc::clone(&self.shared.jobs));
            AnyAgent::new(TrialAgent { agent, trial, jobs, repairs: Arc::clone(&repairs) })
        });
        let started = Instant::now();
        let mut run = launch.start().map_err(|why| why.to_string())?;
        let unanswered = self.follow(&mut run).await;
        let summary = run.summary().await.map_err(|why| why.to_string())?;
        (self.trial.time, self.trial.repairs) =
            (started.elapsed(), repairs.load(Ordering::Relaxed));
        let is_done = self.conclude(summary, unanswered);
        let (shared, trial) = (Arc::clone(&self.shared), self.trial.clone());
        // The folder is removed there too, which may take a while.
        let judged = spawn_blocking(move || {
            let scratch = scratch;
            let outcome = Outcome {
                case: &trial.case,
                inputs: &inputs,
                values: &trial.values,
                dir: &scratch.path,
            };
            objection(shared.plan.judge.as_ref().filter(|_| is_done)?, &outcome)
        });
        let objection = judged.await.map_err(|why| why.to_string())?;
        self.trial.failures.extend(objection.map(|why| redactor.text(why)));
        Ok(())
    }

    /// Gives the case's answers until the run stops. At a wait that they do not end, it stops the run and says why.
    async fn follow(&mut self, run: &mut Handle) -> Option<String> {
        let (stop, control) = (self.shared.stop.clone(), run.control.clone());
        let answering = async {
            let mut given = HashMap::<TaskId, usize>::new();
            while let Some(event) = run.next_event().await {
                match event.kind {
                    EventKind::TaskStarted { task, .. } => self.reach(&task),
                    EventKind::TaskWaiting { task, waiting, .. } => {
                        if let Wait::Value { .. } = waiting {
                            self.reach(&task);
                        }
                        let before =
                            given.entry(task.clone()).and_modify(|count| *count += 1).or_default();
                        let is_question =
                            matches!(waiting, Wait::Answer { .. } | Wait::Value { .. });
                        let Some(answer) =
                            self.case().answers.next(&task, *before).filter(|_| is_question)
                        else {
                            return Some(unanswered(&task, &waiting));
                        };
                        if let Err(why) = control.give(task, answer.clone()).await {
                            return Some(
                                why.to_string().replace(", and it goes on waiting:\n", ": "),
                            );
                        }
                    }
                    _ => {}
                }
            }
            None
        };
        let unanswered = stop.run_until_cancelled(answering).await.flatten();
        control.cancel();
        unanswered
    }

    fn reach(&mut self, task: &TaskId) {
        self.reached.extend(task.callers().chain([task]).map(|task| task.path().into_owned()));
    }

    /// Takes the run's results, and says whether it got to its end.
    fn conclude(&mut self, summary: Summary, unanswered: Option<String>) -> bool {
        let failed = || {
            summary.failures().map(|task| {
                format!("`{}` failed: {}", task.task, task.reason.as_deref().unwrap_or_default())
            })
        };
        self.trial.failures = match (summary.status, unanswered) {
            (Status::Done, _) => self
                .case()
                .expectations
                .iter()
                .flat_map(|it| it.differences(&summary.values))
                .collect(),
            (_, Some(wait)) => failed().chain([wait]).collect(),
            (Status::Failed, None) => failed().collect(),
            (_, None) => {
                self.is_cut_short = true;
                vec![summary.to_string()]
            }
        };
        (self.trial.values, self.trial.usage) = (summary.values, summary.usage);
        summary.status == Status::Done
    }
}

fn prepare(shared: &Shared, case: usize, side: Side) -> Result<(Scratch, Launch), String> {
    let Shared { suite, plan, meter, .. } = shared;
    let scratch = suite.cases[case].folder.copy()?;
    let start = suite.cases[case].start.completed(suite.program, &scratch.path)?;
    let mut launch =
        plan.launch(suite, start, side, &scratch.path).map_err(|why| why.to_string())?;
    launch.settings.meter = Some(Arc::clone(meter));
    Ok((scratch, launch))
}

fn unanswered(task: &TaskId, wait: &Wait) -> String {
    let asks = |question: &str| {
        format!("`{task}` asks a question that the case has no answer for: {question}")
    };
    match wait {
        Wait::Answer { questions, .. } => asks(&questions.join("\n")),
        Wait::Value { question, .. } => asks(question),
        Wait::Approval { .. } => format!("`{task}` waits for approval, which an eval never gives"),
        _ => format!("`{task}` waits for a person to bring its agent's reply"),
    }
}
