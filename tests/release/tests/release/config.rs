//! A config with every key of the release's, and the release's list of trusted folders.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use preflow_test_support::Sandbox;
use serde_json::{Value, json};

use crate::fixtures;

const RUN: &str = "run memo --input subject=tides";

fn sandbox(config: &str) -> Sandbox {
    let sandbox = fixtures::sandbox("memo");
    sandbox.write("../home/config.toml", config);
    sandbox.write("../user/my-prompts/memo/cover.md", "Mine: {{title}}\n");
    sandbox
}

#[test]
fn the_home_config_is_obeyed() {
    let sandbox = sandbox(&fixtures::text("config/config.toml"));
    for task in ["draft", "review"] {
        sandbox.agent().before_reply(task, "echo $PREFLOW_MODEL $PREFLOW_EFFORT $TEAM >> seen");
    }
    assert_eq!(sandbox.line(RUN).exits(0).stdout, "Mine: Tides\n");
    assert_eq!(sandbox.read("seen"), "tiny least tides\nusual some tides\n");
    let shown = sandbox.line("show last --json").exits(0).json();
    assert_eq!(shown["flags"], json!({"formal": true, "signed": false}));
    assert_eq!(shown["sittings"][0]["jobs"], 2);
}

#[test]
fn a_project_config_in_json_wins() {
    let sandbox = sandbox(&fixtures::text("config/config.toml"));
    sandbox.write("project.json", fixtures::text("config/project.json"));
    sandbox.line(&format!("{RUN} --config project.json")).exits(0);
    let shown = sandbox.line("show last --json").exits(0).json();
    assert_eq!(shown["flags"], json!({"formal": true, "signed": true}));
    assert_eq!(shown["sittings"][0]["jobs"], 3);
}

#[test]
fn a_model_api_gets_its_settings() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let mut sandbox =
        sandbox(&fixtures::text("config/config.toml").replace("model.example", &address));
    sandbox.set_env("LOCAL_KEY", "local-key");
    sandbox.set_env("FILES_TOKEN", "files-token");
    // The servers must be there, and are not started: no prompt of `memo` names one.
    sandbox.sh("touch ../home/files-mcp && chmod +x ../home/files-mcp");
    let replies = ["draft", "review"].map(|task| sandbox.read(format!("../agent/{task}.reply")));
    let server = serve(listener, replies);

    let run = sandbox.line(&format!("{RUN} --agent local --json")).exits(0).json();
    // A million tokens each way, at 1 and 2 for `tiny` and at 10 and 20 for `large`.
    assert_eq!(run["usage"]["cost"], 33.0);
    let [(head, draft), (_, review)] = server.join().unwrap();
    assert!(head.starts_with("post /v1/chat/completions") && head.contains("bearer local-key"));
    assert_eq!([&draft["model"], &review["model"]], ["tiny", "large"]);
    assert_eq!(draft["temperature"], 0.5);
    assert_eq!(draft.get("max_tokens").unwrap_or(&draft["max_completion_tokens"]), 512);
}

/// Answers a chat completion with each reply, and gives each request's head in lower case and its body.
fn serve(listener: TcpListener, replies: [String; 2]) -> JoinHandle<[(String, Value); 2]> {
    let answer = move |reply| {
        let mut stream = BufReader::new(listener.accept().unwrap().0);
        let mut head = String::new();
        while stream.read_line(&mut head).unwrap() > "\r\n".len() {}
        head.make_ascii_lowercase();
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut request = vec![0; length.unwrap().parse().unwrap()];
        stream.read_exact(&mut request).unwrap();

        let body = json!({
            "choices": [{"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 1_000_000, "completion_tokens": 1_000_000},
        });
        let status = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close";
        write!(stream.get_mut(), "{status}\r\n\r\n{body}").unwrap();
        (head, serde_json::from_slice(&request).unwrap())
    };
    thread::spawn(move || replies.map(answer))
}

#[test]
fn the_trusted_folders_stay_trusted() {
    let sandbox = fixtures::sandbox("memo");
    let root = fixtures::root(&sandbox).as_bytes().escape_ascii().to_string();
    sandbox.write("../home/trusted", fixtures::text("trusted").replace(fixtures::OLD_ROOT, &root));
    let run = |folder: &str| {
        sandbox.write(format!("{folder}/preflow.toml"), "[flags]\nformal = true\n");
        sandbox.run(&["run", "memo", "--input", "subject=tides", "--dry-run", "--dir", folder])
    };
    for folder in [".", "Ada's café"] {
        assert!(run(folder).exits(0).stdout.contains("Be formal."));
    }
    run("other").exits(2);
    sandbox.run(&["trust", "--revoke", "Ada's café"]).exits(0);
    run("Ada's café").exits(2);
}
