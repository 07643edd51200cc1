//! A run on Temporal goes on only with workers whose flow has the version that the run holds.

use preflow_engine::driver::{Flow, FlowVersion, flow_of};
use preflow_release::{memo, shapes, survey, v0_1_1, words};
use serde_json::json;

/// Each flow, with the fingerprint that release 0.1.0 gave it, and the digest that later releases add.
fn versions() -> [(&'static Flow, &'static str, &'static str); 9] {
    [
        (flow_of(&memo::PROGRAM), "5a7d27dd27b4f9cb", "41cd7801abcda939"),
        (flow_of(&shapes::PROGRAM), "a0280483e80a785f", "578390c21bcfb5c4"),
        (flow_of(&survey::PROGRAM), "ab6eea08ec32500f", "22f5d868a93dccab"),
        (flow_of(&words::blocks::PROGRAM), "9f7e0d4341dfab14", "4e4beea606240d32"),
        (flow_of(&words::given::PROGRAM), "53ce5a9728efe95f", "be7dacec6a83fb8d"),
        (flow_of(&words::headers::PROGRAM), "528cf0904e758e82", "307d86d9d2a077c7"),
        (flow_of(&words::tasks::PROGRAM), "2c299a181482b6cc", "abb8bf689fc2f18e"),
        (flow_of(&words::types::PROGRAM), "3f8b8e6ed84d55be", "a93556203caab193"),
        (flow_of(&words::variables::PROGRAM), "c4e04a4428fffb6e", "553fe811fe1ce083"),
    ]
}

fn stored(version: serde_json::Value) -> FlowVersion {
    serde_json::from_value(version).unwrap()
}

#[test]
fn each_flow_has_the_version_that_its_runs_hold() {
    for (flow, fingerprint, digest) in versions() {
        let expected =
            json!({ "program": flow.name, "fingerprint": fingerprint, "digest": digest });
        assert_eq!(json!(FlowVersion::of(flow)), expected);
    }
}

#[test]
fn so_has_each_flow_of_release_0_1_1() {
    let digest = |flow| json!(FlowVersion::of(flow))["digest"].take();
    assert_eq!(digest(flow_of(&v0_1_1::repair::PROGRAM)), "ddcb648608608f0c");
    assert_eq!(digest(flow_of(&v0_1_1::research::PROGRAM)), "fcc8e18939a91076");
}

#[test]
fn the_digest_decides_where_a_run_has_one_and_otherwise_the_fingerprint() {
    let [(flow, fingerprint, digest), ..] = versions();
    let (worker, program) = (FlowVersion::of(flow), flow.name);
    let takes = |run| worker.matches(&stored(run));
    assert!(takes(json!({ "program": program, "fingerprint": fingerprint })));
    assert!(!takes(json!({ "program": program, "fingerprint": "other" })));
    assert!(takes(json!({ "program": program, "fingerprint": "other", "digest": digest })));
    assert!(!takes(json!({ "program": program, "fingerprint": fingerprint, "digest": "other" })));
}
