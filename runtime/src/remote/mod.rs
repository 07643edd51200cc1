//! What a driver needs whose attempts are made on other machines. `preflow-temporal` is one.

mod post;

use std::fmt::Write;
use std::time::SystemTime;

pub use self::post::{Assignment, Post};
use crate::conduct::Terms;
use crate::given::{Block, Blocks, Given};
use crate::run::{Options, Watcher};
use crate::secret::{Redactor, STAND_IN};
use crate::table::{Flow, Kind};
use crate::{Error, Event, EventKind, Program, RunBuilder, RunId, Signature, Status};

/// A new run, as it leaves the host. It holds no secret.
#[derive(Debug)]
pub struct Departure {
    pub flow: &'static Flow,
    pub run: RunId,
    pub given: Blocks,
    pub terms: Terms,
    /// Whether somebody stays to answer.
    pub attended: bool,
}

impl Departure {
    /// Refuses a run that lacks anything but its secrets, which are the workers' to give.
    pub(crate) fn new(run: RunId, mut given: Given, options: &Options) -> Result<Self, Error> {
        let flow = given.flow();
        let redactor = Redactor::new(given.secrets().map(|(_, secret)| secret));
        for (id, _) in Block::Inputs.slots(flow).filter(|(_, slot)| slot.is_secret()) {
            given.set_secret(id, STAND_IN.into());
        }
        given.complete()?;
        let (given, terms) = (redactor.blocks(given.blocks()), options.terms());
        Ok(Self { flow, run, given, terms, attended: !options.unattended })
    }
}

/// The run that a builder has set up.
pub async fn depart<S: Signature>(
    run: RunBuilder<S>,
) -> Result<(&'static Program<S>, Departure), Error> {
    run.depart().await
}

pub fn flow<S: Signature>(program: &Program<S>) -> &Flow {
    &program.flow
}

/// What a run was given, with a stand-in for each secret that it has. That is enough to schedule by.
pub fn given(flow: &'static Flow, blocks: &Blocks) -> Result<Given, Error> {
    let mut given = Given::restore(flow, blocks)?;
    for (id, _) in Block::Inputs.slots(flow).filter(|(_, slot)| blocks.had_secret(slot)) {
        given.set_secret(id, STAND_IN.into());
    }
    given.complete()?;
    Ok(given)
}

/// A digest of all in a flow that bears on scheduling or on its data. Prompts, doc comments and the
/// bodies of Rust tasks are not in it, so those can be mended under a run.
pub fn fingerprint(flow: &Flow) -> String {
    let mut text = String::new();
    // Writing to a string cannot fail.
    let mut line = |words: std::fmt::Arguments<'_>| _ = writeln!(text, "{words}");
    for (id, slot) in (0..).zip(flow.slots) {
        let (name, optional, shape) = (slot.name, slot.is_optional(), &flow.contract(id).shape);
        line(format_args!("{name} {:?} {optional} {shape}", slot.scope));
    }
    for node in flow.nodes {
        let when = node.when.as_ref().map(|when| when.text);
        line(format_args!(
            "{} {:?} {:?} {:?} {when:?}",
            node.name, node.scope, node.after, node.needs
        ));
        match &node.kind {
            Kind::Task(task) => {
                let reads = Vec::from_iter(task.reads.iter().map(|read| read.name(flow)));
                let switches = [
                    task.is_agent(),
                    task.edits,
                    task.exclusive,
                    task.optional,
                    task.seeded,
                    task.always,
                ];
                line(format_args!(
                    "{reads:?} {:?} {:?} {} {switches:?}",
                    task.owns, task.confirm, task.retries
                ));
            }
            Kind::Repeat { rounds, until, or_continue, .. } => {
                line(format_args!("{rounds} {} {or_continue}", until.text))
            }
            Kind::For { .. } => {}
        }
    }
    blake3::hash(text.as_bytes()).to_hex()[..16].to_owned()
}

pub fn event(kind: EventKind, time: SystemTime) -> Event {
    Event { kind, time }
}

pub fn finished(status: Status, time: SystemTime) -> Event {
    event(EventKind::RunFinished { status, reason: None }, time)
}

/// Whether anybody would hear of an event.
pub fn is_watched(watcher: &Watcher) -> bool {
    !watcher.is_closed() || Event::is_traced()
}

pub fn tell(event: Event, run: &RunId, watcher: &Watcher) {
    event.send(run, watcher);
}

/// The message of an error and of each of its sources.
pub fn chain(error: &(dyn std::error::Error + 'static)) -> String {
    crate::error::chain(error)
}

pub fn unknown_run(run: &RunId) -> Error {
    Error::UnknownRun { run: run.to_string() }
}

pub fn in_use(run: &RunId) -> Error {
    Error::InUse { run: run.clone() }
}
