//! Phrases that many messages share.

use std::fmt::Display;

use preflow_prompt::nearest;

/// How many names a message lists before it counts the rest.
const MAX_LISTED: usize = 12;

/// "`a`, `b` and `c`".
pub fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let first = Vec::from_iter(names.by_ref().take(MAX_LISTED));
    list_of(first.len() + names.count(), first)
}

/// The same for `count` names, of which it takes only those that it shows.
pub(crate) fn list_of(count: usize, names: impl IntoIterator<Item = impl Display>) -> String {
    let mut shown: Vec<_> =
        names.into_iter().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    let last = match count - shown.len() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// "unknown flag `x`", with the nearest name or else the names that exist.
pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let help = match (nearest(name, known.iter().copied()), &known[..]) {
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        (None, []) => "there are none".to_owned(),
        (None, [only]) => format!("the only one is `{only}`"),
        (None, _) => format!("there are {}", list(&known)),
    };
    format!("unknown {what} `{}`; {help}", shorten(name, 80))
}

/// The same for a task, whose name may have been given without those of the calls that it is in.
pub fn unknown_task(path: &str, known: &[impl AsRef<str>]) -> String {
    let (known, inside) = (known.iter().map(AsRef::as_ref), format!("/{}", path.replace('_', "-")));
    match known.clone().find(|known| known.ends_with(&inside)) {
        Some(meant) => format!("unknown task `{path}`; did you mean `{meant}`?"),
        None => unknown("task", path, known),
    }
}

/// The start of a text, with `…` where it was cut.
pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The text with an escape for each character that a screen would not show, or would obey.
pub fn visible(text: &str) -> String {
    let is_hidden = |c: char| match c {
        '\n' | '\t' => false,
        _ if c.is_ascii() => c.is_control(),
        // After a letter, a combining mark counts as printable.
        _ => preflow_prompt::is_invisible(c) || format!("a{c}").escape_debug().count() > 2,
    };
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_hidden(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
    }
    shown
}
