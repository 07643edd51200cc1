//! Hover, definitions and references.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::project::{FLOW, OVERRIDE, REPLY, TONE, TRIAGE, desk, empty};
use crate::session::Session;

fn hover(session: &mut Session, file: &str, marked: &str) -> String {
    let at = session.at(file, marked);
    session.ask("hover", at)["contents"]["value"].as_str().unwrap_or("nothing").to_owned()
}

/// Each as `FILE:LINE text`.
fn places(session: &mut Session, method: &str, file: &str, marked: &str) -> Vec<String> {
    let mut at = session.at(file, marked);
    at["context"] = json!({ "includeDeclaration": true });
    let found = session.ask(method, at);
    let show = |it: &Value| {
        let file = session.file(&it["uri"]);
        let line = it["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{file}:{line} {}", session.excerpt(&file, &it["range"])).trim_end().to_owned()
    };
    found.as_array().unwrap().iter().map(show).collect()
}

#[test]
fn hover_says_what_a_name_is() {
    let (mut session, mut said) = (Session::new(desk()), String::new());
    for (file, marked) in [
        (TRIAGE, "{{mess‸age}}"),
        (TRIAGE, "to‸ols:"),
        (TRIAGE, "Re‸ad {{"),
        (REPLY, "{{‸ticket."),
        (REPLY, "ticket.shortTitle‸"),
        (REPLY, "#if hi‸nt"),
        (REPLY, "{{hi‸nt}}"),
        (REPLY, "== Ans‸wer"),
        (REPLY, "route.te‸xt"),
        (REPLY, "rounds.dr‸aft"),
        (REPLY, "> to‸ne"),
        ("src/support/agent/search.md", "th‸is"),
        ("src/support/agent/frame/task.md", "task.na‸me"),
        (FLOW, "task tri‸age"),
        (FLOW, "task se‸arch"),
        (FLOW, "task si‸gn"),
        (FLOW, "task at‸tach"),
        (FLOW, "task gr‸ade"),
        (FLOW, "after: [l‸og]"),
        (FLOW, "hi‸nt?"),
        (FLOW, "attach(fi‸le"),
        (FLOW, "repeat max‸_rounds"),
        (FLOW, "[find‸_order]"),
        (FLOW, "{{dr‸aft}}"),
        (FLOW, "fn cl‸ose"),
    ] {
        writeln!(said, "==== {marked}\n{}\n", hover(&mut session, file, marked)).unwrap();
    }
    insta::assert_snapshot!("hover", said);
}

#[test]
fn a_name_leads_to_its_declaration_and_a_task_to_its_prompt() {
    let mut session = Session::new(desk());
    for (file, marked, expected) in [
        (REPLY, "{{tic‸ket.", "src/support/mod.rs:30 ticket"),
        (OVERRIDE, "short‸Title", "src/support/mod.rs:17 short_title"),
        ("src/support/agent/receipt.md", "short‸Title", "src/support/mod.rs:17 short_title"),
        (REPLY, "== Rev‸ise", "src/support/mod.rs:23 Revise"),
        (REPLY, "prev.ver‸dict", "src/support/mod.rs:35 verdict"),
        (REPLY, "> to‸ne", "src/support/agent/partials/tone.md:1"),
        (TRIAGE, "> ho‸use", "src/partials/house.md:1"),
        ("src/support/agent/decide.md", "[tri‸age]", "src/support/mod.rs:30 triage"),
        (FLOW, "after: [dec‸ide]", "src/support/mod.rs:31 decide"),
        (FLOW, "task re‸ply", "src/support/agent/reply.md:1"),
        (FLOW, "task l‸og", "src/support/agent/note.md:1"),
        (FLOW, "prompt: no‸te", "src/support/agent/note.md:1"),
        (FLOW, "template rec‸eipt", "src/support/agent/receipt.md:1"),
    ] {
        assert_eq!(places(&mut session, "definition", file, marked), [expected], "{marked}");
    }
    session.replacing(FLOW, "    template", "    task sum_up;\n    template");
    assert_eq!(
        places(&mut session, "definition", FLOW, "sum‸_up"),
        ["src/support/agent/sum-up.md:1"]
    );
}

#[test]
fn references_span_the_flow_its_prompts_and_their_overrides() {
    let found = places(&mut Session::new(desk()), "references", TONE, "short‸Title");
    let expected = [
        "prompts/support/reply.md:1 shortTitle",
        "src/support/agent/partials/tone.md:1 shortTitle",
        "src/support/agent/receipt.md:1 shortTitle",
        "src/support/agent/reply.md:5 shortTitle",
        "src/support/mod.rs:17 short_title",
        "src/support/mod.rs:35 shortTitle",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_half_typed_flow_is_answered_from_its_last_good_version() {
    let mut session = Session::new(desk());
    for half in ["task new(\n", "task new(tick) -> \n", "struct \"\n"] {
        session.replacing(FLOW, "    /// Reads the", &format!("{half}    /// Reads the"));
        session.replacing(TRIAGE, "{{message}}", "{{mesage}}");
        assert_eq!(session.marked(), [format!("{TRIAGE} P001 {{{{mesage}}}}")]);
        assert_eq!(
            places(&mut session, "definition", REPLY, "{{tic‸ket."),
            ["src/support/mod.rs:31 ticket"]
        );
        assert!(hover(&mut session, FLOW, "task se‸arch").contains("It waits for `triage`."));
    }
}

#[test]
fn a_half_typed_prompt_is_answered_as_far_as_it_goes() {
    let mut session = Session::new(desk());
    session.write(REPLY, "{{#if hint}}\nSee {{hint}} and {{#each ticket.");
    assert!(hover(&mut session, REPLY, "{{hi‸nt}}").ends_with("It is sure to be there."));
}

#[test]
fn an_override_of_a_shipped_program_needs_no_source() {
    let sandbox = empty();
    sandbox.line("prompts eject work-item spec --to mine").exits(0);
    let (mut session, spec) = (Session::new(sandbox), "mine/work-item/spec.md");
    session.write(spec, "{{#if nothing}}a{{/if}}");
    assert_eq!(session.marked(), [format!("{spec} P001 {{{{#if nothing}}}}")]);
    let at = session.typing(spec, "{{‸");
    let name = session.ask("completion", at)[0]["label"].as_str().unwrap().to_owned();
    session.write(spec, &format!("{{{{{name}}}}}"));
    assert!(hover(&mut session, spec, "{{‸").ends_with("It is sure to be there."));
}
