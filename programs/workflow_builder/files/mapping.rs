//! The values of mapping.md, which shows a reviewer who writes and who reads each field.

use super::settings;
use crate::markdown::text;
use crate::workflow_builder::{
    Code, Contract, Design, Draft, Field, FieldRow, KeySection, Mapping, StepRow,
};
use crate::workflow_check::usage::StateUsage;

pub(super) const FILE: &str = "mapping.md";

/// `usage` is that of each step's job, so the readers of a field are those whose code names it.
pub(super) fn describe(design: &Design, draft: &Draft, usage: &[StateUsage]) -> Mapping {
    let steps = design.steps.iter().map(|step| StepRow {
        id: step.id.clone(),
        adaptor: text(&step.adaptor),
        runs: text(&design.runs(step)),
        goal: text(&step.goal),
    });
    let keys = design.contracts.iter().map(|contract| KeySection {
        key: contract.key.clone(),
        holds: contract.holds.phrase().to_owned(),
        description: text(&contract.description),
        owner: names(contract.owners()),
        readers: names(design.readers(contract).map(|step| &*step.id)),
        fields: contract.fields.iter().map(|field| row(design, usage, contract, field)).collect(),
    });
    let jobs = design.steps.iter().zip(&draft.jobs).zip(usage);
    let settings = jobs.flat_map(|((step, job), usage)| {
        settings::rows(step, draft.adaptor(&step.adaptor), &job.code, usage)
    });
    Mapping {
        name: text(&design.name),
        summary: text(&design.summary),
        steps: steps.collect(),
        settings: settings.collect(),
        keys: keys.collect(),
    }
}

fn row(design: &Design, usage: &[StateUsage], contract: &Contract, field: &Field) -> FieldRow {
    let names_it = |job: &StateUsage| {
        job.reads.iter().any(|read| read.key() == contract.key && read.field() == Some(&field.name))
    };
    let readers = design
        .steps
        .iter()
        .zip(usage)
        .filter(|(step, job)| !contract.is_owned_by(&step.id) && names_it(job));
    let codes = field
        .codes
        .iter()
        .map(|code| Code { value: text(&code.value), meaning: text(&code.meaning) });
    FieldRow {
        name: text(&field.name),
        description: text(&field.description),
        readers: names(readers.map(|(step, _)| &*step.id)),
        codes: codes.collect(),
    }
}

fn names<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    let list = ids.collect::<Vec<_>>().join(", ");
    if list.is_empty() { "none".to_owned() } else { list }
}
