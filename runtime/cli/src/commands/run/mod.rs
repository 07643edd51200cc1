//! `run` and `resume`: checks the options, executes the run, and prints its outcome.

mod ask;
mod dry;
mod dry_agents;
mod event_file;
mod form;
mod local;
mod outcome;
mod resume;
mod sample_answers;
pub(super) mod setup;
pub(crate) mod supervise;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::TypedValueParser;
use preflow_core::flow::Params;
use preflow_core::flow::plan::GraphMode;
use preflow_core::types::Budget;
use preflow_engine::run::{AnyProgram, Launch, Settings, existing_dir, new_run_id};

pub(crate) use self::event_file::EventFile;
pub(crate) use self::resume::{ResumeArgs, resume};
use self::setup::SavedOptions;
use crate::config::Config;
use crate::failure::{CommandResult, Failure};
use crate::home::{self, Home};
use crate::options::agent::AgentArgs;
use crate::options::params::ParamArgs;
use crate::options::prompts::Source;
use crate::programs::{NewRun, Programs};
use crate::terminal::output;
use crate::{options, params};

#[derive(clap::Args)]
pub(crate) struct StartArgs {
    /// The program, as `list` names it
    pub(crate) program: String,
    #[command(flatten)]
    values: ParamArgs,
    /// Whose edges to follow, if the program has a planner
    #[arg(long, default_value = "typed", value_parser = graph_mode())]
    graph: GraphMode,
    /// Where the prompts that are not overridden come from
    #[arg(long, value_enum, default_value_t, value_name = "SOURCE")]
    pub(crate) prompts: Source,
    /// Show the order of the tasks and each request; run nothing and change nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    #[command(flatten)]
    pub(crate) invocation: InvocationArgs,
}

/// The options that `run` and `resume` share.
#[derive(clap::Args)]
pub(crate) struct InvocationArgs {
    #[command(flatten)]
    pub(crate) agent: AgentArgs,
    /// The most agent tasks under way at once [default: 4]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Give every approval
    #[arg(long, short)]
    yes: bool,
    /// Stop once this many tokens are spent, resumes included
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// Stop once this much is spent, by the agent's prices
    #[arg(long, value_name = "AMOUNT", value_parser = amount)]
    max_cost: Option<f64>,
    /// Stop after this much running time, such as 90s or 1h30m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    max_time: Option<Duration>,
    /// Save each request and reply, for --agent replay:FILE
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Write each event to a file, as a line of JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) events: Option<PathBuf>,
    /// Print the whole result as JSON
    #[arg(long)]
    pub(crate) json: bool,
}

fn graph_mode() -> impl TypedValueParser<Value = GraphMode> {
    clap::builder::PossibleValuesParser::new(["typed", "planner"])
        .map(|mode| if mode == "planner" { GraphMode::Planner } else { GraphMode::Typed })
}

pub(super) fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("expected a number of 0 or more, such as 2.50")
}

impl InvocationArgs {
    pub(crate) fn settings(&self) -> Settings {
        Settings {
            jobs: self.jobs.map(NonZeroUsize::get),
            budget: Budget::new(self.max_tokens, self.max_cost, self.max_time),
            yes: self.yes,
            stop_when_waiting: !ask::can_ask(),
            ..Settings::default()
        }
    }
}

impl StartArgs {
    /// The parameters, settings and config of a new run, whether it is local or on a cluster.
    pub(crate) fn gather(
        &self,
        program: &'static dyn AnyProgram,
        home: &Home,
        programs: Programs<'_>,
    ) -> Result<(Params, Settings, Config), Failure> {
        let Self { values, invocation, .. } = self;
        let dir = existing_dir(&values.dir)?;
        let config = Config::load(home, &dir, values.config.as_deref(), programs)?;
        let params = values.gather(program, &dir, &config)?;
        params::require(&params, |_| true).map_err(|failure| {
            let (command, program) = (output::command_name(), program.flow().name);
            failure.with_help(format!("`{command} list {program}` shows all that it takes"))
        })?;

        let mut settings = Settings { dir: Some(dir), graph: self.graph, ..invocation.settings() };
        settings.jobs = settings.jobs.or(config.jobs.map(NonZeroUsize::get));
        Ok((params, settings, config))
    }

    /// Lets the binary complete the inputs. That may ask a person, so it follows the checks of the options.
    pub(crate) fn before_run(
        &self,
        params: &mut Params,
        programs: Programs<'_>,
    ) -> Result<(), Failure> {
        NewRun { params, dir: &self.values.dir, is_dry: self.dry_run }.show_to(programs.1)
    }
}

pub(crate) fn start(args: &StartArgs, programs: Programs<'_>) -> CommandResult {
    let StartArgs { values, invocation, .. } = args;
    let program = programs.find(&args.program)?;
    let home = Home::find()?;
    let (mut params, mut settings, config) = args.gather(program, &home, programs)?;
    settings.prompts =
        options::prompts::load(program.flow(), &config, &home, args.prompts, programs)?;
    let events = invocation.events.as_deref().filter(|_| !args.dry_run);
    let events = events.map(EventFile::replace).transpose()?;
    if args.dry_run {
        args.before_run(&mut params, programs)?;
        for slot in params::set_placeholder_secrets(&mut params) {
            output::warn(&format!(
                "for a real run, {}",
                params::lacks_secret(program.flow(), slot)
            ));
        }
        settings.agent = dry_agents::agent(&invocation.agent, &params, &config, &home)?;
    } else {
        let mut saved = SavedOptions {
            agent: invocation.agent.clone().resolved(&config)?,
            config: values.config.as_deref().map(home::absolute).transpose()?,
            prompts: args.prompts,
            record: invocation.record.as_deref().map(home::absolute).transpose()?,
        };
        saved.require_agent(&params, invocation, &config)?;
        args.before_run(&mut params, programs)?;
        setup::gather_secrets(&mut params, None)?;
        settings.agent = saved.agent(&params, invocation, settings.budget, &config, &home)?;
        settings.host = saved.store(&params, &config)?;
    }
    params.complete()?;

    let bound = program.bind_for_run(&params)?;
    let mut launch =
        Launch { id: new_run_id(), params, bound, settings, history: None, journal: None };
    if args.dry_run {
        return dry::show(launch, invocation.json);
    }
    launch.journal = Some(home.store()?.create(&launch.id));
    local::run(launch, events, invocation.json)
}
