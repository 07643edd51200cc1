//! `preflow::agent` and `preflow::testing`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use preflow::agent::{
    Acp, AnyAgent, Capability, Choice, Cmd, Error, Frontmatter, Hints, Manual, McpServer, ModelApi,
    ModelApiBuilder, Price, Record, Repair, Replay, Reply, Request, SetupError, Toolbox, Tools,
    Usage,
};
use preflow::process::{CommandLine, Env};
use preflow::testing::{Coverage, Line, Script, Variant, check_variants};
use preflow::{Program, RunId, Secret, Signature, Summary, TaskId};
use serde_json::{Map, Value};

/// Sets up each back end.
pub fn back_ends(dir: &Path, env: Env) -> Result<Vec<AnyAgent>, SetupError> {
    let line = CommandLine::parse("agent --quiet", dir, &env)?;
    let hints = Hints::named("own").alias("small", "s").default_model("m").default_effort("low");
    let toolbox = Toolbox::new(env).allow_run(true).protect("secrets").withhold("KEY");
    let toolbox = toolbox.mcp("files", &McpServer::command("files"), dir)?;
    let builder: ModelApiBuilder = ModelApi::openai("model").url("http://model.example/v1");
    let builder = builder.key("key").hints(hints.clone()).toolbox(toolbox.clone());
    let builder = builder.max_output_tokens(1_u32).max_retries(1_u32).max_turns(1_u32);
    let builder = builder.param("temperature", 0).price("model", Price::per_million(1.0, 2.0));
    let manual: Record<Manual> = Record::new(Manual::new(dir), "recording.toml")?;
    Ok(vec![
        AnyAgent::new(builder.structured_output(false).build()?),
        AnyAgent::new(ModelApi::anthropic("model").key(Secret::new("key")).build()?),
        AnyAgent::new(Acp::new(line.clone()).hints(hints.clone()).toolbox(toolbox)),
        AnyAgent::new(Cmd::new(line).hints(hints)),
        AnyAgent::new(Arc::new(manual)),
        AnyAgent::new(Replay::open("recording.toml")?),
    ])
}

/// Reads the fields of what a back end is set up with.
pub fn settings(price: Price) {
    let McpServer { command, args, env, url, headers, .. } = McpServer::url("http://mcp.example");
    let _: ([Option<String>; 2], Vec<String>) = ([command, url], args);
    let _: [BTreeMap<String, String>; 2] = [env, headers];
    let _: [f64; 2] = [price.input, price.output];
    let _: [Option<f64>; 2] = [price.cache_read, price.cache_write];
}

/// Makes a request and reads it.
pub fn request(task: TaskId) {
    let request = Request::new(task, String::new(), String::new());
    let _: [String; 4] = [request.text(), request.contract, request.brief, request.program];
    let _: (RunId, TaskId, u32, bool) = (request.run, request.task, request.attempt, request.edits);
    let _: (Option<PathBuf>, Vec<Repair>) = (request.dir, request.repairs);
    let _: (Arc<Frontmatter>, Option<Arc<Value>>) = (request.frontmatter, request.report_schema);
    let _: Vec<(String, Secret)> = request.secrets;
    let repair = Repair::new("reply", vec![String::new()]);
    let _: (String, String, Vec<String>) = (repair.message(), repair.reply, repair.faults);
}

/// Makes frontmatter and reads it.
pub fn frontmatter(hints: &Hints) {
    let front = Frontmatter::with_tools(Tools::new(Some(vec!["Read".to_owned()]), Vec::new()));
    let _: [Option<&str>; 4] =
        [front.label(), front.description(), hints.model(&front), hints.effort(&front)];
    let _: (&Map<String, Value>, bool) = (front.other(), front.report());
    for choice in [front.model("own"), front.effort("own")] {
        let _: (Option<&str>, &[String]) = match choice {
            Choice::Exact(exact) => (Some(exact), &[]),
            Choice::Hints(hints) => (None, hints),
        };
    }
    let tools: &Tools = front.tools();
    let _: (Option<&[String]>, &[String]) = (tools.allowed(), tools.disallowed());
    let _: [bool; 2] = [tools.permits_mcp("a", "b"), tools.permits_use(Capability::Run, "ls")];
    use Capability::{Edit, Fetch, List, Read, Search, Write};
    let _: [bool; 6] = [Edit, Fetch, List, Read, Search, Write].map(|it| tools.permits(it));
}

/// Makes each kind of line, and reads what a script was asked.
pub fn script(error: std::io::Error) -> [Vec<Request>; 2] {
    let mut usage = Usage::tokens(1, 2);
    usage += Usage::default();
    let _: [u64; 3] = [usage.input_tokens, usage.output_tokens, usage.total_tokens()];
    let _: (Option<f64>, usize, bool) = (usage.cost, Reply::LIMIT, Error::new(1).is_permanent());
    let lines = [
        Line::done().handoff("a").queue([0]).taking(Duration::ZERO).spending(usage),
        Line::value(1),
        Line::not_needed("a"),
        Line::asks("a"),
        Line::blocked("a"),
        Line::failed("a"),
        Line::text("a"),
        Line::error(Error::permanent("a")),
        Line::error(Error::from(error)),
        Line::reply(Reply::text("a")),
        Line::reply(Reply::Text(String::new())),
        Line::reply(Reply::CutOff(String::new())),
        Line::reply(Reply::Later(PathBuf::new())),
    ];
    let script = lines.into_iter().fold(Script::new(), |script, line| script.on("task", line));
    [script.requests(), Script::sampling().requests_for("task")]
}

/// Walks the variants of any program.
pub fn variants<S: Signature>(program: &'static Program<S>) -> Result<(), preflow::Error> {
    let coverage: Coverage = check_variants(program, |variant: &Variant<S>| {
        let _: (&S::Inputs, &S::Traits) = (&variant.inputs, &variant.traits);
        let _: (&S::Flags, &Summary) = (&variant.flags, &variant.summary);
        let _: &Vec<Request> = &variant.requests;
    })?;
    let _: (bool, usize, Vec<String>) =
        (coverage.exhaustive, coverage.variants, coverage.never_ran);
    Ok(())
}
