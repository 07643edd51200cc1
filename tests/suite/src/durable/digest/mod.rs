//! An editor for each item, a check, an approval and a secret.

use anyhow::{Result, ensure};

preflow::flow! {
    /// Writes a section for each topic, and publishes them.
    program digest;

    inputs { topics: Vec<String> = ["tides", "moss"], source: String = "", token: Option<Secret> }

    task collect -> corpus: String { run: collect }
    for topic in topics {
        task write(topic, corpus) -> section: String { edits }
    }
    task check(section) -> words: u32 { run: check }
    task publish(section, words) -> page: String { confirm: "Publish {{words}} words?", run: publish }
}

async fn collect(cx: &Context) -> Result<String> {
    Ok(cx.inputs().source.clone())
}

async fn check(_: &Context, sections: &[String]) -> Result<u32> {
    Ok(sections.iter().flat_map(|section| section.split_whitespace()).count().try_into()?)
}

/// It is as careless with its secret as a task can be.
async fn publish(cx: &Context, sections: &[String], _: &u32) -> Result<String> {
    let Some(token) = &cx.inputs().token else { return Ok(sections.join("\n")) };
    ensure!(cx.attempt() > 1, "the server refused {}", token.expose());
    Ok(format!("sent with {}", token.expose()))
}
