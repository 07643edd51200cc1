//! The config files, and trust.

use preflow_test_support::{Ran, Sandbox};

use crate::BINARY;

const ECHO: &str = "run echo-back --input text=x";

#[track_caller]
fn is_loud(sandbox: &Sandbox, options: &str) -> bool {
    sandbox.line(&format!("{ECHO}{options}")).exits(0).json()["loud"] == true
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_config_that_was_merely_found_stops_the_run_until_it_is_trusted() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("my project/preflow.toml", "flags.loud = true");
    sandbox.write("my project/inner/preflow.toml", "");
    let run = |dir| sandbox.run(&["run", "echo-back", "--input", "text=x", "--dir", dir]);
    let refusal = run("my project").exits(2).says("is not trusted").stderr;

    let advice = refusal.split('`').nth(1).unwrap();
    Ran::of(sandbox.command_of("sh").args(["-c", advice])).exits(0);
    assert_eq!(run("my project").exits(0).json()["loud"], true);
    run("my project/inner").exits(2);

    sandbox.run(&["trust", "--revoke", "my project"]).exits(0);
    run("my project").exits(2);
}

#[test]
fn a_config_that_is_named_needs_no_trust_and_replaces_the_one_that_is_found() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("preflow.toml", "flags.loud = true");
    sandbox.write("other.json", "\u{feff}{\r\n\"flags\": {\"fail\": false}}");
    assert!(is_loud(&sandbox, " --config preflow.toml"));
    assert!(!is_loud(&sandbox, " --config other.json"));
    sandbox.line("graph echo-back").exits(2).says("is not trusted");
}

#[test]
fn flags_come_from_the_home_then_the_project_then_the_options() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write(
        "../home/config.toml",
        "[flags]\nloud = true\ntranslate = true\nof_another_binary = 1",
    );
    assert!(is_loud(&sandbox, ""));
    sandbox.write("project.toml", "[flags]\nloud = true\n[flags.echo_back]\nloud = false");
    assert!(!is_loud(&sandbox, " --config project.toml"));
    assert!(is_loud(&sandbox, " --config project.toml --flag loud=true"));
}

#[test]
fn a_fault_names_its_line_and_the_nearest_key() {
    let faults = [
        ("\nagnet = 'x'", "unknown key `agnet`; did you mean `agent`?"),
        ("[prompts]\ndri = 'x'", "unknown key `dri`; did you mean `dir`?"),
        ("[agents.a]\nmodles = {}\nuse = 'manual'", "did you mean `models`?"),
        ("\n[agents.a]\nurl = 'x'", "missing key `use`"),
        ("[mcp.a]\ncomand = 'x'", "did you mean `command`?"),
        ("[flags]\nluod = true", "unknown flag `luod`; did you mean `loud`?"),
        ("[flags]\nloud = 3", "flag loud: expected boolean"),
        ("[flags.echo-back]\ntranslate = true", "unknown flag `translate`"),
        ("\n[flags.echo-bcak]", "did you mean `echo-back`?"),
        ("\njobs = 0", "a whole number of 1 or more"),
        ("\nagent = manual", "string"),
    ];
    for (text, cause) in faults {
        let sandbox = Sandbox::new(BINARY);
        sandbox.write("../home/config.toml", text);
        sandbox.line(ECHO).exits(2).says("config.toml:2:").says(cause);
    }
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("a.json", "{\"flags\": {\n\"unheard_of\": true}}");
    sandbox
        .line(&format!("{ECHO} --config a.json"))
        .exits(2)
        .says("a.json:2:")
        .says("unknown flag");
}

#[test]
fn a_named_agent_finds_its_files_beside_its_config() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("team/preflow.toml", "agent = 'tape'\n[agents.tape]\nuse = 'replay:./tape.toml'");
    let exchange = "[[exchange]]\ntask = 'ask[0]'\nattempt = 1\n";
    sandbox.write("team/tape.toml", format!("version = 1\n{exchange}reply = '{{\"status\": \"done\", \"summary\": \"\", \"value\": \"yes\"}}'"));
    let mut command = sandbox.command();
    command
        .args(r#"run survey --yes --input topics=["tea"] --config team/preflow.toml"#.split(' '));
    assert_eq!(Ran::of(command.env("PREFLOW_SECRET_KEY", "made-up")).exits(0).stdout, "yes\n");
}

#[test]
fn the_default_agent_is_left_alone_by_a_run_that_needs_none() {
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("../home/config.toml", "agent = 'cmd:no-such-agent-anywhere'");
    sandbox.line(ECHO).exits(0);
}

#[test]
fn the_example_in_the_docs_loads() {
    let docs = include_str!("../../../../docs/config.md");
    let examples = docs.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let sandbox = Sandbox::new(BINARY);
    sandbox.write("../home/config.toml", examples.collect::<String>());
    let dropped = sandbox.line("graph changelog --format json").exits(0).json()["dropped"].take();
    assert_eq!(dropped, serde_json::json!(["extend"]), "the example turns `translate` on");
}
