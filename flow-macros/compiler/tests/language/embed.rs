//! `embed`, on folders of files. The fixture crates of `preflow-macros` run it under cargo.

use std::fs;
use std::path::Path;

use preflow_build::__private::{embed_into, expand_with};
use tempfile::TempDir;

const GREET: &str = "preflow::flow! { program greet; inputs { name: String } task say_hello; }";

struct Crate(TempDir);

impl Crate {
    fn with(files: &[(&str, &str)]) -> Self {
        let this = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| this.write(path, text));
        this
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join("src").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn embed(&self) -> Vec<String> {
        embed_into(self.0.path(), Path::new("src"), &self.0.path().join("out"))
    }

    fn file(&self, program: &str) -> String {
        let prefix = format!("cargo::rustc-env=PREFLOW_EMBEDDED_{program}=");
        let lines = self.embed();
        lines
            .iter()
            .find_map(|line| line.strip_prefix(&prefix))
            .unwrap_or_else(|| panic!("{lines:?}"))
            .to_owned()
    }

    /// What the macro of this program will include.
    fn source(&self, program: &str) -> String {
        fs::read_to_string(self.file(program)).unwrap()
    }

    #[track_caller]
    fn assert_error(&self, program: &str, parts: &[&str]) {
        let source = self.source(program);
        assert_eq!(source.matches("__raise!").count(), 1, "{source}");
        assert!(parts.iter().all(|part| source.contains(part)), "{source}");
    }
}

#[test]
fn a_prompt_is_embedded_byte_for_byte() {
    let text =
        "\u{feff}---\r\nlabel: Hi\r\n---\r\n\"Greet\" {{name}} \\n \u{1f44b}\t\r\nno last newline";
    let source = Crate::with(&[("mod.rs", GREET), ("agent/say-hello.md", text)]).source("greet");
    assert!(
        source.contains(&format!(
            r#"name: "say-hello", path: "src/agent/say-hello.md", text: {text:?}"#
        )),
        "{source}"
    );
}

#[test]
fn an_unknown_placeholder_is_reported_with_its_place_and_the_nearest_name() {
    let krate =
        Crate::with(&[("mod.rs", GREET), ("agent/say-hello.md", "Hello.\nGreet {{nmae}}.")]);
    krate.assert_error("greet", &["[P001]", "src/agent/say-hello.md:2:7", "did you mean `name`?"]);
}

#[test]
fn a_prompt_cannot_name_the_key_of_a_sibling_that_it_does_not_read() {
    let flow = "flow! { program p; task a -> notes: String { run: a } task b { after: [a] } }";
    Crate::with(&[("mod.rs", flow), ("agent/b.md", "{{notes}}")])
        .assert_error("p", &["notes", "read"]);
}

#[test]
fn a_missing_prompt_and_a_stray_one_are_errors() {
    Crate::with(&[("mod.rs", GREET)]).assert_error("greet", &["say-hello"]);
    let files = [
        ("mod.rs", GREET),
        ("agent/say-hello.md", "Hi."),
        ("agent/README.md", "."),
        ("agent/other.md", "."),
    ];
    Crate::with(&files).assert_error("greet", &["src/agent/other.md"]);
}

#[test]
fn a_stray_prompt_is_an_error_even_if_the_flow_needs_none() {
    let krate =
        Crate::with(&[("mod.rs", "flow! { program p; task a { run: a } }"), ("agent/a.md", "Hi.")]);
    assert!(
        krate
            .embed()
            .iter()
            .any(|line| line.starts_with("cargo::error=") && line.contains("src/agent/a.md"))
    );
}

#[test]
fn a_file_that_is_not_text_is_one_error() {
    let krate = Crate::with(&[("mod.rs", GREET)]);
    krate.write("agent/say-hello.md", b"caf\xe9");
    krate.assert_error("greet", &["src/agent/say-hello.md", "UTF-8"]);
}

#[test]
fn a_warning_goes_to_cargo_and_stops_nothing() {
    let krate = Crate::with(&[
        ("mod.rs", "flow! { program p; task a { edits } }"),
        ("agent/a.md", "---\ntools: Read\n---\nHi."),
    ]);
    assert!(krate.embed().iter().any(|line| line.starts_with("cargo::warning=[P")));
    assert!(!krate.source("p").contains("__raise!"));
}

#[test]
fn only_the_shared_partials_that_are_used_are_embedded() {
    let partials = [("partials/tone.md", "Be kind."), ("partials/unused.md", "{{nothing}}")];
    let krate = Crate::with(&[
        ("greet/mod.rs", GREET),
        ("greet/agent/say-hello.md", "{{> tone}}"),
        partials[0],
        partials[1],
    ]);
    let source = krate.source("greet");
    assert!(source.contains(r#"name: "partials/tone""#) && !source.contains("unused"), "{source}");
}

#[test]
fn a_mistake_hides_nothing_in_its_file_or_in_another_program() {
    let krate = Crate::with(&[
        ("a/mod.rs", "flow! { program invalid; task a(unknown); }"),
        ("b/mod.rs", &format!("fn broken() -> {{ let = ; }} mod inner {{ {GREET} }}")),
        ("b/agent/say-hello.md", "{{nmae}}"),
        (
            "c/mod.rs",
            "flow! { program unproved; task a -> k: bool { optional, run: a } task b(k); }",
        ),
        ("c/agent/b.md", "{{kk}}"),
        ("d/mod.rs", "fn unclosed( { flow! "),
    ]);
    assert!(!krate.source("invalid").contains("__raise!"), "the macro reports that");
    krate.assert_error("greet", &["nmae"]);
    krate.assert_error("unproved", &["kk"]);
}

#[test]
fn a_flow_in_a_comment_a_string_or_an_editor_s_file_is_none() {
    let krate = Crate::with(&[
        ("mod.rs", &format!("// {GREET}\n/// {GREET}\nconst S: &str = {GREET:?};")),
        (".mod.rs", GREET),
        ("mod.rs~", GREET),
    ]);
    assert_eq!(
        krate.embed(),
        ["cargo::rerun-if-changed=src", "cargo::rerun-if-changed=Cargo.toml"]
    );
}

#[test]
fn a_source_file_with_a_bom_and_crlf_gives_the_same() {
    let flow =
        "flow! {\n/// Says\n/// hello.\nprogram greet;\ntask say_hello { confirm: \"Go\non?\" }\n}";
    let [clean, saved] =
        [flow.to_owned(), format!("\u{feff}{}", flow.replace('\n', "\r\n"))].map(|flow| {
            Crate::with(&[("mod.rs", &flow), ("agent/say-hello.md", "Hi.")]).source("greet")
        });
    assert_eq!(clean, saved);
}

#[test]
fn two_programs_cannot_share_a_name_or_a_prompt_folder() {
    let krate = Crate::with(&[("a/mod.rs", GREET), ("b/mod.rs", GREET)]);
    krate.assert_error(
        "greet",
        &["[F030] two programs are called `greet`: in src/a/mod.rs and in src/b/mod.rs"],
    );

    let (draft, review) =
        ("flow! { program draft; task write; }", "flow! { program review; task read; }");
    let krate = Crate::with(&[
        ("draft.rs", draft),
        ("review.rs", review),
        ("agent/write.md", "."),
        ("agent/read.md", "."),
    ]);
    let message = "[F030] `draft` and `review` would both take their prompts from src/agent";
    krate.assert_error("review", &[message]);
    assert!(!krate.source("draft").contains("__raise!"));
    assert!(include_str!("../../../../docs/errors.md").contains(message));

    let fixed = [
        ("draft/mod.rs", draft),
        ("draft/agent/write.md", "."),
        ("review/mod.rs", review),
        ("review/agent/read.md", "."),
    ];
    let krate = Crate::with(&fixed);
    assert!(["draft", "review"].iter().all(|program| !krate.source(program).contains("__raise!")));
}

#[test]
fn a_file_is_written_only_when_it_changes_and_goes_with_its_program() {
    let krate = Crate::with(&[("mod.rs", GREET), ("agent/say-hello.md", "Hi.")]);
    let file = krate.file("greet");
    let long_ago = std::time::UNIX_EPOCH;
    fs::File::options().write(true).open(&file).unwrap().set_modified(long_ago).unwrap();
    krate.write("mod.rs", format!("// A comment.\n{GREET}"));
    krate.embed();
    assert_eq!(fs::metadata(&file).unwrap().modified().unwrap(), long_ago);

    krate.write("mod.rs", "");
    krate.embed();
    assert!(!Path::new(&file).exists());
}

#[test]
fn a_folder_that_is_not_there_is_an_error() {
    let lines = Crate::with(&[]).embed();
    assert!(
        lines[0].starts_with("cargo::error=preflow_build::embed was given \"src\""),
        "{lines:?}"
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_but_never_in_a_circle() {
    let krate =
        Crate::with(&[("mod.rs", GREET), ("texts/hello.md", "Hi."), ("agent/README.md", "")]);
    let src = krate.0.path().join("src");
    for (target, link) in [
        ("../texts/hello.md", "agent/say-hello.md"),
        (".", "again"),
        ("nowhere", "agent/.#say-hello.md"),
    ] {
        std::os::unix::fs::symlink(target, src.join(link)).unwrap();
    }
    assert!(krate.source("greet").contains(r#"text: "Hi.""#));
    assert_eq!(krate.embed().len(), 3);
}

#[test]
fn a_near_miss_in_a_prompt_is_told_its_own_fix() {
    let flow = "preflow::flow! { program course; inputs { parts: Vec<Part>, first: Prat }
        struct Part { title: String }
        repeat 2 until ok { for part in parts { task write(prev ok); } task judge -> ok: bool { after: [write] } } }";
    for (prompt, fix) in [
        ("{{ok}}", "write `prev.ok`"),
        ("{{part.title}}", "add it to the task's reads: `task write(part)`"),
        ("{{first.title}}", "did you mean the type `Part`?"),
        ("{{> partials/tone.md}}", "did you mean `tone`?"),
    ] {
        let files = [
            ("lib.rs", flow),
            ("agent/write.md", prompt),
            ("agent/judge.md", "{{> tone}}"),
            ("agent/partials/tone.md", "Be kind."),
        ];
        let source = Crate::with(&files).source("course");
        assert!(source.contains(fix), "{source}");
    }
}

#[test]
fn namesakes_are_told_apart_by_the_cfg_of_their_modules() {
    let prompts = [("a/agent/say-hello.md", "From a."), ("b/agent/say-hello.md", "From b.")];
    for (root, a, b) in [
        ("#[cfg(unix)] pub mod a; #[cfg(windows)] #[doc = \"B.\"] mod b;", "unix", "windows"),
        (
            "#[cfg(unix)] #[path = \"a/mod.rs\"] mod m; #[cfg(test)] #[path = \"b/mod.rs\"] mod m;",
            "unix",
            "test",
        ),
        ("#[cfg_attr(unix, path = \"a/mod.rs\")] mod b;", "unix", "not(unix)"),
    ] {
        let files =
            [("lib.rs", root), ("a/mod.rs", GREET), ("b/mod.rs", GREET), prompts[0], prompts[1]];
        let source = Crate::with(&files).source("greet");
        let arms: Vec<_> = source.split("#[cfg(").skip(1).collect();
        assert!(
            arms[0].contains(&format!("not(all({b}))")) && arms[0].contains("From a."),
            "{source}"
        );
        assert!(
            arms[1].contains(&format!("not(all({a}))")) && arms[1].contains("From b."),
            "{source}"
        );
        assert!(arms[2].contains("[F030]"), "{source}");
    }
}

#[test]
fn namesakes_that_exclude_each_other_may_share_a_folder_or_have_no_prompts() {
    let flows = "#[cfg(unix)] mod a { flow! { program p; task a; } }
        mod b { #![cfg(not(unix))] flow! { program p; task b; } }";
    let krate = Crate::with(&[("lib.rs", flows), ("agent/a.md", "A."), ("agent/b.md", "B.")]);
    assert!(!krate.source("p").contains("[P0"), "{}", krate.source("p"));

    let plain = "flow! { program p; task a { run: a } }";
    let embed = |declared| {
        let files =
            [("lib.rs", "mod os;"), ("os.rs", declared), ("os/a.rs", plain), ("os/b.rs", plain)];
        Crate::with(&files).embed().concat()
    };
    assert!(!embed("#[cfg(unix)] mod a; #[cfg(windows)] mod b;").contains("error"));
    for both in ["#[cfg(unix)] mod a; mod b;", "#[cfg(unix)] mod a; #[cfg(unix)] mod b;"] {
        assert!(embed(both).contains("error=[F030]"), "{both}");
    }
}

/// rust-analyzer shows two false errors for an `env!` with a message.
#[test]
fn a_flow_whose_prompts_are_embedded_expands_to_no_env_with_a_message() {
    let flow = "preflow; program greet; task say_hello;".parse().unwrap();
    let expanded = expand_with(flow, |variable| variable == "PREFLOW_EMBEDDED_greet").to_string();
    let calls: Vec<_> =
        expanded.split("env ! (").skip(1).map(|rest| rest.split(')').next().unwrap()).collect();
    assert_eq!(calls, ["\"PREFLOW_EMBEDDED_greet\""]);
}

const TWO_LENSES: &str = "flow! { program p; task facts -> claims: String { prompt: look } \
                          task tone(claims) { prompt: look } }";

#[test]
fn a_prompt_that_tasks_share_is_embedded_once() {
    let source = Crate::with(&[("mod.rs", TWO_LENSES), ("agent/look.md", "Look.")]).source("p");
    assert_eq!(source.matches("Look.").count(), 1, "{source}");
    assert!(!source.contains("__raise"), "{source}");
}

#[test]
fn a_shared_prompt_is_checked_for_each_task_and_a_fault_is_reported_once() {
    let with = |text| Crate::with(&[("mod.rs", TWO_LENSES), ("agent/look.md", text)]);
    with("{{claims}}").assert_error("p", &["[P002]", "the prompt of the task `facts`"]);
    with("{{nothing}}").assert_error("p", &["[P001]"]);
}

#[test]
fn a_wrong_name_of_a_shared_prompt_is_one_error() {
    Crate::with(&[("mod.rs", TWO_LENSES)]).assert_error("p", &["[P020]", "write agent/look.md"]);
    Crate::with(&[("mod.rs", TWO_LENSES), ("agent/looks.md", "Look.")])
        .assert_error("p", &["[P020]", "did you mean `prompt: looks`?"]);
    Crate::with(&[("mod.rs", TWO_LENSES), ("agent/look.md", "Look."), ("agent/tone.md", "Own.")])
        .assert_error("p", &["[P022]", "the prompt of `tone` is look.md"]);
}

fn with_partials(setting: &str) -> Crate {
    let krate = Crate::with(&[
        ("mod.rs", GREET),
        ("agent/say-hello.md", "{{> tone}} {{> rules}}"),
        ("partials/tone.md", "Our tone."),
        ("../team/tone.md", "The team's tone."),
        ("../team/rules.md", "The team's rules."),
        ("../firm/rules.md", "The firm's rules."),
        ("../firm/unused.md", "{{nothing}}"),
    ]);
    krate.write("../Cargo.toml", format!("[package]\nname = \"a\"\n\n{setting}\n"));
    krate
}

#[test]
fn listed_folders_of_partials_come_after_the_crate_s_own_and_are_watched() {
    for setting in [
        "[package.metadata.preflow]\npartials = [\"team\", \"firm\"]",
        "metadata.preflow = { partials = ['./team/', 'firm',], }\r",
    ] {
        let krate = with_partials(setting);
        let source = krate.source("greet");
        assert!(source.contains("Our tone.") && source.contains("The team's rules."), "{source}");
        assert_eq!(source.matches("table::Prompt").count(), 3, "{source}");
        assert!(krate.embed().contains(&"cargo::rerun-if-changed=firm".to_owned()));
    }
}

#[test]
fn a_wrong_list_of_partials_is_refused_with_its_line() {
    for (setting, message) in [
        ("partials = \"team\"", "Cargo.toml:5: `partials` is a list of folders"),
        ("partials = [\n1]", "Cargo.toml:6: `partials` is a list of folders"),
        ("partials = [\"taem\"]", "Cargo.toml:5: `partials` lists \"taem\", which is no folder"),
        ("partails = [\"team\"]", "Cargo.toml:5: preflow has no setting `partails`"),
        ("partial = [\"team\"]", "Cargo.toml:5: preflow has no setting `partial`"),
    ] {
        let lines = with_partials(&format!("[package.metadata.preflow]\n{setting}")).embed();
        assert!(lines.contains(&format!("cargo::error={message}")), "{lines:#?}");
    }
}
