//! The build checks prompts against the same `Interface` that the runtime checks overrides against.

use preflow_prompt::Type;

use crate::{compile, emitted, random, runtime};

#[test]
fn the_runtime_derives_the_compilers_interface_from_the_table() {
    let mut accepted = 0;
    for seed in 0..600 {
        let text = random::flow_with_extras(seed, 3 + seed as usize % 6).to_string();
        let compiled = compile(&text);
        if !compiled.is_accepted() {
            continue;
        }
        accepted += 1;
        let mut derived = runtime::interface(emitted::table(&text));
        // A view is a function, so only the runtime has them.
        for ty in &mut derived.types {
            if let Type::Struct { name, view, .. } | Type::Enum { name, view, .. } = ty {
                let is_extern = matches!(name.as_str(), "Plan" | "Ticket" | "Deal");
                assert_eq!(view.take().is_some(), is_extern, "{name} in flow {seed}:\n{text}");
            }
        }
        let built = preflow_build::__private::interface(&compiled.flow);
        assert_eq!(format!("{built:?}"), format!("{derived:?}"), "flow {seed}:\n{text}");
    }
    assert!(accepted > 120, "{accepted} flows were accepted");
}

/// Otherwise a mistake in one would only make the flows that have it drop out of the tests.
#[test]
fn the_extras_make_no_flow_fail_to_build() {
    for seed in 0..200 {
        let [plain, with_extras] = [random::flow, random::flow_with_extras]
            .map(|flow| flow(seed, 3 + seed as usize % 6).to_string());
        assert!(
            !compile(&plain).is_accepted() || compile(&with_extras).is_accepted(),
            "{with_extras}\n{:#?}",
            crate::diagnostics(&with_extras)
        );
    }
}
