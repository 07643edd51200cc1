//! Checks each job against the contracts. When two jobs disagree, the one that left the contract is at
//! fault, whether it writes or reads, and only that one goes back.

use anyhow::Result;

use super::steps::Paths;
use super::{Adaptor, Contract, Design, Holds, Job, Step, addresses, files};
use crate::workflow_check::render::enumerate;
use crate::workflow_check::usage::{self, Access, Shape, StateUsage};
use crate::workflow_check::{Drift, DriftKind, Finding, Level};

/// Each step's job, with its faults.
pub(super) fn jobs(design: &Design, adaptors: &[Adaptor], code: &[String]) -> Result<Vec<Job>> {
    let (analysis, usage) = files::observe(design, code.iter().map(String::as_str))?;
    let mut jobs: Vec<Job> = Vec::new();
    for ((step, own), own_code) in design.steps.iter().zip(&usage).zip(code) {
        let before = step.links().filter_map(|link| design.position(&link.step));
        let is_own = |drift: &&Drift| match unkept_contract(design, &usage, drift) {
            Some(contract) => contract.is_owned_by(&step.id),
            None => drift.finding.step == step.id,
        };
        let inspection = Inspection {
            design,
            step,
            own,
            before: before.map(|position| &usage[position]).collect(),
            drift: analysis.drift.iter().filter(is_own).collect(),
            upstream_is_sound: jobs
                .iter()
                .all(|job| job.faults.is_empty() || !design.is_above(&job.step, step)),
        };
        let adaptor = adaptors.iter().find(|adaptor| adaptor.specifier == step.adaptor);
        let broken = analysis.broken.iter().filter(|broken| broken.step == step.id);
        let mut faults: Vec<String> = broken.map(|broken| broken.message.clone()).collect();
        faults.extend(own.run_errors.iter().cloned());
        faults.extend(own.calls.iter().filter_map(|(name, place)| {
            Some(usage::error_message("would not run", &adaptor?.lacks(name)?, place))
        }));
        faults.extend(inspection.drift().chain(inspection.reads()).chain(inspection.writes()));
        faults
            .extend(design.contracts.iter().filter_map(|contract| inspection.unguarded(contract)));
        faults.extend(design.contracts.iter().filter_map(|contract| inspection.delivery(contract)));
        faults.extend(addresses::uncalled(design, step, code));
        jobs.push(Job { step: step.id.clone(), code: own_code.clone(), faults });
    }
    Ok(jobs)
}

/// The contract whose owner has stored a record as it came, if `drift` is a read that keeps to that
/// contract and doubts the record.
fn unkept_contract<'a>(
    design: &'a Design,
    usage: &[StateUsage],
    Drift { finding, .. }: &Drift,
) -> Option<&'a Contract> {
    let reads = &usage[design.position(&finding.step)?].reads;
    let read = reads.iter().find(|read| read.path == finding.path)?;
    let is_doubt = (finding.kind, finding.level) == (DriftKind::Field, Level::Likely);
    design
        .contract(read.key())
        .filter(|it| is_doubt && read.field().is_some_and(|field| it.has_field(field)))
}

struct Inspection<'a> {
    design: &'a Design,
    step: &'a Step,
    own: &'a StateUsage,
    /// The state usage of the jobs that it follows.
    before: Vec<&'a StateUsage>,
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
                || drift.finding.step != self.step.id
                || drift.finding.kind == DriftKind::Code
                || !path.starts_with("state.")
                || path.starts_with("state.data")
                || reads.any(|read| self.violation(read).is_some())
        };
        // Operations that are joined by commas are among the job's run errors already.
        let is_commas = |it: &Finding| it.kind == DriftKind::Code && it.path == "state";
        self.drift
            .iter()
            .filter(is_own)
            .filter(move |drift| !is_commas(&drift.finding))
            .map(|drift| drift.message.clone())
    }

    /// Reads outside the contract that the drift check has let pass.
    fn reads(&self) -> impl Iterator<Item = String> {
        let mut reported: Vec<&str> = self.drift.iter().map(|drift| &*drift.finding.path).collect();
        let is_field = |call: &&Access| {
            let contract = self.design.contract(call.key());
            contract.zip(call.field()).is_some_and(|(contract, name)| contract.has_field(name))
        };
        let called_fields = self.own.method_calls.iter().filter(is_field);
        self.own.reads.iter().chain(called_fields).filter_map(move |read| {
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
        if read.is_called {
            return Some("to call it, but only data passes between jobs".to_owned());
        }
        if read.is_key() {
            let is_granted =
                contract.is_owned_by(&self.step.id) || self.step.reads.contains(&contract.key);
            return (!is_granted)
                .then(|| "which is not among the keys that it may read".to_owned());
        }
        let (field, is_of_item) = (read.field()?, read.path.contains("[*]"));
        Some(match contract.holds {
            Holds::Value => {
                format!("but by its contract `state.{key}` is a plain value, with no fields")
            }
            _ if !contract.has_field(field) => {
                format!("but the contract has only {}", enumerate(&contract.field_names()))
            }
            holds if is_of_item != (holds == Holds::List) => {
                format!("but by its contract `state.{key}` is {}", holds.phrase())
            }
            _ => return None,
        })
    }

    /// Some path to the job does not bring the key, and the job never allows for that.
    fn unguarded(&self, contract: &Contract) -> Option<String> {
        let mut reads = self.own.reads.iter().filter(|read| read.key() == contract.key);
        if self.design.brings(contract, self.step) != Paths::Some
            || reads.clone().any(|read| read.is_key() && read.is_guarded)
        {
            return None;
        }
        let read = reads.find(|read| !read.is_key())?;
        let title = format!(
            "`{}` reads `{}`, but not every path to it brings `state.{}`; allow for its absence",
            self.step.id, read.path, contract.key
        );
        Some(error_message(&title, read))
    }

    fn writes(&self) -> impl Iterator<Item = String> {
        self.own.writes.iter().filter_map(|write| {
            let violation = match self.design.contract(write.key()) {
                Some(contract @ Contract { owner, .. }) if !contract.is_owned_by(&self.step.id) => {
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
        let owns = contract.is_owned_by(&step.id);
        let passes_on = design.brings(contract, step) != Paths::None
            && design.readers(contract).any(|reader| design.is_above(&step.id, reader));
        let violation = output_mismatch(contract, self.own).filter(|_| owns || passes_on)?;
        if !owns && self.came_mismatched(contract) {
            return None;
        }
        let title = format!("when `{}` ends, `state.{}` {violation}", step.id, contract.key);
        Some(match self.own.writes.iter().find(|write| write.key() == contract.key) {
            Some(write) => error_message(&title, write),
            None => format!("error[contract]: {title}"),
        })
    }

    /// Whether a job before it left the key in the wrong shape, or none of them left it at all.
    fn came_mismatched(&self, contract: &Contract) -> bool {
        let mismatches = |before: &&StateUsage| output_mismatch(contract, before).is_some();
        let mut with_key =
            self.before.iter().filter(|it| it.output_keys.contains_key(&contract.key));
        self.before.iter().all(mismatches) || with_key.any(mismatches)
    }
}

fn output_mismatch(contract: &Contract, usage: &StateUsage) -> Option<String> {
    let Some(shape) = usage.output_keys.get(&contract.key) else {
        return usage.has_no_other_outputs.then(|| "is not on the state".to_owned());
    };
    let record = match (contract.holds, shape) {
        (_, Shape::NotJson(what)) => {
            return Some(format!(
                "holds {what}, which is lost: the state passes between jobs as JSON"
            ));
        }
        (Holds::List, Shape::List(item)) => item,
        (Holds::Record, Shape::Record { .. }) => shape,
        (Holds::Value, _) | (_, Shape::Unknown) => return None,
        _ => &Shape::Scalar,
    };
    match record {
        Shape::Unknown | Shape::NotJson(_) => None,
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
