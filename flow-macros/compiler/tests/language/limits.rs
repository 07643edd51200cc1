//! Each stated limit: a flow that is just within it builds, and one just past it is refused.

use crate::diagnostics;

fn assert_limit(limit: usize, flow: impl Fn(usize) -> String, refusal: &str) {
    assert_eq!(diagnostics(&flow(limit)), [""; 0]);
    for past in [limit + 1, limit * 4] {
        let errors = diagnostics(&flow(past));
        assert!(
            errors.len() == 1 && errors[0].starts_with(&format!("[F027] {refusal}")),
            "{errors:?}"
        );
    }
}

#[test]
fn tasks() {
    let chain = |count| {
        let links = (1..count).map(|task| format!("task t{task}(k{}) -> k{task}: bool;", task - 1));
        format!("program p; task t0 -> k0: bool; {}", links.collect::<String>())
    };
    assert_limit(5_000, chain, "this flow has more than 5000 tasks");
}

#[test]
fn nesting_in_a_condition() {
    let flow = |when: String| format!("program p; inputs {{ a: bool }} task t {{ when: {when} }}");
    let refusal = "this condition is nested more than 64 levels deep";
    assert_limit(64, |depth| flow(format!("{}a", "!".repeat(depth))), refusal);
    assert_limit(64, |depth| flow(format!("{}a{}", "(".repeat(depth), ")".repeat(depth))), refusal);
}

#[test]
fn nesting_in_a_type() {
    let flow = |depth| {
        format!("program p; task t -> k: {}bool{};", "Vec<".repeat(depth), ">".repeat(depth))
    };
    assert_limit(64, flow, "this type is nested more than 64 levels deep");
}

#[test]
fn nesting_of_blocks() {
    let flow = |depth| {
        format!(
            "program p; inputs {{ a: bool }} {} task t; {}",
            "repeat 2 until a {".repeat(depth),
            "}".repeat(depth)
        )
    };
    assert_limit(64, flow, "this block is nested more than 64 levels deep");
}

#[test]
fn edges() {
    let tasks = (0..1_001)
        .map(|task| format!("task e{task} {{ edits }} task r{task} {{ after: [editors] }}"));
    let errors = diagnostics(&format!("program p; {}", tasks.collect::<String>()));
    assert!(
        errors.len() == 1 && errors[0].starts_with("[F027] this flow has more than 1000000 pairs"),
        "{errors:?}"
    );
}

#[test]
fn a_long_cycle_and_a_long_chain_of_causes_are_told_briefly() {
    let ring =
        (0..2_000).map(|task| format!("task t{task} {{ after: [t{}] }}", (task + 1) % 2_000));
    let links = (1..500)
        .map(|task| format!("task t{task}(k{0}) -> k{task}: bool {{ when: has(k{0}) }}", task - 1));
    let chain = format!(
        "task t0 -> k0: bool {{ optional }} {} task last(k499);",
        links.collect::<String>()
    );
    for (flow, cause) in [(ring.collect(), "1988 more"), (chain, "`t0` is optional")] {
        let errors = diagnostics(&format!("program p; {flow}"));
        assert!(
            errors.len() == 1 && errors[0].lines().count() < 16 && errors[0].contains(cause),
            "{errors:?}"
        );
    }
}
