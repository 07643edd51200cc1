//! A case answers questions, and never approves.

use preflow_test_support::Sandbox;
use serde_json::json;

use crate::{BINARY, failures, sandbox};

#[test]
fn an_ask_takes_the_answer_with_the_most_exact_name() {
    let sandbox = Sandbox::with_agent(BINARY);
    for task in ["cite[0]", "write#1", "write#2"] {
        sandbox.agent().value(task, json!(task));
    }
    let keys = r#"flags.extras = true
        answers = { sign = "accept", "sign#1" = { kind = "revise", comment = "Shorter." }, rate = 4, post = "" }
        expect = { draft = "write#2", stars = 4, verdict = "accept" }"#;
    assert_eq!(failures(&sandbox, "essay", keys), [""; 0]);
    assert_eq!(
        failures(&sandbox, "essay", ""),
        ["`sign#1` asks a question that the case has no answer for: Are these 2 pages good to go?"]
    );
}

#[test]
fn an_answer_that_a_check_refuses_fails_the_case() {
    let keys = "task = 'refund'\nflags.sign = true\nvalues.order = 7\nanswers.refund = 900";
    assert_eq!(
        failures(&Sandbox::new(BINARY), "desk", keys),
        ["the answer for `refund` does not fit: cents: order 7 cost only 500"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn each_answer_to_an_agent_is_given_once() {
    let sandbox = sandbox();
    let asks = json!({"status": "needs_input", "summary": "Unsure.", "questions": ["Which file?"]});
    sandbox.agent().before_reply(
        "classify",
        &format!("grep -q 'Any file' \"$stem.request\" || {{ echo '{asks}'; exit; }}"),
    );
    let with = |answers| {
        failures(
            &sandbox,
            "triage",
            &format!("task = 'classify'\ninputs.report = 'x'\nanswers.classify = {answers}"),
        )
    };
    assert_eq!(with("['Guess.', 'Any file.']"), [""; 0]);
    assert_eq!(
        with("'Guess.'"),
        ["`classify` asks a question that the case has no answer for: Which file?"]
    );
}

#[test]
fn nothing_is_approved() {
    let sandbox = sandbox();
    sandbox.agent().value("print/fix", json!("Fixed."));
    let keys = "task = 'print/send'\ninputs.text = 'a'\nflags.strict = true";
    assert_eq!(
        failures(&sandbox, "board", keys),
        ["`print/send` waits for approval, which an eval never gives"]
    );

    let sandbox = Sandbox::with_agent(BINARY);
    let keys = "task = 'announce'\ninputs.request = 'r'\nvalues.verdict = { passed = true, round = 1 }\nanswers.announce = 'yes'";
    assert_eq!(
        failures(&sandbox, "pipeline", keys),
        ["`announce` waits for approval, which an eval never gives"]
    );
    assert_eq!(sandbox.agent().calls(), [""; 0]);
}
