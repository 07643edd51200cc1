//! The session itself: encodings, files that change on disk, odd URIs and bad messages.

use std::fs;

use preflow_test_support::{LanguageClient, wait_until};
use serde_json::{Value, json};

use crate::project::{BUILD, FLOW, MANIFEST, REPLY, TRIAGE, desk, empty};
use crate::session::Session;

#[test]
fn columns_are_counted_as_the_editor_asks() {
    for (asked, before) in [
        (json!(["utf-8"]), 9),
        (json!(["utf-32", "utf-16"]), 3),
        (json!(["ebcdic"]), 4),
        (Value::Null, 4),
    ] {
        let mut session = Session::with(
            desk(),
            json!({ "capabilities": { "general": { "positionEncodings": asked } } }),
        );
        session.write(TRIAGE, "\u{feff}\u{1f44b}é{{mesage}}\r\n\u{feff}\u{1f44b}é{{message}}\r\n");
        let (_, diagnostic) = session.diagnostics().remove(0);
        let at = |line, character| json!({ "line": line, "character": character });
        assert_eq!(
            diagnostic["range"],
            json!({ "start": at(0, before), "end": at(0, before + 10) }),
            "{asked}"
        );
        let place = json!({ "textDocument": { "uri": session.uri(TRIAGE) }, "position": at(1, before + 2) });
        assert_eq!(
            session.ask("hover", place)["range"],
            json!({ "start": at(1, before + 2), "end": at(1, before + 9) })
        );
    }
}

#[test]
fn a_flows_errors_are_shown_only_if_asked_for() {
    for (mut session, expected) in
        [(Session::new(desk()), 0), (Session::showing_flow_errors(desk()), 1)]
    {
        session.replacing(FLOW, "hint?", "hint");
        assert_eq!(session.marked(), vec![format!("{FLOW} F021 hint"); expected]);
    }
}

#[test]
fn an_unsaved_flow_is_what_prompts_are_checked_against_until_it_is_closed() {
    let mut session = Session::new(desk());
    session.replacing(FLOW, "message: String", "letter: String");
    assert_eq!(session.marked(), [format!("{TRIAGE} P001 {{{{message}}}}")]);
    session.close(FLOW);
    assert_eq!(session.marked(), [""; 0]);
}

#[test]
fn a_change_to_a_part_of_the_text_is_understood() {
    let mut session = Session::new(desk());
    session.write(TRIAGE, "Read\r\n{{message}}.");
    let range =
        json!({ "start": { "line": 1, "character": 4 }, "end": { "line": 1, "character": 5 } });
    let document = json!({ "uri": session.uri(TRIAGE), "version": 2 });
    session.client.notify(
        "textDocument/didChange",
        json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": "" }] }),
    );
    assert!(session.diagnostics()[0].1["message"].as_str().unwrap().contains("{{mesage}}"));
}

#[test]
fn changes_on_disk_are_noticed_unprompted() {
    let mut session = Session::new(desk());
    assert_eq!(session.marked(), [""; 0]);
    let mut after = |change: &dyn Fn(&preflow_test_support::Sandbox), codes: &[Value]| {
        change(&session.sandbox);
        wait_until("the diagnostics", || {
            session.diagnostics().iter().map(|(_, it)| &it["code"]).eq(codes)
        });
    };
    after(&|desk| drop(desk.write(TRIAGE, "{{mesage}}")), &[json!("P001")]);
    after(
        &|desk| fs::remove_dir_all(desk.path("src/review/agent")).unwrap(),
        &[json!("P020"), json!("P001")],
    );
    after(&|desk| fs::rename(desk.path("src"), desk.home()).unwrap(), &[Value::Null]);
    after(
        &|desk| fs::rename(desk.home(), desk.path("src")).unwrap(),
        &[json!("P020"), json!("P001")],
    );
    after(&|desk| drop(desk.write("src/review/agent/judge.md", "Judge.")), &[json!("P001")]);
    // Windows does not delete the folder that a process works in.
    #[cfg(unix)]
    after(&|desk| fs::remove_dir_all(desk.dir()).unwrap(), &[]);
}

#[test]
#[cfg_attr(windows, ignore = "Windows does not delete the folder that a process works in")]
fn an_open_file_outlives_its_folder() {
    let mut session = Session::new(desk());
    let at = session.typing(REPLY, "{{ticket.‸");
    fs::remove_dir_all(session.sandbox.dir()).unwrap();
    wait_until("the program to go", || session.ask("completion", at.clone()).is_null());
    assert_eq!(session.marked(), [""; 0]);
}

#[cfg(windows)]
#[test]
fn a_drive_may_be_spelt_as_vs_code_spells_it() {
    let mut session = Session::new(desk());
    let usual = session.uri(TRIAGE);
    let uri = format!("file:///{}%3A{}", usual[8..9].to_lowercase(), &usual[10..]);
    let document = json!({ "uri": uri, "version": 1, "languageId": "", "text": "{{mesage}}" });
    session.client.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let [(file, diagnostic)] = &session.diagnostics()[..] else { panic!("there is not one") };
    assert_eq!((file, &diagnostic["code"]), (&uri, &json!("P001")));
}

#[cfg(unix)]
#[test]
fn a_file_is_known_by_any_uri_and_told_of_by_the_editors_own() {
    let sandbox = empty().with_files(&[
        ("a [b] é%/Cargo.toml", MANIFEST),
        ("a [b] é%/build.rs", BUILD),
        ("a [b] é%/src/lib.rs", "preflow::flow! { program greet; task hello; task bye; }"),
    ]);
    std::os::unix::fs::symlink("a [b] é%", sandbox.path("link")).unwrap();
    let mut session = Session::with(sandbox, json!({ "rootUri": null }));
    let (encoded, linked) = ("a%20%5bb%5D%20%c3%a9%25/src/agent/hello.md", "link/src/agent/bye.md");
    [encoded, linked].iter().for_each(|file| session.write(file, "{{nothing}}"));
    let files = Vec::from_iter(session.diagnostics().into_iter().map(|(file, _)| file));
    assert_eq!(files, [encoded, linked]);
    session.close(linked);
    assert_eq!(session.diagnostics()[0].0, "a%20%5Bb%5D%20%C3%A9%25/src/lib.rs");
}

#[test]
fn a_programs_own_folder_is_not_taken_for_its_overrides() {
    let prompt = "src/prompts/greet/agent/hello.md";
    let flow = ("src/prompts/greet/mod.rs", "preflow::flow! { program greet; task hello; }");
    let mut session = Session::new(empty().with_files(&[
        ("Cargo.toml", MANIFEST),
        ("build.rs", BUILD),
        flow,
        (prompt, ""),
    ]));
    session.write(prompt, "Hello.");
    assert_eq!(session.marked(), [""; 0]);
}

#[test]
fn what_is_no_file_of_a_program_gets_an_empty_answer() {
    let mut session = Session::new(desk());
    let uris = [
        "untitled:Untitled-1",
        "git:/src/support/mod.rs?ref=HEAD",
        "file:///",
        "file:///gone/a%00%ff.md",
        &session.uri("Cargo.toml"),
    ];
    for uri in uris.map(str::to_owned) {
        let document = json!({ "uri": uri, "version": 1, "languageId": "markdown", "text": "{{" });
        session.client.notify("textDocument/didOpen", json!({ "textDocument": document }));
        for method in ["completion", "hover", "prepareRename"] {
            let at = json!({ "textDocument": { "uri": uri }, "position": { "line": 0, "character": 2 } });
            assert_eq!(session.ask(method, at), Value::Null, "{uri}");
        }
    }
    let far = json!({ "textDocument": { "uri": session.uri(FLOW) }, "position": { "line": u32::MAX, "character": u32::MAX } });
    assert_eq!(session.ask("completion", far), Value::Null);
    assert_eq!(session.marked(), [""; 0]);
}

#[test]
fn a_bad_message_is_refused_and_the_session_goes_on() {
    let mut session = Session::new(desk());
    for body in ["{not json", "[]", "{\"id\": {}}", ""] {
        session.client.send(body);
        assert_eq!(
            session.client.wait_for(|it| it["error"].is_object())["error"]["code"],
            -32700,
            "{body}"
        );
    }
    for length in ["many", "999999999999999", "2"] {
        session.client.write(&format!("Content-Length: {length}\r\n\r\n{{\"id\": 0}}"));
        assert_eq!(
            session.client.wait_for(|it| it["error"].is_object())["error"]["code"],
            -32700,
            "{length}"
        );
    }
    session.client.notify("textDocument/didOpen", json!({ "textDocument": 7 }));
    let unopened = json!({ "uri": session.uri(REPLY), "version": 1 });
    session.client.notify(
        "textDocument/didChange",
        json!({ "textDocument": unopened, "contentChanges": [{ "text": "{{" }] }),
    );
    for (method, params, code) in [
        ("textDocument/hover", json!(null), -32602),
        (
            "textDocument/hover",
            json!({ "textDocument": { "uri": "not a uri" }, "position": { "line": 0, "character": 0 } }),
            -32602,
        ),
        ("textDocument/rename", session.at(FLOW, "-> hi‸nt"), -32602),
        ("textDocument/formatting", json!({}), -32601),
        ("initialize", json!({ "capabilities": {} }), -32600),
    ] {
        assert_eq!(session.client.request(method, params)["error"]["code"], code, "{method}");
    }
    assert_eq!(session.marked(), [""; 0]);
}

#[test]
fn the_exit_code_says_whether_it_was_shut_down() {
    let sandbox = empty();
    let mut early = LanguageClient::start(sandbox.command().args(["lsp", "--stdio"]));
    assert_eq!(early.request("shutdown", Value::Null)["error"]["code"], -32002);
    assert_eq!(early.request("initialize", json!(3))["error"]["code"], -32602);
    assert_eq!(early.hang_up(), Some(1));

    let Session { mut client, sandbox: _kept, .. } = Session::new(sandbox);
    assert_eq!(client.request("shutdown", Value::Null)["result"], Value::Null);
    assert_eq!(client.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.hang_up(), Some(0));
}
