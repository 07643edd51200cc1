//! `resume`: picks a stored run up, with whatever answers the user brings.

use std::path::{Path, PathBuf};

use super::event_file::EventFile;
use super::setup::{self, Kept};
use super::{SittingArgs, local};
use crate::TaskId;
use crate::cli::prompts::{self, Source};
use crate::cli::values::Pair;
use crate::cli::{Config, Failure, Home, Outcome, Programs, document, home};
use crate::given::Given;
use crate::journal::History;
use crate::run::{Launch, Options};
use crate::schedule::Answer;

#[derive(clap::Args)]
pub(in crate::cli) struct ResumeArgs {
    /// The run's id, the start of it, or `last`
    pub(super) run: String,
    /// Answer a task's questions; TASK=@FILE reads a file. In a `for`, TASK is like write-job[2]
    #[arg(long, value_name = "TASK=TEXT")]
    answer: Vec<Pair>,
    /// Let a task that waits for approval start
    #[arg(long, value_name = "TASK")]
    approve: Vec<TaskId>,
    /// Refuse a task that waits for approval
    #[arg(long, value_name = "TASK")]
    reject: Vec<TaskId>,
    /// Bring the reply to a request of --agent manual
    #[arg(long, value_name = "TASK=FILE")]
    reply: Vec<Pair>,
    /// Do this task and all after it again; several may be joined by commas
    #[arg(long, value_name = "TASK")]
    pub(super) from: Option<String>,
    /// Load this config, in place of the one that the run had
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// Where the prompts that are not overridden come from [default: as before]
    #[arg(long, value_enum, value_name = "SOURCE")]
    pub(super) prompts: Option<Source>,
    #[command(flatten)]
    pub(super) sitting: SittingArgs,
}

pub(in crate::cli) fn resume(args: &ResumeArgs, programs: Programs<'_>) -> Outcome {
    let ResumeArgs { sitting, .. } = args;
    let answers = args.answers()?;
    let home = Home::find()?;
    let store = home.store()?;
    let stored = store.find(&args.run)?;
    let program = programs.find(&stored.program).map_err(|_| {
        let (id, program) = (&stored.id, &stored.program);
        Failure::usage(format!("run {id} is of `{program}`, which this binary does not have"))
    })?;
    let (mut history, journal) = store.claim(&stored.id)?;
    let mut given = Given::restore(program.flow(), &history.header.given).map_err(|why| {
        Failure::usage(format!(
            "`{}` no longer takes what the run was given: {why}",
            stored.program
        ))
    })?;

    let mut kept = args.choices(&history)?;
    let dir = crate::run::folder(history.header.dir.as_deref().unwrap_or(Path::new(".")))?;
    let config = Config::load(&home, &dir, kept.config.as_deref(), programs)?;
    kept.agent = kept.agent.settled(&config)?;
    let prompts = prompts::load(program.flow(), &config, &home, kept.prompts, programs)?;
    let events = sitting.events.as_deref().map(EventFile::extend).transpose()?;
    setup::gather_secrets(&mut given, Some(&history.header.given))?;
    given.complete()?;

    if kept.agent.is_made() && !kept.agent.is_manual(&config) {
        history.withdraw_requests(&answers);
    }
    let kept_budget = history.sitting.as_ref().map(|last| last.budget).unwrap_or_default();
    let budget = sitting.options().budget.or(kept_budget);
    let options = Options {
        agent: kept.agent(&given, sitting, budget, &config, &home)?,
        host: kept.to_json()?,
        from: args.from.clone(),
        prompts,
        answers,
        ..sitting.options()
    };
    let bound = program.bind_with_default_state(&given)?;
    let (history, journal) = (Some(history), Some(journal));
    let launch = Launch { id: stored.id, given, bound, options, history, journal };
    local::carry_out(launch, events, sitting.json)
}

impl ResumeArgs {
    pub(super) fn answers(&self) -> Result<Vec<(TaskId, Answer)>, Failure> {
        let mut answers = Vec::new();
        for answer in &self.answer {
            answers.push((answer.name.parse()?, Answer::Text(answer.text()?)));
        }
        for reply in &self.reply {
            let text = document::read_text(Path::new(&reply.value))?;
            answers.push((reply.name.parse()?, Answer::Reply(text)));
        }
        answers.extend(self.approve.iter().map(|task| (task.clone(), Answer::Approve)));
        answers.extend(self.reject.iter().map(|task| (task.clone(), Answer::Reject)));
        Ok(answers)
    }

    /// The last sitting's choices, with those that are made now in their place.
    fn choices(&self, history: &History) -> Result<Kept, Failure> {
        let host = history.sitting.as_ref().map(|sitting| sitting.host.clone());
        // A run that a library started has made none.
        let before: Kept =
            host.and_then(|host| serde_json::from_value(host).ok()).unwrap_or_default();
        let path = |path: &Option<PathBuf>| path.as_deref().map(home::absolute).transpose();
        Ok(Kept {
            agent: self.sitting.agent.clone().or(before.agent),
            config: path(&self.config)?.or(before.config),
            prompts: self.prompts.unwrap_or(before.prompts),
            record: path(&self.sitting.record)?.or(before.record),
        })
    }
}
