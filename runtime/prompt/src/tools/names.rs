//! The names that Claude Code, Copilot, opencode, Gemini CLI, Cursor and their like give their tools.

use super::Capability::{self, Edit, Fetch, List, Read, Run, Search, Write};
use super::pattern;
use crate::nearest::fold;

/// Copilot writes a tool of one of these sets as `set/tool`, just as it writes a tool of an MCP server.
const TOOL_SETS: &[&str] = &["read", "search", "edit", "execute", "web", "runcommands"];

/// One entry of a list of tools, such as `Read`, `Bash(git:*)` or `mcp__tracker__*`.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    name: &'a str,
    /// The pattern in brackets, unless it matches everything.
    pub(super) scope: Option<&'a str>,
}

impl<'a> Rule<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let Some((name, rest)) = text.split_once('(') else {
            return Rule { name: text, scope: None };
        };
        let scope = rest.strip_suffix(')').unwrap_or(rest).trim();
        Rule { name: name.trim(), scope: (!matches!(scope, "*" | "**" | ":*")).then_some(scope) }
    }

    pub(super) fn gives(self, capability: Capability) -> bool {
        self.name == "*" || self.capabilities().contains(&capability)
    }

    pub(super) fn writes_files(self) -> bool {
        self.capabilities().iter().any(|capability| matches!(capability, Write | Edit))
            || self.built_in().is_some_and(|name| is_narrow_writer(&name))
    }

    pub(super) fn names_mcp(self, server: &str, tool: &str) -> bool {
        let spellings = [
            format!("mcp__{server}__{tool}"),
            format!("mcp__{server}"),
            format!("mcp_{server}_{tool}"),
            format!("{server}/{tool}"),
            format!("{server}__{tool}"),
            format!("{server}_{tool}"),
            server.to_owned(),
            tool.to_owned(),
        ];
        // `search` names the built-in tool, not every server's tool of that name.
        self.capabilities().is_empty()
            && spellings.iter().any(|spelling| pattern::wildcard(self.name, spelling))
    }

    /// Whether this rule matches all that `other` does.
    pub(super) fn includes(self, other: Rule<'_>) -> bool {
        let capabilities = other.capabilities();
        let has_name = if capabilities.is_empty() {
            let is_server_of =
                |rest: &str| self.name.starts_with("mcp__") && rest.starts_with("__");
            self.name == "*"
                || (self.capabilities().is_empty() && pattern::wildcard(self.name, other.name))
                || other.name.strip_prefix(self.name).is_some_and(is_server_of)
        } else {
            capabilities.iter().all(|capability| self.gives(*capability))
        };
        has_name
            && match (self.scope, other.scope) {
                (None, _) => true,
                (Some(_), None) => false,
                (Some(ours), Some(theirs)) => {
                    pattern::includes(capabilities.first().copied(), ours, theirs)
                }
            }
    }

    /// The folded name, unless it is that of an MCP server's tool.
    fn built_in(self) -> Option<String> {
        match self.name.split_once('/') {
            None => Some(fold(self.name)),
            Some((set, tool)) if TOOL_SETS.contains(&fold(set).as_str()) => {
                Some(fold(if tool == "*" { set } else { tool }))
            }
            Some(_) => None,
        }
    }

    fn capabilities(self) -> &'static [Capability] {
        match self.built_in().as_deref().unwrap_or_default() {
            "read" | "readfile" | "readmanyfiles" | "view" | "viewfile" | "fsread" => &[Read],
            "ls" | "list" | "listdir" | "listdirectory" | "listfiles" | "glob" | "filesearch"
            | "findfiles" => &[List],
            "grep" | "grepsearch" | "textsearch" | "searchfiles" | "searchfilecontent"
            | "ripgrep" => &[Search],
            "search" => &[List, Search],
            "codebase" | "codebasesearch" => &[Read, List, Search],
            "write" | "writefile" | "writetofile" | "create" | "createfile" | "savefile"
            | "fswrite" => &[Write],
            "edit"
            | "multiedit"
            | "editfile"
            | "replace"
            | "replaceinfile"
            | "replacestringinfile"
            | "strreplace"
            | "searchreplace"
            | "applydiff"
            | "insertcontent"
            | "inserteditintofile" => &[Edit],
            "editfiles"
            | "patch"
            | "applypatch"
            | "strreplaceeditor"
            | "strreplacebasededittool" => &[Write, Edit],
            "bash" | "shell" | "powershell" | "run" | "execute" | "terminal" | "runcommand"
            | "runcommands" | "runinterminal" | "runshellcommand" | "runterminalcmd"
            | "executecommand" | "executebash" => &[Run],
            "fetch" | "web" | "webfetch" | "websearch" | "googlewebsearch" => &[Fetch],
            _ => &[],
        }
    }
}

/// Tools that change files, and do too little to stand for `Write` or `Edit`.
fn is_narrow_writer(name: &str) -> bool {
    matches!(
        name,
        "notebookedit"
            | "editnotebook"
            | "createdirectory"
            | "createjupyternotebook"
            | "deletefile"
            | "movefile"
    )
}
