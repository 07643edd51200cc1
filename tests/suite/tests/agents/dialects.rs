//! What the three model APIs are sent.

use preflow::agent::{Reply, Request};
use preflow_suite::requests::{dossier, sizes::prose};
use preflow_suite::scribe;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::events::with;
use crate::mock::model::{
    anthropic, completion, message, offered, openai, output_text, response, says,
};
use crate::mock::provider::Api;
use crate::mock::server::{Response, Server};
use crate::runs::watch;
use crate::task::{DONE, KEY, agent, assert_has, attempt, editor, put, repair, request};

pub(crate) fn with_schema(mut request: Request, value: Value) -> Request {
    let properties = json!({ "status": { "type": "string" }, "value": value });
    request.report_schema =
        Some(json!({ "type": "object", "properties": properties, "required": ["status"] }).into());
    request
}

#[tokio::test]
async fn openai_is_sent_the_contract_the_brief_the_hints_and_the_key() {
    let server = Server::scripted([says(DONE)]);
    let settings = "models = { haiku = 'tiny', high = 'xhigh' }\nmax_output_tokens = 50\nparams.temperature = 0";
    let agent = openai(&server, settings);
    for frontmatter in
        ["model: haiku\neffort: high", "model: opus\neffort: low", "model: haiku\nmodel_it: exact"]
    {
        attempt(&agent, &request(frontmatter)).await.unwrap();
    }
    let [hinted, unknown, exact] = &server.received()[..] else { panic!() };
    assert_eq!(hinted.target, "POST /v1/chat/completions HTTP/1.1");
    assert_eq!(hinted.headers["authorization"], format!("Bearer {KEY}"));
    let messages = json!([{ "role": "system", "content": "The contract." }, { "role": "user", "content": "The brief." }]);
    assert_eq!(
        hinted.body,
        json!({ "model": "tiny", "messages": messages, "reasoning_effort": "xhigh", "max_tokens": 50, "temperature": 0,
                "stream": true, "stream_options": { "include_usage": true } })
    );
    assert_eq!(
        (&unknown.body["model"], &unknown.body["reasoning_effort"]),
        (&json!("small"), &Value::Null)
    );
    assert_eq!(exact.body["model"], "exact");
    assert_eq!(exact.connection, 0, "the connection is reused");
}

#[tokio::test]
async fn an_address_may_be_given_at_any_length() {
    let server = Server::scripted([Response::new(404, "")]);
    for (backend, path, expected) in [
        ("openai:m", "", "/v1/chat/completions"),
        ("openai:m", "/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("openai:m", "/x/chat/completions?api-version=1", "/x/chat/completions?api-version=1"),
        ("openai:m", "/openai/v1/responses/?api-version=1", "/openai/v1/responses?api-version=1"),
        ("anthropic:m", "/v1", "/v1/messages"),
        ("anthropic:m", "/gateway", "/gateway/v1/messages"),
    ] {
        let agent = agent(backend, &format!("url = '{}{path}'\nkey_env = ''", server.url));
        attempt(&agent, &request("")).await.unwrap_err();
        let received = server.received().pop().unwrap();
        assert_eq!(received.target, format!("POST {expected} HTTP/1.1"));
        assert!(!format!("{:?}", received.headers).contains(KEY));
    }
}

#[tokio::test]
async fn api_decides_between_openais_two() {
    let server = Server::scripted([Response::new(404, "")]);
    for (api, path, expected) in [
        ("responses", "", "/v1/responses"),
        ("responses", "/v1/chat/completions", "/v1/responses"),
        ("chat", "/v1/responses", "/v1/chat/completions"),
    ] {
        let agent = agent("openai:m", &format!("url = '{}{path}'\napi = '{api}'", server.url));
        attempt(&agent, &request("")).await.unwrap_err();
        let received = server.received().pop().unwrap();
        assert_eq!(received.target, format!("POST {expected} HTTP/1.1"));
        assert_eq!(received.body["input"].is_array(), api == "responses");
    }
}

#[tokio::test]
async fn a_current_openai_model_uses_tools_over_the_responses_api_alone() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "a", "apples");
    let reader = editor("tools: Read", dir.path());
    let server = Server::scripted([says(DONE)]);
    let error = attempt(&Api::Chat.model("gpt-current", &server, ""), &reader).await.unwrap_err();
    assert_has(error, r#"`api = "responses"` chooses that API"#);

    let api = Api::Responses;
    let aside = with(&output_text("Nearly there."), json!({ "phase": "commentary" }));
    let server = Server::scripted([
        api.thinks_and_reads("a", 1),
        response(json!([aside, output_text(DONE)]), "completed"),
    ]);
    assert_eq!(
        attempt(&api.model("gpt-current", &server, ""), &reader).await.unwrap(),
        Reply::text(DONE)
    );
    let [(_, first), (second, _)] = &server.answered()[..] else { panic!() };
    let output = json!({ "type": "function_call_output", "call_id": "call_1", "output": "apples" });
    let brief = json!({ "role": "user", "content": "The brief." });
    assert_eq!(second["input"], json!([brief, first["output"][0], first["output"][1], output]));
}

#[tokio::test]
async fn a_response_is_not_stored_and_params_leave_its_schema_and_effort_in_place() {
    let server = Server::scripted([Api::Responses.says(DONE)]);
    let settings = "effort = 'low'\nmax_output_tokens = 50\nparams = { text.verbosity = 'low', reasoning.summary = 'auto' }";
    let request = with_schema(request(""), json!({ "type": "string" }));
    attempt(&Api::Responses.agent(&server, settings), &request).await.unwrap();
    let mut body = server.received().remove(0).body;
    assert!(body["text"]["format"]["schema"].take()["properties"]["value"].is_object());
    let expected = json!({
        "model": "small", "store": false, "stream": true, "include": ["reasoning.encrypted_content"],
        "instructions": "The contract.", "input": [{ "role": "user", "content": "The brief." }],
        "text": { "verbosity": "low", "format": { "type": "json_schema", "name": "report", "strict": true, "schema": null } },
        "reasoning": { "effort": "low", "summary": "auto" }, "max_output_tokens": 50,
    });
    assert_eq!(body, expected);
}

#[tokio::test]
async fn headers_are_sent_and_their_values_are_secrets() {
    let (workspace, token) = ("wrkspc_0123456789", "token-of-the-gateway");
    let server = Server::scripted([Api::Messages.says(&format!("{workspace} {token} {KEY}"))]);
    let settings = format!(
        "key_env = ''\nenv.GATEWAY = '{token}'\n\
         headers = {{ anthropic-workspace-id = '{workspace}', Api-Key = '${{OPENAI_API_KEY}}', authorization = 'Gate id=${{GATEWAY}};' }}"
    );
    let agent = anthropic(&server, &settings);
    assert_eq!(
        attempt(&agent, &request("")).await.unwrap(),
        Reply::text("[secret] [secret] [secret]")
    );
    let headers = &server.received()[0].headers;
    let sent = ["anthropic-workspace-id", "api-key", "authorization"].map(|name| &*headers[name]);
    assert_eq!(sent, [workspace, KEY, &format!("Gate id={token};")]);
    assert!(!headers.contains_key("x-api-key"));
}

#[tokio::test]
async fn a_conversation_is_cached_from_its_first_repair_unless_that_is_turned_off() {
    for (settings, expected) in [("", [false, true]), ("cache = false", [false, false])] {
        let server = Server::scripted([Api::Messages.says("Done!")]);
        repair(&anthropic(&server, settings), request("")).await;
        let is_cached = |(body, _): &(Value, Value)| body["cache_control"]["type"] == "ephemeral";
        assert_eq!(Vec::from_iter(server.answered().iter().map(is_cached)), expected);
    }
}

#[tokio::test]
async fn anthropic_is_asked_to_cache_what_the_items_of_a_for_share() {
    let topics = vec!["ants".to_owned(), "bees".to_owned()];
    let inputs = dossier::Inputs { book: prose(10_000), topics, ..Default::default() };
    let dry = dossier::PROGRAM.run(inputs).dry_run().await.unwrap();
    let cached = async |task: &str, settings: &str| {
        let request = dry.tasks.iter().find(|it| it.task.to_string() == task).unwrap();
        let (request, server) =
            (request.request.as_ref().unwrap(), Server::scripted([Api::Messages.says(DONE)]));
        attempt(&anthropic(&server, settings), request).await.unwrap();
        let body = server.received().remove(0).body;
        let (mut sent, mut cached) = (String::new(), 0);
        for part in [&body["system"], &body["messages"][0]["content"]] {
            sent += part.as_str().unwrap_or_default();
            for block in part.as_array().into_iter().flatten() {
                sent += block["text"].as_str().unwrap();
                cached = if block["cache_control"].is_object() { sent.len() } else { cached };
            }
        }
        assert_eq!(sent, format!("{}{}", request.contract, request.brief));
        sent[..cached].to_owned()
    };
    for task in ["quiet", "loud"] {
        let first = cached(&format!("{task}[0]"), "").await;
        assert!(first.len() > 10_000 && first == cached(&format!("{task}[1]"), "").await, "{task}");
        assert_eq!(cached(&format!("{task}[0]"), "cache = false").await, "");
    }
    assert_eq!(cached("digest", "").await, "");
}

#[tokio::test]
async fn thinking_that_only_the_total_counts_is_output() {
    let Response::Answer(api, mut answer) = completion(json!({ "content": DONE }), "stop") else {
        panic!()
    };
    answer["usage"]["total_tokens"] = 600.into();
    let server = Server::scripted([Response::Answer(api, answer)]);
    let (summary, _) =
        watch(scribe::PROGRAM.run(scribe::Inputs::default()).agent(openai(&server, ""))).await;
    assert_eq!((summary.usage.input_tokens, summary.usage.output_tokens), (2 * 100, 2 * 500));
}

#[tokio::test]
async fn anthropic_gets_its_own_blocks_back_with_the_results() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "a", "apples");
    let working = json!([
        { "type": "thinking", "thinking": "Hm.", "signature": "sig" },
        { "type": "tool_use", "id": "t1", "name": "read", "input": { "path": "a" } },
        { "type": "tool_use", "id": "t2", "name": "read", "input": { "path": "b" } },
    ]);
    let done = json!([{ "type": "text", "text": DONE }]);
    let server = Server::scripted([
        message(working.clone(), "tool_use"),
        message(json!([]), "pause_turn"),
        message(done, "end_turn"),
    ]);
    let reply =
        attempt(&anthropic(&server, "effort = 'low'"), &editor("tools: Read", dir.path())).await;
    assert_eq!(reply.unwrap(), Reply::text(DONE));

    let second = &server.received()[1];
    assert_eq!(second.target, "POST /v1/messages HTTP/1.1");
    assert_eq!(
        (&*second.headers["x-api-key"], &*second.headers["anthropic-version"]),
        (KEY, "2023-06-01")
    );
    let body = &second.body;
    assert_eq!((&body["system"], &body["max_tokens"]), (&json!("The contract."), &json!(64000)));
    assert_eq!(body["output_config"], json!({ "effort": "low" }));
    let schema = &body["tools"][0]["input_schema"];
    assert_eq!(
        (&schema["required"], &schema["properties"]["limit"]["type"]),
        (&json!(["path"]), &json!("integer"))
    );
    assert_eq!(body["messages"][1], json!({ "role": "assistant", "content": working }));
    let results = &body["messages"][2]["content"];
    assert_eq!(
        results[0],
        json!({ "type": "tool_result", "tool_use_id": "t1", "content": "apples", "is_error": false })
    );
    assert_eq!(results[1]["is_error"], true);
}

#[tokio::test]
async fn a_task_with_no_tools_is_held_to_a_strict_schema() {
    let value = json!({ "type": "object", "title": "Notes", "properties": {
        "format": { "type": ["integer", "null"], "format": "uint8", "minimum": 0 },
        "kind": { "oneOf": [{ "type": "string", "const": "fix", "description": "A fix." }] },
    } });
    let strict = json!({ "type": "object", "additionalProperties": false, "required": ["format", "kind"], "properties": {
        "format": { "type": ["integer", "null"] },
        "kind": { "anyOf": [{ "type": "string", "enum": ["fix"], "description": "A fix." }] },
    } });
    let request = with_schema(request(""), value);
    let server = Server::scripted([says(DONE), says(DONE), message(json!([]), "end_turn")]);
    for agent in
        [openai(&server, ""), openai(&server, "structured_output = false"), anthropic(&server, "")]
    {
        attempt(&agent, &request).await.unwrap();
    }
    let [openai, off, anthropic] = &server.received()[..] else { panic!() };
    let format = &openai.body["response_format"]["json_schema"];
    assert_eq!(
        (&format["strict"], &format["schema"]["properties"]["value"]),
        (&json!(true), &strict)
    );
    assert_eq!(off.body["response_format"], Value::Null);
    assert_eq!(anthropic.body["output_config"]["format"]["schema"], format["schema"]);
}

#[tokio::test]
async fn a_map_is_not_made_strict_and_a_refused_schema_is_left_out() {
    let request = with_schema(
        request(""),
        json!({ "type": "object", "additionalProperties": { "type": "string" } }),
    );
    let refusal =
        Response::new(400, json!({ "error": { "message": "response_format is not supported" } }));
    let server = Server::scripted([refusal, says(DONE)]);
    assert_eq!(attempt(&openai(&server, ""), &request).await.unwrap(), Reply::text(DONE));
    let [first, second] = &server.received()[..] else { panic!() };
    let format = &first.body["response_format"]["json_schema"];
    assert_eq!(
        (&format["strict"], Some(&format["schema"])),
        (&json!(false), request.report_schema.as_deref())
    );
    assert_eq!(second.body["response_format"], Value::Null);
}

#[tokio::test]
async fn a_repair_goes_on_with_the_conversation_and_is_held_to_the_schema() {
    let dir = TempDir::new().unwrap();
    let request = with_schema(editor("tools: Read", dir.path()), json!({ "type": "string" }));
    let server = Server::scripted([says("All done!"), says(DONE)]);
    repair(&openai(&server, ""), request).await;

    let [working, repair] = &server.received()[..] else { panic!() };
    assert_eq!((offered(working), &working.body["response_format"]), (vec!["read"], &Value::Null));
    assert_eq!(
        (offered(repair), &repair.body["response_format"]["type"]),
        (vec![], &json!("json_schema"))
    );
    assert_eq!(repair.body["messages"][2]["content"], "All done!");
    assert_has(&repair.body["messages"][3]["content"], "the reply has no report");
}
