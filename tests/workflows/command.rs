//! Both programs, from the command line.

use preflow_test_support::Sandbox;
use serde_json::{Value, json};

use crate::formats::SINGLE;
use crate::scratch::{check, folder};

/// The exit code, stdout and stderr of `preflow run` with these arguments.
fn run(sandbox: &Sandbox, arguments: &[&str]) -> (i32, String, String) {
    let ran = sandbox.run(&[&["run"], arguments].concat());
    (ran.code, ran.stdout, ran.stderr)
}

const CHECK: [&str; 3] = ["workflow-check", "--input", "workflow=workflow.yaml"];

#[test]
fn findings_fail_the_run_and_are_still_printed() {
    let dir = folder(&[("workflow.yaml", SINGLE)]);
    let (code, out, err) = run(&dir, &CHECK);
    assert_eq!((code, out), (1, check(SINGLE).to_string()));
    assert!(err.contains("2 findings"), "{err}");

    let (code, out, _) = run(&dir, &[&CHECK[..], &["--json"]].concat());
    let values = &serde_json::from_str::<Value>(&out).unwrap()["values"];
    let findings = json!([
        { "kind": "field", "level": "certain", "step": "register", "path": "state.event.gender", "line": 16, "nearest": "sex" },
        { "kind": "key", "level": "certain", "step": "notify", "path": "state.validatedEvent", "line": 18, "nearest": "event" },
    ]);
    assert_eq!((code, &values["findings"]), (1, &findings));
    assert_eq!(
        values["expects"],
        json!([{ "step": "register", "path": "state.orgUnitId", "line": 16 }])
    );
}

#[test]
fn an_expected_key_fails_only_a_strict_run() {
    let dir = folder(&[("workflow.yaml", "steps: [{ expression: get($.orgUnitId) }]")]);
    assert_eq!(run(&dir, &CHECK).0, 0);
    assert_eq!(run(&dir, &[&CHECK[..], &["--flag", "strict=true"]].concat()).0, 1);
}

#[test]
fn a_likely_finding_is_a_warning_and_fails_only_a_strict_run() {
    let steps = "\
steps:
  - { id: a, expression: 'fn(s => ({ ...s, form: s.data.sex && s.data }))', next: b }
  - { id: b, expression: post($.form.gender) }
";
    let dir = folder(&[("workflow.yaml", steps)]);
    let (code, out, _) = run(&dir, &CHECK);
    assert!(
        code == 0
            && out.contains("warning[likely field drift]")
            && out.contains("1 likely finding in"),
        "{out}"
    );
    let (code, out, _) = run(&dir, &[&CHECK[..], &["--flag", "strict=true"]].concat());
    assert!(code == 1 && out.contains("error[likely field drift]"), "{out}");
}

#[test]
fn what_cannot_be_checked_fails_the_run_with_the_cause() {
    for (file, text, cause) in [
        ("other.yaml", "", "cannot read workflow.yaml"),
        ("workflow.yaml", "[", "not valid YAML"),
        ("workflow.yaml", "steps: [{ id: a, expression: get( }]", "`a` cannot be parsed"),
    ] {
        let (code, _, err) = run(&folder(&[(file, text)]), &CHECK);
        assert!(code == 1 && err.contains(cause), "{err}");
    }
}

#[test]
fn checking_runs_none_of_the_code() {
    let code = "import fs from 'node:fs'; fs.writeFileSync('ran', ''); while (true) {}";
    let dir = folder(&[("workflow.yaml", "steps: [{ expression: a.js }]"), ("a.js", code)]);
    assert_eq!(run(&dir, &CHECK).0, 0);
    assert!(!dir.path("ran").exists());
}

#[test]
fn the_example_is_built_from_its_recording_and_passes_the_check() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/workflow_builder/example");
    let (request, agent) =
        (format!("request=@{example}/request.txt"), format!("replay:{example}/replies.toml"));
    let dir = folder(&[]);
    let (code, out, err) = run(
        &dir,
        &["workflow-builder", "--input", &request, "--input", "adaptors=.", "--agent", &agent],
    );
    assert!(
        code == 0 && out.starts_with("Wrote workflow.yaml and mapping.md.\nNo drift in 2 jobs"),
        "{out}{err}"
    );
    assert!(out.contains("No package was read for `@openfn/language-http@latest`"), "{out}");
    assert!(err.contains("write-job#2"), "the recording shows a repair: {err}");
    assert_eq!(run(&dir, &CHECK).0, 0);
}
