//! Prints what a check has found: as the build would, or as JSON.

use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use console::style;
use preflow_cli::extension::{self, Failure, sanitize};
use serde::Serialize;

use crate::files::Files;
use crate::problem::Problem;
use crate::text::Unit;
use crate::workspace::Workspace;

/// One entry of `--json`.
#[derive(Serialize)]
struct Entry<'a> {
    code: Option<&'a str>,
    severity: &'static str,
    file: String,
    /// From 1, as is the column, which counts characters.
    line: usize,
    column: usize,
    message: &'a str,
}

/// In a `stream` of checks, the JSON of each is one line.
pub(super) fn print(workspace: &Workspace, json: bool, stream: bool) -> Result<(), Failure> {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    let mut problems = workspace.problems();
    problems.sort_by_key(|problem| (&problem.file, problem.span.as_ref().map(|span| span.start)));
    let entries = Vec::from_iter(problems.iter().map(|it| Entry::of(it, &here, &workspace.files)));
    match (json, stream) {
        (true, true) => return extension::print_json_line(&entries),
        (true, false) => return extension::print_json(&entries),
        (false, _) => {}
    }
    for (problem, entry) in problems.iter().zip(&entries) {
        let text = render(problem, entry, &workspace.files);
        let text = sanitize(&text);
        let word = style(entry.severity).for_stderr().bold();
        let word = if problem.is_error { word.red() } else { word.yellow() };
        extension::note(&format!("{word}{}\n", text.trim_start_matches(entry.severity)));
    }
    let errors = problems.iter().filter(|problem| problem.is_error).count();
    let programs = count(workspace.programs().count(), "program");
    let (errors, warnings) = (count(errors, "error"), count(problems.len() - errors, "warning"));
    extension::note(&format!("checked {programs}: {errors}, {warnings}"));
    Ok(())
}

fn count(number: usize, noun: &str) -> String {
    match number {
        0 => format!("no {noun}s"),
        1 => format!("1 {noun}"),
        _ => format!("{number} {noun}s"),
    }
}

impl<'a> Entry<'a> {
    fn of(problem: &'a Problem, here: &Path, files: &Files) -> Self {
        let in_text = || {
            let start = problem.span.as_ref()?.start;
            let (line, column) = files.text(&problem.file)?.position(start, Unit::Utf32);
            Some((line + 1, column + 1))
        };
        let position = problem.of_prompt.as_ref().and_then(|fault| fault.position());
        let (line, column) = position.or_else(in_text).unwrap_or((1, 1));
        let file = problem.file.strip_prefix(here).unwrap_or(&problem.file).to_string_lossy();
        Self {
            code: problem.code.as_deref(),
            severity: if problem.is_error { "error" } else { "warning" },
            file: file.replace(std::path::MAIN_SEPARATOR, "/"),
            line,
            column,
            message: &problem.text,
        }
    }
}

/// It starts with `error` or `warning`.
fn render(problem: &Problem, entry: &Entry<'_>, files: &Files) -> String {
    if let Some(fault) = problem.of_prompt.as_ref().filter(|fault| fault.path().is_some()) {
        return fault.clone().in_file(&entry.file).to_string();
    }
    let level = if problem.is_error { Level::ERROR } else { Level::WARNING };
    let code = entry.code.map(|code| format!("[{code}] ")).unwrap_or_default();
    let group = Group::with_title(level.primary_title(format!("{code}{}", problem.text)));
    let text = files.text(&problem.file);
    let group = match (&text, &problem.span) {
        (Some(text), Some(span)) => {
            let line = text.line(entry.line - 1);
            let within = |at: usize| {
                text.body.floor_char_boundary(at).clamp(line.start, line.end) - line.start
            };
            let marked = AnnotationKind::Primary.span(within(span.start)..within(span.end));
            let excerpt = Snippet::source(&text.body[line.clone()]).line_start(entry.line);
            group.element(excerpt.path(&entry.file).annotation(marked))
        }
        _ => group.element(Origin::path(&entry.file)),
    };
    Renderer::plain().render(&[group])
}
