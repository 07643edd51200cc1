//! `rounds`, `in order`, `limit`, `backoff`, and the bounds that a run is given.

use std::time::Duration;

use preflow::testing::{Line, Script};
use preflow::{Budget, EventKind, Status, Store};
use preflow_suite::runtime::errands;
use preflow_suite::runtime::inquest::{self, Step};
use tokio::time::Instant;

use crate::{named, reason, states, watch};

fn search(topics: &[&str]) -> Line {
    Line::value(Step::Search { topic_names: topics.iter().map(|&topic| topic.into()).collect() })
}

#[tokio::test]
async fn rounds_are_listed_for_prompts_and_rust_but_for_those_that_made_nothing() {
    let script = (Script::sampling().on("supervise", search(&["a", "b"])))
        .on("supervise", search(&["c"]))
        .on("supervise", Line::value(Step::Finish { final_answer: "so".into() }));
    let script = ["A", "B", "C"]
        .into_iter()
        .fold(script, |script, note| script.on("investigate", Line::value(note)));
    let values =
        inquest::PROGRAM.run(inquest::Inputs::default()).agent(script.clone()).await.unwrap();
    assert_eq!(values.counts, [2, 1]);

    let requests = script.requests_for("supervise");
    for (request, seen) in requests.iter().zip([".", " (A;B;).", " (A;B;) (C;)."]) {
        assert!(request.text().contains(&format!("So far:{seen}")), "{}", request.text());
    }
    let last = script.requests_for("conclude").remove(0);
    assert!(
        last.contract.starts_with(r#"Say that so, given [["A","B"],["C"]]."#),
        "{}",
        last.contract
    );
}

#[tokio::test]
async fn an_item_in_order_has_the_handoffs_of_those_before_it_and_a_failure_ends_the_rest() {
    let script = (Script::sampling().on("supervise", search(&["a", "b", "c", "d"])))
        .on("investigate[0]", Line::done().handoff("The tide is out."))
        .on("investigate[2]", Line::blocked("No boat."));
    let run = inquest::PROGRAM.run(inquest::Inputs::default()).agent(script.clone());
    let summary = run.start().await.unwrap().summary().await.unwrap();
    let expected = "investigate#1[1]:done investigate#1[2]:failed investigate#1[3]:unreached";
    assert!(states(&summary).contains(expected), "{summary}");
    let told = script
        .requests_for("investigate")
        .into_iter()
        .map(|it| it.text().contains("The tide is out."));
    assert_eq!(Vec::from_iter(told), [false, true, true]);
}

#[tokio::test]
async fn a_task_keeps_its_own_answers_in_later_rounds_and_across_resumes() {
    let script = (Script::sampling().on("supervise#1", Line::asks("Which coast?")))
        .on("supervise#1", search(&["a", "b"]))
        .on("investigate#1[0]", Line::asks("Which year?"))
        .on("investigate#1[0]", Line::done())
        .on("supervise#2", search(&["c"]))
        .on("investigate#2[0]", Line::asks("Which boat?"))
        .on("investigate#2[0]", Line::done())
        .on("supervise#3", Line::value(Step::Finish { final_answer: "so".into() }));
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("runs.db")).unwrap();
    let run = inquest::PROGRAM.run(inquest::Inputs::default()).store(store.clone());
    let id = run.agent(script.clone()).start().await.unwrap().summary().await.unwrap().run;
    let answers =
        [("supervise", "North."), ("investigate[0]", "1953."), ("investigate[0]", "Any.")];
    for (task, answer) in answers {
        let resume = inquest::PROGRAM.resume(store.clone(), id.clone()).agent(script.clone());
        resume.answer(task, answer).start().await.unwrap().summary().await.unwrap();
    }

    let recalled = script.requests().into_iter().filter_map(|request| {
        let (_, section) = request.brief.split_once("## Answers in earlier rounds\n\n")?;
        Some(format!("{}: {}", request.task, section.split("\n## ").next()?))
    });
    let entry = |task, asker, question, answer| {
        format!(
            "{task}: As `{asker}`, you asked:\n\n```text\n{question}\n```\n\n\
             The answer:\n\n```text\n{answer}\n```\n"
        )
    };
    let coast = |task| entry(task, "supervise#1", "Which coast?", "North.");
    let year = || entry("investigate#2[0]", "investigate#1[0]", "Which year?", "1953.");
    let expected = [coast("supervise#2"), year(), year(), coast("supervise#3")];
    assert_eq!(Vec::from_iter(recalled), expected);
}

fn errands(
    count: usize,
    width: u8,
    script: &Script,
) -> preflow::RunBuilder<errands::ProgramSignature> {
    let inputs = errands::Inputs { things: vec!["milk".into(); count] };
    errands::PROGRAM.run(inputs).flags(errands::Flags { width }).agent(script.clone())
}

fn order(script: &Script) -> Vec<u32> {
    script.requests().iter().filter_map(|request| request.task.item()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_limit_gives_each_place_to_the_next_item_as_it_comes_free() {
    let taking = |seconds| Line::done().taking(Duration::from_secs(seconds));
    let script = Script::new().on("fetch[0]", taking(25)).on("fetch", taking(10));
    let start = Instant::now();
    errands(5, 2, &script).await.unwrap();
    assert_eq!((order(&script), start.elapsed().as_secs()), (vec![0, 1, 2, 3, 4], 35));
}

#[tokio::test(start_paused = true)]
async fn a_backoff_doubles_with_a_jitter_of_its_own_and_spends_no_budget() {
    let script = Script::new().on("fetch", Line::failed("Shut."));
    let start = Instant::now();
    let run = errands(8, 8, &script).budget(Budget::default().time(Duration::from_secs(1)));
    let (events, summary) = watch(run.start().await.unwrap()).await;
    assert_eq!((summary.status, summary.reason), (Status::Failed, None));

    let backoffs = named(&events, "task_backoff");
    let totals = (0..8).map(|item| {
        let own = backoffs.iter().filter(|event| event["item"] == item);
        let waits = Vec::from_iter(own.map(|event| event["seconds"].as_f64().unwrap()));
        assert_eq!(waits.len(), 3);
        assert!(
            waits
                .iter()
                .zip([2.0, 4.0, 8.0])
                .all(|(wait, least)| (least..=least * 1.5).contains(wait)),
            "{waits:?}"
        );
        (waits.iter().sum::<f64>() * 1000.0).round() as u128
    });
    let totals = std::collections::BTreeSet::from_iter(totals);
    assert!(totals.len() > 1, "the items come back together");
    assert_eq!(totals.last(), Some(&start.elapsed().as_millis()));
}

#[tokio::test(start_paused = true)]
async fn a_backoff_gives_up_its_job_and_keeps_its_place() {
    for (width, expected) in [(2, [0, 1, 2, 0]), (1, [0, 0, 1, 2])] {
        let script =
            Script::sampling().on("fetch[0]", Line::failed("Shut.")).on("fetch[0]", Line::done());
        errands(3, width, &script).jobs(1).await.unwrap();
        assert_eq!(order(&script), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_cancellation_ends_a_backoff_and_a_resume_retries_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path().join("runs.db")).unwrap();
    let script = Script::new().on("fetch", Line::failed("Shut.")).on("fetch", Line::done());
    let mut run = errands(1, 1, &script).store(store.clone()).start().await.unwrap();
    while !matches!(run.next_event().await.unwrap().kind, EventKind::TaskBackoff { .. }) {}
    run.cancel();
    let summary = run.summary().await.unwrap();
    assert_eq!((summary.status, &*states(&summary)), (Status::Interrupted, "fetch[0]:pending"));

    let start = Instant::now();
    errands::PROGRAM.resume(store, summary.run).agent(script.clone()).await.unwrap();
    assert_eq!(start.elapsed(), Duration::ZERO);
    assert!(script.requests()[1].brief.contains("Shut."));
}

#[tokio::test]
async fn a_repeat_has_the_rounds_that_it_is_given() {
    let script = Script::sampling().on("supervise", search(&[]));
    let run = inquest::PROGRAM.run(inquest::Inputs { max_rounds: 5 }).agent(script.clone());
    let summary = run.start().await.unwrap().summary().await.unwrap();
    let block = summary
        .tasks
        .iter()
        .find(|task| task.task.name() == "repeat max_rounds until step != Search");
    assert!(
        block.and_then(|block| block.reason.as_ref()).is_some_and(|why| why.contains("5 rounds")),
        "{summary}"
    );
    assert_eq!(script.requests().len(), 5);
}

mod bounded {
    preflow::flow! {
        program bounded;

        inputs {
            #[schemars(range(min = 2, max = 9))]
            depth: u32 = 3,
            #[schemars(length(max = 4))]
            label: String = "much too long",
            #[schemars(range(max = 1.0))]
            share: Option<f64>,
            #[schemars(range(min = 0.1, max = 0.8))]
            single: f32 = 0.8,
            #[schemars(range(max = 9007199254740992_u64))]
            huge: u64 = 0,
        }

        repeat depth until has(found) {
            task look -> found: bool { optional, run: look }
        }
    }

    async fn look(cx: &Context) -> anyhow::Result<bool> {
        anyhow::ensure!(cx.task().round() == Some(2), "not yet");
        Ok(false)
    }
}

#[tokio::test]
async fn a_parameter_outside_its_bounds_is_refused_before_any_task_starts() {
    use bounded::Inputs;
    let fitting = || Inputs { label: "four".into(), ..Inputs::default() };
    let summary = bounded::PROGRAM.run(fitting()).start().await.unwrap().summary().await.unwrap();
    assert_eq!((summary.status, &*states(&summary)), (Status::Done, "look#1:failed look#2:done"));
    assert_eq!(reason(&summary, "look#1"), "not yet");

    let script = Script::sampling();
    let mut refusals = vec![errands(1, 0, &script).await.unwrap_err().to_string()];
    for inputs in [
        Inputs { depth: 10, ..fitting() },
        Inputs { share: Some(1.5), ..fitting() },
        Inputs { single: 0.9, ..fitting() },
        Inputs { huge: (1 << 53) + 1, ..fitting() },
        Inputs { label: "fifth".into(), ..fitting() },
        Inputs { label: String::new(), ..fitting() },
    ] {
        refusals.push(bounded::PROGRAM.run(inputs).await.unwrap_err().to_string());
    }
    assert!(script.requests().is_empty());
    insta::assert_snapshot!(refusals.join("\n"));
}
