//! Tells an agent what has arrived, in few enough words that it reads them all.

use anyhow::{Context as _, ensure};
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

use super::items::ENVELOPES;
use super::log::{Item, Log, Tally, cut};

/// A tool's result is cut at 48 KiB.
const MAX_BYTES: usize = 40 << 10;
const MAX_LINE_BYTES: usize = 700;
const MAX_SOUGHT: usize = 50;
const MAX_PLACES: usize = 5;
const CONTEXT_BYTES: usize = 40;

/// Of the properties that SDKs add, those that say what happened and to whom.
const TELLING: [&str; 9] = [
    "$anon_distinct_id",
    "$current_url",
    "$el_text",
    "$feature_flag",
    "$feature_flag_response",
    "$screen_name",
    "$set",
    "$set_once",
    "$ai_model",
];

/// The faults and the search come first, and then as many of the latest items as fit.
pub(super) fn overview(log: &Log, sought: &[String]) -> anyhow::Result<String> {
    ensure!(sought.len() <= MAX_SOUGHT, "`find` takes at most {MAX_SOUGHT} texts");
    ensure!(sought.iter().all(|text| !text.trim().is_empty()), "a text in `find` is blank");
    if log.requests.0.is_empty() {
        return Ok("No request has arrived.\n".to_owned());
    }
    let listed = (1..).zip(&log.items).filter(|(_, item)| !ENVELOPES.contains(&&*item.name));
    let listed = Vec::from_iter(listed);
    let mut names = Tally::default();
    listed.iter().for_each(|(_, item)| names.add(&item.name));

    let mut text = format!("Requests: {}\nItems: {}\n", counts(&log.requests), counts(&names));
    text.extend(log.faults.0.iter().map(|(fault, count)| format!("Fault: {fault} ×{count}\n")));
    if log.dropped > 0 {
        let dropped = log.dropped;
        text += &format!("Fault: {dropped} items found no room, and are not searched; `clear`\n");
    }
    text += &search(log, sought);

    let mut room = MAX_BYTES.saturating_sub(text.len());
    let lines = listed.iter().rev().map(|&(number, item)| line(number, item));
    let lines = Vec::from_iter(lines.map_while(|line| {
        room = room.checked_sub(line.len())?;
        Some(line)
    }));
    if lines.len() < listed.len() {
        text += &format!("The first {} items are not listed.\n", listed.len() - lines.len());
    }
    text.extend(lines.into_iter().rev());
    Ok(text)
}

pub(super) fn item(log: &Log, number: usize) -> anyhow::Result<String> {
    let item = number.checked_sub(1).and_then(|index| log.items.get(index));
    let item =
        item.with_context(|| format!("no item is #{number}; {} arrived", log.items.len()))?;
    Ok(format!("#{number} {} {}\n", item.name, cut(&item.json().to_string(), MAX_BYTES)))
}

fn counts(tally: &Tally) -> String {
    let counts = Vec::from_iter(tally.0.iter().map(|(text, count)| format!("{text} ×{count}")));
    if counts.is_empty() { "none".to_owned() } else { counts.join(", ") }
}

fn line(number: usize, item: &Item) -> String {
    let json = item.json();
    let gist = match json["properties"].as_object() {
        Some(properties) => gist_of_event(&json, properties),
        None if item.name == "flags" => format!("asked for {}", json["distinct_id"]),
        None => without_numbers_of_otlp(json).to_string(),
    };
    format!("#{number} {} {}\n", item.name, cut(&gist, MAX_LINE_BYTES))
}

/// Whose it is, the app's own properties, and a few of the SDK's.
fn gist_of_event(event: &Value, properties: &Map<String, Value>) -> String {
    let is_telling = |key: &str| {
        TELLING.contains(&key) || !(key.starts_with('$') || ["token", "distinct_id"].contains(&key))
    };
    let telling = properties.iter().filter(|(key, value)| is_telling(key) && !value.is_null());
    let telling = Value::from_iter(telling.map(|(key, value)| (key.as_str(), value.clone())));
    let who = event.get("distinct_id").unwrap_or(&event["properties"]["distinct_id"]);
    let exceptions = event["properties"]["$exception_list"].as_array().into_iter().flatten();
    let exceptions = String::from_iter(exceptions.map(|exception| {
        let mut frames = exception["stacktrace"]["frames"].as_array().into_iter().flatten();
        let own = frames.rfind(|frame| frame["in_app"] == true);
        let place = own.map(|frame| json!([frame["filename"], frame["lineno"]]));
        format!("{} {} at {} ", exception["type"], exception["value"], place.unwrap_or_default())
    }));
    format!("by {who} {exceptions}{telling}")
}

fn without_numbers_of_otlp(json: Value) -> Value {
    let is_kept = |key: &str| {
        !key.ends_with("UnixNano") && !["bucketCounts", "explicitBounds"].contains(&key)
    };
    match json {
        Value::Array(items) => items.into_iter().map(without_numbers_of_otlp).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(key, _)| is_kept(key));
            kept.map(|(key, it)| (key, without_numbers_of_otlp(it))).collect()
        }
        scalar => scalar,
    }
}

fn search(log: &Log, sought: &[String]) -> String {
    let wanted = Vec::from_iter(sought.iter().map(|text| comparable(text)));
    let mut found = vec![(0, String::new()); sought.len()];
    for (number, item) in (1..).zip(&log.items).filter(|_| !sought.is_empty()) {
        each_text("", &item.json(), &mut |key, text| {
            let text = comparable(text);
            for (wanted, (count, places)) in wanted.iter().zip(&mut found) {
                let Some(at) = text.find(wanted) else { continue };
                *count += 1;
                if *count <= MAX_PLACES {
                    let start = text.floor_char_boundary(at.saturating_sub(CONTEXT_BYTES));
                    let (key, text) = (cut(key, 60), cut(&text[start..], 3 * CONTEXT_BYTES));
                    *places += &format!("  #{number} {}, in {key}: {text}\n", item.name);
                }
            }
        });
    }
    let result = |(text, (count, places)): (&String, (usize, String))| match count {
        0 => format!("Not found: {}\n", cut(text, 100)),
        _ => format!("FOUND ×{count}: {}\n{places}", cut(text, 100)),
    };
    sought.iter().zip(found).map(result).collect()
}

/// So that `Ann Lee` is found in `?name=ann+lee`, and `a@b.c` in `a%40b.c`.
fn comparable(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().replace('+', " ").to_lowercase()
}

/// Visits each key, text and number, with the key that it is under.
fn each_text(key: &str, json: &Value, visit: &mut impl FnMut(&str, &str)) {
    match json {
        Value::String(text) => visit(key, text),
        Value::Number(number) => visit(key, &number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| each_text(key, item, visit)),
        Value::Object(fields) => fields.iter().for_each(|(key, field)| {
            visit("a key", key);
            each_text(key, field, visit);
        }),
        Value::Null | Value::Bool(_) => {}
    }
}
