//! What the reader of the page can flip: each input, trait or flag that a condition tests.
//!
//! The runtime works out here how each test comes out for each choice, so the page never looks into a value.

use preflow_core::flow::contract::{Schema, sample};
use preflow_core::flow::table::{Flow, Path, SlotId, Test};
use preflow_core::flow::{Known, ParamKind, Params};
use serde::Serialize;
use serde_json::{Value, json};

/// Bounds on the choices for a struct, and on how far into it they reach.
const MAX_CHOICES: usize = 64;
const MAX_DEPTH: usize = 4;

#[derive(Serialize)]
pub(super) struct Control {
    slot: SlotId,
    name: &'static str,
    /// `input`, `trait` or `flag`.
    block: &'static str,
    description: &'static str,
    choices: Vec<Choice>,
    /// Where the page starts. With none, the value could be anything.
    chosen: Option<usize>,
}

#[derive(Clone, Serialize)]
struct Choice {
    label: String,
    /// Whether the label is what one would type on the command line.
    literal: bool,
    /// How each of the slot's tests comes out, in the order of [`tests_of`].
    holds: Vec<bool>,
    /// Null for an absent value.
    #[serde(skip)]
    value: Value,
}

/// The tests that make up a condition, each with the path that it looks at.
fn leaves(test: &'static Test) -> Vec<(&'static Test, &'static Path)> {
    match test {
        Test::Compare(..) => Vec::new(),
        Test::Not(test) => leaves(test),
        Test::All(tests) | Test::Any(tests) => tests.iter().flat_map(leaves).collect(),
        Test::True(path) | Test::OneOf(path, _) | Test::Has(path) | Test::Empty(path) => {
            vec![(test, path)]
        }
    }
}

/// For each input, trait and flag, the tests that conditions make of it, in the order of the source.
pub(super) fn tests_of(flow: &Flow) -> Vec<Vec<&'static Test>> {
    let mut tests = vec![Vec::new(); flow.globals().len()];
    let conditions = flow.nodes.iter().filter_map(|node| node.when.as_ref());
    for (test, path) in conditions.flat_map(|when| leaves(&when.test)) {
        tests.get_mut(path.read.slot() as usize).into_iter().for_each(|tests| tests.push(test));
    }
    tests
}

/// The inputs, traits and flags that any condition tests.
pub(crate) fn tested_globals(flow: &Flow) -> Vec<SlotId> {
    (0..).zip(tests_of(flow)).filter(|(_, tests)| !tests.is_empty()).map(|(id, _)| id).collect()
}

impl Control {
    pub(super) fn new(flow: &Flow, id: SlotId, tests: &[&Test], params: Option<&Params>) -> Self {
        let (slot, schema) = (flow.slot(id), Schema::root(&flow.contract(id).schema));
        let choice = |label: String, literal, value: Value| {
            let known = |_| Known::from(Some(&value).filter(|value| !value.is_null()));
            let holds = tests.iter().map(|test| test.holds(&known) == Some(true)).collect();
            Choice { label, literal, holds, value }
        };
        let mut choices: Vec<_> = match enumerated(schema) {
            Some(values) => {
                values.into_iter().map(|value| choice(word(&value), true, value)).collect()
            }
            None => distinct_samples(schema, &|label, value| choice(label, false, value)),
        };
        choices.extend(slot.is_optional().then(|| choice("absent".into(), false, Value::Null)));

        let value = params.and_then(|params| match &params.values()[id as usize] {
            Some(value) => Some(value.json().clone()),
            None => slot.is_optional().then_some(Value::Null),
        });
        let chosen = value.map(|value| choice("as given".into(), false, value)).map(|actual| {
            let same = choices.iter().position(|choice| choice.value == actual.value);
            let alike = || choices.iter().position(|choice| choice.holds == actual.holds);
            same.or_else(alike).unwrap_or_else(|| {
                choices.push(actual);
                choices.len() - 1
            })
        });
        let block = ParamKind::of(slot).map_or("", ParamKind::noun);
        Self { slot: id, name: slot.name, block, description: slot.description, choices, chosen }
    }
}

/// Every value of a bool or an enum.
fn enumerated(schema: Schema<'_>) -> Option<Vec<Value>> {
    let both =
        || schema.types().any(|kind| kind == "boolean").then(|| vec![json!(false), json!(true)]);
    schema.choices().map(|choices| choices.into_iter().cloned().collect()).or_else(both)
}

fn word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Samples of a text, list or struct: one for each way in which the tests can come out.
fn distinct_samples(schema: Schema<'_>, choice: &impl Fn(String, Value) -> Choice) -> Vec<Choice> {
    let mut choices = vec![choice(String::new(), sample(schema, ""))];
    for Variable { pointer, values } in variables(schema, String::new(), false) {
        let field = pointer.trim_start_matches('/').replace('/', ".");
        let mut varied: Vec<Choice> = Vec::new();
        for (before, (word, part)) in
            choices.iter().flat_map(|c| values.iter().map(move |v| (c, v)))
        {
            let mut value = before.value.clone();
            value.pointer_mut(&pointer).into_iter().for_each(|place| place.clone_from(part));
            let label = format!("{}, {field} {word}", before.label);
            let next = choice(label.trim_start_matches([',', ' ']).to_owned(), value);
            if varied.len() < MAX_CHOICES && varied.iter().all(|other| other.holds != next.holds) {
                varied.push(next);
            }
        }
        if varied.len() > choices.len() {
            choices = varied;
        }
    }
    choices
        .iter_mut()
        .filter(|choice| choice.label.is_empty())
        .for_each(|only| only.label = "set".into());
    choices
}

/// A part of a value that a condition could tell apart, and a word for each form that it can take.
struct Variable {
    pointer: String,
    values: Vec<(String, Value)>,
}

/// Outer parts come first, so that a part is there to be varied where the whole is.
fn variables(schema: Schema<'_>, pointer: String, optional: bool) -> Vec<Variable> {
    let plain =
        enumerated(schema).is_some().then_some(schema).or_else(|| schema.alternatives().next());
    let schema = plain.unwrap_or(schema);
    let schema = schema.referent().map_or(schema, |(_, referent)| referent);
    let (full, fields) = (sample(schema, ""), schema.fields());
    let empty = match full {
        Value::String(_) => Some(json!("")),
        Value::Array(_) => Some(json!([])),
        Value::Object(_) if fields.is_empty() => Some(json!({})),
        _ => None,
    };
    let mut values: Vec<_> = match enumerated(schema) {
        Some(values) => values.into_iter().map(|value| (word(&value), value)).collect(),
        None => {
            [("set".into(), full)].into_iter().chain(empty.map(|e| ("empty".into(), e))).collect()
        }
    };
    values.extend(optional.then(|| ("absent".into(), Value::Null)));
    let fields = fields.into_iter().filter(|_| pointer.matches('/').count() < MAX_DEPTH);
    let inner: Vec<_> = fields
        .flat_map(|(name, field, required)| {
            variables(field, format!("{pointer}/{name}"), !required)
        })
        .collect();
    [Variable { pointer, values }].into_iter().chain(inner).collect()
}
