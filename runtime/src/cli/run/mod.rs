//! `run` and `resume`: checks all that the user gave, carries the run out, and says what came of it.

mod ask;
mod attend;
mod dry;
mod event_file;
mod local;
mod outcome;
#[cfg(feature = "remote")]
pub(super) mod remote;
mod resume;
mod setup;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::TypedValueParser;

use self::event_file::EventFile;
pub(super) use self::resume::{ResumeArgs, resume};
use self::setup::Kept;
use super::prompts::{self, Source};
use super::{Config, Failure, Home, Outcome, Programs, agent, output, values};
use crate::given::Given;
use crate::run::{Launch, Options};
use crate::{AnyProgram, Budget, GraphMode, RunId};

#[derive(clap::Args)]
pub(super) struct StartArgs {
    /// The program, as `list` names it
    program: String,
    #[command(flatten)]
    values: values::Args,
    /// Whose edges to follow, if the program has a planner
    #[arg(long, default_value = "typed", value_parser = graph_mode())]
    graph: GraphMode,
    /// Where the prompts that are not overridden come from
    #[arg(long, value_enum, default_value_t, value_name = "SOURCE")]
    prompts: Source,
    /// Show the order of the tasks and each request; run nothing and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    sitting: SittingArgs,
}

/// The options that `run` and `resume` share.
#[derive(clap::Args)]
struct SittingArgs {
    #[command(flatten)]
    agent: agent::Choice,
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
    record: Option<PathBuf>,
    /// Write each event to a file, as a line of JSON
    #[arg(long, value_name = "FILE")]
    events: Option<PathBuf>,
    /// Print the whole result as JSON
    #[arg(long)]
    json: bool,
}

fn graph_mode() -> impl TypedValueParser<Value = GraphMode> {
    clap::builder::PossibleValuesParser::new(["typed", "planner"])
        .map(|mode| if mode == "planner" { GraphMode::Planner } else { GraphMode::Typed })
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("expected a number of 0 or more, such as 2.50")
}

impl SittingArgs {
    fn options(&self) -> Options {
        Options {
            jobs: self.jobs.map(NonZeroUsize::get),
            budget: Budget { tokens: self.max_tokens, cost: self.max_cost, time: self.max_time },
            yes: self.yes,
            unattended: !ask::can_ask(),
            ..Options::default()
        }
    }
}

impl StartArgs {
    /// What a new run is given and the choices that shape it, wherever it is carried out.
    fn gather(
        &self,
        program: &'static dyn AnyProgram,
        home: &Home,
        programs: Programs<'_>,
    ) -> Result<(Given, Options, Config), Failure> {
        let Self { values, sitting, .. } = self;
        let dir = crate::run::folder(&values.dir)?;
        let config = Config::load(home, &dir, values.config.as_deref(), programs)?;
        let given = values.gather(program, &dir, &config)?;
        values::require(&given, |_| true).map_err(|failure| {
            let (command, program) = (output::command_name(), program.flow().name);
            failure.with_help(format!("`{command} list {program}` shows all that it takes"))
        })?;

        let mut options = Options { dir: Some(dir), graph: self.graph, ..sitting.options() };
        options.jobs = options.jobs.or(config.jobs.map(NonZeroUsize::get));
        Ok((given, options, config))
    }
}

pub(super) fn start(args: &StartArgs, programs: Programs<'_>) -> Outcome {
    let StartArgs { values, sitting, .. } = args;
    let program = programs.find(&args.program)?;
    let home = Home::find()?;
    let (mut given, mut options, config) = args.gather(program, &home, programs)?;
    options.prompts = prompts::load(program.flow(), &config, &home, args.prompts, programs)?;
    let events = sitting.events.as_deref().filter(|_| !args.dry_run);
    let events = events.map(EventFile::replace).transpose()?;
    if args.dry_run {
        values::pretend_secrets(&mut given);
    } else {
        let kept = Kept {
            agent: sitting.agent.clone().settled(&config)?,
            config: values.config.as_deref().map(super::home::absolute).transpose()?,
            prompts: args.prompts,
            record: sitting.record.as_deref().map(super::home::absolute).transpose()?,
        };
        kept.require_agent(&given, &config)?;
        setup::gather_secrets(&mut given, None)?;
        options.agent = kept.agent(&given, sitting, options.budget, &config, &home)?;
        options.host = kept.to_json()?;
    }
    given.complete()?;

    let bound = program.bind_with_default_state(&given)?;
    let mut launch =
        Launch { id: RunId::generate(), given, bound, options, history: None, journal: None };
    if args.dry_run {
        return dry::show(launch, sitting.json);
    }
    launch.journal = Some(home.store()?.create(&launch.id));
    local::carry_out(launch, events, sitting.json)
}
