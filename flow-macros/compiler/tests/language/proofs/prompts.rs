//! What a prompt may rely on, held against brute force.

use std::collections::BTreeSet;

use preflow_prompt::{Template, Type};

use super::CASES;
use crate::compile;
use crate::random::oracle::{self, Seen};

/// Templates about a read of a `V`, each with whether it prints only what is there.
fn templates(name: &str, seen: &Seen) -> Vec<(String, bool)> {
    let print = |path: &str| format!("{{{{{name}{path}}}}}");
    let mut all =
        vec![(print(""), !seen.is_absent), (print(".extra"), !seen.is_absent && !seen.lacks_extra)];
    for (field, holders) in [(".step.items", &[0][..]), (".step.depth", &[0, 1])] {
        let is_held = |steps: BTreeSet<usize>| steps.iter().all(|step| holders.contains(step));
        let print = print(field);
        all.push((print.clone(), !seen.is_absent && is_held(seen.steps.clone())));
        for (variants, tested) in [("A", [0, 0]), ("C", [2, 2]), ("B | C", [1, 2])] {
            let (tested, test) = (BTreeSet::from(tested), format!("{name}.step == {variants}"));
            all.push((
                format!("{{{{#if {test}}}}}{print}{{{{/if}}}}"),
                is_held(&seen.steps & &tested),
            ));
            all.push((
                format!("{{{{#if {test}}}}}{{{{else}}}}{print}{{{{/if}}}}"),
                !seen.is_absent && is_held(&seen.steps - &tested),
            ));
        }
    }
    all
}

#[test]
fn a_prompt_is_refused_exactly_when_brute_force_finds_it_a_value_short() {
    let (mut by_presence, mut by_variant) = (0, 0);
    for case in CASES.iter().filter(|case| case.errors.is_empty()) {
        let interface = preflow_build::__private::interface(&compile(&case.flow.to_string()).flow);
        for ((id, name), seen) in oracle::seen(&case.worlds) {
            let position =
                interface.tasks.iter().position(|it| it.name == format!("t{id}")).unwrap();
            let read = interface.tasks[position].reads.iter().find(|it| it.name == name).unwrap();
            let is_list = matches!(interface.types[read.ty.0 as usize], Type::List(_));
            by_presence += usize::from(read.optional && !seen.is_absent);
            by_variant += usize::from(!is_list && (1..3).contains(&seen.steps.len()));
            // The checker does not look for a block that is never taken.
            let has_no_parts = is_list || seen.steps.is_empty();
            for (text, is_sound) in
                templates(&name, &seen).into_iter().take(if has_no_parts { 1 } else { usize::MAX })
            {
                let checked = Template::inline(&interface, position, &text);
                assert_eq!(
                    checked.is_ok(),
                    is_sound,
                    "{text} of t{id}, which sees {seen:?}, in\n{}",
                    case.flow
                );
            }
        }
    }
    assert!(
        by_presence > 200 && by_variant > 40,
        "only {by_presence} and {by_variant} were narrowed"
    );
}
