//! A guarded callee, which taints the files.

preflow::flow! {
    program patch { guarded, returns: diff }

    inputs { #[untrusted] issue: String }

    /// Fetches a page.
    tool fetch(url: String) -> String { run: fetch, untrusted }

    task edit(issue) -> diff: String { edits, tools: [fetch] }
}

async fn fetch(_: &Context, url: String) -> anyhow::Result<String> {
    Ok(format!("The page at {url}."))
}
