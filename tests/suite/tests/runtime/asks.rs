//! Tasks that a person does.

use preflow::testing::{Line, Script, check_variants};
use preflow::{Status, Store};
use serde_json::json;

use self::review::{Inputs, PROGRAM, Verdict};
use crate::{next_wait, reason, states, watch};

mod review {
    preflow::flow! {
        program review;

        inputs { topic: String = "tides", token: Option<Secret> }

        enum Verdict {
            Accept,
            Revise {
                #[schemars(length(max = 40))]
                comment: String,
                pages: Option<u64>,
            },
        }

        repeat 3 until verdict == Accept {
            task write(rounds verdict) -> draft: String { run: write }
            task sign(draft, topic, prev verdict) -> verdict: Verdict { ask: "Is {{draft}} on {{topic}} good?" }
        }
        task tip(draft) -> tip: u32 { ask: "A tip?", optional }
        task close { ask: "Anything else?", sink }
    }

    async fn write(_: &Context, verdicts: &[Verdict]) -> std::io::Result<String> {
        Ok(format!("draft {}", verdicts.len() + 1))
    }
}

#[tokio::test]
async fn a_wrong_answer_is_refused_with_its_faults_and_the_task_goes_on_waiting() {
    let mut run = PROGRAM.run(Inputs::default()).approve_all().start().await.unwrap();
    assert_eq!(next_wait(&mut run).await.to_string(), "sign#1");
    let mut refusals = vec![run.reject("sign").await, run.approve("sign").await];
    let long = json!({ "kind": "revise", "comment": "x".repeat(41), "page": 1 }).to_string();
    for typed in ["", "acept", "revise", "{\"kind\"", &long] {
        refusals.push(run.answer("sign", typed).await);
    }
    let refusals = Vec::from_iter(refusals.into_iter().map(|it| it.unwrap_err().to_string()));
    insta::assert_snapshot!(refusals.join("\n\n"));
    let commented = run.answer("sign", "// mine\n{\"kind\": \"accept\"}").await.unwrap_err();
    assert!(commented.to_string().contains("written as JSON"), "{commented}");

    run.answer("sign", r#"{"kind": "revise", "comment": "Shorter."}"#).await.unwrap();
    let task = next_wait(&mut run).await;
    run.answer(task, "Accept").await.unwrap();
    let task = next_wait(&mut run).await;
    run.reject(task).await.unwrap();
    let task = next_wait(&mut run).await;
    run.answer(task, "No.\nThanks.").await.unwrap();
    let summary = run.summary().await.unwrap();
    assert_eq!((summary.status, reason(&summary, "tip")), (Status::Done, "declined"));
    assert_eq!(
        json!(summary.values),
        json!({ "draft": "draft 2", "verdict": { "kind": "accept" } })
    );
    assert_eq!(summary.task("close").unwrap().summary.as_deref(), Some("No."));
}

#[tokio::test]
async fn a_stored_ask_is_answered_by_a_resume() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("runs.db")).unwrap();
    let run = PROGRAM.run(Inputs::default()).store(store.clone()).start().await.unwrap();
    let first = run.summary().await.unwrap();
    let resume = || PROGRAM.resume(store.clone(), first.run.clone());

    assert!(resume().answer("sign", "7").await.unwrap_err().to_string().contains("does not fit"));
    assert_eq!(resume().start().await.unwrap().summary().await.unwrap(), first);

    let revise = resume().answer("sign", r#"{"kind": "revise", "comment": "Shorter."}"#);
    let second = revise.start().await.unwrap().summary().await.unwrap();
    insta::assert_snapshot!(format!("{:#}", json!(second.task("sign#2").unwrap().waiting)));

    let last = resume().answer("sign", "accept").answer("tip", " 5 ").answer("close", "");
    let values = last.await.unwrap();
    assert_eq!((&*values.draft, values.verdict, values.tip), ("draft 2", Verdict::Accept, Some(5)));
}

#[tokio::test]
async fn a_script_answers_the_asks_that_it_has_lines_for() {
    let revise = Verdict::Revise { comment: "Again.".into(), pages: None };
    let script =
        Script::sampling().on("sign", Line::value(revise)).on("sign", Line::text("accept"));
    let run = |script| async {
        PROGRAM.run(Inputs::default()).agent(script).start().await.unwrap().summary().await.unwrap()
    };
    let summary = run(script.clone().on("tip", Line::done())).await;
    assert_eq!(
        states(&summary),
        "write#1:done sign#1:done write#2:done sign#2:done tip:done close:waiting"
    );
    assert!(script.requests().is_empty());

    for (line, why) in
        [(Line::value(7), "does not fit"), (Line::failed("no"), "a person answers `sign#1`")]
    {
        let summary = run(Script::new().on("sign", line)).await;
        assert_eq!(summary.status, Status::Failed);
        assert!(summary.reason.as_ref().is_some_and(|reason| reason.contains(why)), "{summary}");
    }
}

#[tokio::test]
async fn no_secret_is_stored_or_sent_from_a_question_its_reads_or_its_answer() {
    const SECRET: &str = "4929187364550912";
    let revise = |comment: &str, pages: Option<u64>| json!({ "kind": "revise", "comment": comment, "pages": pages });
    let escaped = format!(r#"{{"kind": "revise", "comment": "\u0034{}"}}"#, &SECRET[1..]);
    let scripts = [
        (Script::new()
            .on("sign", Line::value(revise(SECRET, None)))
            .on("sign", Line::text(escaped)))
        .on("sign", Line::text("accept"))
        .on("tip", Line::not_needed(""))
        .on("close", Line::text(SECRET)),
        Script::new().on("sign", Line::value(revise("", SECRET.parse().ok()))),
        Script::new().on("sign", Line::text(revise("", SECRET.parse().ok()).to_string())),
        Script::new().on("sign", Line::text(SECRET)),
    ];
    for (at, script) in scripts.into_iter().enumerate() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().join("runs.db")).unwrap();
        let inputs = Inputs { topic: format!("card {SECRET}"), token: Some(SECRET.into()) };
        let run = PROGRAM.run(inputs).store(store).agent(script);
        let (events, summary) = watch(run.start().await.unwrap()).await;
        assert_eq!(summary.status == Status::Done, at == 0, "{summary}");

        let files = std::fs::read_dir(folder.path())
            .unwrap()
            .filter_map(|file| std::fs::read(file.unwrap().path()).ok());
        let stored = String::from_utf8_lossy(&Vec::from_iter(files).concat()).into_owned();
        for text in [stored, json!([events, summary]).to_string()] {
            assert!(
                text.contains("on card [secret] good?") && !text.contains(&SECRET[1..]),
                "script {at}"
            );
        }
    }
}

#[tokio::test]
async fn a_dry_run_shows_the_question_and_a_walk_counts_it_as_run() {
    let dry = PROGRAM.run(Inputs::default()).dry_run().await.unwrap();
    let questions = Vec::from_iter(dry.tasks.iter().filter_map(|task| task.question.as_deref()));
    assert_eq!(questions, ["Is <draft> on tides good?", "A tip?", "Anything else?"]);
    assert_eq!(check_variants(&PROGRAM, |_| {}).unwrap().never_ran, [""; 0]);
}
