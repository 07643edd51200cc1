//! Built workflows and their drifted twins under OpenFn's own runtime, against mocks on loopback.

use std::collections::BTreeSet;
use std::{env, slice};

use preflow::testing::Script;
use preflow_programs::workflow_builder::Inputs;
use preflow_test_support::Ran;
use serde_json::{Value, json};

use crate::golden::{Built, Golden, section};
use crate::joins::with_a_condition_below_the_handler;
use crate::planted::replace_job;
use crate::recorded::{faults, replay};
use crate::scratch::{check, findings, folder};

fn installed() -> String {
    env::var("PREFLOW_TEST_OPENFN").expect("set by .ci/tier2/openfn")
}

/// What the mock was sent when the workflow in `file` ran, as `[path, body]` pairs.
fn run_file(file: &str, text: &str, scene: &Value) -> Value {
    let dir = folder(&[(file, text), ("scene.json", &scene.to_string())]);
    let script = format!("{}/run.mjs", installed());
    Ran::of(dir.command_of("node").args(["--experimental-vm-modules", &script, file])).exits(0);
    serde_json::from_str(&dir.read("received.json")).unwrap()
}

fn run(workflow: &str) -> Value {
    let staff = json!([
        { "no": "S-1", "given": "Ana", "family": "Ünal", "station": "Gulu", "contract": "P", "status": "active" },
        { "no": "S-2", "given": "Bo", "family": "Ray", "station": "Lira", "contract": "P", "status": "left" },
        { "no": "S-3", "given": "Cy", "family": "Oke", "station": "Arua", "contract": "T", "status": "active" },
    ]);
    run_file("workflow.yaml", workflow, &json!({ "replies": { "GET /staff": staff } }))
}

/// Builds with the real packages.
async fn build(golden: &Golden, script: Script) -> Result<Built, String> {
    golden.build_from(Inputs { adaptors: Some(installed()), ..golden.inputs() }, script).await
}

/// What both forms of the orders workflow send for an order to `country`, if the mock gives these `replies`.
fn order(
    built: &Built,
    country: &str,
    lines: Value,
    replies: &[(&str, Value)],
) -> Vec<(String, Value)> {
    let input = json!({ "orderNo": "A1", "email": "a@shop.example", "fullName": "Ana", "cardNumber": "4111", "country": country, "lines": lines });
    let mut scene = json!({ "input": input, "settings": { "depotCode": "D1" }, "replies": { "GET /customers": [], "POST /invoices": { "invoiceNo": "I9" } } });
    replies.iter().for_each(|(request, reply)| scene["replies"][request] = reply.clone());
    let sent = run_file("workflow.json", &built.plan, &scene);
    let paths = |sent: &Value| -> Vec<Value> {
        sent.as_array().unwrap().iter().map(|it| it[0].clone()).collect()
    };
    assert_eq!(paths(&run_file("workflow.yaml", &built.workflow, &scene)), paths(&sent));
    assert!(!sent.to_string().contains("cardNumber"), "{sent}");
    serde_json::from_value(sent).unwrap()
}

fn paths(sent: &[(String, Value)]) -> String {
    sent.iter().map(|(path, _)| &**path).collect::<Vec<_>>().join(" ")
}

#[tokio::test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
async fn paths_join_once_and_one_handler_serves_every_step() {
    let golden = with_a_condition_below_the_handler();
    let built = build(&golden, golden.script()).await.unwrap();
    let lines = json!([{ "sku": "S", "qty": 2 }]);
    let known = ("GET /customers", json!([{ "id": 7 }]));

    let sent = order(&built, "GB", lines.clone(), &[]);
    assert_eq!(paths(&sent), "/customers /invoices /shipments /messages");
    assert_eq!(sent[1].1, json!({ "customer": 1, "reference": "A1", "items": lines }));
    assert_eq!(
        sent[2].1,
        json!({ "invoiceNo": "I9", "depot": "D1", "service": "domestic", "lines": lines })
    );
    let sent = order(&built, "FR", lines.clone(), slice::from_ref(&known));
    assert_eq!(paths(&sent), "/customers/7 /invoices /shipments /messages");
    assert_eq!((&sent[1].1["customer"], &sent[2].1["service"]), (&json!(7), &json!("export")));

    let alert = json!({ "orderNo": "A1", "error": "The order is incomplete" });
    assert_eq!(order(&built, "GB", json!([]), &[]), [("/alerts".to_owned(), alert)]);
    for (failing, before) in [
        ("GET /customers", ""),
        ("POST /customers", "/customers "),
        ("PUT /customers/7", "/customers/7 "),
        ("POST /invoices", "/customers /invoices "),
        ("POST /shipments", "/customers /invoices /shipments "),
        ("POST /messages", "/customers /invoices /shipments /messages "),
    ] {
        let mut replies = vec![(failing, json!(500))];
        replies.extend(failing.starts_with("PUT").then(|| known.clone()));
        let sent = order(&built, "GB", lines.clone(), &replies);
        assert_eq!(paths(&sent), format!("{before}/alerts"));
        let (_, alert) = sent.last().unwrap();
        assert!(
            alert["orderNo"] == "A1" && alert["error"].as_str().unwrap().contains("500"),
            "{alert}"
        );
    }

    // A condition below the handler holds only if the handler itself has succeeded.
    let failing = [("GET /customers", json!(500)), ("POST /alerts", json!(500))];
    assert_eq!(paths(&order(&built, "FR", lines.clone(), &failing[..1])), "/alerts /pages");
    assert_eq!(paths(&order(&built, "FR", lines, &failing)), "/alerts");
}

#[test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
fn a_step_below_a_handler_really_runs() {
    let dir = folder(&[]);
    replay("condition-below-failure", &dir, &installed()).exits(0);
    for file in ["workflow.yaml", "workflow.json"] {
        let run = |status: u16| {
            run_file(file, &dir.read(file), &json!({ "replies": { "POST /orders": status } }))
        };
        assert_eq!(run(200), json!([["/orders", {}]]));
        assert_eq!(run(500), json!([["/orders", {}], ["/page", { "urgent": true }]]));
    }
}

#[test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
fn the_real_openmrs_adaptor_has_post_only_in_a_namespace() {
    let fault = "error[would not run]: @openfn/language-openmrs@5.5.0 has no `post`, and the job does not \
        declare one; did you mean `http.post`?";
    assert_eq!(faults("unknown-operation", &installed()), [fault]);
}

#[tokio::test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
async fn the_operations_that_are_read_from_a_package_are_those_that_it_exports() {
    let golden = Golden::named("orders");
    let script = golden.script();
    build(&golden, script.clone()).await.unwrap();
    let requests = script.requests_for("write-job#1[1]");
    let shown = section(&requests[0].contract, "## The adaptor");
    let names = shown[0].split('`').skip(1).step_by(2).filter_map(|name| name.split('.').next());
    let list = format!(
        "import('{}/node_modules/@openfn/language-http/dist/index.js').then(it => console.log(Object.keys(it).join(' ')))",
        installed()
    );
    let exported = Ran::of(folder(&[]).command_of("node").args(["-e", &list])).exits(0).stdout;
    let exported: BTreeSet<&str> =
        exported.split_whitespace().filter(|name| *name != "default").collect();
    assert_eq!(names.collect::<BTreeSet<_>>(), exported);
    assert!(
        shown.iter().any(|line| line.starts_with("post(path: string, data: object")),
        "{shown:?}"
    );
}

#[test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
fn only_json_really_passes_between_jobs() {
    let workflow = "
jobs:
  a: { body: 'fn(state => ({ ...state, tidy: it => it, seen: new Set([1]), n: 1 }));' }
  b: { body: \"post('/seen', ({ tidy, seen, n }) => ({ tidy, seen, n }));\" }
edges:
  a->b: { source_job: a, target_job: b, condition_type: on_job_success }
";
    assert_eq!(findings(&check(workflow)), ["b:4 state.tidy", "b:4 state.seen"]);
    assert_eq!(run(workflow), json!([["/seen", { "seen": {}, "n": 1 }]]));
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
