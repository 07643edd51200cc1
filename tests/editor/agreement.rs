//! There is one checker: on the manual's examples, the build, `check`, the server and overrides report the same faults.

use std::fs;
use std::path::Path;

use preflow_build::__private::{compile, embed_into, expand_with};
use preflow_test_support::manual::{flows, page};
use preflow_test_support::{Sandbox, slashed};
use serde_json::Value;

use crate::project::{BUILD, MANIFEST, empty};
use crate::session::Session;

/// The flow that the prompts in docs/errors.md belong to.
pub(crate) const NOTES: &str = "preflow::flow! {
    program release_notes;
    inputs { range: String, audience: Audience, token: Option<Secret> }
    traits { has_changelog: bool }
    flags { translate: bool = false }
    enum Audience { Users, Developers, Press }
    struct Changes { fixes: Vec<String> }
    struct Notes { title: String, body: String }
    task collect -> changes: Changes { run: read_git_log }
    task migrate -> guide: Notes { run: migrate, optional }
    task outline(changes) -> notes: Notes { edits }
    task draft(notes, changes, guide?) -> text: String;
}
";

/// A path, and the bytes there.
type File = (String, Vec<u8>);

/// The code of each prompt error in docs/errors.md, and its files before they are mended.
pub(crate) fn prompt_examples() -> Vec<(String, Vec<File>)> {
    let file = |hunk: &str| {
        let (path, lines) = hunk.split_once(" @@\n").unwrap();
        let text = String::from_iter(
            lines.lines().filter_map(|it| Some(format!("{}\n", it.strip_prefix([' ', '-'])?))),
        );
        let text = text
            .replace("<U+202E>", "\u{202e}")
            .replace("<a mebibyte of text>", &"a".repeat(1 << 20));
        (
            path.replace("agent/", "src/agent/"),
            Vec::from_iter(text.split("<the Latin-1 byte E9>").map(str::as_bytes)).join(&0xe9),
        )
    };
    let example = |section: &str| {
        let diff = section.split_once("```diff")?.1.split_once("```")?.0;
        Some((format!("P{}", &section[..3]), diff.split("\n@@ ").skip(1).map(file).collect()))
    };
    page("errors.md").split("\n### P").skip(1).filter_map(example).collect()
}

/// Writes one such example as a crate in the folder named for its code.
pub(crate) fn write_example(sandbox: &Sandbox, code: &str, files: &[File]) {
    let guarded = NOTES
        .replace("release_notes;", "release_notes { guarded }")
        .replace("range: String", "range: String, #[untrusted] issue: String");
    let flow = if ["P013", "P044"].contains(&code) { &guarded } else { NOTES };
    // Each crate has a program of its own, so that it has overrides of its own.
    let flow = flow.replace("release_notes", &code.to_lowercase());
    let usual = [
        ("Cargo.toml", MANIFEST),
        ("build.rs", BUILD),
        ("preflow.toml", ""),
        ("src/lib.rs", &flow),
        ("src/agent/outline.md", "Outline.\n"),
        ("src/agent/draft.md", "Draft.\n"),
    ];
    usual.iter().for_each(|(path, text)| drop(sandbox.write(format!("{code}/{path}"), text)));
    for (path, bytes) in files {
        let path = sandbox.write(
            format!("{code}/{}", path.replace("release-notes", &code.to_lowercase())),
            bytes,
        );
        if bytes.is_empty() {
            fs::remove_file(path).unwrap();
        }
    }
}

/// What `check` reports, once the server has been seen to report the same at the same places.
fn agreed(sandbox: Sandbox) -> (Sandbox, Vec<Value>) {
    let mut checked = sandbox.line("check --json").exits(1).json().as_array().unwrap().clone();
    checked.iter_mut().for_each(|it| it["file"] = slashed(it["file"].as_str().unwrap()).into());
    let mut session = Session::showing_flow_errors(sandbox);
    let mut served = Vec::from_iter(session.diagnostics().iter().map(|(file, it)| {
        let (start, severity) = (&it["range"]["start"], ["error", "warning"][usize::from(it["severity"] == 2)]);
        let [line, column] = ["line", "character"].map(|name| start[name].as_u64().unwrap() + 1);
        serde_json::json!({ "code": it["code"], "severity": severity, "file": file, "line": line, "column": column, "message": it["message"] })
    }));
    served.sort_by_key(|it| checked.iter().position(|other| other == it));
    assert_eq!(served, checked);
    (session.sandbox, checked)
}

/// The faults in one folder, each as `[CODE] message`, in sorted order.
fn of_folder(entries: &[Value], folder: &str) -> Vec<String> {
    let own =
        entries.iter().filter(|it| Path::new(it["file"].as_str().unwrap()).starts_with(folder));
    let mut texts = Vec::from_iter(own.map(|it| {
        format!("[{}] {}", it["code"].as_str().unwrap(), it["message"].as_str().unwrap())
    }));
    texts.sort();
    texts
}

/// The first line of each fault with a P code in some output, in sorted order.
fn headlines(output: &str) -> Vec<String> {
    let output = output.replace("\\n", "\n").replace("\\\"", "\"");
    let mut lines = Vec::from_iter(
        output.lines().filter_map(|line| Some(line[line.find("[P0")?..].to_owned())),
    );
    lines.sort();
    lines.dedup();
    lines
}

#[test]
fn the_macro_check_and_the_server_agree_on_every_flow_in_the_manual() {
    let pages = ["errors.md", "language.md", "trust.md"].map(page).concat();
    let flows = Vec::from_iter(flows(&pages).into_iter().map(|flow| flow.body));
    assert!(flows.len() > 80 && flows.iter().filter(|flow| flow.contains("call:")).count() > 10);
    let sandbox = empty();
    for (number, flow) in flows.iter().enumerate() {
        for (path, text) in [
            ("Cargo.toml", MANIFEST),
            ("build.rs", BUILD),
            ("src/lib.rs", &format!("preflow::flow! {{\n{flow}\n}}\n")),
        ] {
            sandbox.write(format!("{number}/{path}"), text);
        }
    }
    let (sandbox, entries) = agreed(sandbox);
    for (number, flow) in flows.iter().enumerate() {
        let mut built = Vec::from_iter(
            compile(flow.parse().unwrap()).diagnostics.iter().map(ToString::to_string),
        );
        built.sort();
        let (prompts, own): (Vec<_>, Vec<_>) = of_folder(&entries, &number.to_string())
            .into_iter()
            .partition(|it| it.starts_with("[P"));
        assert_eq!(own, built, "{flow}");
        assert_eq!(
            headlines(&prompts.join("\n")),
            headlines(&embedded(&sandbox, &number.to_string())),
            "{flow}"
        );
    }
}

/// All that the build script of the crate in `folder` prints and writes.
fn embedded(sandbox: &Sandbox, folder: &str) -> String {
    let lines = embed_into(&sandbox.path(folder), Path::new("src"), &sandbox.home().join(folder));
    let files = lines.iter().filter_map(|line| {
        fs::read_to_string(line.rsplit_once('=')?.1).ok().filter(|_| line.contains("rustc-env"))
    });
    Vec::from_iter(files.chain(lines.iter().cloned())).join("\n")
}

#[test]
fn the_build_check_and_the_server_agree_on_every_prompt_in_the_manual() {
    let (sandbox, examples) = (empty(), prompt_examples());
    examples.iter().for_each(|(code, files)| write_example(&sandbox, code, files));
    let (sandbox, entries) = agreed(sandbox);
    assert!(examples.len() > 30);
    for (code, _) in &examples {
        let all = of_folder(&entries, code);
        assert!(
            !all.is_empty() && all.iter().all(|it| it[1..].starts_with(code)),
            "{code}: {all:?}"
        );
        let built_in = of_folder(&entries, &format!("{code}/src"));
        assert_eq!(headlines(&built_in.join("\n")), headlines(&embedded(&sandbox, code)), "{code}");
    }
}

/// A run can judge only the overrides of a program that is in the binary.
#[test]
fn a_run_check_and_the_server_agree_on_those_prompts_as_overrides() {
    let (sandbox, mut expected) = (empty(), Vec::new());
    let examples = prompt_examples()
        .into_iter()
        .filter(|(_, files)| files.iter().any(|(_, bytes)| !bytes.is_empty()));
    for (code, files) in examples {
        sandbox.write("preflow.toml", "");
        _ = fs::remove_dir_all(sandbox.path("prompts"));
        for (path, bytes) in files.iter().filter(|(_, bytes)| !bytes.is_empty()) {
            let name = path.replace("src/agent/", "").replace("prompts/release-notes/", "");
            let name = name.replace("draft", "write-overview").replace("outline", "write-overview");
            sandbox.write(format!("prompts/project-brief/{name}"), bytes);
        }
        let run = sandbox.line("prompts check project-brief --config preflow.toml");
        let check = sandbox.line("check");
        expected = headlines(&(run.stdout + &run.stderr));
        assert_eq!(
            (headlines(&check.stderr), check.code == 0),
            (expected.clone(), run.code == 0),
            "{code}"
        );
    }
    assert_eq!(headlines(&of_folder(&agreed(sandbox).1, "prompts").join("\n")), expected);
}

#[test]
fn check_words_a_missing_build_script_as_the_macro_does() {
    let flow = "program greet; task hello;";
    let sandbox = empty().with_files(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", &format!("preflow::flow! {{ {flow} }}")),
    ]);
    let said = of_folder(&agreed(sandbox).1, "src").concat();
    let expanded = expand_with(format!("preflow; {flow}").parse().unwrap(), |_| false).to_string();
    assert!(said.starts_with("[F031]") && expanded.contains(&format!("{said:?}")), "{said}");
}
