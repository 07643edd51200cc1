//! Completion offers what is valid at the cursor, and nothing else.

use serde_json::Value;

use crate::project::{FLOW, OVERRIDE, REPLY, TONE, TRIAGE, desk};
use crate::session::Session;

fn offered(session: &mut Session, at: Value) -> String {
    let items = session.ask("completion", at);
    Vec::from_iter(items.as_array().into_iter().flatten().map(|it| it["label"].as_str().unwrap()))
        .join(", ")
}

#[track_caller]
fn in_prompt(file: &str, cases: &[(&str, &str)]) {
    let mut session = Session::new(desk());
    for (typed, expected) in cases {
        let at = session.typing(file, typed);
        assert_eq!(offered(&mut session, at), *expected, "{typed}");
    }
}

/// Each case is typed in the place of the first of its three texts.
#[track_caller]
fn in_flow(cases: &[(&str, &str, &str)]) {
    let mut session = Session::new(desk());
    for (old, typed, expected) in cases {
        session.write(FLOW, &session.sandbox.read(FLOW));
        session.diagnostics();
        let at = session.replacing(FLOW, old, typed);
        assert_eq!(offered(&mut session, at), *expected, "{typed}");
    }
}

const GLOBALS: &str = "message, max_rounds, flags.strict";

#[test]
fn a_placeholder_is_offered_only_where_it_is_sure() {
    in_prompt(
        REPLY,
        &[
            ("{{‸", &format!("{GLOBALS}, ticket, route, rounds.draft")),
            ("{{#if hint}}{{ ‸}}", &format!("{GLOBALS}, ticket, route, hint, rounds.draft, else")),
            (
                "{{#if ‸",
                "message, token, max_rounds, flags.strict, ticket, route, hint, prev.verdict, rounds.draft",
            ),
            ("{{ticket.sh‸}} and {{more", "shortTitle, tags"),
            ("{{#if ticket.‸", "shortTitle, tags, order"),
            ("{{#if ticket.order}}\n{{ticket.order.‸", "id"),
            ("{{#unless ticket.order}}{{ticket.order.‸", ""),
            ("{{#if prev.‸", "verdict"),
            ("{{flags.‸", "strict"),
        ],
    );
}

#[test]
fn a_test_of_an_enum_narrows_its_variants_and_fields() {
    in_prompt(
        REPLY,
        &[
            ("{{route.‸", ""),
            ("{{#if route == ‸", "Answer, Escalate, Ignore"),
            ("{{#if route != Answer | ‸", "Escalate, Ignore"),
            ("{{#if route == Escalate}}{{route.‸", "team, files"),
            ("{{#if route == Answer}}a{{else if route == ‸", "Escalate, Ignore"),
            ("{{#if route == Escalate | Ignore}}a{{else}}{{route.‸", "text"),
            ("{{#if route == Escalate}}a{{/if}}{{route.‸", ""),
        ],
    );
}

#[test]
fn blocks_have_their_own_words_and_names() {
    in_prompt(
        REPLY,
        &[
            ("{{#‸", "if, unless, each"),
            ("{{#each ‸", "ticket, route, rounds.draft"),
            ("{{#each ticket.‸", "tags"),
            (
                "{{#each ticket.tags}}{{‸",
                &format!(
                    "this, @index, @first, @last, {GLOBALS}, ticket, route, rounds.draft, else"
                ),
            ),
            ("{{#each ticket.tags}}{{#unless @last}}{{/‸", "unless"),
            ("{{#if hint}}{{else ‸", "if"),
            ("{{> ‸", "house, tone"),
            ("{{/if}} {{#bad {{ticket.‸", "shortTitle, tags"),
            ("plain ‸", ""),
            ("\\{{‸", ""),
            ("{{! a note ‸", ""),
            ("---\nliteral: all\n---\n{{‸", ""),
        ],
    );
}

#[test]
fn every_kind_of_file_has_its_own_names() {
    in_prompt(
        TONE,
        &[("{{‸", &format!("{GLOBALS}, ticket, route, rounds.draft")), ("{{> ‸", "house")],
    );
    in_prompt(OVERRIDE, &[("{{ticket.‸", "shortTitle, tags")]);
    in_prompt("src/support/agent/partials/new.md", &[("{{‸", GLOBALS)]);
    in_prompt("src/partials/house.md", &[("{{‸", "flags.strict")]);
    in_prompt("src/support/agent/note.md", &[("{{‸", &format!("{GLOBALS}, ticket"))]);
    in_prompt("src/support/agent/receipt.md", &[("{{‸", "this, shortTitle, tags")]);
    in_prompt(
        "src/support/agent/frame/task.md",
        &[("{{task.‸", "name, label, inputs, may_skip, handoff")],
    );
    in_prompt("README.md", &[("{{‸", "")]);
}

#[test]
fn frontmatter_is_offered_what_the_flow_allows() {
    let rest = "literal, waive, type, dependsOn, seed, sink, optional, runnerSeeded";
    in_prompt(
        TRIAGE,
        &[
            (
                "---\nallowed-tools: Read\nlabel: A\n‸",
                &format!("description, model, effort, disallowedTools, {rest}"),
            ),
            ("---\ntools: Read, ‸\n---\n", "Glob, Grep, Bash, WebFetch, WebSearch"),
            ("---\noptional: ‸\n---\n", "false"),
            ("---\ndescription: {{‸\n---\n", ""),
        ],
    );
    in_prompt(
        REPLY,
        &[
            ("---\ndependsOn:\n  - triage\n  - ‸", "decide, search"),
            ("---\nreport: ‸", "true, false"),
        ],
    );
    in_prompt(TONE, &[("---\n‸\n---\n", "description, literal, waive")]);
    in_prompt(OVERRIDE, &[("---\ntools: [‸", "Read, Grep")]);
}

#[test]
fn a_guarded_prompt_is_offered_no_untrusted_input_and_no_web() {
    let mut session = Session::new(desk());
    let flow = "preflow::flow! { program review { guarded } inputs { #[untrusted] draft: String, depth: u32 } task judge; }";
    session.write("src/review/mod.rs", flow);
    for (typed, expected) in [("{{‸", "depth"), ("---\ntools: ‸", "Read, Glob, Grep, Bash")] {
        let at = session.typing("src/review/agent/judge.md", typed);
        assert_eq!(offered(&mut session, at), expected);
    }
    let at = session.typing("src/review/mod.rs", &flow.replace("judge;", "judge { ‸ }"));
    assert!(offered(&mut session, at).ends_with("untrusted, acts"));
}

#[test]
fn reads_and_tasks_make_no_cycle() {
    let inputs = "message, max_rounds";
    in_flow(&[
        ("decide(ticket)", "decide(‸)", &format!("ticket, hint?, {inputs}")),
        ("decide(ticket)", "decide(‸, ticket)", &format!("hint?, {inputs}")),
        (
            "sign(draft, ticket)",
            "sign(draft, ticket, prev ‸",
            &format!(
                "prev draft, rounds draft, prev verdict, rounds verdict, route, hint?, {inputs}"
            ),
        ),
        (
            "attach(file, ticket)",
            "attach(‸",
            &format!(
                "file, ticket, route, hint?, draft, rounds draft, verdict, rounds verdict, score, {inputs}"
            ),
        ),
        (
            "after: [decide]",
            "after: [decide, ‸]",
            "triage, search, reply, sign, attach, grade, editors",
        ),
        ("after: [decide]", "after: [editors - ‸", "attach"),
        ("after: [decide]", "handoffs: [‸", "triage, decide"),
        ("tools: [find_order]", "tools: [‸]", "find_order"),
        ("tools: [refund]", "tools: [‸]", "find_order, refund"),
        ("returns: route", "returns: ‸", "ticket, route, draft, verdict, score"),
    ]);
}

#[test]
fn options_suit_the_task() {
    in_flow(&[
        ("{ ask:", "{ ‸, ask:", "after, when, check, optional, always"),
        (
            "run: close, after: [log]",
            "run: close, after: [log], ‸",
            "when, dir, confirm, retries, timeout, edits, exclusive, optional, seeded, sink, always",
        ),
        ("{ run: refund, edits }", "{ run: refund, ‸ }", "timeout, edits"),
        ("{ returns: route }", "{ ‸ }", "state, detect, returns, isolated, guarded"),
        ("        task attach", "        ‸task attach", "task, for, repeat"),
        ("prompt: note, after", "prompt: ‸, after", "decide, note, receipt, reply, search, triage"),
        ("    // The short", "    ‸// The short", ""),
        ("/// Reads the", "/// Reads ‸the", ""),
    ]);
}

#[test]
fn conditions_headers_calls_and_questions_are_completed() {
    let settings = "message, token, max_rounds, flags.strict";
    in_flow(&[
        ("!ticket.tags.is_empty()", "‸", &format!("ticket, {settings}, has, matches!")),
        ("!ticket.tags.is_empty()", "has(ticket.‸", "short_title, tags, order"),
        ("!ticket.tags.is_empty()", "flags.strict && ticket.tags.‸", "is_empty(), len()"),
        ("route == Escalate", "route == ‸", "Answer, Escalate, Ignore"),
        ("route == Escalate", "matches!(route, Answer | ‸)", "Answer, Escalate, Ignore"),
        ("verdict == Accept", "verdict != Verdict::‸", "Accept, Revise"),
        ("in route.files", "in route.‸", "files"),
        ("route.files when", "route.files ‸when", "when, limit, in order"),
        ("repeat max_rounds", "repeat ‸", "max_rounds"),
        ("{ draft, flags.strict }", "{ draft, ‸ }", "depth, flags.strict"),
        ("{ draft, flags.strict }", "{ draft: ‸ }", &format!("draft, {settings}")),
        ("{{ticket.shortTitle}}", "{{ticket.‸", "shortTitle, tags"),
        (
            "hint: String",
            "hint: Vec<‸",
            "Ticket, Order, Route, Verdict, String, bool, u32, u64, i64, f64, Vec, Option, BTreeMap",
        ),
    ]);
}

#[test]
fn an_item_replaces_the_word_so_far_and_has_its_docs() {
    let mut session = Session::new(desk());
    let at = session.typing(REPLY, "\u{1f44b} {{ticket.sho‸}}");
    let item = session.ask("completion", at)[0].take();
    assert_eq!(session.excerpt(REPLY, &item["textEdit"]["range"]), "sho");
    assert_eq!(item["detail"], "String");
    assert!(item["documentation"]["value"].as_str().unwrap().contains("One line on the problem."));
}
