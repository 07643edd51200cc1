//! Asks for a missing token, spells a region out, and warns of what would waste a paid run.
//!
//! It refuses nothing, since a self-hosted PostHog or a proxy may have a token or a host of any form.

use std::path::Path;
use std::process::{Command, Stdio};

use preflow_cli::extension::{Failure, NewRun, warn};

const US: &str = "https://us.i.posthog.com";
const EU: &str = "https://eu.i.posthog.com";

pub(super) fn look(run: &mut NewRun<'_>) -> Result<(), Failure> {
    check_folder(run.dir());
    if token(run).is_none() {
        run.ask_for("project_token", "The PostHog project's token (phc_…), or Enter for none:");
        if run.input("host").is_some_and(|host| host == US) {
            run.ask_for("host", "Its host: us, eu or an address, or Enter for us:");
        }
    }
    let given = run.input("host").unwrap_or_default();
    let host = match given.trim().to_ascii_lowercase().as_str() {
        "us" => US,
        "eu" => EU,
        _ => given.trim(),
    };
    run.set_input("host", host)?;

    if !is_address(host) {
        warn(&format!("the host `{host}` is not `us`, `eu` or an address such as {EU}"));
    }
    match token(run) {
        None => warn(&format!(
            "with no project_token, the app is left with a blank to fill in, and the host {host}"
        )),
        // It may be some other service's secret, so it is not shown.
        Some(token) if !is_token(&token) => {
            warn(
                "the project_token does not look like one, which is `phc_` and letters and digits",
            );
        }
        Some(_) => {}
    }
    Ok(())
}

fn token(run: &NewRun<'_>) -> Option<String> {
    run.input("project_token").filter(|token| !token.trim().is_empty())
}

fn is_token(text: &str) -> bool {
    let is_body = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    text.trim().strip_prefix("phc_").is_some_and(|it| !it.is_empty() && it.chars().all(is_body))
}

fn is_address(text: &str) -> bool {
    let uri = text.parse::<hyper::Uri>();
    uri.is_ok_and(|uri| matches!(uri.scheme_str(), Some("http" | "https")))
}

fn check_folder(dir: &Path) {
    let mut names = dir.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let shown = dir.display();
    if names.all(|name| name.as_encoded_bytes().starts_with(b".")) {
        return warn(&format!("the folder {shown} is empty; name your app's with --dir"));
    }
    match has_changes(dir) {
        Some(false) => {}
        Some(true) => warn(&format!(
            "the folder {shown} has uncommitted changes, which will be mixed with this run's"
        )),
        None => warn(&format!(
            "git does not track the folder {shown}, so this run's edits will be hard to review or undo"
        )),
    }
}

/// `None` if git cannot say.
fn has_changes(dir: &Path) -> Option<bool> {
    let mut git = Command::new("git");
    git.arg("-C").arg(dir).args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    let status =
        git.args(["status", "--porcelain", "--", "."]).stdin(Stdio::null()).output().ok()?;
    status.status.success().then_some(!status.stdout.is_empty())
}
