//! Spans over OTLP/HTTP, against a receiver on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::{KeyValue, any_value};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use preflow_test_support::{Ran, Sandbox};
use prost::Message;
use serde_json::json;

use crate::BINARY;
use crate::setup::digest;

/// A coding agent that offers two models, and exits when it is prompted.
const CODER: &str = r#"
models='[{"modelId": "usual-1", "name": "Usual"}, {"modelId": "large-2", "name": "Large"}]'
while read -r line; do
    case $line in
        *'"initialize"'*) result='{"protocolVersion": 1}' ;;
        *'"session/new"'*) result='{"sessionId": "s", "models": {"currentModelId": "usual-1", "availableModels": '$models'}}' ;;
        *'"session/set_model"'*) result='{}' ;;
        *) exit 1 ;;
    esac
    id=${line#*'"id":'}
    echo '{"jsonrpc": "2.0", "id": '"${id%%[,\}]*}"', "result": '"$result"'}'
done
"#;

/// A server that gives one answer to every request, and keeps the head and the body of each.
struct Receiver {
    address: String,
    requests: mpsc::Receiver<(String, Vec<u8>)>,
}

impl Receiver {
    fn start(status: u16) -> Self {
        Self::answering(status, String::new())
    }

    fn answering(status: u16, body: String) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let (sender, requests) = mpsc::channel();
        let head =
            format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\nconnection: close", body.len());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                sender.send(read(&stream)).unwrap();
                write!(stream, "{head}\r\n\r\n{body}").unwrap();
            }
        });
        Self { address, requests }
    }

    fn run(&self, sandbox: &Sandbox, line: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = sandbox.command();
        command.env("OTEL_EXPORTER_OTLP_ENDPOINT", &self.address).envs(variables.iter().copied());
        Ran::of(command.args(line.split(' ')))
    }

    fn spans(&self) -> Vec<Span> {
        let resources = self.requests.try_iter().flat_map(|(_, body)| decode(&body));
        resources.flat_map(|resource| resource.scope_spans).flat_map(|scope| scope.spans).collect()
    }
}

fn read(stream: &TcpStream) -> (String, Vec<u8>) {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    (head, body)
}

fn decode(body: &[u8]) -> Vec<ResourceSpans> {
    ExportTraceServiceRequest::decode(body).unwrap().resource_spans
}

fn attribute(attributes: &[KeyValue], key: &str) -> String {
    let value =
        attributes.iter().find(|pair| pair.key == key).and_then(|pair| pair.value.clone()?.value);
    match value {
        Some(any_value::Value::StringValue(text)) => text,
        Some(any_value::Value::IntValue(number)) => number.to_string(),
        Some(any_value::Value::BoolValue(truth)) => truth.to_string(),
        other => format!("{other:?}"),
    }
}

fn sent_to(span: &Span) -> [String; 2] {
    ["gen_ai.provider.name", "gen_ai.request.model"].map(|key| attribute(&span.attributes, key))
}

#[test]
fn a_run_is_a_workflow_span_with_one_for_each_attempt() {
    let (sandbox, receiver) = (digest(), Receiver::start(200));
    sandbox.agent().reply("write[1]", json!({"status": "failed", "summary": "No moss."}));
    let summary = receiver.run(&sandbox, "run digest --jobs 1 --json", &[]).exits(1).json();
    let mut spans = receiver.spans();
    assert!(!format!("{spans:?}").contains("High water"));

    let run = spans.pop().unwrap();
    assert_eq!(run.name, "invoke_workflow digest");
    assert_eq!(attribute(&run.attributes, "gen_ai.workflow.name"), "digest");
    assert_eq!(attribute(&run.attributes, "error.type"), "run_failed");
    let facts = |span: &Span| {
        let keys = ["gen_ai.operation.name", "preflow.task", "preflow.attempt", "preflow.state"];
        format!("{}: {}", span.name, keys.map(|key| attribute(&span.attributes, key)).join(" "))
    };
    let attempts = [
        "execute_tool collect: execute_tool collect 1 done",
        "invoke_agent write: invoke_agent write[0] 1 done",
        "invoke_agent write: invoke_agent write[1] 1 failed",
        "invoke_agent write: invoke_agent write[1] 2 failed",
    ];
    assert_eq!(Vec::from_iter(spans.iter().map(facts)), attempts);
    assert!(spans[3].status.as_ref().unwrap().message.contains("No moss."));
    assert_eq!(sent_to(&spans[1]), ["cmd", "None"]);
    for span in spans {
        assert_eq!((&span.trace_id, &span.parent_span_id), (&run.trace_id, &run.span_id));
        assert_eq!(attribute(&span.attributes, "gen_ai.conversation.id"), summary["run"]);
        assert!(run.start_time_unix_nano <= span.start_time_unix_nano);
        assert!(span.end_time_unix_nano <= run.end_time_unix_nano);
    }

    sandbox.agent().value("write[1]", json!("Green."));
    receiver.run(&sandbox, "resume last", &[]).exits(3);
    let resumed = receiver.spans().pop().unwrap();
    let facts =
        ["preflow.resumed", "preflow.status"].map(|key| attribute(&resumed.attributes, key));
    assert_eq!(
        (facts, &*resumed.events[0].name),
        (["true", "waiting"].map(String::from), "task_waiting")
    );
}

#[test]
fn an_agents_span_has_its_provider_and_tokens() {
    let report = json!({"status": "done", "summary": "Wrote it.", "value": "Green."}).to_string();
    let choice =
        json!({"message": {"role": "assistant", "content": report}, "finish_reason": "stop"});
    let completion =
        json!({"choices": [choice], "usage": {"prompt_tokens": 70, "completion_tokens": 9}});
    let (model, receiver) =
        (Receiver::answering(200, completion.to_string()), Receiver::start(200));
    let line = format!("run digest --yes --agent openai:small --agent-url {}/v1", model.address);
    receiver.run(&Sandbox::new(BINARY), &line, &[]).exits(0);
    let span = receiver.spans().into_iter().find(|span| span.name == "invoke_agent write").unwrap();
    let keys = ["gen_ai.provider.name", "gen_ai.usage.input_tokens", "gen_ai.usage.output_tokens"];
    assert_eq!(keys.map(|key| attribute(&span.attributes, key)), ["openai", "70", "9"]);
    assert_eq!(sent_to(&span), ["openai", "small"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn a_named_agents_span_has_its_back_end_and_the_model_after_hints() {
    let (refusing, receiver) = (Receiver::start(401), Receiver::start(200));
    let api = |kind| format!("use = '{kind}:small'\nurl = '{}'", refusing.address);
    for (table, expected) in [
        (api("anthropic"), ["anthropic", "small"]),
        (api("openai") + "\nmodels.deep = 'large'", ["openai", "large"]),
        (api("openai") + "\nparams.model = 'forced'", ["openai", "forced"]),
        ("use = 'cmd:false'\nmodels.deep = 'large'".to_owned(), ["cmd", "large"]),
        (
            format!(
                "use = 'cmd:sh -c \"exit 75\"'\nmodels.deep = 'first'\nfallback = ['next']\n[agents.next]\n{}",
                api("openai")
            ),
            ["openai", "small"],
        ),
        ("use = 'acp:sh coder.sh'".to_owned(), ["acp", "usual-1"]),
        ("use = 'acp:sh coder.sh'\nmodels.deep = 'Large'".to_owned(), ["acp", "large-2"]),
    ] {
        let sandbox = Sandbox::new(BINARY);
        sandbox.write("../home/config.toml", format!("agent = 'mine'\n[agents.mine]\n{table}"));
        sandbox.write("coder.sh", CODER);
        sandbox.write("../home/prompts/chores/sweep.md", "---\nmodel: deep\n---\nWrite.");
        for line in ["run chores --jobs 1", "resume last"] {
            receiver.run(&sandbox, line, &[]).exits(1);
            assert_eq!(sent_to(&receiver.spans()[0]), expected, "{line}: {table}");
        }
    }
}

#[test]
fn the_standard_variables_hold() {
    let (sandbox, receiver) = (Sandbox::new(BINARY), Receiver::start(200));
    let variables = [
        ("OTEL_EXPORTER_OTLP_HEADERS", "x-team=night%20shift"),
        ("OTEL_SERVICE_NAME", "books"),
        ("TRACEPARENT", "00-01010101010101010101010101010101-0202020202020202-01"),
    ];
    receiver.run(&sandbox, "run ledger", &variables).exits(0);
    let (head, body) = receiver.requests.try_iter().last().unwrap();
    assert!(head.starts_with("POST /v1/traces ") && head.contains("x-team: night shift"), "{head}");
    let resource = &decode(&body)[0];
    assert_eq!(attribute(&resource.resource.as_ref().unwrap().attributes, "service.name"), "books");
    let run = resource.scope_spans[0].spans.last().unwrap();
    assert_eq!((&run.trace_id, &run.parent_span_id), (&vec![1; 16], &vec![2; 8]));

    for off in [("OTEL_SDK_DISABLED", "true"), ("OTEL_TRACES_EXPORTER", "none")] {
        receiver.run(&sandbox, "run ledger", &[off]).exits(0);
    }
    let grpc = receiver.run(&sandbox, "run ledger", &[("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc")]);
    grpc.exits(0).says("gRPC is not supported");
    assert_eq!(receiver.spans(), []);
}

#[test]
fn no_span_of_a_large_for_is_dropped() {
    let (sandbox, receiver) = (Sandbox::new(BINARY), Receiver::start(200));
    receiver.run(&sandbox, "run ledger --input entries=700", &[]).exits(0);
    assert_eq!(receiver.spans().len(), 1 + sandbox.read("calls").lines().count());
}

#[test]
fn a_receiver_that_refuses_or_hangs_costs_a_warning_and_not_the_run() {
    let sandbox = Sandbox::new(BINARY);
    let refusing = Receiver::start(401);
    refusing.run(&sandbox, "run ledger", &[]).exits(0).says("did not reach the OTLP receiver");

    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/spans", silent.local_addr().unwrap());
    let variables =
        [("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &*address), ("OTEL_EXPORTER_OTLP_TIMEOUT", "200")];
    refusing
        .run(&sandbox, "run ledger", &variables)
        .exits(0)
        .says("did not reach the OTLP receiver");
}

#[test]
fn an_ask_is_two_events_of_the_run_that_hold_neither_question_nor_answer() {
    let (sandbox, receiver) = (Sandbox::with_agent(BINARY), Receiver::start(200));
    sandbox.agent().value("write#1", json!("A draft."));
    receiver.run(&sandbox, "run essay --input sources=[]", &[]).exits(3);
    receiver.run(&sandbox, "resume last --answer sign=accept", &[]).exits(0);
    let spans = receiver.spans();
    let names = Vec::from_iter(spans.iter().map(|span| span.name.as_str()));
    assert_eq!(names, ["invoke_agent write", "invoke_workflow essay", "invoke_workflow essay"]);
    let events = spans.iter().flat_map(|span| &span.events);
    let of_sign = events.filter(|event| attribute(&event.attributes, "preflow.task") == "sign#1");
    assert_eq!(
        Vec::from_iter(of_sign.map(|event| &*event.name)),
        ["task_waiting", "task_finished"]
    );
    let sent = format!("{spans:?}");
    assert!(!sent.contains("good to go") && !sent.contains("accept"), "{sent}");
}

/// Each span as its task, its name and its state, after the task of its parent.
fn family(spans: &[Span]) -> Vec<String> {
    let task = |span: &Span| attribute(&span.attributes, "preflow.task");
    let line = |span: &Span| {
        let parent = spans.iter().find(|parent| parent.span_id == span.parent_span_id)?;
        assert!(parent.start_time_unix_nano <= span.start_time_unix_nano);
        assert!(span.end_time_unix_nano <= parent.end_time_unix_nano);
        let state = attribute(&span.attributes, "preflow.state");
        Some(format!("{} > {}: {} {state}", task(parent), task(span), span.name))
    };
    spans.iter().filter_map(line).collect()
}

#[test]
fn a_call_is_the_parent_of_its_tasks_in_each_invocation() {
    let (sandbox, receiver) = (Sandbox::new(BINARY), Receiver::start(200));
    let calls = [
        "town[0]/house > town[0]/house/knock: execute_tool town/house/knock failed",
        "town[0] > town[0]/house: invoke_workflow house failed",
        "None > town[0]: invoke_workflow town failed",
    ];
    receiver.run(&sandbox, "run census --input count=1 --input lost=0", &[]).exits(1);
    assert_eq!(family(&receiver.spans())[1..], calls);
    receiver.run(&sandbox, "resume last", &[]).exits(1);
    assert_eq!(family(&receiver.spans()), calls);
}

#[test]
fn a_call_that_detects_and_then_waits_is_one_span() {
    let (sandbox, receiver) = (Sandbox::new(BINARY), Receiver::start(200));
    receiver.run(&sandbox, "run magazine --input articles=[] --agent manual", &[]).exits(3);
    let spans = [
        "lead > lead/measure: execute_tool lead/measure done",
        "lead > lead/fix: invoke_agent lead/fix waiting",
        "None > lead: invoke_workflow proof pending",
    ];
    assert_eq!(family(&receiver.spans()), spans);
}

#[tokio::test]
async fn a_library_sends_spans_without_a_store_under_the_span_that_it_names() {
    use preflow::testing::Script;
    use preflow_suite::tools::desk::{Inputs, PROGRAM, Shop};

    let receiver = Receiver::start(200);
    let telemetry =
        preflow::Telemetry::with_endpoint(&format!("{}/v1/traces", receiver.address)).unwrap();
    let under = telemetry.with_parent("00-0102030405060708090a0b0c0d0e0f10-0101010101010101-01");
    let answerer = Script::new().on("answer", preflow::testing::Line::value(7));
    let run = PROGRAM.run(Inputs::default()).state(Shop::default()).agent(Script::sampling());
    run.agent_for("answer", answerer).telemetry(under).await.unwrap();
    telemetry.flush().await;

    let spans = receiver.spans();
    let names = Vec::from_iter(spans.iter().map(|span| span.name.as_str()));
    assert_eq!(names, ["invoke_agent answer", "invoke_agent file", "invoke_workflow desk"]);
    assert!(spans.iter().all(|span| span.trace_id == Vec::from_iter(1..=16)));
    assert_eq!(spans[2].parent_span_id, [1; 8]);
    assert!(preflow::Telemetry::with_endpoint("nowhere").is_err());
}
