//! `--record` and `replay:`.

use std::path::Path;

use preflow::Secret;
use preflow::agent::{Agent, Error, Record, Repair, Replay, Reply, Request, Session};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::task::{assert_has, attempt, editor, put, request, text_of};

/// Always gives the same answer.
struct FixedReply(Result<Reply, Error>);

impl Agent for FixedReply {
    async fn reply(&self, _: &Request, _: &mut Session) -> Result<Reply, Error> {
        self.0.clone()
    }
}

async fn record(file: &Path, request: &Request, answer: Result<Reply, Error>) {
    _ = attempt(&Record::new(FixedReply(answer), file).unwrap(), request).await;
}

async fn replay(file: &Path, request: &Request) -> Result<Reply, Error> {
    attempt(&Replay::open(file).unwrap(), request).await
}

#[tokio::test]
async fn a_recording_is_readable_and_holds_no_secret() {
    let dir = TempDir::new().unwrap();
    let mut request = editor("", dir.path());
    request.run = "r1".parse().unwrap();
    request.brief = format!("Look in {}/src.\n", dir.path().display());
    request.secrets.push(("PREFLOW_SECRET_PIN".into(), Secret::new("hunter2")));
    record(&dir.path().join("tape"), &request, Ok(Reply::text("The pin is hunter2.\n{\"a\": 1}")))
        .await;
    insta::assert_snapshot!(text_of(dir.path(), "tape"), @r#"
    # A preflow recording. Replay it with `--agent replay:FILE`.
    version = 2
    run = "r1"

    [[exchange]]
    task = "draft"
    attempt = 1
    prompt = """
    The contract.

    Look in $DIR/src.
    """
    reply = """
    The pin is [secret].
    {"a": 1}"""
    "#);
}

#[tokio::test]
async fn failures_repairs_and_retries_are_replayed() {
    let dir = TempDir::new().unwrap();
    let (file, first) = (dir.path().join("tape"), request(""));
    let mut second = first.clone();
    second.attempt = 2;
    let mut repair = second.clone();
    repair.repairs.push(Repair::new("{", vec!["cut off".into()]));
    record(&file, &first, Err(Error::new("overloaded"))).await;
    record(&file, &second, Ok(Reply::CutOff("{".into()))).await;
    record(&file, &repair, Ok(Reply::text("{}"))).await;

    assert_eq!(replay(&file, &repair).await.unwrap(), Reply::text("{}"));
    assert_eq!(replay(&file, &second).await.unwrap(), Reply::CutOff("{".into()));
    let error = replay(&file, &request("")).await.unwrap_err();
    assert_eq!((error.to_string().as_str(), error.is_permanent()), ("overloaded", false));
    repair.repairs.push(Repair::new("{}", vec!["status: missing".into()]));
    assert_has(replay(&file, &repair).await.unwrap_err(), "is now refused (status: missing)");
}

#[tokio::test]
async fn a_changed_request_is_reported_on_every_attempt() {
    let dir = TempDir::new().unwrap();
    let (file, mut request) = (dir.path().join("tape"), request(""));
    record(&file, &request, Ok(Reply::text("hello"))).await;
    request.brief = "Another brief.".into();
    for number in [1, 2] {
        request.attempt = number;
        let error = replay(&file, &request).await.unwrap_err();
        assert_has(&error, "line 3 was: The brief.\nand is now: Another brief.");
        assert!(error.is_permanent());
    }
    request.task = "draft[0]".parse().unwrap();
    assert_has(replay(&file, &request).await.unwrap_err(), "has no reply for `draft[0]`");
}

#[tokio::test]
async fn a_new_run_replaces_a_recording_and_nothing_else() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("tape");
    record(&file, &request(""), Ok(Reply::text("old"))).await;
    drop(Record::new(FixedReply(Ok(Reply::text(""))), &file).unwrap());
    assert_has(text_of(dir.path(), "tape"), "old");
    record(&file, &request(""), Ok(Reply::text("new"))).await;
    assert_eq!(text_of(dir.path(), "tape").matches("[[exchange]]").count(), 1);

    put(dir.path(), "tape", "My notes.");
    assert_has(Record::new(FixedReply(Ok(Reply::text(""))), &file).err().unwrap(), "left as it is");
    assert_eq!(text_of(dir.path(), "tape"), "My notes.");
}

#[tokio::test]
async fn a_recording_is_read_however_it_was_saved() {
    let dir = TempDir::new().unwrap();
    let file = dir.path().join("tape");
    record(&file, &request(""), Ok(Reply::text("a\nb\r\nc"))).await;
    let clean = text_of(dir.path(), "tape");
    let windows = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n"));
    for bytes in
        [windows.clone().into_bytes(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
    {
        put(dir.path(), "tape", bytes);
        assert_eq!(replay(&file, &request("")).await.unwrap(), Reply::text("a\nb\r\nc"));
    }
    for (text, expected) in [
        (clean.replace("version = 2", "version = 3\nnews = true").into_bytes(), "version 3"),
        (clean.replace("attempt = 1", "attempt = one").into_bytes(), "tape:7: this is not a valid"),
        (clean.replace("prompt =", "promtp =").into_bytes(), "promtp"),
        ([clean.as_bytes(), b"# caf\xe9"].concat(), "not UTF-8"),
    ] {
        put(dir.path(), "tape", text);
        assert_has(Replay::open(&file).unwrap_err(), expected);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_comes_back_as_it_was(text in "(\"|'|\\\\|\r|\n|\t|\0|\u{feff}|\\[\\[exchange\\]\\]|.){0,30}") {
        let dir = TempDir::new().unwrap();
        let (file, mut request) = (dir.path().join("tape"), request(""));
        request.brief.clone_from(&text);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(record(&file, &request, Ok(Reply::text(&text))));
        prop_assert_eq!(runtime.block_on(replay(&file, &request)).unwrap(), Reply::Text(text));
    }
}
