//! What `expect`, `contains` and `absent` hold a result to.

use serde_json::json;

use crate::{failures, sandbox};

#[test]
fn named_fields_are_compared_and_the_rest_are_free() {
    let sandbox = sandbox();
    sandbox.agent().value(
        "find",
        json!({
            "name": "1.10", "keeper": null, "chip": u64::MAX, "offset": -3, "weight": 2.0,
            "diets": [{"kind": "plants"}, {"kind": "meat", "kilos": 0.1, "source": "the market"}],
            "visits": [1, null], "nicknames": ["Bo", "Bobo"], "notes": {"a.b": "calm"},
        }),
    );
    let passing = r#"task = "find"
        absent = ["animal.keeper", "animal.visits[1]", "animal.notes.other", "animal.diets[0].kilos"]
        [case.expect]
        animal = { name = 1.10, weight = 2, chip = "18446744073709551615", visits = [1, "null"], notes."a.b" = "calm" }
        "animal.diets" = ["Plants", { kind = "meat", kilos = 0.1 }]
        [case.contains]
        animal = { nicknames = ["Bobo", "Bo"], diets = { kind = "meat" } }
        "animal.diets[1].source" = ["mark", "the"]"#;
    assert_eq!(failures(&sandbox, "zoo", passing), [""; 0]);
    let failing = r#"task = "find"
        absent = "animal.name"
        expect.animal = { offset = 3, keeper = "Ann", diets = ["meat", "meat"], nicknames = ["Bo"], chip = "18446744073709551614" }
        contains.animal = { name = "One", nicknames = "B", keeper = "A" }"#;
    insta::assert_snapshot!(failures(&sandbox, "zoo", failing).join("\n"));
}

#[test]
fn a_whole_program_is_held_to_each_of_its_keys() {
    let sandbox = sandbox();
    sandbox.agent().value("workaround", json!("Keep a copy."));
    sandbox.agent().value("answer", json!(format!("{} Thanks.", "So sorry. ".repeat(40))));
    let keys = format!(
        "inputs.report = 'x'\nabsent = 'advice'\nexpect.message = '{} Bye.'",
        "So sorry. ".repeat(40)
    );
    insta::assert_snapshot!(failures(&sandbox, "triage", &keys).join("\n"), @r#"
    message: expected …"o sorry. So sorry. So sorry. So sorry.  Bye.", found …"o sorry. So sorry. So sorry. So sorry.  Thanks."
    advice: expected nothing, found "Keep a copy."
    "#);
}

#[test]
fn an_optional_task_may_be_unneeded_but_may_not_fail() {
    let sandbox = sandbox();
    sandbox.agent().reply("guess", json!({"status": "not_needed", "summary": "There is none."}));
    assert_eq!(failures(&sandbox, "board", "task = 'guess'\nabsent = 'motto'"), [""; 0]);
    assert_eq!(
        failures(&sandbox, "board", "task = 'guess'\nexpect.motto = 'Up'"),
        [r#"motto: expected "Up", found nothing"#]
    );
    sandbox.agent().reply("guess", json!({"status": "failed", "summary": "No idea."}));
    let [failure] = &failures(&sandbox, "board", "task = 'guess'")[..] else {
        panic!("not one failure")
    };
    assert!(failure.starts_with("`guess` failed: ") && failure.ends_with("No idea."), "{failure}");
}
