//! Finds the report in a reply, in time linear in the reply's length.

use serde::de::{self, Deserialize, MapAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::REPORT_STATUSES;
use crate::types::wording::shorten;

type Object = Map<String, Value>;

const LABEL: &str = "flow-report";
const CUT_OFF: &str = "the report is cut off before its JSON ends";

/// The last fenced `flow-report` block, or failing that the last JSON object with a `status`.
///
/// If the last one is broken, that is the answer: an earlier one was a draft or an example.
pub(super) fn report(reply: &str) -> Result<Object, String> {
    let last_line = reply.trim_end().rsplit('\n').next().unwrap_or_default().trim_start();
    let label = last_line.trim_start_matches(['`', '~']);
    if !label.is_empty() && label.len() + 3 <= last_line.len() && LABEL.starts_with(label) {
        return Err(CUT_OFF.to_owned());
    }
    fenced(reply).or_else(|| bare(reply)).unwrap_or_else(|| {
        Err("the reply has no report; end it with a fenced `flow-report` block".to_owned())
    })
}

fn fenced(reply: &str) -> Option<Result<Object, String>> {
    let is_fence = |text: &str| text.starts_with("```") || text.starts_with("~~~");
    let (mut last, mut at) = (None, 0);
    while let Some(found) = reply[at..].find(LABEL) {
        let before = reply[..at + found].trim_end_matches(' ');
        at += found + LABEL.len();
        let body = reply[at..].trim_start();
        let opens_line = || {
            let outside = before.trim_end_matches(['`', '~']).trim_end_matches([' ', '\t']);
            outside.is_empty() || outside.ends_with('\n')
        };
        if !(before.ends_with("```") || before.ends_with("~~~")) {
            continue;
        }
        if !body.starts_with('{') && !opens_line() {
            continue;
        }
        let (object, length) = object(body);
        // Stepping over the JSON passes by any fence that its strings hold.
        at = reply.len() - body.len() + length;
        let rest = reply[at..].trim_start();
        last = Some(match object {
            Ok(_) if !rest.is_empty() && !is_fence(rest) => {
                Err("the report block goes on after its JSON object; it must hold just one"
                    .to_owned())
            }
            object => object,
        });
    }
    last
}

fn bare(reply: &str) -> Option<Result<Object, String>> {
    let (mut last, mut at) = (None, 0);
    while let Some(found) = reply[at..].find('{') {
        let start = at + found;
        at = start + 1;
        // What follows a broken report may be its own insides, unless it starts a line.
        let inside = matches!(last, Some(Err(_))) && !reply[..start].ends_with('\n');
        let is_loose = has_loose_status(&reply[at..]);
        if inside || !(is_loose || reply[at..].trim_start().starts_with('"')) {
            continue;
        }
        let (object, length) = object(&reply[start..]);
        at = at.max(start + length);
        let is_report = match &object {
            Ok(object) => object.get("status").is_some_and(|status| {
                last.is_none() || REPORT_STATUSES.iter().any(|known| status == known)
            }),
            Err(_) => is_loose || reply[start..at].contains("\"status\"") || at == reply.len(),
        };
        if is_report {
            last = Some(object);
        }
    }
    last
}

/// Whether an object opens as a report would in JavaScript or Python: `status: "failed"`, `'status': 'done'`.
fn has_loose_status(inside: &str) -> bool {
    let padding = |c: char| c.is_whitespace() || matches!(c, '\'' | '"' | ':');
    let value = inside.trim_start_matches(padding).strip_prefix("status");
    let value = value.unwrap_or_default().trim_start_matches(padding);
    REPORT_STATUSES.iter().any(|status| value.starts_with(status))
}

/// Reads the JSON object that a text starts with, and says how far it got.
fn object(text: &str) -> (Result<Object, String>, usize) {
    let mut objects = Deserializer::from_str(text).into_iter::<Distinct>();
    match objects.next() {
        Some(Ok(Distinct(object))) => (Ok(object), objects.byte_offset()),
        Some(Err(error)) if !error.is_eof() => {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let reached = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let fault = format!("the report is not a valid JSON object: {error}");
            (Err(fault), text.floor_char_boundary(reached))
        }
        Some(Err(_)) | None => (Err(CUT_OFF.to_owned()), text.len()),
    }
}

/// An object that gives no field twice, since it would be a guess which was meant.
struct Distinct(Object);

impl<'de> Deserialize<'de> for Distinct {
    fn deserialize<D: de::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Map::new()))
    }
}

impl<'de> Visitor<'de> for Distinct {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = fields.next_entry::<String, Value>()? {
            if self.0.contains_key(&name) {
                return Err(de::Error::custom(format!("`{}` is given twice", shorten(&name, 80))));
            }
            self.0.insert(name, value);
        }
        Ok(self)
    }
}
