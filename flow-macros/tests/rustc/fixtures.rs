//! A user's crate, outside the workspace: `fixture/`, copied, changed and built by cargo.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use preflow_test_support::manual::{Flow, error_section, flows, page};

const DRAFT: &str = "src/release_notes/agent/draft.md";

struct Fixture(PathBuf);

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

impl Fixture {
    /// A copy called `name`, which knows the runtime as `runtime`.
    fn new(name: &str, runtime: &str) -> Self {
        let this = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join(name));
        _ = fs::remove_dir_all(&this.0);
        this.copy(Path::new(""), runtime);
        let root = workspace().display();
        let manifest = format!(
            r#"
            [package]
            name = "{name}"
            edition = "2024"

            [dependencies]
            {runtime} = {{ package = "preflow", path = "{root}/runtime", default-features = false, features = ["cmd"] }}
            tokio = {{ version = "1", features = ["macros"] }}

            [build-dependencies]
            preflow-build = {{ path = "{root}/flow-macros/compiler" }}

            [workspace]

            [profile.dev]
            debug = false
            "#
        );
        this.write("Cargo.toml", &manifest);
        // With the workspace's versions, profile and target folder, most of what it needs is built already.
        fs::copy(workspace().join("Cargo.lock"), this.0.join("Cargo.lock")).unwrap();
        this
    }

    fn copy(&self, folder: &Path, runtime: &str) {
        fs::create_dir_all(self.0.join(folder)).unwrap();
        for entry in
            fs::read_dir(Path::new("tests/rustc/fixture").join(folder)).unwrap().map(Result::unwrap)
        {
            let path = folder.join(entry.file_name());
            if entry.path().is_dir() {
                self.copy(&path, runtime);
            } else {
                self.write(
                    path,
                    &fs::read_to_string(entry.path())
                        .unwrap()
                        .replace("preflow::", &format!("{runtime}::")),
                );
            }
        }
    }

    fn write(&self, path: impl AsRef<Path>, text: &str) {
        fs::write(self.0.join(path), text).unwrap();
    }

    /// Builds and runs it. The result is what it printed, or else what cargo did.
    fn run(&self) -> Result<String, String> {
        let output = self.cargo("run").arg("--").arg(self.0.join("agent.sh")).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        if output.status.success() { Ok(stdout) } else { Err(stderr) }
    }

    fn cargo(&self, command: &str) -> Command {
        let target =
            std::env::var_os("CARGO_TARGET_DIR").map_or(workspace().join("target"), PathBuf::from);
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args([command, "--offline", "--color=never", "--manifest-path"])
            .arg(self.0.join("Cargo.toml"));
        cargo.env("CARGO_TARGET_DIR", target);
        cargo
    }

    #[track_caller]
    fn assert_refused(&self, errors: usize, parts: &[&str]) {
        let said = self.run().unwrap_err();
        assert_eq!(
            said.lines().filter(|line| line.starts_with("error: [")).count(),
            errors,
            "{said}"
        );
        assert!(said.contains(&format!("due to {errors} previous error")), "{said}");
        assert!(parts.iter().all(|part| said.contains(part)), "{said}");
    }
}

#[test]
fn the_fixture_is_the_manual_s_first_example() {
    let manual = page("language.md");
    let example = manual.split("```").nth(1).unwrap().strip_prefix("rust\n").unwrap();
    assert!(include_str!("fixture/src/release_notes/mod.rs").contains(example));
}

const FIRST_LINE: &str = "Write notes on v1..v2, for users.\n";

/// A copy that has been built and run once.
fn built(name: &str) -> Fixture {
    let fixture = Fixture::new(name, "preflow");
    assert_eq!(fixture.run().unwrap(), FIRST_LINE);
    fixture
}

#[test]
fn a_crate_may_rename_the_dependency() {
    assert_eq!(Fixture::new("fixture-alias", "agents").run().unwrap(), FIRST_LINE);
}

#[test]
fn an_unchanged_tree_rebuilds_nothing() {
    let again = built("fixture-unchanged").cargo("build").arg("--verbose").output().unwrap();
    let said = String::from_utf8(again.stderr).unwrap();
    assert!(said.contains("Fresh fixture-unchanged") && !said.contains("Running"), "{said}");
}

#[test]
fn an_edited_prompt_is_noticed() {
    let fixture = built("fixture-edited");
    fixture.write(DRAFT, "Edited for {{audience}}.");
    assert_eq!(fixture.run().unwrap(), "Edited for users.\n");
}

#[test]
fn an_added_prompt_is_noticed() {
    let fixture = built("fixture-added");
    fixture.write("src/release_notes/agent/extra.md", "No task has this name.");
    fixture.assert_refused(1, &["agent/extra.md"]);
}

#[test]
fn a_renamed_prompt_is_noticed() {
    let fixture = built("fixture-renamed");
    let draft = fixture.0.join(DRAFT);
    fs::rename(&draft, draft.with_file_name("darft.md")).unwrap();
    assert!(fixture.run().unwrap_err().contains("agent/darft.md"));
}

#[test]
fn a_deleted_prompt_is_noticed() {
    let fixture = built("fixture-deleted");
    fs::remove_file(fixture.0.join(DRAFT)).unwrap();
    fixture.assert_refused(1, &["draft"]);
}

#[test]
fn a_build_script_that_does_not_embed_is_one_error() {
    let fixture = Fixture::new("fixture-unembedded", "preflow");
    fixture.write("build.rs", "fn main() {}");
    fixture.assert_refused(1, &["[F031] the prompts of `release-notes` have not been embedded"]);
}

#[test]
fn one_build_shows_the_errors_of_the_flow_and_of_its_prompts() {
    let fixture = Fixture::new("fixture-broken", "preflow");
    let flow = include_str!("fixture/src/release_notes/mod.rs").replace("guide?", "guide");
    fixture.write("src/release_notes/mod.rs", &flow);
    fixture.write(DRAFT, "Write notes\non {{rnage}}.");
    fixture.assert_refused(
        2,
        &["[F021] `proofread` can run without `guide`", "[P001]", "agent/draft.md:2:4"],
    );
    let said = fixture.run().unwrap_err();
    let at_task = said.lines().skip_while(|line| !line.contains("|     task draft(")).nth(1);
    assert!(at_task.is_some_and(|line| line.ends_with("|          ^^^^^")), "{said}");
    assert!(!said.contains("/out/") && !said.contains("macro"), "{said}");
}

#[test]
fn of_two_programs_with_one_name_the_one_that_is_compiled_gets_its_own_prompts() {
    let fixture = Fixture::new("fixture-namesakes", "preflow");
    fs::create_dir_all(fixture.0.join("src/other/agent")).unwrap();
    fixture.write("src/other/mod.rs", "preflow::flow! { program release_notes; task greet; }");
    fixture.write("src/other/agent/greet.md", "{{wrong}}");
    let declare = |other: &str| {
        let modules = format!("#[cfg({other})]\nmod other;\n#[cfg(not(test))]\nmod release_notes;");
        let main = include_str!("fixture/src/main.rs").replace("mod release_notes;", &modules);
        fixture.write("src/main.rs", &main);
    };
    declare("test");
    assert_eq!(fixture.run().unwrap(), FIRST_LINE);
    declare("debug_assertions");
    assert!(fixture.run().unwrap_err().contains("[F030] two programs are called `release-notes`"));
}

/// The errors of calls are rustc's, so the compiler's own test of the manual cannot see them.
#[test]
fn each_wrong_call_in_the_manual_fails_as_it_says_and_builds_once_mended() {
    let sections =
        ["F032", "F033", "F034", "F035", "F036", "F044"].map(|code| flows(&error_section(code)));
    let [check, tidy, callee] =
        [&sections[0][0], &sections[0][1], &sections[5][0]].map(Flow::source);
    let examples = sections.iter().map(|flows| flows.last_chunk::<2>().unwrap());

    let fixture = Fixture::new("wrong-calls", "preflow");
    fs::remove_dir_all(fixture.0.join("src/release_notes")).unwrap();
    let write = |flows: Vec<String>| {
        let callers = flows.iter().enumerate().map(|(number, flow)| {
            format!(
                "pub mod m{number} {{ #[allow(unused)] use crate::{{Pool, check, tidy, summary}}; {flow} }}"
            )
        });
        let sweep = "async fn sweep(_: &Context) -> std::io::Result<()> { Ok(()) }";
        let callees = format!(
            "mod check {{ {check} }} mod tidy {{ use crate::Pool; {sweep} {tidy} }} mod summary {{ {callee} }}"
        );
        let callers = String::from_iter(callers);
        fixture
            .write("src/main.rs", &format!("pub struct Pool; fn main() {{}} {callees} {callers}"));
    };
    fs::remove_file(fixture.0.join("build.rs")).unwrap();
    write(examples.clone().map(|[failing, _]| failing.source()).collect());
    let said = fixture.run().unwrap_err();
    assert!(said.contains("due to 6 previous errors"), "{said}");
    for line in examples.clone().flat_map(|[failing, _]| failing.message.lines()) {
        assert!(said.contains(line.trim().trim_start_matches("error: ")), "{line}\n{said}");
    }
    write(examples.map(|[_, fixed]| fixed.source()).collect());
    fixture.run().unwrap();
}
