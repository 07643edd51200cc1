//! How much a document may hold, and what a user is told of one that holds more.

use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, Options};

/// These two are the parsers' own.
pub(super) const JSON_DEPTH: usize = 127;
pub(super) const TOML_DEPTH: usize = 80;

pub(super) const YAML_DEPTH: usize = 64;
const YAML_VALUES: usize = 250_000;

pub(super) fn yaml_options() -> Options {
    serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: YAML_DEPTH,
            max_nodes: YAML_VALUES,
            max_aliases: YAML_VALUES,
            max_anchors: YAML_VALUES,
            max_merge_keys: YAML_VALUES,
            // What aliases stand for is counted, so many uses of one anchor do no harm.
            enforce_alias_anchor_ratio: false,
        },
    }
}

/// The limit that a file of YAML has passed, if that is its error.
pub(super) fn of_yaml(error: &Error) -> Option<String> {
    match error {
        Error::AliasError { error, .. } => of_yaml(error),
        Error::Budget { breach: BudgetBreach::Depth { .. }, .. } => {
            Some(too_deep("YAML", YAML_DEPTH))
        }
        Error::Budget {
            breach: BudgetBreach::ScalarBytes { .. } | BudgetBreach::RecordedAnchorBytes { .. },
            ..
        } => Some("its aliases bring its text over the limit of 64 MiB".to_owned()),
        Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. } => Some(format!(
            "it is over the limit of {YAML_VALUES} keys and values in YAML; JSON has no such limit"
        )),
        _ => None,
    }
}

/// The limit on nesting, if that is what a parser's message is about. None has a type for that error.
pub(super) fn of_depth(message: &str, format: &str, depth: usize) -> Option<String> {
    ["recursion limit", "cannot recurse"]
        .iter()
        .any(|words| message.starts_with(words))
        .then(|| too_deep(format, depth))
}

fn too_deep(format: &str, depth: usize) -> String {
    format!("it nests deeper than the limit of {depth} levels in {format}")
}
