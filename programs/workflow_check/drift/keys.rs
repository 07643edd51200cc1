//! Key drift: a key is read that is not on the state. This file has the cases in which some job
//! does write it, at the wrong time or in the wrong place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::project::Start;
use crate::workflow_check::trace::{Fields, Outcome, Read, Traced, Write};

/// All of one step's reads of one key that is not there.
pub(super) struct MissingKey<'a> {
    pub read: &'a Read,
    /// The keys that are there.
    pub present: &'a Fields,
    /// Whether a job has made a new state, which has none of the initial state's keys.
    pub is_rebuilt: bool,
    pub guarded: bool,
    pub uses: Vec<&'a Traced>,
}

impl<'a> MissingKey<'a> {
    /// The fields that are read from it, each with whether that is from its items.
    pub(super) fn fields(&self) -> FxHashSet<(&'a str, bool)> {
        let uses = self.uses.iter().flat_map(|traced| &traced.uses);
        uses.map(|it| (&*it.name, it.of_item)).collect()
    }

    /// Whether the operation that reads it writes it too, which says nothing of where it came from.
    pub(super) fn is_rewritten(&self, writes: &[Write]) -> bool {
        let Read { site, operation, .. } = *self.read;
        writes
            .iter()
            .any(|write| write.site.unit == site.unit && Some(write.operation) == operation)
    }

    /// Whether the code would work on a first run, when it is not there.
    pub(super) fn can_be_absent(&self) -> bool {
        self.guarded || !self.is_looked_into()
    }

    /// Whether the code says what to do without it.
    pub(super) fn is_optional(&self) -> bool {
        self.guarded || self.read.has_fallback || self.read.is_flag
    }

    pub(super) fn is_iterated(&self) -> bool {
        self.uses.iter().any(|traced| traced.iterated)
    }

    /// Whether the code looks inside it, and so takes it for more than a number or a name.
    pub(super) fn is_looked_into(&self) -> bool {
        self.is_iterated() || self.uses.iter().any(|traced| !traced.uses.is_empty())
    }
}

impl<'a> DriftFinder<'a> {
    pub(super) fn missing_keys(&self) -> Vec<(&'a Read, Verdict)> {
        let (mut verdicts, mut unwritten) = (Vec::new(), Vec::new());
        for missing in self.group_by_key() {
            let writes = self.log.writes.get(&missing.read.name).map_or(&[][..], Vec::as_slice);
            let starts_it = missing.guarded
                && writes.iter().any(|write| write.site.unit == missing.read.site.unit);
            let lost = if starts_it { None } else { self.lost(&missing, writes) };
            let verdict = lost.or_else(|| self.dropped_cursor(&missing, writes));
            if starts_it && verdict.is_none() {
                continue;
            }
            match verdict.or_else(|| self.not_yet_written(&missing, writes)) {
                Some(verdict) => verdicts.push((missing.read, verdict)),
                None => unwritten.push(missing),
            }
        }
        verdicts.extend(self.look_for_meant_keys(unwritten));
        verdicts
    }

    fn group_by_key(&self) -> Vec<MissingKey<'a>> {
        let mut missing_keys: Vec<MissingKey> = Vec::new();
        let mut positions = FxHashMap::default();
        for &read in self.reads.iter().filter(|read| !read.has_alternative) {
            let &Outcome::NoKey { ref present, traced, is_rebuilt } = &read.outcome else {
                continue;
            };
            let step = self.workflow.step(read.site.unit);
            let position = *positions.entry((step, &read.name)).or_insert_with(|| {
                missing_keys.push(MissingKey {
                    read,
                    present,
                    is_rebuilt,
                    guarded: false,
                    uses: Vec::new(),
                });
                missing_keys.len() - 1
            });
            missing_keys[position].guarded |= read.guarded;
            missing_keys[position].uses.push(&self.log.traced[traced]);
        }
        missing_keys
    }

    /// The key was written before the read, and did not get there.
    fn lost(&self, missing: &MissingKey, writes: &[Write]) -> Option<Verdict> {
        let Read { site, operation, .. } = *missing.read;
        let write = writes.iter().rev().find(|write| match write.site.unit == site.unit {
            true => Some(write.operation) < operation,
            false => self.workflow.follows(site.unit, self.workflow.step(write.site.unit)),
        })?;
        let writer = self.step(write.site.unit);
        if !self.workflow.follows_failure(site.unit, self.workflow.step(write.site.unit)) {
            let help = "an operation in between deletes it, or returns a state without it";
            return Some(self.misplaced(
                missing,
                write,
                "which is no longer on the state".to_owned(),
                help,
            ));
        }
        if missing.guarded {
            return Some(Verdict::Unchecked("may be missing after a failure"));
        }
        let help =
            "a job that fails passes on the state that it was given; allow for the key's absence";
        Some(self.misplaced(
            missing,
            write,
            format!("which may be missing once `{writer}` has failed"),
            help,
        ))
    }

    /// The key is written later, or on another branch.
    fn not_yet_written(&self, missing: &MissingKey, writes: &[Write]) -> Option<Verdict> {
        let Read { site, operation, .. } = *missing.read;
        let write = writes.first().filter(|_| !missing.is_rewritten(writes))?;
        let writer = self.workflow.step(write.site.unit);
        let is_later = self.workflow.graph.reaches(self.workflow.step(site.unit), writer);
        if operation.is_none() && write.site.unit == site.unit && self.workflow.start != Start::Cron
        {
            let help = format!(
                "outside a function, `state` is the job's input; write `$.{}`",
                missing.read.name
            );
            return Some(self.misplaced(
                missing,
                write,
                "before any operation has run".to_owned(),
                &help,
            ));
        }
        let can_do_without = missing.can_be_absent();
        match self.workflow.start {
            Start::Cron if can_do_without && (is_later || missing.guarded) => {
                Some(Verdict::Unchecked("left by the previous run"))
            }
            Start::Manual if can_do_without && is_later => Some(Verdict::Expected),
            Start::Message if missing.guarded && is_later => Some(Verdict::Expected),
            _ if is_later => {
                let help = "write it before it is read";
                Some(self.misplaced(
                    missing,
                    write,
                    "which is not written until later".to_owned(),
                    help,
                ))
            }
            _ => {
                let help =
                    "state passes only along edges, and no path leads from that job to this one";
                Some(self.misplaced(
                    missing,
                    write,
                    "which is written on another branch".to_owned(),
                    help,
                ))
            }
        }
    }

    fn misplaced(&self, missing: &MissingKey, write: &Write, fault: String, help: &str) -> Verdict {
        let written = self.writing(*write, &missing.read.path);
        Verdict::Drift(Explanation::certain(DriftKind::Key, fault).help(help).relate([written]))
    }
}

/// The plainest finding, which `--flag strict=true` makes of every expected key.
pub(super) fn never_written(key: &str, level: Level) -> Explanation {
    let explanation = Explanation::certain(DriftKind::Key, "which no job before it writes");
    Explanation {
        level,
        ..explanation.help(format!("it is undefined unless the initial state has `{key}`"))
    }
}
