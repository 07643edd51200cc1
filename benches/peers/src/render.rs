//! Renders one 4 KB prompt, with 12 placeholders, an `if` and a loop of 10, in three engines.
//!
//! Each engine gets its template parsed and its values in its own form beforehand, so only rendering is timed.

use std::hint::black_box;

use anyhow::Result;
use askama::Template as _;
use preflow_prompt::{File, Interface, Name, PromptSet, Task, Type, TypeId};
use serde::Serialize;

use crate::Bench;
use crate::measure::{medians, timed};
use crate::report::{self, Target};

const JINJA: &str = include_str!("../templates/prompt.txt");

#[derive(askama::Template, Serialize)]
#[template(path = "prompt.txt")]
struct Values {
    range: &'static str,
    project: &'static str,
    audience: &'static str,
    title: &'static str,
    version: &'static str,
    branch: &'static str,
    owner: &'static str,
    channel: &'static str,
    date: &'static str,
    tone: &'static str,
    notes: Notes,
    breaking: bool,
    fixes: Vec<String>,
}

#[derive(Serialize)]
struct Notes {
    title: &'static str,
    body: &'static str,
}

fn values() -> Values {
    Values {
        range: "v1.4.0..v1.5.0",
        project: "storefront",
        audience: "users",
        title: "The spring release",
        version: "1.5.0",
        branch: "release/1.5",
        owner: "the platform team",
        channel: "stable",
        date: "2026-04-02",
        tone: "plain",
        notes: Notes { title: "What is new", body: "Search is faster." },
        breaking: true,
        fixes: (1..=10).map(|number| format!("Fix number {number}")).collect(),
    }
}

/// The same template in preflow's syntax, as the prompt of a task whose inputs are `names`.
fn prompt_set<'a>(names: impl Iterator<Item = &'a String>) -> PromptSet {
    let text = JINJA
        .replace("{% if breaking %}", "{{#if breaking}}")
        .replace("{% endif %}", "{{/if}}")
        .replace(
            "{% for fix in fixes %}- {{ fix }}\n{% endfor %}",
            "{{#each fixes}}\n- {{this}}\n{{/each}}\n",
        );
    let fields = vec![("title".to_owned(), TypeId(0)), ("body".to_owned(), TypeId(0))];
    let input = |name: &String| {
        let ty = ["breaking", "fixes", "notes"]
            .iter()
            .position(|other| other == name)
            .map_or(0, |at| at + 1);
        Name { name: name.clone(), ty: TypeId(ty as u32), optional: false }
    };
    let interface = Interface {
        types: vec![
            Type::Text,
            Type::Bool,
            Type::List(TypeId(0)),
            Type::Struct { name: "Notes".to_owned(), fields, view: None },
        ],
        globals: names.map(input).collect(),
        tasks: vec![Task { name: "draft".to_owned(), agent: true, ..Task::default() }],
        ..Interface::default()
    };
    let file = File { name: "draft".to_owned(), path: "draft.md".to_owned(), text: text.into() };
    PromptSet::check(&interface, &[file], &[]).set.expect("the prompt is sound")
}

/// Seconds for one call, over enough of them for the clock.
fn each(render: impl Fn() -> String) -> f64 {
    timed(|| (0..1_000).for_each(|_| drop(black_box(render())))) / 1_000.0
}

pub fn measure(_: &Bench) -> Result<()> {
    let values = values();
    let askama = || black_box(&values).render().unwrap();

    let mut environment = minijinja::Environment::new();
    environment.add_template("prompt", JINJA).unwrap();
    let jinja = environment.get_template("prompt").unwrap();
    let context = minijinja::Value::from(minijinja::value::Serde(&values));
    let minijinja = || jinja.render(black_box(context.clone())).unwrap();

    let json = serde_json::to_value(&values).unwrap();
    let members = json.as_object().unwrap();
    let (set, arguments) = (prompt_set(members.keys()), Vec::from_iter(members.values()));
    let template = &set.task(0).unwrap().template;
    let preflow = || template.render(&|position| Some(black_box(&arguments)[position])).unwrap();

    // The other two drop a template's last line break.
    assert_eq!(preflow().trim_end(), askama());
    assert_eq!(preflow().trim_end(), minijinja());

    let [ours, askama, minijinja] =
        medians(501, [&|| each(preflow), &|| each(askama), &|| each(minijinja)]);
    report::ratio(
        "rendering: minijinja / preflow",
        [minijinja, ours],
        report::time,
        Target::AtLeast(3.0),
    );
    report::ratio("rendering: preflow / askama", [ours, askama], report::time, Target::AtMost(3.0));
    Ok(())
}
