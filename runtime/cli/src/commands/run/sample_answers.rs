//! Answers that an `ask` would take, for the commands that a waiting run tells its user to type.

use preflow_core::flow::contract::{Schema, sample, sample_by};
use preflow_core::flow::table::Flow;
use preflow_core::types::TaskId;

use super::form::key_of;
use crate::terminal::sanitize;
use crate::typing::{as_typed, in_an_option};

/// How many variants get a command of their own.
const MAX_VARIANTS: usize = 8;

/// A longer sample gives way to one without its optional parts.
const MAX_CHARS: usize = 200;

/// Each as it is typed: one for each variant, or else one whose texts show their places.
pub(super) fn sample_answers(flow: &'static Flow, task: &TaskId) -> Vec<String> {
    let Some((flow, key)) = key_of(flow, task) else { return vec!["done".to_owned()] };
    let (name, document) = (flow.slot(key).name, flow.ordered_schema(key));
    let schema = Schema::root(&document);
    let answers = if let Some(choices) = schema.choices() {
        choices.into_iter().map(as_typed).collect()
    } else if let Some((_, variants)) = schema.tagged() {
        let answer = |(variant, schema): (&str, Schema<'_>)| {
            let is_unit = schema.fields().len() == 1 && schema.referent().is_none();
            if is_unit { variant.to_owned() } else { short_sample(schema, name) }
        };
        variants.into_iter().map(answer).collect()
    } else if schema.types().eq(["boolean"]) {
        vec!["yes".to_owned(), "no".to_owned()]
    } else {
        vec![short_sample(schema, name)]
    };
    answers.into_iter().take(MAX_VARIANTS).map(in_an_option).collect()
}

fn short_sample(schema: Schema<'_>, name: &str) -> String {
    let full = Some(as_typed(&sample(schema, name))).filter(|full| full.len() <= MAX_CHARS);
    sanitize::json(&full.unwrap_or_else(|| as_typed(&sample_by(schema, name, &|ways| ways - 1))))
}
