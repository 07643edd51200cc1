//! Enums with fields: their JSON, and what a prompt may rely on.

use preflow::testing::{Line, Script, check_variants};
use preflow::{Overrides, Status};
use preflow_suite::runtime::inquest::{Inputs, PROGRAM, Step};
use serde_json::{Value, json};

use crate::{named, ran, watch};

/// The step that a reply is taken for, or its first fault.
async fn read(value: Value) -> Result<Step, String> {
    let script = Script::sampling().on("supervise", Line::value(value));
    let script = script.on("supervise", Line::value(Step::GiveUp));
    let (events, summary) =
        watch(PROGRAM.run(Inputs { max_rounds: 1 }).agent(script).start().await.unwrap()).await;
    match named(&events, "report_refused").first() {
        Some(refused) => Err(refused["faults"][0].as_str().unwrap().to_owned()),
        None => Ok(serde_json::from_value(summary.values["step"].clone()).unwrap()),
    }
}

#[test]
fn the_tag_and_the_names_are_as_serde_is_told() {
    let steps = [Step::GiveUp, Step::Search { topic_names: vec!["tides".into()] }];
    let expected = json!([{ "type": "give-up" }, { "type": "dig", "topicNames": ["tides"] }]);
    assert_eq!(json!(steps), expected);
}

#[tokio::test]
async fn a_variant_is_taken_in_any_spelling_that_can_mean_only_it() {
    for value in [json!({ "type": "give-up" }), json!({ "type": "GiveUp" }), json!("give up")] {
        assert_eq!(read(value).await, Ok(Step::GiveUp));
    }
    let finish = read(json!({ "type": "Finish", "finalAnswer": "42" })).await;
    assert_eq!(finish, Ok(Step::Finish { final_answer: "42".into() }));
}

#[tokio::test]
async fn a_repair_names_the_fault_within_the_variant() {
    let mut faults = String::new();
    for value in [
        json!({ "type": "finnish" }),
        json!({ "kind": "finish" }),
        json!({ "type": "finish" }),
        json!({ "type": "dig", "topicNames": "tides" }),
        json!({ "type": "give-up", "finalAnswer": "42" }),
        json!("finish"),
        json!("wander"),
        json!(7),
    ] {
        faults += &format!("{value} => {}\n", read(value.clone()).await.unwrap_err());
    }
    insta::assert_snapshot!(faults);
}

#[tokio::test]
async fn a_dry_run_gives_each_task_the_variant_that_its_prompt_relies_on() {
    let dry = PROGRAM.run(Inputs::default()).dry_run().await.unwrap();
    let prompts =
        dry.tasks.iter().filter_map(|task| task.request.as_ref()?.contract.lines().next());
    insta::assert_snapshot!(Vec::from_iter(prompts).join("\n"));
}

#[tokio::test]
async fn an_override_is_held_to_what_is_proved_of_its_task() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("inquest")).unwrap();
    let overrides = Overrides::new().dir(folder.path());
    let write = |text| std::fs::write(folder.path().join("inquest/conclude.md"), text).unwrap();

    write("Mine: {{step.topicNames}}");
    let refusal = overrides.check(&PROGRAM).await.unwrap_err().to_string();
    assert!(refusal.contains("conclude.md") && refusal.contains("step.topicNames"), "{refusal}");

    write("Mine: {{step.finalAnswer}}");
    let script =
        Script::sampling().on("supervise", Line::value(Step::Finish { final_answer: "42".into() }));
    PROGRAM.run(Inputs::default()).overrides(overrides).agent(script.clone()).await.unwrap();
    assert!(script.requests_for("conclude")[0].contract.starts_with("Mine: 42"));
}

#[test]
fn each_variant_is_walked() {
    let mut ends = std::collections::BTreeSet::new();
    let coverage = check_variants(&PROGRAM, |variant| {
        let step = variant.summary.values["step"]["type"].as_str().unwrap().to_owned();
        assert_eq!(variant.summary.status == Status::Failed, step == "dig");
        ends.insert(step);
    });
    assert!(coverage.is_ok_and(|coverage| coverage.exhaustive && coverage.never_ran.is_empty()));
    assert_eq!(Vec::from_iter(ends), ["dig", "finish", "give-up"]);
}

/// The same flow over an enum from outside, in each of serde's forms.
macro_rules! in_form {
    ($form:ident $(, $serde:meta)*) => {
        mod $form {
            use super::*;

            #[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            #[serde(rename_all = "UPPERCASE", rename_all_fields = "UPPERCASE" $(, $serde)*)]
            pub(crate) enum Plan {
                Free,
                Trial { days: u32 },
                Team { owner: String, seats: u32, members: Vec<String> },
            }

            preflow::flow! {
                program plans;

                inputs { plan: Plan }
                extern enum Plan { Free, Team { seats: u32, members: Vec<String>, .. }, .. }

                task free { when: plan == Free, run: crate::nothing }
                task large { when: plan.seats > 10, run: crate::nothing }
                task other { when: !matches!(plan, Free | Team), run: crate::nothing }
                for member in plan.members when plan == Team {
                    task greet { run: crate::nothing }
                }
            }

            #[tokio::test]
            async fn conditions_use_its_rust_names() {
                let team = |seats| Plan::Team { owner: "Ann".into(), seats, members: vec!["Bo".into()] };
                for (plan, expected) in [
                    (Plan::Free, "free"),
                    (Plan::Trial { days: 30 }, "other"),
                    (team(10), "greet[0]"),
                    (team(11), "large greet[0]"),
                ] {
                    let run = PROGRAM.run(Inputs::new(plan)).start().await.unwrap();
                    assert_eq!(ran(&run.summary().await.unwrap()), expected);
                }
            }

            #[test]
            fn its_fields_are_varied() {
                let coverage = check_variants(&PROGRAM, |_| {}).unwrap();
                assert_eq!((coverage.variants, coverage.never_ran), (1 + 1 + 2 * 2, vec![]));
            }
        }
    };
}

in_form!(externally_tagged);
in_form!(internally_tagged, tag = "tier");
in_form!(adjacently_tagged, tag = "tier", content = "terms");
