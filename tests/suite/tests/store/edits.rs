//! Runs that an earlier version of `rollout` began, resumed by the binary that has today's.

use std::fs;

use preflow::{Store, Summary};
use preflow_test_support::Sandbox;
use serde_json::json;

use crate::BINARY;
use crate::setup::{assert_show_agrees, follow, take_calls};

/// Runs a version of the flow until it stops.
macro_rules! begin {
    ($sandbox:expr, $version:ident) => {{
        let store = Store::open($sandbox.store()).unwrap();
        let run = $version::PROGRAM.run(Default::default()).dir($sandbox.dir()).store(store);
        let summary: Summary =
            run.stop_when_waiting().start().await.unwrap().summary().await.unwrap();
        take_calls(&$sandbox);
        summary
    }};
}

mod optional_legal {
    use anyhow::Result;
    use preflow_suite::durable::rollout::{hosts, work};

    preflow::flow! {
        program rollout;
        struct Memo { text: String, note: Option<String> }
        task legal -> memo: Memo { optional, run: blocking legal }
        task fleet -> hosts: String { run: blocking hosts }
        task deploy(memo?, hosts) { confirm: "Deploy?", run: blocking deploy }
    }

    fn legal(cx: &Context) -> Result<Memo> {
        work(cx).map(|()| Memo { text: String::new(), note: None })
    }

    fn deploy(cx: &Context, _: Option<&Memo>, _: &str) -> Result<()> {
        work(cx)
    }
}

async fn failed_legal() -> Sandbox {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("legal.fails", "");
    assert_eq!(
        begin!(sandbox, optional_legal).to_string(),
        "the run waits for a person at `deploy`"
    );
    fs::remove_file(sandbox.path("legal.fails")).unwrap();
    sandbox
}

#[tokio::test]
async fn an_optional_task_that_failed_is_tried_again_once_it_is_required() {
    let sandbox = failed_legal().await;
    let summary = sandbox.line("resume last --yes --json").exits(0).json();
    assert_eq!(take_calls(&sandbox), "deploy legal undo");
    assert_show_agrees(&sandbox, &summary);
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
async fn an_answer_to_a_wait_that_an_edit_has_put_off_is_refused_with_the_way_on() {
    let sandbox = failed_legal().await;
    let refused = sandbox.line("resume last --approve deploy").exits(2);
    follow(&sandbox, &refused, "to go on without it: ").exits(3).says("deploy: Deploy?");
    assert_eq!(take_calls(&sandbox), "legal");
}

mod swapped {
    use preflow_suite::durable::rollout::hosts;

    preflow::flow! {
        program rollout;
        flags { canary: bool = false }
        task sample -> hosts: String { when: !flags.canary, run: blocking hosts }
        task fleet -> hosts: String { when: flags.canary, run: blocking hosts }
    }
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
async fn a_finished_owner_does_not_give_way_to_another_unless_it_is_forgotten() {
    let sandbox = Sandbox::new(BINARY);
    assert_eq!(begin!(sandbox, swapped).values["hosts"], "sample");
    let refused = sandbox.line("resume last --yes").exits(2);
    let refused = refused
        .says("since `sample` finished: its condition is now false: flags.canary")
        .says(" --from sample\n");
    assert_eq!(take_calls(&sandbox), "");
    follow(&sandbox, &refused, "to go on from there: ").exits(3);
    assert_eq!(take_calls(&sandbox), "fleet legal");
}

mod bare_memo {
    preflow::flow! {
        program rollout;
        inputs { ticket: String = "OPS-1" }
        struct Memo { text: String }
        task legal -> memo: Memo { run: legal }
    }

    async fn legal(_: &Context) -> anyhow::Result<Memo> {
        Ok(Memo { text: "As before.".to_owned() })
    }
}

#[tokio::test]
async fn a_new_optional_field_and_a_removed_input_change_nothing() {
    let sandbox = Sandbox::new(BINARY);
    begin!(sandbox, bare_memo);
    sandbox.line("resume last").exits(3);
    let summary = sandbox.line("resume last --yes --json").exits(0).json();
    assert_eq!(summary["values"]["memo"], json!({"text": "As before.", "note": null}));
    assert_eq!(take_calls(&sandbox), "deploy fleet undo");
}

mod signed_memo {
    preflow::flow! {
        program rollout;
        struct Memo { text: String, signer: String }
        task legal -> memo: Memo { run: legal }
    }

    async fn legal(_: &Context) -> anyhow::Result<Memo> {
        Ok(Memo { text: String::new(), signer: "legal".to_owned() })
    }
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
async fn a_stored_field_that_is_gone_is_not_dropped_in_silence() {
    let sandbox = Sandbox::new(BINARY);
    begin!(sandbox, signed_memo);
    let refused = sandbox.line("resume last").exits(2).says("no longer fits: memo.signer");
    follow(&sandbox, &refused, "to go on from there: ").exits(3);
}

mod trial_flag {
    use preflow_suite::durable::rollout::work;

    preflow::flow! {
        program rollout;
        flags { trial: bool = true }
        task warm { when: flags.trial, run: blocking work }
    }
}

#[tokio::test]
async fn a_flag_that_may_have_been_renamed_does_not_fall_back_to_a_default() {
    let sandbox = Sandbox::new(BINARY);
    begin!(sandbox, trial_flag);
    let refused = sandbox.line("resume last").exits(2);
    refused.says("the flag `trial` is gone, and its value may be meant for the new `canary`");
}

/// Two versions of a flow that ends in a sink with `always`. The second has one more task.
macro_rules! reported {
    ($version:ident $(, $added:ident)?) => {
        mod $version {
            use preflow_suite::durable::rollout::work;

            preflow::flow! {
                program reported;
                task deploy { run: blocking work }
                $(task $added { after: [deploy], run: blocking work })?
                task report { sink, always, run: blocking work }
            }
        }
    };
}
reported!(reported_before);
reported!(reported_after, announce);

#[tokio::test]
async fn a_finished_sink_with_always_runs_again_after_a_new_task() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("deploy.fails", "");
    let run = begin!(sandbox, reported_before).run;
    fs::remove_file(sandbox.path("deploy.fails")).unwrap();
    for calls in ["announce deploy report", ""] {
        let store = Store::open(sandbox.store()).unwrap();
        reported_after::PROGRAM.resume(store, run.clone()).await.unwrap();
        assert_eq!(take_calls(&sandbox), calls);
    }
}
