//! The public API of each published library is pinned, so that a break cannot pass unseen.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use public_api::Builder;
use serde_json::Value;
use tempfile::NamedTempFile;

/// Auto traits that no caller can reasonably rely on, or that stable Rust cannot name.
const NOISE: [&str; 4] = ["Freeze for", "Unpin for", "UnwindSafe for", "StructuralPartialEq for"];

/// rustdoc's JSON without what is hidden. rustdoc itself would also drop what is re-exported from a hidden module.
fn documented(library: &str) -> NamedTempFile {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("../doc/{library}.json"));
    let mut json: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
    let is_hidden = |item: &Value| item["attrs"].to_string().contains("#[doc(hidden)]");
    json["index"].as_object_mut().unwrap().retain(|_, item| !is_hidden(item));
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, json.to_string()).unwrap();
    file
}

/// One line for each item, and for each trait that a type implements.
fn api_of(library: &str) -> String {
    let json = documented(library);
    let all = Builder::from_rustdoc_json(json.path()).omit_blanket_impls(true);
    let lines = |builder: Builder| -> Vec<String> {
        builder.build().unwrap().items().map(ToString::to_string).collect()
    };
    let written: HashSet<_> =
        lines(all.clone().omit_auto_derived_impls(true)).into_iter().collect();
    let mut lines = lines(all);
    lines.retain(|line| line.starts_with("impl") || written.contains(line));
    lines.retain(|line| !NOISE.iter().any(|noise| line.contains(noise)));
    // The methods of a trait are listed under the trait, and again under each type.
    let mut seen = HashSet::new();
    lines.retain(|line| seen.insert(line.clone()));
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
