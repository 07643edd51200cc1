//! Writes one task of a stored run as a case.

mod write;

use std::collections::BTreeMap;
use std::fmt::Write;

use preflow_core::coordinator::Coordinator;
use preflow_core::coordinator::journal::{Entry, History, TimedEntry};
use preflow_core::flow::table::{Flow, SlotId};
use preflow_core::flow::{ParamKind, Params};
use preflow_core::schedule::{Answer, Focus};
use preflow_core::types::{Error, RunId, SharedValue, TaskId, secret_variable, wording};

/// A table that is longer than this gets a line for each entry.
const MAX_LINE_BYTES: usize = 100;

/// A task as a case.
pub struct Recalled {
    /// The case, as TOML that is safe to show on a terminal.
    pub toml: String,
    /// What the task had that the case lacks. The TOML says the same in its comments.
    pub left_out: Vec<String>,
}

/// The case that gives a task all that it had in a run, and expects what it gave.
///
/// # Errors
///
/// [`Error::Invalid`] if the task did not run, or the flow has changed too much since.
pub fn recall(
    flow: &'static Flow,
    run: &RunId,
    entries: Vec<TimedEntry>,
    task: &TaskId,
) -> Result<Recalled, Error> {
    let answers = Vec::from_iter(entries.iter().filter_map(|timed| match &timed.entry {
        Entry::Answered { task: asker, answer }
            if asker == task || asker.callers().any(|it| it == task) =>
        {
            Some((asker.clone(), answer.clone()))
        }
        _ => None,
    }));
    let history = History::read(entries)?;
    let params = Params::with_placeholders(flow, &history.header.params)?;
    let (focus, are_handoffs_cut) = Coordinator::recall(run.clone(), &params, &history, task)
        .map_err(|why| Error::Invalid(format!("`{task}` cannot be made a case: {why}")))?;
    let mut case = Writer { focus: &focus, tables: Vec::new(), left_out: Vec::new() };
    case.params();
    case.context();
    case.answers(flow, answers);
    let done = history.tasks.get(task).and_then(|past| past.result.as_ref()?.done());
    case.expect(done.and_then(|done| done.value.as_deref()));
    if are_handoffs_cut {
        case.left_out
            .push("the line that tells the agent that more distant handoffs were cut".to_owned());
    }
    if let Some(dir) = &history.header.dir {
        case.left_out
            .push(format!("the files in {}; set `dir` if the task needs any", dir.display()));
    }
    Ok(case.finish(run))
}

struct Writer<'a> {
    focus: &'a Focus,
    /// Each with its entries, whose values are TOML already.
    tables: Vec<(&'static str, Vec<(String, String)>)>,
    left_out: Vec<String>,
}

impl Writer<'_> {
    fn add(&mut self, table: &'static str, entries: Vec<(String, String)>) {
        self.tables.extend((!entries.is_empty()).then_some((table, entries)));
    }

    fn entry(
        &mut self,
        name: String,
        flow: &Flow,
        slot: SlotId,
        value: &SharedValue,
    ) -> Option<(String, String)> {
        let (written, lost) = write::value(value.json(), flow, slot);
        self.left_out.extend(lost.map(|lost| format!("of `{name}`, {lost}")));
        Some((name, written?))
    }

    fn params(&mut self) {
        let (flow, values) = (self.focus.params.flow(), self.focus.params.values());
        for (table, kind) in [
            ("inputs", ParamKind::Inputs),
            ("traits", ParamKind::Traits),
            ("flags", ParamKind::Flags),
        ] {
            let mut entries = Vec::new();
            for (id, slot) in kind.slots(flow) {
                match &values[id as usize] {
                    Some(_) if slot.is_secret() => {
                        let from = match self.focus.id.caller() {
                            Some(_) => "the variable of the secret that its call passes".to_owned(),
                            None => secret_variable(slot.name),
                        };
                        self.left_out.push(format!("the secret input `{}`; set {from}", slot.name));
                    }
                    Some(value) => {
                        entries.extend(self.entry(slot.name.to_owned(), flow, id, value))
                    }
                    None => {}
                }
            }
            // Even an empty table of traits keeps them from being detected.
            if !entries.is_empty() || kind == ParamKind::Traits && flow.detects {
                self.tables.push((table, entries));
            }
        }
    }

    fn context(&mut self) {
        let (focus, flow) = (self.focus, self.focus.params.flow());
        let values = focus.own_reads().filter_map(|(at, read)| {
            let value = focus.reads.get(at)?.as_deref().filter(|value| !value.json().is_null())?;
            self.entry(read.name(flow), flow, read.slot(), value)
        });
        let values = values.collect();
        self.add("values", values);
        for (table, texts) in [("handoffs", &focus.handoffs), ("failures", &focus.failures)] {
            self.add(
                table,
                texts.iter().map(|(id, text)| (id.to_string(), write::text(text))).collect(),
            );
        }
    }

    fn answers(&mut self, root: &'static Flow, answers: Vec<(TaskId, Answer)>) {
        let (mut values, mut texts) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (task, answer) in answers {
            match answer {
                Answer::Text(text) => texts.entry(task).or_default().push(write::text(&text)),
                Answer::Value(value) => _ = values.insert(task, SharedValue::new(value)),
                Answer::Reply(_) => {}
                Answer::Approve | Answer::ApproveAll | Answer::Reject => {
                    self.left_out
                        .push(format!("a person's decision on `{task}`, which no eval makes"));
                }
            }
        }
        let texts = texts
            .into_iter()
            .map(|(task, texts)| (task.to_string(), format!("[{}]", texts.join(", "))));
        let values = values.into_iter().filter_map(|(task, value)| {
            let found = root.task_at(&task.path())?;
            match found.task.owns {
                Some(key) => self.entry(task.to_string(), found.flow, key, &value),
                None => Some((task.to_string(), write::text(value.json().as_str()?))),
            }
        });
        let entries = texts.chain(values).collect();
        self.add("answers", entries);
    }

    fn expect(&mut self, value: Option<&SharedValue>) {
        let (flow, Some((key, value))) =
            (self.focus.params.flow(), self.focus.task().owns.zip(value))
        else {
            return;
        };
        match write::pattern(value.json(), flow, key) {
            Some(pattern) => self.add("expect", vec![(flow.slot(key).name.to_owned(), pattern)]),
            None => self
                .left_out
                .push("the value that it gave, since TOML cannot hold it exactly".to_owned()),
        }
    }

    fn finish(self, run: &RunId) -> Recalled {
        let Self { focus, tables, mut left_out } = self;
        left_out.dedup();
        let mut toml = String::new();
        for lost in &left_out {
            _ = writeln!(toml, "# Left out: {}.", wording::visible(lost).replace('\n', " "));
        }
        let (name, task) = (
            write::text(&format!("{} in run {run}", focus.id)),
            write::text(&focus.id.to_string()),
        );
        _ = writeln!(toml, "[[case]]\nname = {name}\ntask = {task}");
        focus.note.iter().for_each(|note| _ = writeln!(toml, "note = {}", write::text(note)));
        for (table, entries) in tables {
            if table == "expect" {
                toml += "# What the run gave. Correct it, and keep only what must hold.\n";
            }
            match write::inline_table(&entries) {
                line if line.len() <= MAX_LINE_BYTES && !line.contains('\n') => {
                    _ = writeln!(toml, "{table} = {line}")
                }
                _ => entries.iter().for_each(|(name, it)| {
                    _ = writeln!(toml, "{table}.{} = {it}", write::key(name))
                }),
            }
        }
        Recalled { toml, left_out }
    }
}
