//! Matches the pattern in a tool's brackets against a command, a path or a URL.
//!
//! Only `*` and `**` are special. Every build has this module, and globset and url would add 34 crates to
//! the smallest, so it uses neither.

use super::Capability;

pub(super) fn matches(capability: Capability, pattern: &str, subject: &str) -> bool {
    match capability {
        Capability::Run => command_matches(pattern, subject),
        Capability::Fetch => match pattern.strip_prefix("domain:") {
            Some(domain) => {
                wildcard(&domain.to_ascii_lowercase(), &host(subject).to_ascii_lowercase())
            }
            None => wildcard(pattern, subject),
        },
        _ => path_matches(pattern, subject),
    }
}

/// Whether `ours` matches all that `theirs` does. In doubt it says no.
pub(super) fn includes(capability: Option<Capability>, ours: &str, theirs: &str) -> bool {
    ours == theirs
        || match capability {
            Some(Capability::Run) => {
                match theirs.strip_suffix(":*").or_else(|| theirs.strip_suffix(" *")) {
                    Some(prefix) => {
                        command_matches(ours, prefix)
                            && command_matches(ours, &format!("{prefix} *"))
                    }
                    None => command_matches(ours, theirs),
                }
            }
            Some(Capability::Fetch) | None => false,
            Some(_) => {
                let (ours, theirs) =
                    (ours.trim_start_matches("./"), theirs.trim_start_matches("./"));
                let is_under = |folder: &str| folder.ends_with('/') && theirs.starts_with(folder);
                ours.strip_suffix("**").is_some_and(is_under) && !theirs.contains("..")
            }
        }
}

/// The commands of a command line, each with its white space trimmed. One that is not plain is also taken
/// apart at brackets and backticks, so that a disallowed command is found inside them.
pub(super) fn commands(line: &str, is_plain: bool) -> Vec<&str> {
    let ends_command = |c| {
        matches!(c, ';' | '&' | '|' | '\n' | '\r') || (!is_plain && matches!(c, '(' | ')' | '`'))
    };
    let commands: Vec<&str> =
        line.split(ends_command).map(str::trim).filter(|command| !command.is_empty()).collect();
    if commands.is_empty() { vec![line] } else { commands }
}

/// `path` with its `.` and `..` worked out, so that `src/../.env` does not pass as a file under `src`.
pub(super) fn normal_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// `git:*` and `git *` match `git` with any arguments, and not `gitk`.
fn command_matches(pattern: &str, command: &str) -> bool {
    let command = command.split_whitespace().collect::<Vec<_>>().join(" ");
    match pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *")) {
        Some(prefix) => wildcard(prefix, &command) || wildcard(&format!("{prefix} *"), &command),
        None => wildcard(pattern, &command),
    }
}

/// As in .gitignore: a pattern with no `/` matches at any depth, and a folder matches all that is in it.
fn path_matches(pattern: &str, path: &str) -> bool {
    let anywhere = (!pattern.trim_end_matches('/').contains('/')).then_some("**");
    let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
    let parts: Vec<&str> = anywhere.into_iter().chain(parts).chain(["**"]).collect();
    let path: Vec<&str> = path.split('/').collect();
    glob(&parts, &path, |part| *part == "**", |part, name| wildcard(part, name))
}

fn host(url: &str) -> &str {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let authority = rest.split(['/', '\\', '?', '#']).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    host.split(':').next().unwrap_or(host).trim_end_matches('.')
}

/// Whether `text` matches `pattern`, in which `*` stands for any run of characters.
pub(super) fn wildcard(pattern: &str, text: &str) -> bool {
    glob(pattern.as_bytes(), text.as_bytes(), |byte| *byte == b'*', |ours, theirs| ours == theirs)
}

/// Only the latest star is ever retried, so no pattern takes exponential time.
fn glob<T>(
    pattern: &[T],
    subject: &[T],
    is_star: impl Fn(&T) -> bool,
    same: impl Fn(&T, &T) -> bool,
) -> bool {
    let (mut p, mut s, mut retry) = (0, 0, None);
    while s < subject.len() {
        match (pattern.get(p), retry) {
            (Some(item), _) if is_star(item) => (p, retry) = (p + 1, Some((p + 1, s))),
            (Some(item), _) if same(item, &subject[s]) => (p, s) = (p + 1, s + 1),
            (_, Some((after, from))) => (p, s, retry) = (after, from + 1, Some((after, from + 1))),
            (_, None) => return false,
        }
    }
    pattern[p..].iter().all(is_star)
}
