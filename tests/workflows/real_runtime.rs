//! Built workflows and their drifted twins under OpenFn's own runtime, against mocks on loopback.

use std::collections::BTreeSet;
use std::env;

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

/// What one run sent to the mock: each path, and its body.
type Sent = Vec<(String, Value)>;

/// Runs the workflow in `file` once for each scene.
fn run_file<const N: usize>(file: &str, text: &str, scenes: &[Value; N]) -> [Sent; N] {
    let dir = folder(&[(file, text), ("scenes.json", &json!(scenes[..]).to_string())]);
    let script = format!("{}/run.mjs", installed());
    Ran::of(dir.command_of("node").args(["--experimental-vm-modules", &script, file])).exits(0);
    serde_json::from_str::<Vec<Sent>>(&dir.read("received.json")).unwrap().try_into().unwrap()
}

/// Runs both forms, which must take the same paths.
fn run_both<const N: usize>(yaml: &str, json: &str, scenes: &[Value; N]) -> [Sent; N] {
    let sent = run_file("workflow.json", json, scenes);
    assert_eq!(
        run_file("workflow.yaml", yaml, scenes).each_ref().map(paths),
        sent.each_ref().map(paths)
    );
    sent
}

fn paths(sent: &Sent) -> String {
    sent.iter().map(|(path, _)| &**path).collect::<Vec<_>>().join(" ")
}

/// `scene`, with these replies in place of its own.
fn with(scene: &Value, replies: &[(&str, Value)]) -> Value {
    let mut scene = scene.clone();
    replies.iter().for_each(|(request, reply)| scene["replies"][request] = reply.clone());
    scene
}

/// `scene`, with one field of its input changed.
fn given(scene: &Value, field: &str, value: Value) -> Value {
    let mut scene = scene.clone();
    scene["input"][field] = value;
    scene
}

fn run(workflow: &str) -> Value {
    let staff = json!([
        { "no": "S-1", "given": "Ana", "family": "Ünal", "station": "Gulu", "contract": "P", "status": "active" },
        { "no": "S-2", "given": "Bo", "family": "Ray", "station": "Lira", "contract": "P", "status": "left" },
        { "no": "S-3", "given": "Cy", "family": "Oke", "station": "Arua", "contract": "T", "status": "active" },
    ]);
    json!(run_file("workflow.yaml", workflow, &[json!({ "replies": { "GET /staff": staff } })])[0])
}

/// Builds with the real packages.
async fn build(golden: &Golden, script: Script) -> Result<Built, String> {
    golden.build_from(Inputs { adaptors: Some(installed()), ..golden.inputs() }, script).await
}

#[tokio::test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
async fn the_orders_join_once_and_one_handler_serves_every_step() {
    let golden = with_a_condition_below_the_handler();
    let built = build(&golden, golden.script()).await.unwrap();
    let lines = json!([{ "sku": "S", "qty": 2 }]);
    let new = json!({
        "input": { "orderNo": "A1", "email": "a@shop.example", "fullName": "Ana", "cardNumber": "4111", "country": "GB", "lines": lines },
        "settings": { "depotCode": "D1" },
        "replies": { "GET /customers": [], "POST /invoices": { "invoiceNo": "I9" } },
    });
    let known = with(&new, &[("GET /customers", json!([{ "id": 7 }]))]);
    let failing = |scene: &Value, request| with(scene, &[(request, json!(500))]);
    let failed_export = failing(&given(&new, "country", json!("FR")), "GET /customers");
    let scenes = [
        (new.clone(), "/customers /invoices /shipments /messages"),
        (given(&known, "country", json!("FR")), "/customers/7 /invoices /shipments /messages"),
        (given(&new, "lines", json!([])), "/alerts"),
        // A condition below the handler holds only if the handler itself has succeeded.
        (failed_export.clone(), "/alerts /pages"),
        (failing(&failed_export, "POST /alerts"), "/alerts"),
        (failing(&new, "GET /customers"), "/alerts"),
        (failing(&new, "POST /customers"), "/customers /alerts"),
        (failing(&known, "PUT /customers/7"), "/customers/7 /alerts"),
        (failing(&new, "POST /invoices"), "/customers /invoices /alerts"),
        (failing(&new, "POST /shipments"), "/customers /invoices /shipments /alerts"),
        (failing(&new, "POST /messages"), "/customers /invoices /shipments /messages /alerts"),
    ];
    let sent = run_both(&built.workflow, &built.plan, &scenes.clone().map(|(scene, _)| scene));
    assert_eq!(sent.each_ref().map(paths), scenes.map(|(_, paths)| paths));
    assert!(!json!(sent).to_string().contains("cardNumber"));

    let [new, known, incomplete, _, _, failed @ ..] = sent;
    assert_eq!(new[1].1, json!({ "customer": 1, "reference": "A1", "items": lines }));
    assert_eq!(
        new[2].1,
        json!({ "invoiceNo": "I9", "depot": "D1", "service": "domestic", "lines": lines })
    );
    assert_eq!((&known[1].1["customer"], &known[2].1["service"]), (&json!(7), &json!("export")));
    assert_eq!(incomplete[0].1, json!({ "orderNo": "A1", "error": "The order is incomplete" }));
    for (_, alert) in failed.iter().filter_map(|sent| sent.last()) {
        assert!(
            alert["orderNo"] == "A1" && alert["error"].as_str().unwrap().contains("returned 500"),
            "{alert}"
        );
    }
}

#[tokio::test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
async fn the_labs_results_take_each_path_and_one_handler_serves_every_step() {
    const OBSERVE: &str = "POST /ws/v2/observations";
    let golden = Golden::named("lab");
    let built = build(&golden, golden.script()).await.unwrap();
    let new = json!({
        "input": { "sampleId": "S1", "nationalId": "N-77", "phone": "555", "testCode": "TB", "outcome": "POS", "collectedOn": "2026-03-01" },
        "settings": { "districtCode": "D4" },
        "replies": { "GET /patients": { "results": [] }, "POST /patients": { "uuid": "new" }, OBSERVE: { "obsId": "O1" } },
    });
    let known = with(&new, &[("GET /patients", json!({ "results": [{ "uuid": "known" }] }))]);
    let negative = given(&known, "outcome", json!("NEG"));
    let failing = |scene: &Value, request| with(scene, &[(request, json!(500))]);
    let scenes = [
        (new.clone(), "/patients /ws/v2/observations /cases /samples/S1"),
        (negative.clone(), "/ws/v2/observations /sms /samples/S1"),
        (known.clone(), "/ws/v2/observations /cases /samples/S1"),
        (given(&new, "outcome", json!("INV")), "/patients /ws/v2/observations /sms /samples/S1"),
        (given(&new, "outcome", json!("?")), "/tickets"),
        (failing(&new, "GET /patients"), "/tickets"),
        (failing(&new, "POST /patients"), "/patients /tickets"),
        (failing(&known, OBSERVE), "/ws/v2/observations /tickets"),
        (failing(&known, "POST /cases"), "/ws/v2/observations /cases /tickets"),
        (failing(&negative, "POST /sms"), "/ws/v2/observations /sms /tickets"),
        (failing(&known, "PUT /samples/S1"), "/ws/v2/observations /cases /samples/S1 /tickets"),
    ];
    let sent = run_both(&built.workflow, &built.plan, &scenes.clone().map(|(scene, _)| scene));
    assert_eq!(sent.each_ref().map(paths), scenes.map(|(_, paths)| paths));
    for (path, body) in sent.iter().flatten() {
        assert_eq!(body.to_string().contains("N-77"), path == "/patients", "{path}: {body}");
    }

    let [new, negative, _, _, invalid, failed @ ..] = sent;
    let bodies = |sent: Sent| json!(sent.into_iter().map(|(_, body)| body).collect::<Vec<_>>());
    let expected = json!([
        { "nationalId": "N-77", "phone": "555" },
        { "patient": "new", "code": "TB", "value": "positive", "date": "2026-03-01" },
        { "obsId": "O1", "date": "2026-03-01", "district": "D4" },
        { "status": "filed", "obsId": "O1" },
    ]);
    assert_eq!(bodies(new), expected);
    let expected = json!([
        { "patient": "known", "code": "TB", "value": "negative", "date": "2026-03-01" },
        { "to": "555", "text": "Your test result is ready." },
        { "status": "filed", "obsId": "O1" },
    ]);
    assert_eq!(bodies(negative), expected);
    assert_eq!(
        bodies(invalid),
        json!([{ "sampleId": "S1", "reason": "The outcome is not POS, NEG or INV" }])
    );
    for (_, ticket) in failed.iter().filter_map(|sent| sent.last()) {
        assert!(
            ticket["sampleId"] == "S1"
                && ticket["reason"].as_str().unwrap().contains("returned 500"),
            "{ticket}"
        );
    }
}

#[test]
#[ignore = "needs node and OpenFn's packages: run .ci/tier2/openfn"]
fn a_step_below_a_handler_really_runs() {
    let dir = folder(&[]);
    replay("condition-below-failure", &dir, &installed()).exits(0);
    let scenes = [200, 500].map(|status| json!({ "replies": { "POST /orders": status } }));
    let sent = run_both(&dir.read("workflow.yaml"), &dir.read("workflow.json"), &scenes);
    assert_eq!(
        json!(sent),
        json!([[["/orders", {}]], [["/orders", {}], ["/page", { "urgent": true }]]])
    );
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
