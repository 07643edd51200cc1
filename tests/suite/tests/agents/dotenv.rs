//! Dotenv files: no file tool gives their values away or destroys them, and variables can still be set.

use std::fs;
use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::model::use_tools;
use crate::task::{assert_has, editor, put, text_of};
use crate::tools::{edit, read, replace};

/// Each line or value, and how it is shown. All that is private has `hush` in it.
const LINES: [(&str, &str); 21] = [
    ("# the old key was hush-1", "# [secret]"),
    ("#OLD_KEY=hush-2", "#OLD_KEY=[secret]"),
    ("# ------", "# ------"),
    ("", ""),
    ("PLAIN=hush-3", "PLAIN=[secret]"),
    ("export SPACED = 'hush 4' # or hush-5", "export SPACED = [secret]"),
    ("camelCase=hush-6", "camelCase=[secret]"),
    ("EMPTY=", "EMPTY="),
    ("S3_QUOTES=\"\"", "S3_QUOTES=\"\""),
    ("NOTED= # hush-7", "NOTED= [secret]"),
    ("PEM=\"-----BEGIN\nhush=8 \\\"\nHUSH_TOO=hush\n-----END\" # hush-9", "PEM=[secret]"),
    ("SINGLE='\nhush=10\n'", "SINGLE=[secret]"),
    ("TICKS=`\nhush=11\n`", "TICKS=[secret]"),
    ("TRIPLE=\"\"\"\nhush=\"12\"\n\"\"\"", "TRIPLE=[secret]"),
    ("hush-13", "[secret]"),
    ("Qk9hush14Zw==", "[secret]"),
    ("# Qk9hush15Zw=\"", "# [secret]"),
    ("  token: hush-16", "  [secret]"),
    ("https://hush.test/?key=17", "[secret]"),
    ("FOLDER=\"C:\\hush\\\"", "FOLDER=[secret]"),
    ("LAST=\"hush-é\"", "LAST=[secret]"),
];

fn sample() -> (String, String) {
    LINES.iter().map(|(real, shown)| (format!("{real}\n"), format!("{shown}\n"))).collect()
}

fn project(dotenv: impl AsRef<[u8]>) -> TempDir {
    let dir = TempDir::new().unwrap();
    put(dir.path(), ".env", dotenv);
    dir
}

fn search(pattern: &str, path: &str) -> (&'static str, Value) {
    ("search", json!({ "pattern": pattern, "path": path }))
}

#[tokio::test]
async fn only_names_are_shown_however_the_file_was_saved() {
    let (real, shown) = sample();
    let utf16 = format!("\u{feff}{real}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = real.chars().map(|c| c as u8).collect();
    for (bytes, shown) in [
        (real.clone().into_bytes(), shown.clone()),
        (format!("\u{feff}{real}").replace('\n', "\r\n").into_bytes(), shown.replace('\n', "\r\n")),
        (real.replace('\n', "\r").into_bytes(), shown.replace('\n', "\r")),
        (real.trim_end().into(), shown.trim_end().into()),
        (utf16, shown.clone()),
        (latin1, shown.clone()),
    ] {
        let dir = project(bytes);
        assert_eq!(use_tools("", &editor("", dir.path()), [read(".env")]).await, [shown]);
    }
}

#[tokio::test]
async fn a_right_guess_gets_the_answer_of_a_wrong_one() {
    let answers = async |value: &str| {
        let dir = project(format!("# was {value}\nA={value}\nB=\"\n{value}\n\"\n"));
        let uses = [
            search("A=h", ""),
            search("hush", ".env"),
            search("^A=.{4}$", ".env"),
            search("^B", ""),
            ("read", json!({ "path": ".env", "offset": 4 })),
            edit(".env", "A=h", "A=h"),
            edit(".env", "hush", "hush"),
            edit(".env", "A=", "A=\n"),
            edit(".env", "A=", "C=\"\nA="),
            read(".env"),
            replace(".env", "# was hush\nA=[secret]\nB=[secret]\n"),
            replace(".env", "# [secret]\nA=hush\nB=[secret]\n"),
            read(".env"),
        ];
        use_tools("", &editor("", dir.path()), uses).await
    };
    let right = answers("hush").await;
    assert_eq!(right, answers("other\tand longer").await);
    assert_eq!(right[3], ".env:3: B=[secret]\n");
    assert_has(&right[5], "give `old` as `read` shows it");
}

#[tokio::test]
async fn variables_are_added_set_and_removed_and_the_rest_is_kept() {
    let (real, shown) = sample();
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| format!("{start}{}", text.replace('\n', line_end));
        let dir = project(saved(&real));
        let uses = [
            read(".env"),
            replace(".env", &format!("FIRST=1\n{}", shown.replace("PLAIN=[secret]", "PLAIN=2"))),
            edit(".env", "EMPTY=", "EMPTY=3"),
            edit(".env", "LAST=[secret]\n", "LAST=[secret]\n# Added.\nNEW=\"4\n5\"\n"),
            edit(".env", "SINGLE=[secret]", "SINGLE=6"),
            edit(".env", "camelCase=[secret]", "camelCase=7"),
            edit(".env", "TICKS=[secret]", "TICKS="),
            edit(".env", "TICKS=\n", ""),
        ];
        let [_, changes @ ..] = use_tools("", &editor("", dir.path()), uses).await;
        assert_eq!(changes, ["wrote .env"; 7]);
        let expected = format!("FIRST=1\n{real}# Added.\nNEW=\"4\n5\"\n")
            .replace("hush-3", "2")
            .replace("EMPTY=", "EMPTY=3")
            .replace("'\nhush=10\n'", "6")
            .replace("hush-6", "7")
            .replace("TICKS=`\nhush=11\n`\n", "");
        assert_eq!(text_of(dir.path(), ".env"), saved(&expected));
    }
}

#[tokio::test]
async fn a_change_that_would_lose_or_move_a_value_is_refused() {
    let real = "# hush\nA=hush\nB=1\nB=2\nOPEN=\"hush\n";
    for (change, cause) in [
        (edit(".env", "A=[secret]\n", ""), "`A=[secret]` would be lost"),
        (edit(".env", "# [secret]\n", ""), "`# [secret]` would be lost"),
        (edit(".env", "A=[secret]", "# A=1"), "`A=[secret]` would be lost"),
        (replace(".env", "C=3\nA=[secret]\n"), "would be lost"),
        (replace(".env", "# [secret]\nA=x\nB=x\nOPEN=x\n"), "would replace every masked value"),
        (edit(".env", "A=", "PUBLIC="), "edit around it"),
        (edit(".env", "A=[secret]", "A=[secret]\nA=[secret]"), "edit around it"),
        (edit(".env", "A=[secret]", "A=\"[secret]\""), "edit around it"),
        (replace(".env.local", "A=[secret]\n"), "edit around it"),
        (edit(".env", "B=[secret]\nB", "B=3\nB"), "occurs more than once"),
        (edit(".env", "A=", "C='\nA="), "opens a quote"),
        (edit(".env", "OPEN=[secret]", "OPEN=[secret]\nC=\"\n\""), "ask the user to fix it"),
    ] {
        let dir = project(real);
        let [_, answer] = use_tools("", &editor("", dir.path()), [read(".env"), change]).await;
        assert_has(answer, cause);
        assert_eq!(text_of(dir.path(), ".env"), real);
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}

#[tokio::test]
async fn no_series_of_edits_brings_a_value_into_view() {
    let (real, shown) = sample();
    let piece = prop::sample::select(
        &["\"", "'", "`", "\"\"\"", "\\", "#", "\n", "\n", "\r", "X=", "X=", "[secret]", " "][..],
    );
    let lines = Vec::from_iter(shown.lines().filter(|line| line.contains('=')).map(str::to_owned));
    let step = (prop::sample::select(lines), prop::collection::vec(piece, 1..5), 0..3);
    let mut runner = TestRunner::deterministic();
    let mut written = 0;
    for _ in 0..8 {
        let mut change = || {
            let (line, pieces, place) = step.new_tree(&mut runner).unwrap().current();
            let text = pieces.concat();
            let new =
                [format!("{text}\n{line}"), format!("{line}\n{text}"), format!("{text}{line}")];
            edit(".env", &line, &new[place as usize])
        };
        let uses: [_; 40] =
            std::array::from_fn(|n| if n % 2 == 0 { change() } else { read(".env") });
        let dir = project(&real);
        for answer in use_tools("", &editor("", dir.path()), uses).await {
            assert!(!answer.to_lowercase().contains("hush"), "{answer}");
            written += usize::from(answer == "wrote .env");
        }
        let after = text_of(dir.path(), ".env");
        assert!(LINES.iter().all(|(line, _)| after.contains(line)), "{after}");
    }
    assert!(written > 40, "{written}");
}

#[tokio::test]
async fn a_file_is_known_by_its_name_and_templates_are_plain() {
    let masked = [
        ".env.local",
        ".env.production.local",
        ".env-old",
        ".env~",
        ".ENV",
        ".envrc",
        ".dev.vars",
        "api/prod.env",
        "prod.env.bak",
        "example.com.env",
    ];
    let plain = [
        ".env.example",
        ".env.local.sample",
        ".env.template",
        ".env.dist",
        "example.env",
        ".environment",
        "app.env.ts",
        "venv/.env/pyvenv.cfg",
    ];
    let dir = TempDir::new().unwrap();
    masked.iter().chain(&plain).for_each(|name| put(dir.path(), name, "A=hush"));
    let request = editor("", dir.path());
    assert_eq!(use_tools("", &request, masked.map(read)).await, ["A=[secret]"; 10]);
    assert_eq!(use_tools("", &request, plain.map(read)).await, ["A=hush"; 8]);
}

#[tokio::test]
async fn links_to_and_from_a_dotenv_file_are_masked() {
    let dir = project("A=hush\n");
    put(dir.path(), ".gitignore", ".env\n");
    put(dir.path(), "vault/web", "A=hush\n");
    fs::create_dir_all(dir.path().join("apps/web")).unwrap();
    symlink("../../vault/web", dir.path().join("apps/web/.env")).unwrap();
    symlink(".env", dir.path().join(".env.example")).unwrap();
    fs::hard_link(dir.path().join(".env"), dir.path().join("hard")).unwrap();
    let request = editor("", dir.path());
    let names = [".env.example", "apps/web/.env", "vault/web", "hard"];
    assert_eq!(use_tools("", &request, names.map(read)).await, ["A=[secret]\n"; 4]);

    let add = |path| edit(path, "A=", "B=\nA=");
    let uses = [add("hard"), add("apps/web/.env"), search("A=", "")];
    let [.., found] = use_tools("", &request, uses).await;
    assert_eq!(found, "hard:2: A=[secret]\nvault/web:2: A=[secret]\n");
    assert_eq!(text_of(dir.path(), "vault/web"), "B=\nA=hush\n");
}

#[tokio::test]
async fn a_prompt_that_names_the_file_gets_it_whole() {
    let dir = project("A=hush");
    put(dir.path(), "config/.env.test", "A=hush");
    let (whole, masked) = ("A=hush", "A=[secret]");
    for (tools, expected) in [
        ("Read, Read(.env)", [whole, masked]),
        ("Read(./.env), Read(config/**)", [whole, masked]),
        ("Read(.env*)", [whole, whole]),
        ("Read(*), Edit(.env), Grep(.env)", [masked, masked]),
    ] {
        let request = editor(&format!("tools: {tools}"), dir.path());
        let uses = [read(".env"), read("config/.env.test")];
        assert_eq!(use_tools("", &request, uses).await, expected, "{tools}");
    }
    let request = editor("tools: Read(.env), Grep, Edit", dir.path());
    let uses = [edit(".env", "hush", "loud"), search("A=", "")];
    let [_, found] = use_tools("", &request, uses).await;
    assert_eq!(found, ".env:1: A=loud\nconfig/.env.test:1: A=[secret]\n");
}
