//! `run` and `resume` for runs that workers carry out, and `worker` itself.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::event_file::EventFile;
use super::{ResumeArgs, SittingArgs, Source, StartArgs, attend};
use crate::cli::cluster::{self, Cluster};
use crate::cli::progress::Progress;
use crate::cli::{self, Config, Exit, Failure, Home, Outcome, Programs, agent, output, values};
use crate::journal::History;
use crate::remote::{self, Departure, Post};
use crate::run::Options;
use crate::{AnyProgram, RunId, Secret};

#[derive(clap::Args)]
pub(in crate::cli) struct WorkerArgs {
    #[command(flatten)]
    agent: agent::Choice,
    /// Load this config, besides the one in PREFLOW_HOME
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Where the prompts that are not overridden come from
    #[arg(long, value_enum, default_value_t, value_name = "SOURCE")]
    prompts: Source,
    /// Name the files that it sees; workers that share a volume share a name [default: the host's]
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// The most attempts that it makes at once
    #[arg(long, value_name = "N", default_value = "100")]
    slots: NonZeroUsize,
}

pub(in crate::cli) fn work(
    args: &WorkerArgs,
    programs: Programs<'_>,
    cluster: &impl Cluster,
) -> Outcome {
    let home = Home::find()?;
    let here = crate::run::folder(Path::new("."))?;
    let config = Config::load(&home, &here, args.config.as_deref(), programs)?;
    let agent = args.agent.build(&config, &home, None, false)?;
    let post = |program: &'static dyn AnyProgram| {
        let flow = program.flow();
        let secret = |(id, slot)| Some((id, Secret::new(values::secret_from_environment(slot)?)));
        Ok(Post {
            flow,
            bind: Box::new(|given| program.bind_with_default_state(given)),
            agent: agent.clone(),
            prompts: cli::prompts::load(flow, &config, &home, args.prompts, programs)?,
            secrets: values::secrets(flow).filter_map(secret).collect(),
        })
    };
    let posts = programs.iter().map(post).collect::<Result<_, Failure>>()?;
    cli::block_on(async {
        let mut interrupts = attend::interrupts()?;
        let stop = Box::pin(async move {
            output::note("the worker is taking runs");
            interrupts.next().await;
            output::note("stopping; other workers go on with its tasks");
        });
        cluster.work(posts, args.site.clone(), args.slots.get(), stop).await?;
        Ok(Exit::Done)
    })?
}

pub(in crate::cli) fn start(
    args: &StartArgs,
    programs: Programs<'_>,
    cluster: &impl Cluster,
) -> Outcome {
    if args.dry_run {
        return super::start(args, programs);
    }
    let sitting = &args.sitting;
    refuse_choices_of_the_worker(sitting, args.prompts != Source::default())?;
    let (given, options, _) =
        args.gather(programs.find(&args.program)?, &Home::find()?, programs)?;
    let events = sitting.events.as_deref().map(EventFile::replace).transpose()?;
    let progress = Progress::new(&given, options.terms(), None);
    let departure = Departure::new(RunId::generate(), given, &options)?;
    attend::carry_out(departure.flow, cluster.start(departure), progress, events, sitting.json)
}

pub(in crate::cli) fn resume(
    args: &ResumeArgs,
    programs: Programs<'_>,
    cluster: &impl Cluster,
) -> Outcome {
    let sitting = &args.sitting;
    refuse_choices_of_the_worker(sitting, args.prompts.is_some() || args.config.is_some())?;
    let options =
        Options { from: args.from.clone(), answers: args.answers()?, ..sitting.options() };
    let (run, entries) = cli::block_on(cluster::read(cluster, &args.run, false))??;
    let flow = programs.find(&run.program)?.flow();
    let history = History::read(entries)?;
    let given = remote::given(flow, &history.header.given)?;

    let events = sitting.events.as_deref().map(EventFile::extend).transpose()?;
    let progress = Progress::new(&given, options.terms(), Some(&history));
    let resumed = cluster.resume(flow, run.id, options.terms(), !options.unattended);
    attend::carry_out(flow, resumed, progress, events, sitting.json)
}

fn refuse_choices_of_the_worker(sitting: &SittingArgs, of_prompts: bool) -> Result<(), Failure> {
    if of_prompts || sitting.agent != agent::Choice::default() || sitting.record.is_some() {
        let why =
            "the agent and the prompts are the workers' own, and their replies are not recorded";
        return Err(
            Failure::usage(why).with_help("give --agent, --config and --prompts to `worker`")
        );
    }
    Ok(())
}
