//! What the two model APIs are sent.

use preflow::agent::{Agent, Repair, Reply, Request, Session};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::model::{anthropic, message, offered, openai, says};
use crate::mock::server::{Response, Server};
use crate::task::{DONE, KEY, agent, assert_has, attempt, editor, put, request};

fn with_schema(mut request: Request, value: Value) -> Request {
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
        json!({ "model": "tiny", "messages": messages, "reasoning_effort": "xhigh", "max_completion_tokens": 50, "temperature": 0 })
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
    assert_eq!((&body["system"], &body["max_tokens"]), (&json!("The contract."), &json!(16384)));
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
    let mut request = with_schema(editor("tools: Read", dir.path()), json!({ "type": "string" }));
    let server = Server::scripted([says("All done!"), says(DONE)]);
    let (agent, mut session) = (openai(&server, ""), Session::default());
    agent.reply(&request, &mut session).await.unwrap();
    request.repairs.push(Repair::new("All done!", vec!["the reply has no report".into()]));
    agent.reply(&request, &mut session).await.unwrap();

    let [working, repair] = &server.received()[..] else { panic!() };
    assert_eq!((offered(working), &working.body["response_format"]), (vec!["read"], &Value::Null));
    assert_eq!(
        (offered(repair), &repair.body["response_format"]["type"]),
        (vec![], &json!("json_schema"))
    );
    assert_eq!(repair.body["messages"][2]["content"], "All done!");
    assert_has(&repair.body["messages"][3]["content"], "the reply has no report");
}
