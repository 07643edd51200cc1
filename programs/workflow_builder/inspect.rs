//! Checks each job against the contracts. When two jobs disagree, the one that left the contract is at
//! fault, whether it writes or reads, and only that one goes back.

use anyhow::Result;

use super::{Contract, Design, Holds, Job, Step, assemble};
use crate::workflow_check::Drift;
use crate::workflow_check::render::enumerate;
use crate::workflow_check::usage::{self, Access, Shape, StateUsage};

/// Each step's job, with its faults.
pub(super) fn jobs(design: &Design, code: Vec<String>) -> Result<Vec<Job>> {
    let (analysis, usage) = assemble::observe(design, code.iter().map(String::as_str))?;
    let mut jobs: Vec<Job> = Vec::new();
    for ((step, own), code) in design.steps.iter().zip(&usage).zip(code) {
        let before = step.after.as_ref().and_then(|link| design.position(&link.step));
        let inspection = Inspection {
            design,
            step,
            own,
            before: before.map(|position| &usage[position]),
            drift: analysis.drift.iter().filter(|drift| drift.finding.step == step.id).collect(),
            upstream_is_sound: jobs
                .iter()
                .all(|job| job.faults.is_empty() || !design.is_above(&job.step, step)),
        };
        let broken = analysis.broken.iter().filter(|broken| broken.step == step.id);
        let mut faults: Vec<String> = broken.map(|broken| broken.message.clone()).collect();
        faults.extend(own.run_errors.iter().cloned());
        faults.extend(inspection.drift().chain(inspection.reads()).chain(inspection.writes()));
        faults.extend(design.contracts.iter().filter_map(|contract| inspection.delivery(contract)));
        jobs.push(Job { step: step.id.clone(), code, faults });
    }
    Ok(jobs)
}

struct Inspection<'a> {
    design: &'a Design,
    step: &'a Step,
    own: &'a StateUsage,
    /// The state usage of the job that it follows.
    before: Option<&'a StateUsage>,
    drift: Vec<&'a Drift>,
    upstream_is_sound: bool,
}

impl Inspection<'_> {
    /// A read that keeps to the contract and still finds nothing is the fault of a job upstream.
    fn drift(&self) -> impl Iterator<Item = String> {
        let is_own = |drift: &&&Drift| {
            let path = &drift.finding.path;
            let mut reads = self.own.reads.iter().filter(|read| read.path == *path);
            self.upstream_is_sound
                || path.starts_with("state.data")
                || reads.any(|read| self.violation(read).is_some())
        };
        self.drift.iter().filter(is_own).map(|drift| drift.message.clone())
    }

    /// Reads outside the contract that the drift check has let pass.
    fn reads(&self) -> impl Iterator<Item = String> {
        let mut reported: Vec<&str> = self.drift.iter().map(|drift| &*drift.finding.path).collect();
        self.own.reads.iter().filter_map(move |read| {
            let violation = self.violation(read).filter(|_| !reported.contains(&&*read.path))?;
            reported.push(&read.path);
            Some(error_message(
                &format!("`{}` reads `{}`, {violation}", self.step.id, read.path),
                read,
            ))
        })
    }

    fn violation(&self, read: &Access) -> Option<String> {
        let key = read.key();
        let Some(contract) = self.design.contract(key) else {
            // A job may keep things for itself while it runs, and `cursor()` sets a key.
            let is_own = key == "cursor" || self.own.writes.iter().any(|write| write.key() == key);
            return (!is_own && read.is_key()).then(|| "which has no contract".to_owned());
        };
        if read.is_key() {
            let is_granted =
                contract.owner == self.step.id || self.step.reads.contains(&contract.key);
            return (!is_granted)
                .then(|| "which is not among the keys that it may read".to_owned());
        }
        let is_stray = |field: &&str| contract.holds != Holds::Value && !contract.has_field(field);
        read.field()
            .filter(is_stray)
            .map(|_| format!("but the contract has only {}", enumerate(&contract.field_names())))
    }

    fn writes(&self) -> impl Iterator<Item = String> {
        self.own.writes.iter().filter_map(|write| {
            let violation = match self.design.contract(write.key()) {
                Some(Contract { owner, .. }) if *owner != self.step.id => {
                    format!("which only `{owner}` may write; pass it on with the rest of the state")
                }
                None if self.own.output_keys.contains_key(write.key()) => {
                    "which has no contract".to_owned()
                }
                _ => return None,
            };
            Some(error_message(
                &format!("`{}` writes `{}`, {violation}", self.step.id, write.path),
                write,
            ))
        })
    }

    /// What is wrong with a key as this job leaves it, unless it came to the job that way.
    fn delivery(&self, contract: &Contract) -> Option<String> {
        let Self { design, step, .. } = *self;
        let owns = contract.owner == step.id;
        let passes_on = design.is_above(&contract.owner, step)
            && design.readers(contract).any(|reader| design.is_above(&step.id, reader));
        let violation = output_mismatch(contract, self.own).filter(|_| owns || passes_on)?;
        if !owns && self.before.is_some_and(|before| output_mismatch(contract, before).is_some()) {
            return None;
        }
        let title = format!("when `{}` ends, `state.{}` {violation}", step.id, contract.key);
        Some(match self.own.writes.iter().find(|write| write.key() == contract.key) {
            Some(write) => error_message(&title, write),
            None => format!("error[contract]: {title}"),
        })
    }
}

fn output_mismatch(contract: &Contract, usage: &StateUsage) -> Option<String> {
    let Some(shape) = usage.output_keys.get(&contract.key) else {
        return usage.has_no_other_outputs.then(|| "is not on the state".to_owned());
    };
    let record = match (contract.holds, shape) {
        (Holds::List, Shape::List(item)) => item,
        (Holds::Record, Shape::Record { .. }) => shape,
        (Holds::Value, _) | (_, Shape::Unknown) => return None,
        _ => &Shape::Scalar,
    };
    match record {
        Shape::Unknown => None,
        Shape::Scalar | Shape::List(_) => Some(format!("is not {}", contract.holds.phrase())),
        Shape::Record { fields, has_no_more } => {
            let mut missing = contract.field_names();
            missing.retain(|&name| *has_no_more && !fields.contains(name));
            let extra: Vec<&String> =
                fields.iter().filter(|name| !contract.has_field(name)).collect();
            let missing = (!missing.is_empty()).then(|| format!("lacks {}", enumerate(&missing)));
            let extra = (!extra.is_empty())
                .then(|| format!("has {}, which its contract has not", enumerate(&extra)));
            missing.into_iter().chain(extra).reduce(|both, extra| format!("{both}, and {extra}"))
        }
    }
}

fn error_message(title: &str, access: &Access) -> String {
    usage::error_message("contract", title, &access.place)
}
