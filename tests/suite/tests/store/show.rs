//! `show`, as text and as JSON.

use preflow_test_support::Sandbox;
use serde_json::{Value, json};

use crate::setup::{assert_show_agrees, digest, inquiry, last_run, list, task, topics};

fn seconds(value: &Value) -> f64 {
    value["seconds"].as_f64().unwrap()
}

#[test]
fn it_agrees_with_the_run_on_blocks_that_are_nested_empty_or_out_of_rounds() {
    for (line, code) in [
        ("run ledger", 0),
        ("run inquiry --yes", 0),
        ("run inquiry", 3),
        ("run inquiry --yes --input topics=[]", 0),
        ("run inquiry --yes --input rounds=9", 1),
        ("run inquiry --yes --graph planner", 0),
    ] {
        let sandbox = inquiry(false);
        let summary = sandbox.line(&format!("{line} --json")).exits(code).json();
        assert_show_agrees(&sandbox, &summary);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn it_has_each_attempt_with_its_request_and_replies() {
    let sandbox = digest();
    let stumble = r#"case $(grep -cF 'write[1]' "$here/calls") in
        1) echo 'The pen leaks.' >&2; exit 1;;
        2) echo 'No report here.'; exit;;
    esac"#;
    sandbox.agent().before_reply("write[1]", stumble);
    sandbox.line("run digest --yes").exits(0);

    let shown = last_run(&sandbox);
    let [first, second] = list(&task(&shown, "write[1]")["history"]) else { panic!("{shown:#}") };
    assert_eq!([&first["state"], &second["state"]], ["failed", "done"]);
    assert!(first["reason"].as_str().unwrap().contains("The pen leaks."));
    let [refused, accepted] = list(&second["replies"]) else { panic!("{second:#}") };
    assert_eq!(
        (refused["text"].as_str(), list(&refused["faults"]).len()),
        (Some("No report here.\n"), 1)
    );
    assert_eq!(accepted["text"], sandbox.read("../agent/write[1].reply"));

    let text = sandbox.line("show last write[0]").exits(0).stdout;
    let quoted = text.lines().filter_map(|line| line.strip_prefix("  |"));
    let quoted: String =
        quoted.map(|line| line.strip_prefix(' ').unwrap_or(line).to_owned() + "\n").collect();
    assert!(quoted.contains(&sandbox.agent().request("write[0]")), "{text}");
    assert!(!text.contains("The pen leaks."));
    for line in ["show last write", "show last --full"] {
        assert!(sandbox.line(line).exits(0).stdout.contains("The pen leaks."));
    }
    sandbox.line("show last wirte").exits(2).says("did you mean `write`?");
    sandbox.line("show last write[7]").exits(2).says("it has `write[0]` and `write[1]`");
}

fn slow_down(sandbox: &Sandbox, task: &str) {
    sandbox.agent().before_reply(task, "sleep 0.3");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_critical_path_follows_the_edges_that_the_run_did() {
    for (graph, start) in [("typed", ["plan", "north"]), ("planner", ["plan", "south"])] {
        let sandbox = inquiry(false);
        slow_down(&sandbox, "plan");
        sandbox.line(&format!("run inquiry --yes --graph {graph}")).exits(0);
        let shown = last_run(&sandbox);
        let path = list(&shown["critical_path"]["tasks"]);
        assert_eq!((&path[..2], path.last()), (&start.map(Value::from)[..], Some(&json!("send"))));
        let work: f64 = path.iter().map(|id| seconds(task(&shown, id.as_str().unwrap()))).sum();
        assert!(
            (work - seconds(&shown["critical_path"])).abs() < 1e-6
                && work <= seconds(&shown) + 1e-6
        );

        assert_eq!(shown["first_task"]["task"], start[1]);
        assert!(seconds(&shown["first_task"]) >= 0.3 && seconds(&shown["longest_gap"]) >= 0.3);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_critical_path_takes_the_slowest_item_and_every_round() {
    let sandbox = inquiry(false);
    slow_down(&sandbox, "ask#1[1]");
    slow_down(&sandbox, "ask#2[0]");
    sandbox.line("run inquiry --yes --graph planner").exits(0);
    let shown = last_run(&sandbox);
    let slowest = |round| {
        let [a, b] = [0, 1].map(|item| format!("ask#{round}[{item}]"));
        if seconds(task(&shown, &a)) >= seconds(task(&shown, &b)) { a } else { b }
    };
    let path =
        json!(["plan", "south", "north", slowest(1), "judge#1", slowest(2), "judge#2", "send"]);
    assert_eq!(shown["critical_path"]["tasks"], path);
}

#[test]
fn it_says_where_the_planner_and_the_flow_disagree() {
    let sandbox = inquiry(true);
    sandbox.line("run inquiry --yes").exits(0);
    let shown = last_run(&sandbox);
    let exclusions = json!({"left_out_by_planner": ["extra"], "left_out_by_flow": ["abroad"]});
    assert_eq!(shown["exclusions_differ"], exclusions);
    assert_eq!(
        shown["graph_diff"]["edges_only_in_flow"],
        json!([{"task": "south", "after": "north"}])
    );
    let text = sandbox.line("show last").exits(0).stdout;
    for words in
        ["`south after north`", "`north after south`", "left out `extra`", "left out `abroad`"]
    {
        assert!(text.contains(words), "{text}");
    }

    sandbox.agent().reply("plan", json!({"status": "blocked", "summary": "No plan this time."}));
    sandbox.line("resume last --from plan").exits(1);
    assert_eq!(last_run(&sandbox).get("graph_diff"), None);
}

#[test]
fn a_long_for_is_one_line_and_the_items_that_failed() {
    let sandbox = digest();
    (2..25).for_each(|item| sandbox.agent().value(&format!("write[{item}]"), json!("Fine.")));
    sandbox.agent().reply("write[17]", json!({"status": "blocked", "summary": "No such topic."}));
    sandbox.line(&format!("run digest --input {}", topics(25))).exits(1);
    let text = sandbox.line("show last").exits(0).stdout;
    let rows = Vec::from_iter(text.lines().filter(|line| line.starts_with("write")));
    let [all, failed] = rows[..] else { panic!("{text}") };
    assert!(all.starts_with("write × 25") && all.ends_with("1 failed, 24 done"), "{text}");
    assert!(failed.starts_with("write[17]") && failed.ends_with("No such topic."), "{text}");
}

#[test]
fn nothing_that_an_agent_says_steers_the_terminal_or_poses_as_ours() {
    let said = "\x1b]0;title\x07\x1b[2J\u{9b}1m\u{202e}\rback\npublish: done";
    let sandbox = digest();
    sandbox.agent().reply(
        "write[0]",
        json!({"status": "done", "summary": said, "value": said, "handoff": said}),
    );
    sandbox
        .agent()
        .reply("write[1]", format!("{said}\n{}", json!({"status": "blocked", "summary": said})));
    sandbox.run(&["run", "digest", "--input", &format!("source={said}")]).exits(1);
    for line in ["show last", "show last --full", "show last --json"] {
        let text = sandbox.line(line).exits(0).stdout;
        assert!(
            !text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{text:?}"
        );
        assert!(!text.lines().any(|line| line.starts_with("publish: done")), "{text}");
    }
    assert_eq!(task(&last_run(&sandbox), "write[0]")["value"], said);
}

#[test]
fn the_longest_gap_may_be_the_one_that_a_run_was_stopped_in() {
    let sandbox = digest();
    sandbox.agent().hold("write[1]");
    sandbox.line("run digest --max-time 2s").exits(1);
    let shown = last_run(&sandbox);
    assert_eq!(shown["longest_gap"]["before"], "write[1]", "{:#}", shown["longest_gap"]);
}
