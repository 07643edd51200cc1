//! A flow that calls another.

use preflow_temporal::Temporal;
use preflow_temporal_suite::server::{self, DevServer};
use preflow_test_support::{Ran, wait_until};
use serde_json::json;

use crate::{Project, SECRET, histories};

#[test]
#[ignore = "needs a Temporal server"]
fn a_call_outlives_its_worker_waits_keeps_its_traits_and_replays() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    project.sandbox.write("weather", format!("rain on {SECRET}"));
    project.sandbox.write("hold-visit[0]/stay", "");
    let mut first = project.worker(&[]);
    let client = project.command(&["run", "tour", "--json"]).spawn().unwrap();
    wait_until("the call is held", || project.steps() == "visit[0]/arrive visit[0]/stay");
    project.sandbox.write("weather", "sun");
    first.0.kill().unwrap();
    let _second = project.worker(&[]);
    std::fs::remove_file(project.sandbox.path("hold-visit[0]/stay")).unwrap();

    let waiting = Ran::from(client.wait_with_output().unwrap()).exits(3).json();
    let rate = &waiting["tasks"][3];
    assert_eq!(
        json!([rate["id"], rate["program"], rate["waiting"]["question"]]),
        json!(["visit[0]/rate", "visit", "How was Ayr?"])
    );
    let answer =
        |answer, exit| project.call(&["resume", "last", "--json", "--answer", answer]).exits(exit);
    answer("visit[0]/rate=many", 2).says("does not fit");
    answer("visit[0]/rate=2", 3);
    let reports = |stars: [u8; 2]| {
        let by = format!("by [secret] ({})", SECRET.len());
        json!([
            format!("Ayr, rain on [secret], {}, {by}", stars[0]),
            format!("Bath, sun, {}, {by}", stars[1])
        ])
    };
    assert_eq!(answer("visit[1]/rate=5", 0).json()["values"]["report"], reports([2, 5]));
    assert_eq!(
        project.steps(),
        "visit[0]/arrive visit[0]/stay visit[0]/stay visit[1]/arrive visit[1]/stay"
    );
    let shown = project.call(&["show", "last", "--json"]).exits(0).json();
    assert_eq!(shown["values"]["report"], reports([2, 5]));

    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let temporal = Temporal::new(server::connect(&server.address()).await, "preflow");
        let history =
            temporal.history(&shown["run"].as_str().unwrap().parse().unwrap()).await.unwrap();
        let text = String::from_utf8_lossy(&history);
        assert!(text.contains("rain on") && !text.contains(SECRET));
        histories::replay("tour", &history).await;
    });

    project.call(&["resume", "last", "--from", "visit/write"]).exits(3);
    assert!(project.steps().ends_with("visit[1]/stay visit[0]/arrive visit[0]/stay"));
}
