//! The stand-in for PostHog, as a command and as a task's tool. `real_sdks` holds it against the SDKs themselves.

use std::io::Write;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use preflow::agent::{Agent, Error, Reply, Request, Session};
use preflow::testing::{Line, Script};
use preflow_programs::metrics;
use preflow_test_support::wait_until;
use serde_json::{Value, json};

use crate::stand_in::{StandIn, assert_has, host_in, send};

fn event(name: &str, properties: Value) -> Value {
    json!({"event": name, "distinct_id": "7", "properties": properties})
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn post(stand_in: &StandIn, json: &Value) {
    assert_eq!(stand_in.send("POST /e/", &[], json.to_string().as_bytes()).status, 200);
}

#[test]
fn every_encoding_and_kind_of_batch_gives_the_same_event() {
    let one = event("paid", json!({"cents": 900, "$lib": "web"}));
    let stand_in = StandIn::start();
    for json in [one.clone(), json!([one]), json!({"api_key": "phc_trial", "batch": [one]})] {
        let plain = json.to_string().into_bytes();
        let mut deflate = ZlibEncoder::new(Vec::new(), Compression::fast());
        deflate.write_all(&plain).unwrap();
        let form = |data: &[u8]| {
            format!("data={}", String::from_iter(form_urlencoded::byte_serialize(data)))
                .into_bytes()
        };
        for (headers, body) in [
            (&[][..], plain.clone()),
            (&[], gzip(&plain)),
            (&["Content-Encoding: gzip"], gzip(&plain)),
            (&["Content-Encoding: deflate"], deflate.finish().unwrap()),
            (&[], BASE64.encode(&plain).into_bytes()),
            (&[], form(BASE64.encode(&plain).as_bytes())),
            (&[], form(&plain)),
        ] {
            assert_eq!(stand_in.send("POST /batch/", headers, &body).json()["results"], json!({}));
            let report = stand_in.query(json!({"clear": true}));
            assert_has(&report, &["Items: paid ×1\n", " paid by \"7\" {\"cents\":900}\n"]);
        }
    }
}

#[test]
fn a_name_is_found_wherever_and_however_it_is_written() {
    let stand_in = StandIn::start();
    let page = String::from_iter(gzip(br#"{"text": "Dear Carol"}"#).into_iter().map(char::from));
    post(
        &stand_in,
        &event("$autocapture", json!({"$elements_chain": "a:text=\"Logout (Alice)\""})),
    );
    post(&stand_in, &event("$pageview", json!({"$referrer": "/?to=bob%40example.com&q=red+hat"})));
    post(&stand_in, &event("$snapshot", json!({"$snapshot_data": [{"data": page}]})));
    post(&stand_in, &json!({"sender": "dave", "batch": [event("x", json!({"erin": 5550100}))]}));
    stand_in.send("POST /flags/?v=2", &[], br#"{"person_properties": {"name": "frank"}}"#);

    let names =
        ["alice", "bob@example.com", "Red Hat", "carol", "dave", "erin", "5550100", "frank"];
    let report = stand_in.query(json!({"find": names}));
    assert_eq!(report.matches("FOUND ×1: ").count(), names.len(), "{report}");
    assert_has(&report, &["FOUND ×1: alice\n  #1 $autocapture, in $elements_chain: "]);
    assert_has(&stand_in.query(json!({"find": ["grace"]})), &["Not found: grace\n"]);
    assert_has(&stand_in.query(json!({"show": 3})), &["#3 $snapshot {", "Dear Carol"]);
}

#[test]
fn logs_and_metrics_are_read_from_json_and_from_protocol_buffers() {
    let stand_in = StandIn::start();
    let attributes = |key, text| json!([{"key": key, "value": {"stringValue": text}}]);
    let sum = json!({"dataPoints": [{"attributes": attributes("route", "/add"), "asDouble": 2}]});
    let resource = json!({
        "resource": {"attributes": attributes("service.name", "shop")},
        "scopeMetrics": [{"metrics": [{"name": "requests", "sum": sum}]}],
    });
    post(&stand_in, &json!({"resourceMetrics": [resource]}));
    let record = b"\x0a\x0f\x10\x09\x2a\x0b\x0a\x09two\nlines";
    let headers = ["Content-Type: application/x-protobuf"];
    assert_eq!(stand_in.send("POST /i/v1/logs", &headers, record).status, 200);

    let parts =
        [r#"{"service.name":"shop"}"#, r#"{"route":"/add"}"#, r#"logs {"texts":["two\nlines"]}"#];
    assert_has(&stand_in.query(json!({})), &parts);
}

#[test]
fn config_and_flags_have_autocapture_on_and_follow_the_settings() {
    let stand_in = StandIn::start();
    let config = || stand_in.send("GET /array/phc_trial/config?ip=0", &[], b"").json();
    let ask = |path: &str| stand_in.send(&format!("POST {path}"), &[], b"{}").json();
    for answer in [config(), ask("/flags/?v=2"), ask("/ingest/decide/?v=3")] {
        assert_eq!(answer["autocapture_opt_out"], false);
        assert_eq!(answer["sessionRecording"], false);
    }
    assert_eq!(ask("/flags")["flags"], json!({}));

    stand_in.query(json!({"flags_on": ["export"], "record": true}));
    stand_in.query(json!({"clear": true}));
    assert_eq!(ask("/flags/")["flags"]["export"]["enabled"], true);
    assert_eq!(ask("/decide/")["featureFlags"], json!({"export": true}));
    assert_eq!(config()["sessionRecording"]["endpoint"], "/s/");
    let script = stand_in.send("GET /array/phc_trial/config.js", &[], b"").body;
    assert_has(
        &script,
        &["_POSTHOG_REMOTE_CONFIG", "\"phc_trial\"", "\"autocapture_opt_out\":false"],
    );
}

#[test]
fn any_page_may_send_and_none_may_read() {
    let stand_in = StandIn::start();
    let origin = "Origin: http://localhost:5173";
    let preflight = [origin, "Access-Control-Request-Headers: content-encoding"];
    let allowed = [
        "access-control-allow-origin: http://localhost:5173",
        "access-control-allow-headers: content-encoding",
        "access-control-allow-credentials: true",
    ];
    assert_has(&stand_in.send("OPTIONS /e/", &preflight, b"").head, &allowed);
    for header in [origin, "Host: rebound.test"] {
        let answer = stand_in.send("POST /listener", &[header], b"{}");
        assert_eq!((answer.status, &*answer.body), (400, "a page may not ask\n"));
    }
    assert!(stand_in.host.starts_with("http://127.0.0.1:"));
}

#[test]
fn only_the_scripts_of_posthog_js_are_served() {
    let stand_in = StandIn::start();
    let get = |path: &str| stand_in.send(&format!("GET /static/{path}"), &[], b"");
    assert_eq!(get("array.js").status, 404);
    assert_has(
        &stand_in.query(json!({})),
        &["Fault: GET /static/array.js: posthog-js was not found"],
    );

    for (folder, name) in
        [("node_modules/posthog-js", "posthog-js"), ("b", "posthog-js"), ("c", "c")]
    {
        stand_in.sandbox.write(format!("{folder}/package.json"), json!({"name": name}).to_string());
        stand_in.sandbox.write(format!("{folder}/dist/array.js"), folder);
        stand_in.sandbox.write(format!("{folder}/own.js"), "private");
    }
    assert_eq!(get("array.js?v=1").body, "node_modules/posthog-js");
    stand_in.query(json!({"posthog_js": "b"}));
    assert_eq!(stand_in.send("POST /listener", &[], br#"{"posthog_js": "c"}"#).status, 400);
    assert_eq!(get("1.455.2/array.js").body, "b");
    for path in ["../own.js", "..%2Fown.js", "..\\own.js", "../package.json"] {
        assert_eq!(get(path).status, 404, "{path}");
    }
}

#[test]
fn a_body_that_cannot_be_read_is_never_passed_over_in_silence() {
    let stand_in = StandIn::start();
    let huge = gzip(&vec![b' '; 1 << 20]).repeat(9);
    for (headers, body, cause) in [
        (&[][..], &b"{\"event\""[..], "it is not JSON"),
        (&[], b"\x1f\x8bno", "it cannot be unpacked"),
        (&[], &huge, "it unpacks to more than 8 MiB"),
        (&[], &vec![b' '; (4 << 20) + 1], "over 4 MiB"),
        (&["Content-Encoding: zstd"], b"", "`zstd` is not read here"),
        (&["Content-Type: application/x-protobuf"], b"\x0a\xff\xff\x03", "not Protocol Buffers"),
    ] {
        assert_eq!(stand_in.send("POST /e/", headers, body).status, 400, "{cause}");
        assert_has(&stand_in.query(json!({"clear": true})), &["Fault: POST /e/: ", cause]);
    }
    for query in [r#"{"show": 0}"#, r#"{"find": [" "]}"#, r#"{"fnd": []}"#, "{"] {
        assert_eq!(stand_in.send("POST /listener", &[], query.as_bytes()).status, 400, "{query}");
    }
}

#[test]
fn a_flood_is_counted_and_the_report_stays_short() {
    let stand_in = StandIn::start();
    let name = |n| format!("event\nFault: {n}");
    post(&stand_in, &(0..10_003).map(|n| event(&name(n), json!({}))).collect());
    let report = stand_in.query(json!({}));
    assert_has(&report, &["3 items found no room", "items are not listed", "#10000 "]);
    assert_eq!(report.matches("\nFault: ").count(), 1);
    assert!(report.len() < 48 << 10);
}

/// Sends an event in each trial, and keeps what the tool then says.
#[derive(Clone)]
struct Tester {
    script: Script,
    reports: Arc<Mutex<Vec<String>>>,
}

impl Agent for Tester {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        if !session.tools().is_empty() {
            let query = || json!({"query": {}});
            let host = host_in(&session.call_tool("posthog_listener", query()).await.unwrap());
            let body = event(&request.task.to_string(), json!({})).to_string();
            let sent = move || {
                send(&host, "POST /e/", &[], body.as_bytes());
                send(&host, "POST /listener", &[], b"[]").body
            };
            assert!(!tokio::task::spawn_blocking(sent).await.unwrap().contains("Host"));
            let report = session.call_tool("posthog_listener", query()).await.unwrap();
            self.reports.lock().unwrap().push(report);
        }
        self.script.reply(request, session).await
    }
}

#[tokio::test]
#[cfg_attr(windows, ignore = "under Wine, a listener now and then never hears of a connection")]
async fn each_attempt_has_a_listener_of_its_own_which_ends_with_it() {
    let service =
        |name| json!({"name": name, "path": ".", "exporter": "posthog_node", "checks": []});
    let script = Script::sampling()
        .on("plan", Line::value([service("api"), service("worker")]))
        .on("instrument-metrics[0]", Line::failed("once more"))
        .on("instrument-metrics[0]", Line::done());
    let tester = Tester { script, reports: Arc::default() };
    metrics::PROGRAM.run(Default::default()).agent(tester.clone()).await.unwrap();

    let reports = tester.reports.lock().unwrap().clone();
    assert_eq!(reports.len(), 3);
    for report in reports {
        assert_has(&report, &["Items: instrument-metrics[", "] ×1\n"]);
        let address = host_in(&report).replace("http://", "");
        let closed = move || wait_until("it closes", || TcpStream::connect(&address).is_err());
        tokio::task::spawn_blocking(closed).await.unwrap();
    }
}
