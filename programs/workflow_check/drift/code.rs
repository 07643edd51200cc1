//! Code that does not run as it is written: names that are not defined, and operations that are
//! joined by commas.

use rustc_hash::FxHashSet;

use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::trace::{Read, Site, Undeclared, Usage};

/// No more statements than this are searched for a name that is missing.
const MAX_BLAMED: usize = 20;
const END_WITH_SEMICOLONS: &str =
    "operations that are joined by commas never run; end each with `;`";

/// A finding that has yet to be put into words.
pub(super) struct Fault {
    pub site: Site,
    pub path: String,
    /// What the job does there, as in "reads `state.x`".
    pub action: String,
    pub explanation: Explanation,
}

impl Fault {
    pub(super) fn of(read: &Read, explanation: Explanation) -> Self {
        let action = format!("reads `{}`", read.path);
        Self { site: read.site, path: read.path.to_string(), action, explanation }
    }
}

impl DriftFinder<'_> {
    /// The faults in the code itself. One that explains a verdict is told there, and not twice.
    pub(super) fn faulty_code(&self, verdicts: &mut [(&Read, Verdict)]) -> Vec<Fault> {
        let blamed: FxHashSet<Site> = verdicts
            .iter_mut()
            .filter_map(|(read, verdict)| self.blame_commas(read, verdict))
            .collect();
        let joined =
            self.log.joined.iter().filter(|site| !blamed.contains(site)).map(|&site| Fault {
                site,
                path: "state".to_owned(),
                action: "joins operations by commas".to_owned(),
                explanation: Explanation::certain(DriftKind::Code, "so they never run")
                    .help("end each with `;`"),
            });
        let mut seen = FxHashSet::default();
        let undeclared =
            self.log.undeclared.iter().filter(|it| !self.log.abandoned.contains(&it.site.unit));
        let undefined = undeclared
            .filter_map(|it| self.undefined(it))
            .filter(|it| seen.insert((it.site.unit, it.path.clone())));
        joined.chain(undefined).collect()
    }

    /// Finds the joined operations before `read` that name what it misses, and says so in its verdict.
    fn blame_commas(&self, read: &Read, verdict: &mut Verdict) -> Option<Site> {
        if !read.outcome.is_missing() {
            return None;
        }
        let site = *self.log.joined.iter().take(MAX_BLAMED).find(|site| {
            self.workflow.follows(read.site.unit, self.workflow.step(site.unit))
                && self.workflow.script(site.unit).is_some_and(|script| {
                    let mut words = site
                        .span
                        .source_text(&script.code)
                        .split(|c: char| !c.is_alphanumeric() && c != '_');
                    words.any(|word| *word == *read.name)
                })
        })?;
        let kind = if read.is_key { DriftKind::Key } else { DriftKind::Field };
        let label = format!("`{}` has `{}` in these operations", self.step(site.unit), read.name);
        let explanation =
            Explanation::certain(kind, "but the operations that would write it never run");
        *verdict = Verdict::Drift(explanation.relate([(site, label)]).help(END_WITH_SEMICOLONS));
        Some(site)
    }

    /// OpenFn imports an undeclared name from the adaptor, so a call of one needs evidence against it.
    fn undefined(&self, Undeclared { site, name, usage, key }: &Undeclared) -> Option<Fault> {
        let declarer = self.log.declared.get(name).filter(|unit| **unit != site.unit);
        let plain = Explanation::certain(DriftKind::Code, "but that name is not defined");
        let explanation = match (usage, key, declarer) {
            (Usage::Value | Usage::Receiver, Some(write), _) => {
                let path = format!("state.{name}");
                Explanation { kind: DriftKind::Key, ..plain }
                    .suggest(name, &path)
                    .relate([self.writing(*write, &path)])
            }
            (.., Some(unit)) => {
                let level = if *usage == Usage::Helper { Level::Likely } else { Level::Certain };
                let help = format!(
                    "`{}` declares it, and only the state passes between jobs",
                    self.step(*unit)
                );
                Explanation { level, ..plain.help(help) }
            }
            (Usage::Value, ..) => plain,
            (Usage::Receiver, ..) => Explanation { level: Level::Likely, ..plain },
            (Usage::Helper, ..) => return None,
        };
        Some(Fault {
            site: *site,
            path: name.to_string(),
            action: format!("uses `{name}`"),
            explanation,
        })
    }
}
