//! `--prompts remote`, against a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::thread;

use preflow_test_support::{Ran, Sandbox};

use crate::{AGENT_FOLDER, HOME, prompts_loaded, sandbox};

/// Serves the program's own `agent/` folder, except that `special` gives the whole response for one file.
/// An empty response is never sent, and the connection is held open.
fn serve(special: Option<(&'static str, Vec<u8>)>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1/", listener.local_addr().unwrap());
    thread::spawn(move || {
        let mut held = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let target =
                head.first().and_then(|line| line.split([' ', '?']).nth(1)).unwrap_or_default();
            let name = target.strip_prefix("/v1/team-memo/").unwrap_or("outside");
            let answer = match (&special, std::fs::read(format!("{AGENT_FOLDER}/{name}"))) {
                (Some((special, answer)), _) if *special == name => answer.clone(),
                (_, Ok(bytes)) => response(200, bytes),
                (_, Err(_)) => response(404, ""),
            };
            // The client hangs up on the rest once one file has failed.
            let _ = stream.write_all(&answer);
            held.extend(answer.is_empty().then_some(stream));
        }
    });
    url
}

fn response(status: u16, body: impl AsRef<[u8]>) -> Vec<u8> {
    let head = format!(
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
        body.as_ref().len()
    );
    [head.as_bytes(), body.as_ref()].concat()
}

fn run_from(sandbox: &Sandbox, url: &str) -> Ran {
    sandbox.write("remote.toml", format!("[prompts]\nurl = {url:?}\n"));
    sandbox.line("run team-memo --prompts remote --config remote.toml --events events.jsonl")
}

fn requests(sandbox: &Sandbox) -> [String; 2] {
    ["draft", "sign-off"].map(|task| sandbox.agent().request(task))
}

fn embedded_requests() -> [String; 2] {
    let sandbox = sandbox();
    sandbox.line("run team-memo").exits(0);
    requests(&sandbox)
}

#[test]
fn the_fetched_and_the_embedded_set_give_identical_requests() {
    let sandbox = sandbox();
    run_from(&sandbox, &serve(None)).exits(0);
    assert_eq!(prompts_loaded(&sandbox)["source"], "remote");
    assert_eq!(requests(&sandbox), embedded_requests());
}

#[test]
fn a_server_may_lack_the_programs_own_frame() {
    let sandbox = sandbox();
    run_from(&sandbox, &serve(Some(("frame/task.md", response(404, ""))))).exits(0);
    assert_eq!(prompts_loaded(&sandbox)["source"], "remote");
    assert_eq!(requests(&sandbox), embedded_requests());
}

#[test]
fn a_remote_file_comes_after_a_local_one_and_before_the_embedded_one() {
    let sandbox = sandbox();
    let url = serve(Some(("partials/tone.md", response(200, "Be remote."))));
    run_from(&sandbox, &url).exits(0);
    assert!(sandbox.agent().request("draft").starts_with("Write a memo on lunch. Be remote."));
    assert!(
        sandbox
            .line("prompts diff team-memo --prompts remote --config remote.toml")
            .exits(0)
            .stdout
            .contains("+Be remote.")
    );
    sandbox.write(format!("{HOME}/partials/tone.md"), "Be local.");
    run_from(&sandbox, &url).exits(0);
    assert!(sandbox.agent().request("draft").starts_with("Write a memo on lunch. Be local."));
}

#[test]
fn one_bad_file_brings_back_the_whole_embedded_set() {
    let embedded = embedded_requests();
    for (answer, cause) in [
        (response(404, ""), "404"),
        (response(500, "Oops"), "500"),
        (response(302, ""), "redirects are not followed"),
        (response(200, "{{memo.author}}"), "[P001]"),
        (response(200, "---\nreport: false\n---\nSign."), "[P041]"),
        (response(200, ""), "[P021]"),
        (response(200, "<!DOCTYPE html><title>Log in</title>"), "a web page"),
        (response(200, vec![b'a'; 2 << 20]), "1 MiB"),
        (b"HTTP/1.1 200 X\r\ncontent-length: 99\r\n\r\nCut o".to_vec(), "sign-off.md"),
    ] {
        let sandbox = sandbox();
        run_from(&sandbox, &serve(Some(("sign-off.md", answer))))
            .exits(0)
            .says("the embedded prompts are used")
            .says(cause);
        assert_eq!(prompts_loaded(&sandbox)["source"], "fallback");
        assert_eq!(requests(&sandbox), embedded);
    }
}

#[test]
fn a_server_that_hangs_is_given_up_on_and_local_overrides_still_apply() {
    let sandbox = sandbox();
    sandbox.write(format!("{HOME}/sign-off.md"), "Mine.");
    run_from(&sandbox, &serve(Some(("draft.md", Vec::new()))))
        .exits(0)
        .says("did not answer within 5 seconds");
    assert!(sandbox.agent().request("sign-off").starts_with("Mine."));
}

#[test]
fn no_message_shows_a_password_or_a_query() {
    let sandbox = sandbox();
    let url = serve(Some(("draft.md", response(500, "")))).replace("//", "//user:hunter2@")
        + "?token=hunter2";
    let ran = run_from(&sandbox, &url).exits(0).says("/v1/team-memo/draft.md: 500");
    assert!(!(ran.stderr + &sandbox.read("events.jsonl")).contains("hunter2"));
    sandbox.line("prompts check team-memo --prompts remote --config remote.toml").exits(1);
}

#[test]
fn a_missing_or_malformed_address_is_the_users_to_mend() {
    let sandbox = sandbox();
    sandbox.line("run team-memo --prompts remote").exits(2).says("prompts.url");
    run_from(&sandbox, "prompts/remote").exits(2).says("is not a URL");
}
