//! The JSON that the commands print is an interface. Its fields are pinned, so a change must be seen.

use preflow::Store;
use preflow::agent::Usage;
use preflow::testing::{Line, Script};
use preflow_suite::durable;
use preflow_test_support::Shapes;
use serde_json::json;

use crate::setup::{digest, inquiry};

/// `cmd:` reports no tokens, so a library spends them.
async fn add_usage(shapes: &mut Shapes) {
    let sandbox = digest();
    let agent =
        Script::sampling().on("write", Line::done().spending(Usage::tokens(2, 1).costing(0.5)));
    let run = durable::digest::PROGRAM.run(Default::default()).dir(sandbox.dir()).agent(agent);
    let store = Store::open(sandbox.store()).unwrap();
    let mut run = run.store(store).stop_when_waiting().start().await.unwrap();
    while let Some(event) = run.next_event().await {
        shapes.add("events", &json!(event));
    }
    shapes.run(&sandbox, "resume last", 3);
}

#[tokio::test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
async fn every_field_of_every_command() {
    let mut shapes = Shapes::default();
    add_usage(&mut shapes).await;

    let sandbox = inquiry(true);
    sandbox.agent().before_reply("north", "echo working >&2");
    shapes.run(&sandbox, "run inquiry", 3);
    shapes.run(&sandbox, "resume last --approve send", 0);
    shapes.run(&sandbox, "resume last --from send --agent manual", 3);

    let sandbox = digest();
    sandbox.agent().reply("write[0]", "No report.");
    sandbox
        .agent()
        .reply("write[1]", json!({"status": "needs_input", "summary": "", "questions": ["How?"]}));
    shapes.run(&sandbox, "run digest", 3);
    sandbox
        .agent()
        .reply("write[1]", json!({"status": "done", "summary": "", "value": "", "handoff": "Hi."}));
    shapes.run(&sandbox, "resume last --answer write[1]=So.", 1);
    shapes.run(&sandbox, "run digest --agent manual", 3);
    shapes.run(&sandbox, "run digest --max-time 0s", 1);

    sandbox.write("../home/prompts/digest/write.md", "Write about {{topic}}.\u{202e}");
    for (name, line, code) in [
        ("list", "list --json", 0),
        ("list PROGRAM", "list echo-back --json", 0),
        ("run --dry-run", "run inquiry --dry-run --json", 0),
        ("graph", "graph inquiry --format json", 0),
        ("graph", "graph switches --all --format json", 0),
        ("prompts list", "prompts list --json", 0),
        ("prompts scan", "prompts scan ../home/prompts --format json", 1),
    ] {
        shapes.add(name, &sandbox.line(line).exits(code).json());
    }

    insta::assert_snapshot!(shapes);
}
