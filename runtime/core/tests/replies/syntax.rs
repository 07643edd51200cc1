//! How far a report may depart from JSON.

use serde_json::{Value, json};

use crate::reader::Reader;
use crate::zoo::Point;
use crate::{block, refused, taken};

#[test]
fn a_trailing_comma_is_taken() {
    assert_eq!(taken::<Value>(r#"{"a": [1, 2,],}"#), json!({ "a": [1, 2] }));
}

#[test]
fn a_comment_is_taken() {
    let list = "[1, // it's } one\r\n /* \"two\" ``` */ 2, \"// /* three\"]";
    assert_eq!(taken::<Value>(list), json!([1, 2, "// /* three"]));
    let report = "{ // first\n\"value\": 1, \"status\": \"done\"}";
    for reply in [report, &format!("```flow-report\n// The report:\n{report} /* the end */\n```")] {
        assert_eq!(Reader::of::<u8>().read(reply), Ok(json!(1)), "{reply}");
    }
}

#[test]
fn single_quotes_are_taken() {
    assert_eq!(taken::<Value>(r#"{'a': 'it\'s "so"'}"#), json!({ "a": "it's \"so\"" }));
}

#[test]
fn a_bare_key_is_taken() {
    assert_eq!(taken::<Value>("{a_b: 1, größe: 2, 3: 4}"), json!({ "a_b": 1, "größe": 2, "3": 4 }));
}

#[test]
fn a_raw_line_break_in_a_string_is_taken() {
    assert_eq!(taken::<String>("\"a\n\nb\\\\\r\nc\""), "a\n\nb\\\r\nc");
    let fault = refused::<Value>("[\"a\nb\",\n1 2]");
    assert!(fault.contains("Expected comma on line 3"), "{fault}");
}

#[test]
fn nothing_else_is_let_through() {
    for value in [
        "[1 2]",
        r#"{"a": 1 "b": 2}"#,
        r#"["a" "b"]"#,
        "[{} {}]",
        "[1,,2]",
        "[,]",
        r#"{"a"}"#,
        "[1}",
        "word",
        "True",
        "None",
        "NaN",
        "Infinity",
        "0x10",
        "+1",
        ".5",
        "5.",
        "01",
        "1e999",
        "[1, ...]",
        r#""\x41""#,
        r#""\d""#,
        r#""\ud83d""#,
        "\"a\\\nb\"",
        r#""a "b" c""#,
        "“a”",
        "1 # one\n",
    ] {
        let fault = refused::<Value>(value);
        assert!(fault.starts_with("the report is not a valid JSON object: "), "{value}: {fault}");
    }
}

#[test]
fn a_report_that_is_cut_off_goes_back() {
    for cut in
        ["", ", ", ", 'summary': 'a", ", \"summary\": \"a\n```", " /* a", " // a }", "} /* a"]
    {
        let reply = format!("```flow-report\n{{\"value\": 1, \"status\": \"done\"{cut}");
        let fault = Reader::of::<u8>().read(&reply).unwrap_err();
        assert_eq!(fault, "the report is cut off before its JSON ends", "{cut}");
    }
}

#[test]
fn a_missing_or_unknown_field_goes_back() {
    assert_eq!(refused::<Point>("{label: 'a'}"), "value.x: missing; expected integer");
    assert_eq!(refused::<Point>("{x: 1, y: 2}"), "value.y: unknown field; the contract has label");
    assert_eq!(
        refused::<Point>("'{x: 1, y: 2}'"),
        "value.y: unknown field; the contract has label"
    );
    let fault = refused::<Vec<Point>>("[{x: 1, Label: 'a'}]");
    assert_eq!(fault, "value[0].Label: unknown field; the contract has label");
}

#[test]
fn a_field_given_twice_goes_back_if_its_values_differ() {
    for (value, name) in
        [("{x: 1, 'x': 2}", "x"), (r#"[[{x: 1, "\u0078": 2}]]"#, "x"), ("1, value: 2", "value")]
    {
        let fault = refused::<Value>(value);
        assert!(
            fault.ends_with(&format!("`{name}` is given twice, with different values")),
            "{fault}"
        );
    }
    assert!(refused::<Point>("'{x: 1, x: 2}'").starts_with("value: expected {x: integer"));
    assert_eq!(taken::<Value>("{x: [1], x: [1]}, status: 'done'"), json!({ "x": [1] }));
}

#[test]
fn a_report_is_as_deep_as_json_is_read_elsewhere() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(taken::<Value>(&nested(126)).to_string(), nested(126));
    assert!(refused::<Value>(&nested(127)).ends_with("it is over 127 levels deep"));
    assert!(Reader::of::<Value>().read(&block(nested(100_000))).is_err());
}
