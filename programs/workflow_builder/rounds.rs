//! The two Rust ends of a round: ordering the jobs that need writing, and checking what came back.

use anyhow::Result;

use super::{Context, Design, Draft, Job, Order, Repair, Step, inspect};
use crate::workflow_check::render::count;

pub(super) async fn assign(
    _: &Context,
    design: &Design,
    last: Option<&Draft>,
) -> Result<Vec<Order>> {
    let orders = design.steps.iter().enumerate().filter_map(|(position, step)| {
        let repair = match last {
            Some(draft) if draft.jobs[position].faults.is_empty() => return None,
            Some(draft) => Some(Repair {
                job: draft.jobs[position].clone(),
                upstream: upstream(design, step, draft),
            }),
            None => None,
        };
        let owns = design.owned_by(step).map(|contract| contract.key.clone()).collect();
        Some(Order { step: step.clone(), starts: design.runs(step), owns, repair })
    });
    Ok(orders.collect())
}

/// The job before `step`, and the owners of what it reads.
fn upstream(design: &Design, step: &Step, draft: &Draft) -> Vec<Job> {
    let owners =
        step.reads.iter().filter_map(|key| design.contract(key)).map(|contract| &contract.owner);
    let wanted: Vec<&String> = owners.chain(step.after.as_ref().map(|link| &link.step)).collect();
    draft
        .jobs
        .iter()
        .filter(|job| job.step != step.id && wanted.contains(&&job.step))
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
    let jobs = inspect::jobs(design, code.collect())?;
    let faulty = jobs.iter().filter(|job| !job.faults.is_empty()).count();
    cx.progress(format!("{} with faults", count(faulty, "job")));
    Ok(Draft { passed: faulty == 0, jobs })
}
