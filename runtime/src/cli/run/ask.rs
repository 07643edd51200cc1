//! Asks the person at the terminal for approvals, answers and secrets. Other tasks go on meanwhile.

use std::collections::VecDeque;
use std::io::{self, IsTerminal};
use std::path::Path;

use console::{Term, style};
use tokio::sync::oneshot;

use crate::cli::{document, inert, output};
use crate::schedule::Answer;
use crate::table::Slot;
use crate::{TaskId, Wait};

pub(super) fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a secret without showing it. `None` if nobody is there, or nothing was typed.
pub(super) fn secret(slot: &Slot, required: bool) -> Option<String> {
    let terminal = can_ask().then(Term::stderr)?;
    let skip = if required { "" } else { ", or Enter for none" };
    if !slot.description.is_empty() {
        output::note(slot.description);
    }
    terminal.write_str(&format!("{} (hidden{skip}): ", heading(slot.name))).ok()?;
    terminal.read_secure_line().ok().filter(|text| !text.trim().is_empty())
}

/// What the person said.
pub(super) enum Response {
    Given(TaskId, Answer),
    /// This and all further questions are left for `resume`.
    Later,
}

/// The waiting tasks, put to the person one at a time.
pub(super) struct Interview {
    ended: bool,
    waiting: VecDeque<(TaskId, Wait)>,
    /// The first task's answers so far, one for each of its questions.
    answers: Vec<String>,
    typing: Option<oneshot::Receiver<Option<String>>>,
}

impl Interview {
    pub(super) fn new() -> Self {
        Self { ended: !can_ask(), waiting: VecDeque::new(), answers: Vec::new(), typing: None }
    }

    pub(super) fn add(&mut self, task: TaskId, wait: Wait) {
        if !self.ended {
            self.waiting.push_back((task, wait));
        }
    }

    /// Asks nothing more.
    pub(super) fn end(&mut self) {
        self.ended = true;
        self.waiting.clear();
        if self.typing.take().is_some() {
            output::open_question("\n");
        }
        output::close_question();
    }

    /// Waits for the next whole response. Dropping the future leaves the question open.
    pub(super) async fn next_response(&mut self) -> Response {
        loop {
            let Some((task, wait)) = self.waiting.front() else {
                return std::future::pending().await;
            };
            let typing = self.typing.get_or_insert_with(|| {
                crate::platform::host::discard_typed_input();
                output::open_question(&question(task, wait, self.answers.len()));
                read_line()
            });
            let Ok(Some(line)) = typing.await else {
                self.end();
                return Response::Later;
            };
            self.typing = None;
            output::close_question();
            match understand(wait, &mut self.answers, line.trim()) {
                Understood::Answer(answer) => {
                    let task = task.clone();
                    self.waiting.pop_front();
                    return Response::Given(task, answer);
                }
                Understood::Later => {
                    self.end();
                    return Response::Later;
                }
                Understood::NotYet => {}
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
        Wait::Approval { text } => {
            format!("{task}: {} {} ", inert::text(text.trim()), hint("[yes/no/later]"))
        }
        Wait::Answer { questions, summary } => {
            let asked = questions.get(answered).unwrap_or(summary);
            let count = match questions.len() {
                0 | 1 => String::new(),
                all => format!(" ({} of {all})", answered + 1),
            };
            let asked = inert::text(asked.trim());
            format!("{task} asks{count}: {asked} {}\n> ", hint("[Ctrl-D to answer later]"))
        }
        Wait::Reply { request } => format!(
            "{task}: give {} to an assistant, and save its reply. {}\nfile> ",
            inert::line(&request.to_string_lossy()),
            hint("[Enter to do it later]"),
        ),
    }
}

enum Understood {
    Answer(Answer),
    Later,
    /// The next question is due, or the same one again.
    NotYet,
}

fn understand(wait: &Wait, answers: &mut Vec<String>, line: &str) -> Understood {
    match wait {
        Wait::Approval { .. } => match line.to_lowercase().as_str() {
            "y" | "yes" => Understood::Answer(Answer::Approve),
            "n" | "no" => Understood::Answer(Answer::Reject),
            "l" | "later" => Understood::Later,
            _ => Understood::NotYet,
        },
        Wait::Answer { .. } if line.is_empty() => Understood::NotYet,
        Wait::Answer { questions, .. } if questions.len() < 2 => {
            Understood::Answer(Answer::Text(line.to_owned()))
        }
        Wait::Answer { questions, .. } => {
            answers.push(format!("{}\n{line}", questions[answers.len()]));
            if answers.len() < questions.len() {
                return Understood::NotYet;
            }
            Understood::Answer(Answer::Text(std::mem::take(answers).join("\n\n")))
        }
        Wait::Reply { .. } if line.is_empty() => Understood::Later,
        Wait::Reply { .. } => match document::read_text(Path::new(line)) {
            Ok(reply) => Understood::Answer(Answer::Reply(reply)),
            Err(failure) => {
                failure.report();
                Understood::NotYet
            }
        },
    }
}
