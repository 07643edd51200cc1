//! Makes the trials of an eval, within limits that they all share.

mod agent;
mod judge;
mod trial;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::pin::pin;
use std::sync::Arc;

use preflow_core::flow::prompts::Prompts;
use preflow_core::schedule::SchedulerConfig;
use preflow_core::types::{Budget, Error, Usage};
use preflow_engine::agent::AnyAgent;
use preflow_engine::run::{Launch, Meter, Settings, new_run_id};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

pub(crate) use self::judge::Judge;
pub use self::judge::Outcome;
use self::trial::Runner;
use crate::case::{Case, Start, Suite};
use crate::folder::Folder;
use crate::report::{CaseReport, Report, Side, Stop, Trial};

/// The agent and the prompts of one side.
#[derive(Clone, Default)]
pub struct Contender {
    /// It passes each task to its own agent, if some have one.
    pub agent: Option<AnyAgent>,
    /// With any overrides.
    pub prompts: Prompts,
}

/// How the cases of a [`Suite`] are to be run.
#[derive(Default)]
pub struct Plan {
    /// The program as it is.
    pub base: Contender,
    /// What it is compared with.
    pub against: Option<Contender>,
    /// How often each case is run on each side. The least is 1.
    pub repeat: u32,
    /// The most trials, and the most agent tasks, under way at once.
    pub jobs: Option<usize>,
    /// For all trials together.
    pub budget: Budget,
    /// The host's own test of each trial.
    pub judge: Option<Judge>,
}

/// What the trials of an eval share.
struct Shared {
    suite: Suite,
    plan: Plan,
    jobs: Arc<Semaphore>,
    meter: Arc<Meter>,
    stop: CancellationToken,
}

impl Plan {
    fn sides(&self) -> Vec<Side> {
        [Side::Base].into_iter().chain(self.against.as_ref().map(|_| Side::Against)).collect()
    }

    fn jobs(&self) -> usize {
        self.jobs.unwrap_or(SchedulerConfig::default().jobs).clamp(1, Semaphore::MAX_PERMITS)
    }

    /// How many trials it has.
    pub fn trials(&self, suite: &Suite) -> usize {
        (suite.cases.len() * self.sides().len()).saturating_mul(self.repeat.max(1) as usize)
    }

    /// Each case and side has its turn before any has another, so an eval that stops early is still balanced.
    fn turns(&self, suite: &Suite) -> impl Iterator<Item = (usize, Side, u32)> + Send + use<> {
        let (cases, sides) = (suite.cases.len(), self.sides());
        (0..self.trials(suite)).map(move |turn| {
            let (pair, side) = (turn / sides.len(), sides[turn % sides.len()]);
            (pair % cases, side, (pair / cases) as u32 + 1)
        })
    }

    fn launch(&self, suite: &Suite, start: Start, side: Side, dir: &Path) -> Result<Launch, Error> {
        let Contender { agent, prompts } =
            self.against.as_ref().filter(|_| side == Side::Against).unwrap_or(&self.base).clone();
        let (dir, jobs, focus) =
            (Some(dir.to_owned()), Some(self.jobs()), start.focus.map(Arc::new));
        let settings = Settings { dir, agent, prompts, jobs, focus, ..Settings::default() };
        let bound = suite.program.bind_for_run(&start.run)?;
        Ok(Launch {
            id: new_run_id(),
            params: start.run,
            bound,
            settings,
            history: None,
            journal: None,
        })
    }

    /// Refuses if any trial could not start, and otherwise gives each warning about the prompts and agents once.
    pub fn check(&self, suite: &Suite) -> Result<Vec<String>, Error> {
        let contenders = [&self.base].into_iter().chain(&self.against);
        let mut warnings =
            BTreeSet::from_iter(contenders.flat_map(|it| it.prompts.warnings.clone()));
        let empty = Folder::default().copy().map_err(Error::Invalid)?;
        for Case { file, line, checked, .. } in &suite.cases {
            for side in self.sides() {
                let launch = self.launch(suite, checked.clone(), side, &empty.path);
                warnings.extend(launch.and_then(Launch::check).map_err(|error| match error {
                    Error::Invalid(why) if side == Side::Base => {
                        Error::Invalid(format!("{file}:{line}: {why}"))
                    }
                    Error::Invalid(why) => {
                        Error::Invalid(format!("{file}:{line}: on the side `{side}`, {why}"))
                    }
                    other => other,
                })?);
            }
        }
        Ok(warnings.into_iter().collect())
    }

    /// Makes the trials, once [`check`](Self::check) has passed, and shows `watch` each as it ends. When `interrupt`
    /// is ready, the trials under way are cancelled and the report has the rest.
    pub async fn run(
        self,
        suite: Suite,
        interrupt: impl Future<Output = ()>,
        mut watch: impl FnMut(&Trial),
    ) -> Report {
        let (jobs, planned) = (self.jobs(), self.trials(&suite));
        let (mut tally, mut turns) = (Tally::new(&suite, &self.sides()), self.turns(&suite));
        let mut stopping = pin!(stop_signal(interrupt, self.budget));
        let shared = Arc::new(Shared {
            jobs: Arc::new(Semaphore::new(jobs)),
            meter: Arc::new(Meter::new(self.budget, Usage::default())),
            stop: CancellationToken::new(),
            suite,
            plan: self,
        });
        let (mut running, mut stopped, mut ended) = (JoinSet::new(), None, 0);
        loop {
            while running.len() < jobs
                && stopped.is_none()
                && shared.meter.spent_budget().is_none()
                && let Some((case, side, repeat)) = turns.next()
            {
                running.spawn(Runner::new(Arc::clone(&shared), case, side, repeat).run());
            }
            tokio::select! {
                biased;
                why = &mut stopping, if stopped.is_none() => {
                    stopped = Some(why);
                    shared.stop.cancel();
                }
                joined = running.join_next() => match joined {
                    Some(Ok(runner)) => {
                        if !runner.is_cut_short {
                            watch(&runner.trial);
                            ended += 1;
                        }
                        tally.add(runner);
                    }
                    Some(Err(error)) if error.is_panic() => std::panic::resume_unwind(error.into_panic()),
                    Some(Err(_)) => {}
                    None => break,
                },
            }
        }
        let stopped =
            stopped.or_else(|| shared.meter.spent_budget().map(|reason| Stop::Budget { reason }));
        tally.report(&shared.suite, (ended < planned).then(|| stopped.unwrap_or(Stop::Interrupt)))
    }
}

async fn stop_signal(interrupt: impl Future<Output = ()>, budget: Budget) -> Stop {
    let Some(time) = budget.time_limit() else {
        interrupt.await;
        return Stop::Interrupt;
    };
    let spent = |_| Stop::Budget {
        reason: format!("the budget of {} is spent", humantime::format_duration(time)),
    };
    tokio::time::timeout(time, interrupt).await.map_or_else(spent, |()| Stop::Interrupt)
}

/// The results so far.
struct Tally {
    cases: Vec<CaseReport>,
    spent: Vec<(Side, Usage)>,
    reached: HashSet<String>,
}

impl Tally {
    fn new(suite: &Suite, sides: &[Side]) -> Self {
        let cases = suite.cases.iter().map(|case| CaseReport {
            name: case.name.clone(),
            task: case.checked.focus.as_ref().map(|focus| focus.id.path().into_owned()),
            file: case.file.clone(),
            line: case.line,
            passed: 0,
            total: 0,
            trials: Vec::new(),
        });
        let spent = sides.iter().map(|&side| (side, Usage::default()));
        Self { cases: cases.collect(), spent: spent.collect(), reached: HashSet::new() }
    }

    fn add(&mut self, Runner { case, trial, reached, is_cut_short, .. }: Runner) {
        self.reached.extend(reached);
        self.spent.iter_mut().filter(|it| it.0 == trial.side).for_each(|it| it.1 += trial.usage);
        self.cases[case].trials.extend((!is_cut_short).then_some(trial));
    }

    fn report(self, suite: &Suite, stopped: Option<Stop>) -> Report {
        let flow = suite.program.flow();
        let paths = flow.all_tasks().into_iter().map(|task| task.path);
        let unreached = paths.filter(|path| !self.reached.contains(path)).collect();
        Report::new(flow.name, self.cases, &self.spent, unreached, stopped)
    }
}
