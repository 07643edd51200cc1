//! The prompts that the release ejected, with its record of them. `memo/review.md` has been edited.

use preflow_test_support::{Ran, Sandbox};

use crate::fixtures;

fn sandbox() -> Sandbox {
    let sandbox = fixtures::sandbox("memo");
    std::fs::create_dir(sandbox.home()).unwrap();
    let mut copy = sandbox.command_of("cp");
    Ran::of(copy.arg("-R").arg(fixtures::path("prompts")).arg(sandbox.home())).exits(0);
    sandbox
}

fn run(sandbox: &Sandbox) -> Ran {
    let agent = sandbox.agent().spec();
    sandbox.run(&["run", "memo", "--input", "subject=tides", "--agent", &agent]).exits(0)
}

#[test]
fn the_edited_one_is_used_and_none_is_outdated() {
    let sandbox = sandbox();
    let ran = run(&sandbox);
    assert!(!ran.stderr.contains("warning"), "{ran:?}");
    assert!(sandbox.agent().request("review").contains("how many of its 120 words"));

    let diff = sandbox.line("prompts diff memo").stdout;
    assert_eq!(diff.lines().filter(|line| line.starts_with("@@")).count(), 1, "{diff}");
}

#[test]
fn the_record_is_read() {
    let sandbox = sandbox();
    let mut record = fixtures::json("prompts/memo/.ejected.json");
    record["review"] = record["draft"].clone();
    sandbox.write("../home/prompts/memo/.ejected.json", record.to_string());
    run(&sandbox).says("P043");
}

#[test]
fn ejecting_again_keeps_the_edit() {
    let sandbox = sandbox();
    let ran = sandbox.line("prompts eject memo");
    let edited = fixtures::text("prompts/memo/review.md");
    assert_eq!(sandbox.read("../home/prompts/memo/review.md"), edited, "{ran:?}");
}

#[test]
fn those_of_shipped_programs_pass_the_checks() {
    let sandbox = sandbox();
    for (program, prompt) in [
        ("feature-flags", "gate-code"),
        ("project-brief", "brief"),
        ("work-item", "frame/task"),
        ("workflow-builder", "design"),
    ] {
        let checked = sandbox.run(&["prompts", "check", program]).exits(0);
        assert!(!checked.stderr.contains("P042"), "{checked:?}");
        let used = sandbox.run(&["prompts", "list", program, prompt, "--json"]).exits(0).json();
        let file = sandbox.home().join(format!("prompts/{program}/{prompt}.md"));
        assert_eq!(used[0]["path"], file.to_str().unwrap());
    }
}
