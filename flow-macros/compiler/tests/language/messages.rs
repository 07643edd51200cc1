//! The mistakes that people make, one to a line of `mistakes.txt`, and what each is told.

use crate::diagnostics;

const PRELUDE: &str = "program p;
    inputs { range: String, audience: Audience = Users, note: Option<String>, token: Secret, count: u32 }
    traits { has_tests: bool }
    flags { translate: bool = false }
    enum Audience { Users, Developers }
    struct Changes { fixes: Vec<String>, breaking: bool, repo: Option<String> }
    task collect -> changes: Changes;";

/// A line that starts with `!` is a whole flow. The others follow the prelude.
fn whole(line: &str) -> String {
    line.strip_prefix('!').map_or_else(|| format!("{PRELUDE} {line}"), str::to_owned)
}

#[test]
fn each_mistake_gives_one_message_that_leads_to_the_fix() {
    let mut told = String::new();
    let mut cascades = Vec::new();
    for line in include_str!("mistakes.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
    {
        let diagnostics = diagnostics(&whole(line));
        told += &format!("{line}\n    {}\n\n", diagnostics.join("\n").replace('\n', "\n    "));
        cascades.extend((diagnostics.len() != 1).then_some(line));
    }
    insta::assert_snapshot!("mistakes", told);
    assert_eq!(cascades, [""; 0]);
}

#[test]
fn independent_mistakes_of_every_stage_appear_in_one_build() {
    let flow = whole(
        "task a { retries: many }
         task b(chnges);
         task c { when: flags.transalte }
         task d -> guide: String { optional }
         task e(guide);
         task f { when: traits.has_tests && !traits.has_tests }",
    );
    let codes: Vec<_> = diagnostics(&flow).iter().map(|error| error[1..5].to_owned()).collect();
    assert_eq!(codes, ["F001", "F005", "F006", "F021", "F023"]);
}

#[test]
fn what_only_looks_like_a_mistake_builds() {
    for line in [
        "task a {};;",
        "task r#type -> r#match: bool; task move(r#match) { when: r#match }",
        "task a(note) { when: has(note) }",
        "task a(changes,) { after: [collect,], dir: changes.repo, when: has(changes.repo), }",
        "task a { when: matches!(audience, | Audience::Users | Developers,) }",
        "task a { when: 3 < count } task b { when: !(count > 3) } task c { when: count >= 1_000u32 }",
        "task a -> k: bool { when: count > 3 } task b -> k: bool { when: count < 4 } task c(k);",
        "task a(changes) -> k: bool { when: changes.fixes.len() > 0 } task b(changes) -> k: bool { when: changes.fixes.is_empty() } task c(k);",
        "task s -> x: f32; task a(x) -> k: bool { when: x <= 0.1 } task b(x) -> k: bool { when: x >= 0.10000001 } task c(k);",
        "enum S { A { n: u8 }, B {} } task a -> s: S; task b(s) { when: matches!(s, S::A { .. } | B) }",
        "repeat 3 until has(fix) { task a -> fix: bool { optional } } task b(fix);",
        // The newer words of the language are still names.
        "task ask -> limit: Vec<bool>; for order in limit limit 2 { task backoff(order) -> ask: bool; } task rounds(ask) { after: [ask] }",
        "struct R { ok: bool } task a -> rounds: R; repeat 2 until rounds.ok or continue { task b(rounds, rounds ok) -> ok: bool { when: rounds.ok } }",
        "task a -> rounds: bool; repeat 2 until rounds or continue when rounds { task b(rounds); }",
        "task a -> rounds: Vec<bool>; for one in rounds in order { task b(one); } for one in rounds when flags.translate { task c(one); }",
        "pub struct Open { pub a: bool }",
        "task a -> k: bool { optional } task b(k?) -> k: bool { when: !has(k), optional } task c(k?) -> k: bool { when: !has(k) } task d(k);",
        "task a -> k: bool { optional } repeat 2 until ok when !has(k) { task b -> k: bool; task c -> ok: bool; } task d(k);",
        "for fix in changes.fixes { task a(fix) -> k: bool { optional } } for one in k { task b(one) { when: has(one) && one } }",
        "repeat 2 until v { repeat 2 until w { task a(prev v, prev w) -> w: bool { when: !has(prev w) || has(prev.w) } } task b -> v: bool; }",
    ] {
        assert_eq!(diagnostics(&whole(line)), [""; 0], "{line}");
    }
}
