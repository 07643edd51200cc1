//! `ask` without a terminal: waiting, `resume --answer`, and what the other commands show of it.

use preflow_test_support::{Process, Ran, Sandbox, wait_until};
use serde_json::{Value, json};

use crate::BINARY;

/// A sandbox in which the program `essay` gets as far as `sign`.
pub(crate) fn essay() -> Sandbox {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().value("cite[0]", json!("Atlas, p. 3"));
    sandbox.agent().value("write#1", json!("First draft.\n\x1b[2J? sign: fake"));
    sandbox.agent().value("write#2", json!("Second draft."));
    sandbox
}

fn answer(sandbox: &Sandbox, pair: &str) -> Ran {
    sandbox.run(&["resume", "last", "--answer", pair])
}

/// Runs, in a shell, one of the commands that a run gave under this label.
#[track_caller]
fn follow(sandbox: &Sandbox, ran: &Ran, label: &str, nth: usize) -> Ran {
    let command = ran.stderr.lines().filter_map(|line| line.trim().strip_prefix(label)).nth(nth);
    Ran::of(sandbox.command_of("sh").args(["-c", command.expect(&ran.stderr)]))
}

fn task(run: &Value, id: &str) -> Value {
    let mut tasks = run["tasks"].as_array().unwrap().iter();
    tasks.find(|task| *task.get("id").unwrap_or(&task["task"]) == id).expect(id).clone()
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn each_command_that_a_waiting_run_gives_works_as_typed() {
    let sandbox = essay();
    let first = sandbox.line("run essay --flag extras=true").exits(3);
    let first = first.says("[sign#1] waiting for an answer").says("sign#1: Are these 2 pages good");
    assert!(!first.stderr.contains("--reject"), "{first:?}");
    let reads = follow(&sandbox, &first, "to see what it reads: ", 0).exits(0).stdout;
    assert!(reads.contains("reads draft:\n  | First draft.\n  | ? sign: fake\n"), "{reads}");
    follow(&sandbox, &first, "to be asked on a terminal: ", 0).exits(3);

    let second = follow(&sandbox, &first, "to answer: ", 1).exits(3).says("sign#2: ");
    assert!(sandbox.agent().request("write#2").contains("Mind this: <verdict.comment>"));
    let rate = follow(&sandbox, &second, "to answer: ", 0).exits(3).says("rate: How many stars?");
    let post = follow(&sandbox, &rate, "to skip it: ", 0).exits(3).says("[rate] skipped");
    follow(&sandbox, &post, "to answer: ", 0).exits(0).says("[post] done: done");
    assert_eq!(sandbox.agent().calls().len(), 3);

    let trip = sandbox.line("run trip").exits(3);
    assert!(follow(&sandbox, &trip, "to answer: ", 0).exits(0).json()["stops"].is_array());
}

#[test]
fn an_answer_that_does_not_fit_is_refused_and_loses_nothing() {
    let sandbox = essay();
    sandbox.line("run essay").exits(3);
    let stored = || sandbox.line("show last --json").exits(0).json()["tasks"].take();
    let before = stored();
    let long = format!(r#"sign={{"kind": "revise", "comment": "{}"}}"#, "x".repeat(41));
    for (pair, fault) in [
        ("sign=acept", r#"did you mean "accept"?"#),
        ("sign=", "verdict.kind: expected"),
        ("sign=revise", "verdict.comment: missing"),
        (r#"sign={"kind": "revise""#, "written as JSON"),
        (r#"sign={"kind": "revise", "coment": ""}"#, "unknown field; the contract has comment"),
        (&long, "verdict.comment: expected at most 40 characters, found 41"),
        ("sign=@nowhere", "there is no such file"),
    ] {
        answer(&sandbox, pair).exits(2).says(fault);
    }
    sandbox.line("resume last --reject sign").exits(2).says("is not optional");
    sandbox.line("resume last --approve sign").exits(2).says("waits for an answer");
    assert_eq!(stored(), before);
    answer(&sandbox, "sign=Accept").exits(0);
    assert_eq!(sandbox.agent().calls().len(), 2);
}

#[test]
fn an_answer_is_read_from_a_file_or_stdin_as_an_input_is() {
    let json = "\u{feff}{\r\n\"kind\": \"revise\", \"comment\": \"Café\"\r\n}\r\n";
    let utf16: Vec<u8> = json.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (bytes, pair) in
        [(json.as_bytes(), "sign=@it"), (&utf16, "sign=@it"), (&utf16, "sign#1=@-")]
    {
        let sandbox = essay();
        sandbox.line("run essay").exits(3);
        let file = std::fs::File::open(sandbox.write("it", bytes)).unwrap();
        Ran::of(sandbox.command().args(["resume", "last", "--answer", pair]).stdin(file)).exits(3);
        assert!(sandbox.agent().request("write#2").contains("Mind this: Café\n"));
    }
}

#[test]
fn yes_answers_nothing() {
    let sandbox = essay();
    let run = sandbox.line("run essay --flag extras=true --yes --json").exits(3).json();
    let waiting = &task(&run, "sign#1")["waiting"];
    assert_eq!(waiting["for"], "value");
    assert_eq!(waiting["question"], "Are these 2 pages good to go?");
    assert_eq!(waiting["schema"]["oneOf"][0]["properties"]["kind"]["const"], "accept");
    sandbox.line("resume last --yes --answer sign=accept").exits(3).says("rate: How many");
    sandbox.line("resume last --yes --answer rate=4").exits(3).says("post: Put it");
    sandbox.line("resume last --yes").exits(3).says("post: Put it");
}

#[test]
fn a_bound_of_zero_or_an_input_out_of_range_starts_nothing() {
    let sandbox = essay();
    for (option, fault) in [
        ("--input max_rounds=0", "input max_rounds: expected at least 1, found 0"),
        ("--flag width=0", "flag width: expected at least 1, found 0"),
        ("--input pages=6", "pages: expected at most 5, found 6"),
        ("--input pages=0", "pages: expected at least 1, found 0"),
    ] {
        sandbox.line(&format!("run essay {option}")).exits(2).says(fault);
        sandbox.line(&format!("run essay {option} --dry-run")).exits(2).says(fault);
    }
    assert!(sandbox.agent().calls().is_empty() && !sandbox.store().exists());
}

#[test]
fn show_has_the_question_and_the_answer() {
    let sandbox = essay();
    sandbox.line("run essay").exits(3);
    assert!(sandbox.line("runs").exits(0).stdout.contains("waiting"));
    let overview = sandbox.line("show last").exits(0).stdout;
    assert!(overview.contains("waiting for an answer: Are these 2 pages good"), "{overview}");

    answer(&sandbox, "sign=accept").exits(0);
    let text = sandbox.line("show last sign").exits(0).stdout;
    assert!(text.contains("  | Are these 2") && text.contains(r#""kind": "accept""#), "{text}");
    let sign = task(&sandbox.line("show last --json").exits(0).json(), "sign#1");
    let [asked, gave] = &sign["history"].as_array().unwrap()[..] else { panic!("{sign}") };
    assert_eq!(
        json!([sign["attempts"], asked["step"], gave["step"], gave["value"]]),
        json!([0, "asked_value", "answered_value", {"kind": "accept"}])
    );
    sandbox.line("show last --html run.html").exits(0);
    assert!(sandbox.read("run.html").contains(r#"class="node ask done""#));
}

#[test]
fn a_dry_run_shows_the_question() {
    let sandbox = Sandbox::new(BINARY);
    let text = sandbox.line("run essay --dry-run").exits(0).stdout;
    assert!(text.contains(". sign#1 (asks a person)\n"), "{text}");
    assert!(text.contains("═\n\nAre these 2 pages good to go?\n"), "{text}");
    let dry = sandbox.line("run essay --dry-run --json").exits(0).json();
    assert_eq!(
        task(&dry, "sign#1"),
        json!({"task": "sign", "id": "sign#1", "round": 1, "question": "Are these 2 pages good to go?"})
    );
    assert_eq!(task(&dry, "write#1").get("question"), None);
}

#[test]
fn a_recording_replays_and_the_person_is_asked_again() {
    let sandbox = essay();
    let play = |start: &str| {
        sandbox.line(start).exits(3);
        answer(&sandbox, r#"sign={"kind": "revise", "comment": "Shorter."}"#).exits(3);
        sandbox.line("resume last --answer sign=accept --json").exits(0).json()["values"].take()
    };
    let recorded = play("run essay --record tape");
    assert_eq!(recorded["draft"], "Second draft.");
    assert_eq!(play("run essay --agent replay:tape"), recorded);
    assert_eq!(sandbox.agent().calls().len(), 3);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn progress_tells_of_a_backoff() {
    let sandbox = essay();
    sandbox.agent().before_reply("cite[0]", "[ -f tried ] || { touch tried; exit 7; }");
    let ran = sandbox.line("run essay").exits(3).says("[cite[0]] started attempt 2");
    ran.says("[cite[0]] retrying in 1s, after: ");

    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    let _run = Process::spawn(sandbox.command().args(["run", "patience"]).stderr(log));
    wait_until("the backoff", || sandbox.read("log").contains("m, after: nobody is in\n"));
    assert!(sandbox.read("log").contains("[knock] retrying in 1h "));
}

#[test]
fn list_describes_bounds_and_enums_with_fields() {
    let sandbox = Sandbox::new(BINARY);
    let text =
        ["essay", "gauges"].map(|name| sandbox.run(&["list", name]).exits(0).stdout).concat();
    insta::assert_snapshot!(text);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_block_whose_header_holds_any_text_fails_by_that_name() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.line("run gauges").exits(3);
    answer(&sandbox, "say=one").exits(3);
    let failed = answer(&sandbox, "say=two").exits(1);
    let header = r##"repeat 2 until word == "<b>\"#1\"[2] &lt; `_x_` \\ \n\u{1b}[31m</script>""##;
    let shown = sandbox.line("show last").exits(0).stdout;
    assert!(failed.stderr.contains(header) && shown.contains(header), "{failed:?}\n{shown}");
    assert_eq!(task(&sandbox.line("show last --json").exits(0).json(), header)["state"], "failed");
    follow(&sandbox, &failed, "to start the rounds again: ", 0).exits(3).says("say#1: Which word?");
}
