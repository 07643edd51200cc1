//! `run` and `resume`, for runs on workers.

use preflow_core::coordinator::journal::History;
use preflow_core::flow::Params;
use preflow_engine::run::remote::RunRequest;
use preflow_engine::run::{Settings, new_run_id};

use super::{Cluster, read_run};
use crate::commands;
use crate::commands::run::{EventFile, InvocationArgs, ResumeArgs, StartArgs, supervise};
use crate::executor::block_on;
use crate::failure::{CommandResult, Failure};
use crate::home::Home;
use crate::options::agent::AgentArgs;
use crate::options::prompts::Source;
use crate::programs::Programs;
use crate::progress::Progress;
use crate::terminal::output;

pub(super) fn start(
    args: &StartArgs,
    programs: Programs<'_>,
    cluster: &impl Cluster,
) -> CommandResult {
    if args.dry_run {
        return commands::run::start(args, programs);
    }
    let invocation = &args.invocation;
    reject_worker_options(invocation, args.prompts != Source::default())?;
    let (mut params, settings, _) =
        args.gather(programs.find(&args.program)?, &Home::find()?, programs)?;
    args.before_run(&mut params, programs)?;
    let events = invocation.events.as_deref().map(EventFile::replace).transpose()?;
    let progress = Progress::new(&params, settings.run_options(), None);
    let request = RunRequest::new(new_run_id(), params, &settings)?;
    supervise::run(request.flow, cluster.start(request), progress, events, invocation.json)
}

pub(super) fn resume(
    args: &ResumeArgs,
    programs: Programs<'_>,
    cluster: &impl Cluster,
) -> CommandResult {
    let invocation = &args.invocation;
    reject_worker_options(invocation, args.prompts.is_some() || args.config.is_some())?;
    let mut settings =
        Settings { from: args.from.clone(), answers: args.answers()?, ..invocation.settings() };
    let (run, entries) = block_on(read_run(cluster, &args.run, false))??;
    settings.resume_command = Some(output::command_for_run("resume", &run.id));
    let flow = programs.find(&run.program)?.flow();
    let history = History::read(entries)?;
    let params = Params::with_placeholders(flow, &history.header.params)?;

    let events = invocation.events.as_deref().map(EventFile::extend).transpose()?;
    let progress = Progress::new(&params, settings.run_options(), Some(&history));
    let resumed = cluster.resume(flow, run.id, settings.run_options(), !settings.stop_when_waiting);
    supervise::run(flow, resumed, progress, events, invocation.json)
}

fn reject_worker_options(invocation: &InvocationArgs, sets_prompts: bool) -> Result<(), Failure> {
    if sets_prompts || invocation.agent != AgentArgs::default() || invocation.record.is_some() {
        let why =
            "the agent and the prompts are the workers' own, and their replies are not recorded";
        return Err(
            Failure::usage(why).with_help("give --agent, --config and --prompts to `worker`")
        );
    }
    Ok(())
}
