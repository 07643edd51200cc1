//! The public API of each published library is pinned, so that a break cannot pass unseen.

use std::collections::HashSet;
use std::path::Path;

use public_api::Builder;

/// Auto traits that no caller can reasonably rely on, or that stable Rust cannot name.
const NOISE: [&str; 4] = ["Freeze for", "Unpin for", "UnwindSafe for", "StructuralPartialEq for"];

/// One line for each item, and for each trait that a type implements.
fn api_of(library: &str) -> String {
    let json = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("../doc/{library}.json"));
    let all = Builder::from_rustdoc_json(json).omit_blanket_impls(true);
    let lines = |builder: Builder| -> Vec<String> {
        builder.build().unwrap().items().map(ToString::to_string).collect()
    };
    let written: HashSet<_> =
        lines(all.clone().omit_auto_derived_impls(true)).into_iter().collect();
    let mut lines = lines(all);
    lines.retain(|line| line.starts_with("impl") || written.contains(line));
    lines.retain(|line| !NOISE.iter().any(|noise| line.contains(noise)));
    lines.join("\n")
}

#[test]
#[ignore = "reads rustdoc's JSON; see .ci/lint/api"]
fn is_unchanged() {
    for library in ["preflow", "preflow_build", "preflow_programs", "preflow_temporal"] {
        insta::assert_snapshot!(library, api_of(library));
    }
    // Of this crate, only what `preflow::agent` re-exports is promised.
    let prompt = api_of("preflow_prompt");
    let is_promised = |line: &&str| {
        let names = line.split("preflow_prompt::").nth(1).unwrap_or_default();
        ["Capability", "Choice", "Frontmatter", "Tools"].iter().any(|name| names.starts_with(name))
    };
    let promised: Vec<_> = prompt.lines().filter(is_promised).collect();
    insta::assert_snapshot!("preflow_prompt", promised.join("\n"));
}
