//! Code actions: each one mends its fault.

use std::fmt::Write;

use serde_json::Value;

use crate::agreement::{prompt_examples, write_example};
use crate::project::{BUILD, FLOW, MANIFEST, OVERRIDE, REPLY, TRIAGE, desk, empty};
use crate::session::Session;

/// Applies the action of this title, and gives what is then marked.
#[track_caller]
fn choose(session: &mut Session, file: &str, title: &str) -> Vec<String> {
    let actions = session.actions(file);
    let action = actions.iter().find(|action| action["title"] == title);
    session.apply(&action.unwrap_or_else(|| panic!("no {title:?} in {actions:#?}"))["edit"]);
    session.marked()
}

#[test]
fn a_misspelt_placeholder_is_marked_before_a_save_and_mended() {
    let mut session = Session::new(desk());
    assert_eq!(session.marked(), [""; 0]);
    session.replacing(TRIAGE, "{{message}}", "\u{1f44b} {{mesage}}");
    assert_eq!(session.marked(), [format!("{TRIAGE} P001 {{{{mesage}}}}")]);
    assert_eq!(choose(&mut session, TRIAGE, "Write `message`"), [""; 0]);
    assert!(session.text(TRIAGE).contains("Read \u{1f44b} {{message}}."));
}

#[test]
fn each_fault_of_a_template_has_its_edit() {
    let mut session = Session::new(desk());
    for (typed, title, mended) in [
        ("{{ticket.short_title}}", "Write `shortTitle`", "{{ticket.shortTitle}}"),
        ("{{ticket.[short title]}}", "Write `shortTitle`", "{{ticket.shortTitle}}"),
        ("{{strict}}", "Write `flags.strict`", "{{flags.strict}}"),
        ("{{#if flags.strcit}}a{{/if}}", "Write `strict`", "{{#if flags.strict}}a{{/if}}"),
        (
            "{{#if hint}}a{{else if verdict}}b{{/if}}",
            "Write `prev.verdict`",
            "{{#if hint}}a{{else if prev.verdict}}b{{/if}}",
        ),
        (
            "{{#if route == Ignore | Answr}}a{{/if}}",
            "Write `Answer`",
            "{{#if route == Ignore | Answer}}a{{/if}}",
        ),
        (
            "${{ticket.order.id}}",
            "Put it inside `{{#if ticket.order}}`",
            "{{#if ticket.order}}${{ticket.order.id}}{{/if}}",
        ),
        (
            "{{route.team}}",
            "Put it inside `{{#if route == Escalate}}`",
            "{{#if route == Escalate}}{{route.team}}{{/if}}",
        ),
        ("{{message} now", "Write `{{message}}`", "{{message}} now"),
        ("{{{message}}}", "Write `{{message}}`", "{{message}}"),
        ("`{{user}}`", "Keep the braces as text", "`\\{{user}}`"),
        ("{{#if hint}}a\r\nb", "Add `{{/if}}`", "{{#if hint}}a{{/if}}\r\nb"),
        ("{{#if hint}}\r\na\r\n", "Add `{{/if}}`", "{{#if hint}}\r\na\r\n{{/if}}\r\n"),
        ("a\n{{/each}}\nb", "Remove the tag", "a\nb"),
        ("{{> partials/tone.md}}", "Write `tone`", "{{> tone}}"),
        ("tools: Read\n---\na", "Start with `---`", "---\ntools: Read\n---\na"),
        (
            "---\ntools: Read, Write, Grep\n---\na",
            "Remove `Write`",
            "---\ntools: Read, Grep\n---\na",
        ),
        (
            "---\ntools:\n  - Write\n  - Read\n---\na",
            "Remove `Write`",
            "---\ntools:\n  - Read\n---\na",
        ),
        ("---\ndependsOn: [decid]\n---\na", "Write `decide`", "---\ndependsOn: [decide]\n---\na"),
    ] {
        session.write(REPLY, typed);
        let left = choose(&mut session, REPLY, title);
        assert_eq!(session.text(REPLY), mended);
        assert!(left.iter().all(|it| !it.starts_with(REPLY)), "{typed}: {left:?}");
    }
}

#[test]
fn the_only_tool_of_a_list_is_not_removed_since_that_would_allow_all() {
    let mut session = Session::new(desk());
    session.write(TRIAGE, "---\ntools: Write\n---\nRead.\n");
    assert_eq!(session.actions(TRIAGE).len(), 1);
    assert_eq!(choose(&mut session, TRIAGE, "Give `triage` the option `edits`"), [""; 0]);
    assert!(session.text(FLOW).contains("{ tools: [find_order], edits }"));
}

#[test]
fn a_key_that_a_prompt_needs_is_added_to_the_reads() {
    let (mut session, note) = (Session::new(desk()), "src/support/agent/note.md");
    session.write(note, "{{#if hint}}{{hint}}{{/if}}");
    choose(&mut session, note, "Add `hint` to the reads of `attach`");
    assert_eq!(choose(&mut session, note, "Add `hint` to the reads of `log`"), [""; 0]);
    assert!(session.text(FLOW).contains("task log(ticket, hint?) {"));
}

#[test]
fn a_missing_prompt_is_marked_on_its_task_and_created() {
    let mut session = Session::new(desk());
    session.replacing(FLOW, "    template", "    task sum_up;\n    template");
    assert_eq!(session.marked(), [format!("{FLOW} P020 sum_up")]);
    assert_eq!(
        choose(&mut session, FLOW, "Create sum-up.md"),
        ["src/support/agent/sum-up.md P021 "]
    );

    session.write(OVERRIDE, "Reply. {{> signature}}");
    choose(&mut session, OVERRIDE, "Create partials/signature.md");
    assert!(session.sandbox.path("prompts/support/partials/signature.md").exists());
}

#[test]
fn a_flows_fixes_are_offered_though_its_errors_are_left_to_rust_analyzer() {
    let mut session = Session::new(desk());
    session.replacing(FLOW, "hint?", "hint");
    assert_eq!(choose(&mut session, FLOW, "Read it as `hint?`"), [""; 0]);
    assert_eq!(session.text(FLOW), session.sandbox.read(FLOW));
}

#[test]
fn each_action_on_the_manuals_prompts_mends_its_fault() {
    let mut listed = String::new();
    for (code, files) in prompt_examples() {
        let start = || {
            let sandbox = empty();
            write_example(&sandbox, &code, &files);
            let mut session = Session::new(sandbox);
            let (file, _) = session.diagnostics().remove(0);
            let actions = session.actions(&file);
            (session, actions)
        };
        for position in 0..start().1.len() {
            let (mut session, actions) = start();
            let action = &actions[position];
            session.apply(&action["edit"]);
            let left = session.diagnostics();
            assert!(
                left.iter().all(|(_, it)| it["message"] != action["diagnostics"][0]["message"]),
                "{action}"
            );
            let left = String::from_iter(
                left.iter().map(|(_, it)| format!(", which leaves {}", it["code"])),
            );
            writeln!(listed, "{code}: {}{left}", action["title"].as_str().unwrap()).unwrap();
        }
    }
    insta::assert_snapshot!("prompts", listed);
}

/// The snapshot shows each edit, and the error that the flow then has, if it has another.
#[test]
fn each_action_on_the_compilers_mistakes_mends_its_fault() {
    let harness = include_str!("../../flow-macros/compiler/tests/language/messages.rs");
    let prelude = harness.split('"').nth(1).unwrap();
    let mistakes = include_str!("../../flow-macros/compiler/tests/language/mistakes.txt").lines();
    let mut session = Session::showing_flow_errors(empty().with_files(&[
        ("Cargo.toml", MANIFEST),
        ("build.rs", BUILD),
        ("src/lib.rs", ""),
    ]));
    let is_of_flow = |diagnostic: &Value| diagnostic["code"].as_str().unwrap().starts_with('F');
    let mut listed = String::new();
    for line in mistakes.filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (before, line) = line.strip_prefix('!').map_or((prelude, line), |line| ("", line));
        let text = format!("preflow::flow! {{ {before}\n{line}\n}}");
        session.write("src/lib.rs", &text);
        for action in
            session.actions("src/lib.rs").iter().filter(|it| is_of_flow(&it["diagnostics"][0]))
        {
            session.apply(&action["edit"]);
            let left = Vec::from_iter(
                session.diagnostics().into_iter().map(|(_, it)| it).filter(is_of_flow),
            );
            assert!(!left.contains(&action["diagnostics"][0]), "{line}: {action}");
            let mended = session.text("src/lib.rs");
            let changed =
                Vec::from_iter(mended.lines().filter(|it| !text.lines().any(|old| old == *it)))
                    .join("\n");
            let left =
                String::from_iter(left.iter().map(|it| format!(", which leaves {}", it["code"])));
            writeln!(
                listed,
                "{line}\n{changed}\n    {}{left}\n",
                action["title"].as_str().unwrap()
            )
            .unwrap();
            session.write("src/lib.rs", &text);
        }
    }
    insta::assert_snapshot!("flows", listed);
}
