//! `preflow posthog-listener`: the tasks' listener, for a person or an agent that cannot call Rust tools.

use std::io::{self, Write};
use std::path::Path;

use preflow_cli::extension::{Exit, Extension, Failure};
use preflow_programs::posthog::listener::{Listener, QUERY_PATH, Queries, Query};

pub(super) fn command() -> Extension {
    Extension {
        command: clap::Command::new("posthog-listener")
            .about("Stand in for PostHog on 127.0.0.1, until interrupted"),
        run: |_, _| {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let served = runtime.and_then(|runtime| runtime.block_on(serve()));
            served.map_err(|why| Failure::failed(format!("cannot listen on 127.0.0.1: {why}")))
        },
    }
}

async fn serve() -> io::Result<Exit> {
    let (listener, server) = Listener::bind(Path::new("."), Queries::OverHttp)?;
    io::stdout().write_all(usage(&listener.host()).as_bytes())?;
    server.await;
    Ok(Exit::Done)
}

/// The fields are those of the tool, in the same words.
fn usage(host: &str) -> String {
    let schema = schemars::schema_for!(Query).to_value();
    let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
        let [kind, about] = [&field["type"][0], &field["description"]].map(|it| it.as_str());
        format!("  {name} ({}): {}\n", kind.unwrap_or_default(), about.unwrap_or_default())
    });
    format!(
        "Host: {host}\nTo see what has arrived:\n  curl -s {host}{QUERY_PATH} -d '{{\"find\": [\"a name\"]}}'\n{}\n{}",
        schema["description"].as_str().unwrap_or_default(),
        String::from_iter(fields),
    )
}
