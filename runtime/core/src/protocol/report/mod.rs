//! Turns an agent's reply into the result of an attempt, or into the faults to send back. A reply is taken
//! when it can mean only one thing. Nothing is completed or guessed.

mod find;
mod reasoning;
mod schema;

use std::path::PathBuf;
use std::sync::Arc;

use preflow_prompt::nearest;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Reply;
use crate::flow::contract::{Contract, REPORT_FIELDS, REPORT_STATUSES, lenient, variant};
use crate::flow::plan::{Planning, Queued};
use crate::schedule::{AttemptResult, Done};
use crate::types::wording::shorten;
use crate::types::{Redactor, Repair, SharedValue, Wait};

/// The most characters of a handoff.
const MAX_HANDOFF_CHARS: usize = 8_000;

/// A summary is one line for a person. The reply keeps the rest of a longer one.
const MAX_SUMMARY_CHARS: usize = 2_000;

/// What one task's reply has to be.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    /// The key that it owns, and that key's contract.
    pub(crate) key: Option<(&'a str, &'a Contract)>,
    pub(crate) optional: bool,
    /// For a planner, what its queue is judged by.
    pub(crate) planning: Option<Planning<'a>>,
    /// With `report: false`, the reply is the value.
    pub(crate) reports: bool,
}

type Faults = Vec<String>;

/// What the check of a reply found. It holds no secret.
#[derive(Debug)]
pub enum Verdict {
    /// The reply, and the result that it reports.
    Accepted(String, AttemptResult),
    /// The reply does not pass, and may be sent back.
    Refused(Repair),
    /// A person will give the reply, to the request in this file.
    Deferred(PathBuf),
}

impl<'a> Expected<'a> {
    /// A report with the value of a key, as a task that is neither optional nor a planner gives it.
    pub fn value_of(key: &'a str, contract: &'a Contract) -> Self {
        Self { key: Some((key, contract)), optional: false, planning: None, reports: true }
    }

    /// Whether the check runs the code of a type from outside the flow.
    pub fn has_outside_type(&self) -> bool {
        self.key.is_some_and(|(_, contract)| contract.has_outside_type)
    }

    /// Checks a reply: its size, then its report, then its value against the key's contract.
    pub fn check(&self, reply: Reply, redactor: &Redactor) -> Verdict {
        let refuse = |fault: &str| Err(vec![fault.to_owned()]);
        let (checked, text) = match reply {
            Reply::Later(file) => return Verdict::Deferred(file),
            Reply::Text(text) | Reply::CutOff(text) if text.len() > Reply::LIMIT => {
                (refuse("the reply is longer than the limit of 16 MiB"), String::new())
            }
            Reply::CutOff(text) => {
                (refuse("the reply was cut off at the limit on its length; make it shorter"), text)
            }
            Reply::Text(text) => (self.read(&text, redactor), text),
        };
        let reply = redactor.text(text);
        match checked {
            Ok(result) => Verdict::Accepted(reply, result),
            Err(faults) => {
                let faults = faults.into_iter().map(|fault| redactor.text(fault)).collect();
                Verdict::Refused(Repair::new(reply, faults))
            }
        }
    }

    fn read(&self, reply: &str, redactor: &Redactor) -> Result<AttemptResult, Faults> {
        if reply.trim().is_empty() {
            return Err(vec!["the reply is empty".to_owned()]);
        }
        let reply = match reasoning::after(reply) {
            Some(reply) if !reply.trim().is_empty() => reply,
            Some(_) => return Err(vec!["the reply has nothing after its reasoning".to_owned()]),
            None => return Err(vec!["the reply is cut off before its `</think>`".to_owned()]),
        };
        if !self.reports {
            let reply = redactor.text(reply.to_owned());
            let summary = shorten(reply.trim().lines().next().unwrap_or_default(), 200);
            let value = self.value(Some(reply.into()), redactor)?;
            return Ok(AttemptResult::Done(Done { value, summary, ..Done::default() }));
        }
        let fields = find::report(reply, redactor).map_err(|fault| vec![fault])?;
        let mut report = Report { fields, redactor, faults: Vec::new() };
        report.refuse_misspellings();
        match self.result(&mut report) {
            Some(result) if report.faults.is_empty() => Ok(result),
            _ => Err(report.faults),
        }
    }

    pub(super) fn may_be_unneeded(&self) -> bool {
        self.optional || self.key.is_none() && self.planning.is_none()
    }

    fn result(&self, report: &mut Report<'_>) -> Option<AttemptResult> {
        let summary: String = report.take("summary", "a string").unwrap_or_default();
        let summary = shorten(summary.trim(), MAX_SUMMARY_CHARS);
        let because = |what: &str| match summary.as_str() {
            "" => what.to_owned(),
            why => format!("{what}: {why}"),
        };
        let status = report.fields.remove("status").unwrap_or_default();
        match status_of(&status).unwrap_or_default() {
            "done" => self.done(report, summary).map(AttemptResult::Done),
            "not_needed" if self.may_be_unneeded() => Some(AttemptResult::NotNeeded(summary)),
            "not_needed" => report.refuse(match self.key {
                Some((key, _)) => {
                    format!("status: not_needed is refused: this task must give `{key}`")
                }
                None => "status: not_needed is refused: this task must give a queue".to_owned(),
            }),
            "needs_input" => {
                let expected = "a list of strings, with at least one question";
                let questions: Vec<String> = report.require_list("questions", expected)?;
                if questions.iter().all(|question| question.trim().is_empty()) {
                    return report.refuse(format!("questions: expected {expected}"));
                }
                Some(AttemptResult::Wait(Wait::Answer { questions, summary }))
            }
            "blocked" => Some(AttemptResult::Failed { cause: because("blocked"), retry: false }),
            "failed" => Some(AttemptResult::Failed {
                cause: because("the agent reported a failure"),
                retry: true,
            }),
            _ => report.refuse(format!(
                "status: expected one of {}, found {}",
                REPORT_STATUSES.join(", "),
                shorten(&status.to_string(), 60)
            )),
        }
    }

    fn done(&self, report: &mut Report<'_>, summary: String) -> Option<Done> {
        let value = self.value(report.fields.remove("value"), report.redactor);
        let value = value.map_err(|faults| report.faults.extend(faults));
        let handoff: String = report.take("handoff", "a string").unwrap_or_default();
        let length = handoff.chars().count();
        if length > MAX_HANDOFF_CHARS {
            let fault =
                format!("handoff: it has {length} characters; the limit is {MAX_HANDOFF_CHARS}");
            report.faults.push(fault);
        }
        let mut queue: Vec<Queued> = Vec::new();
        if let Some(planning) = self.planning {
            let states_order = report.fields.get("queue").is_some_and(|queue| {
                queue.as_array().is_none_or(|it| it.iter().any(|it| it.get("after").is_some()))
            });
            queue = report.require_list("queue", r#"a list of {"task", "after", "note"}"#)?;
            if !states_order {
                planning.assume_order(&mut queue);
            }
            report.faults.extend(planning.faults(&queue));
        }
        Some(Done { value: value.ok()?, summary, handoff, queue, ..Done::default() })
    }

    fn value(
        &self,
        json: Option<Value>,
        redactor: &Redactor,
    ) -> Result<Option<Arc<SharedValue>>, Faults> {
        let Some((key, contract)) = self.key else { return Ok(None) };
        let missing = || vec![format!("value: missing; `{key}` is {}", contract.shown())];
        Ok(Some(Arc::new(contract.accept_answer("value", json.ok_or_else(missing)?, redactor)?)))
    }
}

fn status_of(json: &Value) -> Option<&'static str> {
    variant(json.as_str()?, REPORT_STATUSES)
}

/// A report's fields that are yet to be read, and the faults found so far.
struct Report<'a> {
    fields: Map<String, Value>,
    redactor: &'a Redactor,
    faults: Faults,
}

impl Report<'_> {
    fn refuse<T>(&mut self, fault: String) -> Option<T> {
        self.faults.push(fault);
        None
    }

    /// Extra fields do no harm, but one that was meant as a real field would be lost in silence.
    fn refuse_misspellings(&mut self) {
        let absent = REPORT_FIELDS.into_iter().filter(|name| !self.fields.contains_key(*name));
        let extra = self.fields.keys().filter(|name| !REPORT_FIELDS.contains(&name.as_str()));
        let misspelt = extra.filter_map(|name| {
            let meant = nearest(name, absent.clone())?;
            Some(format!("{}: unknown field; a report has {meant}", shorten(name, 80)))
        });
        self.faults.extend(misspelt.take(REPORT_FIELDS.len()));
    }

    /// A field that may be missing or null.
    fn take<T: for<'de> Deserialize<'de>>(&mut self, name: &str, expected: &str) -> Option<T> {
        match T::deserialize(self.fields.remove(name).filter(|json| !json.is_null())?) {
            Ok(value) => Some(value),
            Err(why) => self.refuse(format!(
                "{name}: expected {expected} ({})",
                shorten(&why.to_string(), 120)
            )),
        }
    }

    /// A list that must be there. It may be sent as a string of JSON.
    fn require_list<T: for<'de> Deserialize<'de>>(
        &mut self,
        name: &str,
        expected: &str,
    ) -> Option<Vec<T>> {
        let Some(json) = self.fields.get_mut(name).filter(|json| !json.is_null()) else {
            return self.refuse(format!("{name}: missing; expected {expected}"));
        };
        let meant = json.as_str().and_then(|text| lenient::whole(text, self.redactor));
        if let Some(list) = meant.filter(Value::is_array) {
            *json = list;
        }
        self.take(name, expected)
    }
}
