//! The public API of each published library is pinned, so that a break cannot pass unseen.
//!
//! Items are listed by their public paths, wherever in the workspace they are defined. The tests need
//! rustdoc's unstable JSON, so `.ci/lint/api` runs them.
#![cfg(unix)]

mod cases;
mod listing;
mod merge;
mod public;

use std::path::Path;

use preflow_structure::published_libraries;

use crate::listing::Api;
use crate::public::NO_PUBLIC_PATH;

/// The crates that users name. Of the others, only what these re-export is promised.
const PUBLIC: [&str; 4] = ["preflow", "preflow_build", "preflow_programs", "preflow_temporal"];

#[test]
#[ignore = "reads rustdoc's JSON; see .ci/lint/api"]
fn is_unchanged() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../lint/doc");
    let libraries = published_libraries();
    let files = libraries.iter().map(|library| folder.join(format!("{}.json", library.name)));
    let api = Api::read(files, &PUBLIC);
    for library in PUBLIC {
        let lines = api.lines(library);
        let unnameable = Vec::from_iter(lines.iter().filter(|line| line.contains(NO_PUBLIC_PATH)));
        assert!(unnameable.is_empty(), "hide the item, or export what it names: {unnameable:#?}");
        insta::assert_snapshot!(library, lines.join("\n"));
    }
}
