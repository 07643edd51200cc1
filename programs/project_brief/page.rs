//! Formats the findings as pieces of Markdown. The template `agent/brief.md` lays them out.

use super::{Activity, Checks, Context, Count, History, Page, Size, Stack, Tally, brief};
use crate::detect::{Framework, PackageManager};
use crate::markdown::Column::{Left, Right};
use crate::markdown::{code, table, text};

const MAX_ROWS: usize = 8;
const MAX_APPS: usize = 20;
const MAX_PACKAGES: usize = 12;
const MAX_NAMES: usize = 5;
const BAR_CELLS: u64 = 20;

pub(super) fn render(
    cx: &Context,
    size: &Size,
    stack: &Stack,
    checks: &Checks,
    activity: Option<&Activity>,
    overview: Option<&str>,
) -> Result<String, preflow::Error> {
    let paths = |paths: &[String]| list(paths, MAX_NAMES, |path| code(path));
    let packages = |names: &[String]| list(names, MAX_PACKAGES, |name| code(name));
    // One package deep in a project, such as a folder of scripts, does not speak for the whole.
    let is_stray = stack.apps.len() == 1 && stack.manifests.iter().all(|path| path.contains('/'));
    let has_manager = stack.package_manager != PackageManager::Unknown && !is_stray;
    let page = Page {
        title: text(&stack.name),
        description: stack.description.clone().unwrap_or_default(),
        headline: headline(size, stack, activity),
        overview: overview.unwrap_or_default().trim().to_owned(),
        files: files(size),
        languages: shares("Language", &size.languages, str::to_owned),
        formats: list(&size.formats, MAX_NAMES, |format| {
            format!("{} of {}", counted(format.lines, "line"), format.name)
        }),
        folders: if size.folders.len() > 1 {
            shares("Folder", &size.folders, folder)
        } else {
            String::new()
        },
        framework: framework(stack).unwrap_or_default().to_owned(),
        package_manager: if has_manager { stack.package_manager.name() } else { "" }.to_owned(),
        apps: apps(stack),
        manifests: paths(&stack.manifests),
        broken_manifests: paths(&stack.broken_manifests),
        dependencies: packages(&stack.dependencies),
        dev_dependencies: packages(&stack.dev_dependencies),
        tests: tests(checks),
        test_tools: stack.test_tools.join(", "),
        test_command: stack.test_command.as_deref().map(code).unwrap_or_default(),
        linters: checks.linters.join(", "),
        pipelines: (checks.pipelines.iter())
            .map(|pipeline| format!("{} ({})", pipeline.service, paths(&pipeline.files)))
            .collect(),
        history: activity.map(history),
    };
    brief(cx, &page)
}

/// The stack's framework, unless that is only a language, which the languages say better.
fn framework(stack: &Stack) -> Option<&'static str> {
    use Framework::*;
    let is_language = matches!(
        stack.framework,
        Python | Ruby | Php | Swift | Java | Elixir | Go | Rust | Unknown
    );
    (!is_language).then(|| stack.framework.name())
}

fn headline(size: &Size, stack: &Stack, activity: Option<&Activity>) -> String {
    let lines = size.languages.iter().map(|language| language.lines).sum();
    let history = activity.filter(|activity| activity.commits > 0 && !activity.shallow);
    let facts = [
        framework(stack).map(String::from),
        size.languages.first().map(|language| language.name.clone()),
        Some(format!("{} of code", counted(lines, "line"))),
        history.map(|activity| counted(activity.commits, "commit")),
        history.map(|activity| counted(activity.authors.len() as u64, "author")),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn files(size: &Size) -> String {
    let bytes = match size.bytes {
        bytes @ ..1_000 => counted(bytes, "byte"),
        bytes @ ..1_000_000 => format!("{} kB", bytes / 1_000),
        bytes @ ..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        bytes => format!("{:.1} GB", bytes as f64 / 1e9),
    };
    match size.unreadable {
        0 => format!("{}, {bytes}", counted(size.files, "file")),
        some => format!("{}, {bytes} ({} unreadable)", counted(size.files, "file"), number(some)),
    }
}

/// A table of the largest `counts`, each with a bar for its share of the lines.
fn shares(heading: &'static str, counts: &[Count], label: fn(&str) -> String) -> String {
    let total = counts.iter().map(|count| count.lines).sum::<u64>().max(1);
    let row = |label: String, counts: &[Count]| {
        let files = counts.iter().map(|count| count.files).sum();
        let lines = counts.iter().map(|count| count.lines).sum();
        let percent = format!("{:.1}%", lines as f64 * 100.0 / total as f64);
        [label, number(files), number(lines), percent, bar(lines, total)]
    };
    // A row for the rest is only worth its place if it stands for two or more.
    let (shown, rest) =
        counts.split_at(if counts.len() > MAX_ROWS + 1 { MAX_ROWS } else { counts.len() });
    let rows = shown.chunks(1).map(|count| row(label(&count[0].name), count));
    let others = (!rest.is_empty()).then(|| row(format!("{} others", rest.len()), rest));
    let columns = [Left(heading), Right("Files"), Right("Lines"), Right("Share"), Left("")];
    table(columns, rows.chain(others))
}

fn folder(name: &str) -> String {
    if name == "*" { "top level".to_owned() } else { code(name) }
}

fn bar(part: u64, total: u64) -> String {
    let eighths = (part * BAR_CELLS * 8 / total) as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn apps(stack: &Stack) -> String {
    let (shown, rest) = stack.apps.split_at(stack.apps.len().min(MAX_APPS));
    let rows = shown.iter().map(|app| [code(&app.path), app.framework.name().to_owned()]);
    let others = (!rest.is_empty()).then(|| [format!("{} more", rest.len()), String::new()]);
    table([Left("App or package"), Left("Built with")], rows.chain(others))
}

fn tests(checks: &Checks) -> String {
    match (checks.test_files, checks.files_with_unit_tests) {
        (0, 0) => String::new(),
        (files, 0) => counted(files, "test file"),
        (0, others) => format!("unit tests in {}", counted(others, "source file")),
        (files, others) => format!(
            "{}, and unit tests in {}",
            counted(files, "test file"),
            counted(others, "source file")
        ),
    }
}

fn history(activity: &Activity) -> History {
    let branch = activity.branch.as_deref().map_or_else(|| "a detached HEAD".to_owned(), code);
    let summary = match &activity.first_date {
        None => format!("No commit on {branch} touches this folder."),
        Some(first) => format!(
            "{} on {branch} since {first}, {} in the last 30 days.{}",
            counted(activity.commits, "commit"),
            number(activity.commits_in_last_30_days),
            if activity.shallow {
                " The clone is shallow: older commits are not counted."
            } else {
                ""
            },
        ),
    };
    let tallies = |tallies: &[Tally], label: fn(&str) -> String| {
        list(tallies, MAX_NAMES, |tally| {
            format!("{} ({})", label(&tally.name), number(tally.commits))
        })
    };
    let latest = activity.latest.iter().map(|c| [c.date.clone(), code(&c.id), text(&c.subject)]);
    History {
        summary,
        authors: tallies(&activity.authors, text),
        busiest_files: tallies(&activity.busiest_files, code),
        latest: table([Left("Date"), Left("Commit"), Left("Subject")], latest),
    }
}

/// "a, b, c and 7 more"
fn list<T>(items: &[T], most: usize, word: impl Fn(&T) -> String) -> String {
    let shown = items.iter().take(most).map(word).collect::<Vec<_>>().join(", ");
    match items.len().saturating_sub(most) {
        0 => shown,
        more => format!("{shown} and {} more", number(more as u64)),
    }
}

/// "1 file", "1,200 files"
fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

fn number(value: u64) -> String {
    match value {
        ..1_000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1_000), value % 1_000),
    }
}
