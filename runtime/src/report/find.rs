//! Finds the report in a reply, in time linear in the reply's length.

use serde_json::{Deserializer, Map, Value};

use super::STATUSES;

type Object = Map<String, Value>;

/// The last fenced `flow-report` block, or failing that the last JSON object with a `status`.
///
/// If the last one is broken, that is the answer: an earlier one was a draft or an example.
pub(super) fn report(reply: &str) -> Result<Object, String> {
    fenced(reply).or_else(|| bare(reply)).unwrap_or_else(|| {
        Err("the reply has no report; end it with a fenced `flow-report` block".to_owned())
    })
}

fn fenced(reply: &str) -> Option<Result<Object, String>> {
    const LABEL: &str = "flow-report";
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
        if inside || !reply[at..].trim_start().starts_with('"') {
            continue;
        }
        let (object, length) = object(&reply[start..]);
        at = at.max(start + length);
        let is_report = match &object {
            Ok(object) => object.get("status").is_some_and(|status| {
                last.is_none() || STATUSES.iter().any(|known| status == known)
            }),
            Err(_) => reply[start..at].contains("\"status\"") || at == reply.len(),
        };
        if is_report {
            last = Some(object);
        }
    }
    last
}

/// Reads the JSON object that a text starts with, and says how far it got.
fn object(text: &str) -> (Result<Object, String>, usize) {
    let cut_off = || Err("the report is cut off before its JSON ends".to_owned());
    let mut objects = Deserializer::from_str(text).into_iter::<Object>();
    match objects.next() {
        Some(Ok(object)) => (Ok(object), objects.byte_offset()),
        Some(Err(error)) if !error.is_eof() => {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let reached = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let fault = format!("the report is not a valid JSON object: {error}");
            (Err(fault), text.floor_char_boundary(reached))
        }
        Some(Err(_)) | None => (cut_off(), text.len()),
    }
}
