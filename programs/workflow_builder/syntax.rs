//! The forms that the names and expressions of a design must have.

pub(super) fn is_slug(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    text.split('-').all(is_word)
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(super) fn is_adaptor(specifier: &str) -> bool {
    let parts = specifier.strip_prefix("@openfn/language-").and_then(|rest| rest.split_once('@'));
    parts.is_some_and(|(name, version)| is_slug(name) && version.split('.').all(is_slug))
}

pub(super) fn is_cron(expression: &str) -> bool {
    let is_field =
        |field: &str| field.chars().all(|c| c.is_ascii_alphanumeric() || "*,-/#".contains(c));
    expression.split_whitespace().count() == 5 && expression.split_whitespace().all(is_field)
}
