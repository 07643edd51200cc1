//! What a recording of a whole run pins, and what may change under it.

use preflow::agent::{Agent, Record, Replay};
use preflow::testing::{Line, Script};
use preflow::{Overrides, Status, Summary};
use preflow_suite::requests::dossier::{Inputs, Letter, PROGRAM};
use preflow_suite::runtime::intake;
use serde_json::json;
use tempfile::TempDir;

use crate::task::{assert_has, put, text_of};

struct Tape(TempDir);

impl Tape {
    async fn record(script: Script, overrides: &[(&str, &str)]) -> Self {
        let tape = Self(TempDir::new().unwrap());
        let agent = Record::new(script, tape.0.path().join("tape")).unwrap();
        assert_eq!(run(agent, inputs(), overrides).await.status, Status::Done);
        tape
    }

    async fn replay(&self, inputs: Inputs, overrides: &[(&str, &str)]) -> Summary {
        run(Replay::open(self.0.path().join("tape")).unwrap(), inputs, overrides).await
    }
}

fn inputs() -> Inputs {
    Inputs { book: "Bees hum.".into(), topics: vec!["ants".into()], ..Inputs::default() }
}

async fn run(agent: impl Agent, inputs: Inputs, overrides: &[(&str, &str)]) -> Summary {
    let dir = TempDir::new().unwrap();
    overrides.iter().for_each(|(name, text)| put(dir.path(), &format!("dossier/{name}.md"), text));
    let run = PROGRAM.run(inputs).overrides(Overrides::new().dir(dir.path())).agent(agent);
    run.start().await.unwrap().summary().await.unwrap()
}

fn reason<'a>(summary: &'a Summary, task: &str) -> &'a str {
    summary.task(task).unwrap().reason.as_deref().unwrap_or_default()
}

#[tokio::test]
async fn it_holds_the_prompt_and_the_values_and_none_of_our_wording() {
    let tape = Tape::record(Script::sampling(), &[]).await;
    let recording: toml::Table = text_of(tape.0.path(), "tape").parse().unwrap();
    let exchanges = recording["exchange"].as_array().unwrap();
    let mut loud = json!(exchanges.iter().find(|it| it["task"].as_str() == Some("loud[0]")));
    loud.as_object_mut().unwrap().remove("reply");
    let digest = "{\n  \"body\": \"<digest.body>\",\n  \"title\": \"<digest.title>\"\n}";
    let values =
        json!({ "book": "Bees hum.", "digest": digest, "findings": "[]", "topic": "ants" });
    let prompt = "Study ants closely.\n";
    assert_eq!(
        loud,
        json!({ "task": "loud[0]", "attempt": 1, "prompt": prompt, "values": values })
    );
}

#[tokio::test]
async fn it_replays_under_other_frames() {
    let tape = Tape::record(Script::sampling(), &[]).await;
    let frames = [("frame/report", "Report."), ("frame/task", "Given:\n\n{{task.inputs}}")];
    assert_eq!(tape.replay(inputs(), &frames).await.status, Status::Done);
}

#[tokio::test]
async fn a_change_to_a_prompt_or_a_value_is_named() {
    let tape = Tape::record(Script::sampling(), &[]).await;
    let changed = tape.replay(inputs(), &[("file", "Shred it.")]).await;
    assert_has(
        reason(&changed, "file"),
        "in the prompt, line 1 was: File it.\nand is now: Shred it.",
    );

    // `rank` neither reads nor prints these, and is shown them among the inputs.
    let changed = tape.replay(Inputs { book: "Bees sting.".into(), ..inputs() }, &[]).await;
    assert_has(
        reason(&changed, "rank"),
        "in `book`, line 1 was: Bees hum.\nand is now: Bees sting.",
    );
    let letter = Some(Letter { from: "Ada".into(), text: "Hello.".into() });
    let changed = tape.replay(Inputs { letter, ..inputs() }, &[]).await;
    assert_has(reason(&changed, "rank"), "it now has `letter`");
}

#[tokio::test]
async fn an_input_is_pinned_only_where_an_agent_is_shown_it() {
    let other = || Inputs { book: "Bees sting.".into(), ..inputs() };
    let silent = [("frame/task", "Go.")];
    let changed = Tape::record(Script::sampling(), &silent).await.replay(other(), &silent).await;
    assert_eq!(changed.task("rank").unwrap().state, preflow::State::Done);

    let printing = [("frame/task", "About {{book}}")];
    let changed =
        Tape::record(Script::sampling(), &printing).await.replay(other(), &printing).await;
    assert_has(reason(&changed, "rank"), "in what its frames print, line 1 was: Bees hum.");
}

#[tokio::test]
async fn the_reply_that_the_recorded_run_took_is_the_one_that_counts() {
    let script =
        Script::sampling().on("quote", Line::text("Hm.")).on("quote", Line::value("Second."));
    let tape = Tape::record(script, &[]).await;
    let passing = r#"'{"value": "First.", "status": "done"}'"#;
    put(tape.0.path(), "tape", text_of(tape.0.path(), "tape").replace("\"Hm.\"", passing));
    assert_has(text_of(tape.0.path(), "tape"), "First.");
    let replayed = tape.replay(inputs(), &[]).await;
    assert_eq!((replayed.status, &replayed.values["copy"]), (Status::Done, &json!("Second.")));
}

#[tokio::test]
async fn a_secret_in_a_prompt_or_a_value_is_not_recorded() {
    let (dir, secret) = (TempDir::new().unwrap(), "s3cr\"et");
    let inputs = || intake::Inputs { token: Some(secret.into()), title: format!("about {secret}") };
    let agent = Record::new(Script::sampling(), dir.path().join("tape")).unwrap();
    intake::PROGRAM.run(inputs()).agent(agent).await.unwrap();
    assert_has(text_of(dir.path(), "tape"), "about [secret]");
    assert!(!text_of(dir.path(), "tape").contains("s3cr"));
    intake::PROGRAM
        .run(inputs())
        .agent(Replay::open(dir.path().join("tape")).unwrap())
        .await
        .unwrap();
}
