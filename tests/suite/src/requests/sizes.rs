//! The sizes of requests, in bytes. They are exact, so the tests hold them to their targets.

use preflow::agent::Request;
use serde_json::json;

use super::{dossier, triage};

/// A text of this many bytes.
pub fn prose(bytes: usize) -> String {
    (0..)
        .flat_map(|number| format!("word{number} ").into_bytes())
        .take(bytes)
        .map(char::from)
        .collect()
}

/// A list of so many small structs.
pub fn findings(count: u32) -> Vec<dossier::Finding> {
    (0..count).map(|score| dossier::Finding { name: format!("finding {score}"), score }).collect()
}

/// How many bytes two texts begin with alike.
pub fn common_prefix(first: &str, second: &str) -> usize {
    first.bytes().zip(second.bytes()).take_while(|(a, b)| a == b).count()
}

async fn request(inputs: dossier::Inputs, task: &str) -> Request {
    let dry = dossier::PROGRAM.run(inputs).dry_run().await.expect("the inputs are whole");
    let found = dry.tasks.into_iter().find(|it| it.task.to_string() == task);
    found.and_then(|it| it.request).expect("it is an agent task")
}

/// The request for a task of one line that owns a small struct.
pub async fn one_line() -> usize {
    let inputs = triage::Inputs::new("Saving twice empties the file.");
    let dry = triage::PROGRAM.run(inputs).dry_run().await.expect("the inputs are whole");
    dry.tasks.iter().filter_map(|it| it.request.as_ref()).map(|it| it.text().len()).sum()
}

/// For each way to use a long value: what it adds to the request, and its own size.
pub async fn long_values() -> Vec<(&'static str, usize, usize)> {
    let book = || dossier::Inputs { book: prose(101_000), ..Default::default() };
    let list = || dossier::Inputs { findings: findings(3_000), ..Default::default() };
    let list_size = json!(list().findings).to_string().len();
    let mut figures = Vec::new();
    for (what, task, inputs, size) in [
        ("a text that is read and printed", "digest", book(), 101_000),
        ("a text that is read", "file", book(), 101_000),
        ("a list that is read, and printed field by field", "rank", list(), list_size),
        ("a list that is read", "file", list(), list_size),
    ] {
        let without = request(dossier::Inputs::default(), task).await.text().len();
        figures.push((what, request(inputs, task).await.text().len() - without, size));
    }
    figures
}

/// For two items with 10 KB in common: what the first request has after their common prefix, and its size.
pub async fn items() -> Vec<(&'static str, String, usize)> {
    let topics = || vec!["ants".to_owned(), "bees".to_owned()];
    let inputs = || dossier::Inputs { book: prose(10_000), topics: topics(), ..Default::default() };
    let mut figures = Vec::new();
    for (what, task) in [("only reads the item", "quiet"), ("prints the item", "loud")] {
        let first = request(inputs(), &format!("{task}[0]")).await.text();
        let second = request(inputs(), &format!("{task}[1]")).await.text();
        figures.push((what, first[common_prefix(&first, &second)..].to_owned(), first.len()));
    }
    figures
}
