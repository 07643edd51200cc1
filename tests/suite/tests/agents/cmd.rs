//! `cmd:` and `manual`.

use preflow::Secret;
use preflow::agent::{AnyAgent, Manual, Repair, Reply};
use tempfile::TempDir;

use crate::mock::children::{SCRIPT, have_started, survivors};
use crate::task::{KEY, agent, assert_has, attempt, editor, interrupt, put, request, text_of};

fn script(line: &str) -> AnyAgent {
    agent(&format!("cmd:sh -c '{line}'"), "")
}

#[tokio::test]
async fn the_request_is_the_input_and_the_output_is_the_reply() {
    let (cat, mut request) = (agent("cmd:cat", ""), request(""));
    let Reply::Text(echo) = attempt(&cat, &request).await.unwrap() else { panic!() };
    assert_eq!(echo.trim_end(), "The contract.\n\nThe brief.");

    request.repairs.push(Repair::new("{}", vec!["value.title: missing".into()]));
    let Reply::Text(echo) = attempt(&cat, &request).await.unwrap() else { panic!() };
    assert_has(&echo, "The brief.");
    assert_has(&echo, "value.title: missing");
}

#[tokio::test]
async fn words_are_split_and_nothing_is_expanded() {
    let reply = attempt(&agent(r#"cmd:printf %s| "a b" $PATH * ;"#, ""), &request("")).await;
    assert_eq!(reply.unwrap(), Reply::text("a b|$PATH|*|;|"));
}

#[tokio::test]
async fn it_runs_in_the_tasks_folder_and_is_told_of_the_task() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "marker", "");
    let mut request = editor("model: [opus, haiku]\neffort_it: high", dir.path());
    request.attempt = 2;
    request.secrets.push(("PREFLOW_SECRET_PIN".into(), Secret::new("1234")));
    let line = "cmd:sh -c 'echo * $PREFLOW_RUN $PREFLOW_TASK $PREFLOW_ATTEMPT $PREFLOW_MODEL $PREFLOW_EFFORT $PREFLOW_SECRET_PIN $X $HOME'";
    let agent = agent(line, "models = { haiku = 'tiny' }\nenv = { X = 'x' }");
    let expected = format!("marker {} draft 2 tiny high 1234 x\n", request.run);
    assert_eq!(attempt(&agent, &request).await.unwrap(), Reply::Text(expected));
}

#[tokio::test]
async fn a_large_request_to_a_command_that_writes_before_it_reads() {
    let mut request = request("");
    request.brief = "x".repeat(1 << 20);
    let agent = script("seq 200000; seq 200000 >&2; wc -c");
    let Reply::Text(reply) = attempt(&agent, &request).await.unwrap() else { panic!() };
    assert!(reply.ends_with(&format!("\n200000\n{}\n", request.text().len())));

    assert_eq!(attempt(&script("echo deaf"), &request).await.unwrap(), Reply::text("deaf\n"));
}

#[tokio::test]
async fn a_failure_shows_the_end_of_stderr_and_no_key() {
    let agent = script("echo fine; seq 100000 >&2; echo bad key $OPENAI_API_KEY >&2; exit 3");
    let error = attempt(&agent, &request("")).await.unwrap_err();
    let message = error.to_string();
    assert!(message.starts_with("`sh` exited with status 3: … "), "{message}");
    assert!(
        message.ends_with("100000\nbad key [secret]")
            && !message.contains(KEY)
            && message.len() < 4096
    );
    assert!(!error.is_permanent());

    assert_has(attempt(&script("kill -9 $$"), &request("")).await.unwrap_err(), "SIGKILL");
}

#[tokio::test]
async fn endless_output_is_refused() {
    assert_has(attempt(&agent("cmd:yes", ""), &request("")).await.unwrap_err(), "more than 16 MiB");
}

#[tokio::test]
async fn stray_bytes_are_borne_only_before_the_report() {
    let noisy = script(r#"printf "\377\n\140\140\140flow-report\n{}""#);
    assert_eq!(
        attempt(&noisy, &request("")).await.unwrap(),
        Reply::text("\u{fffd}\n```flow-report\n{}")
    );
    assert_has(
        attempt(&script(r#"printf "caf\351""#), &request("")).await.unwrap_err(),
        "not UTF-8",
    );
    let utf16 = script(r#"printf "\377\376o\000k\000""#);
    assert_eq!(attempt(&utf16, &request("")).await.unwrap(), Reply::text("ok"));
}

#[tokio::test]
async fn children_survive_neither_the_reply_nor_an_interruption() {
    let dir = TempDir::new().unwrap();
    let (agent, request) = (agent("cmd:sh agent.sh", ""), editor("", dir.path()));
    put(dir.path(), "agent.sh", format!("{SCRIPT}echo done"));
    assert_eq!(attempt(&agent, &request).await.unwrap(), Reply::text("done\n"));
    assert_eq!(survivors(dir.path()), 0);

    put(dir.path(), "pids", "");
    put(dir.path(), "agent.sh", format!("{SCRIPT}wait"));
    interrupt(&agent, &request, || have_started(dir.path())).await;
    assert_eq!(survivors(dir.path()), 0);
}

#[tokio::test]
async fn a_missing_folder_is_named() {
    let dir = TempDir::new().unwrap();
    let error =
        attempt(&agent("cmd:cat", ""), &editor("", &dir.path().join("gone"))).await.unwrap_err();
    assert_has(error, "gone is missing");
}

#[tokio::test]
async fn manual_writes_the_request_to_a_file() {
    let (dir, mut request) = (TempDir::new().unwrap(), request(""));
    request.task = "write-job[2]".parse().unwrap();
    let file = format!("{}/write-job.2.md", request.run);
    let reply = attempt(&Manual::new(dir.path()), &request).await.unwrap();
    assert_eq!(reply, Reply::Later(dir.path().join(&file)));
    assert!(text_of(dir.path(), &file).starts_with(&request.text()));
}
