//! Findings as text, in the manner of a compiler. A workflow may be a stranger's, so none of its
//! control characters are passed on.

use std::fmt::{self, Display};

use unicode_width::UnicodeWidthStr;

use super::analysis::{Analysis, Level, Unchecked};
use super::project::Place;
use crate::markdown::visible;

/// How much of a long line is shown on each side of a place, in characters.
const MAX_EXCERPT_CONTEXT: usize = 80;
/// How many names a sentence lists.
const MAX_LISTED: usize = 8;

/// One error or warning, with excerpts of the code.
pub(super) struct Message {
    heading: String,
    /// Each place with the arrow that introduces it, the mark that underlines it, and a label.
    excerpts: Vec<(Place, &'static str, &'static str, String)>,
}

impl Message {
    pub(super) fn error(kind: &str, title: &str, place: &Place) -> Self {
        Self::new("error", kind, title, place)
    }

    pub(super) fn new(severity: &str, kind: &str, title: &str, place: &Place) -> Self {
        let excerpts = vec![(place.clone(), "-->", "^", String::new())];
        Self { heading: format!("{severity}[{kind}]: {title}"), excerpts }
    }

    pub(super) fn relate(&mut self, place: &Place, label: &str) {
        self.excerpts.push((place.clone(), ":::", "-", label.to_owned()));
    }

    pub(super) fn finish(self, help: Option<&str>) -> String {
        let last_line = self.excerpts.iter().map(|(place, ..)| place.line()).max().unwrap_or(0);
        let width = last_line.to_string().len();
        let margin = " ".repeat(width);
        let mut lines = vec![self.heading];
        for (place, arrow, mark, label) in &self.excerpts {
            let [before, inside, after] =
                excerpt(place).map(|part| visible(&part.replace('\t', " ")));
            let indent = " ".repeat(before.width());
            let underline = mark.repeat(inside.width().max(1));
            lines.extend([
                format!("{margin}{arrow} {place}"),
                format!("{margin} |"),
                format!("{:>width$} | {before}{inside}{after}", place.line()),
                format!("{margin} | {indent}{underline} {label}"),
            ]);
        }
        lines.extend(help.map(|help| format!("{margin} = help: {help}")));
        lines.iter().map(|line| visible(line.trim_end())).collect::<Vec<_>>().join("\n")
    }
}

/// A place's line without its indentation, cut short on both sides if it is long.
fn excerpt(place: &Place) -> [String; 3] {
    let [before, inside, after] = place.split_line();
    let before = match before.trim_start().char_indices().nth_back(MAX_EXCERPT_CONTEXT) {
        Some((at, _)) => format!("…{}", &before.trim_start()[at..]),
        None => before.trim_start().to_owned(),
    };
    let shorten = |text: &str| {
        text.char_indices().nth(MAX_EXCERPT_CONTEXT).map(|(at, _)| format!("{}…", &text[..at]))
    };
    match shorten(inside) {
        Some(inside) => [before, inside, String::new()],
        None => [before, inside.to_owned(), shorten(after).unwrap_or_else(|| after.to_owned())],
    }
}

/// "`a`, `b` and `c`".
pub(crate) fn enumerate(names: &[impl AsRef<str>]) -> String {
    let mut parts: Vec<String> =
        names.iter().take(MAX_LISTED).map(|name| format!("`{}`", name.as_ref())).collect();
    if names.len() > MAX_LISTED {
        parts.push(format!("{} more", names.len() - MAX_LISTED));
    }
    match parts.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// "1 job", "2 jobs".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The whole report: what was not checked first, so that the errors end up beside the summary.
impl Display for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        section(
            f,
            "unchecked:",
            self.unchecked.chunk_by(|a, b| a.step == b.step).flat_map(by_reason),
        )?;
        let expects = self.expects.chunk_by(|a, b| a.step == b.step).map(|keys| {
            let paths: Vec<&str> = keys.iter().map(|key| &*key.path).collect();
            format!("{}: {}", keys[0].step, enumerate(&paths))
        });
        section(f, "expects, in the initial state:", expects)?;
        let broken = self.broken.iter().map(|broken| &broken.message);
        for message in broken.chain(self.drift.iter().map(|drift| &drift.message)) {
            writeln!(f, "{message}\n")?;
        }
        writeln!(f, "{}", self.summary())
    }
}

impl Analysis {
    /// The report's last line.
    pub(crate) fn summary(&self) -> String {
        let likely = self.drift.iter().filter(|it| it.finding.level == Level::Likely).count();
        let verdict = match (self.drift.len(), likely) {
            (0, _) => "No drift".to_owned(),
            (all, 0) => count(all, "finding"),
            (all, _) if all == likely => count(all, "likely finding"),
            (all, _) => format!("{} ({likely} likely)", count(all, "finding")),
        };
        let (jobs, matched) = (count(self.jobs, "job"), count(self.matched, "read"));
        let broken = match self.broken.len() {
            0 => String::new(),
            broken => format!(", {} of code not read", count(broken, "piece")),
        };
        format!(
            "{verdict} in {jobs}: {matched} matched to a write, {} unchecked{broken}.",
            self.unchecked.len()
        )
    }
}

fn section(
    f: &mut fmt::Formatter<'_>,
    heading: &str,
    lines: impl Iterator<Item = String>,
) -> fmt::Result {
    let lines: Vec<String> = lines.map(|line| format!("  {}\n", visible(&line))).collect();
    if lines.is_empty() { Ok(()) } else { writeln!(f, "{heading}\n{}", lines.concat()) }
}

/// A line for each reason why some of one step's reads are unchecked.
fn by_reason(reads: &[Unchecked]) -> Vec<String> {
    let mut reads: Vec<&Unchecked> = reads.iter().collect();
    reads.sort_by_key(|read| &read.reason);
    let line = |reads: &[&Unchecked]| {
        let paths: Vec<&str> = reads.iter().map(|read| &*read.path).collect();
        format!("{}: {} ({})", reads[0].step, enumerate(&paths), reads[0].reason)
    };
    reads.chunk_by(|a, b| a.reason == b.reason).map(line).collect()
}
