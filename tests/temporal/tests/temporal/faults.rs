//! Workers and servers that die, do not fit or are not there, and runs at Temporal's limits.

use std::process::Command;

use preflow_temporal_suite::server::DevServer;
use preflow_test_support::{Process, Ran, free_port, wait_until};

use crate::Project;

fn finish(client: std::process::Child) -> Ran {
    client.wait_with_output().unwrap().into()
}

fn signal(name: &str, pid: u32) {
    assert!(Command::new("kill").args([name, &pid.to_string()]).status().unwrap().success());
}

#[test]
fn with_no_server_nothing_runs() {
    let project =
        Project { address: Some(format!("127.0.0.1:{}", free_port())), ..Project::new(None) };
    for words in [&["run", "steps"][..], &["runs"], &["worker"]] {
        project.call(words).exits(2).says("cannot connect to Temporal at 127.0.0.1");
    }
    project.call(&["run", "mixed", "--agent", "manual"]).exits(2).says("`worker`");
}

#[test]
#[ignore = "needs a Temporal server"]
fn another_worker_goes_on_when_one_is_killed_or_stopped_in_a_task() {
    let server = DevServer::start(false);
    for name in ["-KILL", "-TERM"] {
        let project = Project::new(Some(&server));
        let first = project.worker(&[]);
        let client = project.start_held();
        let second = project.worker(&[]);
        signal(name, first.0.id());
        wait_until("the step is taken over", || project.steps() == "first second second");
        project.release();

        assert_eq!(finish(client).exits(0).json()["tasks"][1]["attempts"], 2);
        assert_eq!(project.steps(), "first second second third");
        assert_eq!(project.trace()[2].1, second.0.id());
    }
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_run_and_its_client_outlive_a_restart_of_the_server() {
    let mut server = DevServer::start(true);
    let project = Project::new(Some(&server));
    let _worker = project.worker(&[]);
    let client = project.start_held();
    server.restart();
    project.release();
    finish(client).exits(0);
    // The step that was under way may have been taken for lost. The finished one is never repeated.
    assert_eq!(project.steps().replace("second second", "second"), "first second third");
}

#[test]
#[ignore = "needs a Temporal server"]
fn ctrl_c_ends_the_task_and_resume_goes_on_from_it() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let _worker = project.worker(&[]);
    let client = project.start_held();
    wait_until("the run is listed", || {
        project.call(&["runs", "--json"]).json()[0]["status"] == "running"
    });
    signal("-INT", client.id());
    let ran = finish(client).exits(130);
    assert_eq!(ran.json()["tasks"][1]["state"], "pending");
    ran.says(&format!("--temporal {}", server.address()));
    project.release();
    project.call(&["resume", "last"]).exits(0);
    assert_eq!(project.steps(), "first second second third");
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_run_waits_for_a_worker_with_its_version_of_the_flow() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let other = Process::spawn(project.worker_command(&[]).env("OTHER_VERSION", "1"));
    project
        .call(&["run", "steps"])
        .exits(1)
        .says("built from a different version of the flow `steps`");
    assert_eq!(project.steps(), "");
    drop(other);
    let _worker = project.worker(&[]);
    wait_until("the run goes on", || project.steps() == "first second third");
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_run_stays_on_the_site_that_has_its_files() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let _workers = ["north", "south"].map(|site| project.worker(&["--site", site]));
    for _ in 0..3 {
        project.call(&["run", "steps"]).exits(0);
        project.call(&["resume", "last", "--from", "third"]).exits(0);
    }
    assert_eq!(project.trace().len(), 12);
    assert!(
        project.trace().chunks(4).all(|run| run.iter().all(|step| step.1 == run[0].1)),
        "{:?}",
        project.trace()
    );
    project.call(&["run", "mixed"]).exits(2).says("on the worker, `plan` is an agent task");
}

#[test]
#[ignore = "needs a Temporal server"]
fn what_is_too_large_for_a_payload_fails_its_task_once() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let _worker = project.worker(&[]);
    let run = |bytes: usize, exit| {
        project
            .call(&["run", "large", "--json", "--input", &format!("bytes={bytes}")])
            .exits(exit)
            .json()
    };
    assert_eq!(run(600_000, 0)["values"]["length"], 1_200_000);
    for (bytes, task, what) in
        [(3_000_000, 0, "its result takes"), (1_200_000, 2, "what it reads takes")]
    {
        let task = run(bytes, 1)["tasks"][task].take();
        assert!(task["reason"].as_str().unwrap().starts_with(what), "{task}");
        assert_eq!(task["attempts"], 1);
    }
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_long_fan_out_goes_on_in_a_new_execution_and_repeats_nothing() {
    let server = DevServer::start(false);
    let project = Project::new(Some(&server));
    let _worker = project.worker(&[]);
    let summary = project.call(&["run", "wide", "--input", "width=1500", "--json"]).exits(0).json();
    assert_eq!(summary["values"]["sum"], 1500 * 1499);
    let attempts =
        summary["tasks"].as_array().unwrap().iter().map(|task| task["attempts"].as_u64().unwrap());
    assert_eq!(attempts.sum::<u64>(), 1 + 2 + 1500 + 1);
    assert!(server.ask(&["workflow", "list"]).unwrap().contains("ContinuedAsNew"));
}
