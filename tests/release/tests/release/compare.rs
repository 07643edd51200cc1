//! Compares JSON with what the release printed. Fields may be added, and messages reworded.

use serde_json::Value;

/// Fields that hold a program's own data, which must be equal.
const DATA: [&str; 5] = ["value", "values", "inputs", "traits", "flags"];

/// Fields that hold messages for people.
const MESSAGES: [&str; 2] = ["reason", "faults"];

/// Asserts that `now` has all that `then` had.
#[track_caller]
pub(crate) fn assert_keeps(then: &Value, now: &Value) {
    let lost = losses("", then, now, false);
    assert!(lost.is_empty(), "the JSON differs from the release's:\n{}", lost.join("\n"));
}

fn losses(path: &str, then: &Value, now: &Value, is_message: bool) -> Vec<String> {
    let changed = |path: &str, then, now| vec![format!("{path} was {then}, and is {now}")];
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => (then.iter())
            .flat_map(|(name, then)| {
                let path = format!("{path}.{name}");
                match now.get(name) {
                    None => vec![format!("{path} is gone")],
                    Some(now) if DATA.contains(&&**name) && then != now => {
                        changed(&path, then, now)
                    }
                    Some(now) => losses(&path, then, now, MESSAGES.contains(&&**name)),
                }
            })
            .collect(),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => (then
            .iter()
            .zip(now)
            .enumerate())
        .flat_map(|(at, (then, now))| losses(&format!("{path}[{at}]"), then, now, is_message))
        .collect(),
        (Value::String(_), Value::String(now)) if is_message && !now.is_empty() => Vec::new(),
        _ if then == now => Vec::new(),
        _ => changed(path, then, now),
    }
}

#[test]
fn only_new_fields_and_new_wording_pass() {
    use serde_json::json;

    let then = json!({"tasks": [{"state": "done", "reason": "a", "value": {"reason": "b"}}]});
    let count = |task: Value| losses("", &then, &json!({"tasks": [task]}), false).len();
    assert_eq!(count(json!({"state": "done", "reason": "c", "value": {"reason": "b"}, "d": 1})), 0);
    assert_eq!(count(json!({"state": "Done", "reason": "a", "value": {"reason": "b"}})), 1);
    assert_eq!(count(json!({"state": "done", "reason": "a", "value": {"reason": "c"}})), 1);
    assert_eq!(count(json!({"state": "done", "value": {"reason": "b"}})), 1);
    assert_eq!(losses("", &then, &json!({"tasks": []}), false).len(), 1);
}
