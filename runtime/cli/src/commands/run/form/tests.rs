//! The form beside a scripted person, for the schemas that are rare in flows.

use std::collections::VecDeque;

use preflow_core::schedule::Answer;
use serde_json::{Value, json};

use super::Form;
use super::dialogue::{Dialogue, Stop};
use super::preamble::Preamble;

#[derive(Default)]
struct Person {
    /// An editor takes the next line too, as what is saved.
    lines: VecDeque<&'static str>,
    screen: String,
}

impl Dialogue for Person {
    fn say(&mut self, text: &str) {
        self.screen += &format!("{text}\n");
    }

    fn ask(&mut self, prompt: &str) -> Result<String, Stop> {
        let line = self.lines.pop_front().ok_or(Stop::Later)?;
        self.say(&format!("{prompt}{line}"));
        Ok(line.to_owned())
    }

    fn edit(&mut self, text: &str, extension: &str) -> Result<String, String> {
        self.say(&format!("editing {extension}: {text}"));
        self.lines.pop_front().map(str::to_owned).ok_or_else(String::new)
    }
}

fn form(schema: Value) -> Form {
    let (task, question) = ("sign".to_owned(), "Well?".to_owned());
    Form {
        task: task.parse().unwrap(),
        preamble: Preamble { task, question, reads: Vec::new(), optional: false },
        key: Some(("it", schema)),
        draft: Value::Null,
    }
}

/// The value that these lines make, and all that was shown.
#[track_caller]
fn filled(schema: Value, lines: &[&'static str]) -> (Value, String) {
    let mut person = Person { lines: lines.iter().copied().collect(), ..Person::default() };
    let answer = form(schema).fill_in(&mut person);
    let screen = console::strip_ansi_codes(&person.screen).into_owned();
    assert!(person.lines.is_empty(), "it asked for too little:\n{screen}");
    let Some(Answer::Value(value)) = answer else { panic!("it asked for too much:\n{screen}") };
    (value, screen)
}

#[test]
fn a_choice_is_a_number_a_name_or_the_start_of_one() {
    let schema = json!({"type": "string", "enum": ["very_formal", "very_plain", "terse"]});
    for (typed, meant) in [("2", "very_plain"), ("VeryFormal", "very_formal"), ("t", "terse")] {
        let (value, screen) = filled(schema.clone(), &["", "0", "4", "very", ":skip", typed]);
        assert_eq!(value, meant);
        assert_eq!(screen.matches('✗').count(), 5, "{screen}");
    }
}

#[test]
fn a_number_is_asked_for_until_it_is_one_and_within_bounds() {
    let schema = json!({"type": "number", "minimum": 0, "maximum": 1});
    let (value, screen) = filled(schema, &["NaN", "inf", "half", "1.5", "", ".5"]);
    assert_eq!(value, 0.5);
    assert!(screen.contains("it: expected at most 1, found 1.5"), "{screen}");
    let integer = json!({"type": "integer"});
    assert_eq!(filled(integer, &["2.5", "18446744073709551615"]).0, u64::MAX);
}

#[test]
fn empty_text_takes_a_command_and_an_empty_editor_changes_nothing() {
    assert_eq!(filled(json!({"type": "string"}), &["", ":edit", " ", ":none"]).0, "");
}

#[test]
fn json_is_the_last_resort_and_an_editor_gets_what_did_not_parse() {
    let pair = json!({"type": "array", "prefixItems": [{"type": "integer"}, {"type": "string"}]});
    let (value, screen) = filled(pair, &["[1, oops]", ":edit", "[1, 2]", r#"[1, "a"]"#]);
    assert_eq!(value, json!([1, "a"]));
    for shown in ["it is [integer, string]", "editing json: [1, oops]", "it[1]: expected string"] {
        assert!(screen.contains(shown), "{shown} is not in\n{screen}");
    }
    assert_eq!(filled(json!({}), &["[{}]"]).0, json!([{}]));
}

#[test]
fn a_list_that_is_refused_keeps_its_items() {
    let set = json!({"type": "array", "items": {"type": "string"}, "uniqueItems": true});
    let (value, screen) = filled(set, &["a", "a", "b", "", "", ":none", "", "c", ""]);
    assert_eq!(value, json!(["a", "b", "c"]));
    assert!(screen.contains("expected unique items"), "{screen}");
}

#[test]
fn a_list_has_as_many_items_as_its_bounds_allow() {
    let list = json!({"type": "array", "items": {"type": "boolean"}, "minItems": 1, "maxItems": 2});
    assert_eq!(filled(list, &["", "y", "NO"]).0, json!([true, false]));
}

#[test]
fn a_null_item_is_not_the_end_of_its_list() {
    let list = json!({"type": "array", "items": {"type": ["integer", "null"]}});
    assert_eq!(filled(list.clone(), &["y", "", "y", "3", ""]).0, json!([null, 3]));
    assert_eq!(filled(list, &["y", "1", ":restart", "", "", ""]).0, json!([1]));
}

#[test]
fn a_restart_keeps_what_was_typed() {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let lines = ["a", "1", "b", "2", "c", ":restart", ":none", "", "", ""];
    assert_eq!(filled(map, &lines).0, json!({"b": 2}));
    let list = json!({"type": "array", "items": {"type": "integer"}});
    assert_eq!(filled(list, &["1", ":restart", "", ""]).0, json!([1]));
}

#[test]
fn a_key_that_does_not_match_can_be_taken_back() {
    let map = json!({
        "type": "object",
        "patternProperties": {"^\\d+$": {"type": "boolean"}},
        "additionalProperties": false,
    });
    let (value, screen) = filled(map, &["x", "y", "", ":none", "7", "n", ""]);
    assert_eq!(value, json!({"7": false}));
    assert!(screen.contains("it.x: expected a key that matches"), "{screen}");
}

#[test]
fn a_struct_that_must_hold_itself_comes_to_json_and_not_to_a_crash() {
    let inner = json!({"$ref": "#/$defs/Loop"});
    let definition = json!({"type": "object", "properties": {"next": inner}, "required": ["next"]});
    let mut person = Person::default();
    let answer =
        form(json!({"$ref": "#/$defs/Loop", "$defs": {"Loop": definition}})).fill_in(&mut person);
    assert!(
        answer.is_none() && person.screen.contains(".next is {next: Loop}"),
        "{}",
        person.screen
    );
}
