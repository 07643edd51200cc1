//! The library, used as the release documents it.

use std::sync::Arc;

use preflow::agent::Replay;
use preflow::testing::{Line, Script, check_variants};
use preflow::{Error, EventKind, Overrides, Status, Store, Wait, process};
use preflow_release::own_agent::Metered;
use preflow_release::{memo, shapes};

use crate::fixtures;
use crate::stored::Stored;

fn script() -> Script {
    Script::new()
        .on("draft", Line::text("No report."))
        .on("draft", Line::value(memo::Draft { title: "Tides".into(), words: 120 }))
        .on("review", Line::asks("Which coast?"))
        .on("review", Line::value("Clear enough."))
}

#[tokio::test]
async fn an_own_agent_answers_and_the_handle_takes_a_question() -> Result<(), Error> {
    let agent = Arc::new(Metered::new(script()));
    let mut run =
        memo::PROGRAM.run(memo::Inputs::new("tides")).agent(agent.clone()).start().await?;
    let mut output = Vec::new();
    while let Some(event) = run.next_event().await {
        match event.kind {
            EventKind::TaskWaiting { task, waiting: Wait::Answer { .. }, .. } => {
                run.answer(task, "The north coast.").await?;
            }
            EventKind::TaskOutput { text, .. } => output.push(text),
            _ => {}
        }
    }
    let summary = run.summary().await?;
    assert_eq!((summary.status, agent.calls()), (Status::Done, 4));
    assert_eq!((summary.usage.total_tokens(), summary.usage.cost), (60, Some(2.0)));
    assert!(output.contains(&"asking for review".to_owned()));
    Ok(())
}

#[tokio::test]
async fn a_run_is_stored_resumed_and_pruned() -> Result<(), Error> {
    let (dir, script) = (tempfile::tempdir().unwrap(), script());
    let store = Store::open(dir.path().join("runs.db"))?;
    let run = memo::PROGRAM.run(memo::Inputs::new("tides")).agent(script.clone());
    let Err(Error::Unfinished(summary)) = run.store(store.clone()).await else {
        panic!("the run waits for an answer")
    };
    assert_eq!(store.find("last")?.status, Some(Status::Waiting));

    let resume = memo::PROGRAM.resume(store.clone(), summary.run).agent(script.clone());
    let resume = resume.overrides(Overrides::new().dir(fixtures::path("prompts")));
    let values: memo::Values = resume.answer("review", "The north coast.").await?;
    assert_eq!((values.draft.words, &*values.page), (120, "Tides: Clear enough.\n"));
    assert!(script.requests_for("review")[1].contract.contains("its 120 words"));
    assert_eq!((store.prune(|_| true)?.len(), store.runs()?.len()), (1, 0));
    Ok(())
}

#[tokio::test]
async fn a_run_of_the_release_gives_typed_values() -> Result<(), Error> {
    let run = Stored::open("own", "shapes");
    let resume = shapes::PROGRAM.resume(Store::open(run.sandbox.store())?, run.id.parse()?);
    let values = resume.agent(Script::sampling()).approve("list").await?;
    assert_eq!((values.large, values.colour), (u64::MAX, shapes::Colour::Green));
    assert_eq!(values.tree.children[0].label, "leaf");
    assert_eq!(values.ticket.plan, shapes::outside::Plan::Enterprise);
    Ok(())
}

#[tokio::test]
async fn a_recording_of_the_release_is_an_agent() -> Result<(), Error> {
    let replay = Replay::open(fixtures::path("recording.toml")).unwrap();
    let run = memo::PROGRAM.run(memo::Inputs::new("moss")).agent(replay);
    let summary = run.start().await?.summary().await?;
    assert_eq!(summary.status, Status::Failed, "it was recorded with another input");
    assert!(summary.task("draft").unwrap().reason.as_ref().unwrap().contains("a memo on moss"));
    Ok(())
}

#[tokio::test]
async fn a_dry_run_gives_each_request() -> Result<(), Error> {
    let flags = memo::Flags { formal: true, signed: false };
    let dry = memo::PROGRAM.run(memo::Inputs::new("tides")).flags(flags).dry_run().await?;
    assert_eq!(
        Vec::from_iter(dry.tasks.iter().map(|it| it.task.name())),
        ["draft", "review", "file"]
    );
    assert!(dry.tasks[0].request.as_ref().unwrap().contract.contains("on tides. Be formal."));
    Ok(())
}

#[test]
fn every_variant_is_checked() -> Result<(), Error> {
    let coverage = check_variants(&memo::PROGRAM, |variant| {
        assert_eq!(variant.requests[0].contract.contains("Be formal."), variant.flags.formal);
    })?;
    assert!(coverage.exhaustive && coverage.never_ran.is_empty());
    assert_eq!(coverage.variants, 4);
    Ok(())
}

#[tokio::test]
async fn a_command_gives_its_output() -> anyhow::Result<()> {
    let run = format!("release-{}", std::process::id()).parse()?;
    let mut command = process::shell("echo tides; exit 3");
    command.env_clear();
    let output = process::output(command, &run, 1024).await?;
    assert_eq!((output.status.code(), &*output.stdout), (Some(3), &b"tides\n"[..]));
    Ok(())
}
