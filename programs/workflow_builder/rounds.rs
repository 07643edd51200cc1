//! The two Rust ends of a round: ordering the jobs that need writing, and checking what came back.

use anyhow::Result;

use super::steps::Paths;
use super::{Adaptor, Context, Design, Draft, Job, Order, Repair, Step, adaptor, inspect};
use crate::workflow_check::render::count;

impl Draft {
    pub(super) fn adaptor(&self, specifier: &str) -> Option<&Adaptor> {
        self.adaptors.iter().flatten().find(|adaptor| adaptor.specifier == specifier)
    }
}

pub(super) async fn assign(
    cx: &Context,
    design: &Design,
    last: Option<&Draft>,
) -> Result<Vec<Order>> {
    // The packages are read once, so that every round is held to the same operations.
    let adaptors = match last.and_then(|draft| draft.adaptors.clone()) {
        Some(adaptors) => adaptors,
        None => adaptor::read_all(cx, design).await,
    };
    let orders = design.steps.iter().enumerate().filter_map(|(position, step)| {
        let repair = match last {
            Some(draft) if draft.jobs[position].faults.is_empty() => return None,
            Some(draft) => Some(Repair {
                job: draft.jobs[position].clone(),
                upstream: upstream(design, step, draft),
            }),
            None => None,
        };
        let read = step.reads.iter().filter_map(|key| design.contract(key));
        let unsure =
            read.filter(|it| !it.is_owned_by(&step.id) && design.brings(it, step) != Paths::All);
        Some(Order {
            step: step.clone(),
            starts: design.runs(step),
            owns: design.owned_by(step).map(|contract| contract.key.clone()).collect(),
            may_lack: if_any(unsure.map(|contract| &contract.key)),
            may_have_failed: if_any(design.failures_above(step).map(|failed| &failed.id)),
            adaptor: adaptors.iter().find(|adaptor| adaptor.specifier == step.adaptor).cloned(),
            repair,
        })
    });
    Ok(orders.collect())
}

fn if_any<'a>(names: impl Iterator<Item = &'a String>) -> Option<Vec<String>> {
    Some(names.cloned().collect::<Vec<_>>()).filter(|names| !names.is_empty())
}

/// The jobs before `step`, and the owners of what it reads.
fn upstream(design: &Design, step: &Step, draft: &Draft) -> Vec<Job> {
    let owners = step
        .reads
        .iter()
        .filter_map(|key| design.contract(key))
        .flat_map(|contract| contract.owners());
    let wanted: Vec<&str> = owners.chain(step.links().map(|link| &*link.step)).collect();
    draft
        .jobs
        .iter()
        .filter(|job| job.step != step.id && wanted.contains(&&*job.step))
        .cloned()
        .collect()
}

pub(super) fn check(
    cx: &Context,
    design: &Design,
    orders: &[Order],
    written: &[String],
    last: Option<&Draft>,
) -> Result<Draft> {
    let code = design.steps.iter().enumerate().map(|(position, step)| {
        let new = orders.iter().zip(written).find(|(order, _)| order.step.id == step.id);
        let code = new.map(|(_, code)| code).or(last.map(|draft| &draft.jobs[position].code));
        format!("{}\n", code.map_or("", |code| code.trim()).replace("\r\n", "\n"))
    });
    let known = orders
        .iter()
        .filter_map(|order| order.adaptor.as_ref())
        .chain(last.iter().flat_map(|draft| draft.adaptors.iter().flatten()));
    let adaptors: Vec<Adaptor> = design
        .adaptors()
        .into_iter()
        .filter_map(|wanted| known.clone().find(|it| it.specifier == wanted).cloned())
        .collect();
    let jobs = inspect::jobs(design, &adaptors, &code.collect::<Vec<_>>())?;
    let faulty = jobs.iter().filter(|job| !job.faults.is_empty()).count();
    cx.progress(format!("{} with faults", count(faulty, "job")));
    Ok(Draft { passed: faulty == 0, jobs, adaptors: Some(adaptors) })
}
