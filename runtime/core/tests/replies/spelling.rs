//! Values that are not spelled as their type has it.

use std::collections::BTreeMap;

use preflow_core::flow::Params;
use preflow_core::protocol::Verdict;
use preflow_core::schedule::AttemptResult;
use preflow_core::types::Wait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::reader::Reader;
use crate::zoo::{Figure, Filter, Point, Tone, Tree};
use crate::{refused, taken};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Alike {
    A,
    Resign,
    ReSign,
    #[serde(rename = "12")]
    Twelve,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Loose {
    Count(u8),
    Point(Point),
    Text(String),
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Either {
    First { a: u8, b: String },
    Second { a: String, b: u8 },
}

#[test]
fn a_variant_is_taken_in_any_case_and_with_any_separators() {
    assert_eq!(taken::<Tone>("'High'"), "high");
    for written in ["'very formal'", "'VeryFormal'", "'VERY-FORMAL'"] {
        assert_eq!(taken::<Option<Tone>>(written), "very_formal");
    }
    assert_eq!(taken::<Figure>("'Empty space'"), "empty_space");
    assert_eq!(taken::<Figure>("{Dot: {x: 1}}"), json!({ "dot": { "x": 1, "label": null } }));
    assert_eq!(taken::<Filter>("{op: 'AnyOf', args: []}"), json!({ "op": "any_of", "args": [] }));
    assert_eq!(taken::<BTreeMap<Tone, u8>>("{High: '1'}"), json!({ "high": 1 }));
}

#[test]
fn a_variant_is_not_guessed() {
    assert_eq!(taken::<Alike>("'re_sign'"), "re_sign");
    for written in ["'Resign'", "'re sign'", "'A-'", "'A+'", "'1-2'", "'-12'", "''", "12"] {
        assert!(refused::<Alike>(written).starts_with("value: expected \"a\" | "), "{written}");
    }
    assert!(refused::<Tone>("'formal'").contains("did you mean \"very_formal\"?"));
    for twice in ["{High: 1, high: 2}", "{High: 1, HIGH: 2}"] {
        assert!(refused::<BTreeMap<Tone, u8>>(twice).starts_with("value.High: unknown field"));
    }
}

#[test]
fn an_integer_is_taken_as_a_whole_float_or_in_quotes() {
    for written in ["2.0", "'2'", "'2.0'", "2e0"] {
        assert_eq!(taken::<Option<u8>>(written), 2, "{written}");
    }
    assert_eq!(taken::<u64>("'18446744073709551615'"), u64::MAX);
    assert_eq!(taken::<f64>("'-2.5'"), -2.5);
    for written in [
        "2.5",
        "'2.5'",
        "'two'",
        "'2 days'",
        "'1,000'",
        "'010'",
        "''",
        "true",
        "9007199254740993.0",
    ] {
        assert!(refused::<i64>(written).starts_with("value: expected integer, found"), "{written}");
    }
    assert_eq!(refused::<u8>("'300'"), "value: expected at most 255, found 300");
}

#[test]
fn a_bool_is_taken_in_quotes() {
    assert_eq!(taken::<Vec<bool>>("['true', 'false', 'True']"), json!([true, false, true]));
    for written in ["'yes'", "1", "'1'", "null"] {
        assert!(
            refused::<bool>(written).starts_with("value: expected boolean, found"),
            "{written}"
        );
    }
}

#[test]
fn a_struct_or_list_is_taken_as_a_string_of_json() {
    let point = json!({ "x": 1, "label": null });
    assert_eq!(taken::<Option<Point>>(r#""{\"x\": 1}""#), point);
    assert_eq!(taken::<Vec<Point>>(r#"" ['{x: \"1\"}',] ""#), json!([point]));
    for written in ["'[1, 2'", "'[1] or [2]'", "'1, 2'", "'1'", "1", "'{}'"] {
        assert!(refused::<Vec<u8>>(written).starts_with("value: expected list of"), "{written}");
    }
    let thrice = (0..3).fold(json!(1), |inner, _| json!([inner]).to_string().into());
    assert!(refused::<Vec<Vec<Vec<u8>>>>(&thrice.to_string()).starts_with("value[0][0]: expected"));
}

#[test]
fn where_the_type_may_be_text_a_string_stays_text() {
    for text in ["2", "true", "[1]", "{\"x\": 1}"] {
        let written = json!(text).to_string();
        assert_eq!(taken::<String>(&written), text);
        assert_eq!(taken::<Option<String>>(&written), text);
        assert_eq!(taken::<Loose>(&written), text);
        assert_eq!(taken::<Value>(&written), text);
    }
    assert_eq!(refused::<String>("1.10"), "value: expected string, found 1.1");
}

#[test]
fn a_value_that_could_be_read_as_two_variants_goes_back() {
    assert_eq!(taken::<Either>("{a: '1', b: 2}"), json!({ "a": "1", "b": 2 }));
    assert_eq!(taken::<Either>("{a: 'one', b: '2'}"), json!({ "a": "one", "b": 2 }));
    assert!(refused::<Either>("{a: '1', b: '2'}").contains("could be read as several variants"));
}

#[test]
fn the_faults_are_those_of_the_variant_that_is_named() {
    assert_eq!(refused::<Filter>("{op: 'above', args: []}").lines().count(), 2);
    let faults = refused::<Figure>("{rounded_box: {width: 300, height: 300, radius: 300}}");
    assert_eq!(faults.matches("expected at most 255").count(), 3, "{faults}");
}

/// Were each variant to check all that it holds anew, this would not end.
#[test]
fn a_type_that_holds_itself_in_several_variants_is_checked_deep_down() {
    let nest = |open: &str, inside: &str| open.repeat(60) + inside + &"]}".repeat(60);
    let filter = nest("{op: 'Any of', args: [", "{op: 'above', limit: '1'}");
    assert!(taken::<Filter>(&filter).to_string().contains("\"limit\":1"));
    assert!(refused::<Filter>(&nest("{op: 'none', args: [", "1")).contains("expected"));
    assert!(taken::<Tree>(&nest("{left: 'true', below: [", "'1'")).to_string().contains("[1]"));
    assert!(refused::<Tree>(&nest("{right: true, below: [", "300")).ends_with("found 300"));
}

#[test]
fn the_status_and_the_questions_are_read_by_the_same_rules() {
    let verdict = Reader::of::<u8>().verdict(r#"{questions: '["Why?"]', status: 'Needs input'}"#);
    let Verdict::Accepted(_, AttemptResult::Wait(Wait::Answer { questions, .. })) = verdict else {
        panic!("{verdict:?}")
    };
    assert_eq!(questions, ["Why?"]);
}

#[test]
fn an_input_has_one_spelling() {
    assert!(Params::new(Reader::of::<Tone>().flow).set(0, &json!("High")).is_err());
    for written in [json!({ "x": "1" }), json!({ "x": 1.0 }), json!("{\"x\": 1}")] {
        assert!(Params::new(Reader::of::<Point>().flow).set(0, &written).is_err(), "{written}");
    }
}
