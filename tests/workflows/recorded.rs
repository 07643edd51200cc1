//! The recorded replies in `replies/`. They have one round, so a build whose work goes back fails for want of a second.

use preflow_test_support::{Ran, Sandbox};

use crate::adaptors::PACKAGE;
use crate::scratch::folder;

/// Replays a case, with the adaptors that are installed in the folder `adaptors`.
pub(crate) fn replay(case: &str, dir: &Sandbox, adaptors: &str) -> Ran {
    let case = format!("{}/tests/workflows/replies/{case}", env!("CARGO_MANIFEST_DIR"));
    let (request, adaptors) =
        (format!("request=@{case}/request.txt"), format!("adaptors={adaptors}"));
    let agent = format!("replay:{case}/replies.toml");
    dir.run(&[
        "run",
        "workflow-builder",
        "--input",
        &request,
        "--input",
        &adaptors,
        "--agent",
        &agent,
    ])
}

/// The faults that the first round found in the design or the jobs.
pub(crate) fn faults(case: &str, adaptors: &str) -> Vec<String> {
    let dir = folder(&[]);
    replay(case, &dir, adaptors).exits(1);
    assert!(!dir.path("workflow.yaml").exists());
    let run = dir.line("show last --json").json();
    let values = run["tasks"].as_array().unwrap().iter().map(|task| &task["value"]);
    let checked =
        values.flat_map(|value| value["jobs"].as_array().into_iter().flatten().chain([value]));
    let faults = checked.filter_map(|it| it["faults"].as_array()).flatten();
    faults.map(|fault| fault.as_str().unwrap().lines().next().unwrap().to_owned()).collect()
}

#[test]
fn each_flaw_is_sent_back() {
    let adaptors = folder(&[]);
    for (name, text) in PACKAGE {
        let text = text.replace("function post", "function create");
        adaptors.write(format!("node_modules/@openfn/language-openmrs/{name}"), text);
    }
    let cases: [(_, &[_]); 5] = [
        ("prescribed-structure", &["never speaks of \"constant\"", "never speaks of \"function\""]),
        (
            "rules-not-relayed",
            &[
                "Never send the card number.",
                "Map M to male",
                "gives `https://shop.example/v2/orders`",
            ],
        ),
        ("unknown-operation", &["language-openmrs@7.2.0 has no `post`"]),
        ("function-as-value", &["`state.format` holds a function", "`send` reads `state.format`"]),
        ("uuid-of-value", &["`send` reads `state.existing.uuid`"]),
    ];
    for (case, expected) in cases {
        let faults = faults(case, adaptors.dir().to_str().unwrap());
        let is_as_expected = faults.len() == expected.len()
            && faults.iter().zip(expected).all(|(fault, part)| fault.contains(part));
        assert!(is_as_expected, "{case}: {faults:#?}");
    }
}

#[test]
fn a_condition_below_a_handler_asks_only_that_the_handler_succeeded() {
    let dir = folder(&[]);
    replay("condition-below-failure", &dir, ".").exits(0);
    assert!(
        dir.read("workflow.yaml").contains("!state.errors?.[upstreamStepId] && (state.urgent)")
    );
}
