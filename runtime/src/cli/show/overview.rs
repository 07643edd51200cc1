//! A run on one screen: what it was given, what it took, and a line for each task.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use console::{StyledObject, style};

use super::account::{Account, Overview, Task};
use super::story::Sitting;
use crate::agent::Usage;
use crate::cli::progress::{self, duration};
use crate::cli::table::{columns, table};
use crate::cli::{inert, runs};
use crate::{EventKind, State, Wait, wording};

/// A task with more items or rounds than this gets one line for them all, and one for each of at most
/// this many that want attention.
const LISTED: usize = 20;

/// The most characters of a reason, a summary or a value.
const LONGEST: usize = 120;

pub(super) fn text(account: &Account) -> String {
    let run = &account.overview.run;
    let (id, program) = (style(&run.id).bold(), inert::line(&run.program));
    let facts = facts(account).into_iter();
    let facts = facts.map(|(label, fact)| [style(label).dim().to_string(), inert::line(&fact)]);
    format!(
        "run {id} of {program}: {}\n\n{}\n{}",
        runs::status(run.status),
        columns(facts.collect()),
        table(["TASK", "STATE", "ATTEMPTS", "TIME", "TOKENS", "NOTE"], rows(&account.tasks))
    )
}

fn facts(account: &Account) -> Vec<(&'static str, String)> {
    let overview = &account.overview;
    let mut facts = Vec::new();
    for (at, sitting) in overview.sittings.iter().enumerate() {
        facts.push((if at == 0 { "started" } else { "resumed" }, of_sitting(sitting)));
        facts.extend(sitting.overrides.iter().map(|file| ("override", file.clone())));
    }
    facts.extend(overview.run.dir.iter().map(|dir| ("folder", dir.display().to_string())));
    let given = &overview.given;
    for (label, block) in
        [("input", &given.inputs), ("trait", &given.traits), ("flag", &given.flags)]
    {
        let set = block.iter().filter(|(_, value)| !value.is_null());
        facts.extend(set.map(|(name, value)| (label, brief(&format!("{name} = {value}")))));
    }
    facts.extend(of_time(overview));
    facts.extend(spent(overview.usage).map(|spent| ("spent", spent)));

    let diff = overview.graph_diff.clone().map(EventKind::GraphDiff);
    let exclusions = overview.exclusions_differ.clone().map(EventKind::ExclusionsDiffer);
    for (label, event) in [("graph diff", diff), ("exclusions", exclusions)] {
        facts.extend(event.iter().flat_map(progress::of_run).map(|line| (label, line)));
    }
    if !account.forgotten.is_empty() {
        facts.push((
            "forgotten",
            wording::list(account.forgotten.iter().map(|task| &task.summary.task)),
        ));
    }
    facts
}

fn of_sitting(sitting: &Sitting) -> String {
    let mut parts = vec![date(sitting.started)];
    parts.extend(sitting.yes.then(|| "with --yes".to_owned()));
    parts.extend(
        (!sitting.forgot.is_empty()).then(|| format!("forgot {}", wording::list(&sitting.forgot))),
    );
    parts.extend(sitting.reason.clone().or(sitting.status.map(|status| status.to_string())));
    parts.join("; ")
}

fn of_time(overview: &Overview) -> Vec<(&'static str, String)> {
    let mut facts = vec![("time", duration(overview.seconds))];
    facts.extend(
        overview.first_task.iter().map(|first| {
            ("first task", format!("{}, after {}", first.task, duration(first.seconds)))
        }),
    );
    facts.extend(overview.longest_gap.iter().map(|gap| {
        let place = match gap.after == gap.before {
            true => format!("in {}", gap.after),
            false => format!("between {} and {}", gap.after, gap.before),
        };
        ("longest gap", format!("{}, {place}", duration(gap.seconds)))
    }));
    let path = &overview.critical_path;
    let mut names: Vec<_> = path.tasks.iter().map(ToString::to_string).collect();
    if names.len() > LISTED {
        let middle = LISTED / 2..names.len() - LISTED / 2;
        names.splice(middle.clone(), [format!("{} more", middle.len())]);
    }
    if !names.is_empty() {
        facts.push(("critical path", format!("{}: {}", duration(path.seconds), names.join(" → "))));
    }
    facts
}

fn rows(tasks: &[Task]) -> Vec<[String; 6]> {
    let mut namesakes: HashMap<&str, Vec<&Task>> = HashMap::new();
    for task in tasks {
        namesakes.entry(task.summary.task.name()).or_default().push(task);
    }
    let (mut rows, mut summed) = (Vec::new(), HashSet::new());
    for task in tasks {
        let name = task.summary.task.name();
        let all = &namesakes[name];
        if all.len() <= LISTED {
            rows.push(row(task));
        } else if summed.insert(name) {
            rows.push(row_for_all(name, all));
            let open = |task: &&&Task| {
                matches!(task.summary.state, State::Failed | State::Waiting | State::Running)
            };
            rows.extend(all.iter().filter(open).take(LISTED).map(|task| row(task)));
        }
    }
    rows
}

fn row(task: &Task) -> [String; 6] {
    let summary = &task.summary;
    let note = summary.reason.clone().or_else(|| summary.summary.clone());
    let note = note.or_else(|| summary.waiting.as_ref().map(question)).unwrap_or_default();
    let [attempts, time, tokens] = effort(summary.attempts.into(), task.seconds, task.usage);
    let name = inert::line(&summary.task.to_string());
    [name, state(summary.state).to_string(), attempts, time, tokens, inert::line(&brief(&note))]
}

fn question(wait: &Wait) -> String {
    let asked = match wait {
        Wait::Answer { questions, .. } => questions.join(" "),
        Wait::Approval { text } => text.clone(),
        Wait::Reply { request } => request.display().to_string(),
    };
    format!("{}: {asked}", progress::waits_for(wait))
}

fn row_for_all(name: &str, all: &[&Task]) -> [String; 6] {
    let (mut attempts, mut seconds, mut usage) = (0, Duration::ZERO, Usage::default());
    for task in all {
        attempts += u64::from(task.summary.attempts);
        seconds += task.seconds;
        usage += task.usage;
    }
    let [attempts, time, tokens] = effort(attempts, seconds, usage);
    let (worst, counts) = tally(all);
    let name = format!("{} × {}", inert::line(name), all.len());
    [name, state(worst).to_string(), attempts, time, tokens, counts]
}

/// The state that stands for several tasks, and how many are in each.
pub(super) fn tally(tasks: &[&Task]) -> (State, String) {
    use State::{Done, Failed, Pending, Running, Skipped, Unreached, Waiting};
    let count = |state| (state, tasks.iter().filter(|task| task.summary.state == state).count());
    let counts = [Failed, Waiting, Running, Pending, Unreached, Done, Skipped].map(count);
    let counts: Vec<_> = counts.into_iter().filter(|(_, count)| *count > 0).collect();
    let words: Vec<_> = counts.iter().map(|(state, count)| format!("{count} {state}")).collect();
    (counts.first().map_or(Pending, |(state, _)| *state), words.join(", "))
}

fn effort(attempts: u64, seconds: Duration, usage: Usage) -> [String; 3] {
    let unless_none = |count, text: String| if count == 0 { "-".to_owned() } else { text };
    let tokens = usage.total_tokens();
    [
        unless_none(attempts, attempts.to_string()),
        unless_none(attempts, duration(seconds)),
        unless_none(tokens, tokens.to_string()),
    ]
}

pub(super) fn spent(usage: Usage) -> Option<String> {
    let cost = usage.cost.map(|cost| format!(", cost {cost:.4}")).unwrap_or_default();
    (!usage.is_zero())
        .then(|| format!("{} tokens in, {} out{cost}", usage.input_tokens, usage.output_tokens))
}

pub(super) fn state(state: State) -> StyledObject<State> {
    match state {
        State::Done => style(state).green(),
        State::Failed => style(state).red(),
        State::Waiting => style(state).yellow(),
        State::Running => style(state).cyan(),
        State::Pending | State::Skipped | State::Unreached => style(state).dim(),
    }
}

pub(super) fn date(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time).to_string()
}

fn brief(text: &str) -> String {
    wording::shorten(text, LONGEST)
}
