//! How long `preflow check` and the language server take, on the shipped programs and on a flow of 1,000 tasks.
//! `cargo bench --bench editor` prints the table of docs/performance.md. It needs git, and works in a copy.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use preflow_test_support::LanguageClient;
use serde_json::{Value, json};

const TASKS: usize = 1_000;
const KEYSTROKES: usize = 41;

fn main() {
    let shipped = copy_of_checkout();
    let (flow, prompt) = ("programs/work_item/mod.rs", "programs/work_item/agent/implement.md");
    println!("| measure | measured | target |\n| --- | --- | --- |");
    serve("the shipped programs", &shipped, [flow, prompt], 20);
    serve("1,000 tasks", &large_crate(), ["src/lib.rs", "src/agent/t500.md"], 100);

    let after_an_edit = |command: &mut Command| {
        command.current_dir(&shipped).stdout(Stdio::null()).stderr(Stdio::null());
        median(7, || {
            fs::write(
                shipped.join(prompt),
                fs::read_to_string(shipped.join(prompt)).unwrap() + "More.\n",
            )
            .unwrap();
            assert!(command.status().unwrap().success(), "{command:?} failed");
        })
    };
    let check = after_an_edit(preflow().args(["check", "programs"]));
    let cargo = after_an_edit(
        Command::new(env!("CARGO")).arg("check").env("CARGO_TARGET_DIR", scratch().join("..")),
    );
    let ratio = cargo.div_duration_f64(check);
    let target = verdict("at least 10×".to_owned(), ratio >= 10.0);
    println!(
        "| after an edit to a prompt: `cargo check` / `preflow check` | {cargo:.2?} / {check:.1?}: {ratio:.0}× | {target} |"
    );
}

/// Times the answer to a keystroke in a flow and in one of its prompts.
fn serve(what: &str, root: &Path, [flow, prompt]: [&str; 2], limit_ms: u64) {
    let uri = |file: &str| format!("file://{}", root.join(file).display());
    let mut client = LanguageClient::start(preflow().arg("lsp"));
    let options = json!({ "flowDiagnostics": true });
    client.request(
        "initialize",
        json!({ "rootUri": uri(""), "capabilities": {}, "initializationOptions": options }),
    );
    for (kind, file) in [("prompt", prompt), ("flow", flow)] {
        let text = fs::read_to_string(root.join(file)).unwrap();
        let document = json!({ "uri": uri(file), "languageId": "", "version": 0, "text": text });
        client.notify("textDocument/didOpen", json!({ "textDocument": document }));
        client.wait_for(|message| message["params"]["uri"] == uri(file));
        // Each keystroke makes a new text, with a name that is not known.
        let (at, open, close) = match kind {
            "prompt" => (text.len(), "{{x", "}}"),
            _ => (text.find("\n    task ").unwrap() + 1, "task typed(x", ") { run: f }\n"),
        };
        let mut version = 0;
        let mut type_key = |client: &mut LanguageClient| {
            version += 1;
            let changes = json!([{ "text": format!("{}{open}{version}{close}{}", &text[..at], &text[at..]) }]);
            let document = json!({ "uri": uri(file), "version": version });
            client.notify(
                "textDocument/didChange",
                json!({ "textDocument": document, "contentChanges": changes }),
            );
            version
        };
        let diagnostics = median(KEYSTROKES, || {
            let version = type_key(&mut client);
            let is_it =
                |it: &Value| it["params"]["uri"] == uri(file) && it["params"]["version"] == version;
            assert_ne!(client.wait_for(is_it)["params"]["diagnostics"], json!([]));
        });
        let position = json!({ "line": text[..at].matches('\n').count(), "character": open.len() });
        let completion = median(KEYSTROKES, || {
            type_key(&mut client);
            let at = json!({ "textDocument": { "uri": uri(file) }, "position": position });
            assert!(client.request("textDocument/completion", at)["result"][0].is_object());
        });
        client.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri(file) } }));
        let is_met = diagnostics.max(completion) <= Duration::from_millis(limit_ms);
        let target = verdict(format!("at most {limit_ms} ms"), is_met);
        println!(
            "| a key in a {kind}, {what}: diagnostics, completion | {diagnostics:.1?}, {completion:.1?} | {target} |"
        );
    }
}

fn preflow() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_preflow"));
    command.env_clear().env("PREFLOW_HOME", scratch().join("home"));
    command
}

fn scratch() -> &'static Path {
    Path::new(env!("CARGO_TARGET_TMPDIR"))
}

fn write(file: &Path, bytes: impl AsRef<[u8]>) {
    // A file that is left untouched gives cargo no reason to build again.
    if !fs::read(file).is_ok_and(|old| old == bytes.as_ref()) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }
}

fn copy_of_checkout() -> PathBuf {
    let (root, copy) = (Path::new(env!("CARGO_MANIFEST_DIR")), scratch().join("editor-shipped"));
    let listed = Command::new("git").arg("ls-files").current_dir(root).output().unwrap().stdout;
    for file in String::from_utf8(listed).unwrap().lines().filter(|file| root.join(file).is_file())
    {
        write(&copy.join(file), fs::read(root.join(file)).unwrap());
    }
    copy
}

/// Each task reads two earlier keys and has a prompt of 2 KB. Every fifth shares its key with one of the opposite
/// condition, so that the proofs have work.
fn large_crate() -> PathBuf {
    let root = scratch().join("editor-large");
    let flags = String::from_iter((0..64).map(|flag| format!("f{flag}: bool = false, ")));
    let mut flow = format!(
        "preflow::flow! {{\n    program large;\n    flags {{ {flags} }}\n    inputs {{ k0: V, seed: V }}\n    struct V {{ ok: bool, text: String }}\n"
    );
    let key = |task: usize| task - usize::from(task > 0 && task.is_multiple_of(5));
    for task in 1..=TASKS {
        let before = format!("k{}", key(key(task) - 1));
        let earlier = if task > 10 { format!("k{}", key(task / 2)) } else { "seed".to_owned() };
        let when = match task % 5 {
            4 => format!("when: flags.f{}", task / 5 % 64),
            0 => format!("when: !flags.f{}", (task - 1) / 5 % 64),
            _ => String::new(),
        };
        _ = writeln!(
            flow,
            "    task t{task}({before}, {earlier}) -> k{}: V {{ {when} }}",
            key(task)
        );
        let part = format!(
            "Carry on from {{{{{before}.text}}}}. {{{{#if {earlier}.ok}}}}Be brief.{{{{/if}}}}\n{}\n",
            "Some prose. ".repeat(36)
        );
        write(&root.join(format!("src/agent/t{task}.md")), part.repeat(4));
    }
    write(&root.join("src/lib.rs"), flow + "}\n");
    write(&root.join("build.rs"), "fn main() { preflow_build::embed(\"src\"); }\n");
    write(&root.join("Cargo.toml"), "[package]\nname = \"large\"\n");
    assert!(preflow().arg("check").arg(&root).output().unwrap().status.success());
    root
}

/// Of `count` runs, after one that is not timed.
fn median(count: usize, mut run: impl FnMut()) -> Duration {
    let mut time = || {
        let start = Instant::now();
        run();
        start.elapsed()
    };
    let mut times = Vec::from_iter((0..=count).map(|_| time())).split_off(1);
    times.sort();
    times[count / 2]
}

fn verdict(target: String, is_met: bool) -> String {
    if is_met { target } else { format!("{target}: **missed**") }
}
