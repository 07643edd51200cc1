//! A rename changes the flow, its prompts and their overrides, and says what it left.

use preflow_test_support::slashed;
use serde_json::{Value, json};

use crate::project::{FLOW, OVERRIDE, REPLY, TONE, TRIAGE, desk, manual};
use crate::session::Session;

fn request(session: &mut Session, file: &str, marked: &str, name: &str) -> Value {
    let mut at = session.at(file, marked);
    at["newName"] = json!(name);
    session.client.request("textDocument/rename", at)
}

/// Renames, saves, and gives what the user was told. The crate must then pass `check`.
#[track_caller]
fn rename(session: &mut Session, file: &str, marked: &str, name: &str) -> String {
    let response = request(session, file, marked, name);
    assert!(response["result"].is_object(), "{response}");
    session.apply(&response["result"]);
    session.save_all();
    assert_eq!(session.sandbox.line("check --json").json(), json!([]));
    slashed(&std::mem::take(&mut session.client.messages).concat())
}

#[track_caller]
fn has(session: &Session, file: &str, parts: &[&str]) {
    let text = session.text(file);
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn a_field_is_renamed_by_its_json_name_in_prompts() {
    let mut session = Session::new(desk());
    let told = rename(&mut session, REPLY, "short‸Title", "one_line");
    has(&session, FLOW, &["one_line: String", r#"\"{{ticket.oneLine}}\""#]);
    [REPLY, TONE, OVERRIDE].iter().for_each(|file| has(&session, file, &["{{ticket.oneLine}}"]));
    has(&session, "src/support/agent/receipt.md", &["{{oneLine}}"]);
    assert_eq!(told + "\n", manual("text"));
}

#[test]
fn a_field_with_a_fixed_json_name_changes_no_prompt_and_no_stored_run() {
    let mut session = Session::new(desk());
    session.replacing(FLOW, "        tags:", "        #[serde(rename = \"tags\")] tags:");
    assert_eq!(rename(&mut session, FLOW, "ticket.ta‸gs", "labels"), "");
    has(&session, FLOW, &["] labels: Vec", "!ticket.labels.is_empty()"]);
    has(&session, "src/support/agent/note.md", &["{{ticket.tags}}"]);
}

#[test]
fn a_key_is_renamed_in_every_form_of_read() {
    let mut session = Session::new(desk());
    let told = rename(&mut session, FLOW, "-> dr‸aft", "letter");
    has(
        &session,
        FLOW,
        &[
            "rounds letter) -> letter:",
            "sign(letter,",
            "\\n{{letter}}",
            "review { draft: letter, flags.strict }",
        ],
    );
    has(&session, REPLY, &["{{rounds.letter}}"]);
    has(&session, "src/review/agent/judge.md", &["{{draft}}"]);
    assert!(told.contains("needs `--from` to resume") && !told.contains("It left"), "{told}");

    rename(&mut session, REPLY, "prev.ver‸dict", "r#final");
    has(&session, FLOW, &["until r#final == Accept", "prev r#final"]);
    has(&session, REPLY, &["{{prev.final.comment}}"]);
    assert!(rename(&mut session, FLOW, "-> tic‸ket", "case").contains("old name: src/main.rs:5."));
}

#[test]
fn a_task_takes_its_prompt_and_overrides_along() {
    let mut session = Session::new(desk());
    let home = session.sandbox.home().join("prompts/support/reply.md");
    session.sandbox.write(&home, "Reply.\n");
    let told = rename(&mut session, FLOW, "task re‸ply", "write-back");
    has(&session, FLOW, &["task write_back("]);
    has(&session, "src/support/agent/write-back.md", &["type: write-back\n"]);
    has(&session, "prompts/support/write-back.md", &["Reply in short"]);
    assert!(
        !session.sandbox.path(REPLY).exists()
            && !session.sandbox.path(OVERRIDE).exists()
            && home.exists()
    );
    let parts = [
        "old name: src/main.rs:9.",
        "config: preflow.toml:2.",
        &slashed(&format!("share: {}:1.", home.display())),
        "will do it again",
    ];
    assert!(parts.iter().all(|part| told.contains(part)), "{told}");

    rename(&mut session, "src/support/agent/decide.md", "[tri‸age]", "sort_out");
    has(&session, "src/support/agent/decide.md", &["dependsOn: [sort-out]"]);
    // Its prompt is not named for it.
    rename(&mut session, FLOW, "after: [l‸og]", "record");
    has(&session, FLOW, &["task record(ticket) { prompt: note,", "after: [record]"]);
}

#[test]
fn the_other_names_of_a_flow_are_renamed_too() {
    let mut session = Session::new(desk());
    rename(&mut session, FLOW, "flags { str‸ict", "harsh");
    rename(&mut session, TRIAGE, "{{mess‸age", "letter");
    rename(&mut session, REPLY, "== Ans‸wer", "Respond");
    rename(&mut session, FLOW, "for fi‸le", "path");
    rename(&mut session, FLOW, "[ref‸und]", "pay_back");
    rename(&mut session, FLOW, "prompt: no‸te", "memo");
    assert!(
        rename(&mut session, FLOW, "template rec‸eipt", "slip").contains("src/support/mod.rs:50.")
    );
    has(
        &session,
        FLOW,
        &[
            "flags.strict: flags.harsh",
            "attach(path, ticket) { prompt: memo, edits, tools: [pay_back] }",
            "{ run: refund",
        ],
    );
    // A caller names the callee's inputs, in what is Rust to the callee.
    assert!(
        rename(&mut session, "src/review/mod.rs", "{ dr‸aft", "text")
            .contains("old name: src/support/mod.rs:41.")
    );
}

#[test]
fn a_name_that_is_taken_or_invalid_is_refused() {
    let mut session = Session::new(desk());
    for (marked, name, why) in [
        ("-> hi‸nt", "draft", "the name `draft` is taken"),
        ("-> hi‸nt", "message", "names both an input and a key"),
        ("-> hi‸nt", "this", "a key cannot be called `this`"),
        ("-> hi‸nt", "type", "write `r#type`"),
        ("-> hi‸nt", "r#else", "a prompt would not take `else` for a name"),
        ("-> hi‸nt", "two words", "is not a name"),
        ("-> hi‸nt", "", "is not a name"),
        ("-> hi‸nt", "9lives", "is not a name"),
        ("te‸xt: String }", "team", "the name `team` is taken"),
        ("task se‸arch", "close", "the task `close` is declared twice"),
        ("task se‸arch", "note", "is taken by src/support/agent/note.md"),
    ] {
        let response = request(&mut session, FLOW, marked, name);
        assert!(
            response["error"]["message"].as_str().is_some_and(|it| slashed(it).contains(why)),
            "{name}: {response}"
        );
    }
}

#[test]
fn what_cannot_be_done_whole_is_refused_or_told() {
    let mut session = Session::new(desk());
    session.write("src/partials/house.md", "{{#if flags.strict}}Be strict.{{/if}}");
    let refusal = request(&mut session, FLOW, "flags { str‸ict", "harsh");
    let refusal = slashed(refusal["error"]["message"].as_str().unwrap());
    assert!(
        refusal.contains("src/partials/house.md:1 would have an error")
            && refusal.contains("judge prompt"),
        "{refusal}"
    );

    session.write(TONE, "{{#if ticket.tags}} is never closed");
    assert!(request(&mut session, FLOW, "-> tic‸ket", "case")["result"].is_object());
    assert!(
        slashed(&session.client.messages[0]).contains(&format!("which have errors: {TONE}:1."))
    );

    session.replacing(FLOW, "task close(ticket)", "task close(ticket");
    assert!(
        request(&mut session, FLOW, "-> tic‸ket", "case")["error"]
            .to_string()
            .contains("mend that first")
    );

    let mut plain = Session::with(desk(), json!({ "capabilities": {} }));
    assert!(
        request(&mut plain, FLOW, "task re‸ply", "answer")["error"]
            .to_string()
            .contains("cannot rename the prompt's file")
    );
    assert_eq!(
        request(&mut plain, FLOW, "-> hi‸nt", "tip")["result"]["changes"]
            .as_object()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_placeholder_is_prepared_under_its_name_in_the_flow_and_rust_is_left_alone() {
    let mut session = Session::new(desk());
    let at = session.at(REPLY, "short‸Title");
    assert_eq!(session.ask("prepareRename", at)["placeholder"], "short_title");
    for marked in ["fn cl‸ose", "struct Tic‸ket"] {
        let at = session.at(FLOW, marked);
        assert_eq!(session.ask("prepareRename", at), Value::Null);
    }
}
