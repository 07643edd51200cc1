//! Makes out what a tag that is still being typed needs next.

use crate::template::{Purpose, Wanted};

/// An unfinished tag.
pub(super) struct Typed {
    /// Where its `{{` is.
    pub(super) tag: usize,
    /// Where its last, unfinished word starts.
    pub(super) word: usize,
    pub(super) need: Need,
    /// It is an `else if`, so the test before it has failed.
    pub(super) is_else: bool,
}

pub(super) enum Need {
    /// The tag's first word, which may also be `else`.
    Start(Wanted),
    Names(Wanted),
    /// The keyword after `#`.
    Block,
    /// The word after `else`.
    ElseIf,
    /// The keyword after `/`.
    End,
}

impl Typed {
    pub(super) fn at_end_of(text: &str) -> Option<Self> {
        let tag = text.rfind("{{")?;
        let (before, inside) = (&text[..tag], text[tag + 2..].trim_start_matches(' '));
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        if is_escaped || inside.contains(['}', '\n']) {
            return None;
        }
        if let Some(name) = inside.strip_prefix('>') {
            let word = text.len() - name.trim_start().len();
            return Some(Self { tag, word, need: Need::Names(Wanted::Partial), is_else: false });
        }
        let done = inside.trim_end_matches(|c: char| c.is_alphanumeric() || "_-@".contains(c));
        Some(Self {
            tag,
            word: text.len() - (inside.len() - done.len()),
            need: need(done)?,
            is_else: done.starts_with("else "),
        })
    }
}

/// `done` is the inside of the tag, up to the word that is being typed.
fn need(done: &str) -> Option<Need> {
    let after = |text, word| str::strip_prefix(str::trim_start(text), word)?.strip_prefix(' ');
    let (purpose, rest) = match (done.trim_end(), done.strip_prefix('#')) {
        ("", _) => return Some(Need::Start(Wanted::Value(Purpose::Print, Vec::new()))),
        ("#", _) => return Some(Need::Block),
        ("/", _) => return Some(Need::End),
        ("else", _) => return Some(Need::ElseIf),
        (_, Some(block)) => match after(block, "each") {
            Some(rest) => (Purpose::Loop, rest),
            None => (Purpose::Test, after(block, "if").or_else(|| after(block, "unless"))?),
        },
        _ => match after(done, "else") {
            Some(rest) => (Purpose::Test, after(rest, "if")?),
            None => (Purpose::Print, done),
        },
    };
    let compared = rest.split_once("==").or_else(|| rest.split_once("!="));
    Some(Need::Names(match compared.filter(|_| purpose == Purpose::Test) {
        Some((subject, given)) => {
            let mut given = Vec::from_iter(given.split('|').map(|it| it.trim().replace('"', "")));
            given.pop().filter(String::is_empty)?;
            Wanted::Variant(segments(subject), given)
        }
        None if rest.trim().is_empty() => Wanted::Value(purpose, Vec::new()),
        None => Wanted::Value(purpose, segments(rest.strip_suffix('.')?)),
    }))
}

fn segments(path: &str) -> Vec<String> {
    path.trim().split('.').map(|segment| segment.trim_matches(['[', ']']).to_owned()).collect()
}
