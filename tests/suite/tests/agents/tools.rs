//! The built-in tools: what they do, and what they refuse.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::sync::{Arc, Barrier};

use preflow::Secret;
use preflow::agent::Request;
use preflow_agents::choose;
use preflow_test_support::{Process, Sandbox, eventually};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::children::{SCRIPT, survivors};
use crate::mock::model::{calls, offered, openai, results, says, use_tools};
use crate::mock::server::Server;
use crate::task::{DONE, KEY, assert_has, attempt, choices, editor, put, request, text_of};

pub(crate) fn read(path: &str) -> (&'static str, Value) {
    ("read", json!({ "path": path }))
}

fn write(path: &str) -> (&'static str, Value) {
    replace(path, "new")
}

pub(crate) fn replace(path: &str, content: &str) -> (&'static str, Value) {
    ("write", json!({ "path": path, "content": content }))
}

pub(crate) fn edit(path: &str, old: &str, new: &str) -> (&'static str, Value) {
    ("edit", json!({ "path": path, "old": old, "new": new }))
}

fn run(command: &str) -> (&'static str, Value) {
    ("run", json!({ "command": command }))
}

#[tokio::test]
async fn a_task_is_offered_only_what_it_may_use() {
    let dir = TempDir::new().unwrap();
    let tools = async |settings: &str, request: Request| {
        let server = Server::scripted([says(DONE)]);
        attempt(&openai(&server, settings), &request).await.unwrap();
        offered(&server.received()[0]).join(" ")
    };
    let mut reader = editor("", dir.path());
    reader.edits = false;
    assert_eq!(tools("", reader.clone()).await, "read list search");
    assert_eq!(tools("", editor("", dir.path())).await, "read list search write edit");
    assert_eq!(tools("", editor("tools: Read, Bash", dir.path())).await, "read");
    assert_eq!(
        tools("allow_run = true", editor("tools: Read, Bash", dir.path())).await,
        "read run"
    );
    assert_eq!(
        tools("allow_run = true", editor("disallowedTools: Bash, Grep", dir.path())).await,
        "read list write edit"
    );
    assert_eq!(tools("allow_run = true", request("")).await, "");

    for result in use_tools("", &reader, [write("a"), run("touch a")]).await {
        assert_has(result, "this task has no tool");
    }
    assert!(!dir.path().join("a").exists());
}

#[tokio::test]
async fn files_are_written_edited_and_read() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "dos.sh", "\u{feff}one\r\ntwo\r\ntwo\r\n");
    fs::set_permissions(dir.path().join("dos.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    let uses = [
        write("new/file.txt"),
        edit("new/file.txt", "new", "newer"),
        read("./new/file.txt"),
        write("dos.sh"),
        edit("dos.sh", "two", "2"),
        edit("dos.sh", "three", "3"),
        edit("dos.sh", "one\ntwo", "1\n2"),
    ];
    let [_, _, text, unread, twice, absent, _] = use_tools("", &editor("", dir.path()), uses).await;
    assert_eq!(text, "newer");
    assert_has(unread, "read it before you replace it");
    assert_has(twice, "occurs 2 times");
    assert_has(absent, "does not occur");
    assert_eq!(text_of(dir.path(), "dos.sh"), "\u{feff}1\r\n2\r\ntwo\r\n");
    assert_eq!(
        fs::metadata(dir.path().join("dos.sh")).unwrap().permissions().mode() & 0o777,
        0o755
    );
}

#[tokio::test]
async fn a_file_that_is_replaced_keeps_its_byte_order_mark_and_line_ends() {
    for (old, content, expected) in [
        ("\u{feff}a\r\nb\r\n", "c\nd\n", "\u{feff}c\r\nd\r\n"),
        ("\u{feff}a\r\n", "\u{feff}c\r\nd\n", "\u{feff}c\r\nd\r\n"),
        ("\u{feff}a", "c\n", "\u{feff}c\n"),
        ("a\r\nb\r\nstray\n", "c\n", "c\r\n"),
        ("a\nb\nstray\r\n", "c\n", "c\n"),
    ] {
        let dir = TempDir::new().unwrap();
        put(dir.path(), "a", old);
        let uses = [read("a"), replace("a", "first\n"), replace("a", content)];
        use_tools("", &editor("", dir.path()), uses).await;
        assert_eq!(text_of(dir.path(), "a"), expected);
    }
}

#[tokio::test]
async fn a_file_that_is_not_utf8_is_read_and_never_changed() {
    for (bytes, shown) in [(&b"caf\xe9\n"[..], "caf\u{fffd}\n"), (b"\xff\xfec\0a\0", "ca")] {
        let dir = TempDir::new().unwrap();
        put(dir.path(), "a", bytes);
        let uses = [read("a"), replace("a", shown), edit("a", "c", "C")];
        let [text, written, edited] = use_tools("", &editor("", dir.path()), uses).await;
        assert_eq!(text, shown);
        assert_has(written, "a is not UTF-8 text");
        assert_has(edited, "a is not UTF-8 text");
        assert_eq!(fs::read(dir.path().join("a")).unwrap(), bytes);
    }
}

#[tokio::test]
async fn listing_and_searching_skip_what_git_ignores() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), ".gitignore", "build/\n*.log\n");
    for path in ["a.rs", "src/b.rs", "src/c.md", "src/d.log", "build/e.rs", ".git/config"] {
        put(dir.path(), path, "hay\nneedle\n");
    }
    let uses = [
        ("list", json!({})),
        ("list", json!({ "path": "src" })),
        ("list", json!({ "glob": "*.rs" })),
        ("list", json!({ "path": "build" })),
        ("search", json!({ "pattern": "ne+dle", "glob": "src/*" })),
        ("search", json!({ "pattern": "needle", "path": "a.rs" })),
    ];
    let expected = [
        ".gitignore\na.rs\nsrc/\n",
        "src/b.rs\nsrc/c.md\n",
        "a.rs\nsrc/b.rs\n",
        "build/e.rs\n",
        "src/b.rs:2: needle\nsrc/c.md:2: needle\n",
        "a.rs:2: needle\n",
    ];
    assert_eq!(use_tools("", &editor("", dir.path()), uses).await, expected);
}

#[tokio::test]
async fn nothing_outside_the_folder_is_reached() {
    let top = TempDir::new().unwrap();
    let (dir, outside) = (top.path().join("project"), top.path().join("project-2"));
    put(&dir, "inside", "fine");
    put(&outside, "file", "private");
    symlink("../project-2", dir.join("out")).unwrap();
    symlink(outside.join("unborn"), dir.join("dangling")).unwrap();
    symlink("loop", dir.join("loop")).unwrap();
    symlink(dir.join("inside"), dir.join("alias")).unwrap();
    fs::hard_link(outside.join("file"), dir.join("hard")).unwrap();
    let uses = [
        read("../project-2/file"),
        read(outside.join("file").to_str().unwrap()),
        read("out/file"),
        read("loop"),
        write("out/new"),
        write("dangling"),
        edit("out/file", "private", "public"),
        ("list", json!({ "path": "out" })),
        ("search", json!({ "pattern": ".", "path": "out/file" })),
    ];
    for result in use_tools("", &editor("", &dir), uses).await {
        assert!(result.starts_with("error: "), "{result}");
    }
    let uses = [
        read("alias"),
        edit("hard", "private", "public"),
        ("search", json!({ "pattern": "private" })),
    ];
    assert_eq!(
        use_tools("", &editor("", &dir), uses).await,
        ["fine", "wrote hard", "(nothing found)"]
    );
    assert_eq!(
        (fs::read_dir(&outside).unwrap().count(), text_of(&outside, "file")),
        (1, "private".into())
    );
}

#[tokio::test]
async fn what_controls_git_or_preflow_is_read_only() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), ".git", "gitdir: store\n");
    put(dir.path(), "store/config", "");
    put(dir.path(), "settings/real.toml", "");
    symlink("settings/real.toml", dir.path().join("preflow.toml")).unwrap();
    symlink("sub/.git/hooks/pre-commit", dir.path().join("innocent")).unwrap();
    let refused = [
        ".git",
        "sub/.git/config",
        "sub/.GIT/config",
        "store/hooks/pre-commit",
        "innocent",
        "preflow.toml",
        "sub/preflow.toml",
        "settings/real.toml",
        "prompts/notes/draft.md",
        "mine/draft.md",
    ];
    let allowed = [".gitignore", ".github/workflows/ci.yml", "src/prompts/a.md", "mine-too"];
    let writes = refused.iter().chain(&allowed).map(|path| calls("write", write(path).1));
    let server = Server::scripted(writes.chain([says(DONE)]));
    let mut choices = choices("");
    choices.url = Some(server.url.clone());
    // A protected folder that holds the task's own folder does not close it.
    choices.protected = vec![dir.path().join("mine"), dir.path().parent().unwrap().to_owned()];
    attempt(&choose("openai:m", &choices).unwrap(), &editor("", dir.path())).await.unwrap();

    let refusals =
        refused.map(|path| format!("error: {path} is read-only: it controls git or preflow"));
    let expected = [&refusals[..], &allowed.map(|path| format!("wrote {path}"))].concat();
    assert_eq!(results(server.received().last().unwrap()), expected);
}

#[tokio::test]
async fn what_a_sandbox_protects_is_read_only_to_the_file_tools() {
    let dir = TempDir::new().unwrap();
    let server = Server::scripted([calls("write", write("mine/a").1), says(DONE)]);
    let sandbox = preflow::agent::Sandbox::default().protect(dir.path().join("mine"));
    let api = preflow::agent::ModelApi::openai("m").url(&server.url).sandbox(sandbox);
    attempt(&api.build().unwrap(), &editor("", dir.path())).await.unwrap();
    let refusal = "error: mine/a is read-only: it controls git or preflow";
    assert_eq!(results(server.received().last().unwrap()), [refusal]);
}

#[tokio::test]
async fn patterns_in_a_prompts_tools_hold() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), ".env", "private");
    symlink(".env", dir.path().join("alias")).unwrap();
    let request = editor(
        "tools: Read, Grep, Write(src/**), Bash(echo:*)\ndisallowedTools: Read(.env)",
        dir.path(),
    );
    for result in use_tools(
        "allow_run = true",
        &request,
        [read(".env"), read("alias"), write("a"), run("echo; cat .env")],
    )
    .await
    {
        assert_has(result, "do not allow");
    }
    let uses = [("search", json!({ "pattern": "private" })), write("src/a"), run("echo hi")];
    let expected = ["(nothing found)", "wrote src/a", "exit status: 0\nstdout:\nhi"];
    assert_eq!(use_tools("allow_run = true", &request, uses).await, expected);
}

#[tokio::test]
async fn what_a_tool_returns_is_capped() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "long", "a line of text\n".repeat(100_000));
    put(dir.path(), "wide", "ab ".repeat(1 << 20));
    put(dir.path(), "binary", [0, 1, 2]);
    fs::File::create(dir.path().join("huge")).unwrap().set_len(1 << 30).unwrap();
    let uses = [
        read("long"),
        read("wide"),
        ("search", json!({ "pattern": "a" })),
        run("cat long; cat wide >&2"),
        ("read", json!({ "path": "long", "offset": 100_000, "limit": 5 })),
        read("binary"),
        read("huge"),
        run("mkfifo pipe"),
        read("pipe"),
    ];
    let all = use_tools("allow_run = true", &editor("", dir.path()), uses).await;
    assert!(all.iter().all(|result| result.len() < 50 << 10));
    let [long, _, hits, _, last, binary, huge, _, pipe] = all;
    assert_has(long, "[the file has 100000 lines; go on with offset 3277]");
    assert_has(hits, "[there is more;");
    assert_eq!(last, "a line of text\n");
    assert_has(binary, "not a text file");
    assert_has(huge, "larger than 16 MiB");
    assert_has(pipe, "not a file");
}

#[tokio::test]
async fn an_edit_fails_if_the_file_changed_since_it_was_read() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "a", "one\n");
    let uses = [
        read("a"),
        run("echo two >> a"),
        edit("a", "one", "1"),
        write("a"),
        read("a"),
        edit("a", "one", "1"),
    ];
    let [_, _, edited, written, ..] =
        use_tools("allow_run = true", &editor("", dir.path()), uses).await;
    assert_has(edited, "has changed since you read it");
    assert_has(written, "has changed since you read it");
    assert_eq!(text_of(dir.path(), "a"), "1\ntwo\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_tasks_edit_one_file_and_neither_edit_is_lost() {
    let dir = TempDir::new().unwrap();
    let filler = "filler\n".repeat(5000);
    put(dir.path(), "shared", format!("<a>\n{filler}<b>\n"));
    let request = editor("", dir.path());
    let edits =
        |mark: &str| std::array::from_fn::<_, 25, _>(|_| edit("shared", mark, &format!("+{mark}")));
    tokio::join!(use_tools("", &request, edits("<a>")), use_tools("", &request, edits("<b>")));
    assert!(text_of(dir.path(), "shared") == format!("{0}<a>\n{filler}{0}<b>\n", "+".repeat(25)));
}

#[test]
fn processes_edit_one_file_and_no_edit_is_lost() {
    const EDITS: usize = 40;
    let (marks, filler) = (["<a>", "<b>", "<c>"], "filler\n".repeat(50_000));
    let binary = env!("CARGO_BIN_EXE_preflow-suite");
    let project = TempDir::new().unwrap();
    put(project.path(), "shared", marks.join(&filler));
    let together = Arc::new(Barrier::new(marks.len()));
    let runs = marks.map(|mark| {
        // Each has a home and a temporary folder of its own, so the project is all that they share.
        let mut sandbox = Sandbox::new(binary);
        sandbox.set_env("TMPDIR", sandbox.dir());
        let (together, mut turns) = (Arc::clone(&together), 0..EDITS);
        let model = Server::answering(move |_| match turns.next() {
            Some(_) => {
                together.wait();
                calls("edit", edit("shared", mark, &format!("+{mark}")).1)
            }
            None => says(DONE),
        });
        let (dir, url) = (project.path().display(), &model.url);
        let line = format!("run chores --jobs 1 --dir {dir} --agent openai:m --agent-url {url}/v1");
        (sandbox.start(&line), sandbox)
    });
    for (Process(child), _) in &mut { runs } {
        assert!(eventually("the run ends", || child.try_wait().unwrap()).success());
    }
    let edited = marks.map(|mark| format!("{}{mark}", "+".repeat(EDITS)));
    assert_eq!(Vec::from_iter(text_of(project.path(), "shared").split(&filler)), edited);
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn commands_get_no_keys_and_the_model_sees_no_secrets() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "notes", format!("{KEY} hunter2"));
    let mut request = editor("", dir.path());
    request.secrets.push(("PREFLOW_SECRET_PIN".into(), Secret::new("hunter2")));
    let settings = format!(
        "allow_run = true\nkey_env = 'MINE'\nenv = {{ MINE = 'my-own-key', COPY = 'x{KEY}', GITHUB_TOKEN = 't', KEEP = 'k' }}"
    );
    let [_, echoed, file] = use_tools(
        &settings,
        &request,
        [run("env > seen"), run("echo $PREFLOW_SECRET_PIN"), read("notes")],
    )
    .await;
    let seen = text_of(dir.path(), "seen");
    assert_has(&seen, "KEEP=k");
    assert!(
        [KEY, "my-own-key", "GITHUB_TOKEN"].iter().all(|hidden| !seen.contains(hidden)),
        "{seen}"
    );
    assert_has(echoed, "stdout:\n[secret]");
    assert_eq!(file, "[secret] [secret]");
}

#[tokio::test]
async fn a_command_leaves_nothing_running() {
    let dir = TempDir::new().unwrap();
    let uses =
        [run(&format!("{SCRIPT}exit 2")), ("run", json!({ "command": "sleep 300", "timeout": 1 }))];
    let [exited, slow] = use_tools("allow_run = true", &editor("", dir.path()), uses).await;
    assert_eq!((exited.as_str(), survivors(dir.path())), ("exit status: 2", 0));
    assert_has(slow, "ended after 1s");
}

#[tokio::test]
async fn a_secret_is_not_overwritten_by_its_placeholder() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "keys", format!("A={KEY}\n"));
    let uses = [read("keys"), replace("keys", "B=2\nA=[secret]\n"), edit("keys", "A=", "B=2\nA=")];
    let [_, rewritten, _] = use_tools("", &editor("", dir.path()), uses).await;
    assert_has(rewritten, "edit around it");
    assert_eq!(text_of(dir.path(), "keys"), format!("B=2\nA={KEY}\n"));
}

#[tokio::test]
async fn the_script_of_an_mcp_server_is_read_only() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "server.sh", "serve");
    let (config, request) =
        ("[mcp.db]\ncommand = 'sh server.sh .'", editor("tools: Edit, Write", dir.path()));
    let [script, other] =
        use_tools(config, &request, [edit("server.sh", "serve", "x"), write("a")]).await;
    assert_has(script, "read-only");
    assert_eq!(other, "wrote a");
}
