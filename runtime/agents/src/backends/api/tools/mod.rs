//! The tools that one attempt offers its model: the task's Rust tools, the built-in ones that it may use, and
//! those of the MCP servers. A tool's error is an answer to the model, and fails nothing.

mod dotenv;
mod files;
mod masking;
mod mcp;
mod run;
mod schema;
mod search;

use std::path::{Component, Path};
use std::sync::Arc;

use preflow_engine::agent::{
    Error, MAX_TOOL_RESULT_BYTES, Redactor, Request, Session, Tool, append, cut, fenced,
};
use preflow_prompt::{Capability, nearest};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use self::files::Files;
use self::mcp::Servers;
use self::run::Shell;
use super::ModelApiBuilder;
use super::dialect::ToolSpec;
use crate::shared::progress::Progress;
use crate::shared::tool_call::{OpenCall, headline};
use crate::toolbox::Permissions;

type Output = Result<String, String>;

pub(super) struct Tools {
    specs: Vec<ToolSpec>,
    permissions: Arc<Permissions>,
    files: Arc<Files>,
    shell: Option<Shell>,
    servers: Servers,
    redactor: Redactor,
    /// Runs the Rust tools, and records every call.
    session: Session,
}

impl Tools {
    pub(super) async fn open(
        options: &ModelApiBuilder,
        request: &Request,
        session: &Session,
    ) -> Result<Self, Error> {
        let toolbox = &options.toolbox;
        let permissions = Arc::new(toolbox.permissions(request, &options.sandbox)?);
        let may_run = toolbox.allow_run && permissions.grants(Capability::Run);
        let built_in = [
            permissions.grants(Capability::Read).then(spec::<files::Read>),
            permissions.grants(Capability::List).then(spec::<search::List>),
            permissions.grants(Capability::Search).then(spec::<search::Search>),
            permissions.grants(Capability::Write).then(spec::<files::Write>),
            permissions.grants(Capability::Edit).then(spec::<files::Edit>),
            may_run.then(spec::<run::Run>),
        ];
        let mut specs = built_in.into_iter().flatten().collect();
        let shell =
            if may_run { Some(Shell::open(options, request, session).await?) } else { None };
        let servers = Servers::connect(toolbox, request, &permissions, &mut specs).await?;
        specs.retain(|spec| !is_rust_tool(session, &spec.name));
        specs.extend(session.tools().iter().map(rust_spec));
        let redactor = toolbox.keys.redactor(request);
        Ok(Self {
            specs,
            files: Arc::new(Files::new(Arc::clone(&permissions), redactor.clone())),
            shell,
            permissions,
            servers,
            redactor,
            session: session.handle(),
        })
    }

    pub(super) fn specs(&self) -> &[ToolSpec] {
        &self.specs
    }

    /// The system prompt, and after it what the MCP servers say about using their tools.
    pub(super) fn system_prompt(&self, contract: &str) -> String {
        let mut prompt = contract.to_owned();
        for (server, text) in &self.servers.instructions {
            let text = fenced("text", &self.redact_and_truncate(text.clone()));
            append(&mut prompt, &format!("The MCP server `{server}` says of its tools:\n\n{text}"));
        }
        prompt
    }

    pub(super) async fn call(
        &self,
        name: &str,
        arguments: Value,
        progress: &mut Progress,
    ) -> Output {
        progress.message(&headline(name, &arguments));
        if is_rust_tool(&self.session, name) {
            return self.open_call(name, arguments).run_rust_tool().await;
        }
        let mut call = self.open_call(name, arguments.clone());
        let for_model = |text| self.redact_and_truncate(text);
        let output = self.dispatch(name, arguments).await.map(for_model).map_err(for_model);
        call.record(output.as_deref().map_err(String::as_str));
        output
    }

    /// Records a call that is not made.
    pub(super) fn refuse(&self, name: &str, arguments: Value, reason: String) -> Output {
        self.open_call(name, arguments).record(Err(&reason));
        Err(reason)
    }

    fn open_call<'a>(&'a self, name: &'a str, arguments: Value) -> OpenCall<'a> {
        OpenCall::new(&self.session, &self.redactor, name, arguments)
    }

    pub(super) async fn close(self) {
        self.servers.close().await;
        if let Some(shell) = self.shell {
            shell.close().await;
        }
    }

    /// Redaction comes first, since truncation could leave half of a secret.
    fn redact_and_truncate(&self, text: String) -> String {
        truncate_output(self.redactor.text(text))
    }

    async fn dispatch(&self, name: &str, arguments: Value) -> Output {
        let names = self.specs.iter().map(|spec| spec.name.as_str());
        if !names.clone().any(|known| known == name) {
            let suggestion =
                nearest(name, names).map(|suggestion| format!("; did you mean `{suggestion}`?"));
            return Err(format!(
                "this task has no tool `{name}`{}",
                suggestion.unwrap_or_default()
            ));
        }
        match (name, &self.shell) {
            ("read", _) => blocking(&self.files, arguments, Files::read).await,
            ("write", _) => blocking(&self.files, arguments, Files::write).await,
            ("edit", _) => blocking(&self.files, arguments, Files::edit).await,
            ("list", _) => blocking(&self.permissions, arguments, search::list).await,
            ("search", _) => blocking(&self.files, arguments, search::search).await,
            ("run", Some(shell)) => shell.run(&self.permissions, parse(arguments)?).await,
            _ => self.servers.call(name, arguments).await,
        }
    }
}

fn is_rust_tool(session: &Session, name: &str) -> bool {
    session.tools().iter().any(|tool| tool.name == name)
}

fn rust_spec(tool: &Tool) -> ToolSpec {
    let (parameters, _) = schema::flatten(tool.schema.as_object().cloned().unwrap_or_default());
    ToolSpec { name: tool.name.to_owned(), description: tool.description.to_owned(), parameters }
}

/// A built-in tool is the type of its arguments: the type's name and doc comments are what the model sees.
fn spec<T: JsonSchema>() -> ToolSpec {
    let settings = SchemaSettings::draft07().with(|settings| settings.meta_schema = None);
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    let mut take =
        |key| schema.remove(key).as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
    let (name, description) = (take("title").to_lowercase(), take("description"));
    let mut parameters = schema.to_value();
    // Some servers refuse a list of types, and formats that they do not know.
    for field in parameters["properties"].as_object_mut().into_iter().flat_map(Map::values_mut) {
        let kind = field["type"].get(0).unwrap_or(&field["type"]);
        *field = json!({ "type": kind, "description": field["description"] });
    }
    ToolSpec { name, description, parameters }
}

fn parse<T: DeserializeOwned>(arguments: Value) -> Result<T, String> {
    serde_json::from_value(arguments).map_err(|error| format!("the arguments are wrong: {error}"))
}

async fn blocking<S, T>(state: &Arc<S>, arguments: Value, tool: fn(&S, T) -> Output) -> Output
where
    S: Send + Sync + 'static,
    T: DeserializeOwned + Send + 'static,
{
    let (state, arguments) = (Arc::clone(state), parse(arguments)?);
    tokio::task::spawn_blocking(move || tool(&state, arguments))
        .await
        .map_err(|error| error.to_string())?
}

/// Checks that a model's path is relative to the task's folder, with no `..`.
fn relative_path(path: &str) -> Result<&Path, String> {
    let descends = |step| matches!(step, Component::Normal(_) | Component::CurDir);
    match Path::new(path).components().all(descends) {
        true => Ok(Path::new(path)),
        false => Err(format!(
            "{path} is refused: give a path inside the task's folder, relative and with no `..`"
        )),
    }
}

fn truncate_output(text: String) -> String {
    // The built-in tools stop at the limit by themselves, and add a line that says how to go on.
    if text.len() > MAX_TOOL_RESULT_BYTES + 1024 { cut(text, MAX_TOOL_RESULT_BYTES) } else { text }
}

/// The start of a long line. Its secrets go first, since half of one would not be recognised.
fn truncate_line(line: &str, max_bytes: usize, redactor: &Redactor) -> String {
    if line.len() <= max_bytes {
        return line.to_owned();
    }
    let line = redactor.text(line.to_owned());
    format!("{}…", &line[..line.floor_char_boundary(max_bytes)])
}
