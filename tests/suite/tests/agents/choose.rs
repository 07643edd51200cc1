//! What is wrong with a choice of agent is said before any task starts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Mutex;

use preflow::agent::Reply;
use preflow::process::Env;
use preflow_agents::{Choices, Settings, choose};
use preflow_test_support::manual;
use tempfile::TempDir;

use crate::task::{KEY, assert_has, attempt, bare_env, choices, editor, put};

#[track_caller]
fn refusal(spec: &str, choices: &Choices) -> String {
    choose(spec, choices).unwrap_err().to_string()
}

#[test]
fn an_unknown_agent_gets_the_nearest_name_and_the_choices() {
    let choices = choices("[agents.local]\nuse = 'openai:qwen3'");
    insta::assert_snapshot!(refusal("locl", &choices), @r"
    there is no agent `locl`; did you mean `local`?
    the choices are:
      acp:COMMAND      a coding agent that speaks the Agent Client Protocol
      anthropic:MODEL  Anthropic's API, or a compatible server at --agent-url
      openai:MODEL     OpenAI's API, or a compatible server at --agent-url
      cmd:COMMAND      any program that reads a request and prints a reply
      manual           you, with any assistant: each request is written to a file
      replay:FILE      the replies that --record FILE saved
      local            openai:qwen3
    ");
    assert_has(refusal("opnai:qwen3:8b", &choices), "did you mean `openai:qwen3:8b`?");
    assert_has(refusal("openai", &choices), "as `openai:MODEL`");
    assert_has(refusal("cmd: ", &choices), "as `cmd:COMMAND`");
    assert_has(refusal("manual:x", &choices), "as `manual`");
}

#[tokio::test]
async fn a_command_is_found_from_where_the_user_stood() {
    let (here, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    put(here.path(), "bin/helper", "");
    put(here.path(), "plain.sh", "");
    fs::set_permissions(here.path().join("bin/helper"), Permissions::from_mode(0o755)).unwrap();
    std::os::unix::fs::symlink("/bin/sh", here.path().join("sh")).unwrap();
    let mut choices = Choices::default();
    (choices.base, choices.env) = (here.path().to_owned(), Env::default().with("PATH", "bin"));

    let agent = choose("cmd:./sh -c 'echo found'", &choices).unwrap();
    assert_eq!(
        attempt(&agent, &editor("", elsewhere.path())).await.unwrap(),
        Reply::text("found\n")
    );
    for (spec, expected) in [
        ("cmd:helpr --fast", "there is no command `helpr` on the PATH; did you mean `helper`?"),
        ("acp:bin/helpr", "did you mean `bin/helper`?"),
        ("cmd:plain.sh", "did you mean `./plain.sh`?"),
        ("cmd:./plain.sh", "chmod +x ./plain.sh"),
        ("cmd:./bin", "is a folder"),
        ("cmd:A=1 helper", "`env A=1 …`"),
        ("cmd:helper 'oh", "a quote is left open"),
        ("replay:gone.toml", "cannot read the recording"),
    ] {
        assert_has(refusal(spec, &choices), expected);
    }
}

#[test]
fn a_hosted_api_needs_its_key_and_a_compatible_server_does_not() {
    let mut choices = Choices::default();
    assert_has(refusal("openai:m", &choices), "OPENAI_API_KEY is not set");
    assert_has(refusal("anthropic:m", &choices), "ANTHROPIC_API_KEY is not set");
    choices.url = Some("http://127.0.0.1:1/v1".into());
    assert!(choose("openai:m", &choices).is_ok());
    assert_has(refusal("manual", &choices), "--agent-url is for");
    choices.limits_cost = true;
    assert_has(refusal("openai:m", &choices), "--max-cost would count nothing");
    choices.limits_cost = false;
    choices.url = Some("localhost:8080".into());
    assert_has(refusal("openai:m", &choices), "must start with http://");
}

#[test]
fn wrong_settings_are_refused() {
    let api = "[agents.it]\nuse = 'openai:m'\nurl = 'http://127.0.0.1:1'\n";
    for (config, expected) in [
        (
            "[agents.it]\nuse = 'cmd:cat'\nmax_turns = 3".into(),
            "agent `it`: `max_turns` has no effect",
        ),
        (format!("{api}mode = 'auto'"), "`mode` has no effect on the back end `openai`"),
        ("[agents.it]\nuse = 'it'".into(), "there is no agent `it`\n"),
        (format!("{api}key_env = 'MY_KEY'"), "MY_KEY is not set"),
        (format!("{api}key_env = '{KEY}'"), "the variable that `key_env` names is not set"),
        (format!("{api}prices.n = {{ input = 1, output = 2 }}"), "no entry for its model `m`"),
        (
            format!("{api}headers.api-key = '${{UNSET}}'"),
            "the header `api-key`: it needs the variable UNSET",
        ),
        (
            format!("{api}headers.'api-key: {KEY}' = ''"),
            "the name of the header `api-key…` may hold only",
        ),
        (format!("{api}headers.api-key = \"a\\nb\""), "the header `api-key` holds a line break"),
        ("[agents.it]\nuse = 'anthropic:m'\napi = 'chat'".into(), "`api` has no effect"),
        (format!("{api}[mcp.db]"), "MCP server `db`: give either"),
        (format!("{api}[mcp.db]\ncommand = 'no-such-server'"), "no command `no-such-server`"),
        (format!("{api}[mcp.db]\nurl = 'db:80'"), "must start with http://"),
    ] {
        assert_has(refusal("it", &choices(&config)), expected);
    }
    for table in [
        "max_turns = 0",
        "max_concurrent = 0",
        "requests_per_minute = 0",
        "prices.m = { input = -1, output = 1 }",
        "prices.input = 3",
        "modles = {}",
        "api = 'completions'",
        "stall_timeout = 5",
        "stall_timeout = '0s'",
    ] {
        assert!(
            toml::from_str::<Settings>(&format!("use = 'openai:m'\n{table}")).is_err(),
            "{table}"
        );
    }
}

#[test]
fn params_that_were_written_for_chat_completions_get_a_warning() {
    static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let warnings = |settings: &str| {
        let mut choices = choices(&format!("[agents.it]\nuse = 'openai:m'\n{settings}"));
        choices.warn = Some(|warning| WARNINGS.lock().unwrap().push(warning.to_owned()));
        choose("it", &choices).unwrap();
        std::mem::take(&mut *WARNINGS.lock().unwrap()).concat()
    };
    assert_has(warnings("params.seed = 1"), "agent `openai:m`: it has `params` and no `api`");
    for settings in
        ["", "params.seed = 1\napi = 'chat'", "params.seed = 1\nurl = 'http://127.0.0.1:1'"]
    {
        assert_eq!(warnings(settings), "");
    }
}

#[test]
fn debug_output_holds_no_key() {
    use preflow::agent::{ModelApi, Toolbox};
    let toolbox = Toolbox::new(bare_env().with("OPENAI_API_KEY", KEY));
    let agent = ModelApi::openai("m")
        .url("http://127.0.0.1:1")
        .key(KEY)
        .header("api-key", KEY)
        .toolbox(toolbox)
        .build()
        .unwrap();
    assert!(!format!("{agent:?} {:?}", choices("")).contains(KEY));
}

#[test]
fn the_examples_in_the_docs_are_valid() {
    let pages = ["guides/models.md", "guides/tools.md", "agents.md"].map(manual::page).concat();
    let blocks = pages.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let [recipes, routes, servers, recording, agents] = Vec::from_iter(blocks)[..] else {
        panic!()
    };
    assert_eq!(choices(servers).mcp.len(), 2);

    let mut recipes = choices(recipes);
    for provider in ["OPENROUTER", "GEMINI", "DEEPSEEK", "AZURE_OPENAI"] {
        recipes.env = recipes.env.with(format!("{provider}_API_KEY"), KEY);
    }
    for name in ["openrouter", "gemini", "deepseek", "azure"] {
        choose(name, &recipes).unwrap();
    }

    choose("strong", &choices(routes)).unwrap();

    let (dir, mut choices) = (TempDir::new().unwrap(), choices(agents));
    put(dir.path(), "tape", recording);
    choices.base = dir.path().to_owned();
    for spec in ["local", "replay:tape"] {
        choose(spec, &choices).unwrap();
    }
}
