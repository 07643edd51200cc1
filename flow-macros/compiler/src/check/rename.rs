//! The names that fields and variants have in JSON, by the rules of `#[serde(rename_all)]`.

use crate::model::Shape;

pub(super) const RULES: [&str; 8] = [
    "lowercase",
    "UPPERCASE",
    "PascalCase",
    "camelCase",
    "snake_case",
    "SCREAMING_SNAKE_CASE",
    "kebab-case",
    "SCREAMING-KEBAB-CASE",
];

/// Like serde, this takes a field to be in snake_case and a variant in PascalCase.
pub(super) fn apply(rule: &str, shape: Shape, name: &str) -> String {
    let (snake, pascal) = match shape {
        Shape::Struct => (name.to_owned(), pascal_case(name)),
        Shape::Enum => (snake_case(name), name.to_owned()),
    };
    match rule {
        "lowercase" if shape == Shape::Enum => name.to_ascii_lowercase(),
        "UPPERCASE" => name.to_ascii_uppercase(),
        "PascalCase" => pascal,
        "camelCase" => with_first(&pascal, char::to_ascii_lowercase),
        "SCREAMING_SNAKE_CASE" => snake.to_ascii_uppercase(),
        "kebab-case" => snake.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => snake.to_ascii_uppercase().replace('_', "-"),
        _ => snake,
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for (at, letter) in name.char_indices() {
        if at > 0 && letter.is_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn pascal_case(name: &str) -> String {
    name.split('_').map(|word| with_first(word, char::to_ascii_uppercase)).collect()
}

fn with_first(word: &str, change: fn(&char) -> char) -> String {
    let mut letters = word.chars();
    letters.next().as_ref().map(change).into_iter().chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_gives_what_serde_does() {
        let fields =
            ["pr_url2", "PR_URL2", "PrUrl2", "prUrl2", "pr_url2", "PR_URL2", "pr-url2", "PR-URL2"];
        assert_eq!(RULES.map(|rule| apply(rule, Shape::Struct, "pr_url2")), fields);
        let variants = [
            "openpr", "OPENPR", "OpenPR", "openPR", "open_p_r", "OPEN_P_R", "open-p-r", "OPEN-P-R",
        ];
        assert_eq!(RULES.map(|rule| apply(rule, Shape::Enum, "OpenPR")), variants);
    }
}
