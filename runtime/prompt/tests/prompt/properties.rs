//! What holds for every input. The generators are seeded, so each run tries the same cases.

use preflow_prompt::{Capability, PromptSet, decode};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::{DRAFT, arguments, file, files, interface};
use crate::trial::{accepted, check, fill, render};

fn pieces(of: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    vec(select(of), 0..most).prop_map(|pieces| pieces.concat())
}

const PROSE: &[&str] = &[
    "{ ", "}", "}}", "\\", "$", "`", "```", "\n", " ", "\t", "---", "a: b", "é", "🎉", "<b>",
    "#if", "range",
];

const SYNTAX: &[&str] = &[
    "{{",
    "}}",
    "{",
    "\\",
    "$",
    "`",
    "```",
    "\n",
    "\r",
    " ",
    "---\n",
    "#if ",
    "#each ",
    "/if",
    "/each",
    "else",
    "!",
    "!--",
    ">",
    "==",
    "|",
    ".",
    "range",
    "this",
    "é",
    "\u{feff}",
    "\u{202e}",
    "tools: ",
    "literal: ",
    "code",
    "description: ",
    ": ",
    "[",
    "]",
    "&a ",
    "*a",
    "\"",
    "- ",
];

const PATHS: &[&str] = &[
    "range",
    "guide",
    "guide.title",
    "token",
    "changes.all",
    "changes.fixes",
    "this",
    "this.link",
    "this.tags",
    "@index",
];

/// A template as a tree, which the test can judge and run for itself.
#[derive(Clone, Debug)]
enum Model {
    Print(&'static str),
    Block(&'static str, &'static str, Vec<Model>, Vec<Model>),
}

fn models() -> impl Strategy<Value = Vec<Model>> {
    let model = select(PATHS).prop_map(Model::Print).prop_recursive(4, 12, 2, |inner| {
        (
            select(&["if", "unless", "each"][..]),
            select(PATHS),
            vec(inner.clone(), 0..3),
            vec(inner, 0..2),
        )
            .prop_map(|(kind, path, then, otherwise)| Model::Block(kind, path, then, otherwise))
    });
    vec(model, 1..3)
}

fn spell(models: &[Model]) -> String {
    let one = |model: &Model| match model {
        Model::Print(path) => format!("<{{{{{path}}}}}>"),
        Model::Block(kind, path, then, otherwise) => {
            format!(
                "{{{{#{kind} {path}}}}}{}{{{{else}}}}{}{{{{/{kind}}}}}",
                spell(then),
                spell(otherwise)
            )
        }
    };
    models.iter().map(one).collect()
}

/// A naive renderer that gives nothing if it must print an absent value.
fn interpret(models: &[Model], scope: &Value) -> Option<String> {
    let find = |path: &str| path.split('.').fold(scope, |value, field| &value[field]);
    let one = |model: &Model| match model {
        Model::Print(path) => match find(path) {
            Value::Null => None,
            value => Some(format!(
                "<{}>",
                value.as_str().map_or_else(|| value.to_string(), str::to_owned)
            )),
        },
        Model::Block(kind, path, then, otherwise) => {
            let holds = ![json!(null), json!(false), json!(""), json!([])].contains(find(path));
            if *kind != "each" || !holds {
                return interpret(
                    if holds != (*kind == "unless") { then } else { otherwise },
                    scope,
                );
            }
            let item = |(index, item): (usize, &Value)| {
                let mut inner = scope.clone();
                (inner["this"], inner["@index"]) = (item.clone(), json!(index));
                interpret(then, &inner)
            };
            find(path).as_array()?.iter().enumerate().map(item).collect()
        }
    };
    models.iter().map(one).collect()
}

const TOOLS: &[&str] = &[
    "Read, ",
    "Bash, ",
    "Bash(git:*), ",
    "Bash(git log:*), ",
    "Read(src/**), ",
    "mcp__a, ",
    "mcp__a__b, ",
    "mcp__*, ",
    "*, ",
];

fn tool_keys() -> impl Strategy<Value = String> {
    let key = |key| {
        proptest::option::of(pieces(TOOLS, 3).prop_map(move |tools| format!("{key}: '{tools}'\n")))
    };
    (key("tools"), key("disallowedTools")).prop_map(|(a, b)| {
        format!("---\n{}{}---\nText.", a.unwrap_or_default(), b.unwrap_or_default())
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn text_without_tags_comes_through_unchanged(text in pieces(PROSE, 30)) {
        let text = format!("Text{text}");
        prop_assert_eq!(&render(&text), &text);
        prop_assert_eq!(render(&format!("---\nlabel: x\n---\n{text}")), text);
    }

    #[test]
    fn no_value_is_expanded_twice(value in pieces(SYNTAX, 12), tag in select(&["{{range}}", "{{> p}}", "{{#if range}}"][..])) {
        let value = format!("{value}{tag}");
        let mut arguments = arguments();
        (arguments[0], arguments[6]) = (Some(json!(value)), Some(json!({"fixes": [value]})));
        let set = accepted(check(&[("draft", "{{range}}{{> p}}"), ("partials/p", "{{#each changes.fixes}}{{this}}{{/each}}")]));
        prop_assert_eq!(fill(&set.task(DRAFT).unwrap().template, &arguments), value.repeat(2));
    }

    #[test]
    fn a_checked_template_renders_and_never_lacks_a_value(models in models()) {
        let Some(set) = check(&[("draft", &spell(&models))]).set else { return Ok(()) };
        for guide in [None, Some(json!({"title": "T", "body": ""})), Some(json!({"title": "", "body": ""}))] {
            let mut arguments = arguments();
            arguments[7] = guide;
            let scope = json!({"range": arguments[0], "token": true, "changes": arguments[6], "guide": arguments[7]});
            prop_assert_eq!(Some(fill(&set.task(DRAFT).unwrap().template, &arguments)), interpret(&models, &scope));
        }
    }

    #[test]
    fn no_bytes_make_the_parser_panic(
        start in select(&["", "---\n"][..]),
        text in pieces(SYNTAX, 24),
        noise in prop_oneof![3 => Just(Vec::new()), 1 => vec(any::<u8>(), 0..8)],
        end in select(&["", "\n---\nText."][..]),
    ) {
        let faults = match decode("draft.md", [start.as_bytes(), text.as_bytes(), &noise, end.as_bytes()].concat()) {
            Ok(text) => check(&[("draft", &text)]).diagnostics,
            Err(fault) => vec![fault],
        };
        for fault in faults {
            prop_assert!(fault.to_string().contains("draft.md"));
        }
    }

    #[test]
    fn an_accepted_override_permits_nothing_new(base in tool_keys(), over in tool_keys()) {
        let built_in = files(&[("draft", &base)]);
        let Some(merged) = PromptSet::check_overrides(&interface(), &built_in, &[file("draft", &over)]).set else { return Ok(()) };
        let permitted = |set: &PromptSet| {
            let tools = set.task(DRAFT).unwrap().frontmatter.tools();
            let commands = ["git log", "git push", "ls"].map(|command| tools.permits_use(Capability::Run, command));
            let paths = ["src/a", "b"].map(|path| tools.permits_use(Capability::Read, path));
            let calls = [("a", "b"), ("a", "c"), ("d", "b")].map(|(server, tool)| tools.permits_mcp(server, tool));
            [&commands[..], &paths, &calls, &[tools.permits(Capability::Fetch)]].concat()
        };
        let before = permitted(&accepted(check(&[("draft", &base)])));
        prop_assert!(permitted(&merged).into_iter().zip(before).all(|(now, before)| before || !now));
    }
}
