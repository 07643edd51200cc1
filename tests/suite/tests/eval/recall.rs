//! `show --case`, and that a task alone is sent just what a real run sent it.

use preflow_test_support::Sandbox;
use serde_json::{Value, json};

use crate::{BINARY, case, eval, sandbox};

/// Makes a case of each agent task of the last run, and runs it.
#[track_caller]
fn assert_same_requests(sandbox: &Sandbox, program: &str, failing: &[&str]) {
    for task in sandbox.agent().calls() {
        let real = sandbox.agent().request(&task);
        let (case, before) = (
            sandbox.line(&format!("show last {task} --case")).exits(0).stdout,
            sandbox.agent().calls().len(),
        );
        let ran = eval(sandbox, &case, program);
        assert_eq!(ran.code, i32::from(failing.contains(&&*task)), "{case}\n{ran:?}");
        assert_eq!(sandbox.agent().calls()[before..], [&*task], "{case}");
        assert_eq!(sandbox.agent().request(&task), real, "{case}");
    }
}

fn after_board_meeting() -> Sandbox {
    let sandbox = sandbox();
    let says = |task: &str, value: Value| {
        let report = json!({"status": "done", "summary": "Spoke.", "value": value, "handoff": format!("From {task}.")});
        sandbox.agent().reply(task, report);
    };
    let queue = ["guess", "coin", "speak", "vote", "minute", "print", "close"]
        .map(|task| json!({"task": task, "note": format!("Do {task} well.")}));
    sandbox.agent().reply(
        "plan",
        json!({"status": "done", "summary": "Planned.", "queue": queue, "handoff": "Be brief."}),
    );
    sandbox.agent().reply("guess", json!({"status": "failed", "summary": "We have none."}));
    for task in ["coin", "minute", "print/fix", "print/polish"] {
        says(task, json!(format!("The words of\n{task}.")));
    }
    for round in 1..=3 {
        (0..2).for_each(|item| {
            says(&format!("speak#{round}[{item}]"), json!(format!("Speech {round}.{item}")))
        });
        says(&format!("vote#{round}"), json!(round == 3));
    }
    sandbox.line("run board").exits(0);
    sandbox
}

#[test]
fn tasks_in_rounds_items_and_calls_get_their_notes_handoffs_and_failures() {
    let sandbox = after_board_meeting();
    assert_eq!(sandbox.agent().calls().len(), 16);
    let shown = ["speak#2[1]", "print/polish", "close"]
        .map(|task| sandbox.line(&format!("show last {task} --case")).exits(0).stdout);
    let run = sandbox.line("show last --json").json()["run"].as_str().unwrap().to_owned();
    insta::assert_snapshot!(
        shown.join("\n").replace(&run, "RUN").replace(sandbox.dir().to_str().unwrap(), "DIR")
    );
    assert_same_requests(&sandbox, "board", &["guess"]);
}

#[test]
fn a_written_case_finds_its_round_and_the_order_of_its_handoffs() {
    let sandbox = after_board_meeting();
    let real = sandbox.agent().request("speak#2[0]");
    let keys = r#"task = "speak"
        note = "Do speak well."
        values = { topic = "tea", prev.agreed = false, "rounds.agreed" = [false] }
        [case.handoffs]
        "vote#1" = "From vote#1."
        "speak#1[1]" = "From speak#1[1]."
        coin = "From coin."
        "speak#1[0]" = "From speak#1[0]."
        plan = "Be brief.""#;
    eval(&sandbox, &case(keys), "board").exits(0);
    assert_eq!(
        (sandbox.agent().calls_of("speak#2[0]"), sandbox.agent().request("speak#2[0]")),
        (2, real)
    );
}

#[test]
fn a_call_is_a_case_too() {
    let sandbox = after_board_meeting();
    let (case, before) =
        (sandbox.line("show last print --case").exits(0).stdout, sandbox.agent().calls().len());
    let report = eval(&sandbox, &case, "board --json").exits(0).json();
    assert_eq!(
        report["cases"][0]["trials"][0]["values"],
        json!({"page": "The words of\nprint/polish."})
    );
    assert_eq!(sandbox.agent().calls()[before..], ["print/fix", "print/polish"]);
}

#[test]
fn only_one_task_that_ran_can_be_a_case() {
    let sandbox = after_board_meeting();
    sandbox
        .line("show last vote --case")
        .exits(2)
        .says("name one of `vote#1`, `vote#2` and `vote#3`");
    sandbox
        .line("show last print/look-up --case")
        .exits(2)
        .says("did not run: its condition is false");
    sandbox.line("show last voet --case").exits(2).says("did you mean `vote`?");
    sandbox.line("show last --case").exits(2).says("<TASK>");
}

#[test]
fn each_item_of_a_call_has_its_own_arguments() {
    let sandbox = Sandbox::with_agent(BINARY);
    for task in [
        "review[0]/fix",
        "review[1]/fix",
        "lead/fix",
        "review[0]/polish",
        "review[1]/polish",
        "lead/polish",
        "bind",
    ] {
        sandbox.agent().value(task, json!(task));
    }
    sandbox.line("run magazine").exits(0);
    assert_same_requests(&sandbox, "magazine", &[]);
}

fn after_zoo(anything: Value) -> Sandbox {
    let sandbox = sandbox();
    sandbox.agent().value("find", json!({
        "name": "\u{1b}[0m'''\"\"\"\\\r\n\u{202e}𝄞", "keeper": null, "chip": u64::MAX, "offset": i64::MIN, "weight": 1e300,
        "diets": [{"kind": "plants"}, {"kind": "meat", "kilos": 0.1, "source": null}],
        "visits": [1, null], "nicknames": ["null", null], "notes": {"": "007", "a.b\n": null, "é": "'''\n"},
    }));
    sandbox.agent().value("choose", json!({"kind": "meat", "kilos": 2, "source": null}));
    sandbox.agent().value("observe", anything);
    sandbox.line("run zoo").exits(0);
    sandbox
}

#[test]
fn values_that_toml_has_no_form_for_come_back_unchanged() {
    let sandbox = after_zoo(json!({"at": [1, 2.0, "3"], "nested": {}}));
    let case = sandbox.line("show last feed --case").exits(0).stdout;
    assert!(
        !case.contains(['\x1b', '\r', '\u{202e}']) && case.parse::<toml::Table>().is_ok(),
        "{case}"
    );
    assert_same_requests(&sandbox, "zoo", &[]);
}

#[test]
fn a_value_that_cannot_be_written_is_said_to_be_left_out() {
    let sandbox = after_zoo(json!([null]));
    let case =
        sandbox.line("show last feed --case").exits(0).says("leaves out of `anything`").stdout;
    assert!(case.contains("# Left out: of `anything`"), "{case}");
    eval(&sandbox, &case, "zoo").exits(2).says("`feed` reads `anything`");
}

#[test]
fn an_attachment_is_written_into_the_case_unless_it_is_large() {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().value("look", json!("A receipt."));
    sandbox.write("small.pdf", "%PDF-1.7 small");
    sandbox.write("large.pdf", format!("%PDF-1.7 {}", "x".repeat(1 << 20)));
    sandbox
        .line("run scans --input receipt=@small.pdf --input cover=@large.pdf --record saved.toml")
        .exits(0);
    std::fs::remove_file(sandbox.path("small.pdf")).unwrap();
    for task in ["look", "page[1]", "render", "weigh"] {
        let case = sandbox
            .line(&format!("show last {task} --case"))
            .exits(0)
            .says("the content of `large.pdf`")
            .stdout;
        // A recording pins the name and the hash of each attachment.
        eval(&sandbox, &case, "scans --agent replay:saved.toml").exits(0);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn answers_are_kept_and_secrets_are_not() {
    let mut sandbox = Sandbox::with_agent(BINARY);
    sandbox.set_env("PREFLOW_SECRET_KEY", "hunter2hunter2");
    let asks = json!({"status": "needs_input", "summary": "Unsure.", "questions": ["Which?"]});
    sandbox.agent().before_reply(
        "answer",
        &format!("grep -q 'The blue' \"$stem.request\" || {{ echo '{asks}'; exit; }}"),
    );
    sandbox.agent().value("answer", json!(7));
    sandbox.line("run desk --flag sign=true").exits(3);
    sandbox.run(&["resume", "last", "--answer", "answer=The blue one."]).exits(3);
    sandbox.line("resume last --answer refund=5").exits(0);
    let real = sandbox.agent().request("answer");
    for task in ["answer", "refund"] {
        let case = sandbox
            .line(&format!("show last {task} --case"))
            .exits(0)
            .says("set PREFLOW_SECRET_KEY")
            .stdout;
        assert!(!case.contains("hunter2"), "{case}");
        eval(&sandbox, &case, "desk").exits(0);
    }
    assert_eq!((sandbox.agent().calls_of("answer"), sandbox.agent().request("answer")), (4, real));
}
