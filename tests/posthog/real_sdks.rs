//! PostHog's own SDKs against the listener, used as the prompts say. `.ci/tier2/posthog` installs them.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;
use std::time::Duration;

use preflow_test_support::{Process, Ran, eventually};
use serde_json::json;

use crate::names::installed;
use crate::stand_in::{StandIn, assert_has};

/// What the prompts tell an agent to give Chromium.
const AS_A_PERSON: [&str; 2] =
    ["--disable-blink-features=AutomationControlled", "--user-agent=Mozilla/5.0 Chrome/140.0.0.0"];

fn stand_in() -> StandIn {
    let stand_in = StandIn::start();
    let posthog_js = installed().join("node_modules/posthog-js");
    stand_in.query(json!({"flags_on": ["export"], "record": true, "posthog_js": posthog_js}));
    stand_in
}

fn assert_a_servers_work_arrived(report: &str) {
    let parts = ["paid by \"7\" {", "\"on\":[true,false]", "\"no stock\" at [", "order shipped"];
    assert_has(report, &parts);
    assert_has(report, &["\"service.name\":\"shop\"", "\"name\":\"orders\"", "\"plan\":\"free\""]);
    assert!(!report.contains("Fault"), "{report}");
}

#[test]
#[ignore = "needs the SDKs; run .ci/tier2/posthog"]
fn posthog_node_5_and_6() {
    for (package, takes_camel_case) in [("posthog-node-5", false), ("posthog-node", true)] {
        let stand_in = stand_in();
        let mut node = stand_in.sandbox.command_of("node");
        Ran::of(node.arg(installed().join("server.mjs")).args([package, &stand_in.host])).exits(0);
        let report = stand_in.query(json!({}));
        assert_a_servers_work_arrived(&report);
        assert_has(&report, &["\"mark\":\"before_send\"", "renamed by \"8\""]);
        assert_eq!(report.contains("\"mark\":\"beforeSend\""), takes_camel_case, "{report}");
    }
}

#[test]
#[ignore = "needs the SDKs; run .ci/tier2/posthog"]
fn posthog_for_python_under_django() {
    for compression in ["none", "gzip", "deflate"] {
        let stand_in = stand_in();
        let mut python = stand_in.sandbox.command_of(installed().join("venv/bin/python"));
        python.env("POSTHOG_CAPTURE_COMPRESSION", compression).current_dir(installed());
        Ran::of(python.arg(installed().join("server.py")).arg(&stand_in.host)).exits(0);
        let report = stand_in.query(json!({}));
        assert_a_servers_work_arrived(&report);
        assert_has(&report, &["$exception ×5", "\"BadRequest\"", "\"SuspiciousOperation\""]);
    }
}

/// Opens the page, from another origin than the listener's.
fn browse(stand_in: &StandIn, flags: &[&str]) -> Process {
    let page = include_str!("sdks/page.html").replace("HOST", &stand_in.host);
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/?q=fiona", server.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in server.incoming().flatten() {
            // Chromium opens connections that it never uses.
            stream.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
            if stream.read(&mut [0; 8192]).is_ok() {
                _ = write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{page}");
            }
        }
    });
    let program = std::env::var_os("CHROMIUM").unwrap_or("chromium".into());
    let mut chromium = stand_in.sandbox.command_of(program);
    // Chromium refuses to start as root with its sandbox on.
    let is_root = stand_in.sandbox.dir().metadata().unwrap().uid() == 0;
    chromium.args(is_root.then_some("--no-sandbox")).args(flags).args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--user-data-dir=profile",
        // It stays open for as long as it can be debugged, and is then automated as under a driver.
        "--remote-debugging-port=0",
    ]);
    Process::spawn(chromium.arg(address).stdout(Stdio::null()).stderr(Stdio::null()))
}

fn once_it_has(stand_in: &StandIn, parts: &[&str]) -> String {
    eventually(&format!("{parts:?}"), || {
        std::thread::sleep(Duration::from_millis(300));
        let report = stand_in
            .query(json!({"find": ["alice", "bruno", "carla", "dmitri", "elena", "fiona"]}));
        parts.iter().all(|part| report.contains(part)).then_some(report)
    })
}

#[test]
#[ignore = "needs the SDKs and Chromium; run .ci/tier2/posthog"]
fn posthog_js_gives_a_name_away_unless_it_is_marked() {
    let stand_in = stand_in();
    let _chromium = browse(&stand_in, &AS_A_PERSON);
    let kinds = ["$pageview ×1", "paid ×1", "$autocapture ×", "$exception ×", "$snapshot, in text"];
    let report = once_it_has(&stand_in, &kinds);
    assert_has(&report, &["paid by \"7\"", "\"on\":[true,false]", "\"RangeError\" \"no stock\""]);
    assert_has(&report, &["\"$el_text\":\"Log out (alice)\"", ": dear carla"]);
    assert_has(
        &report,
        &["Not found: bruno", "Not found: dmitri", "Not found: elena", "Not found: fiona"],
    );
    assert!(!report.contains("Fault"), "{report}");
}

#[test]
#[ignore = "needs the SDKs and Chromium; run .ci/tier2/posthog"]
fn posthog_js_sends_nothing_from_a_browser_that_looks_automated() {
    let stand_in = stand_in();
    let _chromium = browse(&stand_in, &[]);
    let report = once_it_has(&stand_in, &["GET /eighth-round"]);
    assert!(!report.contains("paid") && !report.contains("$pageview"), "{report}");
}
