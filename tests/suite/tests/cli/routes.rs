//! An agent for each task, and what a task needs, from the command line.

use std::net::TcpListener;

use preflow_test_support::Sandbox;
use serde_json::json;

use crate::BINARY;

/// Each agent logs its name with its task, and fails while a file of that name exists.
const AGENT: &str = r#"cat > /dev/null
[ -e "down-$1" ] && exit 75
echo "$PREFLOW_TASK=$1" >> log
echo '{"status": "done", "summary": "Did it."}'"#;

fn sandbox(config: &str) -> Sandbox {
    let sandbox = Sandbox::new(BINARY).with_files(&[("agent.sh", AGENT)]);
    let table = |name| format!("[agents.{name}]\nuse = 'cmd:sh agent.sh {name}'\n");
    sandbox
        .write("../home/config.toml", format!("{config}\n{}", ["a", "b", "c"].map(table).concat()));
    sandbox
}

/// Who has answered since the last look, in order.
fn answered(sandbox: &Sandbox) -> String {
    let log = sandbox.read_or_empty("log");
    sandbox.write("log", "");
    log.lines().filter_map(|line| line.split('=').nth(1)).collect()
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_nearer_name_holds_and_an_option_wins_over_the_config() {
    for (config, options, expected) in [
        ("", "--agent a --agent-for first=b --agent-for first/note=c", "abcaa"),
        ("", "--agent-for lead=a --agent-for first=b --agent-for second=c", "abbcc"),
        ("tasks.probe.note = 'b'", "--agent a", "aabab"),
        (
            "tasks.probe.note = 'b'\ntasks.crew = { first = 'c', 'second/note' = 'c' }",
            "--agent a",
            "acbac",
        ),
        ("agent = 'a'\ntasks.probe.note = 'b'", "--agent-for first=c", "accab"),
        (
            "agent = 'cmd:absent'\ntasks.crew = { lead = 'a', first = 'b', second = 'b' }",
            "",
            "abbbb",
        ),
        (
            "tasks.crew.install = 'cmd:absent'\ntasks.of-another-binary.x = 'a'",
            "--agent a",
            "aaaaa",
        ),
    ] {
        let sandbox = sandbox(config);
        sandbox.line(format!("run crew {options}").trim_end()).exits(0);
        assert_eq!(answered(&sandbox), expected, "{config} {options}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_wrong_name_is_refused_before_any_task() {
    for (config, options, expected) in [
        ("", "--agent-for lead=a", "`first/look` is an agent task, and no agent was chosen"),
        ("", "--agent-for laed=a", "did you mean `lead`?"),
        ("", "--agent-for laed=a --dry-run", "did you mean `lead`?"),
        ("", "--agent a --agent-for look=b", "did you mean `first/look`?"),
        ("", "--agent a --agent-for install=manaul", "did you mean `manual`?"),
        ("", "--agent a --agent-for lead", "expected TASK=AGENT"),
        (
            "tasks.probe.lok = 'a'",
            "--agent a",
            "config.toml:1:13: no agent can be chosen for `lok`",
        ),
        ("tasks.prob.look = 'a'", "--agent a", "did you mean `probe`?"),
        ("tasks.probe.look = 'manaul'", "--agent a", "did you mean `manual`?"),
    ] {
        let sandbox = sandbox(config);
        sandbox.line(&format!("run crew {options}")).exits(2).says(expected);
        assert_eq!(answered(&sandbox), "");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_project_s_tasks_hold_once_it_is_trusted_and_replace_the_home_s_one_by_one() {
    let sandbox = sandbox("agent = 'a'\ntasks.probe = { look = 'b', note = 'b' }");
    sandbox.write("preflow.toml", "tasks.probe.note = 'c'");
    sandbox.line("run crew").exits(2).says("is not trusted");
    sandbox.line("trust .").exits(0);
    sandbox.line("run crew").exits(0);
    assert_eq!(answered(&sandbox), "abcbc");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_resume_keeps_the_routes_until_it_is_given_others() {
    let sandbox = sandbox("");
    sandbox.write("down-b", "");
    sandbox.line("run crew --agent a --agent-for first=b --agent-for second=c").exits(1);
    sandbox.line("resume last").exits(1);
    sandbox.line("resume last --agent-for first=a").exits(0);
    assert_eq!(answered(&sandbox), "aaacc");
    sandbox.line("resume last --from second --agent a").exits(0);
    assert_eq!(answered(&sandbox), "aa");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_request_waits_for_a_person_until_its_task_has_another_agent() {
    let sandbox = sandbox("");
    sandbox.line("run crew --agent a --agent-for lead=manual").exits(3).says("cannot call them");
    assert_eq!(sandbox.line("resume last --json").exits(3).json()["tasks"][0]["attempts"], 1);
    sandbox.line("resume last --agent-for lead=b").exits(0);
    assert_eq!(answered(&sandbox), "baaaa");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn one_recording_holds_every_agent_and_its_replay_calls_none() {
    let spare = "[agents.d]\nuse = 'cmd:sh agent.sh d'\nfallback = ['c']";
    let sandbox = sandbox(&format!("tasks.probe.note = 'd'\n{spare}"));
    sandbox.write("down-d", "");
    sandbox.line("run crew --agent a --record tape").exits(0).says("falling back to `c`");
    assert_eq!(answered(&sandbox), "aacac");
    sandbox.line("run crew --agent replay:tape").exits(0);
    assert_eq!(answered(&sandbox), "");
}

struct Uncalled(TcpListener);

impl Drop for Uncalled {
    fn drop(&mut self) {
        self.0.set_nonblocking(true).unwrap();
        assert!(std::thread::panicking() || self.0.accept().is_err(), "the model was called");
    }
}

/// With a model API that needs a key, and whose server must not be called.
fn with_hosted() -> (Sandbox, Uncalled) {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("url = 'http://{}'", server.local_addr().unwrap());
    let table = "use = 'openai:big'\nkey_env = 'OPENAI_API_KEY'\nmodels.haiku = 'tiny'";
    (sandbox(&format!("[agents.hosted]\n{url}\n{table}")), Uncalled(server))
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_need_that_is_not_met_ends_the_run_and_the_dry_run_alike() {
    let (mut sandbox, _server) = with_hosted();
    sandbox.set_env("OPENAI_API_KEY", "sk-test-0123456789abcdef");
    for dry in ["", " --dry-run"] {
        let line = format!("run crew --agent a --agent-for install=hosted --flag shell=true{dry}");
        sandbox.line(&line).exits(2).says("`install` cannot run").says("--allow-run");
    }
    assert_eq!(answered(&sandbox), "");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_dry_run_shows_agents_models_and_tools_with_no_key() {
    let (sandbox, _server) = with_hosted();
    let line = "run crew --dry-run --agent hosted --agent-for second=a";
    let ran = sandbox.line(line).exits(0).says("OPENAI_API_KEY is not set");
    insta::assert_snapshot!(ran.stdout.split("\n\n").next().unwrap(), @r"
    Order
      1. lead (agent)
         agent: hosted; model: tiny; tools: read; Rust tools: clock
      2. first/look (agent, in probe)
         agent: hosted; model: big; tools: read, list, search
      3. first/note (agent, in probe)
         agent: hosted; model: big; tools: read, list, search
      4. second/look (agent, in probe)
         agent: a
      5. second/note (agent, in probe)
         agent: a
    ");
    ran.says("warning: for `lead`, `Bash` is left out");

    let lead = &sandbox.line(&format!("{line} --json --allow-run")).exits(0).json()["tasks"][0];
    let shown = json!([lead["agent"], lead["model"], lead["tools"], lead["rust_tools"]]);
    assert_eq!(shown, json!(["hosted", "tiny", ["read", "run"], ["clock"]]));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_dry_run_names_a_task_that_has_no_agent() {
    sandbox("")
        .line("run crew --agent-for second=a --dry-run")
        .exits(0)
        .says("for a real run, `lead` is an agent task");
}

#[test]
fn a_dry_run_needs_no_agent_that_works() {
    for options in ["", " --agent cmd:absent", " --agent-for first=a"] {
        let ran = sandbox("").line(&format!("run crew --dry-run{options}")).exits(0);
        assert!(ran.stdout.contains("Rust tools: clock"), "{}", ran.stdout);
    }
}
