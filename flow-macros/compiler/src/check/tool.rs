//! Tools: their parameters, which tasks have them, and what a task needs of its agent.

use std::collections::HashSet;

use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Field, Name, Target, Tool};
use crate::syntax::{self, Text};

/// What providers and MCP clients take as the name of a tool, with room for a client's prefix.
const MAX_NAME_BYTES: usize = 48;

impl Checker<'_> {
    pub(super) fn declare_tools(&mut self) {
        for syntax::Tool { description, name, parameters, result, options } in &self.source.tools {
            if self.tool(&name.text).is_some() {
                self.twice("the tool", name);
                continue;
            }
            if !name.text.is_ascii() || name.text.len() > MAX_NAME_BYTES {
                let message = format!("a model cannot be offered a tool called `{name}`");
                let help = format!("use at most {MAX_NAME_BYTES} ASCII letters, digits and `_`");
                self.report(Diagnostic::new(Code::ReservedName, name, message).help(help));
            }
            let mut seen = HashSet::new();
            let parameters = parameters.iter().filter_map(|parameter| {
                let is_new = seen.insert(&parameter.name.text);
                is_new.then(|| self.parameter(parameter)).or_else(|| {
                    self.twice("the parameter", &parameter.name);
                    None
                })
            });
            let (parameters, result) =
                (parameters.collect(), result.as_ref().map(|ty| self.ty(ty)));
            let (description, name, options) = (description.clone(), name.clone(), options.clone());
            self.flow.tools.push(Tool { description, name, parameters, result, options });
        }
    }

    fn parameter(
        &mut self,
        syntax::Field { attributes, name, ty, default }: &syntax::Field,
    ) -> Field {
        if let Some((_, place)) = *default {
            let message = "a tool's parameter has no default";
            let help = "remove it; make the parameter an `Option` if it may be left out";
            self.report(Diagnostic::new(Code::BadDefault, place, message).help(help));
        }
        Field {
            attributes: attributes.clone(),
            name: name.clone(),
            json: name.text.clone(),
            ty: self.ty(ty),
        }
    }

    fn tool(&self, name: &str) -> Option<usize> {
        self.flow.tools.iter().position(|tool| tool.name.text == name)
    }

    /// A mistake here leaves the task whole, since no proof rests on its tools.
    pub(super) fn tools_of(&mut self, task: &syntax::Task) -> Vec<usize> {
        task.options.needs.iter().for_each(|need| self.check_need(need));
        let mut tools = Vec::new();
        for name in &task.tools {
            match self.listed_tool(task, name) {
                Ok(tool) if tools.contains(&tool) => {
                    let message = format!("the tool `{name}` is listed twice");
                    self.report(
                        Diagnostic::new(Code::DeclaredTwice, name, message)
                            .help("keep one of them")
                            .or_remove(),
                    );
                }
                Ok(tool) => tools.push(tool),
                Err(_) => {}
            }
        }
        tools
    }

    fn listed_tool(&mut self, task: &syntax::Task, name: &Name) -> Result<usize> {
        let Some(tool) = self.tool(&name.text) else {
            return Err(self.unknown(name, |this| {
                let unknown =
                    Diagnostic::new(Code::UnknownTool, name, format!("no tool is called `{name}`"));
                if name.text.starts_with(char::is_uppercase) || name.text.starts_with("mcp_") {
                    return unknown
                        .help("an agent's own tools go in the frontmatter of the task's prompt");
                }
                unknown
                    .suggest(&name.text, this.flow.tools.iter().map(|tool| tool.name.text.as_str()))
                    .or_help(format!(
                        "declare it: `tool {name}(query: String) -> String {{ run: {name} }}`"
                    ))
            }));
        };
        self.mention(name, Target::Tool(tool));
        if self.flow.tools[tool].options.edits && !task.options.edits {
            let message = format!("the tool `{name}` has `edits`, and `{}` does not", task.name);
            let help = format!("add `edits` to `{}`, or take the tool off its list", task.name);
            self.report(
                Diagnostic::new(Code::ToolEdits, name, message)
                    .help(help)
                    .or_set(&task.name, "edits")
                    .or_remove(),
            );
        }
        if self.flow.tools[tool].options.acts && !task.options.acts && self.flow.program.guarded {
            let message = format!("the tool `{name}` acts, and `{}` does not", task.name);
            let help = format!("add `acts` to `{}`, or take the tool off its list", task.name);
            self.report(
                Diagnostic::new(Code::BreaksGuard, name, message)
                    .help(help)
                    .or_set(&task.name, "acts")
                    .or_remove(),
            );
        }
        Ok(tool)
    }

    fn check_need(&mut self, Text { value, span }: &Text) {
        let (message, help) = match preflow_prompt::meant_tool(value) {
            _ if value.trim().is_empty() => {
                ("this names no tool".to_owned(), "remove it".to_owned())
            }
            _ if self.tool(value).is_some() => (
                format!("`{value}` is the flow's own tool, which no agent can lack"),
                format!("write `tools: [{value}]` in its place"),
            ),
            Some(meant) => {
                (format!("no agent has a tool `{value}`"), format!("did you mean `{meant}`?"))
            }
            None => return,
        };
        self.report(Diagnostic::new(Code::UnknownTool, *span, message).help(help));
    }

    /// After any error, a list that could not be read may be the one that names the tool.
    pub(super) fn warn_of_unused_tools(&mut self) {
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return;
        }
        let listed: HashSet<_> = self.flow.tasks().flat_map(|(_, task)| &task.tools).collect();
        let unused = self.flow.tools.iter().enumerate().filter(|(at, _)| !listed.contains(at));
        self.diagnostics.extend(unused.map(|(_, Tool { name, .. })| {
            Diagnostic::new(Code::UnusedTool, name, format!("no task has the tool `{name}`"))
                .help(format!("give a task `tools: [{name}]`, or remove it"))
        }));
    }
}
