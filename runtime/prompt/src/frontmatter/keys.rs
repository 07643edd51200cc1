//! The keys that have a meaning, and what counts as a misspelling of one.

use crate::nearest::is_typo;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Key<'a> {
    Label,
    Description,
    Model,
    Effort,
    ModelOf(&'a str),
    EffortOf(&'a str),
    Tools,
    DisallowedTools,
    Report,
    Literal,
    Waive,
    Type,
    DependsOn,
    Seed,
    Sink,
    Optional,
    RunnerSeeded,
}

const SPELLINGS: &[(&str, Key<'static>)] = &[
    ("label", Key::Label),
    ("description", Key::Description),
    ("model", Key::Model),
    ("effort", Key::Effort),
    ("tools", Key::Tools),
    ("allowedTools", Key::Tools),
    ("allowed-tools", Key::Tools),
    ("allowed_tools", Key::Tools),
    ("disallowedTools", Key::DisallowedTools),
    ("disallowed-tools", Key::DisallowedTools),
    ("disallowed_tools", Key::DisallowedTools),
    ("report", Key::Report),
    ("literal", Key::Literal),
    ("waive", Key::Waive),
    ("type", Key::Type),
    ("dependsOn", Key::DependsOn),
    ("seed", Key::Seed),
    ("sink", Key::Sink),
    ("optional", Key::Optional),
    ("runnerSeeded", Key::RunnerSeeded),
];

/// Words one typo away from a key of ours that other tools use, or that mean something of their own.
const OTHER_WORDS: &[&str] = &["mode", "labels", "link", "sync", "speed", "feed", "need", "wave"];

impl<'a> Key<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let agent = |prefix| text.strip_prefix(prefix).filter(|agent: &&str| !agent.is_empty());
        let plain = SPELLINGS.iter().find(|(spelling, _)| *spelling == text).map(|(_, key)| *key);
        plain
            .or_else(|| agent("model_").map(Key::ModelOf))
            .or_else(|| agent("effort_").map(Key::EffortOf))
    }
}

/// Whether the two are spellings of one of our keys.
pub(crate) fn same_key(a: &str, b: &str) -> bool {
    Key::parse(a).is_some_and(|key| Key::parse(b) == Some(key))
}

/// The key that `text`, which is none of ours, was meant to be.
pub(super) fn meant(text: &str) -> Option<String> {
    if OTHER_WORDS.contains(&text) || text.len() > 64 {
        return None;
    }
    let close =
        SPELLINGS.iter().map(|(spelling, _)| *spelling).filter(|spelling| is_typo(text, spelling));
    if let Some(spelling) = close.min_by_key(|spelling| strsim::osa_distance(text, spelling)) {
        return Some(spelling.to_owned());
    }
    let (prefix, agent) =
        text.split_once(['_', '-']).filter(|(prefix, _)| !OTHER_WORDS.contains(prefix))?;
    ["model", "effort"]
        .into_iter()
        .find(|key| is_typo(prefix, key))
        .map(|key| format!("{key}_{agent}"))
}

/// The key and the rest of a line that starts `key:`.
pub(super) fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let is_word = key.starts_with(char::is_alphabetic)
        && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_word && (rest.is_empty() || rest.starts_with([' ', '\t']))).then_some((key, rest))
}
