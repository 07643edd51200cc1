//! Holds the tools of a guarded program's prompt to what its task's `untrusted` and `acts` allow.

use super::Frontmatter;
use super::read::Header;
use crate::diagnostic::{MAX_PER_FILE, clip};
use crate::source::Source;
use crate::{Capability, Code, Diagnostic, Fix, Task, TaskChange, ToolName};

impl Header {
    /// What lists no tools gets those for files, and no others.
    pub(crate) fn guard(&mut self, task: &Task) {
        self.frontmatter.tools.imply_files(task.edits);
    }

    /// `merged` is what this header comes to.
    pub(crate) fn check_guarded(
        &self,
        source: &Source<'_>,
        task: &Task,
        merged: &Frontmatter,
    ) -> Vec<Diagnostic> {
        let refuse = |tool: &String| {
            let (label, help, options) = refusal(tool, task)?;
            let listed =
                self.granted.iter().find(|(it, _)| it == tool).map(|(_, span)| span.clone());
            let span = listed.or(self.tools_at.clone()).unwrap_or(0..0);
            let message =
                format!("`{}` cannot have `{}` in a guarded program", task.name, clip(tool));
            let give =
                |option: &&str| Fix::task(&task.name, TaskChange::SetOption((*option).to_owned()));
            let fixes =
                options.iter().map(give).chain(Fix::remove_entry(&source.text, &span, tool));
            Some(
                source
                    .fault(Code::UnguardedTool, span, message)
                    .with_label(label)
                    .with_help(help)
                    .with_fixes(fixes),
            )
        };
        let allowed = merged.tools.allowed().unwrap_or_default();
        allowed.iter().filter_map(refuse).take(MAX_PER_FILE).collect()
    }
}

/// Why not, the fix, and each option that would allow it.
fn refusal(
    tool: &str,
    task: &Task,
) -> Option<(&'static str, &'static str, &'static [&'static str])> {
    let capabilities = ToolName::new(tool).capabilities();
    if capabilities.contains(&Capability::Fetch) && !task.untrusted {
        Some((
            "this tool brings in a stranger's text",
            "add `untrusted` to the task in the flow, or remove the tool",
            &["untrusted"],
        ))
    } else if !capabilities.is_empty() {
        None
    } else if !is_one_mcp_tool(tool) {
        Some((
            "this could stand for any tool of an MCP server",
            "name each as `mcp__server__tool`; the flow's own tools go in the task's `tools`",
            &[],
        ))
    } else {
        (!task.untrusted && !task.acts).then_some((
            "the flow does not say what this MCP tool does",
            "add `untrusted` to the task if the tool only reads, or `acts` if it changes anything",
            &["untrusted", "acts"],
        ))
    }
}

fn is_one_mcp_tool(name: &str) -> bool {
    let parts =
        name.strip_prefix("mcp__").map_or(name.split_once('/'), |rest| rest.split_once("__"));
    !name.contains(['*', '?'])
        && parts.is_some_and(|(server, tool)| !server.is_empty() && !tool.is_empty())
}
