//! The interval between heartbeats, as the server sees it.

use std::time::Duration;

use preflow_temporal_suite::server::DevServer;
use preflow_test_support::{Ran, eventually};
use serde_json::Value;

use crate::Project;

#[test]
fn an_interval_out_of_range_is_refused() {
    let project = Project::new(None);
    for interval in ["0s", "1h"] {
        project.call(&["worker", "--heartbeat", interval]).exits(2).says("from 1s to 10m");
    }
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_worker_beats_no_sooner_than_its_interval_and_the_timeout_follows() {
    for (options, seconds, timeout) in [(&[][..], 5, "15s"), (&["--heartbeat", "8s"], 8, "24s")] {
        let server = DevServer::start(false);
        let project = Project::new(Some(&server));
        let _worker = project.worker(options);
        let client = project.start_held();
        let workflow = eventually("the run is listed", || {
            let runs = project.call(&["runs", "--json"]).json();
            let run = runs.as_array()?.iter().find(|run| run["status"] == "running")?;
            Some(format!("preflow-{}", run["run"].as_str()?))
        });
        let ask = |command| -> Value {
            let words = ["workflow", command, "-w", &workflow, "-o", "json"];
            serde_json::from_str(&server.ask(&words).unwrap()).unwrap()
        };
        let activity = eventually("a heartbeat arrives", || {
            let activity = ask("describe")["pendingActivities"][0].take();
            activity.get("heartbeatDetails").is_some().then_some(activity)
        });
        let time = |key: &str| humantime::parse_rfc3339(activity[key].as_str().unwrap()).unwrap();
        let waited = time("lastHeartbeatTime").duration_since(time("lastStartedTime")).unwrap();
        assert!(waited >= Duration::from_secs(seconds), "{activity}");
        let history = ask("show").to_string();
        assert!(history.contains(&format!(r#""heartbeatTimeout":"{timeout}""#)), "{history}");

        project.release();
        Ran::from(client.wait_with_output().unwrap()).exits(0);
        assert_eq!(project.steps(), "first second third");
    }
}
