//! Explains a file that is the prompt of nothing.

use super::library::{Library, PARTIALS};
use crate::diagnostic::listing;
use crate::frontmatter::Flow;
use crate::{Code, Diagnostic, File, Fix, Frame, Task, TaskChange, nearest};

/// `name` is the file's canonical name, and `wanted` those of the prompts that the flow has a use for.
pub(super) fn stray(
    flow: &Flow<'_>,
    library: &Library<'_>,
    name: &str,
    file: &File,
    wanted: &[&str],
) -> Diagnostic {
    let fault = |message: String| Diagnostic::new(Code::StrayPrompt, message).in_file(&file.path);
    if let Some(task) = flow.task(name) {
        let (why, option) = why_unused(task);
        let help = match option {
            Some(option) => format!("delete the file, or the task's `{option}:`"),
            None => "delete the file; the callee has prompts of its own".to_owned(),
        };
        let removal = option.map(|option| Fix::task(name, TaskChange::RemoveOption(option)));
        return fault(why).with_help(help).with_fixes([Fix::delete()]).with_fixes(removal);
    }
    let program = &flow.interface.program;
    let unfilled = wanted.iter().copied().filter(|name| !library.slots.contains_key(*name));
    let (help, meant) = match nearest(name, unfilled) {
        Some(meant) => (format!("did you mean {meant}.md?"), Some(meant.to_owned())),
        None if name.starts_with("frame") => {
            (format!("the frames are {}", listing(Frame::ALL.map(Frame::name))), None)
        }
        None => (
            "add the task to the flow, move the file to partials/, or delete it".to_owned(),
            Some(format!("{PARTIALS}{name}")).filter(|name| !library.slots.contains_key(name)),
        ),
    };
    fault(format!("`{}` is the prompt of no task, template or frame of `{program}`", file.name))
        .with_help(help)
        .with_fixes(meant.as_deref().map(Fix::move_to))
        .with_fixes([Fix::delete()])
}

/// Why a task takes no prompt of its own name, and the option to remove so that it would.
fn why_unused(task: &Task) -> (String, Option<&'static str>) {
    let name = &task.name;
    if task.asks {
        (format!("`{name}` asks a person, and takes no prompt"), Some("ask"))
    } else if task.calls {
        (format!("`{name}` calls another program, and takes no prompt"), None)
    } else if let Some(other) = task.prompt_name() {
        (format!("the prompt of `{name}` is {other}.md, and not this file"), Some("prompt"))
    } else {
        (format!("`{name}` is a Rust task, and takes no prompt"), Some("run"))
    }
}
