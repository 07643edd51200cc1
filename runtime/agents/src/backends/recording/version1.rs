//! Finds what the user wrote in a recording of version 1, which has the whole text of each request.
//!
//! **Frozen.** The wording here is that of release 0.1.0. A value is looked for under its name and in its
//! fence, since a short one such as `false` is somewhere in any request.

use preflow_engine::agent::{Request, fenced};
use serde_json::Value;

use super::pins::{first_difference, steady};

/// The first thing that the request has, and the recorded text lacks.
pub(super) fn difference(recorded: &str, request: &Request, with_answers: bool) -> Option<String> {
    // The release compared lines, however they ended.
    let unix = |text: &str| text.replace("\r\n", "\n");
    let (recorded, now) = (unix(recorded), |text: &str| unix(&steady(request, text)));
    let Some(authored) = &request.authored else {
        return first_difference(&recorded, &now(&request.text()));
    };
    let prompt = now(&authored.prompt());
    let head = Vec::from_iter(recorded.lines().take(prompt.lines().count())).join("\n") + "\n";
    if let Some(difference) = first_difference(&head, &prompt) {
        return Some(format!("in the prompt, {difference}"));
    }

    let reads = authored.reads.iter().map(|(name, value)| {
        let round = if name.starts_with("prev.") { ", from the round before," } else { "" };
        let text = match value.as_ref().map(|value| value.json()) {
            None => " absent.\n".to_owned(),
            Some(Value::String(text)) => format!(":\n\n{}", fenced("text", text)),
            Some(json) => format!(":\n\n{}", fenced("json", &format!("{json:#}"))),
        };
        (format!("`{name}`"), format!("`{name}`{round} is{text}"))
    });
    let inputs = authored.inputs.iter().map(|(name, value)| {
        let text = match value.json() {
            Value::String(text) => fenced("text", &format!("{text}\n")),
            json => fenced("json", &json.to_string()),
        };
        (format!("`{name}`"), format!("`{name}`:\n{}", text.trim_end()))
    });
    let framed =
        authored.framed.iter().map(|text| ("what its frames print".to_owned(), text.clone()));
    let answers = authored.answers.iter().filter(|_| with_answers).map(|answer| {
        ("an answer".to_owned(), format!("The answer:\n\n{}", fenced("text", answer)))
    });
    let mut parts = reads.chain(inputs).chain(framed).chain(answers);
    let (what, _) = parts.find(|(_, text)| !recorded.contains(&now(text)))?;
    Some(format!("{what} is not as it was"))
}

/// Whether the attempt before this request failed because each of its replies was refused.
pub(super) fn follows_refusals(recorded: &str) -> bool {
    let cause = recorded.rsplit_once("\n## Why the last attempt failed\n\n");
    let first_line = cause.and_then(|(_, fence)| fence.lines().nth(1));
    first_line.is_some_and(|line| line.starts_with("its reply was refused 3 times: "))
}
