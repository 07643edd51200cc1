//! The rules of a resume: what it forgets, keeps and tries again, and when it is refused.
//!
//! The flow may have been edited. The build has proved each run of it sound, so a resume goes on only if
//! what the run has finished could have come of this flow. A replay of the run as it stood shows that.

mod guard;
mod values;

use std::collections::{HashMap, HashSet};

pub(super) use self::guard::marks;
pub(super) use self::values::refit;
use super::RunOptions;
use super::journal::{History, Outline, Reopening};
use crate::flow::table::Flow;
use crate::flow::{Located, Params};
use crate::schedule::{Scheduler, SchedulerConfig, Skip, TaskResult};
use crate::types::{Error, TaskId, Wait};

/// What a resume has done to its history, for the journal to say.
#[derive(Default)]
pub(super) struct Resumed {
    pub(super) forgot: Option<Vec<String>>,
    pub(super) reopening: Reopening,
}

/// Makes a history ready for a new invocation of the flow whose outline is `now`.
pub(super) fn prepare(
    history: &mut History,
    params: &Params,
    options: &RunOptions,
    now: &Outline,
) -> Result<Resumed, Error> {
    let flow = params.flow();
    let replay = |history: &History| {
        let config = SchedulerConfig { yes: false, ..options.config() };
        Scheduler::new(params, config, history.tasks.clone())
    };
    guard::check_marks(history, flow)?;
    let reached = history.has_tainted_files.then(|| guard::reached(history));
    let from = options.from.as_deref().map(|from| find_tasks(flow, from)).transpose()?;
    let forgot = from.as_deref().map(|from| {
        let tasks =
            replay(history).rewind(&Vec::from_iter(from.iter().map(String::as_str))).forgotten;
        history.forget(&tasks);
        tasks
    });
    // Its client has checked the flow already.
    if options.first_release {
        history.tasks.values_mut().for_each(|task| task.told_when_waiting = None);
        history.reopen(&[]);
        return Ok(Resumed { forgot, reopening: Reopening::default() });
    }

    let mut also = no_longer_optional(history, flow);
    history.reopen_each(&also);
    let misfits = refit(&mut history.tasks, flow, &history.outline.retyped_in(now));
    let mut stood = replay(history);
    let reopened = stood.reopened_calls();
    if !reopened.is_empty() {
        history.reopen_each(&reopened);
        also.extend(reopened);
        stood = replay(history);
    }
    let mut changes = changes(history, now, misfits, &stood);
    if let Some(sink) = changes.iter().map(|it| it.0.clone()).find(|it| is_always_sink(flow, it)) {
        changes.retain(|(task, _)| *task != sink);
        history.reopen_each(std::slice::from_ref(&sink));
        also.push(sink);
        stood = replay(history);
    }
    check(&changes, &stood, from.as_deref().unwrap_or_default(), options)?;

    let approves = |(task, wait): (_, &Wait)| {
        options.yes && matches!(wait, Wait::Approval { .. }) && !stood.is_reviewed(task)
    };
    let answers = !options.answers.is_empty() || stood.still_waiting().any(approves);
    let except = if answers { stood.failures_before_waits() } else { Vec::new() };
    history.reopen(&except);
    if let Some(reached) = reached {
        guard::check_actions(history, &reached, &replay(history))?;
    }
    Ok(Resumed { forgot, reopening: Reopening { except, also } })
}

fn find_tasks(flow: &'static Flow, names: &str) -> Result<Vec<String>, Error> {
    let find = |name: &str| {
        let task = flow.find_task(&name.trim().parse::<TaskId>()?.path());
        task.map(|task| task.path).map_err(Error::Invalid)
    };
    names.split(',').map(find).collect()
}

fn tasks_by_path(flow: &'static Flow) -> HashMap<String, Located> {
    flow.all_tasks().into_iter().map(|task| (task.path.clone(), task)).collect()
}

/// Such a task finishes even in a run that fails, and waits for any task that an edit adds, so it would
/// refuse nearly every edit. It may run again in any case, and nothing comes after it.
fn is_always_sink(flow: &'static Flow, id: &TaskId) -> bool {
    let own = flow.task_at(&id.path()).filter(|_| id.callers().next().is_none());
    own.and_then(|it| it.flow.node(it.node).task())
        .is_some_and(|task| task.sink && task.always && task.call.is_none())
}

/// The required tasks that ended as only an optional one may.
fn no_longer_optional(history: &History, flow: &'static Flow) -> Vec<TaskId> {
    let now = tasks_by_path(flow);
    let tasks = history.tasks.iter().filter(|(id, past)| {
        let task = now.get(&*id.path()).map(|found| found.task);
        task.filter(|task| !task.optional).is_some_and(|task| match past.result {
            Some(TaskResult::Failed { optional, .. }) => optional,
            Some(TaskResult::Skipped(Skip::Declined)) => true,
            Some(TaskResult::Skipped(Skip::NotNeeded(_))) => task.owns.is_some(),
            _ => false,
        })
    });
    let mut tasks = Vec::from_iter(tasks.map(|(id, _)| id.clone()));
    tasks.sort();
    tasks
}

/// Each finished task that the flow has changed under, and how. The most telling kinds of change come first.
fn changes(
    history: &History,
    now: &Outline,
    mut misfits: Vec<(TaskId, String)>,
    stood: &Scheduler,
) -> Vec<(TaskId, String)> {
    let finished = history.tasks.iter().filter(|(_, past)| past.is_finished());
    let finished: HashSet<_> =
        finished.flat_map(|(id, _)| id.callers().chain([id])).map(TaskId::path).collect();
    let edited = history.outline.changes_under(now, |task| finished.contains(task)).into_iter();
    let edited = edited.filter_map(|(path, how)| Some((path.parse().ok()?, how)));
    let mut stranded =
        Vec::from_iter(stood.stranded().into_iter().map(|(id, how)| (id.clone(), how)));
    misfits.sort();
    stranded.sort();
    edited.chain(misfits).chain(stranded).collect()
}

/// Refuses if there is any change, and names the tasks to resume from, with those that were asked for.
fn check(
    changes: &[(TaskId, String)],
    stood: &Scheduler,
    asked: &[String],
    options: &RunOptions,
) -> Result<(), Error> {
    let paths = Vec::from_iter(changes.iter().map(|(task, _)| task.path()));
    let changed = || paths.iter().map(|path| &**path);
    let first = stood.rewind(&Vec::from_iter(changed())).earliest.into_iter().next();
    let Some((task, how)) =
        first.and_then(|first| changes.iter().find(|(task, _)| task.path() == first))
    else {
        return Ok(());
    };
    let starts = Vec::from_iter(changed().chain(asked.iter().map(String::as_str)));
    let from = stood.rewind(&starts).earliest.join(",");
    let advice = match &options.resume_command {
        Some(command) => format!(
            "use the build that started the run, or\nto go on from there: {command} --from {from}"
        ),
        None => {
            format!("resume from `{from}` to do it again, or use the build that started the run")
        }
    };
    Err(Error::Invalid(format!("the flow has changed since `{task}` finished: {how}\n{advice}")))
}

/// Adds the way on to the refusal of an answer, if its task did wait until the flow was edited.
pub(super) fn explain_refusal(
    refusal: Error,
    typed: &TaskId,
    history: &History,
    scheduler: &Scheduler,
    command: Option<&str>,
) -> Error {
    let mut waited = history.tasks.iter().filter(|(_, past)| past.progress.wait.is_some());
    let waits = scheduler.still_waiting().any(|(at, _)| scheduler.id(at).matches(typed));
    if waits || !waited.any(|(task, _)| task.matches(typed)) {
        return refusal;
    }
    let advice = without_it(command);
    Error::Invalid(format!("{refusal}\nthe answer is to a wait that no longer stands\n{advice}"))
}

/// The way on from an answer that was refused.
pub(super) fn without_it(command: Option<&str>) -> String {
    command.map_or("resume without it".to_owned(), |it| format!("to go on without it: {it}"))
}
