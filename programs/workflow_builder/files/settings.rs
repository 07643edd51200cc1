//! What the user must supply before a step can run.

use crate::markdown::text;
use crate::workflow_builder::{Adaptor, SettingRow, Step, addresses};
use crate::workflow_check::usage::StateUsage;

const IN_CREDENTIAL: &str = "its credential";
/// How the texts start that stand for a value which nobody knew.
const PLACEHOLDERS: [&str; 7] =
    ["YOUR_", "YOUR-", "REPLACE_", "REPLACE-", "PLACEHOLDER", "CHANGEME", "TODO"];

/// The step's credential, the design's settings, whatever else its `code` reads from the
/// credential, and the placeholders in that code.
pub(super) fn rows(
    step: &Step,
    adaptor: Option<&Adaptor>,
    code: &str,
    usage: &StateUsage,
) -> Vec<SettingRow> {
    let mut rows: Vec<SettingRow> = Vec::new();
    let mut add = |name: &str, place: &str, description: &str| {
        let (name, description) = (text(name), text(description));
        if rows.iter().all(|row| row.name != name) {
            rows.push(SettingRow {
                step: step.id.clone(),
                name,
                place: place.to_owned(),
                description,
            });
        }
    };
    let bases = addresses::bases(step, code);
    let given = match bases[..] {
        [] => String::new(),
        _ => format!(" The request gives {}", bases.join(" and ")),
    };
    match adaptor {
        Some(adaptor) => {
            for setting in &adaptor.credential {
                let is_address = setting.name.to_lowercase().ends_with("url");
                let description = format!(
                    "{}.{}",
                    setting.description.trim_end_matches('.'),
                    if is_address { &given } else { "" }
                );
                add(&setting.name, IN_CREDENTIAL, &description);
            }
        }
        None if step.adaptor.starts_with("@openfn/language-common@") => {}
        None => add(
            "the address and login",
            IN_CREDENTIAL,
            &format!("As the documentation of {} names them.{given}", step.adaptor),
        ),
    }
    step.settings
        .iter()
        .flatten()
        .for_each(|setting| add(&setting.name, IN_CREDENTIAL, &setting.description));
    usage
        .settings
        .iter()
        .for_each(|name| add(name, IN_CREDENTIAL, "The job reads it from state.configuration."));
    let words = code.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
    for word in words.filter(|word| PLACEHOLDERS.iter().any(|start| word.starts_with(start))) {
        add(word, "its code", "A placeholder: replace it.");
    }
    rows
}
