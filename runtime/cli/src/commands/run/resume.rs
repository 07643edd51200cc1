//! `resume`: continues a stored run, with any answers that the user passes.

use std::path::{Path, PathBuf};

use preflow_core::coordinator::journal::History;
use preflow_core::flow::Params;
use preflow_core::flow::table::Flow;
use preflow_core::schedule::Answer;
use preflow_core::types::TaskId;
use preflow_engine::run::{Launch, Settings, existing_dir};
use preflow_engine::sys::text::read_text;

use super::event_file::EventFile;
use super::setup::{self, SavedOptions};
use super::{InvocationArgs, local};
use crate::config::Config;
use crate::failure::{CommandResult, Failure};
use crate::home::{self, Home};
use crate::options;
use crate::options::params::Pair;
use crate::options::prompts::Source;
use crate::programs::Programs;
use crate::terminal::output;

#[derive(clap::Args)]
pub(crate) struct ResumeArgs {
    /// The run's id, the start of it, or `last`
    pub(crate) run: String,
    /// Answer a task's questions, or give an `ask` its value as for --input; TASK=@FILE reads a file. In a `for`, TASK is like write-job[2]
    #[arg(long, value_name = "TASK=TEXT")]
    answer: Vec<Pair>,
    /// Let a task that waits for approval start
    #[arg(long, value_name = "TASK")]
    approve: Vec<TaskId>,
    /// Refuse a task that waits for approval, or skip an optional `ask`
    #[arg(long, value_name = "TASK")]
    reject: Vec<TaskId>,
    /// Bring the reply to a request of --agent manual
    #[arg(long, value_name = "TASK=FILE")]
    reply: Vec<Pair>,
    /// Do this task and all after it again; several may be joined by commas
    #[arg(long, value_name = "TASK")]
    pub(crate) from: Option<String>,
    /// Load this config, in place of the one that the run had
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Where the prompts that are not overridden come from [default: as before]
    #[arg(long, value_enum, value_name = "SOURCE")]
    pub(crate) prompts: Option<Source>,
    #[command(flatten)]
    pub(crate) invocation: InvocationArgs,
}

pub(crate) fn resume(args: &ResumeArgs, programs: Programs<'_>) -> CommandResult {
    let ResumeArgs { invocation, .. } = args;
    let answers = args.answers()?;
    let home = Home::find()?;
    let store = home.store()?;
    let stored = store.find(&args.run)?;
    let program = programs.find(&stored.program).map_err(|_| {
        let (id, program) = (&stored.id, &stored.program);
        Failure::usage(format!("run {id} is of `{program}`, which this binary does not have"))
    })?;
    let (mut history, journal) = store.claim(&stored.id)?;
    let mut params = restore_params(program.flow(), &history)?;

    let mut saved = args.saved_options(&history)?;
    let dir = existing_dir(history.header.dir.as_deref().unwrap_or(Path::new(".")))?;
    let config = Config::load(&home, &dir, saved.config.as_deref(), programs)?;
    saved.agent = saved.agent.resolved(&config)?;
    let prompts = options::prompts::load(program.flow(), &config, &home, saved.prompts, programs)?;
    let events = invocation.events.as_deref().map(EventFile::extend).transpose()?;
    setup::gather_secrets(&mut params, Some(&history.header.params))?;
    params.complete()?;

    saved.withdraw_requests(&mut history, &answers, &params, &config);
    let saved_budget = history.invocation.as_ref().map(|last| last.budget).unwrap_or_default();
    let budget = invocation.settings().budget.or(saved_budget);
    let settings = Settings {
        agent: saved.agent(&params, invocation, budget, &config, &home)?,
        host: saved.store(&params, &config)?,
        from: args.from.clone(),
        resume_command: Some(output::command_for_run("resume", &stored.id)),
        prompts,
        answers,
        ..invocation.settings()
    };
    let bound = program.bind_for_run(&params)?;
    let (history, journal) = (Some(history), Some(journal));
    let launch = Launch { id: stored.id, params, bound, settings, history, journal };
    local::run(launch, events, invocation.json)
}

/// What the run was given. No option of a resume can mend that, if the flow has come to need something else.
fn restore_params(flow: &'static Flow, history: &History) -> Result<Params, Failure> {
    let refuse = |why: String| {
        Failure::usage(format!("`{}` no longer takes what the run was given: {why}", flow.name))
            .with_help("use the build that started the run, or start a new run")
    };
    let params =
        Params::restore(flow, &history.header.params).map_err(|why| refuse(why.to_string()))?;
    let missing = params.missing().find(|(_, slot)| !slot.is_secret());
    match missing {
        Some((_, slot)) => {
            Err(refuse(format!("it now needs `{}`, which has no default", slot.name)))
        }
        None => Ok(params),
    }
}

impl ResumeArgs {
    pub(crate) fn answers(&self) -> Result<Vec<(TaskId, Answer)>, Failure> {
        let mut answers = Vec::new();
        for answer in &self.answer {
            answers.push((answer.name.parse()?, Answer::Text(answer.text()?)));
        }
        for reply in &self.reply {
            let text = read_text(Path::new(&reply.value))?;
            answers.push((reply.name.parse()?, Answer::Reply(text)));
        }
        answers.extend(self.approve.iter().map(|task| (task.clone(), Answer::Approve)));
        answers.extend(self.reject.iter().map(|task| (task.clone(), Answer::Reject)));
        Ok(answers)
    }

    /// The options that the last invocation saved, overridden by those that are passed now.
    fn saved_options(&self, history: &History) -> Result<SavedOptions, Failure> {
        let host = history.invocation.as_ref().map(|invocation| invocation.host.clone());
        // A run that a library started has saved none.
        let before: SavedOptions =
            host.and_then(|host| serde_json::from_value(host).ok()).unwrap_or_default();
        let path = |path: &Option<PathBuf>| path.as_deref().map(home::absolute).transpose();
        Ok(SavedOptions {
            agent: self.invocation.agent.clone().or(before.agent),
            config: path(&self.config)?.or(before.config),
            prompts: self.prompts.unwrap_or(before.prompts),
            record: path(&self.invocation.record)?.or(before.record),
        })
    }
}
