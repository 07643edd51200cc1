//! `eval`: checks the cases and the options, runs the trials, and prints their scores.

mod progress;

use std::fs::{self, OpenOptions};
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use preflow_core::flow::Params;
use preflow_core::flow::table::Flow;
use preflow_core::types::Budget;
use preflow_eval::{Contender, Plan, Report, Source, Stop, Suite};

use super::run::{amount, setup};
use crate::config::Config;
use crate::failure::{CommandResult, Exit, Failure};
use crate::home::Home;
use crate::options::agent::{self, AgentArgs, Purpose};
use crate::options::prompts;
use crate::options::routes::Tasks;
use crate::programs::Programs;
use crate::terminal::output;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The program, as `list` names it
    program: String,
    /// The files of cases, in TOML
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run each case this many times
    #[arg(long, default_value = "1", value_name = "N")]
    repeat: NonZeroU32,
    /// Also run the cases with this folder's overrides, and compare
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    against: Option<PathBuf>,
    /// Also run the cases with this agent for every task, and compare
    #[arg(long, value_name = "AGENT")]
    against_agent: Option<String>,
    /// Exit with 1 unless this share of the base side's trials pass
    #[arg(long, default_value = "1", value_name = "RATE", value_parser = rate)]
    min_pass: f64,
    #[command(flatten)]
    config: prompts::ConfigArgs,
    #[command(flatten)]
    agent: AgentArgs,
    /// The most trials, and the most agent tasks, under way at once [default: 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Stop once all trials together have spent this many tokens
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Stop once they have spent this much, by the agents' prices
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    max_cost: Option<f64>,
    /// Stop after this much time, such as 90s or 1h30m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    max_time: Option<Duration>,
    /// Save each request and reply, for --agent replay:FILE
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write the results to a file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|rate| (0.0..=1.0).contains(rate));
    rate.ok_or("expected a number from 0 to 1, such as 0.9")
}

pub(crate) fn run(args: &Args, programs: Programs<'_>) -> CommandResult {
    let program = programs.find(&args.program)?;
    let (config, home) = args.config.open(programs)?;
    let sources =
        args.files.iter().map(|file| Source::read(file)).collect::<Result<Vec<_>, _>>()?;
    let mut defaults = Params::new(program.flow());
    config.set_flags(&mut defaults)?;
    setup::gather_secrets(&mut defaults, None)?;
    let suite = Suite::load(program, &defaults, &sources)?;
    let plan = args.plan(program.flow(), &suite, &config, &home, programs)?;
    plan.check(&suite)?.iter().for_each(|warning| output::warn(warning));
    args.junit.iter().try_for_each(|file| args.check_writable(file))?;
    let report = progress::run(plan, suite)?;
    let printed =
        if args.json { output::print_json(&report) } else { output::print(&report.to_string()) };
    if let Some(file) = &args.junit {
        fs::write(file, report.junit()).map_err(|why| Failure::failed(unwritable(file, &why)))?;
    }
    printed.map(|()| args.exit(&report))
}

impl Args {
    fn plan(
        &self,
        flow: &'static Flow,
        suite: &Suite,
        config: &Config,
        home: &Home,
        programs: Programs<'_>,
    ) -> Result<Plan, Failure> {
        let prompts = prompts::load(flow, config, home, prompts::Source::Bundle, programs)?;
        let other_prompts =
            self.against.as_ref().map(|dir| prompts::load_with(dir, flow, config, home, programs));
        let other_prompts = other_prompts.transpose()?;

        let (tasks, other) =
            ([Tasks::only(flow, suite.agent_tasks())], self.against_agent.as_deref());
        let backends = self.agent.backends(&tasks[0], config);
        if let Some((task, _)) = backends.iter().find(|(_, kind)| kind.is_none()) {
            return Err(agent::no_agent_error(task, config));
        }
        let mut kinds =
            backends.iter().filter_map(|it| it.1).chain(other.map(|it| agent::kind(it, config)));
        if kinds.any(|kind| kind == "manual") {
            return Err(Failure::usage(
                "an eval waits for nobody, so `manual` cannot be its agent",
            ));
        }
        let budget = Budget::new(self.max_tokens, self.max_cost, self.max_time);
        let purpose =
            Purpose::Run { record: self.record.as_deref(), limits_cost: budget.limits_cost() };
        let mut agents =
            self.agent.build_with(other, &self.agent, &tasks, config, home, purpose)?.into_iter();

        let base = Contender { agent: agents.next().flatten(), prompts };
        let against = (other.is_some() || other_prompts.is_some()).then(|| Contender {
            agent: agents.next().unwrap_or_else(|| base.agent.clone()),
            prompts: other_prompts.unwrap_or_else(|| base.prompts.clone()),
        });
        let jobs = self.jobs.or(config.jobs).map(NonZeroUsize::get);
        Ok(Plan { base, against, repeat: self.repeat.get(), jobs, budget, judge: None })
    }

    /// Finds out before anything is paid for.
    fn check_writable(&self, file: &Path) -> Result<(), Failure> {
        let real = dunce::canonicalize(file).ok();
        if real.is_some()
            && self.files.iter().chain(&self.record).any(|it| dunce::canonicalize(it).ok() == real)
        {
            return Err(Failure::usage(format!(
                "--junit would replace {}, which the eval uses",
                file.display()
            )));
        }
        let opened = OpenOptions::new().create(true).append(true).open(file);
        opened.map(drop).map_err(|why| Failure::usage(unwritable(file, &why)))
    }

    fn exit(&self, report: &Report) -> Exit {
        match &report.stopped {
            Some(Stop::Interrupt) => Exit::Interrupted,
            Some(_) => Exit::Failed,
            None if report.passes(self.min_pass) => Exit::Done,
            None => {
                let (Report { passed, total, .. }, least) = (report, self.min_pass);
                output::note(&format!(
                    "{passed} of {total} trials passed, which is below --min-pass {least}"
                ));
                Exit::Failed
            }
        }
    }
}

fn unwritable(file: &Path, why: &std::io::Error) -> String {
    format!("cannot write {}: {why}", file.display())
}
