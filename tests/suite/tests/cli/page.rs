//! `graph --format html`, in a browser.

use std::collections::BTreeSet;

use preflow_test_support::{Sandbox, browser};
use serde_json::{Value, json};

use crate::BINARY;

/// What a reader does and sees.
const READER: &str = r#"
    const choose = (name, label) => {
        const field = [...document.querySelectorAll("fieldset")].find((set) => set.firstChild.textContent === name);
        const choice = [...field.querySelectorAll("label, option")].find((one) => one.textContent === label);
        if (choice.matches("label")) return choice.click();
        choice.selected = true;
        choice.dispatchEvent(new Event("change", { bubbles: true }));
    };
    const name = (at) => document.querySelector(`[data-node="${at}"] .name`).textContent;
    const look = () => ({
        dropped: [...document.querySelectorAll(".dropped:not(.block) .name")].map((text) => text.textContent),
        edges: [...document.querySelectorAll(".edge:not(.gone)")].map(({ dataset }) => `${name(dataset.from)} > ${name(dataset.to)}`),
    });
"#;

/// Each control of `switches`, and for each of its choices the option that means the same.
const CONTROLS: [(&str, &[(&str, &str)]); 6] = [
    (
        "mode",
        &[
            ("fresh", "--input mode=fresh"),
            ("update", "--input mode=update"),
            ("audit", "--input mode=audit"),
        ],
    ),
    ("note", &[("set", "--input note=x"), ("absent", "--input note=")]),
    ("names", &[("set", r#"--input names=["a"]"#), ("empty", "--input names=[]")]),
    (
        "ticket",
        &[
            ("urgent true", r#"--input ticket={"urgent":true}"#),
            ("urgent false", r#"--input ticket={"urgent":false}"#),
            ("absent", "--input ticket="),
        ],
    ),
    ("big", &[("true", "--trait big=true"), ("false", "--trait big=false")]),
    ("quick", &[("true", "--flag quick=true"), ("false", "--flag quick=false")]),
];

fn set(names: &Value) -> BTreeSet<String> {
    serde_json::from_value(names.clone()).unwrap()
}

/// The dropped tasks and the edges of the text format.
fn resolved_by_the_runtime(sandbox: &Sandbox, options: &str) -> [BTreeSet<String>; 2] {
    let text = sandbox.line(&format!("graph switches{options}")).exits(0).stdout;
    let [mut dropped, mut edges] = [BTreeSet::new(), BTreeSet::new()];
    for line in text.lines() {
        if let Some(names) = line.strip_prefix("dropped: ") {
            dropped.extend(names.split(", ").map(str::to_owned));
        } else if let Some((task, rest)) = line.split_once("  after ") {
            let earlier = rest.split("  ").next().unwrap().split(", ");
            edges.extend(
                earlier.map(|one| format!("{} > {}", one.trim_matches(['[', ']']), task.trim())),
            );
        }
    }
    [dropped, edges]
}

#[test]
#[ignore = "needs chromium"]
fn the_page_resolves_every_variant_as_the_runtime_does() {
    let mut variants = vec![(Vec::new(), String::new())];
    for (name, choices) in CONTROLS {
        let extend = |(clicks, options): &(Vec<_>, String),
                      &(label, option): &(&'static str, &str)| {
            ([clicks.clone(), vec![[name, label]]].concat(), format!("{options} {option}"))
        };
        variants =
            variants.iter().flat_map(|v| choices.iter().map(move |c| extend(v, c))).collect();
    }
    let sandbox = Sandbox::new(BINARY);
    let html = sandbox.line("graph switches --format html").exits(0).stdout;
    let clicks = json!(variants.iter().map(|(clicks, _)| clicks).collect::<Vec<_>>());
    let script = format!(
        "{READER} return {clicks}.map((clicks) => (clicks.forEach((click) => choose(...click)), look()));"
    );
    let seen = browser::evaluate(&html, &script);

    assert_eq!(seen.as_array().unwrap().len(), 144);
    for ((_, options), seen) in variants.iter().zip(seen.as_array().unwrap()) {
        let expected = resolved_by_the_runtime(&sandbox, options);
        assert_eq!([set(&seen["dropped"]), set(&seen["edges"])], expected, "{options}");
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_page_starts_from_what_was_given() {
    let sandbox = Sandbox::new(BINARY);
    let dropped = |options: &str| {
        let html =
            sandbox.line(&format!("graph changelog --format html {options}")).exits(0).stdout;
        browser::evaluate(&html, &format!("{READER} return look().dropped;"))
    };
    assert_eq!(dropped("--flag translate=true"), json!(["extend"]));
    assert_eq!(dropped("--all"), json!([]));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_keeps_text_as_text_and_inside_its_box() {
    let html = Sandbox::new(BINARY).line("graph switches --all --format html").exits(0).stdout;
    let script = r#"
        document.querySelector('[data-node="1"]').dispatchEvent(new Event("click"));
        const spills = (text) => text.getBBox().width > text.parentNode.querySelector("rect").getBBox().width;
        return [
            [...document.querySelectorAll(".about")].map((about) => about.textContent),
            [...document.querySelectorAll(".node text")].filter(spills).length,
            performance.getEntriesByType("resource").length,
        ];
    "#;
    let about = [
        r#"Does nothing, in many ways: <b>&"so"</b></script>."#,
        r#"Finds <what> is there & "says" so."#,
    ];
    assert_eq!(browser::evaluate(&html, script), json!([about, 0, 0]));
}
