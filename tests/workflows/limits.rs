//! Input that is built to exhaust the stack, memory or patience.

use crate::scratch::{check, check_files, findings, refusal};

/// The causes of what was not checked, when `code` is a job beside one that has drifted.
fn beside_drift(code: &str) -> Vec<String> {
    let steps = "steps:
- { id: a, expression: 'fn(s => ({ ...s, p: { sex: 1 } }))', next: [b, c] }
- { id: b, expression: b.js }
- { id: c, expression: post($.p.gender) }";
    let analysis = check_files(&[("w.yaml", steps), ("b.js", code)]).unwrap();
    assert_eq!(findings(&analysis), ["c:4 state.p.gender"]);
    let abandoned = analysis.unchecked.into_iter().filter(|it| it.path == "state");
    analysis.broken.into_iter().map(|it| it.cause).chain(abandoned.map(|it| it.reason)).collect()
}

#[test]
fn an_alias_bomb_is_refused() {
    let mut yaml = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
    for level in 1..40 {
        yaml += &format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9));
    }
    assert!(refusal(&yaml).contains("the aliases would make this file over 10 times its size"));
    assert!(refusal("jobs: &a { x: *a }").contains("this alias is inside its own anchor"));
}

#[test]
fn deep_yaml_is_refused() {
    for opener in ["[", "- ", "{a: "] {
        let error = refusal(&opener.repeat(100_000));
        assert!(error.starts_with("workflow.yaml:1:"), "{error}");
    }
    let merges = (1..200).map(|level| format!("a{level}: &a{level} {{ <<: *a{} }}\n", level - 1));
    let error = refusal(&format!("a0: &a0 {{}}\n{}", merges.collect::<String>()));
    assert!(error.contains("nested over 128 levels deep"), "{error}");
}

#[test]
fn deep_code_is_refused_however_it_nests() {
    let bracketed = [("(", ")"), ("[", "]"), ("f({a:", "})"), ("`${", "}`"), ("(a=", ")")];
    let bare =
        ["!", "- ", "a=>", "a=", "a?b:", "a**", "new ", "typeof ", "if(a)", "l:", "a.", "a||"];
    for (open, close) in bracketed.into_iter().chain(bare.map(|open| (open, ""))) {
        let causes = beside_drift(&format!("{}a{}", open.repeat(5_000), close.repeat(5_000)));
        assert!(causes[0].contains("levels deep"), "{open}: {causes:?}");
    }
}

#[test]
fn nesting_that_the_quick_scan_cannot_see_is_refused_too() {
    for (open, close) in [("[", "]"), ("x({a:", "})"), ("(", ")")] {
        let code = format!(
            "if (a) /`/.test(b); {}-a{}",
            format!("{open}-").repeat(20_000),
            close.repeat(20_000)
        );
        let causes = beside_drift(&code);
        assert!(causes[0].contains("levels deep"), "{open}: {causes:?}");
    }
    assert!(beside_drift(&"!".repeat(1 << 20))[0].contains("brackets and operators"));
}

#[test]
fn code_that_the_parser_would_read_again_at_every_level_is_refused() {
    let array = format!("[{}]", "1,".repeat(100_000));
    let kinds = [
        ("(a=", ")"),
        ("( a ,", ")"),
        ("([", "])"),
        ("({a:", "})"),
        ("async(a=", ")"),
        ("(a=", ""),
    ];
    for (open, close) in kinds {
        for before in ["", "if (a) /`/.test(b); "].into_iter().take(1 + close.len()) {
            let causes =
                beside_drift(&format!("{before}{}{array}{}", open.repeat(120), close.repeat(120)));
            assert!(causes[0].contains("begin like an arrow function"), "{open}: {causes:?}");
        }
    }
    assert_eq!(
        beside_drift(&format!("post({}{array}{});", "f({a:".repeat(120), "})".repeat(120))),
        [""; 0]
    );
}

#[test]
fn long_flat_code_is_not_deep() {
    let sum = format!("post('a'{});", " + 'b'".repeat(5000));
    let ladder =
        format!("fn(s => {{ {} return s; return s; }});", "if (s.data.a) f(); else ".repeat(5000));
    let brackets = format!("post('{0}', /{1}/, `{0}`); // {0}", "(".repeat(500), r"\(".repeat(500));
    for code in [sum, ladder, brackets] {
        assert_eq!(beside_drift(&code), [""; 0]);
    }
}

#[test]
fn code_that_would_take_for_ever_to_follow_is_left_unchecked() {
    let mut code = "const f0 = s => s.p.gender;\n".to_owned();
    for level in 1..60 {
        code += &format!("const f{level} = s => [f{0}(s), f{0}(s)];\n", level - 1);
    }
    assert_eq!(beside_drift(&(code + "post(f59);")), ["the job's code is too intricate to follow"]);
}

#[test]
fn code_that_refers_to_itself_ends() {
    for code in [
        "const f = s => f; fn(f); post(f);",
        "const a = { b: [] }; a.b.push(a); post(a); fn(s => ({ ...s, a }));",
        "const f = g => g(g); fn(s => f(f)); fn(s => { s.me = s; return s; });",
        "let op = fn(s => op(s)); each($.data, op);",
        "while (true) {}",
    ] {
        assert!(beside_drift(code).iter().all(|cause| cause.contains("too intricate")), "{code}");
    }
}

#[test]
fn drift_is_found_at_the_end_of_a_long_chain() {
    let mut steps = "steps:\n".to_owned();
    for job in 0..500 {
        let code = format!("fn(s => ({{ ...s, rows{job}: [s.rows{}] }}))", job.max(1) - 1);
        steps += &format!("- {{ id: j{job}, expression: '{code}', next: j{} }}\n", job + 1);
    }
    steps += "- { id: j500, expression: post($.rows_499) }";
    assert_eq!(findings(&check(&steps)), ["j500:502 state.rows_499"]);
}
