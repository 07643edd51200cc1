//! Finds the name that a misspelt one was meant to be.

/// The candidate closest to `name`, if any is close enough to be a typo.
///
/// Case, `-` and `_` are ignored. A candidate that starts or ends with the whole of `name`, or the
/// reverse, is offered when no closer one exists.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = fold(name);
    let reach = name.chars().count().max(3) / 3;
    candidates
        .into_iter()
        .filter_map(|candidate| {
            let folded = fold(candidate);
            let distance = (name.len().abs_diff(folded.len()) <= 4 * reach && name.len() <= 256)
                .then(|| strsim::osa_distance(&name, &folded))
                .filter(|&distance| distance <= reach && distance < name.len().max(folded.len()))
                .or_else(|| overlaps(&name, &folded).then_some(reach + 1))?;
            Some((distance, candidate))
        })
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

/// Whether `name` is `meant` with a typo. Stricter than [`nearest`], for where a match makes
/// an error out of text that might have been right.
pub(crate) fn is_typo(name: &str, meant: &str) -> bool {
    let (name, meant) = (fold(name), fold(meant));
    let reach = match meant.len() {
        0..=2 => 0,
        3..=8 => 1,
        9..=12 => 2,
        _ => 3,
    };
    name.len().abs_diff(meant.len()) <= reach && strsim::osa_distance(&name, &meant) <= reach
}

pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '-' | '_')).flat_map(char::to_lowercase).collect()
}

fn overlaps(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    short.len() >= 3 && (long.starts_with(short) || long.ends_with(short))
}
