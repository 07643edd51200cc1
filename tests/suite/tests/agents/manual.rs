//! `--agent manual`, through the library.

use std::path::Path;

use preflow::agent::{Manual, Reply, Request};
use preflow::{EventKind, Status};
use preflow_suite::requests::triage;
use tempfile::TempDir;

use crate::task::{assert_has, attempt, editor, request, text_of};

async fn written(request: &Request) -> String {
    let dir = TempDir::new().unwrap();
    let Ok(Reply::Later(file)) = attempt(&Manual::new(dir.path()), request).await else {
        panic!("it did not wait")
    };
    std::fs::read_to_string(file).unwrap()
}

#[tokio::test]
async fn a_request_names_its_folder_and_its_tools() {
    let mut task =
        editor("tools: Read, Bash(git log:*)\ndisallowedTools: WebFetch", Path::new("/shop"));
    insta::assert_snapshot!(written(&task).await, @r"
    The contract.

    The brief.

    ## Folder and tools

    Work in this folder, whose files you may change:

    ```text
    /shop
    ```

    Use only these tools:

    ```text
    Read
    Bash(git log:*)
    ```

    Never use these tools:

    ```text
    WebFetch
    ```
    ");
    task.edits = false;
    assert_has(written(&task).await, "Work in this folder, and change no file:");
    assert_has(
        written(&request("tools: []")).await,
        "no folder. Read and change no file.\n\nUse no tools.",
    );
}

#[tokio::test]
async fn a_request_waits_in_its_file_until_a_reply_to_it_is_taken() {
    let dir = TempDir::new().unwrap();
    let run = triage::PROGRAM.run(triage::Inputs::new("It broke.")).agent(Manual::new(dir.path()));
    let mut run = run.start().await.unwrap();
    let folder = dir.path().join(run.id().as_str());
    let good = r#"{"value": {"title": "Broken", "severity": "low"}, "status": "done"}"#;
    let mut replies = [("It broke.", "No idea."), ("Your last reply", good)].into_iter();
    while let Some(event) = run.next_event().await {
        if matches!(event.kind, EventKind::TaskWaiting { .. }) {
            let (expected, reply) = replies.next().unwrap();
            assert_has(text_of(&folder, "classify.md"), expected);
            assert!(!folder.join("answered").exists());
            run.reply("classify", reply).await.unwrap();
        }
    }
    assert_eq!(run.summary().await.unwrap().status, Status::Done);
    assert!(!folder.join("classify.md").exists());
    assert_has(text_of(&folder, "answered/classify.md"), "It broke.");
}
