//! Reads files of cases, and checks each against the flow before anything runs.

mod answers;
mod compare;
mod expectation;
mod source;
mod start;
mod value;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use preflow_core::flow::Params;
use preflow_core::flow::table::Origin;
use preflow_core::types::{Error, wording};
use preflow_engine::run::AnyProgram;

use self::answers::Answers;
use self::expectation::{Expectation, Keys};
pub use self::source::Source;
use self::source::{Fault, Node};
pub(crate) use self::start::Start;
pub(crate) use self::value::Reader;
use crate::folder::Folder;

/// More would bury the first ones.
const MAX_FAULTS: usize = 20;

/// The cases of one eval, all checked.
pub struct Suite {
    pub(crate) program: &'static dyn AnyProgram,
    pub(crate) cases: Vec<Case>,
    _attachments: Reader,
}

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) folder: Arc<Folder>,
    /// Each trial completes this in its own copy, since a trait may hold a path.
    pub(crate) start: Start,
    /// The same, completed in the original.
    pub(crate) checked: Start,
    pub(crate) expectations: Vec<Expectation>,
    pub(crate) answers: Answers,
}

impl Suite {
    /// `defaults` has the run's secrets, and the flags that a case need not set. It reads files, and so blocks.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], with the first fault of each bad case on a line of its own.
    pub fn load(
        program: &'static dyn AnyProgram,
        defaults: &Params,
        sources: &[Source],
    ) -> Result<Self, Error> {
        let mut loader = Loader {
            program,
            defaults,
            reader: Reader::default(),
            folders: HashMap::new(),
            names: HashMap::new(),
        };
        let (mut cases, mut faults) = (Vec::new(), Vec::new());
        for source in sources {
            let read = source.parse(|file| {
                Ok(Vec::from_iter(tables(file)?.into_iter().map(|it| loader.case(it))))
            });
            for case in read.unwrap_or_else(|fault| vec![Err(fault)]) {
                match case {
                    Ok(case) => cases.push(case),
                    Err(fault) => faults.push((source, fault)),
                }
            }
        }
        let rest = faults.len().checked_sub(MAX_FAULTS).filter(|&rest| rest > 0);
        let first = faults.iter().take(MAX_FAULTS).map(|(source, fault)| source.describe(fault));
        let faults = Vec::from_iter(first.chain(rest.map(|rest| format!("and {rest} more"))));
        match (faults.is_empty(), cases.is_empty()) {
            (true, false) => Ok(Self { program, cases, _attachments: loader.reader }),
            (true, true) => Err(Error::Invalid("the eval was given no cases".to_owned())),
            (false, _) => Err(Error::Invalid(wording::visible(&faults.join("\n")))),
        }
    }

    /// The paths of the agent tasks that any case may come to.
    pub fn agent_tasks(&self) -> Vec<String> {
        let tasks = self.cases.iter().flat_map(|Case { checked, .. }| match &checked.focus {
            Some(focus) => focus.agent_tasks(),
            None => checked.run.expanded().agent_tasks(),
        });
        BTreeSet::from_iter(tasks).into_iter().collect()
    }
}

fn tables(file: Node<'_>) -> Result<Vec<Node<'_>>, Fault> {
    let [cases] = file.keyed(["case"])?;
    let cases = Vec::from_iter(cases.into_iter().flat_map(Node::items));
    if cases.is_empty() { Err(file.fault("there is no `[[case]]` in it")) } else { Ok(cases) }
}

struct Loader<'a> {
    program: &'static dyn AnyProgram,
    defaults: &'a Params,
    reader: Reader,
    folders: HashMap<PathBuf, Arc<Folder>>,
    /// The place of each case so far.
    names: HashMap<String, String>,
}

impl Loader<'_> {
    fn case(&mut self, table: Node<'_>) -> Result<Case, Fault> {
        let [
            name,
            task,
            dir,
            inputs,
            traits,
            flags,
            values,
            handoffs,
            failures,
            note,
            answers,
            expect,
            contains,
            absent,
        ] = table.keyed([
            "name", "task", "dir", "inputs", "traits", "flags", "values", "handoffs", "failures",
            "note", "answers", "expect", "contains", "absent",
        ])?;
        let (file, line) = (table.source.name.clone(), table.source.line(table.offset));
        let name = self.name(
            name.ok_or_else(|| table.fault("the case has no `name`"))?,
            format!("{file}:{line}"),
        )?;
        let mut start = Start::new(self.defaults, task)?;
        start.read_params([inputs, traits, flags], dir.is_some(), &mut self.reader)?;
        start.read_context([values, handoffs, failures, note], &mut self.reader)?;
        let expectations = expectations(&start, [expect, contains, absent])?;
        let answers = Answers::read(answers, self.program.flow(), &mut self.reader)?;
        let folder = dir.map(|dir| self.folder(dir)).transpose()?.unwrap_or_default();
        let checked =
            self.check(&start, &folder).map_err(|why| table.fault(why.replace('\n', "; ")))?;
        Ok(Case { name, file, line, folder, start, checked, expectations, answers })
    }

    /// A report and a recording know a case by its name alone.
    fn name(&mut self, node: Node<'_>, place: String) -> Result<String, Fault> {
        let name = node.text()?.trim();
        if name.is_empty() || name.contains('\n') {
            return Err(node.mismatch("one line of text"));
        }
        match self.names.insert(name.to_owned(), place) {
            Some(other) => Err(node.fault(format!("the case at {other} has this name too"))),
            None => Ok(name.to_owned()),
        }
    }

    fn folder(&mut self, dir: Node<'_>) -> Result<Arc<Folder>, Fault> {
        let path = dir.source.folder.join(dir.text()?);
        if !self.folders.contains_key(&path) {
            self.folders
                .insert(path.clone(), Folder::survey(&path).map_err(|why| dir.fault(why))?.into());
        }
        Ok(Arc::clone(&self.folders[&path]))
    }

    fn check(&self, start: &Start, folder: &Folder) -> Result<Start, String> {
        match folder.original() {
            None if start.detects() => start.completed(self.program, &folder.copy()?.path),
            original => start.completed(self.program, original.unwrap_or(Path::new(""))),
        }
    }
}

fn expectations(start: &Start, tables: [Option<Node<'_>>; 3]) -> Result<Vec<Expectation>, Fault> {
    let flow = start.own().flow();
    let outermost = (0..)
        .zip(flow.slots)
        .filter(|(_, slot)| slot.origin == Origin::Key && slot.scope.is_none());
    let slots = match &start.focus {
        Some(focus) => Vec::from_iter(focus.task().owns),
        None => outermost.map(|(id, _)| id).collect(),
    };
    Keys { flow, slots: &slots, task: start.focus.as_ref().map(|focus| focus.id.to_string()) }
        .read(tables)
}
