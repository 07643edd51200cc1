//! `prompts scan`: gathers the files, scans them, and prints the findings.

mod sarif;
mod triage;

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use console::style;
use preflow_core::types::wording;
use preflow_engine::run::overrides::read_prompt;
use preflow_prompt::{Code, Diagnostic, File};
use preflow_scan::{Finding, Severity, scan};
use serde_json::json;

use self::triage::Opinion;
use super::catalogue::Lookup;
use super::inspect::counted;
use crate::executor::block_on;
use crate::failure::{CommandResult, Exit, Failure};
use crate::options::agent::AgentArgs;
use crate::programs::Programs;
use crate::terminal::{output, sanitize};

#[derive(clap::Args)]
#[command(mut_arg("agent_for", |option| option.hide(true)))]
pub(super) struct Args {
    /// A program and perhaps one of its prompts, or files and folders [default: every program]
    #[arg(value_name = "PROGRAM [NAME] | PATH", value_hint = clap::ValueHint::AnyPath)]
    targets: Vec<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Count the findings that a file's own frontmatter waives
    #[arg(long)]
    no_waivers: bool,
    /// Leave waived findings out, as GitHub's code scanning needs: it raises an alert for each
    #[arg(long, conflicts_with = "no_waivers")]
    omit_waived: bool,
    /// Have an agent judge each finding; it can annotate one, never remove it
    #[arg(long)]
    triage: bool,
    #[command(flatten)]
    agent: AgentArgs,
    #[command(flatten)]
    lookup: Lookup,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
}

/// A finding, and the file that it is in.
struct Found<'a> {
    file: &'a File,
    finding: Finding,
    opinion: Option<Opinion>,
}

pub(super) fn run(args: &Args, programs: Programs<'_>) -> CommandResult {
    let (files, unread) = gather(args, programs)?;
    let mut found = Vec::new();
    for file in &files {
        found.extend(scan(&file.text).into_iter().map(|mut finding| {
            finding.waiver.take_if(|_| args.no_waivers);
            Found { file, finding, opinion: None }
        }));
    }
    let (total, waived) =
        (found.len(), found.iter().filter(|found| found.finding.waiver.is_some()).count());
    if args.omit_waived {
        found.retain(|found| found.finding.waiver.is_none());
    }
    if args.triage {
        let (config, home) = args.lookup.project.open(programs)?;
        let no_agent = || {
            Failure::usage("--triage needs an agent")
                .with_help("choose one with --agent, or with `agent` in the config")
        };
        let agent = args.agent.build_one(&config, &home)?.ok_or_else(no_agent)?;
        block_on(triage::annotate(&agent, &mut found))?;
    }
    match args.format {
        Format::Text => output::print(&found.iter().map(Found::text).collect::<String>())?,
        Format::Json => output::print_json(&Vec::from_iter(found.iter().map(Found::json)))?,
        Format::Sarif => output::print_json(&sarif::log(&found, &unread))?,
    }

    unread.iter().for_each(|diagnostic| output::note(&format!("{diagnostic}\n")));
    let waived = if waived > 0 { format!(", {waived} waived") } else { String::new() };
    output::note(&format!(
        "{} in {}{waived}",
        counted(total, "finding"),
        counted(files.len(), "file")
    ));
    let counts = |found: &Found<'_>| {
        found.finding.waiver.is_none() && found.finding.rule.severity() > Severity::Note
    };
    Ok(match (unread.is_empty(), found.iter().any(counts)) {
        (false, _) => Exit::Usage,
        (true, true) => Exit::Failed,
        (true, false) => Exit::Done,
    })
}

/// The files to scan, each once, and the errors for those that could not be read.
fn gather(args: &Args, programs: Programs<'_>) -> Result<(Vec<File>, Vec<Diagnostic>), Failure> {
    let (mut files, mut unread) = (Vec::new(), Vec::new());
    let words = &args.targets;
    if words.len() <= 2 && words.first().is_none_or(|word| programs.find_flow(word).is_ok()) {
        let [program, name] = [0, 1].map(|position| words.get(position).map(String::as_str));
        for catalogue in args.lookup.catalogues(program, name, programs)? {
            let is_unread = |diagnostic: &Diagnostic| {
                [Code::Unreadable, Code::Encoding].map(Code::as_str).contains(&diagnostic.code())
                    || (diagnostic.code() == Code::Limit.as_str()
                        && diagnostic.position().is_none())
            };
            catalogue.cascade.fallback.iter().for_each(|warning| output::warn(warning));
            unread.extend(
                catalogue
                    .cascade
                    .diagnostics
                    .into_iter()
                    .filter(|diagnostic| diagnostic.is_error() && is_unread(diagnostic)),
            );
            files.extend(catalogue.entries.into_iter().map(|entry| entry.in_use));
        }
    } else {
        for word in words {
            read_path(word, programs, &mut files, &mut unread)?;
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.path.clone()));
    Ok((files, unread))
}

fn read_path(
    word: &str,
    programs: Programs<'_>,
    files: &mut Vec<File>,
    unread: &mut Vec<Diagnostic>,
) -> Result<(), Failure> {
    if Path::new(word).symlink_metadata().is_err() {
        return Err(Failure::usage(format!(
            "there is no such file or folder, and {}",
            wording::unknown("program", word, programs.flows().iter().map(|flow| flow.name))
        )));
    }
    // Prompts live in dot folders such as .claude, and the project's own ignore files are not trusted.
    let mut walk = ignore::WalkBuilder::new(word);
    walk.standard_filters(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| !matches!(entry.file_name().to_str(), Some(".git" | "node_modules")));
    let before = files.len() + unread.len();
    for entry in walk.build() {
        let is_markdown = |path: &Path| {
            path.extension().is_some_and(|end| {
                ["md", "mdc", "markdown"].iter().any(|known| end.eq_ignore_ascii_case(known))
            })
        };
        let read = match &entry {
            Ok(entry)
                if entry.path().is_dir() || (entry.depth() > 0 && !is_markdown(entry.path())) =>
            {
                continue;
            }
            Ok(entry) => {
                read_prompt(entry.path()).map(|text| (entry.path().display().to_string(), text))
            }
            Err(error) => Err(Diagnostic::new(Code::Unreadable, format!("cannot read {error}"))),
        };
        match read {
            Ok((path, text)) => files.push(File { name: String::new(), path, text: text.into() }),
            Err(diagnostic) => unread.push(diagnostic),
        }
    }
    if files.len() + unread.len() == before {
        Err(Failure::usage(format!("{word} holds no Markdown file")))
    } else {
        Ok(())
    }
}

impl Found<'_> {
    fn text(&self) -> String {
        let Finding { rule, message, line, column, excerpt, waiver, .. } = &self.finding;
        let heading = match (waiver, rule.severity()) {
            (Some(_), _) => style("waived").dim(),
            (None, Severity::Error) => style("error").red().bold(),
            (None, severity) => style(severity.as_str()).yellow().bold(),
        };
        let path = sanitize::line(&self.file.path);
        let mut text = format!(
            "{heading}: [{}] {message}\n --> {path}:{line}:{column}\n  | {excerpt}\n",
            rule.id()
        );
        if let Some(reason) = waiver {
            let _ = writeln!(text, "  = waived: {reason}");
        }
        if let Some(opinion) = &self.opinion {
            let _ = writeln!(text, "  = triage: {opinion}");
        }
        text + "\n"
    }

    fn json(&self) -> serde_json::Value {
        let Finding { rule, message, line, column, excerpt, waiver, .. } = &self.finding;
        json!({
            "rule": rule.id(),
            "severity": rule.severity().as_str(),
            "message": message,
            "path": self.file.path,
            "line": line,
            "column": column,
            "excerpt": excerpt,
            "waiver": waiver,
            "triage": self.opinion,
        })
    }
}
