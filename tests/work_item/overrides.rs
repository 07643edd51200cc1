//! Replacing the prompts, one at a time.

use serde_json::json;

use crate::fixture::{Fixture, PR_URL, Values, assert_has};

fn replace(fixture: &Fixture, prompt: &str, text: &str) {
    fixture.write(format!("../home/prompts/work-item/{prompt}.md"), text);
}

#[test]
fn each_prompt_is_replaced_by_itself() {
    let prompts = [
        ("triage", "triage"),
        ("spec", "spec"),
        ("review", "review"),
        ("issue-enrich", "enrich"),
        ("implement", "implement"),
        ("frame/report", "spec"),
        ("frame/task", "spec"),
        ("frame/continuation", "spec"),
    ];
    for (prompt, kind) in prompts {
        let fixture = Fixture::new();
        replace(&fixture, prompt, "Our own words on {{key}}.");
        fixture
            .report(json!({"status": "needs_input", "summary": "Stuck.", "questions": ["Why?"]}));
        fixture.run_item(json!({"kind": kind}), &[]);
        if prompt == "frame/continuation" {
            fixture.resume(&["--answer", "spec=Because."]).exits(3);
        }
        let request = fixture.request(fixture.calls());
        assert_eq!(request.matches("Our own words on SHOP-1.").count(), 1, "{prompt}: {request}");
        assert_eq!(request.contains("# Work item SHOP-1"), prompt != "frame/task");
    }
}

#[test]
fn an_unknown_placeholder_stops_the_run_before_it_starts() {
    let fixture = Fixture::new();
    replace(&fixture, "frame/task", "{{titel}}");
    fixture.run_item(json!({}), &[]).exits(2).says("titel");
    assert!(fixture.calls() == 0 && !fixture.path("shop.worktrees").exists());
}

#[test]
fn a_broken_receipt_gives_way_to_the_built_in_one() {
    let fixture = Fixture::new();
    replace(&fixture, "decision-receipt", "{{decison}}");
    let run = fixture.run_item(json!({}), &[]).exits(0).says("decison");
    assert_has(&run.text("receipt"), "### Policy decision: ALLOW");
}

#[test]
fn a_receipt_has_thirteen_placeholders() {
    let fixture = Fixture::new();
    let template = "{{decision}}|{{evaluator}}|{{reason}}|{{key}}|{{runId}}|{{fileCount}}|{{timestamp}}|\
                    {{prUrl}}|{{intentLine}}|{{riskSurfacesLine}}|{{prLine}}|{{surfaceNotesList}}|\
                    {{changedFilesList}}";
    replace(&fixture, "decision-receipt", template);
    let receipt = fixture.run_item(json!({}), &["--flag", "publish=true"]).exits(0).text("receipt");
    let entry = &fixture.decisions()[0];
    let expected = [
        "ALLOW",
        "built-in default",
        "no policy was given",
        "SHOP-1",
        entry["run"].as_str().unwrap(),
        "1",
        entry["timestamp"].as_str().unwrap(),
        PR_URL,
        "\n- Agent intent: Totals are whole cents",
        "\n- Risk surfaces: app",
        &format!("\n- PR: {PR_URL}"),
        "\n  - app: Old totals may shift",
        "\n  - `rounding.txt`",
    ];
    assert_eq!(receipt, expected.join("|"));
}
