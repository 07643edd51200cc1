//! What the builder refuses: bad designs, code that OpenFn would not run, and broken contracts.

use std::fs;

use preflow::testing::{Line, Script};
use preflow_programs::workflow_builder::{Design, Ending, Flags, Inputs, PROGRAM};

use preflow_test_support::slashed;

use crate::golden::{Golden, section};
use crate::scratch::folder;

pub(crate) type Flaw = (fn(&mut Design), &'static str);

/// Checks that each flawed design goes back with the right fault, before any job is written.
pub(crate) async fn designs_go_back(name: &str, flaws: &[Flaw]) {
    let golden = Golden::named(name);
    for (spoil, fault) in flaws {
        let mut design = golden.design.clone();
        spoil(&mut design);
        let script = golden.script().on("design#1", Line::value(design));
        golden.build(script.clone()).await.unwrap();
        let second = &script.requests()[1];
        assert_eq!(second.task.to_string(), "design#2", "{fault}");
        let told = section(&second.contract, "## Your last design").join("\n");
        assert!(told.contains(fault), "expected {fault:?} in:\n{told}");
    }
}

#[tokio::test]
async fn a_design_whose_steps_or_contracts_do_not_fit_goes_back() {
    let flaws: &[Flaw] = &[
        (|it| it.steps.clear(), "a workflow has 1 to 50 steps"),
        (|it| it.cron = Some("daily".into()), "`daily` is not a cron expression"),
        (|it| it.steps[7].id = "validate".into(), "two steps have the id `validate`"),
        (|it| it.steps[7].id = "../Alert".into(), "must be lower-case words"),
        (|it| it.steps[1].adaptor = "http".into(), "write it as `@openfn/language-NAME@VERSION`"),
        (|it| it.steps[1].after = None, "`find-facility` follows no step"),
        (|it| it.steps[0].after = it.steps[3].after.clone(), "is not a step listed before it"),
        (|it| it.steps[4].after.as_mut().unwrap().on = Ending::Failure, "can have no condition"),
        (|it| it.steps[1].reads = vec!["events".into()], "no contract; did you mean `event`?"),
        (|it| it.steps[1].reads.push("fhirId".into()), "is not on the path that leads to it"),
        (
            |it| it.steps[7].reads.push("fhirId".into()),
            "only when its owner `upsert-fhir` has failed",
        ),
        (|it| it.contracts.push(it.contracts[0].clone()), "`event` has two contracts"),
        (|it| it.contracts[2].key = "data".into(), "the runtime overwrite `data`"),
        (|it| it.contracts[1].owner = "nobody".into(), "`nobody`, is not a step"),
        (|it| it.contracts[1].fields.clear(), "`facility` holds records, so name their fields"),
        (|it| it.contracts[1].fields[1].name = "orgUnit".into(), "has the field `orgUnit` twice"),
        (|it| it.contracts[0].fields[6].name = "mobile".into(), "reads `state.event.phone`, but"),
        (
            |it| it.steps[5].after.as_mut().unwrap().condition = Some("a b".into()),
            "cannot be parsed",
        ),
    ];
    designs_go_back("event-detailed", flaws).await;
}

#[tokio::test]
async fn a_design_that_changes_drops_or_adds_to_the_users_words_goes_back() {
    let flaws: &[Flaw] = &[
        (
            |it| it.steps[1].verbatim[0] = "use the strategy CREATE".into(),
            "not in the request word for word",
        ),
        (
            |it| it.steps[1].verbatim[0] = "with tracker.import".into(),
            "names `CREATE_AND_UPDATE`, and no step",
        ),
        (
            |it| it.steps[1].verbatim[0] = "CREATE_AND_UPDATE".into(),
            "names `tracker.import`, and no step",
        ),
        (|it| it.steps[0].verbatim[0] = "use each() to go".into(), "names `fields`, and no step"),
        (|it| it.steps[0].must.push("Use reduce() here.".into()), "is told how to write its code"),
        (|it| it.steps[0].goal = "Do state => state".into(), "is told how to write its code"),
    ];
    designs_go_back("relay", flaws).await;
}

#[tokio::test]
async fn three_bad_designs_fail_the_run_with_the_faults() {
    let mut golden = Golden::named("relay");
    golden.design.contracts.clear();
    let script = golden.script();
    let error = golden.build(script.clone()).await.unwrap_err();
    assert!(error.contains("reads `trackedEntities`, which has no contract"), "{error}");
    assert_eq!(script.requests().len(), 3);
}

/// Checks that after each edit that job alone goes back, with the right fault.
pub(crate) async fn jobs_go_back(name: &str, edits: &[(usize, &str, &str, &str)]) {
    let golden = Golden::named(name);
    for &(job, from, to, fault) in edits {
        let from = if from.is_empty() { &golden.jobs[job] } else { from };
        let script = golden.edited(job, from, to).script();
        let script = script.on("write-job#2[0]", Line::value(&golden.jobs[job]));
        let built = golden.build(script.clone()).await;
        let requests = script.requests_for("write-job");
        let repairs: Vec<_> =
            requests[golden.jobs.len()..].iter().map(|it| &*it.contract).collect();
        assert!(built.is_ok() && repairs.len() == 1, "{to}: {built:?}\n{}", repairs.concat());
        let told = section(repairs[0], "## Your last version").join("\n");
        assert!(told.contains(fault), "expected {fault:?} in:\n{told}");
    }
}

#[tokio::test]
async fn code_that_openfn_would_not_run_goes_back() {
    let edits = [
        ("post('/x', {", "cannot be parsed"),
        ("const a = 1; const a = 2; get('/x');", "`a` has already been declared"),
        ("return state;", "cannot be parsed"),
        ("// To do", "the job has no operation"),
        ("```js\nget('/x');\n```", "the job has no operation"),
        ("state => state", "the job has no operation"),
        ("console.log('start'); get('/x');", "must be an operation"),
        ("get('/a'); await get('/b');", "`get(…)` never runs"),
        ("fn(state => { post('/x', {}); return state; });", "`post(…)` never runs"),
        ("fn(state => { state.data = 1; });", "does not return the state"),
        ("const all = $.customers; post('/x', all);", "`$` can stand only in the argument"),
        ("post('/x', customers);", "uses `customers`, but that name is not defined"),
        ("import fs from 'node:fs'; get('/x');", "cannot import modules"),
        ("const axios = require('axios'); get('/x');", "`require` is not available"),
        ("fn(async state => { await fetch('/x'); return state; });", "`fetch` is not available"),
    ];
    jobs_go_back("sync-vague", &edits.map(|(code, fault)| (1, "", code, fault))).await;
}

#[tokio::test]
async fn the_job_that_leaves_the_contract_goes_back_and_not_its_readers() {
    let edits = [
        (
            0,
            "fullName, sex, dateOfBirth, facilityCode, phone }",
            "fullName, gender: sex, dateOfBirth, facilityCode, phone }",
            "lacks `sex`, and has `gender`",
        ),
        (1, "state.facility =", "state.site =", "`state.facility` is not on the state"),
        (
            1,
            "= { orgUnit: state.data.dhis2_id, district: state.data.district_name }",
            "= [1]",
            "is not one record",
        ),
        (
            1,
            "return state;",
            "return { facility: state.facility };",
            "`state.event` is not on the state",
        ),
        (
            1,
            "return state;",
            "state.event.district = 1; return state;",
            "has `district`, which its contract has not",
        ),
        (
            2,
            "fhirId: state.data.id",
            "fhirId: 1, event: state.data",
            "which only `validate` may write",
        ),
        (
            2,
            "fhirId: state.data.id",
            "fhirId: 1, reply: state.data",
            "writes `state.reply`, which has no contract",
        ),
        (5, "$.configuration.sender", "$.facility.district", "not among the keys that it may read"),
        (5, "$.configuration.sender", "$.sender", "`state.sender`, which no job before it writes"),
    ];
    jobs_go_back("event-detailed", &edits).await;
}

#[tokio::test]
async fn a_reader_is_held_to_the_contract_when_the_writers_code_shows_no_fields() {
    let opaque = "get('/customers');\nfn(state => ({ ...state, customers: state.data }));\n";
    let golden = Golden::named("sync-vague");
    let golden = golden.edited(0, &golden.jobs[0], opaque);
    let script = golden.edited(1, "$.data.email", "$.data.mail").script();
    let script = script.on("write-job#2[0]", Line::value(&golden.jobs[1]));
    golden.build(script.clone()).await.unwrap();
    let repair = &script.requests_for("write-job#2[0]")[0].contract;
    assert!(
        repair.contains("reads `state.customers[*].mail`, but the contract has only"),
        "{repair}"
    );
}

#[tokio::test]
async fn a_list_is_not_read_as_a_record_nor_a_record_as_a_list() {
    let as_they_came =
        "fn(state => ({ ...state, order: state.data.order, lines: state.data.lines }));";
    let golden = Golden::named("orders");
    let golden = golden.edited(0, &golden.jobs[0], as_they_came);
    golden.build(golden.script()).await.unwrap();
    for (from, to, fault) in [
        ("state.lines", "state.lines.sku", "`state.lines` is a list of records"),
        ("state.order.country", "state.order.country()", "to call it, but only data passes"),
        ("state.order.country", "state.order[0].country", "`state.order` is one record"),
    ] {
        let edited = golden.edited(5, from, to);
        let stubborn = edited.script().on("write-job", Line::value(&edited.jobs[5]));
        let error = golden.build(stubborn).await.unwrap_err();
        assert!(error.contains(fault), "{error}");
    }
}

#[tokio::test]
async fn a_plain_value_has_no_fields_and_only_data_passes() {
    let edits = [
        (3, "state.knownId}", "state.knownId.uuid}", "reads `state.knownId.uuid`"),
        (
            5,
            "state.invoiceNo",
            "state.invoiceNo.text",
            "`state.invoiceNo` is a plain value, with no fields",
        ),
        (5, "state.invoiceNo", "state.invoiceNo()", "to call it, but only data passes"),
        (4, "state.data.invoiceNo", "() => 1", "`state.invoiceNo` holds a function"),
        (4, "state.data.invoiceNo", "get('/number')", "holds an operation in place of its result"),
        (
            0,
            "fullName, country },",
            "fullName, country: new Set() },",
            "`state.order` holds a `Set`",
        ),
        (1, "}));\n\nfn", "})),\n\nfn", "commas"),
    ];
    jobs_go_back("orders", &edits).await;

    let of_any_text =
        "[state.invoiceNo.length, state.invoiceNo.trim().split('-')[0], state.invoiceNo[0]]";
    let golden = Golden::named("orders").edited(5, "state.invoiceNo", of_any_text);
    golden.build(golden.script()).await.unwrap();
}

#[tokio::test]
async fn an_owner_that_stores_a_record_as_it_came_answers_for_a_likely_finding() {
    let as_it_came = "fn(state => { if (!state.data.gender) throw 'bad'; return { ...state, event: state.data }; });";
    jobs_go_back(
        "event-detailed",
        &[(0, "", as_it_came, "takes the same record to have `gender`")],
    )
    .await;
}

#[tokio::test]
async fn a_job_gets_three_rounds() {
    let golden = Golden::named("sync-vague");
    let drifted = golden.edited(1, "$.data.email", "$.data.mail");
    let script = || drifted.script().on("write-job", Line::value(&drifted.jobs[1]));
    golden.build(script().on("write-job#3[0]", Line::value(&golden.jobs[1]))).await.unwrap();

    let stubborn = script();
    let error = golden.build(stubborn.clone()).await.unwrap_err();
    assert!(
        error.contains("nothing was saved") && error.contains("state.customers[*].mail"),
        "{error}"
    );
    assert_eq!(stubborn.requests_for("write-job").len(), 4);
}

#[tokio::test]
async fn files_are_replaced_only_with_the_users_say() {
    let golden = Golden::named("sync-vague");
    for file in ["new/workflow.yaml", "new/mapping.md"] {
        let dir = folder(&[(file, "mine")]);
        let inputs = Inputs { out: "new".into(), ..golden.inputs() };
        let run =
            |script: &Script| PROGRAM.run(inputs.clone()).dir(dir.dir()).agent(script.clone());
        let (script, text) = (golden.script(), || fs::read_to_string(dir.path(file)).unwrap());
        let error = slashed(&run(&script).await.unwrap_err().to_string());
        assert!(
            error.contains(&format!(
                "{file} exists; move it, or run again with `--flag overwrite=true`"
            )),
            "{error}"
        );
        assert_eq!((script.requests().len(), &*text()), (0, "mine"));

        run(&script).flags(Flags { overwrite: true }).await.unwrap();
        assert!(text().contains("Daily customer sync"));
    }
}

#[tokio::test]
async fn a_workflow_json_of_the_users_own_is_kept_and_stops_nothing() {
    let (golden, dir) = (Golden::named("sync-vague"), folder(&[("workflow.json", "mine")]));
    let run = || PROGRAM.run(golden.inputs()).dir(dir.dir()).agent(golden.script());
    let summary = run().await.unwrap().summary;
    assert!(summary.contains("workflow.json exists and was left as it is"), "{summary}");
    assert_eq!(dir.read("workflow.json"), "mine");

    run().flags(Flags { overwrite: true }).await.unwrap();
    assert!(dir.read("workflow.json").contains("Daily customer sync"));
}

#[tokio::test]
async fn an_agents_text_stays_text_in_both_files() {
    let mut golden = Golden::named("sync-vague");
    let name = "x: y\njobs: #<script> | [a](b)";
    golden.design.name = name.into();
    golden.design.steps[0].name = "no".into();
    golden.design.contracts[0].fields[0].description = "a | b\n# c".into();
    golden.jobs[1] = format!("/*\n---\n\t\u{1b}[2J \u{85} \r \n...\n*/\n{}", golden.jobs[1]);
    let built = golden.build(golden.script()).await.unwrap();
    let saved: serde_json::Value = serde_saphyr::from_str(&built.workflow).unwrap();
    assert_eq!(
        (&saved["name"], &saved["jobs"]["fetch-customers"]["name"]),
        (&name.into(), &"no".into())
    );
    assert_eq!(saved["jobs"]["send-customers"]["body"], golden.jobs[1]);
    assert!(built.mapping.starts_with(r"# x: y jobs: #\<script> \| \[a](b)"), "{}", built.mapping);
    assert!(
        built.mapping.contains(r"| shopRef | a \| b # c | send-customers |"),
        "{}",
        built.mapping
    );
}
