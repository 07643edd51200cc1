//! `preflow::eval`: the judge, a host's state, tools, checks and secrets.

use std::sync::atomic::Ordering;
use std::sync::mpsc;

use preflow::eval::{Eval, Report, Side};
use preflow::testing::{Line, Script};
use preflow::{Error, Overrides};
use preflow_suite::cli::magazine;
use preflow_suite::eval::triage;
use preflow_suite::tools::desk;
use preflow_suite::trust::inbox;
use serde_json::json;

use crate::{SEVERE, case, ticket};

fn severe() -> Eval {
    Eval::new(&triage::PROGRAM)
        .cases(SEVERE)
        .agent(Script::new().on("classify", Line::value(ticket("high"))))
}

fn first_failures(report: &Report) -> &[String] {
    &report.cases[0].trials[0].failures
}

#[tokio::test]
async fn a_judge_sees_the_trial_and_fails_it_by_an_error_or_a_panic() {
    let judged = severe().judge(|outcome| {
        let ticket: triage::Ticket = outcome.value("ticket")?;
        Err(format!(
            "{}: {} {} {}",
            outcome.case,
            outcome.inputs["report"],
            ticket.title,
            outcome.dir.is_dir()
        )
        .into())
    });
    let report = judged.run().await.unwrap();
    assert_eq!(
        first_failures(&report),
        [r#"lost work is severe: "Saving wipes my file" Saving loses the file true"#]
    );
    let report = severe().judge(|_| panic!("too curt")).run().await.unwrap();
    assert_eq!(first_failures(&report), ["the judge panicked: too curt"]);
}

#[tokio::test]
async fn a_judge_is_not_shown_a_run_that_failed() {
    let report = severe().agent(Script::new()).judge(|_| Err("judged".into())).run().await.unwrap();
    assert_eq!(
        first_failures(&report),
        ["`classify` failed: the script has no line for `classify`"]
    );
}

#[tokio::test]
async fn a_task_alone_has_its_tools_its_check_and_the_state() {
    let shop = desk::Shop::default();
    let first =
        Line::value(9).call_tool("read", json!({})).call_tool("misbehave", json!({"how": "leak"}));
    let script = Script::new().on("answer", first).on("answer", Line::value(7));
    let eval = Eval::with_state(&desk::PROGRAM, shop.clone()).secret("key", "hunter2hunter2");
    let eval = eval.cases(case("task = 'answer'\ninputs.message = 'Hello?'\nexpect.order = 7"));
    let report = eval.agent_for("answer", script.clone()).run().await.unwrap();
    assert_eq!(
        (report.passed, report.base.repairs, shop.checked.load(Ordering::SeqCst)),
        (1, 1, 2)
    );
    assert_eq!(
        script.tool_results("answer"),
        ["answer reads: Hello?", "the key is [secret]"].map(|it| Ok(it.to_owned()))
    );
}

#[tokio::test]
async fn a_task_in_a_call_gets_only_the_secrets_that_the_call_passes() {
    for (task, secrets) in [("lead/fix", 1), ("review[1]/fix", 0)] {
        let script = Script::sampling();
        let eval = Eval::new(&magazine::PROGRAM)
            .secret("spelling_key", "hunter2hunter2")
            .agent(script.clone());
        let cases =
            case(&format!("task = '{task}'\ninputs.text = 'Welcome.'\nvalues.text_length = 8"));
        assert!(eval.cases(cases).run().await.unwrap().passes(1.0));
        let [request] = &script.requests()[..] else { panic!("not one request") };
        assert_eq!(
            (&*request.task.to_string(), request.secrets.len(), request.run_secrets.len()),
            (task, secrets, 1)
        );
    }
}

#[tokio::test]
async fn a_task_of_a_guarded_program_is_confined_as_in_a_run() {
    let (real, alone) = (Script::sampling(), Script::sampling());
    let run = inbox::PROGRAM.run(Default::default()).state(Default::default()).agent(real.clone());
    run.stop_when_waiting().start().await.unwrap().summary().await.unwrap();
    Eval::new(&inbox::PROGRAM)
        .cases(case("task = 'draft'"))
        .agent(alone.clone())
        .run()
        .await
        .unwrap();
    let [real, alone] = [real, alone].map(|script| script.requests_for("draft").remove(0));
    assert!(alone.guard.is_some_and(|guard| guard.is_tainted));
    assert_eq!((alone.text(), alone.guard), (real.text(), real.guard));
}

#[tokio::test]
async fn each_side_has_its_own_prompts_and_each_trial_is_shown_as_it_ends() {
    let folder = tempfile::tempdir().unwrap();
    let with_prompt = |name: &str, text: &str| {
        std::fs::create_dir_all(folder.path().join(name).join("triage")).unwrap();
        std::fs::write(folder.path().join(name).join("triage/classify.md"), text).unwrap();
        Overrides::new().dir(folder.path().join(name))
    };
    let base = with_prompt("base", "Be terse.");
    // What the other side does not override is the base's.
    for (against, starts) in
        [(with_prompt("other", "Be frank."), "Be frank."), (Overrides::new(), "Be terse.")]
    {
        let (script, (send, ended)) = (Script::sampling(), mpsc::channel());
        let eval = severe().agent(script.clone()).overrides(base.clone()).against(against);
        eval.jobs(1).on_trial(move |trial| send.send(trial.side).unwrap()).run().await.unwrap();
        let sent = Vec::from_iter(script.requests().iter().map(|it| it.contract[..9].to_owned()));
        assert_eq!(sent, ["Be terse.", starts]);
        assert_eq!(Vec::from_iter(ended), [Side::Base, Side::Against]);
    }
}

#[tokio::test]
async fn what_is_wrong_with_the_set_up_is_an_error() {
    let bare = || Eval::new(&triage::PROGRAM);
    assert!(matches!(bare().cases(SEVERE).run().await, Err(Error::NoAgent { .. })));
    for (eval, message) in [
        (bare(), "the eval was given no cases"),
        (bare().cases("[[case]]"), "cases:1:1: the case has no `name`"),
        (severe().secret("report", "x"), "the input `report` is no secret, so a case gives it"),
    ] {
        // On another thread, since a service would spawn it.
        assert_eq!(tokio::spawn(eval.run()).await.unwrap().unwrap_err().to_string(), message);
    }
}
