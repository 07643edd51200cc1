//! Makes requests and agents for tests, and plays the runtime's part in an attempt.

use std::fs;
use std::path::Path;
use std::time::Duration;

use preflow::agent::{Agent, AnyAgent, Error, Repair, Reply, Request, Session};
use preflow::process::Env;
use preflow_agents::{Choices, choose};
use preflow_prompt::{File, Interface, PromptSet, Task};

/// A report with no value.
pub(crate) const DONE: &str = r#"{"status": "done", "summary": "Done."}"#;

/// A key that no provider has issued.
pub(crate) const KEY: &str = "sk-test-0123456789abcdef";

/// The request of a task whose prompt has this frontmatter.
pub(crate) fn request(frontmatter: &str) -> Request {
    let task = Task { name: "draft".into(), agent: true, edits: true, ..Task::default() };
    let text = format!("---\nlabel: Draft\n{frontmatter}\n---\nWrite.\n").into();
    let file = File { name: "draft".into(), path: "draft.md".into(), text };
    let checked =
        PromptSet::check(&Interface { tasks: vec![task], ..Interface::default() }, &[file], &[]);
    let prompts = checked.set.unwrap_or_else(|| panic!("{:?}", checked.diagnostics));
    let mut request =
        Request::new("draft".parse().unwrap(), "The contract.".into(), "The brief.".into());
    request.frontmatter = prompts.task(0).unwrap().frontmatter.clone();
    request
}

/// The same, for a task with `edits` that works in `dir`.
pub(crate) fn editor(frontmatter: &str, dir: &Path) -> Request {
    let mut request = request(frontmatter);
    (request.dir, request.edits) = (Some(dir.to_owned()), true);
    request
}

/// An environment that has nothing but the `PATH`.
pub(crate) fn bare_env() -> Env {
    Env::default().with("PATH", std::env::var_os("PATH").unwrap())
}

/// The choices that a config offers.
pub(crate) fn choices(config: &str) -> Choices {
    let mut tables: toml::Table = config.parse().unwrap();
    let mut table = |name| tables.remove(name).unwrap_or_else(|| toml::Table::new().into());
    let mut choices = Choices::default();
    choices.agents = table("agents").try_into().unwrap();
    choices.mcp = table("mcp").try_into().unwrap();
    choices.env = bare_env().with("OPENAI_API_KEY", KEY).with("ANTHROPIC_API_KEY", KEY);
    choices
}

/// The agent `it`, whose table starts with these settings.
pub(crate) fn agent(backend: &str, settings: &str) -> AnyAgent {
    let backend = toml::Value::from(backend);
    choose("it", &choices(&format!("[agents.it]\nuse = {backend}\n{settings}"))).unwrap()
}

/// One attempt with no repair.
pub(crate) async fn attempt(agent: &impl Agent, request: &Request) -> Result<Reply, Error> {
    let mut session = Session::default();
    let reply =
        tokio::time::timeout(Duration::from_secs(300), agent.reply(request, &mut session)).await;
    agent.close(&mut session).await;
    reply.expect("the agent hangs")
}

/// An attempt whose first reply is refused. It returns both replies.
pub(crate) async fn repair(agent: &impl Agent, mut request: Request) -> [Reply; 2] {
    let mut session = Session::default();
    let first = agent.reply(&request, &mut session).await.unwrap();
    request.repairs.push(Repair::new("", vec!["the reply has no report".into()]));
    [first, agent.reply(&request, &mut session).await.unwrap()]
}

/// An attempt that is dropped once `ready` holds, as on a timeout or an interruption.
pub(crate) async fn interrupt(agent: &impl Agent, request: &Request, ready: impl Fn() -> bool) {
    let mut session = Session::default();
    tokio::select! {
        reply = agent.reply(request, &mut session) => panic!("it answered: {reply:?}"),
        () = eventually(ready) => {}
    }
    agent.close(&mut session).await;
}

pub(crate) async fn eventually(holds: impl Fn() -> bool) {
    for _ in 0..6000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("gave up waiting");
}

/// Writes a file and the folders above it.
pub(crate) fn put(dir: &Path, path: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(dir.join(path).parent().unwrap()).unwrap();
    fs::write(dir.join(path), content).unwrap();
}

pub(crate) fn text_of(dir: &Path, path: &str) -> String {
    fs::read_to_string(dir.join(path)).unwrap()
}

/// Asserts that a text, or an error's message, has a part.
#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "no `{part}` in: {text}");
}
