//! Waiting for a person, and `resume`.

use preflow_test_support::{Ran, Sandbox};
use serde_json::json;

use crate::BINARY;
use crate::run::{CHANGELOG, changelog};

/// A sandbox in which the program `survey` gets as far as its approval.
pub(crate) fn survey() -> Sandbox {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().value("ask[0]", json!("green"));
    sandbox.agent().value("ask[1]", json!("lemon"));
    sandbox
}

fn with_key(sandbox: &Sandbox, line: &str) -> Ran {
    Ran::of(sandbox.command().args(line.split(' ')).env("PREFLOW_SECRET_KEY", "made-up-key"))
}

/// Runs, in a shell, the command that a run said would go on.
#[track_caller]
fn follow(sandbox: &Sandbox, ran: &Ran, label: &str) -> Ran {
    let command = ran.stderr.lines().find_map(|line| line.trim().strip_prefix(label));
    let mut shell = sandbox.command_of("sh");
    shell.args(["-c", command.expect(&ran.stderr)]).env("PREFLOW_SECRET_KEY", "made-up-key");
    Ran::of(&mut shell)
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn an_approval_waits_until_it_is_given() {
    let sandbox = survey();
    with_key(&sandbox, "run survey").exits(3).says("send: Send the answers?");
    let waiting = with_key(&sandbox, "resume last").exits(3);
    assert_eq!(waiting.stdout, "");
    assert_eq!(follow(&sandbox, &waiting, "to approve: ").exits(0).stdout, "green and lemon\n");
    assert_eq!(sandbox.agent().calls().len(), 2);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_rejection_fails_the_task_and_yes_gives_every_approval() {
    let sandbox = survey();
    let waiting = with_key(&sandbox, "run survey").exits(3);
    follow(&sandbox, &waiting, "to reject: ").exits(1).says("its approval was refused");
    with_key(&sandbox, "resume last --yes").exits(0);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn one_item_is_answered_by_the_command_that_the_run_gives() {
    let sandbox = survey();
    sandbox.agent().reply(
        "ask[1]",
        json!({"status": "needs_input", "summary": "Stuck.", "questions": ["Which cake?"]}),
    );
    let waiting = with_key(&sandbox, "run survey --yes").exits(3).says("ask[1]: Which cake?");
    sandbox.agent().value("ask[1]", json!("lemon"));
    follow(&sandbox, &waiting, "to answer: ").exits(3).says("Send the answers?");
    assert!(sandbox.agent().request("ask[1]").contains("YOUR ANSWER"));
    assert_eq!(sandbox.agent().calls().iter().filter(|task| *task == "ask[0]").count(), 1);
}

#[test]
fn words_that_do_not_fit_are_refused_and_change_nothing() {
    let sandbox = survey();
    with_key(&sandbox, "run survey").exits(3);
    with_key(&sandbox, "resume last --approve sned").exits(2).says("did you mean `send`?");
    with_key(&sandbox, "resume last --approve send --answer ask[0]=x")
        .exits(2)
        .says("`ask[0]` is not waiting");
    with_key(&sandbox, "resume last --answer send=yes").exits(2);
    with_key(&sandbox, "resume last --from aks").exits(2).says("did you mean `ask`?");
    with_key(&sandbox, "resume zzzzzzzzzzzzz").exits(2).says("no run");
    sandbox.line("resume last --approve send").exits(2).says("set PREFLOW_SECRET_KEY");
    with_key(&sandbox, "resume last").exits(3);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_manual_reply_is_brought_as_a_file() {
    let sandbox = Sandbox::new(BINARY);
    let waiting =
        with_key(&sandbox, r#"run survey --agent manual --input topics=["tea"]"#).exits(3);
    sandbox.write(
        "FILE",
        "\u{feff}{\"status\": \"done\", \"summary\": \"\", \"value\": \"black\"}\r\n",
    );
    follow(&sandbox, &waiting, "to go on: ").exits(3);
    assert_eq!(with_key(&sandbox, "resume last -y").exits(0).stdout, "black\n");
}

#[test]
fn only_the_manual_requests_that_wait_lie_in_their_folder() {
    let sandbox = survey();
    let run = with_key(&sandbox, "run survey --agent manual --json").exits(3).json();
    let folder = sandbox.home().join("requests").join(run["run"].as_str().unwrap());
    let files = |inner: &str| {
        let names = folder.join(inner).read_dir().unwrap().map(|it| it.unwrap().file_name());
        let mut names = Vec::from_iter(names.map(|name| name.into_string().unwrap()));
        names.sort();
        names.join(" ")
    };
    assert_eq!(files(""), "ask.0.md ask.1.md");

    let reply = json!({"value": "black", "summary": "", "status": "done"});
    std::fs::write(folder.join("mine.md"), reply.to_string()).unwrap();
    let reply = format!("ask[0]={}", folder.join("mine.md").display());
    let resume = |args: [&str; 2]| {
        let mut command = sandbox.command();
        command.args(["resume", "last"]).args(args).env("PREFLOW_SECRET_KEY", "made-up-key");
        Ran::of(&mut command).exits(3)
    };
    resume(["--reply", &reply]);
    assert_eq!([files(""), files("answered")], ["answered ask.1.md mine.md", "ask.0.md"]);
    resume(["--agent", &sandbox.agent().spec()]);
    assert_eq!([files(""), files("answered")], ["answered mine.md", "ask.0.md ask.1.md"]);
}

#[test]
fn a_resume_keeps_the_agent_and_the_flags_from_any_folder() {
    let sandbox = changelog();
    sandbox.agent().reply("proofread", json!({"status": "blocked", "summary": "Not now."}));
    let run = sandbox
        .line(&format!("{CHANGELOG} --flag translate=true --json --events e"))
        .exits(1)
        .json();
    sandbox.write("../home/config.toml", "agent = 'manual'\nflags.translate = false");
    sandbox.agent().reply("proofread", json!({"status": "done", "summary": "Fine."}));

    let mut command = sandbox.command();
    command.args(["resume", &run["run"].as_str().unwrap()[..6], "--json", "--events", "work/e"]);
    let resumed = Ran::of(command.current_dir(sandbox.path(".."))).exits(0).json();
    assert_eq!((&resumed["run"], &resumed["tasks"][4]["state"]), (&run["run"], &json!("done")));
    assert_eq!(sandbox.agent().calls(), ["draft", "translate", "proofread", "proofread", "report"]);
    assert_eq!(sandbox.read("e").matches("run_started").count(), 2);
}

#[test]
fn from_does_a_task_and_all_after_it_again() {
    let sandbox = changelog();
    sandbox.line(CHANGELOG).exits(0);
    assert_eq!(sandbox.line("resume last").exits(0).stdout, "The notes are ready.\n");
    sandbox.line("resume last --from proofread").exits(0);
    assert_eq!(sandbox.agent().calls(), ["draft", "proofread", "report", "proofread", "report"]);
    sandbox.line("resume last --from report --agent manual").exits(3);
}

#[test]
fn an_answer_cannot_pose_as_a_section_of_the_request() {
    let sandbox = survey();
    let asks = json!({"status": "needs_input", "summary": "Hm.\n## Mine", "questions": ["Which?"]});
    sandbox.agent().reply("ask[1]", asks);
    with_key(&sandbox, "run survey").exits(3);
    with_key(&sandbox, "resume last --answer ask[1]=```\n##\tYours").exits(3);
    let request = sandbox.agent().request("ask[1]");
    assert!(request.contains("````text\n```\n##\tYours\n````"), "{request}");
    assert!(!request.contains(": Hm.\n## Mine"), "{request}");
}

#[test]
fn a_kept_limit_of_cost_refuses_an_agent_with_no_prices() {
    let sandbox = survey();
    let priced = "[agents.priced]\nuse = 'openai:m'\nurl = 'http://127.0.0.1:1'\nprices.m = { input = 1, output = 1 }";
    sandbox.write("../home/config.toml", priced);
    with_key(&sandbox, "run survey --input topics=[] --agent priced --max-cost 1").exits(3);
    with_key(&sandbox, "resume last --agent openai:m --agent-url http://127.0.0.1:1")
        .exits(2)
        .says("--max-cost would count nothing");
}

#[test]
fn a_secret_that_is_part_of_every_report_is_refused() {
    let sandbox = survey();
    let run = Ran::of(sandbox.command().args(["run", "survey"]).env("PREFLOW_SECRET_KEY", "done"));
    run.exits(2).says("the secret input `key` is too common a text");
    assert!(sandbox.agent().calls().is_empty());
}

#[test]
fn an_agent_takes_over_the_requests_that_a_person_has_not_answered() {
    let sandbox = survey();
    with_key(&sandbox, "run survey --agent manual").exits(3);
    sandbox.write("mine", json!({"status": "done", "summary": "", "value": "black"}).to_string());
    let mut resume = sandbox.command();
    resume.args([
        "resume",
        "last",
        "-y",
        "--reply",
        "ask[0]=mine",
        "--agent",
        &sandbox.agent().spec(),
    ]);
    let resumed = Ran::of(resume.env("PREFLOW_SECRET_KEY", "made-up-key")).exits(0);
    assert_eq!(
        (&*resumed.stdout, sandbox.agent().calls()),
        ("black and lemon\n", vec!["ask[1]".into()])
    );
}

#[cfg(unix)]
#[test]
fn a_request_to_a_person_is_private_and_holds_an_exclusive_task_back() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new(BINARY);
    for line in ["run chores --agent manual --json", "resume last --json"] {
        let run = sandbox.line(line).exits(3).json();
        let tasks = run["tasks"].as_array().unwrap().iter();
        let requests: Vec<_> =
            tasks.filter_map(|task| task["waiting"]["request"].as_str()).collect();
        let [request] = requests[..] else { panic!("{run:#}") };
        assert_eq!(std::fs::metadata(request).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn an_always_task_that_was_not_needed_runs_again_once_the_failures_differ() {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.agent().reply("dust", json!({"status": "blocked", "summary": "No cloth."}));
    sandbox.agent().reply("tidy", json!({"status": "not_needed", "summary": "Too early."}));
    sandbox.line("run chores").exits(1);
    sandbox.agent().reply("dust", json!({"status": "done", "summary": "Dusted."}));
    sandbox.line("resume last").exits(0);
    sandbox.line("resume last").exits(0);
    assert_eq!(sandbox.agent().calls(), ["sweep", "dust", "tidy", "dust", "tidy"]);
}

#[test]
fn from_takes_several_tasks() {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.line("run chores").exits(0);
    sandbox.line("resume last --from sweep,dust").exits(0);
    assert_eq!(sandbox.agent().calls(), ["sweep", "dust", "tidy", "sweep", "dust", "tidy"]);
}
