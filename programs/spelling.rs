//! Suggests the name that a misspelt one was meant to be.

/// Longer names are not compared letter by letter, which takes quadratic time.
const MAX_COMPARED_BYTES: usize = 256;

/// The first of the candidates with the fewest edits from `name`, if any is close enough to be a typo.
///
/// Case, `-` and `_` are ignored. Failing a typo, one name may start or end with the whole of the other.
pub(crate) fn nearest<'a>(
    name: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let name = letters(name);
    let scored = candidates.into_iter().filter_map(|it| Some((it, edits(&name, &letters(it))?)));
    scored.min_by_key(|&(_, edits)| edits).map(|(candidate, _)| candidate)
}

fn letters(name: &str) -> String {
    name.replace(['-', '_'], "").chars().flat_map(char::to_lowercase).collect()
}

/// A prefix or suffix ranks below every typo.
fn edits(name: &str, candidate: &str) -> Option<usize> {
    let allowed = (name.chars().count() / 3).max(1);
    let [short, long] =
        if name.len() < candidate.len() { [name, candidate] } else { [candidate, name] };
    if name.len() <= MAX_COMPARED_BYTES && long.len() - short.len() <= 4 * allowed {
        let edits = strsim::osa_distance(name, candidate);
        if edits <= allowed && edits < long.len() {
            return Some(edits);
        }
    }
    let is_affix = short.len() >= 3 && (long.starts_with(short) || long.ends_with(short));
    is_affix.then_some(usize::MAX)
}
