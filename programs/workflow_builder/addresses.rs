//! The addresses that the user gave: whether a job calls them, and what is left for its credential.

use super::{Design, Step, prose};

/// Words that send a request to an address, if they come before it.
const CALLING: &str =
    "call delete download fetch forward get patch post pull push put send submit upload";

/// An address, in the two parts that the HTTP adaptor joins.
struct Address<'a> {
    url: &'a str,
    origin: &'a str,
    /// Up to its query or its first placeholder, without a `/` at either end.
    path: &'a str,
}

impl<'a> Address<'a> {
    fn parse(url: &'a str) -> Option<Self> {
        let (_, rest) = url.split_once("://")?;
        let tail = rest.find('/').map_or("", |at| &rest[at..]);
        let path = tail.split(['?', '{', ':', '<', '$', '#']).next()?.trim_matches('/');
        Some(Self { url, origin: url.strip_suffix(tail)?, path })
    }
}

/// A fault for each address that `step` is told to call, as in "POST it to …", and that no job calls.
/// `code` has a body for each step. A passage may be quoted to several, so any of theirs will do.
pub(super) fn uncalled(design: &Design, step: &Step, code: &[String]) -> Vec<String> {
    let mut faults: Vec<String> = Vec::new();
    for Address { url, path, .. } in to_call(step) {
        let mut jobs = design.steps.iter().zip(code);
        let is_called =
            jobs.any(|(told, code)| code.contains(path) && told.texts().any(|it| it.contains(url)));
        let fault = format!(
            "error[request]: the user gave `{url}`, and `{}` never calls its path, `/{path}`",
            step.id
        );
        if !is_called && !faults.contains(&fault) {
            faults.push(fault);
        }
    }
    faults
}

/// What the request gives for the address in the credential of `step`: as much as its `code` leaves out.
pub(super) fn bases<'a>(step: &'a Step, code: &str) -> Vec<&'a str> {
    let given = sentences(step).flat_map(prose::urls).filter(|url| !code.contains(url));
    let base = |it: Address<'a>| if code.contains(it.path) { it.origin } else { it.url };
    let mut bases: Vec<&str> = given.filter_map(Address::parse).map(base).collect();
    bases.sort_unstable();
    bases.dedup();
    bases
}

fn to_call(step: &Step) -> impl Iterator<Item = Address<'_>> {
    // Other adaptors build their paths themselves.
    let is_http = step.adaptor.starts_with("@openfn/language-http@");
    // A sentence that has a path of its own gives only the base in its address.
    let has_path = |sentence: &str| prose::tokens(sentence).any(|word| word.starts_with('/'));
    let is_calling = |word: &String| prose::is_in(CALLING, word);
    let sentences = sentences(step).filter(move |it| is_http && !has_path(it));
    sentences
        .filter(move |it| lead(it).iter().any(is_calling))
        .flat_map(prose::urls)
        .filter_map(Address::parse)
}

/// The sentences that `step` is told, but for those that forbid an address.
fn sentences(step: &Step) -> impl Iterator<Item = &str> {
    step.texts().flat_map(prose::sentences).filter(|it| !prose::forbids(&lead(it)))
}

/// The words before a sentence's first address.
fn lead(sentence: &str) -> Vec<String> {
    prose::words(sentence.split("://").next().unwrap_or_default())
}
