//! Bad usage exits 2 before any task starts, with the cause and the nearest name.

use preflow_test_support::{Ran, Sandbox};

use crate::BINARY;

#[track_caller]
fn refused(line: &str, message: &str) {
    let sandbox = Sandbox::with_agent(BINARY);
    sandbox.write("file", "");
    let ran = sandbox.line(line).exits(2).says(message);
    assert_eq!((ran.stdout.as_str(), sandbox.agent().calls()), ("", vec![]));
    assert!(!ran.stderr.contains("started"), "{}", ran.stderr);
}

#[test]
fn unknown_names_get_the_nearest() {
    for command in ["run", "graph", "detect", "list"] {
        refused(
            &format!("{command} chnagelog"),
            "unknown program `chnagelog`; did you mean `changelog`?",
        );
    }
    refused("run changelog --input rnage=v1", "unknown input `rnage`; did you mean `range`?");
    let run = "run changelog --input range=v1";
    refused(
        &format!("{run} --flag transalte=true"),
        "unknown flag `transalte`; did you mean `translate`?",
    );
    refused(&format!("{run} --trait has_changlog=true"), "did you mean `has_changelog`?");
    refused(&format!("{run} --input translate=true"), "it is one of the flags");
    refused(&format!("{run} --dryrun"), "--dry-run");
}

#[test]
fn values_of_the_wrong_type() {
    let run = "run echo-back --input text=x";
    refused(&format!("{run} --flag loud=maybe"), "flag loud: expected boolean, found \"maybe\"");
    refused(&format!("{run} --trait has_readme=2"), "trait has_readme: expected boolean");
    refused(&format!("{run} --input times=many"), "input times: expected integer");
    refused(&format!("{run} --input times=-1"), "input times: expected at least 0");
    refused(&format!("{run} --input times=99999999999"), "input times:");
    refused(&format!("{run} --input ratio=null"), "input ratio: expected number");
    refused(&format!("{run} --input tone=plian"), "did you mean \"plain\"?");
    refused(
        &format!("{run} --input tags=a,b"),
        "input tags: expected list of string, written as JSON",
    );
    refused(&format!("{run} --input place={{\"ctiy\":\"x\"}}"), "place.ctiy: unknown field");
    refused(&format!("{run} --input text"), "there is no `=` in it");
}

#[test]
fn missing_inputs_say_how_to_give_them() {
    refused("run changelog", "needs the input `range`: pass --input range=<string>");
    refused("run survey", "needs the secret input `key`: set PREFLOW_SECRET_KEY");
}

#[test]
fn a_secret_is_refused_as_an_argument_and_not_repeated() {
    let ran = Sandbox::new(BINARY)
        .line("run survey --input key=hunter2")
        .exits(2)
        .says("PREFLOW_SECRET_KEY");
    assert!(!ran.stderr.contains("hunter2"));
}

#[test]
fn folders_and_files_that_are_not_there() {
    let run = "run changelog --input range=v1";
    refused(&format!("{run} --dir nowhere"), "the folder nowhere does not exist");
    refused(&format!("{run} --dir file"), "the folder file is a file");
    refused("detect changelog --dir nowhere", "the folder nowhere does not exist");
    refused(&format!("{run} --inputs gone.json"), "cannot read gone.json: there is no such file");
    refused(&format!("{run} --config gone.toml"), "gone.toml: there is no such file");
    refused(&format!("{run} --events nowhere/events"), "cannot write the events to nowhere/events");
    refused("run changelog --input range=@gone", "for a value that starts with @, write @@");
}

#[test]
fn agents_that_do_not_exist() {
    let run = "run changelog --input range=v1 --agent";
    refused(&format!("{run} cmd:no-such-agent-anywhere"), "no-such-agent-anywhere");
    refused(&format!("{run} cmd:./file"), "file");
    refused(&format!("{run} manaul"), "did you mean `manual`?");
}

#[test]
fn a_run_with_no_agent_shows_the_choices() {
    let sandbox = Sandbox::new(BINARY);
    let mut command = sandbox.command();
    command.args(["run", "changelog", "--input", "range=v1"]).env("OPENAI_API_KEY", "made-up");
    Ran::of(&mut command).exits(2).says("no agent was chosen").says("cmd:COMMAND");
    assert!(!sandbox.home().exists());
}

#[test]
fn limits_that_make_no_sense() {
    let run = "run changelog --input range=v1";
    refused(&format!("{run} --jobs 0"), "--jobs");
    refused(&format!("{run} --max-cost NaN"), "a number of 0 or more");
    refused(&format!("{run} --max-time soon"), "--max-time");
}

#[test]
fn a_default_that_json_cannot_hold_is_named() {
    let run = r#"run dispatch --input login={} --input order={"is_settled":true,"name":"Ada"}"#;
    let sandbox = Sandbox::new(BINARY);
    sandbox.line(run).exits(2).says("the default of the input `limit` does not survive JSON");
    sandbox.line(&format!("{run} --input limit=5")).exits(0);
}
