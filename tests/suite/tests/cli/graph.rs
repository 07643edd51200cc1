//! `graph`, in the formats that are text.

use preflow_test_support::Sandbox;
use serde_json::json;

use crate::BINARY;

#[test]
fn dropped_tasks_are_spliced_out() {
    let graph = Sandbox::new(BINARY)
        .line("graph switches --format json --input mode=fresh")
        .exits(0)
        .json();
    assert_eq!(graph["dropped"], json!(["scan", "weigh", "trim", "annotate", "greet", "wave"]));
    let tasks = json!([
        {"task": "start", "after": []},
        {"task": "guess", "after": ["start"], "when": "!has(found)"},
    ]);
    assert_eq!(graph["tasks"].as_array().unwrap()[..2], tasks.as_array().unwrap()[..]);
}

#[test]
fn only_an_input_that_a_condition_tests_is_needed() {
    let sandbox = Sandbox::new(BINARY);
    let graph =
        sandbox.line("graph changelog --format json --trait has_changelog=true").exits(0).json();
    assert_eq!(graph["dropped"], json!(["draft", "translate"]));
    sandbox
        .line("graph switches")
        .exits(2)
        .says("--input mode=<fresh | update | audit>")
        .says("--all");
    assert_eq!(
        sandbox.line("graph switches --all --format json").exits(0).json()["dropped"],
        json!([])
    );
}

#[test]
fn the_graph_drops_what_a_run_drops() {
    let sandbox = Sandbox::new(BINARY);
    for mode in ["fresh", "update", "audit"] {
        for rest in ["--flag quick=true", "--trait big=true --input note=x"] {
            let options = format!(r#"switches --input mode={mode} --input names=["a"] {rest}"#);
            let graph = sandbox.line(&format!("graph {options} --format json")).exits(0).json();
            let dry = sandbox.line(&format!("run {options} --dry-run --json")).exits(0).json();
            assert_eq!(graph["dropped"], dry["dropped"]);
        }
    }
}

#[test]
fn every_format_shows_blocks_planners_and_conditions() {
    let sandbox = Sandbox::new(BINARY);
    for format in ["text", "mermaid", "dot", "json"] {
        let graph = sandbox.line(&format!("graph pipeline --all --format {format}")).exits(0);
        insta::assert_snapshot!(format, graph.stdout);
    }
    let svg = sandbox.line("graph pipeline --all --format svg").exits(0).stdout;
    for part in
        ["node planner", ">repeat 3 until verdict.passed<", ">for step in ", ">when flags.lint<"]
    {
        assert!(svg.contains(part), "{part} is not in {svg}");
    }
}

#[test]
fn text_stays_text() {
    let sandbox = Sandbox::new(BINARY);
    let svg = sandbox.line("graph switches --all --format svg").exits(0).stdout;
    assert!(svg.contains("Finds &lt;what&gt; is there &amp; &quot;says&quot; so."));
    let mermaid = sandbox.line("graph switches --all --format mermaid").exits(0).stdout;
    assert!(
        mermaid.contains("traits.big #38;#38; !flags.quick") && mermaid.contains(" end_9["),
        "{mermaid}"
    );
}
