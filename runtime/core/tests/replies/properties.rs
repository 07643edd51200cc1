//! What holds for any value, in any of the ways in which it may be written.

use preflow_core::protocol::Verdict;
use preflow_core::types::{Redactor, Secret};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::reader::Reader;
use crate::zoo::Zoo;

/// What could mislead a search or a parser.
const PIECES: &[&str] = &[
    "a",
    "é😀",
    " ",
    "\n",
    "\r\n",
    "\t",
    "\"",
    "'",
    "\\",
    "//",
    "/*",
    "*/",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "2",
    "true",
    "```",
    "\n```flow-report\n",
    "{\"status\": \"failed\"}",
    "{status: 'blocked'}",
    "<think>",
    "</think>",
];

const VARIANTS: &[&str] =
    &["high", "very_formal", "empty_space", "dot", "rounded_box", "all_of", "any_of", "above"];

fn text() -> impl Strategy<Value = String> {
    vec(select(PIECES), 0..6).prop_map(|pieces| pieces.concat())
}

/// The JSON that serde writes for a [`Zoo`].
fn zoo() -> impl Strategy<Value = Value> {
    let tone = || select(&VARIANTS[..2]);
    let point = || {
        (any::<i32>(), option::of(text())).prop_map(|(x, label)| json!({ "x": x, "label": label }))
    };
    let figure = prop_oneof![
        Just(json!("empty_space")),
        point().prop_map(|point| json!({ "dot": point })),
        any::<u8>()
            .prop_map(|n| json!({ "rounded_box": { "width": n, "height": 1, "radius": 0 } })),
    ];
    let filter = any::<u8>().prop_map(|limit| json!({ "op": "above", "limit": limit }));
    let filter = filter.prop_recursive(3, 6, 2, |inner| {
        (select(&["all_of", "any_of"][..]), vec(inner, 0..3))
            .prop_map(|(op, args)| json!({ "op": op, "args": args }))
    });
    let tree = any::<u8>().prop_map(Value::from).prop_recursive(3, 6, 2, |inner| {
        (select(&["left", "right"][..]), any::<bool>(), vec(inner, 0..3))
            .prop_map(|(side, flag, below)| json!({ side: flag, "below": below }))
    });
    let scalars =
        (text(), any::<(u8, i64, bool)>(), prop::num::f64::NORMAL, "[A-Z]{1,3}-[0-9]{1,3}");
    let groups =
        (option::of(point()), btree_set(text(), 0..3), btree_map(tone(), any::<u8>(), 0..3));
    let enums = (tone(), option::of(tone()), vec(figure, 0..3), filter, tree);
    (scalars, groups, enums).prop_map(|(scalars, (point, tags, by_tone), enums)| {
        let (text, (count, offset, flag), ratio, ticket) = scalars;
        let (tone, fallback, figures, filter, tree) = enums;
        json!({
            "text": text, "count": count, "offset": offset, "ratio": ratio, "flag": flag, "tone": tone,
            "fallback": fallback, "point": point, "pair": [count, text], "tags": tags, "by_tone": by_tone,
            "figures": figures, "filter": filter, "tree": tree, "ticket": ticket,
        })
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    TrailingComma,
    Comment,
    SingleQuotes,
    BareKey,
    RawLineBreak,
    UnicodeEscapes,
    VariantCase,
    WholeFloat,
    QuotedScalar,
    StringOfJson,
}

const WAYS: &[Way] = &[
    Way::TrailingComma,
    Way::Comment,
    Way::SingleQuotes,
    Way::BareKey,
    Way::RawLineBreak,
    Way::UnicodeEscapes,
    Way::VariantCase,
    Way::WholeFloat,
    Way::QuotedScalar,
    Way::StringOfJson,
];

/// Writes a report, in some of the ways that are taken.
#[derive(Clone, Debug)]
struct Writer {
    ways: Vec<Way>,
    order: Vec<&'static str>,
    fence: Option<&'static str>,
}

fn writer() -> impl Strategy<Value = Writer> {
    let mixed = proptest::sample::subsequence(WAYS, 0..=WAYS.len());
    let ways = prop_oneof![1 => Just(Vec::new()), 4 => vec(select(WAYS), 1), 4 => mixed];
    let order = Just(vec!["value", "summary", "status", "handoff"]).prop_shuffle();
    (ways, order, option::of(select(&["flow-report", "json"][..])))
        .prop_map(|(ways, order, fence)| Writer { ways, order, fence })
}

impl Writer {
    fn has(&self, way: Way) -> bool {
        self.ways.contains(&way)
    }

    /// A reply that ends with the report's last brace.
    fn report(&self, value: &Value) -> String {
        let report =
            json!({ "value": value, "summary": value["text"], "status": "done", "handoff": "" });
        let fields = self.order.iter().map(|name| self.field(name, &report[name], 1));
        let fence = self.fence.map(|label| format!("```{label}\n")).unwrap_or_default();
        format!("It's done.\n{fence}{{{}}}", self.join(fields))
    }

    fn value(&self, json: &Value, depth: usize) -> String {
        let written = match json {
            Value::String(text) => return self.string(&self.variant(text)),
            Value::Number(n)
                if self.has(Way::WholeFloat) && n.as_u64().is_some_and(|n| n < 256) =>
            {
                format!("{n}.0")
            }
            Value::Array(items) => {
                format!("[{}]", self.join(items.iter().map(|item| self.value(item, depth + 1))))
            }
            Value::Object(fields) => {
                format!(
                    "{{{}}}",
                    self.join(fields.iter().map(|(name, json)| self.field(name, json, depth + 1)))
                )
            }
            _ => json.to_string(),
        };
        let is_quoted = match json {
            Value::Number(_) | Value::Bool(_) => self.has(Way::QuotedScalar),
            Value::Array(_) | Value::Object(_) => self.has(Way::StringOfJson) && depth <= 2,
            _ => false,
        };
        if is_quoted { self.string(&written) } else { written }
    }

    fn variant(&self, text: &str) -> String {
        let respell = self.has(Way::VariantCase) && VARIANTS.contains(&text);
        if respell { text.to_uppercase().replace('_', "-") } else { text.to_owned() }
    }

    fn field(&self, name: &str, json: &Value, depth: usize) -> String {
        let name = self.variant(name);
        let key = if self.has(Way::BareKey) { name } else { self.quoted(&name, false) };
        format!("{key}: {}", self.value(json, depth))
    }

    fn join(&self, parts: impl Iterator<Item = String>) -> String {
        let comment = if self.has(Way::Comment) { " /* it's } */ // \"]\n" } else { "" };
        let joined = Vec::from_iter(parts).join(&format!(",{comment}"));
        let comma = if self.has(Way::TrailingComma) && !joined.is_empty() { "," } else { "" };
        format!("{comment}{joined}{comma}")
    }

    fn string(&self, text: &str) -> String {
        self.quoted(text, self.has(Way::UnicodeEscapes))
    }

    fn quoted(&self, text: &str, escapes: bool) -> String {
        let quote = if self.has(Way::SingleQuotes) { '\'' } else { '"' };
        let write = |c: char| match c {
            '\n' | '\r' if self.has(Way::RawLineBreak) => c.to_string(),
            _ if c.is_control() || escapes && !c.is_ascii_alphanumeric() => {
                c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
            }
            _ if c == quote || c == '\\' => format!("\\{c}"),
            _ => c.to_string(),
        };
        format!("{quote}{}{quote}", text.chars().map(write).collect::<String>())
    }
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_value_reads_back_equal(value in zoo(), writer in writer()) {
        let reply = writer.report(&value) + if writer.fence.is_some() { "\n```\n" } else { "" };
        prop_assert_eq!(Reader::of::<Zoo>().read(&reply), Ok(value), "{}", reply);
    }

    #[test]
    fn a_secret_is_removed(mut value in zoo(), writer in writer(), inside in text()) {
        let secret = format!("hunter{inside}42");
        value["text"] = format!("({secret})").into();
        value["point"] = json!({ "x": 1, "label": secret });
        let reader = Reader { redactor: Redactor::new([&Secret::new(secret)]), ..Reader::of::<Zoo>() };
        let reply = writer.report(&value);
        let read = reader.read(&reply).unwrap();
        prop_assert_eq!([&read["text"], &read["point"]["label"]], ["([secret])", "[secret]"]);
        let Verdict::Accepted(text, result) = reader.verdict(&reply) else { unreachable!() };
        let kept = format!("{text} {result:?}");
        prop_assert!(!kept.contains("hunter"), "{}", kept);
    }

    #[test]
    fn text_with_no_value_in_it_gives_none(pieces in vec(select(PIECES), 0..40)) {
        prop_assert!(Reader::of::<Value>().read(&pieces.concat()).unwrap_or_default().is_null());
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn no_prefix_of_a_report_is_taken(text in text(), writer in writer()) {
        let value = json!({ "inner": [{ "status": "done", "value": 1 }], "text": text });
        let (reader, reply) = (Reader::of::<Value>(), writer.report(&value));
        for (cut, _) in reply.char_indices() {
            prop_assert!(reader.read(&reply[..cut]).is_err(), "{}", &reply[..cut]);
        }
    }
}
