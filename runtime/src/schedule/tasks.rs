//! One task's way from ready to ended: approval, attempts, retries, waits, and what a resume keeps.

use super::gate::{self, Claim};
use super::{
    Answer, Ending, Notice, Outcome, Past, Progress, Scheduler, Skip, Stage, Ticket, Wait,
};
use crate::agent::Repair;
use crate::table::{Read, Task};
use crate::{TaskId, prompts, wording};

impl Scheduler {
    /// The next task to make an attempt at. See [`Scheduler::job`] for what it needs.
    pub fn poll_start(&mut self) -> Option<Ticket> {
        let ticket = self.gate.admit()?;
        let cell = self.cell_mut(ticket);
        let continues = cell.progress.as_ref().is_some_and(|progress| progress.brought.is_some());
        cell.attempts += u32::from(!continues);
        cell.stage = Stage::Running;
        self.running += 1;
        Some(ticket)
    }

    /// Takes the outcome of an attempt that [`Scheduler::poll_start`] gave.
    pub fn handle_outcome(&mut self, ticket: Ticket, outcome: Outcome) {
        let (Some(task), Stage::Running) = (self.node(ticket).task(), &self.cell(ticket).stage)
        else {
            return;
        };
        self.running -= 1;
        self.gate.release(Claim::of(task));
        match outcome {
            Outcome::Done(done) => self.end(ticket, Ending::Done(done)),
            Outcome::NotNeeded(why) => self.end(ticket, Ending::Skipped(Skip::NotNeeded(why))),
            Outcome::Wait(wait) => self.wait(ticket, wait, Vec::new()),
            Outcome::Later { request, repairs } => {
                self.wait(ticket, Wait::Reply { request }, repairs)
            }
            Outcome::Failed { cause, retry }
                if retry && self.cell(ticket).retries < task.retries =>
            {
                self.cell_mut(ticket).retries += 1;
                self.progress(ticket).fails(cause.clone());
                self.notices.push_back(Notice::Retrying { ticket, cause });
                self.queue(ticket, task);
            }
            Outcome::Failed { cause, .. } => self.fail(ticket, cause),
            Outcome::Interrupted => self.cell_mut(ticket).stage = Stage::Pending,
            Outcome::Lost => {
                self.progress(ticket).is_cut_short();
                self.queue(ticket, task);
            }
        }
        self.settle();
    }

    /// Gives a waiting task what a person said, or says why that cannot be done.
    pub fn handle_answer(&mut self, typed: &TaskId, answer: Answer) -> Result<(), String> {
        let ticket = self.find_waiting(typed)?;
        if matches!(&answer, Answer::Text(text) if text.trim().is_empty()) {
            return Err(format!("the answer for `{typed}` is empty"));
        }
        self.receive(ticket, answer).map_err(|why| format!("`{typed}` {why}"))?;
        self.settle();
        Ok(())
    }

    fn find_waiting(&self, typed: &TaskId) -> Result<Ticket, String> {
        let waiting = || self.tickets().filter(|&ticket| self.is_waiting(ticket));
        let node = self.flow.find_task(typed.name())?;
        let meant =
            |&ticket: &Ticket| self.cell(ticket).node == node && self.id(ticket).answers_to(typed);
        waiting().find(meant).ok_or_else(|| match self.waiting {
            0 => format!("`{typed}` is not waiting, and no other task is"),
            _ => {
                let others = wording::list(waiting().map(|ticket| self.id(ticket)));
                format!("`{typed}` is not waiting; the run waits at {others}")
            }
        })
    }

    fn receive(&mut self, ticket: Ticket, answer: Answer) -> Result<(), &'static str> {
        let task = self.node(ticket).task().ok_or("is a block")?;
        self.progress(ticket).receives(&answer)?;
        self.waiting -= 1;
        if matches!(answer, Answer::Reply(_)) {
            self.gate.release(Claim::by_hand(task));
        }
        let rejected = answer == Answer::Reject;
        self.notices.push_back(Notice::Answered { ticket, answer });
        match (rejected, task.optional) {
            (false, _) => self.queue(ticket, task),
            (true, true) => self.end(ticket, Ending::Skipped(Skip::Declined)),
            (true, false) => self.fail(ticket, "its approval was refused".to_owned()),
        }
        Ok(())
    }

    pub(super) fn past(&self, ticket: Ticket) -> Option<&Past> {
        if self.past.is_empty() { None } else { self.past.get(&self.id(ticket)) }
    }

    pub(super) fn recall(&mut self, ticket: Ticket) {
        if let Some(past) = self.past(ticket) {
            let (attempts, retries, progress) =
                (past.attempts, past.retries, past.progress.clone());
            let cell = self.cell_mut(ticket);
            (cell.attempts, cell.retries, cell.progress) =
                (attempts, retries, Some(progress.into()));
        }
    }

    /// Moves on a task whose turn has come and whose condition holds.
    pub(super) fn take_up(&mut self, ticket: Ticket, task: &Task) {
        // A resume has cleared each failure that is to be tried again.
        if let Some(Past { ending: Some(ending), told, .. }) = self.past(ticket)
            && (ending.is_earned() || matches!(ending, Ending::Failed { .. }))
            && *told == self.told(ticket)
        {
            return self.end(ticket, ending.clone());
        }
        let scope = self.cell(ticket).scope;
        let absent =
            |read: &&Read| matches!(read, Read::Plain(_)) && self.read(scope, **read).is_none();
        if let Some(read) = task.reads.iter().find(absent) {
            return self
                .fail(ticket, format!("it reads `{}`, which is absent", read.name(self.flow)));
        }
        if task.confirm.is_some() {
            let reads: Vec<_> =
                task.reads.iter().map(|&read| self.read(scope, read).cloned()).collect();
            let globals = &self.slots[..self.layout.globals];
            match prompts::confirmation(self.flow, self.cell(ticket).node, globals, &reads) {
                Ok(text) if self.progress(ticket).approved.as_ref() == Some(&text) => {}
                Ok(text) => return self.ask_approval(ticket, text),
                Err(cause) => return self.fail(ticket, cause),
            }
        }
        let progress = self.cell(ticket).progress.as_ref();
        match progress.and_then(|progress| Some((progress.wait.clone()?, progress.repairs.clone())))
        {
            // An approval that the flow no longer asks for.
            Some((Wait::Approval { .. }, _)) | None => self.queue(ticket, task),
            Some((wait, repairs)) => self.wait(ticket, wait, repairs),
        }
    }

    fn ask_approval(&mut self, ticket: Ticket, text: String) {
        self.wait(ticket, Wait::Approval { text }, Vec::new());
        if self.rules.yes {
            let given = self.receive(ticket, Answer::ApproveAll);
            debug_assert_eq!(given, Ok(()));
        }
    }

    fn wait(&mut self, ticket: Ticket, wait: Wait, repairs: Vec<Repair>) {
        let progress = self.progress(ticket);
        let new = progress.wait.as_ref() != Some(&wait);
        progress.waits(wait.clone(), repairs.clone());
        self.cell_mut(ticket).stage = Stage::Waiting;
        self.waiting += 1;
        if let (Wait::Reply { .. }, Some(task)) = (&wait, self.node(ticket).task()) {
            self.gate.hold(Claim::by_hand(task));
        }
        self.notices.push_back(Notice::Waiting { ticket, wait, repairs, new });
    }

    fn queue(&mut self, ticket: Ticket, task: &Task) {
        let claim = Claim::of(task);
        if claim.is_contended() && self.ranks.is_empty() {
            self.ranks = gate::ranks(self.flow, &self.edges, &self.resolved);
        }
        let rank = self.ranks.get(self.cell(ticket).node as usize).copied().unwrap_or(0);
        self.cell_mut(ticket).stage = Stage::Pending;
        self.gate.push(ticket, claim, rank);
    }

    pub(super) fn fail(&mut self, ticket: Ticket, cause: String) {
        let optional = self.node(ticket).task().is_some_and(|task| task.optional);
        self.end(ticket, Ending::Failed { cause, optional });
    }

    fn progress(&mut self, ticket: Ticket) -> &mut Progress {
        self.cell_mut(ticket).progress.get_or_insert_default()
    }
}
