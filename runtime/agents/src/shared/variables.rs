//! The `${NAME}` that stands for a variable in a setting.

pub(crate) type Lookup<'a, 'v> = &'a dyn Fn(&str) -> Option<&'v str>;

/// Replaces each `${NAME}`, in one pass.
pub(crate) fn expand(mut text: &str, value: Lookup<'_, '_>) -> Result<String, String> {
    let mut expanded = String::new();
    while let Some((before, name, after)) = next(text) {
        expanded += before;
        expanded +=
            value(name).ok_or_else(|| format!("it needs the variable {name}, which is not set"))?;
        text = after;
    }
    Ok(expanded + text)
}

/// The variables that a text names.
pub(crate) fn names(text: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(next(text), |(.., after)| next(after)).map(|(_, name, _)| name)
}

/// What precedes the first variable, its name, and what follows it.
fn next(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once("${")?;
    let (name, after) = rest.split_once('}')?;
    Some((before, name, after))
}
