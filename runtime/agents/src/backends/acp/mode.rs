//! Chooses the mode in which a coding agent works on a task. Most start in one where they approve their
//! own calls, and so would edit files in a task that has no `edits`.

use preflow_prompt::Capability;

use super::options::Menu;
use crate::toolbox::Permissions;

/// Claude Code and Gemini CLI ask before each edit, and each command that may change something.
const ASKING: &str = "default";
/// Codex runs commands where they can write nothing, and asks before an edit or to leave that sandbox.
const READ_ONLY: &str = "read-only";
/// Codex edits and runs commands in the task's folder, and asks to leave that sandbox.
const WORKSPACE: &str = "workspace-write";

/// The mode for a task, unless the agent is to stay in its own.
pub(super) fn for_task(
    modes: &Menu,
    permissions: &Permissions,
    edits: bool,
    allow_run: bool,
) -> Option<&'static str> {
    let (tools, may_run) = (permissions.tools(), permissions.grants(Capability::Run));
    let candidates: &[_] = if !edits {
        &[READ_ONLY, ASKING]
    } else if may_run && tools.allowed().is_none() && !allow_run {
        // Nobody has said which commands are fine. To deny them all would keep the task from running its
        // tests, and to allow them all would give up the agent's own sandbox and review.
        &[]
    } else if !modes.has(WORKSPACE) {
        // In an agent other than Codex, `read-only` may forbid edits outright.
        &[ASKING]
    } else if is_unrestricted(permissions) && modes.current != READ_ONLY {
        // Asking would protect nothing, and each command that writes would have to leave the sandbox.
        &[WORKSPACE]
    } else {
        &[READ_ONLY]
    };
    candidates.iter().copied().find(|mode| modes.has(mode))
}

/// Whether the prompt's tools allow edits and commands, and limit nothing by a pattern.
fn is_unrestricted(permissions: &Permissions) -> bool {
    let tools = permissions.tools();
    let mut rules = tools.allowed().unwrap_or_default().iter().chain(tools.disallowed());
    permissions.grants(Capability::Run)
        && (permissions.grants(Capability::Edit) || permissions.grants(Capability::Write))
        && !rules.any(|rule| rule.contains('('))
}
