//! A request says each thing once, and begins with what it shares with others.

use preflow::agent::Request;
use preflow::testing::{Line, Script};
use preflow_suite::requests::dossier::{Inputs, Letter, PROGRAM};
use preflow_suite::requests::sizes::{self, common_prefix, findings, prose};
use serde_json::json;

async fn run(inputs: Inputs, script: Script) -> impl Fn(&str) -> Request {
    PROGRAM.run(inputs).agent(script.clone()).await.unwrap();
    move |task| script.requests_for(task).pop().unwrap()
}

fn digest(body: &str) -> Line {
    Line::value(json!({ "title": "On bees", "body": body }))
}

#[track_caller]
fn assert_once(request: &Request, part: &str) {
    assert_eq!(request.text().matches(part).count(), 1, "{}", request.text());
}

#[tokio::test]
async fn a_task_of_one_line_takes_at_most_1400_bytes() {
    let bytes = sizes::one_line().await;
    assert!(bytes <= 1_400, "{bytes}");
}

#[tokio::test]
async fn a_long_value_adds_little_more_than_its_size() {
    for (what, added, size) in sizes::long_values().await {
        assert!(added > size / 2 && added * 100 <= size * 105, "{what}: {added} for {size}");
    }
}

#[tokio::test]
async fn later_sections_refer_to_a_long_value() {
    let book = prose(300);
    let inputs = Inputs { book: book.clone(), findings: findings(40), ..Inputs::default() };
    let request = run(inputs, Script::sampling().on("quote", Line::value(&book))).await;
    for task in ["digest", "file", "rank"] {
        assert_once(&request(task), &book);
        assert_once(&request(task), "finding 39");
    }
    assert_once(&request("digest"), "`book` is quoted in full in the instructions.");
    assert_once(&request("rank"), "`findings` is quoted in full in the instructions.");
    assert_once(&request("file"), "`book` is the same as the input `book`, above.");
    assert_once(&request("file"), "`copy` is the same as the input `book`, above.");
}

#[tokio::test]
async fn of_a_value_that_is_printed_in_part_the_rest_is_still_sent() {
    let (body, text) = (prose(300).replace("word", "body"), prose(300));
    let letter = Some(Letter { from: "Ada".into(), text: text.clone() });
    let script = Script::sampling().on("digest", digest(&body));
    let quote = run(Inputs { letter, ..Inputs::default() }, script).await("quote");
    assert_once(&quote, &body);
    assert_once(&quote, &text);
    assert_once(&quote, r#"{"body":"<quoted in the instructions>","title":"On bees"}"#);
    assert_once(&quote, r#"{"Text":"<quoted in the instructions>","from":"Ada"}"#);
}

#[tokio::test]
async fn a_long_answer_is_sent_once() {
    let (script, answer) =
        (Script::sampling().on("file", Line::asks("Where?")).on("file", Line::done()), prose(300));
    let mut run = PROGRAM.run(Inputs::default()).agent(script.clone()).start().await.unwrap();
    while let Some(event) = run.next_event().await {
        if matches!(event.kind, preflow::EventKind::TaskWaiting { .. }) {
            run.answer("file", &answer).await.unwrap();
        }
    }
    assert_once(&script.requests_for("file")[1], &answer);
    assert_once(&script.requests_for("file")[1], "Where?");
}

#[tokio::test]
async fn two_items_share_all_but_their_own_parts() {
    let own = Vec::from_iter(sizes::items().await.into_iter().map(|(_, own, _)| own));
    let printed = "ants closely.\n\n## Values of this item\n\n`topic` is:\n\n```text\nants\n```\n";
    assert_eq!(own, ["ants\n```\n", printed]);
}

#[tokio::test]
async fn handoffs_from_before_a_block_are_shared_and_those_within_it_are_not() {
    let script = Script::sampling()
        .on("digest", digest(&prose(3_000)).handoff("Mind the index."))
        .on("loud[0]", Line::value("Fine.").handoff("Ants march."))
        .on("loud[1]", Line::value("Fine.").handoff("Bees hum."));
    let inputs = Inputs { topics: vec!["ants".into(), "bees".into()], ..Inputs::default() };
    let request = run(inputs, script).await;
    let [first, second] = ["second[0]", "second[1]"].map(|task| request(task).text());
    let (shared, own) = first.split_at(common_prefix(&first, &second));
    assert!(shared.contains("Mind the index.") && shared.ends_with("this item\n\nFrom `loud["));
    assert!(own.contains("Ants march.") && own.len() < 100, "{own}");

    let loud = request("loud[0]");
    assert!(loud.contract.contains("Mind the index."));
    assert!(loud.contract.ends_with("\n## Instructions\n\nStudy ants closely.\n"));
}

#[tokio::test]
async fn a_prompt_stays_first_where_too_little_is_shared_to_be_cached() {
    let inputs = Inputs { topics: vec!["ants".into()], ..Inputs::default() };
    let loud = run(inputs, Script::sampling()).await("loud[0]");
    assert!(loud.contract.starts_with("Study ants closely.\n\n## How to answer"));
    assert!(loud.brief.starts_with("# Task: loud"));
}

#[tokio::test]
async fn what_items_share_does_not_depend_on_the_long_item_that_a_prompt_prints() {
    let topics = vec![prose(3_000), prose(3_000).replace("word", "text")];
    let script = Script::sampling().on("digest", digest(&topics[0]));
    let request = run(Inputs { topics, ..Inputs::default() }, script).await;
    let [first, second] = ["loud[0]", "loud[1]"].map(|task| request(task).text());
    assert!(first[..common_prefix(&first, &second)].ends_with("## Instructions\n\nStudy "));
    assert!(second.ends_with("`topic` is quoted in full in the instructions.\n"));
}

#[tokio::test]
async fn a_round_begins_as_the_round_before_did_and_a_retry_as_its_first_attempt() {
    let script = Script::sampling()
        .on("digest", digest(&prose(3_000)))
        .on("revise#1", Line::value(false).handoff("First."))
        .on("revise#2", Line::value(false).handoff("Second."))
        .on("revise#3", Line::failed("Tired."))
        .on("revise#3", Line::value(true));
    PROGRAM.run(Inputs::default()).agent(script.clone()).await.unwrap();
    let requests = Vec::from_iter(script.requests_for("revise").iter().map(Request::text));
    let shared = |at: usize| &requests[at][..common_prefix(&requests[at], &requests[at + 1])];
    assert!(shared(0).contains("Revise the digest.") && shared(0).contains(&prose(3_000)));
    assert!(shared(1).contains("First."));
    assert_eq!(shared(2), requests[2]);
}
