//! Values of one parameter that its tests tell apart: each variant, each interval of a number, a length or
//! a text, and for a struct the combinations of its fields' cases.

use preflow_core::flow::Known;
use preflow_core::flow::contract::{Schema, sample};
use preflow_core::flow::intervals::Compared;
use preflow_core::flow::table::{Flow, Path, SlotId, Step, Test};
use serde_json::{Value, json};

use crate::typing::{as_typed, in_an_option};

/// Past so many combinations, further fields are not varied.
const MAX_COMBINATIONS: usize = 128;

/// How far into a value cases reach, and at the least into an `extern` type, whose JSON may nest otherwise.
const MAX_DEPTH: usize = 8;
const EXTERN_DEPTH: usize = 4;

/// An untagged enum may refer to itself.
const MAX_REFERENCES: usize = 4;

#[derive(Clone)]
pub(super) struct Case {
    /// One for each part that sets it apart.
    pub(super) labels: Vec<String>,
    /// The whole value as a word for a shell, if it is that short.
    pub(super) typed: Option<String>,
    /// How each test comes out.
    pub(super) holds: Vec<bool>,
    /// Null for an absent value.
    pub(super) value: Value,
}

pub(super) struct Cases<'a> {
    flow: &'a Flow,
    slot: SlotId,
    tests: Vec<&'a Test>,
    compared: Vec<&'a Compared>,
    depth: usize,
}

/// One way for a part of the value to be.
struct Form<'a> {
    word: String,
    part: Value,
    /// Where its fields are, if it has any.
    schema: Option<Schema<'a>>,
    /// A variant or an interval, which stays a case even if the tests cannot tell it from another.
    is_named: bool,
    typed: Option<String>,
}

impl<'a> Cases<'a> {
    pub(super) fn new(
        flow: &'a Flow,
        slot: SlotId,
        tests: Vec<&'a Test>,
        all: &'a [Compared],
    ) -> Self {
        let depth = |path: &Path| match path.steps.iter().any(|step| matches!(step, Step::View(_)))
        {
            true => path.steps.len().max(EXTERN_DEPTH),
            false => path.steps.len(),
        };
        let depth = tests.iter().flat_map(|test| test.paths()).map(depth).max().unwrap_or(0);
        let compared = all.iter().filter(|compared| compared.slot() == slot).collect();
        Self { flow, slot, tests, compared, depth: depth.min(MAX_DEPTH) }
    }

    /// They are made by changing the value that was given, so that it stands for its own case.
    pub(super) fn all(&self, given: Option<&Value>) -> Vec<Case> {
        let (value, schema) =
            (given.cloned().unwrap_or_default(), &self.flow.contract(self.slot).schema);
        let start = Case { labels: Vec::new(), typed: None, holds: self.holds(&value), value };
        let mut cases = self.of_part(&start, Schema::root(schema), &[]);
        if self.flow.slot(self.slot).is_optional() {
            let (labels, holds) = (vec!["absent".to_owned()], self.holds(&Value::Null));
            cases.push(Case { labels, typed: None, holds, value: Value::Null });
        }
        cases
    }

    pub(super) fn holds(&self, value: &Value) -> Vec<bool> {
        let known = |_| Known::from(Some(value).filter(|value| !value.is_null()));
        self.tests.iter().map(|test| test.holds(&known) == Some(true)).collect()
    }

    /// `before` in each form of the part that these fields lead to.
    fn of_part(&self, before: &Case, schema: Schema<'_>, fields: &[&str]) -> Vec<Case> {
        let now = fields.iter().fold(&before.value, |value, field| &value[field]);
        let mut forms = forms(schema, now, MAX_REFERENCES);
        let intervals = forms.first().filter(|form| !form.is_named).and_then(|form| {
            self.intervals(&with_part(&before.value, fields, form.part.clone()), fields)
        });
        let is_length =
            intervals.as_ref().is_some_and(|all| all[0].part.is_array() || all[0].part.is_object());
        forms = intervals.unwrap_or(forms);
        forms.extend(
            (!fields.is_empty() && is_nullable(schema)).then(|| Form::plain("absent", Value::Null)),
        );

        let mut cases: Vec<Case> = Vec::new();
        for form in forms {
            let mut name = fields.join(".");
            if is_length && form.is_named {
                name += if fields.is_empty() { "len()" } else { ".len()" };
            }
            let value = with_part(&before.value, fields, form.part);
            let labels =
                [&before.labels[..], &[format!("{name} {}", form.word).trim_start().to_owned()]]
                    .concat();
            let typed = form.typed.filter(|_| fields.is_empty());
            let case = Case { labels, typed, holds: self.holds(&value), value };
            let mut varied = self.of_fields(case, form.schema, fields);
            if !form.is_named {
                if varied.len() > 1 {
                    // The labels of its fields say that it is set.
                    varied
                        .iter_mut()
                        .for_each(|case| drop(case.labels.remove(before.labels.len())));
                }
                varied.retain(|new| cases.iter().all(|known| known.holds != new.holds));
            }
            cases.extend(varied);
        }
        cases
    }

    /// `case`, split by each field that makes a difference.
    fn of_fields(&self, case: Case, schema: Option<Schema<'_>>, outer: &[&str]) -> Vec<Case> {
        let mut cases = vec![case];
        let schema = schema.filter(|_| outer.len() < self.depth);
        for (name, field, _) in schema.into_iter().flat_map(Schema::all_fields) {
            let split = |case: &Case| match self.of_part(case, field, &[outer, &[name]].concat()) {
                parts if parts.iter().all(|part| part.holds == case.holds) => vec![case.clone()],
                parts => parts,
            };
            let split = Vec::from_iter(cases.iter().flat_map(split));
            if cases.len() == 1 || split.len() <= MAX_COMBINATIONS {
                cases = split;
            }
        }
        cases
    }

    /// The forms of a part that comparisons with literals cut up, if it is one.
    fn intervals(&self, whole: &Value, fields: &[&str]) -> Option<Vec<Form<'static>>> {
        let part_of =
            |whole: &Value| fields.iter().fold(whole, |value, field| &value[field]).clone();
        let part = part_of(whole);
        // The fields of an `extern` type have other names in JSON, so it is found by what changes.
        let alike = self.compared.iter().filter(|it| it.part(whole).as_ref() == Some(&part));
        alike.map(|compared| (compared, compared.intervals(whole, &[], &[]))).find_map(
            |(compared, all)| {
                let is_here = all.len() > 1
                    && all.iter().all(|it| with_part(&it.value, fields, part.clone()) == *whole);
                let forms = all.into_iter().map(|interval| {
                    let part = part_of(&interval.value);
                    let written = part.to_string();
                    // With a partner, one number would not do for the whole interval.
                    let is_short = compared.partners.is_empty()
                        && (part.is_number() || written == interval.label && part != "");
                    let typed = is_short.then(|| word_for_a_shell(&part)).flatten();
                    Form { word: interval.label, part, schema: None, is_named: true, typed }
                });
                is_here.then(|| forms.collect())
            },
        )
    }
}

impl Form<'_> {
    fn plain(word: &str, part: Value) -> Self {
        Self { word: word.to_owned(), part, schema: None, is_named: false, typed: None }
    }

    fn listed(part: &Value) -> Self {
        let typed = word_for_a_shell(part);
        Self { is_named: true, typed, ..Self::plain(&as_typed(part), part.clone()) }
    }
}

/// The forms that a schema allows, null aside. `now` stands for its own.
fn forms<'a>(schema: Schema<'a>, now: &Value, references: usize) -> Vec<Form<'a>> {
    if let Some(choices) = schema.choices() {
        return choices.into_iter().filter(|it| !it.is_null()).map(Form::listed).collect();
    }
    if schema.types().any(|kind| kind == "boolean") {
        return [json!(false), json!(true)].iter().map(Form::listed).collect();
    }
    if let Some((tag, variants)) = schema.tagged() {
        let variant = |(name, schema): (&str, Schema<'a>)| {
            let part = if now[tag] == name { now.clone() } else { sample(schema, "") };
            let typed = word_for_a_shell(&name.into()).filter(|_| part == json!({ tag: name }));
            Form { word: name.to_owned(), part, schema: Some(schema), is_named: true, typed }
        };
        return variants.into_iter().map(variant).collect();
    }
    let inner =
        schema.referent().map(|(_, referent)| referent).into_iter().chain(schema.alternatives());
    let inner = Vec::from_iter(inner.filter(|it| !it.types().eq(["null"])));
    match inner[..] {
        _ if references == 0 || !schema.fields().is_empty() => {}
        [] => {}
        [only] => return forms(only, now, references - 1),
        _ => {
            return inner.into_iter().flat_map(|it| untagged_variant(it, references - 1)).collect();
        }
    }
    let full = sample(schema, "");
    let empty = match full {
        Value::String(_) => Some(json!("")),
        Value::Array(_) => Some(json!([])),
        Value::Object(_) if schema.fields().is_empty() => Some(json!({})),
        _ => None,
    };
    let set = if now.is_null() || Some(now) == empty.as_ref() { full } else { now.clone() };
    let set = Form { schema: Some(schema), ..Form::plain("set", set) };
    [set].into_iter().chain(empty.map(|empty| Form::plain("empty", empty))).collect()
}

/// Serde's default for an enum from outside the flow is an object whose one field names the variant.
fn untagged_variant(schema: Schema<'_>, references: usize) -> Vec<Form<'_>> {
    let mut forms = forms(schema, &Value::Null, references);
    if let ([(name, ..)], [form]) = (&schema.fields()[..], &mut forms[..]) {
        (form.word, form.is_named) = ((*name).to_owned(), true);
    }
    forms
}

fn is_nullable(schema: Schema<'_>) -> bool {
    [schema]
        .into_iter()
        .chain(schema.alternatives())
        .any(|it| it.types().any(|kind| kind == "null"))
}

fn with_part(whole: &Value, fields: &[&str], part: Value) -> Value {
    let Some((field, rest)) = fields.split_first() else { return part };
    let mut object = whole.as_object().cloned().unwrap_or_default();
    object.insert((*field).to_owned(), with_part(&whole[field], rest, part));
    object.into()
}

fn word_for_a_shell(value: &Value) -> Option<String> {
    shlex::try_quote(&in_an_option(as_typed(value))).ok().map(String::from)
}
