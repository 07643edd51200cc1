//! Asks the person at the terminal for approvals, answers, values and secrets. Other tasks go on meanwhile.

use std::collections::{HashSet, VecDeque};
use std::io::{self, IsTerminal};
use std::path::Path;

use console::{Term, style};
use preflow_core::flow::table::{Flow, Read, Slot};
use preflow_core::schedule::Answer;
use preflow_core::types::{RunId, TaskId, Wait};
use preflow_engine::sys::text::read_text;
use tokio::sync::oneshot;

use super::form::{Form, OpenForm};
use crate::terminal::{output, sanitize};

pub(super) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a secret without showing it. `None` if there is no terminal, or nothing was typed.
pub(super) fn secret(slot: &Slot, required: bool) -> Option<String> {
    let terminal = can_ask().then(Term::stderr)?;
    let skip = if required { "" } else { ", or Enter for none" };
    if !slot.description.is_empty() {
        output::note(slot.description);
    }
    terminal.write_str(&format!("{} (hidden{skip}): ", heading(slot.name))).ok()?;
    terminal.read_secure_line().ok().filter(|text| !text.trim().is_empty())
}

/// The command that shows the attachments which a task reads, if a person is to judge by them.
pub(super) fn to_see_attachments(
    flow: &'static Flow,
    run: &RunId,
    task: &TaskId,
    wait: &Wait,
) -> Option<String> {
    let found = flow.task_at(&task.path())?;
    let is_attached = |read: &Read| found.flow.contract(read.slot()).has_attachment;
    let is_shown = matches!(wait, Wait::Approval { .. } | Wait::Value { .. });
    (is_shown && found.task.reads.iter().any(is_attached)).then(|| {
        format!("{} --attachments attachments-{run}", output::command_for_run("show", run))
    })
}

/// What the person said.
pub(super) enum Response {
    Answer(TaskId, Answer),
    /// This and all further questions are left for `resume`.
    Later,
}

/// The waiting tasks, whose questions are asked one at a time.
pub(super) struct QuestionQueue {
    flow: &'static Flow,
    ended: bool,
    waiting: VecDeque<(TaskId, Wait)>,
    /// The tasks that have had a question, and have not ended since.
    unfinished: HashSet<TaskId>,
    /// The first task's answers so far, one for each of its questions.
    answers: Vec<String>,
    pending_line: Option<oneshot::Receiver<Option<String>>>,
    /// The form that is on the screen. Its task has left `waiting`.
    open_form: Option<OpenForm>,
    /// The form that gave the last response, in case the run refuses that.
    last_form: Option<Form>,
}

impl QuestionQueue {
    pub(super) fn new(flow: &'static Flow) -> Self {
        Self {
            flow,
            ended: !can_ask(),
            waiting: VecDeque::new(),
            unfinished: HashSet::new(),
            answers: Vec::new(),
            pending_line: None,
            open_form: None,
            last_form: None,
        }
    }

    pub(super) fn add(&mut self, task: TaskId, wait: Wait) {
        // A task whose `check` refuses an answer begins to wait anew, while its form is back on the screen.
        let is_on_screen = self.open_form.as_ref().is_some_and(|open| open.task == task);
        if !self.ended && !is_on_screen {
            self.unfinished.insert(task.clone());
            self.waiting.push_back((task, wait));
        }
    }

    /// Forgets the question of a task that has ended, as one does that was answered from elsewhere.
    pub(super) fn withdraw(&mut self, task: &TaskId) {
        self.unfinished.remove(task);
    }

    /// The run has refused the last response. A form is shown again, with all that was typed.
    pub(super) fn refused(&mut self) {
        let form = self
            .last_form
            .take()
            .filter(|form| !self.ended && self.unfinished.contains(&form.task));
        // Its new wait may have been heard of first.
        self.waiting.retain(|(task, _)| form.as_ref().is_none_or(|form| form.task != *task));
        self.open_form = form.map(Form::open);
    }

    /// Asks nothing more.
    pub(super) fn end(&mut self) {
        self.ended = true;
        self.waiting.clear();
        let had_form = self.open_form.take().is_some();
        if self.pending_line.take().is_some() || had_form {
            output::open_question("\n");
        }
        output::close_question();
    }

    /// Waits for the next whole response. Dropping the future leaves the question open.
    pub(super) async fn next_response(&mut self) -> Response {
        self.last_form = None;
        loop {
            if let Some(open) = &mut self.open_form {
                let Some((form, answer)) = open.answer().await else {
                    self.end();
                    return Response::Later;
                };
                let task = form.task.clone();
                (self.open_form, self.last_form) = (None, Some(form));
                output::close_question();
                return Response::Answer(task, answer);
            }
            let Some((task, wait)) = self.waiting.front() else {
                return std::future::pending().await;
            };
            if self.pending_line.is_none() && !self.unfinished.contains(task) {
                self.waiting.pop_front();
                continue;
            }
            if let Some(form) = Form::new(self.flow, task, wait) {
                self.waiting.pop_front();
                self.open_form = Some(form.open());
                continue;
            }
            let pending_line = self.pending_line.get_or_insert_with(|| {
                preflow_engine::sys::platform::terminal::discard_typed_input();
                output::open_question(&question(task, wait, self.answers.len()));
                read_line()
            });
            let Ok(Some(line)) = pending_line.await else {
                self.end();
                return Response::Later;
            };
            self.pending_line = None;
            output::close_question();
            match parse_line(wait, &mut self.answers, line.trim()) {
                ParsedLine::Answer(answer) => {
                    let task = task.clone();
                    self.waiting.pop_front();
                    return Response::Answer(task, answer);
                }
                ParsedLine::Later => {
                    self.end();
                    return Response::Later;
                }
                ParsedLine::Incomplete => {}
            }
        }
    }
}

/// On a thread of its own, which the process need not wait for when it ends.
fn read_line() -> oneshot::Receiver<Option<String>> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next().and_then(Result::ok)));
    receiver
}

fn heading(name: impl std::fmt::Display) -> String {
    format!("{} {}", style("?").for_stderr().yellow().bold(), style(name).for_stderr().bold())
}

fn question(task: &TaskId, wait: &Wait, answered: usize) -> String {
    let hint = |text| style(text).for_stderr().dim();
    let task = heading(task);
    match wait {
        Wait::Approval { text, .. } => {
            format!("{task}: {} {} ", sanitize::text(text.trim()), hint("[yes/no/later]"))
        }
        Wait::Answer { questions, summary, .. } => {
            let asked = questions.get(answered).unwrap_or(summary);
            let count = match questions.len() {
                0 | 1 => String::new(),
                all => format!(" ({} of {all})", answered + 1),
            };
            let asked = sanitize::text(asked.trim());
            format!("{task} asks{count}: {asked} {}\n> ", hint("[Ctrl-D to answer later]"))
        }
        Wait::Reply { request, .. } => format!(
            "{task}: give {} to an assistant, and save its reply. {}\nfile> ",
            sanitize::line(&request.to_string_lossy()),
            hint("[Enter to do it later]"),
        ),
        _ => format!("{task} is waiting {} ", hint("[Enter to go on later]")),
    }
}

enum ParsedLine {
    Answer(Answer),
    Later,
    /// Ask the next question, or the same one again.
    Incomplete,
}

fn parse_line(wait: &Wait, answers: &mut Vec<String>, line: &str) -> ParsedLine {
    match wait {
        Wait::Approval { .. } => match line.to_lowercase().as_str() {
            "y" | "yes" => ParsedLine::Answer(Answer::Approve),
            "n" | "no" => ParsedLine::Answer(Answer::Reject),
            "l" | "later" => ParsedLine::Later,
            _ => ParsedLine::Incomplete,
        },
        Wait::Answer { .. } if line.is_empty() => ParsedLine::Incomplete,
        Wait::Answer { questions, .. } if questions.len() < 2 => {
            ParsedLine::Answer(Answer::Text(line.to_owned()))
        }
        Wait::Answer { questions, .. } => {
            answers.push(format!("{}\n{line}", questions[answers.len()]));
            if answers.len() < questions.len() {
                return ParsedLine::Incomplete;
            }
            ParsedLine::Answer(Answer::Text(std::mem::take(answers).join("\n\n")))
        }
        Wait::Reply { .. } if line.is_empty() => ParsedLine::Later,
        Wait::Reply { .. } => match read_text(Path::new(line)) {
            Ok(reply) => ParsedLine::Answer(Answer::Reply(reply)),
            Err(why) => {
                output::error(why.into());
                ParsedLine::Incomplete
            }
        },
        _ => ParsedLine::Later,
    }
}
