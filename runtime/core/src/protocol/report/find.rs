//! Finds the report in a reply, in time linear in the reply's length.
//!
//! A `flow-report` block replaces all that came before it. Any other report only stands if it agrees with
//! the one before. If the last one is broken, that is the answer: an earlier one was a draft or an example.

use serde_json::{Map, Value};

use super::{REPORT_FIELDS, REPORT_STATUSES, status_of};
use crate::flow::contract::lenient::{self, Unreadable, after_comments};
use crate::types::Redactor;

type Object = Map<String, Value>;

const LABEL: &str = "flow-report";
const CUT_OFF: &str = "the report is cut off before its JSON ends";
const GOES_ON: &str = "the report block goes on after its JSON object; it must hold just one";
const NO_REPORT: &str = "the reply has no report; end it with a fenced `flow-report` block";
const TWO_REPORTS: &str = "the reply has two reports that differ; which is meant? Give only that one, \
                           in a fenced `flow-report` block";

/// The report's fields, with the secrets removed.
pub(super) fn report(reply: &str, redactor: &Redactor) -> Result<Object, String> {
    let last_line = reply.trim_end().rsplit('\n').next().unwrap_or_default().trim_start();
    let label = last_line.trim_start_matches(['`', '~']);
    if !label.is_empty() && label.len() + 3 <= last_line.len() && LABEL.starts_with(label) {
        return Err(CUT_OFF.to_owned());
    }
    let mut search = Search { reply, redactor, at: 0, reports_end: 0, found: Found::default() };
    for (label, _) in reply.match_indices(LABEL) {
        search.objects_before(label);
        // A report's strings may quote a block.
        if label >= search.reports_end {
            search.block(label);
        }
    }
    search.objects_before(reply.len());
    match search.found {
        Found { broken: Some(fault), .. } => Err(fault),
        Found { is_contradicted: true, .. } => Err(TWO_REPORTS.to_owned()),
        found => found.report.or(found.with_unknown_status).ok_or_else(|| NO_REPORT.to_owned()),
    }
}

struct Search<'a> {
    reply: &'a str,
    redactor: &'a Redactor,
    /// How far objects have been read.
    at: usize,
    /// How far reports have been read. An open quote in prose moves `at`, and hides no block.
    reports_end: usize,
    found: Found,
}

/// The last block and what follows it, or all that is in a reply with no block.
#[derive(Default)]
struct Found {
    has_block: bool,
    report: Option<Object>,
    is_contradicted: bool,
    /// If there is nothing better, its fault says what a status may be.
    with_unknown_status: Option<Object>,
    /// The fault of a later report.
    broken: Option<String>,
}

impl Search<'_> {
    fn block(&mut self, label: usize) {
        let before = self.reply[..label].trim_end_matches(' ');
        if !(before.ends_with("```") || before.ends_with("~~~")) {
            return;
        }
        let body = self.reply[label + LABEL.len()..].trim_start();
        if !body.starts_with('{') && !is_line_start(before.trim_end_matches(['`', '~'])) {
            return;
        }
        let (value, length) = lenient::leading(body, self.redactor);
        let rest =
            if value.is_ok() { after_comments(&body[length..]) } else { Some(&body[length..]) };
        self.reports_end = self.reply.len() - rest.map_or(0, str::len);
        self.at = self.at.max(self.reports_end);
        let ends =
            |rest: &str| rest.is_empty() || rest.starts_with("```") || rest.starts_with("~~~");
        let report = object(value).and_then(|report| match rest {
            Some(rest) if ends(rest) => Ok(report),
            Some(_) => Err(GOES_ON.to_owned()),
            None => Err(CUT_OFF.to_owned()),
        });
        self.found = Found { has_block: true, ..Found::default() };
        match report {
            Ok(report) => self.found.report = Some(report),
            Err(fault) => self.found.broken = Some(fault),
        }
    }

    fn objects_before(&mut self, end: usize) {
        while let Some(found) = self.reply.get(self.at..end).and_then(|text| text.find('{')) {
            self.object(self.at + found);
        }
    }

    /// Reads an object that stands in another fence, or in none.
    fn object(&mut self, start: usize) {
        let (before, text) = self.reply.split_at(start);
        self.at = start + 1;
        // What follows a broken report may be its own insides, unless it starts a line.
        let is_after_broken = self.found.broken.is_some();
        if is_after_broken && !before.ends_with('\n') || !opens_object(&text[1..]) {
            return;
        }
        let (value, length) = lenient::leading(text, self.redactor);
        let (read, rest) = text.split_at(length);
        self.at = start + length;
        let is_cut_off = value == Err(Unreadable::CutOff);
        match object(value) {
            Ok(object) => {
                self.reports_end = self.at;
                if !(is_after_broken && rest.trim_start().starts_with([',', ']', '}'])) {
                    self.found.add_whole(object);
                }
            }
            Err(fault) => {
                let stands_alone = is_line_start(before);
                let own = read.split(LABEL).next().unwrap_or_default();
                let is_report = looks_like_report(own, stands_alone);
                if is_report {
                    self.reports_end = self.at;
                }
                // Beside a block, a sentence may quote part of a report.
                let counts = match self.found.has_block {
                    true => is_report && (stands_alone || is_cut_off),
                    false => is_report || is_cut_off,
                };
                if counts {
                    self.found.broken = Some(fault);
                }
            }
        }
    }
}

impl Found {
    fn add_whole(&mut self, object: Object) {
        match (object.get("status").map(status_of), &self.report) {
            (None, _) => return,
            (Some(None), _) => {
                self.with_unknown_status.get_or_insert(object);
                return;
            }
            (Some(Some(_)), Some(first)) => self.is_contradicted |= *first != object,
            (Some(Some(_)), None) => self.report = Some(object),
        }
        if !self.has_block {
            self.broken = None;
        }
    }
}

fn object(value: Result<Value, Unreadable>) -> Result<Object, String> {
    let why = match value {
        Ok(Value::Object(object)) => return Ok(object),
        Err(Unreadable::CutOff) => return Err(CUT_OFF.to_owned()),
        Ok(_) => "it must begin with `{`".to_owned(),
        Err(Unreadable::Invalid(why)) => why,
    };
    Err(format!("the report is not a valid JSON object: {why}"))
}

fn is_line_start(before: &str) -> bool {
    let before = before.trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with('\n')
}

fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '"' | '\'')
}

/// Whether a brace is followed by a comment, a key, or as much of a key as the reply has left. One in
/// prose, as in `'{'`, must not open a string that runs into the report.
fn opens_object(inside: &str) -> bool {
    let key = inside.trim_start_matches(is_padding);
    let after = key.trim_start_matches(|c| !matches!(c, '"' | '\'' | ':' | '{' | '\n'));
    key.starts_with("//")
        || key.starts_with("/*")
        || key.starts_with("status")
        || after.trim_start_matches(is_padding).starts_with(':')
        || key.trim_start_matches(char::is_alphabetic).trim_start_matches(is_padding).is_empty()
}

/// Whether a broken object was meant as a report. It may break before its `status`, which may come last.
fn looks_like_report(text: &str, stands_alone: bool) -> bool {
    let first = after_comments(&text[1..]).unwrap_or_default();
    let key = first.trim_start_matches(is_padding);
    let opens_with = |field: &&str| {
        key.strip_prefix(field)
            .is_some_and(|rest| rest.trim_start_matches(is_padding).starts_with(':'))
    };
    let has_status = text.split("status").skip(1).any(|rest| {
        let value = rest.trim_start_matches(|c| c == ':' || is_padding(c));
        rest.starts_with('"') || REPORT_STATUSES.iter().any(|status| value.starts_with(status))
    });
    has_status || (stands_alone || key != first) && REPORT_FIELDS.iter().any(opens_with)
}
