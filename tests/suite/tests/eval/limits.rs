//! Jobs, budgets and interrupts, which hold across the cases.

use std::process::Stdio;
use std::time::Duration;

use preflow::Budget;
use preflow::agent::Usage;
use preflow::eval::{Eval, Stop};
use preflow::testing::{Line, Script};
use preflow_suite::eval::{triage, zoo};
use preflow_test_support::{Ran, wait_until};
use serde_json::json;
use tokio::time::Instant;

use crate::{SEVERE, case, eval, sandbox, ticket};

const MINUTE: Duration = Duration::from_secs(60);

fn severe(line: impl FnOnce(Line) -> Line) -> (Script, Eval) {
    let script = Script::new().on("classify", line(Line::value(ticket("high"))));
    (script.clone(), Eval::new(&triage::PROGRAM).cases(SEVERE).agent(script))
}

#[tokio::test(start_paused = true)]
async fn the_jobs_are_shared_by_all_trials_of_both_sides() {
    let slow = |script: Script, task| script.on(task, Line::done().taking(MINUTE));
    let script = || ["find", "choose", "observe"].into_iter().fold(Script::sampling(), slow);
    let eval = || Eval::new(&zoo::PROGRAM).cases(case("")).agent(script()).jobs(3);
    // One trial may take all the jobs, and four take no more.
    for (eval, minutes) in [(eval(), 1), (eval().repeat(2).against_agent(script()), 4)] {
        let started = Instant::now();
        let report = eval.run().await.unwrap();
        assert!(report.passes(1.0), "{report}");
        assert_eq!(started.elapsed().as_secs() / 60, minutes);
    }
}

#[tokio::test]
async fn a_spent_budget_starts_no_more_trials() {
    let usage = Usage::tokens(30, 10).costing(0.5);
    for budget in [Budget::default().tokens(100), Budget::default().cost(1.5)] {
        let (script, eval) = severe(|line| line.spending(usage));
        let report = eval.repeat(10).jobs(1).budget(budget).run().await.unwrap();
        assert_eq!((report.passed, report.total, script.requests().len()), (3, 3, 3));
        assert!(matches!(report.stopped, Some(Stop::Budget { .. })) && !report.passes(0.0));
        assert_eq!(report.base.usage, Usage::tokens(90, 30).costing(1.5));
    }
    let report = severe(|line| line.spending(usage))
        .1
        .budget(Budget::default().tokens(1))
        .run()
        .await
        .unwrap();
    assert!(report.passes(1.0), "every trial ended: {report}");
}

#[tokio::test]
async fn a_trial_that_the_budget_cuts_short_is_paid_for_and_not_counted() {
    let (script, eval) = (
        Script::sampling().on("classify", Line::done().spending(Usage::tokens(7, 0))),
        Eval::new(&triage::PROGRAM),
    );
    let eval = eval.cases(case("inputs.report = 'x'")).agent(script.clone());
    let report = eval.budget(Budget::default().tokens(5)).run().await.unwrap();
    assert_eq!(
        (report.total, report.base.usage.total_tokens(), script.requests().len()),
        (0, 7, 1)
    );
    assert!(report.junit().contains("<skipped "));
    assert!(report.to_string().contains("the budget of 5 tokens is spent (7 used)"), "{report}");
}

#[tokio::test(start_paused = true)]
async fn an_eval_that_stops_early_has_had_both_sides_in_turn() {
    let ((_, eval), (other, _)) =
        (severe(|line| line.taking(MINUTE)), severe(|line| line.taking(MINUTE)));
    let eval = eval.against_agent(other).repeat(u32::MAX).jobs(1);
    let report = eval.run_until(tokio::time::sleep(MINUTE * 9 / 2)).await.unwrap();
    assert_eq!(
        (report.total, report.against.unwrap().total, report.stopped),
        (2, 2, Some(Stop::Interrupt))
    );
}

#[tokio::test]
async fn an_eval_that_is_interrupted_at_once_calls_no_agent() {
    let (script, eval) = severe(|line| line);
    let report = eval.run_until(async {}).await.unwrap();
    assert_eq!(
        (report.total, report.stopped, script.requests().len()),
        (0, Some(Stop::Interrupt), 0)
    );
}

fn slow_case() -> String {
    case("task = 'answer'\ninputs.report = 'x'\nvalues.ticket = { title = 't', severity = 'low' }")
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_budget_of_time_exits_with_1_after_the_report() {
    let sandbox = sandbox();
    sandbox.agent().before_reply("answer", "sleep 60");
    let report =
        eval(&sandbox, &slow_case(), "triage --max-time 100ms --min-pass 0 --json").exits(1).json();
    assert_eq!(
        report["stopped"],
        json!({"by": "budget", "reason": "the budget of 100ms is spent"})
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn an_interrupt_exits_with_130_after_the_report() {
    let sandbox = sandbox();
    sandbox.agent().before_reply(
        "answer",
        r#"echo "$PWD" > "$here/new"; mv "$here/new" "$here/held"; sleep 60"#,
    );
    sandbox.write("cases.toml", format!("{SEVERE}{}", slow_case()));
    let mut command = sandbox.command();
    command.args("eval triage cases.toml -j1 --junit out.xml".split(' '));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the second case", || sandbox.path("../agent/held").exists());
    sandbox.sh(&format!("kill -INT {}", child.id()));
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(130);
    assert!(ran.stdout.contains(" 1/1 ") && ran.stdout.contains("it was interrupted"), "{ran:?}");
    assert!(sandbox.read("out.xml").contains(r#"tests="2" failures="0" errors="0" skipped="1""#));
    assert!(!sandbox.path(sandbox.read("../agent/held").trim()).exists());
}
