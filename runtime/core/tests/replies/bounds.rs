//! Every bound that a model is shown holds for its answer, and for nothing else.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use preflow_core::flow::Params;
use preflow_core::flow::contract::{Schema, sample, sample_by};
use preflow_core::types::Codec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::reader::Reader;
use crate::zoo::{Point, Tone, Zoo};
use crate::{block, refused, taken};

#[derive(Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
struct Code(#[schemars(regex(pattern = "^[a-z]{2}$"))] String);

#[derive(Serialize, Deserialize, JsonSchema)]
struct Bounded {
    #[schemars(length(min = 2, max = 4))]
    short: Option<String>,
    #[schemars(length(min = 40))]
    long: Option<String>,
    #[schemars(regex(pattern = r"^[A-Z]{2,}-\d+$"), length(min = 9))]
    ticket: Option<String>,
    #[schemars(regex(pattern = r"^\p{Lu}\p{Ll}+( \w+\b)?$"))]
    name: Option<String>,
    #[schemars(regex(pattern = r"^(feature|fix)/.+|wip"), length(max = 6))]
    branch: Option<String>,
    #[schemars(email, regex(pattern = r"@example\.org$"))]
    email: Option<String>,
    #[schemars(url)]
    link: Option<String>,
    #[schemars(extend("format" = "date"))]
    day: Option<String>,
    #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
    share: Option<f64>,
    #[schemars(extend("exclusiveMinimum" = 10, "multipleOf" = 5))]
    step: Option<u8>,
    #[schemars(extend("multipleOf" = 0.1), range(min = 0.25, max = 0.75))]
    tenths: Option<f64>,
    #[schemars(length(min = 3))]
    numbers: Option<BTreeSet<u8>>,
    #[schemars(length(min = 30))]
    codes: Option<BTreeSet<Code>>,
    #[schemars(length(min = 2))]
    tones: Option<BTreeSet<Tone>>,
    #[schemars(length(min = 5), inner(length(max = 1)))]
    letters: Option<BTreeSet<String>>,
    #[schemars(length(max = 0))]
    none: Option<Vec<u8>>,
    #[schemars(extend("minProperties" = 2, "maxProperties" = 3))]
    by_code: Option<BTreeMap<Code, u8>>,
}

#[test]
fn an_answer_that_breaks_a_bound_is_told_which_and_other_values_are_not_held_to_it() {
    let reader = Reader::of::<Bounded>();
    for (value, fault) in [
        (json!({ "short": "é" }), "short: expected at least 2 characters, found 1"),
        (json!({ "short": "ééééé" }), "short: expected at most 4 characters, found 5"),
        (
            json!({ "ticket": "ABCD-123٤" }),
            r#"ticket: expected a match of ^[A-Z]{2,}-\d+$, found "ABCD-123٤""#,
        ),
        (
            json!({ "name": "émile" }),
            r#"name: expected a match of ^\p{Lu}\p{Ll}+( \w+\b)?$, found "émile""#,
        ),
        (
            json!({ "email": "a b@example.org" }),
            r#"email: expected the format email, such as "name@example.com", found "a b@example.org""#,
        ),
        (
            json!({ "link": "the docs" }),
            r#"link: expected the format uri, such as "https://example.com/", found "the docs""#,
        ),
        (
            json!({ "day": "2024-13-01" }),
            r#"day: expected the format date, such as "2000-01-01", found "2024-13-01""#,
        ),
        (json!({ "share": 0 }), "share: expected more than 0, found 0"),
        (json!({ "share": 1.0 }), "share: expected less than 1, found 1"),
        (json!({ "step": 12 }), "step: expected a multiple of 5, found 12"),
        (
            json!({ "numbers": [1, 2, 3, 2] }),
            "numbers: expected unique items, found [3] the same as [1]",
        ),
        (json!({ "by_code": { "de": 1 } }), "by_code: expected at least 2 entries, found 1"),
        (
            json!({ "by_code": { "de": 1, "FR": 2 } }),
            "by_code.FR: expected a key that matches ^[a-z]{2}$",
        ),
    ] {
        assert_eq!(reader.read(&block(&value)), Err(format!("value.{fault}")));
        Params::new(reader.flow).set(0, &value).unwrap();
        (Codec::of::<Bounded>().decode)(&value).unwrap();
    }
}

#[test]
fn an_answer_at_its_bounds_is_taken() {
    let value = json!({
        "short": "éééé", "ticket": "ABCD-1234", "name": "Émile", "branch": "a wip", "email": "a@example.org",
        "link": "mailto:a@b", "day": "2024-12-31", "share": 0.999, "step": 15, "tenths": 0.3,
    });
    let read = taken::<Bounded>(&value.to_string());
    value.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(read[name], *value));
}

#[test]
fn a_bound_holds_however_the_value_is_spelled() {
    assert_eq!(
        refused::<Bounded>("'{share: \"1\"}'"),
        "value.share: expected less than 1, found 1"
    );
    let repeated = "value: expected unique items, found [1] the same as [0]";
    assert_eq!(refused::<BTreeSet<u8>>("[2, '2']"), repeated);
    assert_eq!(refused::<BTreeSet<Tone>>("['high', 'High']"), repeated);
    assert_eq!(refused::<Distinct<f64>>("[1, 1.0]"), repeated);
    assert_eq!(refused::<Distinct<Point>>("[{x: 1, label: 'a'}, {label: 'a', x: 1}]"), repeated);
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[schemars(extend("uniqueItems" = true))]
struct Distinct<T>(Vec<T>);

#[test]
fn a_pattern_that_cannot_be_compiled_refuses_nothing() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Password(#[schemars(regex(pattern = r"^(?=.*\d)(.)\1"), length(min = 3))] String);

    assert_eq!(taken::<Password>("'abc'"), "abc");
    assert_eq!(refused::<Password>("'ab'"), "value: expected at least 3 characters, found 2");
}

/// An engine that backtracks would not end.
#[test]
fn a_pattern_takes_no_exponential_time() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    struct Nested(#[schemars(regex(pattern = "^(a+)+$"))] String);

    assert!(refused::<Nested>(&format!("'{}b'", "a".repeat(10_000))).contains("expected a match"));
}

#[test]
fn a_sample_is_an_answer_that_passes() {
    for reader in [Reader::of::<Bounded>(), Reader::of::<Zoo>()] {
        let schema = Schema::root(&reader.flow.contract(0).schema);
        for one_in in [usize::MAX, 2, 3, 5] {
            let asked = Cell::new(1_usize);
            let choose = |_| usize::from(asked.replace(asked.get() + 1).is_multiple_of(one_in));
            let value = sample_by(schema, "given", &choose);
            assert_eq!(reader.read(&block(&value)).err(), None, "{value:#}");
        }
    }
}

#[test]
fn a_sample_is_an_example_or_shows_its_place_if_the_bounds_allow() {
    let of = |schema: Value| sample(Schema::root(&schema), "title");
    assert_eq!(of(json!({ "type": "string", "maxLength": 7, "pattern": "^<" })), "<title>");
    assert_eq!(of(json!({ "type": "string", "maxLength": 1 })), "x");
    assert_eq!(of(json!({ "type": "string", "maxLength": 2, "examples": ["abc", "ab"] })), "ab");
    assert_eq!(of(json!({ "type": "integer", "maximum": -3 })), -3);
}
