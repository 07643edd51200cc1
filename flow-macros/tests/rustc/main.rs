//! The macro and `embed` under the real rustc and cargo.

mod fixtures;

/// To accept new output: `TRYBUILD=overwrite cargo test -p preflow-macros`.
#[test]
fn each_error_points_at_the_user_s_own_tokens() {
    trybuild::TestCases::new().compile_fail("tests/rustc/ui/*.rs");
}

#[test]
fn each_code_of_the_macro_is_pinned() {
    let files = std::fs::read_dir("tests/rustc/ui").unwrap();
    let pinned: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let sections = include_str!("../../../docs/errors.md").split("\n### ").skip(1);
    let codes = sections.map(|section| &section[..4]).filter(|code| code.starts_with('F'));
    // F030 comes from `embed`.
    for code in codes.filter(|&code| code != "F030") {
        assert!(pinned.contains(&format!("[{code}]")), "{code}");
    }
}
