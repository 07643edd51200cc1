//! Its recordings, cases, config keys and ejected prompts.

use preflow_test_support::{Ran, Sandbox};

use super::{RUN, sandbox};
use crate::fixtures;

fn path(name: &str) -> String {
    fixtures::path(&format!("0.1.1/{name}")).display().to_string()
}

fn replay(sandbox: &Sandbox) -> Ran {
    sandbox.write("recording.toml", fixtures::text("0.1.1/recording.toml"));
    sandbox.line(&format!("{RUN} --agent replay:recording.toml")).exits(3);
    sandbox.line("resume last --answer grade#1/vouch=yes")
}

#[test]
fn the_recording_replays() {
    let sandbox = sandbox();
    replay(&sandbox).exits(3);
    let revise = r#"sign#1={"is": "revise", "comment": "Name the sun."}"#;
    sandbox.run(&["resume", "last", "--answer", revise]).exits(3);
    sandbox.line("resume last --answer grade#2/vouch=yes").exits(3);
    let done = sandbox.line("resume last --answer sign#2=accept").exits(0);
    assert_eq!(done.stdout, "The moon and the sun make tides.\n");
}

#[test]
fn it_pins_an_attachment() {
    let sandbox = sandbox();
    sandbox.write("figure.pdf", "%PDF-1.8");
    replay(&sandbox).exits(1).says("the attachments");
}

#[test]
fn the_cases_pass_with_their_recorded_trials() {
    let agent = format!("replay:{}", path("trials.toml"));
    let ran =
        sandbox().run(&["eval", "research", &path("cases.toml"), "--agent", &agent, "--json"]);
    assert_eq!(ran.exits(0).json()["passed"], 3);
}

#[test]
fn the_case_that_show_printed_passes() {
    let ran = sandbox().run(&["eval", "research", &path("shown-case.toml"), "--json"]);
    assert_eq!(ran.exits(0).json()["passed"], 1);
}

#[test]
fn the_config_gives_tasks_their_agents_and_fallbacks() {
    let sandbox = sandbox();
    sandbox.write("../home/config.toml", fixtures::text("0.1.1/config/config.toml"));
    for task in ["investigate#1[0]", "write#1", "grade#1/weigh"] {
        sandbox.agent().before_reply(task, "echo $TEAM >> seen");
    }
    sandbox.line(RUN).exits(3);
    sandbox.line("resume last --answer grade#1/vouch=yes").exits(3);
    assert_eq!(sandbox.read("seen"), "spare\ntides\nspare\n");
}

#[test]
fn the_ejected_prompts_pass_the_checks_and_a_callee_uses_its_edited_one() {
    let sandbox = sandbox();
    let mut copy = sandbox.command_of("cp");
    Ran::of(copy.arg("-R").arg(path("prompts")).arg(sandbox.home())).exits(0);
    let checked = sandbox.line("prompts check").exits(0);
    assert!(!checked.stderr.contains("P042"), "{checked:?}");

    let ran = sandbox.line(RUN).exits(3);
    assert!(!ran.stderr.contains("warning"), "{ran:?}");
    sandbox.line("resume last --answer grade#1/vouch=yes").exits(3);
    assert!(sandbox.agent().request("grade#1/weigh").contains("Be strict."));
}
