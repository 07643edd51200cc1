//! The user's rules, addresses and identifiers must each reach a step.

use crate::markdown::one_line;
use crate::workflow_builder::Design;
use crate::workflow_builder::prose::{self, is_in};

/// Words that start any other rule.
const RULING: &str = "always become becomes confidential convert default defaults drop ensure least leave map mapped maps \
    mask most must only private redact remove replace retry round secret strip translate";
/// Words that a rule can lose without losing its sense.
const UNSTRESSED: &str = "a all an and any are as at be by do each ever every for from if in into is it its of on or should \
    that the their them then there this to we with";
const ARROWS: [&str; 3] = ["->", "=>", "→"];

pub(super) fn faults(request: &str, design: &Design) -> Vec<String> {
    let copy = "copy the passage into the `verbatim` of each step that it concerns";
    let told = Told::of(design);
    let rules =
        prose::sentences(request).into_iter().filter(|sentence| !told.has_rules_of(sentence));
    let rules = rules.map(|sentence| {
        format!("the request says {:?}, and no step is told; {copy}", one_line(sentence))
    });
    let mut literals: Vec<&str> =
        prose::tokens(request).filter(|it| is_literal(it)).chain(quoted(request)).collect();
    literals.retain(|it| !told.has(it));
    literals.sort_unstable();
    literals.dedup();
    let literals = literals
        .into_iter()
        .map(|it| format!("the request gives `{it}`, and no step is told; {copy}"));
    rules.chain(literals).collect()
}

/// Each text that reaches some job.
struct Told(Vec<Text>);

struct Text {
    text: String,
    words: Vec<String>,
    forbids: bool,
}

impl Told {
    fn of(design: &Design) -> Self {
        let text = |text: &str, is_never: bool| {
            let words = prose::words(text);
            Text { text: text.to_owned(), forbids: is_never || prose::forbids(&words), words }
        };
        let steps = design.steps.iter().flat_map(|step| {
            let plain = step.texts().map(|it| text(it, false));
            plain.chain(step.never.iter().map(|it| text(it, true)))
        });
        let contracts = design
            .contracts
            .iter()
            .map(|it| Text { forbids: false, ..text(&it.line(design), false) });
        Self(steps.chain(contracts).collect())
    }

    fn has(&self, literal: &str) -> bool {
        self.0.iter().any(|it| it.text.contains(literal))
    }

    /// Whether each clause of `sentence` that holds a rule is in one text, from its first ruling word on.
    fn has_rules_of(&self, sentence: &str) -> bool {
        sentence.split(", ").all(|clause| {
            let words = prose::words(
                &ARROWS.iter().fold(clause.to_owned(), |it, arrow| it.replace(arrow, " becomes ")),
            );
            let is_ruling = |word: &String| is_in(prose::FORBIDDING, word) || is_in(RULING, word);
            let Some(start) = words.iter().position(is_ruling) else { return true };
            let forbids = prose::forbids(&words[start..]);
            let is_stressed = |word: &&String| !is_ruling(word) && !is_in(UNSTRESSED, word);
            // In "the card number stays private", all of it comes before that word.
            let start =
                if words[start..].iter().any(|word| is_stressed(&word)) { start } else { 0 };
            let stressed = words[start..].iter().filter(is_stressed);
            let has_all = |told: &Text| stressed.clone().all(|word| told.words.contains(word));
            self.0.iter().any(|told| (told.forbids || !forbids) && has_all(told))
        })
    }
}

/// The single words that stand in double quotes, such as a status.
fn quoted(request: &str) -> impl Iterator<Item = &str> {
    let between = request.split(['"', '“', '”']).skip(1).step_by(2);
    // No step needs the values in a sample of JSON.
    let is_name = |word: &str| request.contains(&format!("\"{word}\":"));
    let has_sample = between.clone().any(is_name);
    between
        .filter(move |it| !has_sample && !it.contains(char::is_whitespace))
        .flat_map(prose::tokens)
}

/// Whether a word can only be copied: an address, a path, a header, or an identifier such as `Xq4bPr0gram`.
fn is_literal(word: &str) -> bool {
    let is_email = word
        .split_once('@')
        .is_some_and(|(name, host)| !name.is_empty() && host.contains('.') && !name.contains('/'));
    let is_host = |it: &str| {
        it.rsplit_once('.')
            .is_some_and(|(_, end)| end.len() > 1 && end.bytes().all(|it| it.is_ascii_lowercase()))
    };
    let is_path = word
        .split_once('/')
        .is_some_and(|(host, path)| !path.is_empty() && (host.is_empty() || is_host(host)));
    let is_header = word
        .strip_prefix("X-")
        .is_some_and(|it| it.starts_with(char::is_uppercase) && it.contains('-'));
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_phone = word.starts_with('+') && digits >= 7;
    // `SHA-256`, `ISO8601` and `30-minute` are words.
    let runs = word.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count();
    let is_identifier = word.len() >= 8
        && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
        && word.contains(char::is_alphabetic)
        && runs > 2
        && (digits > 1 || !word.contains('-'));
    word.contains("://") || is_email || is_path || is_header || is_phone || is_identifier
}
