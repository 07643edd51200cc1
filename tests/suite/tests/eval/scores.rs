//! The table, the JSON, JUnit and the exit codes, for one side and for two.

use preflow_test_support::{Sandbox, Terminal};
use serde_json::json;

use crate::{SEVERE, case, eval, sandbox, ticket, without_times};

const MILD: &str = r#"[[case]]
name = "a typo is mild"
task = "classify"
inputs = { report = "The title says Setings" }
expect = { ticket = { severity = "low" } }
"#;

/// The folder `better` has a prompt under which the agent finds a typo mild.
fn with_better_prompt() -> Sandbox {
    let sandbox = sandbox();
    sandbox.write("better/triage/classify.md", "A typo is low.\n\n{{report}}\n");
    let reply = json!({"status": "done", "summary": "Sorted.", "value": ticket("low")});
    let agent = sandbox.write(
        "picky.sh",
        format!(
            "case $(cat) in *'A typo is low'*Setings*) echo '{reply}' ;; *) echo '{}' ;; esac",
            reply.to_string().replace("low", "high")
        ),
    );
    sandbox.write("../home/config.toml", format!("agent = \"cmd:sh {}\"", agent.display()));
    sandbox
}

#[test]
fn a_case_of_one_task_calls_only_that_and_stores_no_run() {
    let sandbox = sandbox();
    let ran = eval(&sandbox, SEVERE, "triage --json")
        .exits(0)
        .says("[1/1] lost work is severe passed in");
    let report = ran.json();
    assert_eq!((&report["passed"], &report["total"]), (&json!(1), &json!(1)));
    assert_eq!(report["cases"][0]["trials"][0]["values"], json!({"ticket": ticket("high")}));
    assert_eq!(report["unreached"], json!(["workaround", "answer"]));
    assert_eq!(sandbox.agent().calls(), ["classify"]);
    assert!(!sandbox.store().exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_table_says_what_differed_and_whether_that_is_chance() {
    let (sandbox, cases) = (with_better_prompt(), format!("{SEVERE}\n{MILD}"));
    let ran = eval(&sandbox, &cases, "triage --against better --repeat 5").exits(1);
    insta::assert_snapshot!(without_times(
        &ran.says("5 of 10 trials passed, which is below --min-pass 1").stdout
    ));
    let ran = eval(&sandbox, &cases, "triage --against better --repeat 2 --min-pass 0.5").exits(0);
    assert!(
        ran.stdout.contains("50.0 points higher, which is within chance (p = 0.333)"),
        "{ran:?}"
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_json_is_an_interface() {
    let mut report =
        eval(&with_better_prompt(), MILD, "triage --against better --json").exits(1).json();
    for timed in ["/base", "/against", "/cases/0/trials/0", "/cases/0/trials/1"] {
        assert!(report.pointer_mut(timed).unwrap()["seconds"].take().is_f64());
    }
    insta::assert_snapshot!(format!("{report:#}"));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_other_agent_answers_even_a_task_that_has_its_own() {
    let sandbox = with_better_prompt();
    sandbox.write("cases.toml", MILD);
    let (own, other) = (
        format!("classify={}", sandbox.agent().spec()),
        format!("cmd:sh {}", sandbox.path("picky.sh").display()),
    );
    let args = [
        "eval",
        "triage",
        "cases.toml",
        "--json",
        "--agent-for",
        &own,
        "--against",
        "better",
        "--against-agent",
        &other,
    ];
    let report = sandbox.run(&args).exits(1).json();
    assert_eq!((&report["base"]["passed"], &report["against"]["passed"]), (&json!(0), &json!(1)));
    assert_eq!(sandbox.agent().calls(), ["classify"]);
}

#[test]
fn only_the_tasks_of_the_cases_need_an_agent() {
    let sandbox = sandbox();
    sandbox.write("../home/config.toml", "");
    eval(&sandbox, SEVERE, "triage")
        .exits(2)
        .says("`classify` is an agent task, and no agent was chosen");
    eval(&sandbox, SEVERE, "triage --agent manual").exits(2).says("`manual` cannot be its agent");
    let own = format!("classify={}", sandbox.agent().spec());
    sandbox.run(&["eval", "triage", "cases.toml", "--agent-for", &own]).exits(0);
    eval(
        &sandbox,
        &case("task = 'print/measure'\ninputs.text = 'four'\nexpect.text_length = 4"),
        "board",
    )
    .exits(0);
}

#[test]
fn a_bad_option_is_refused_before_any_agent_is_called() {
    let sandbox = sandbox();
    sandbox.write("flat/classify.md", "Sort it.");
    sandbox.write("broken/triage/classify.md", "{{reprot}}");
    for (options, message) in [
        ("--against nowhere", "the folder nowhere does not exist"),
        ("--against flat", "move it to triage/classify.md"),
        ("--against broken", "report"),
        ("--against-agent opnai:m", "did you mean `openai:m`?"),
        ("--min-pass 90", "expected a number from 0 to 1"),
        ("--repeat 0", "--repeat"),
        ("--junit no/such/folder.xml", "cannot write no/such/folder.xml"),
        ("--junit ./cases.toml", "--junit would replace"),
    ] {
        eval(&sandbox, SEVERE, &format!("triage {options}")).exits(2).says(message);
    }
    assert_eq!(sandbox.agent().calls(), [""; 0]);
}

#[test]
fn an_agents_text_stays_text_on_a_terminal_and_in_xml() {
    let sandbox = sandbox();
    let hostile = "\x1b[2J]]></failure><b>&\"\0\u{9b}\u{202e}\u{ffff}\nbase 9/9";
    sandbox.agent().value("classify", json!({"title": hostile, "severity": "high"}));
    sandbox.agent().reply("answer", json!({"status": "blocked", "summary": hostile}));
    let cases = r#"case = [
        { name = "<a> & \"b\"\u001b", task = "classify", inputs.report = "x", contains."ticket.title" = "file" },
        { name = "blocked", task = "answer", inputs.report = "x", values.ticket = { title = "t", severity = "low" } },
        { name = "fine", task = "classify", inputs.report = "x" },
    ]"#;
    for options in ["--junit out.xml", "--json"] {
        let ran = eval(&sandbox, cases, &format!("triage {options}")).exits(1);
        let printed = ran.stdout + &ran.stderr;
        assert!(
            !printed.contains(['\x1b', '\0', '\u{9b}', '\u{202e}'])
                && !printed.contains("\nbase 9/9"),
            "{printed}"
        );
    }
    let xml = sandbox.read("out.xml");
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let named = |name| xml.descendants().filter(move |node| node.has_tag_name(name));
    let suite = named("testsuite").next().unwrap();
    assert_eq!(
        ["name", "tests", "failures"].map(|it| suite.attribute(it).unwrap()),
        ["triage", "3", "2"]
    );
    assert_eq!(named("testcase").next().unwrap().attribute("name"), Some(r#"<a> & "b"\u{1b}"#));
    assert!(named("failure").all(|failure| failure.text().unwrap().contains("]]></failure><b>&")));
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_recording_gives_each_trial_its_own_reply() {
    let sandbox = with_better_prompt();
    // Right every other time.
    let flip = format!(
        "if rm \"$here/flip\"; then echo '{}'; exit; fi; touch \"$here/flip\"",
        json!({"status": "done", "summary": "Sorted.", "value": ticket("low")})
    );
    sandbox.agent().before_reply("classify", &flip);
    sandbox.write("cases.toml", format!("{SEVERE}\n{MILD}"));
    let passes = |agents: &[&str]| {
        let common = [
            "eval",
            "triage",
            "cases.toml",
            "--json",
            "-j1",
            "--repeat",
            "3",
            "--against",
            "better",
        ];
        let report = sandbox.run(&[&common, agents].concat()).exits(1).json();
        let trials = report["cases"]
            .as_array()
            .unwrap()
            .iter()
            .flat_map(|it| it["trials"].as_array().unwrap());
        Vec::from_iter(trials.map(|trial| trial["failures"].clone()))
    };
    let recorded = passes(&["--against-agent", &sandbox.agent().spec(), "--record", "saved.toml"]);
    assert_eq!(passes(&["--agent", "replay:saved.toml"]), recorded);
    assert_eq!(sandbox.agent().calls().len(), 6);

    let ran = eval(&sandbox, &SEVERE.replace("wipes", "eats"), "triage --agent replay:saved.toml")
        .exits(1);
    assert!(ran.stdout.contains("the request has changed since"), "{ran:?}");
}

#[test]
#[ignore = "needs tmux; see .ci/tier2/terminal"]
fn the_count_is_live_on_a_terminal() {
    let sandbox = sandbox();
    sandbox.agent().before_reply("answer", "sleep 60");
    let slow = case(
        "task = 'answer'\ninputs.report = 'x'\nvalues.ticket = { title = 't', severity = 'low' }",
    );
    sandbox.write("cases.toml", format!("{SEVERE}{MILD}{slow}"));
    let terminal = Terminal::start(&sandbox, "", "eval triage cases.toml", "30");
    let screen = terminal.shows("2 of 3 trials, 1 failed");
    assert!(screen.contains("a typo is mild failed") && !screen.contains("lost work"), "{screen}");
    terminal.press(&["C-c"]);
    let screen = terminal.shows("exit 130");
    assert!(screen.contains("1/2") && !screen.contains("2 of 3 trials"), "{screen}");
}
