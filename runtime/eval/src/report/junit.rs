//! A report for a CI server.

use std::fmt::Write;
use std::time::Duration;

use preflow_core::types::wording::{shorten, visible};

use super::{CaseReport, Report, Score, Side};

/// Parsers refuse a text that is very long.
const MAX_FAILURE_CHARS: usize = 20_000;

impl Report {
    /// JUnit XML, with a suite for each side and a test for each case. A test fails if any of its trials did, and
    /// is skipped if none ended.
    pub fn junit(&self) -> String {
        let suites = String::from_iter(self.sides().map(|(side, score)| self.suite(side, score)));
        format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n{suites}</testsuites>\n")
    }

    fn suite(&self, side: Side, score: &Score) -> String {
        let name = escaped(&match side {
            Side::Base => self.program.clone(),
            Side::Against => format!("{} ({side})", self.program),
        });
        let counts = || self.cases.iter().map(|case| case.count(side));
        let failures = counts().filter(|(passed, total)| passed < total).count();
        let skipped = counts().filter(|&(_, total)| total == 0).count();
        let (tests, time) = (self.cases.len(), score.time.as_secs_f64());
        let cases = String::from_iter(self.cases.iter().map(|case| test(&name, case, side)));
        format!(
            "  <testsuite name=\"{name}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" \
             skipped=\"{skipped}\" time=\"{time:.3}\">\n{cases}  </testsuite>\n"
        )
    }
}

fn test(suite: &str, case: &CaseReport, side: Side) -> String {
    let (name, file, line) = (escaped(&case.name), escaped(&case.file), case.line);
    let time = case.on(side).map(|trial| trial.time).sum::<Duration>().as_secs_f64();
    let ((passed, total), failures) = (case.count(side), case.failures(side));
    let inside = match failures.first() {
        _ if total == 0 => "<skipped message=\"the eval stopped early\"/>".to_owned(),
        None => String::new(),
        Some((first, _)) => {
            let mut details = format!("{passed} of {total} passed");
            failures
                .iter()
                .for_each(|(failure, times)| _ = write!(details, "\n{times}× {failure}"));
            let message = escaped(&shorten(first.lines().next().unwrap_or_default(), 200));
            format!(
                "<failure message=\"{message}\">{}</failure>",
                escaped(&shorten(&details, MAX_FAILURE_CHARS))
            )
        }
    };
    format!(
        "    <testcase name=\"{name}\" classname=\"{suite}\" file=\"{file}\" line=\"{line}\" \
         time=\"{time:.3}\">{inside}</testcase>\n"
    )
}

/// XML cannot hold most control characters even as references, so those are spelled out.
fn escaped(text: &str) -> String {
    visible(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
