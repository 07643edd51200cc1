//! A report for a person: what failed, the table of the sides, and what it does not cover.

use std::fmt;

use preflow_core::types::wording::{shorten, visible};

use super::{CaseReport, Comparison, Report, Score, Side};

/// How many different failures are shown for one case on one side.
const MAX_FAILURES: usize = 5;
const MAX_FAILURE_CHARS: usize = 1_000;
const HEADINGS: [&str; 8] =
    ["side", "passed", "rate", "95% interval", "repairs", "tokens", "cost", "mean time"];

/// Whatever an agent wrote, the text has no character that a terminal would obey.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for case in self.cases.iter().filter(|case| case.trials.iter().any(|it| !it.passed)) {
            writeln!(f, "{} ({}:{})", visible(&case.name), visible(&case.file), case.line)?;
            self.sides().try_for_each(|(side, _)| write_side(f, case, side))?;
            writeln!(f)?;
        }
        let rows = self.sides().map(|(side, score)| row(side, score));
        write_table(f, &Vec::from_iter([HEADINGS.map(str::to_owned)].into_iter().chain(rows)))?;
        let unreached = || format!("No case reached: {}.", self.unreached.join(", "));
        let notes = [
            self.comparison.as_ref().map(verdict),
            self.stopped
                .as_ref()
                .map(|why| format!("The eval stopped early: {why}. Only trials that ended count.")),
            (!self.unreached.is_empty()).then(unreached),
        ];
        let notes = Vec::from_iter(notes.into_iter().flatten());
        if notes.is_empty() { Ok(()) } else { writeln!(f, "\n{}", notes.join("\n")) }
    }
}

fn write_side(f: &mut fmt::Formatter<'_>, case: &CaseReport, side: Side) -> fmt::Result {
    let ((passed, total), failures) = (case.count(side), case.failures(side));
    writeln!(f, "  {side}: {passed} of {total} passed")?;
    for &(failure, times) in failures.iter().take(MAX_FAILURES) {
        // Indented throughout, so that an agent's text cannot imitate the table.
        let text = visible(&shorten(failure.trim(), MAX_FAILURE_CHARS)).replace('\n', "\n    | ");
        let times = if total > 1 { format!("{times}× ") } else { String::new() };
        writeln!(f, "    {times}{text}")?;
    }
    match failures.len().saturating_sub(MAX_FAILURES) {
        0 => Ok(()),
        more => writeln!(f, "    and {more} more"),
    }
}

fn row(side: Side, score: &Score) -> [String; 8] {
    let Score { passed, total, interval: [lower, upper], repairs, usage, time } = score;
    let tokens = Some(usage.total_tokens()).filter(|&tokens| tokens > 0);
    let cells = [
        Some(side.to_string()),
        Some(format!("{passed}/{total}")),
        score.rate().map(|rate| format!("{}%", percent(rate))),
        score.rate().map(|_| format!("{}–{}%", percent(*lower), percent(*upper))),
        Some(repairs.to_string()),
        tokens.map(|tokens| tokens.to_string()),
        usage.cost.map(|cost| format!("{cost:.4}")),
        score.rate().map(|_| format!("{:.2}s", time.as_secs_f64() / *total as f64)),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
}

/// Only none is 0, and only all is 100.
fn percent(rate: f64) -> f64 {
    let rounded = (rate * 100.0).round();
    if 0.0 < rate && rate < 1.0 { rounded.clamp(1.0, 99.0) } else { rounded }
}

fn write_table(f: &mut fmt::Formatter<'_>, rows: &[[String; 8]]) -> fmt::Result {
    let width = |at: usize| rows.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    rows.iter().try_for_each(|row| {
        write!(f, "{:1$}", row[0], width(0))?;
        (1..row.len()).try_for_each(|at| write!(f, "  {:>1$}", row[at], width(at)))?;
        writeln!(f)
    })
}

fn verdict(&Comparison { difference, p, within_chance }: &Comparison) -> String {
    if difference == 0.0 {
        return "The two sides pass equally often: any difference is within chance.".to_owned();
    }
    let (points, way) =
        (difference.abs() * 100.0, if difference > 0.0 { "higher" } else { "lower" });
    let chance = if within_chance { "within chance" } else { "unlikely to be chance" };
    let p = if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
    format!("The rate of `against` is {points:.1} points {way}, which is {chance} ({p}).")
}
