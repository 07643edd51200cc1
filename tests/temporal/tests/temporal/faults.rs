//! Workers and servers that die, do not fit or are not there, and runs at Temporal's limits.

use std::process::Command;

use preflow_temporal_suite::server::{DevServer, Process, free_port, wait_until};

use crate::{Desk, Said};

fn finish(client: std::process::Child) -> Said {
    client.wait_with_output().unwrap().into()
}

fn signal(name: &str, pid: u32) {
    assert!(Command::new("kill").args([name, &pid.to_string()]).status().unwrap().success());
}

#[test]
fn with_no_server_nothing_runs() {
    let desk = Desk { address: Some(format!("127.0.0.1:{}", free_port())), ..Desk::new(None) };
    for words in [&["run", "steps"][..], &["runs"], &["worker"]] {
        desk.call(words).exits(2).complains("cannot connect to Temporal at 127.0.0.1");
    }
    desk.call(&["run", "mixed", "--agent", "manual"]).exits(2).complains("`worker`");
}

#[test]
#[ignore = "needs a Temporal server"]
fn another_worker_goes_on_when_one_is_killed_or_stopped_in_a_task() {
    let server = DevServer::start(false);
    for name in ["-KILL", "-TERM"] {
        let desk = Desk::new(Some(&server));
        let first = desk.worker(&[]);
        let client = desk.start_held();
        let second = desk.worker(&[]);
        signal(name, first.0.id());
        wait_until("the step is taken over", || desk.steps() == "first second second");
        desk.release();

        assert_eq!(finish(client).exits(0).json()["tasks"][1]["attempts"], 2);
        assert_eq!(desk.steps(), "first second second third");
        assert_eq!(desk.trace()[2].1, second.0.id());
    }
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_run_and_its_client_outlive_a_restart_of_the_server() {
    let mut server = DevServer::start(true);
    let desk = Desk::new(Some(&server));
    let _worker = desk.worker(&[]);
    let client = desk.start_held();
    server.restart();
    desk.release();
    finish(client).exits(0);
    // The step that was under way may have been taken for lost. The finished one is never repeated.
    assert_eq!(desk.steps().replace("second second", "second"), "first second third");
}

#[test]
#[ignore = "needs a Temporal server"]
fn ctrl_c_ends_the_task_and_resume_goes_on_from_it() {
    let server = DevServer::start(false);
    let desk = Desk::new(Some(&server));
    let _worker = desk.worker(&[]);
    let client = desk.start_held();
    wait_until("the run is listed", || {
        desk.call(&["runs", "--json"]).json()[0]["status"] == "running"
    });
    signal("-INT", client.id());
    let said = finish(client).exits(130);
    assert_eq!(said.json()["tasks"][1]["state"], "pending");
    said.complains(&format!("--temporal {}", server.address()));
    desk.release();
    desk.call(&["resume", "last"]).exits(0);
    assert_eq!(desk.steps(), "first second second third");
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_run_waits_for_a_worker_with_its_version_of_the_flow() {
    let server = DevServer::start(false);
    let desk = Desk::new(Some(&server));
    let other = Process(desk.worker_command(&[]).env("OTHER_VERSION", "1").spawn().unwrap());
    desk.call(&["run", "steps"])
        .exits(1)
        .complains("built from a different version of the flow `steps`");
    assert_eq!(desk.steps(), "");
    drop(other);
    let _worker = desk.worker(&[]);
    wait_until("the run goes on", || desk.steps() == "first second third");
}

#[test]
#[ignore = "needs a Temporal server"]
fn a_run_stays_on_the_site_that_has_its_files() {
    let server = DevServer::start(false);
    let desk = Desk::new(Some(&server));
    let _workers = ["north", "south"].map(|site| desk.worker(&["--site", site]));
    for _ in 0..3 {
        desk.call(&["run", "steps"]).exits(0);
        desk.call(&["resume", "last", "--from", "third"]).exits(0);
    }
    assert_eq!(desk.trace().len(), 12);
    assert!(
        desk.trace().chunks(4).all(|run| run.iter().all(|step| step.1 == run[0].1)),
        "{:?}",
        desk.trace()
    );
    desk.call(&["run", "mixed"]).exits(2).complains("on the worker, `plan` is an agent task");
}

#[test]
#[ignore = "needs a Temporal server"]
fn what_is_too_large_for_a_payload_fails_its_task_once() {
    let server = DevServer::start(false);
    let desk = Desk::new(Some(&server));
    let _worker = desk.worker(&[]);
    let run = |bytes: usize, exit| {
        desk.call(&["run", "large", "--json", "--input", &format!("bytes={bytes}")])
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
    let desk = Desk::new(Some(&server));
    let _worker = desk.worker(&[]);
    let summary = desk.call(&["run", "wide", "--input", "width=1500", "--json"]).exits(0).json();
    assert_eq!(summary["values"]["sum"], 1500 * 1499);
    let attempts =
        summary["tasks"].as_array().unwrap().iter().map(|task| task["attempts"].as_u64().unwrap());
    assert_eq!(attempts.sum::<u64>(), 1 + 2 + 1500 + 1);
    assert!(server.ask(&["workflow", "list"]).unwrap().contains("ContinuedAsNew"));
}
