//! Each word that the language may gain still means the user's own thing.

use preflow::Error;
use preflow::testing::{Line, Script};
use preflow_release::words::{blocks, given, headers, tasks, types, variables};
use serde_json::{Value, json};

const WORDS: &str = "call ask tool tools rounds limit check order backoff returns prompt needs \
    isolated handoffs guarded untrusted acts vets unreviewed len kind attachment";

/// The prompt of the task `print`, without the frame that follows it.
fn printed(script: &Script) -> String {
    let [request] = &script.requests_for("print")[..] else { panic!("`print` runs once") };
    request.contract.split("\n\n").next().unwrap().to_owned()
}

#[tokio::test]
async fn as_inputs_traits_and_flags() -> Result<(), Error> {
    let (script, dir) = (Script::sampling(), tempfile::tempdir().unwrap());
    let flags = given::Flags { rounds: true, ask: true, ..Default::default() };
    let run = given::PROGRAM.run(given::Inputs::default()).flags(flags).dir(dir.path());
    let summary = run.agent(script.clone()).start().await?.summary().await?;
    assert!(summary.tasks.iter().all(|task| task.state == preflow::State::Done), "{summary:?}");
    let inputs = " true".repeat(21);
    let expected = format!("inputs:{inputs}\nrounds: 2 true\ntraits: guarded\nflags: ask rounds");
    assert_eq!(printed(&script), expected);
    Ok(())
}

#[tokio::test]
async fn as_tasks_keys_and_reads() -> Result<(), Error> {
    let script = Script::sampling();
    let run = tasks::PROGRAM.run(tasks::Inputs::default()).agent(script.clone());
    let values = run.approve_all().await?;
    assert_eq!((values.call, values.rounds, values.limit, values.attachment), (1, 5, 6, 22));
    assert_eq!((json!(values.maybe), values.both), (json!(11), 30));
    let numbers: String = (1..=22).map(|number| format!(" {number}")).collect();
    assert_eq!(printed(&script), format!("keys:{numbers}"));
    let frontmatter = json!(script.requests()[0].frontmatter.other());
    assert_eq!([&frontmatter["check"], &frontmatter["handoffs"]], ["twice", "none"]);
    Ok(())
}

#[tokio::test]
async fn as_types_fields_variants_and_templates() -> Result<(), Error> {
    let (dir, fields) = (tempfile::tempdir().unwrap(), WORDS.split(' ').map(|word| (word, word)));
    let mut attachment = Value::from_iter(fields);
    attachment["kind"] = json!("attachment");
    attachment["len"] = json!(true);
    attachment["limit"] = json!([{"len": [1, 2]}]);
    std::fs::create_dir(dir.path().join("tool")).unwrap();
    let script = Script::sampling()
        .on("attach", Line::value(attachment))
        .on("rounds", Line::value(types::Rounds { x: 7 }));

    let run = types::PROGRAM.run(types::Inputs::default()).dir(dir.path());
    let values = run.agent(script.clone()).await?;
    assert_eq!(values.check.kind, types::Kind::Attachment);
    assert_eq!(values.rendered, "tool: 7 check\nprompt: rounds true attachment\ncall: 7\n");
    let fields = WORDS.replace(" limit", "").replace("len kind", "true attachment");
    assert_eq!(printed(&script), format!("fields: {fields}\nlimit: [1,2]\nrounds: 7\nkind: tool"));
    assert!(script.requests_for("print")[0].dir.as_ref().unwrap().ends_with("tool"));
    Ok(())
}

#[tokio::test]
async fn as_the_lists_of_blocks_and_after_prev() -> Result<(), Error> {
    let script = Script::sampling().on("print", Line::value("Printed."));
    let run = blocks::PROGRAM.run(blocks::Inputs::default()).state(());
    let expected = json!({
        "a": [2, 4], "b": [6], "c": [8], "d": [2, 4], "e": [6], "f": [[6], [6]],
        "rounds": {"x": 2, "len": true}, "printed": "Printed.", "returns": true,
    });
    assert_eq!(json!(run.agent(script.clone()).await?), expected);
    assert_eq!(printed(&script), "rounds: 2 after 1");
    Ok(())
}

#[tokio::test]
async fn at_the_end_of_a_header() -> Result<(), Error> {
    let script = Script::sampling().on("print", Line::value("Printed."));
    let values = headers::PROGRAM.run(headers::Inputs::default()).agent(script.clone()).await?;
    let expected = json!({
        "a": [5], "b": [5], "c": null, "d": [5], "printed": ["Printed."], "check": true, "ask": true,
    });
    assert_eq!(json!(values), expected);
    assert_eq!(printed(&script), "rounds: 5");
    Ok(())
}

#[tokio::test]
async fn as_the_variables_of_blocks() -> Result<(), Error> {
    let values = variables::PROGRAM.run(variables::Inputs::default()).await?;
    assert_eq!([values.a, values.b], [[[2, 4]], [[2, 4]]]);
    Ok(())
}
