//! A secret that an agent echoes, in pieces and on every stream, is in nothing that preflow writes.

use std::fs;
use std::path::Path;

use preflow_test_support::Sandbox;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::BINARY;
use crate::mock::model::says;
use crate::mock::server::{Response, Server};
use crate::mock::stdio::MockProgram;

fn report(text: &str, more: &Value) -> String {
    let value = json!({ "text": text, "more": more });
    json!({ "status": "done", "summary": text, "handoff": text, "value": value }).to_string()
}

/// Runs an agent that fails once and then answers, and looks for each line of the secret in all that is left.
fn assert_kept_out(mut sandbox: Sandbox, settings: &str, secret: &str) {
    sandbox.write("../home/config.toml", format!("agent = 'it'\n[agents.it]\n{settings}"));
    sandbox.set_env("PREFLOW_SECRET_TOKEN", secret);
    let lines = [
        "run noisy --json --events ../home/events --record ../home/recording",
        "show last talk",
        "show last --json",
        "show last --html ../home/page.html",
    ];
    let printed = lines.map(|line| sandbox.line(line).exits(0)).map(|ran| ran.stdout + &ran.stderr);
    assert!(printed[2].contains("[secret]"), "{}", printed[2]);
    for text in printed.into_iter().chain(files(&sandbox.home())) {
        for line in secret.lines().map(str::trim) {
            let escaped = Value::from(line).to_string();
            for form in [line, &escaped[1..escaped.len() - 1]] {
                assert!(!text.contains(form), "{form:?} is in:\n{text}");
            }
        }
    }
}

fn files(folder: &Path) -> impl Iterator<Item = String> {
    let contents =
        folder.read_dir().unwrap().filter_map(|entry| fs::read(entry.unwrap().path()).ok());
    contents.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// `dd` writes so many bytes at a time.
fn by_a_command(secret: &str, more: &Value, piece: usize) {
    let sandbox = Sandbox::new(BINARY);
    let echo = format!(r#"printf '%s\n' "$PREFLOW_SECRET_TOKEN" | dd bs={piece} status=none"#);
    let script =
        format!(r#"{echo}; {echo} >&2; {echo} | cat -n >&2; [ $PREFLOW_ATTEMPT = 2 ] || exit 1"#);
    sandbox.agent().before_reply("talk", &script);
    sandbox.agent().reply("talk", report(secret, more));
    let settings = format!("use = '{}'", sandbox.agent().spec());
    assert_kept_out(sandbox, &settings, secret);
}

fn by_a_model(secret: &str) {
    let refusal = Response::new(500, json!({ "error": { "message": secret } }));
    let replies =
        [says(secret), says(&format!("{secret}\n{}", report(secret, &json!({ secret: 1 }))))];
    let server = Server::scripted([refusal].into_iter().chain(replies));
    let settings = format!("use = 'openai:small'\nurl = '{}/v1'\nmax_retries = 0", server.url);
    assert_kept_out(Sandbox::new(BINARY), &settings, secret);
}

fn by_a_coding_agent(secret: &str, piece: usize) {
    let text = secret.to_owned();
    let program = MockProgram::new(r#"printf '%s\n' "$PREFLOW_SECRET_TOKEN" >&2"#, move |wire| {
        let prompt = wire.prompted();
        wire.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "1", "title": text }));
        let reply = Vec::from_iter(format!("{text}\n{}", report(&text, &Value::Null)).chars());
        reply.chunks(piece).for_each(|piece| wire.say(&String::from_iter(piece)));
        wire.respond(&prompt, json!({ "stopReason": "end_turn" }));
    });
    assert_kept_out(Sandbox::new(BINARY), &format!("use = 'acp:{}'", program.command), secret);
    program.finish();
}

#[test]
fn a_key_of_fifty_lines() {
    let body = (0..48_u64)
        .map(|line| format!("{:064x}\n", (line + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    let key = format!(
        "-----BEGIN PRIVATE KEY-----\n{}-----END PRIVATE KEY-----\n",
        String::from_iter(body)
    );
    by_a_command(&key, &Value::Null, 4_096);
}

#[test]
fn digits_that_come_back_as_a_number() {
    by_a_command("4815162342", &json!([4_815_162_342_u64]), 3);
}

fn secret() -> impl Strategy<Value = String> {
    let alphabets = [
        "[A-Za-z0-9+/=]{12,70}",
        "[!-~]{12,40}",
        "[а-я一-龥😀-🙏]{6,30}",
        r#"x["\\ '<&%a-f]{12,30}x"#,
    ];
    let lines = select(alphabets.to_vec()).prop_flat_map(|alphabet| vec(alphabet, 1..60));
    (lines, select(&["\n", "\r\n"][..])).prop_map(|(lines, end)| lines.join(end))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(18), failure_persistence: None, max_shrink_iters: 20, ..Config::with_cases(12) })]

    #[test]
    fn any_secret_on_any_stream(secret in secret(), piece in 1..40_usize) {
        by_a_command(&secret, &Value::Null, piece);
        by_a_model(&secret);
        by_a_coding_agent(&secret, piece);
    }
}
