//! A built workflow and its drifted twins under OpenFn's own runtime, against mocks on loopback.

use std::env;

use preflow_test_support::Ran;
use serde_json::{Value, json};

use crate::golden::Golden;
use crate::planted::replace_job;
use crate::scratch::{check, findings, folder};

/// What the mock was sent when `workflow` ran, as `[path, body]` pairs.
fn run(workflow: &str) -> Value {
    let installed = env::var("PREFLOW_TEST_OPENFN").expect("set by .ci/tier2/openfn");
    let staff = json!({ "/staff": [
        { "no": "S-1", "given": "Ana", "family": "Ünal", "station": "Gulu", "contract": "P", "status": "active" },
        { "no": "S-2", "given": "Bo", "family": "Ray", "station": "Lira", "contract": "P", "status": "left" },
        { "no": "S-3", "given": "Cy", "family": "Oke", "station": "Arua", "contract": "T", "status": "active" },
    ]});
    let dir = folder(&[("workflow.yaml", workflow), ("replies.json", &staff.to_string())]);
    let script = format!("{installed}/run.mjs");
    Ran::of(dir.command_of("node").args(["--experimental-vm-modules", &script])).exits(0);
    serde_json::from_str(&dir.read("received.json")).unwrap()
}

#[tokio::test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
async fn the_data_arrives_whole_and_each_drifted_twin_loses_some() {
    let golden = Golden::named("sync-detailed");
    let workflow = golden.build(golden.script()).await.unwrap().workflow;
    let ana =
        json!({ "number": "S-1", "display_name": "Ana Ünal", "office": "Gulu", "permanent": true });
    let cy =
        json!({ "number": "S-3", "display_name": "Cy Oke", "office": "Arua", "permanent": false });
    assert_eq!(run(&workflow), json!([["/people", ana], ["/people", cy]]));

    let [key, field, stale] = [0, 1, 2].map(|plant| {
        let plant = &golden.drift[plant];
        let drifted = golden.edited(plant.job, &plant.from, &plant.to);
        run(&replace_job(&workflow, &golden.jobs[plant.job], &drifted.jobs[plant.job]).0)
    });
    assert_eq!(key, json!([]));
    assert_eq!(
        field[0][1],
        json!({ "number": "S-1", "display_name": "Ana Ünal", "permanent": true })
    );
    assert_eq!(stale[2], json!(["/audit", {}]));
}

#[test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
fn a_failed_jobs_writes_really_are_missing() {
    let workflow = "
jobs:
  a: { body: 'fn(state => ({ ...state, early: 1 }));' }
  b: { body: \"fn(state => ({ ...state, late: 2 })); get('/nowhere');\" }
  c: { body: \"post('/alert', state => ({ early: state.early, late: state.late }));\" }
edges:
  a->b: { source_job: a, target_job: b, condition_type: on_job_success }
  b->c: { source_job: b, target_job: c, condition_type: on_job_failure }
";
    assert_eq!(findings(&check(workflow)), ["c:5 state.late"]);
    assert_eq!(run(workflow), json!([["/alert", { "early": 1 }]]));
}
