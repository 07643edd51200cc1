//! What a request offers a task to answer, and how it describes a type.

use preflow::Overrides;
use preflow::agent::Request;
use preflow::testing::{Line, Script};
use preflow_suite::requests::ordered::{Inputs, PROGRAM};
use preflow_suite::runtime::planned;
use serde_json::json;

async fn request(task: &str) -> Request {
    let dry = PROGRAM.run(Inputs::default()).dry_run().await.unwrap();
    dry.tasks.into_iter().find(|it| it.task.name() == task).unwrap().request.unwrap()
}

/// Asserts that each of the names is quoted after the one before it.
#[track_caller]
fn assert_order(text: &str, names: &str) {
    let mut rest = text;
    for name in names.split(' ') {
        let found = rest.split_once(&format!("\"{name}\":"));
        rest = found.unwrap_or_else(|| panic!("`{name}` is out of order in {text}")).1;
    }
}

#[tokio::test]
async fn the_frame_offers_only_what_the_task_may_answer() {
    for (task, value, not_needed) in
        [("solve", true, false), ("review", true, true), ("tidy", false, true)]
    {
        let request = request(task).await;
        let offers = |word| request.text().contains(word);
        assert_eq!((offers("value"), offers("not_needed")), (value, not_needed), "{task}");
        let schema = request.report_schema.unwrap().to_string();
        assert_eq!(
            (schema.contains("\"value\""), schema.contains("not_needed")),
            (value, not_needed)
        );
    }
    let dry = planned::PROGRAM.run(planned::Inputs::default()).dry_run().await.unwrap();
    let planner = dry.tasks.iter().find(|it| it.task.name() == "plan").unwrap();
    let planner = planner.request.as_ref().unwrap();
    assert!(!planner.text().contains("not_needed"));
    assert_order(&json!(planner.report_schema)["properties"].to_string(), "queue summary status");
}

#[tokio::test]
async fn a_programs_own_frame_can_tell_what_a_task_may_answer() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(dir.path().join("ordered/frame")).unwrap();
    let frame = "Give {{#if task.key}}{{task.key}}{{else}}nothing{{/if}}{{#if task.may_skip}}, or skip{{/if}}.";
    std::fs::write(dir.path().join("ordered/frame/report.md"), frame).unwrap();
    let run = PROGRAM.run(Inputs::default()).overrides(Overrides::new().dir(dir.path()));
    let contracts =
        run.dry_run().await.unwrap().tasks.into_iter().map(|it| it.request.unwrap().contract);
    let contracts = Vec::from_iter(contracts);
    for expected in ["Solve it.\n\nGive solution.", "Tidy it.\n\nGive nothing, or skip."] {
        assert!(contracts.iter().any(|contract| contract == expected), "{contracts:?}");
    }
}

#[tokio::test]
async fn a_schema_is_shown_only_if_it_says_more_than_the_contract_line() {
    let solve = request("solve").await.brief;
    let line = "- `solution`: Solution, where Solution is {reasoning?: string | null, working: list of Line, \
                answer: integer, caveat?: string | null}; Line is {note?: string | null, equation: string}.";
    assert!(solve.contains(line) && !solve.contains("Schema"), "{solve}");
    assert!(request("score").await.brief.contains(r#""maximum":10"#));
    let review = request("review").await.brief;
    let notes = "- `Grade`:\n  - `\"poor\"`: Nothing is right.\n";
    assert!(review.contains(notes) && !review.contains("Schema"), "{review}");
}

#[tokio::test]
async fn the_report_gives_its_value_before_it_says_how_the_work_went() {
    let request = request("solve").await;
    assert_order(&request.contract, "value summary status handoff");
    let schema = request.report_schema.unwrap();
    assert_eq!(schema["required"], json!(["value", "summary", "status"]));
    let fields = "value reasoning working answer caveat summary status handoff questions";
    assert_order(&schema["properties"].to_string(), fields);
    assert_order(&schema["$defs"].to_string(), "note equation");
}

#[tokio::test]
async fn variants_are_in_order_whichever_have_doc_comments() {
    let request = request("review").await;
    assert!(request.brief.contains(r#"Grade is "poor" | "fair" | "good""#), "{}", request.brief);
    let variants = request.report_schema.unwrap()["$defs"]["Grade"]["oneOf"].clone();
    let variants = variants.as_array().unwrap().iter().map(|variant| &variant["const"]);
    assert_eq!(Vec::from_iter(variants), ["poor", "fair", "good"]);
}

#[tokio::test]
async fn a_type_from_outside_is_in_order_wherever_its_parts_lie() {
    let request = request("explore").await;
    let shown = request.brief.split_once("```json").unwrap().1;
    for text in [shown, &request.report_schema.unwrap().to_string()] {
        for names in [
            "why steps by_name yarn cloth again",
            "kind thought query",
            "second_thought action",
            "zeal leaf",
        ] {
            assert_order(text, names);
        }
        assert!(!text.contains("x-preflow"));
    }
}

#[tokio::test]
async fn a_report_may_give_null_for_what_a_strict_schema_makes_it_give() {
    let schema = request("tidy").await.report_schema.unwrap();
    for field in ["handoff", "questions"] {
        assert_eq!(schema["properties"][field]["type"][1], "null");
    }
    let report = json!({ "summary": "", "status": "done", "handoff": null, "questions": null });
    let script = Script::sampling().on("tidy", Line::text(report.to_string()));
    PROGRAM.run(Inputs::default()).agent(script.clone()).await.unwrap();
    assert_eq!(script.requests_for("tidy").len(), 1);
}

#[tokio::test]
async fn a_tagged_variant_that_holds_a_struct_can_be_answered() {
    let step = json!({ "kind": "wrapped", "second_thought": null, "action": "wait" });
    let script = Script::sampling().on("act", Line::value([&step]));
    let values = PROGRAM.run(Inputs::default()).agent(script).await.unwrap();
    assert_eq!(json!(values.steps), json!([step]));
}
