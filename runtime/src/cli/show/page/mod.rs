//! A run as one page that loads nothing else. The run goes in as JSON, and the script puts each text
//! on the page as text.

use std::collections::HashMap;
use std::io::Write;
use std::path::Path;

use serde::Serialize;

use super::account::{Account, Overview, Task};
use super::overview::tally;
use crate::cli::Failure;
use crate::cli::progress::duration;
use crate::graph::{self, Drawing};
use crate::platform::files::private_file;
use crate::store::Chunks;

const SCRIPTS: [&str; 5] = [
    include_str!("elements.js"),
    include_str!("details.js"),
    include_str!("crowds.js"),
    include_str!("timeline.js"),
    include_str!("page.js"),
];

/// Large requests stay in their chunks, so the page is about as large as the run is in the store.
#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    overview: &'a Overview,
    tasks: &'a [Task],
    forgotten: &'a [Task],
    chunks: &'a Chunks,
}

/// Writes the page for its owner alone to read, like the store whose contents it holds.
pub(super) fn write(account: &Account, file: &Path) -> Result<(), Failure> {
    let write = || private_file().truncate(true).open(file)?.write_all(html(account)?.as_bytes());
    write().map_err(|why| Failure::failed(format!("cannot write {}: {why}", file.display())))
}

fn html(account: &Account) -> serde_json::Result<String> {
    let Account { overview, tasks, forgotten, chunks, .. } = account;
    let data = serde_json::to_string(&Data { overview, tasks, forgotten, chunks })?;
    Ok(format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        graph = graph::svg(&drawing(account)),
        // With no `<` in it, the JSON can neither close its element nor open a comment.
        data = data.replace('<', "\\u003c"),
        script = SCRIPTS.concat(),
    ))
}

fn drawing(account: &Account) -> Drawing {
    let mut namesakes: HashMap<&str, Vec<&Task>> = HashMap::new();
    for task in &account.tasks {
        namesakes.entry(task.summary.task.name()).or_default().push(task);
    }
    let mut drawing = Drawing::of_outline(&account.outline);
    for node in drawing.nodes.iter_mut().filter(|node| !node.is_block()) {
        let Some(tasks) = namesakes.get(&*node.name) else { continue };
        let (state, counts) = tally(tasks);
        node.note = match tasks[..] {
            [task] if task.summary.attempts == 0 => state.to_string(),
            [task] => format!("{state}, {}", duration(task.seconds)),
            _ => counts,
        };
        node.state = Some(state);
        node.link = Some(format!("#task={}", node.name));
    }
    drawing
}
