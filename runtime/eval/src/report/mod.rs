//! The results of an eval, and their scores.

mod junit;
mod stats;
mod text;

use std::fmt;
use std::time::Duration;

use preflow_core::types::Usage;
use preflow_core::types::time::seconds;
use serde::Serialize;
use serde_json::{Map, Value};

use self::stats::Count;

/// A difference that chance gives this often, or more, is within chance.
const SIGNIFICANCE: f64 = 0.05;

/// What an eval has found. It displays as the table of `preflow eval`, and its JSON is that of `--json`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The program.
    pub program: String,
    /// How many trials of the base side passed.
    pub passed: usize,
    /// How many of them ended.
    pub total: usize,
    /// The score of the base side.
    pub base: Score,
    /// That of the other side, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Score>,
    /// How the two differ.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
    /// In the order of the files.
    pub cases: Vec<CaseReport>,
    /// The tasks that no trial started. One inside a call is named like `review/fix`.
    pub unreached: Vec<String>,
    /// Why some trials did not end, if any did not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stop>,
}

/// One of the two set-ups that an eval compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Side {
    /// The program as it is.
    Base,
    /// With other prompts, another agent, or both.
    Against,
}

/// Why an eval ended early.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "by", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// Its host stopped it.
    Interrupt,
    /// A budget is spent.
    #[non_exhaustive]
    Budget {
        /// Which, in words.
        reason: String,
    },
}

/// How one side did, over all cases.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// How many trials passed.
    pub passed: usize,
    /// How many ended.
    pub total: usize,
    /// The Wilson interval of the pass rate, at 95%.
    pub interval: [f64; 2],
    /// How many replies were sent back.
    pub repairs: usize,
    /// All that was spent, on trials that were cut short too.
    pub usage: Usage,
    /// The sum of the trials' times.
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub time: Duration,
}

/// Whether two sides differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The other side's pass rate, less the base's.
    pub difference: f64,
    /// How often sides that are alike would differ as much, by an exact test that is stratified by case.
    pub p: f64,
    /// Whether `p` is 0.05 or more.
    pub within_chance: bool,
}

/// One case, and its trials.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CaseReport {
    /// Its name.
    pub name: String,
    /// Its task, unless it runs the whole program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// Its file.
    pub file: String,
    /// Its first line there.
    pub line: usize,
    /// How many of its trials on the base side passed.
    pub passed: usize,
    /// How many of them ended.
    pub total: usize,
    /// Those that ended, the base side's first.
    pub trials: Vec<Trial>,
}

/// One run of one case on one side.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The name of its case.
    #[serde(skip)]
    pub case: String,
    /// Its side.
    pub side: Side,
    /// Counts from 1.
    pub repeat: u32,
    /// Whether it has no failures.
    pub passed: bool,
    /// What differed, or why the run did not get to its end. These hold agents' text as it came.
    pub failures: Vec<String>,
    /// Each key that it made.
    pub values: Map<String, Value>,
    /// How many replies were sent back.
    pub repairs: usize,
    /// What it spent.
    pub usage: Usage,
    /// How long its run took.
    #[serde(rename = "seconds", serialize_with = "seconds")]
    pub time: Duration,
}

impl Report {
    /// `spent` has each side, with all that it spent.
    pub(crate) fn new(
        program: &str,
        mut cases: Vec<CaseReport>,
        spent: &[(Side, Usage)],
        unreached: Vec<String>,
        stopped: Option<Stop>,
    ) -> Self {
        for case in &mut cases {
            case.trials.sort_by_key(|trial| (trial.side, trial.repeat));
            (case.passed, case.total) = case.count(Side::Base);
        }
        let usage = |side| spent.iter().find(|it| it.0 == side).map(|it| it.1);
        let base = Score::new(&cases, Side::Base, usage(Side::Base).unwrap_or_default());
        let against = usage(Side::Against).map(|usage| Score::new(&cases, Side::Against, usage));
        let comparison = against.as_ref().and_then(|against| {
            let difference = against.rate()? - base.rate()?;
            let p = stats::p_value(
                cases.iter().map(|it| [it.count(Side::Base), it.count(Side::Against)]),
            );
            Some(Comparison { difference, p, within_chance: p >= SIGNIFICANCE })
        });
        let (program, passed, total) = (program.to_owned(), base.passed, base.total);
        Self { program, passed, total, base, against, comparison, cases, unreached, stopped }
    }

    /// Whether every trial ended, and at least this share of the base side's passed: 1 for all of them.
    pub fn passes(&self, min_rate: f64) -> bool {
        self.stopped.is_none() && self.base.rate().is_some_and(|rate| rate >= min_rate)
    }

    fn sides(&self) -> impl Iterator<Item = (Side, &Score)> {
        [(Side::Base, &self.base)]
            .into_iter()
            .chain(self.against.iter().map(|it| (Side::Against, it)))
    }
}

impl Score {
    fn new(cases: &[CaseReport], side: Side, usage: Usage) -> Self {
        let trials = || cases.iter().flat_map(|case| case.on(side));
        let (passed, total) = (trials().filter(|it| it.passed).count(), trials().count());
        Self {
            passed,
            total,
            interval: stats::interval((passed, total)),
            repairs: trials().map(|it| it.repairs).sum(),
            usage,
            time: trials().map(|it| it.time).sum(),
        }
    }

    /// The share of its trials that passed, if any ended.
    pub fn rate(&self) -> Option<f64> {
        (self.total > 0).then(|| self.passed as f64 / self.total as f64)
    }
}

impl CaseReport {
    fn on(&self, side: Side) -> impl Iterator<Item = &Trial> {
        self.trials.iter().filter(move |trial| trial.side == side)
    }

    fn count(&self, side: Side) -> Count {
        (self.on(side).filter(|trial| trial.passed).count(), self.on(side).count())
    }

    /// Each failure on a side once, with how many trials had it, the commonest first.
    fn failures(&self, side: Side) -> Vec<(&str, usize)> {
        let mut all =
            Vec::from_iter(self.on(side).flat_map(|it| &it.failures).map(String::as_str).zip(0..));
        all.sort_unstable();
        let mut groups = Vec::from_iter(all.chunk_by(|a, b| a.0 == b.0));
        groups.sort_by_key(|same| (std::cmp::Reverse(same.len()), same[0].1));
        groups.into_iter().map(|same| (same[0].0, same.len())).collect()
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Interrupt => "it was interrupted",
            Self::Budget { reason } => reason,
        })
    }
}
