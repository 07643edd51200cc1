//! A bad file of cases exits with 2, its line and the nearest name, and calls no agent.

use preflow_test_support::Sandbox;

use crate::{BINARY, SEVERE, case, eval, sandbox};

const REPORT: &str = "inputs.report = 'x'";
const TICKET: &str = "values.ticket = { title = 't', severity = 'low' }";

/// Each case with its error.
fn errors(sandbox: &Sandbox, program: &str, cases: &[&str]) -> String {
    let error =
        |keys: &&str| format!("{keys}\n{}\n", eval(sandbox, &case(keys), program).exits(2).stderr);
    let errors: String = cases.iter().map(error).collect();
    assert_eq!(sandbox.agent().calls(), [""; 0]);
    errors.replace(".\\nowhere", "./nowhere")
}

#[test]
fn misspelt_names() {
    let cases = [
        "exepct = {}",
        "task = 'clasify'",
        "task = 3",
        "inputs.reprot = 'x'",
        "flags.report = 'x'",
        "",
        "expect.tickit = {}",
        "[case.expect.ticket]\ntitle = 't'\nseverty = 'high'",
        "expect.ticket.severity = 'hihg'",
        "contains.'ticket.titel' = 'a'",
        "contains.'ticket.title.start' = 'a'",
        "absent = ['advise']",
        "task = 'classify'\nexpect.advice = 'a'",
        "task = 'answer'\nvalues.tikcet = {}",
        "task = 'answer'\nvalues.report = 'x'",
        "task = 'answer'\nvalues.ticket.title = 't'",
        "answers.anwser = 'a'",
        TICKET,
        "dir = 'nowhere'",
        "inputs = { report = ",
        "task = “classify”",
    ];
    insta::assert_snapshot!(errors(&sandbox(), "triage", &cases));
}

#[test]
fn values_of_the_wrong_type() {
    let cases = [
        "expect.diet = 'plnts'",
        "expect.diet = { kind = 'plants', kilos = 1 }",
        "expect.diet.kilos = 1",
        "expect.animal.diets = [\n  'plants',\n  { kind = 'meat', kilo = 1 },\n]",
        "expect.animal.chip = -1",
        "expect.animal.chip = 99999999999999999999",
        "expect.animal.weight = nan",
        "expect.'animal.diets.kind' = 'meat'",
        "contains.'animal.chip' = 1",
        "contains.'animal.diets' = 'meet'",
    ];
    insta::assert_snapshot!(errors(&sandbox(), "zoo", &cases));
}

#[test]
fn values_under_which_the_task_would_not_run() {
    let sandbox = sandbox();
    let triage = [
        &*format!("task = 'workaround'\n{REPORT}\n{TICKET}"),
        &format!("task = 'workaround'\n{REPORT}"),
    ];
    let board = [
        "task = 'coin'\nvalues.motto = 'Onwards'",
        "task = 'speak'\ninputs.topics = []\nvalues.topic = 'tea'",
        "task = 'speak#4[0]'\nvalues.topic = 'tea'",
        "task = 'speak#0[0]'",
        "task = 'speak[0]'",
        "task = 'speak#1[0]'\nvalues = { topic = 'tea', prev.agreed = false }",
        "task = 'speak'\nvalues = { topic = 'tea', prev.agreed = true }",
        "task = 'fix'",
        "task = 'print/fix'\ninputs = { text = 'a', columns = 3 }\nvalues.text_length = 1",
        "task = 'print/look_up'\ninputs.text = 'a'\nvalues.fixed = 'a'",
        "task = 'print/sign'\ninputs.text = 'a'\nvalues.fixed = 'a'",
        "task = 'print/fix'\ninputs.dictionary_key = 'a'",
        "task = 'minute'\nhandoffs.vote = 'a'",
        "task = 'minute'\nfailures.guess = 'a'",
        "inputs.place = '../elsewhere'",
        "answers.'print/send' = 'yes'",
        "answers.'print/sign' = 'perhaps'",
    ];
    insta::assert_snapshot!(
        errors(&sandbox, "triage", &triage) + &errors(&sandbox, "board", &board)
    );
}

#[test]
fn a_need_is_held_against_the_agent_only_for_the_tasks_of_the_cases() {
    let sandbox = Sandbox::with_agent(BINARY);
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", server.local_addr().unwrap());
    sandbox
        .write("../home/config.toml", format!("[agents.model]\nuse = 'openai:m'\nurl = '{url}'"));
    eval(&sandbox, &case("task = 'install'\nflags.shell = true"), "crew --agent model")
        .exits(2)
        .says("cases.toml:1: `install` cannot run");
    let cases = case(
        "task = 'refund'\nflags = { shell = true, sign = true }\nvalues.order = 7\nanswers.refund = 5",
    );
    eval(&sandbox, &cases, "desk --agent model").exits(0);
}

#[test]
fn every_bad_case_is_reported_and_no_good_one_runs() {
    let sandbox = sandbox();
    sandbox.write("first.toml", format!("{SEVERE}[[case]]\n"));
    sandbox.write("empty.toml", "# Nothing yet.\n");
    sandbox.write("plural.toml", "[[cases]]\n");
    insta::assert_snapshot!(eval(&sandbox, SEVERE, "triage first.toml empty.toml plural.toml").exits(2).stderr, @r"
    error: first.toml:6:1: the case has no `name`
    empty.toml:1:1: there is no `[[case]]` in it
    plural.toml:1:3: unknown key `cases`; did you mean `case`?
    cases.toml:2:1: the case at first.toml:1 has this name too
    ");
    sandbox
        .line("eval triage missing.toml")
        .exits(2)
        .says("cannot read missing.toml: there is no such file");
    assert_eq!(sandbox.agent().calls(), [""; 0]);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let sandbox = sandbox();
    let text = case("task = 'classify'\ninputs.report = '''\nÜber\n𝄞'''");
    eval(&sandbox, &text, "triage").exits(0);
    let (clean, windows) =
        (sandbox.agent().request("classify"), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    for bytes in
        [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        sandbox.write("cases.toml", bytes);
        sandbox.line("eval triage cases.toml").exits(0);
        assert_eq!(sandbox.agent().request("classify"), clean);
    }
}
