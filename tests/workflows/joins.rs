//! Steps with more than one edge: a shared error handler, and paths that join.

use preflow_programs::workflow_builder::{Ending, Link};
use serde_json::{Value, json};

use crate::builder::{Flaw, designs_go_back, jobs_go_back};
use crate::golden::{Golden, section};

fn link(step: &str, on: Ending, condition: Option<&str>) -> Link {
    Link { step: step.into(), on, condition: condition.map(Into::into) }
}

/// The orders workflow with a ninth step below its handler, which pages someone about an export.
pub(crate) fn with_a_condition_below_the_handler() -> Golden {
    let mut golden = Golden::named("orders");
    let mut page = golden.design.steps[6].clone();
    (page.id, page.name, page.verbatim) = ("page".into(), "Page".into(), Vec::new());
    page.after = Some(link("alert", Ending::Success, Some("state.order?.country === 'FR'")));
    golden.design.steps.push(page);
    golden.jobs.push("post('/pages', state => ({ about: state.order?.orderNo }));\n".into());
    golden
}

#[tokio::test]
async fn both_forms_have_every_edge() {
    let golden = with_a_condition_below_the_handler();
    let built = golden.build(golden.script()).await.unwrap();
    let workflow: Value = serde_saphyr::from_str(&built.workflow).unwrap();
    let edges = workflow["edges"].as_object().unwrap();
    let entering = |job: &str| edges.values().filter(|edge| edge["target_job"] == job).count();
    assert_eq!((entering("alert"), entering("invoice"), edges.len()), (7, 2, 16));

    let plan: Value = serde_json::from_str(&built.plan).unwrap();
    let steps = plan["workflow"]["steps"].as_array().unwrap();
    assert_eq!(
        (&plan["options"]["start"], &steps[0]["id"]),
        (&json!("webhook"), &json!("webhook"))
    );
    for edge in edges.values() {
        let source = edge.get("source_job").unwrap_or(&edge["source_trigger"]);
        let next = &steps.iter().find(|step| step["id"] == *source).unwrap()["next"];
        let condition = edge.get("condition_expression").unwrap_or(&edge["condition_type"]);
        assert_eq!(next[edge["target_job"].as_str().unwrap()]["condition"], *condition);
    }
    let below_failure = "!state.errors?.[upstreamStepId] && (state.order?.country === 'FR')";
    assert_eq!(edges["alert->page"]["condition_expression"], below_failure);
}

#[tokio::test]
async fn a_join_that_would_run_twice_or_overwrite_a_key_goes_back() {
    let flaws: &[Flaw] = &[
        (|it| it.steps[3].after.as_mut().unwrap().condition = None, "`invoice` would run twice"),
        (
            |it| it.steps[6].also_after = Some(vec![link("validate", Ending::Success, None)]),
            "`confirm` would run twice",
        ),
        (
            |it| it.steps[6].also_after = Some(vec![link("ship", Ending::Failure, None)]),
            "follows `ship` twice",
        ),
        (
            |it| it.steps[4].also_after = Some(vec![link("ship", Ending::Success, None)]),
            "not a step listed before it",
        ),
        (
            |it| it.contracts[3].other_owners = Some(vec!["ship".into()]),
            "`ship` would overwrite `customerId`",
        ),
        (
            |it| it.steps[2].after.as_mut().unwrap().condition = Some("state.knownId.id".into()),
            "is a plain value",
        ),
        (
            |it| {
                it.cron = Some("0 * * * *".into());
                it.steps[2].after.as_mut().unwrap().condition = Some("!state.errors".into());
            },
            "tests `state.errors`, which keeps earlier failures",
        ),
    ];
    designs_go_back("orders", flaws).await;
}

#[tokio::test]
async fn a_step_may_follow_a_success_or_the_fallback_for_a_failure() {
    let mut golden = Golden::named("orders");
    golden.design.steps[3].after = Some(link("find-customer", Ending::Success, None));
    golden.design.steps[2].after = Some(link("find-customer", Ending::Failure, None));
    golden.build(golden.script()).await.unwrap();
}

#[tokio::test]
async fn each_owner_writes_its_key_and_a_handler_allows_for_what_may_be_missing() {
    let edits = [
        (
            3,
            "customerId: state.knownId",
            "",
            "when `update-customer` ends, `state.customerId` is not on the state",
        ),
        (7, "order?.orderNo", "order.orderNo", "not every path to it brings `state.order`"),
        (
            4,
            "({ ...state, invoiceNo",
            "({ order: state.order, invoiceNo",
            "`state.lines` is not on the state",
        ),
    ];
    jobs_go_back("orders", &edits).await;

    let golden = Golden::named("orders");
    let script = golden.script();
    golden.build(script.clone()).await.unwrap();
    let told =
        |task| section(&script.requests_for(task)[0].contract, "## This step must").join("\n");
    assert!(told("write-job#1[7]").contains("Work without `state.order` too"));
    assert!(!told("write-job#1[4]").contains("Work without"));
}

#[tokio::test]
async fn paths_join_only_if_their_conditions_cannot_both_hold() {
    let nested = "(state.knownId || state.order.email) && state.order.country";
    for (create, update, may_join) in [
        ("!state.knownId", "state.knownId", true),
        ("state.knownId == null", "state.knownId", true),
        ("state.order?.country === 'GB'", "state.order.country === \"FR\"", true),
        ("state.lines.length > 5", "state.lines.length <= 5", true),
        ("state.lines.length < 2", "state.lines.length >= 3 && state.knownId", true),
        ("!state.lines.length", "state.lines.length > 0", true),
        ("state.knownId || state.order.email", "!state.knownId && !state.order.email", true),
        (nested, &format!("!({nested})"), true),
        ("state.knownId", "state.order.email", false),
        ("state.lines.length > 5", "state.lines.length > 3", false),
        ("state.lines.length >= 5", "state.lines.length <= 5", false),
        ("state.order.country !== 'GB'", "state.order.country !== 'FR'", false),
        ("!state.knownId", "state.knownId !== null", false),
        ("state.knownId || state.order.email", "!state.knownId", false),
    ] {
        let mut golden = Golden::named("orders");
        golden.design.steps[2].after = Some(link("find-customer", Ending::Success, Some(create)));
        golden.design.steps[3].after = Some(link("find-customer", Ending::Success, Some(update)));
        match golden.build(golden.script()).await {
            Ok(_) => assert!(may_join, "{create} and {update}"),
            Err(error) => assert!(
                !may_join && error.contains("`invoice` would run twice"),
                "{create}: {error}"
            ),
        }
    }
}

#[tokio::test]
async fn a_condition_that_would_crash_or_that_the_app_cannot_store_goes_back() {
    for (condition, fault) in [
        ("state.order.country === 'FR'", "would crash a run that comes without `order`"),
        (&["state.order"; 15].join(" || "), "has over 215 characters"),
    ] {
        let mut golden = with_a_condition_below_the_handler();
        golden.design.steps[8].after = Some(link("alert", Ending::Success, Some(condition)));
        let error = golden.build(golden.script()).await.unwrap_err();
        assert!(error.contains(fault), "{error}");
    }
}
