//! Follows a coding agent's calls of tools through its updates, and records each once.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Instant;

use preflow_engine::agent::{Redactor, Session};
use preflow_engine::sys::process::Tail;
use serde_json::{Value, json};

use super::permission::paths;
use super::product::terminal_output;
use super::protocol::{Content, Status, ToolCall, ToolCallUpdate, ToolKind, text_of};
use super::rust_tools::RustTools;
use crate::sandbox::Denials;
use crate::shared::exit::MAX_STDERR_BYTES;
use crate::shared::tool_call::UNFINISHED;

/// An agent with more calls under way never reports their ends, and they are given up.
const MAX_CALLS: usize = 1_000;

pub(super) struct Calls {
    run: Session,
    keys: Redactor,
    pub(super) rust_tools: Option<RustTools>,
    /// Set if the agent is confined.
    denials: Option<Denials>,
    /// A permission request may name one of these and say no more.
    open: HashMap<String, Open>,
    /// Agents go on updating a call after its end.
    recorded: HashSet<String>,
}

pub(super) struct Open {
    pub(super) call: ToolCall,
    /// Why it was not allowed.
    pub(super) denial: Option<String>,
    /// Later titles describe the call, and the first is nearest to the tool's name.
    first_title: String,
    is_rust: bool,
    /// The end of what its command has printed, where that is no part of its result.
    printed: Tail,
    started: Instant,
}

impl Open {
    fn new(first: &ToolCallUpdate) -> Self {
        let first_title = first.title.clone().unwrap_or_else(|| "a tool".into());
        let call = ToolCall { title: first_title.clone(), ..ToolCall::default() };
        let printed = Tail::new(MAX_STDERR_BYTES);
        Self { call, denial: None, first_title, is_rust: false, printed, started: Instant::now() }
    }
}

impl Calls {
    pub(super) fn new(
        run: Session,
        keys: Redactor,
        rust_tools: Option<RustTools>,
        denials: Option<Denials>,
    ) -> Self {
        Self { run, keys, rust_tools, denials, open: HashMap::new(), recorded: HashSet::new() }
    }

    pub(super) fn announce(&mut self, call: ToolCallUpdate) {
        let (id, mut open) = (call.tool_call_id.clone(), Open::new(&call));
        self.recorded.remove(&id);
        // The permission request may have come first.
        open.denial = self.open.remove(&id).and_then(|asked| asked.denial);
        self.open.insert(id, open);
        self.update(call);
    }

    /// Takes an update, and records the call if that was its end.
    pub(super) fn update(&mut self, update: ToolCallUpdate) {
        let id = update.tool_call_id.clone();
        let status = self.apply(update).0.call.status;
        if matches!(status, Status::Completed | Status::Failed)
            && let Some(open) = self.open.remove(&id)
        {
            self.record(id, open);
        }
    }

    /// The call as it is after an update, and whether that is a call of one of the task's Rust tools.
    pub(super) fn apply(&mut self, update: ToolCallUpdate) -> (&mut Open, bool) {
        if self.open.len() > MAX_CALLS {
            self.record_open();
        }
        let open =
            self.open.entry(update.tool_call_id.clone()).or_insert_with(|| Open::new(&update));
        if let Some(piece) = update.meta.as_ref().and_then(terminal_output) {
            open.printed.push(piece.as_bytes());
        }
        open.call.update(update);
        let is_rust = self.rust_tools.as_ref().is_some_and(|tools| tools.has(&open.call));
        open.is_rust |= is_rust;
        (open, is_rust)
    }

    fn record_open(&mut self) {
        let mut open = Vec::from_iter(self.open.drain());
        open.sort_by_key(|(_, open)| open.started);
        open.into_iter().for_each(|(id, open)| self.record(id, open));
    }

    fn record(&mut self, id: String, open: Open) {
        let Open { call, denial, first_title, is_rust, mut printed, started } = open;
        if self.recorded.len() > MAX_CALLS {
            self.recorded.clear();
        }
        if !self.recorded.insert(id)
            || is_rust && self.rust_tools.as_mut().is_some_and(RustTools::was_served)
        {
            return;
        }
        let is_done = call.status == Status::Completed;
        let mut text = self.keys.text(match denial {
            Some(denial) if !is_done => denial,
            _ if is_done || call.status == Status::Failed => output(&call),
            _ => UNFINISHED.to_owned(),
        });
        // Some agents count a command as done whatever its exit status.
        let may_be_denied = !is_done || call.kind == ToolKind::Execute;
        let denials = self.denials.as_ref().filter(|_| may_be_denied);
        let explain = |it: &Denials| {
            it.explain(&text).or_else(|| it.explain(&self.keys.text(printed.text())))
        };
        if let Some(note) = denials.and_then(explain) {
            text = format!("{text}\n{note}");
            self.run.progress(note);
        }
        let arguments = self.keys.json(arguments(&call));
        let name = self.keys.text(call.name.unwrap_or(first_title));
        let result = if is_done { Ok(text.as_str()) } else { Err(text.as_str()) };
        self.run.record_tool_call(&name, &arguments, result, started.elapsed());
    }
}

impl Drop for Calls {
    /// A call that hung is the one that explains a timeout.
    fn drop(&mut self) {
        self.record_open();
    }
}

/// Some agents report no more of them than the files that a call names.
fn arguments(call: &ToolCall) -> Value {
    let paths = BTreeSet::from_iter(paths(call).map(|path| path.to_string_lossy()));
    match &call.raw_input {
        Some(input) => input.clone(),
        None if paths.is_empty() => json!({}),
        None => json!({ "paths": paths }),
    }
}

/// What the agent shows of a call's result, or else the result as its tool gave it.
fn output(call: &ToolCall) -> String {
    let shown = Vec::from_iter(call.content.iter().filter_map(|content| match content {
        Content::Block { content } => text_of(content).map(str::to_owned),
        Content::Diff { path } => Some(format!("changed {}", path.display())),
    }));
    match &call.raw_output {
        Some(Value::String(text)) if shown.is_empty() => text.clone(),
        Some(json) if shown.is_empty() => json.to_string(),
        _ => shown.join("\n"),
    }
}
