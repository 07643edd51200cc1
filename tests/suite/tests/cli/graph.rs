//! `graph`, in the formats that are text.

use preflow_test_support::Sandbox;
use serde_json::{Value, json};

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

#[test]
fn every_format_shows_asks_and_paces_and_keeps_a_literal_as_text() {
    let sandbox = Sandbox::new(BINARY);
    let graph = |format| sandbox.run(&["graph", "gauges", "--all", "--format", format]).exits(0);
    for format in ["text", "mermaid", "dot"] {
        insta::assert_snapshot!(format!("gauges_{format}"), graph(format).stdout);
    }
    let tasks = graph("json").json()["tasks"].take();
    let [.., greet, wave, say] = &tasks.as_array().unwrap()[..] else { panic!("{tasks}") };
    assert_eq!(greet["blocks"], json!([{"block": "for name in names", "limit": "flags.width"}]));
    assert_eq!(
        json!([wave["blocks"][0]["in_order"], wave.get("ask"), say["ask"]]),
        json!([true, null, true])
    );

    let svg = graph("svg").stdout;
    let literal =
        r"&quot;&lt;b&gt;\&quot;#1\&quot;[2] &amp;lt; `_x_` \\ \n\u{1b}[31m&lt;/script&gt;&quot;<";
    for part in ["node ask", ">limit flags.width<", ">in order<", literal] {
        assert!(svg.contains(part), "{part} is not in {svg}");
    }
    assert_eq!(graph("html").stdout.matches("</script>").count(), 2);
}

#[test]
fn comparisons_of_parameters_drop_tasks() {
    let line = "graph gauges --format json --input bar=0.1 --input least=5 --input most=5";
    assert_eq!(
        Sandbox::new(BINARY).line(line).exits(0).json()["dropped"],
        json!(["high", "deep", "wide", "small", "busy", "ordered", "count", "over", "wave"])
    );
}

/// A line for each control of the page, with its choices. A `*` marks the one that it starts at.
#[test]
fn the_page_has_a_choice_for_each_interval_and_variant() {
    let line =
        r#"graph gauges --format html --input most=4 --input step={"kind":"wait","seconds":9}"#;
    let html = Sandbox::new(BINARY).line(line).exits(0).stdout;
    let model = html.split_once(r#"id="model">"#).unwrap().1.split_once("</script>").unwrap().0;
    let mut text = String::new();
    for control in model.parse::<Value>().unwrap()["controls"].as_array().unwrap() {
        text += &format!("{}\n", control["name"].as_str().unwrap());
        for (at, choice) in control["choices"].as_array().unwrap().iter().enumerate() {
            let mark = if control["chosen"] == at { '*' } else { ' ' };
            let typed = choice["typed"].as_str().map(|typed| format!("  (typed as {typed})"));
            text += &format!(
                "  {mark} {}{}\n",
                choice["label"].as_str().unwrap(),
                typed.unwrap_or_default()
            );
        }
    }
    insta::assert_snapshot!(text);
}

#[test]
fn a_guarded_program_shows_its_tainted_paths_and_what_is_unreviewed() {
    let mut sandbox = Sandbox::new(BINARY);
    sandbox.set_env("AS_INBOX", "1");
    let print = |options: &str| sandbox.line(&format!("graph inbox {options}")).exits(0).stdout;
    let formats = [
        "--format text",
        "--expand --flag patches=true",
        "--format json",
        "--format mermaid",
        "--format dot",
    ];
    insta::assert_snapshot!("guarded", formats.map(print).join("\n"));
    assert_eq!(print("--format svg").matches(r#"class="edge tainted""#).count(), 1);
    let dry = sandbox.line("run inbox --dry-run").exits(0).stdout;
    assert!(dry.contains("unreviewed: note: \"it only goes to the log\""), "{dry}");
}
