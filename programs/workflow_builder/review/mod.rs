//! Checks a design before any code is written. Each fault is worded for the agent that must fix it.

mod conditions;
mod joins;
mod layout;
mod rules;
mod verbatim;

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde_json::json;

use super::steps::Paths;
use super::syntax::{is_adaptor, is_cron, is_identifier, is_slug};
use super::{Context, Contract, Design, Ending, Holds, Link, Review, Step, files};
use crate::spelling;
use crate::workflow_check::{RUNTIME_KEYS, with_stack_for};

const MAX_STEPS: usize = 50;
/// OpenFn's app stores 255 characters of an edge's expression, and the test of success takes the rest.
const MAX_CONDITION_CHARS: usize = 215;

pub(super) fn check(cx: &Context, design: &Design) -> Result<Review> {
    let mut faults = Faults { design, found: Vec::new() };
    faults.workflow();
    if design.steps.len() <= MAX_STEPS {
        design.steps.iter().enumerate().for_each(|(position, step)| faults.step(position, step));
        design.contracts.iter().for_each(|contract| faults.contract(contract));
    }
    // Each of these relies on what has passed before it.
    let mut faults = faults.found;
    if faults.is_empty() {
        faults = condition_faults(design)?;
    }
    if faults.is_empty() {
        let links = design.steps.iter().flat_map(Step::links);
        let conditions = links.filter_map(|link| link.condition.as_deref());
        faults = with_stack_for(conditions, || joins::faults(design))?;
    }
    faults.extend(verbatim::faults(&cx.inputs().request, design));
    faults.extend(rules::faults(&cx.inputs().request, design));
    faults.extend(layout::faults(&cx.inputs().request, design));
    Ok(Review { passed: faults.is_empty(), faults })
}

/// The contract lines of a design that has passed.
pub(super) async fn settle(_: &Context, design: &Design, review: &Review) -> Result<Vec<String>> {
    ensure!(review.passed, "the design still has faults:\n{}", review.faults.join("\n"));
    Ok(design.contracts.iter().map(|contract| contract.line(design)).collect())
}

struct Faults<'a> {
    design: &'a Design,
    found: Vec<String>,
}

/// Records a fault unless the condition holds.
macro_rules! require {
    ($faults:ident, $holds:expr, $($message:tt)+) => {
        if !$holds {
            $faults.found.push(format!($($message)+));
        }
    };
}

impl Faults<'_> {
    fn workflow(&mut self) {
        let Design { name, cron, steps, contracts, .. } = self.design;
        require!(self, !name.trim().is_empty(), "the workflow has no name");
        require!(
            self,
            (1..=MAX_STEPS).contains(&steps.len()),
            "a workflow has 1 to {MAX_STEPS} steps"
        );
        if let Some(cron) = cron {
            require!(self, is_cron(cron), "`{cron}` is not a cron expression of five fields");
        }
        for id in repeated(steps.iter().map(|step| &*step.id)) {
            self.found.push(format!("two steps have the id `{id}`"));
        }
        for name in repeated(steps.iter().map(|step| step.name.trim())) {
            self.found.push(format!("two steps have the name `{name}`"));
        }
        for key in repeated(contracts.iter().map(|contract| &*contract.key)) {
            self.found.push(format!("`{key}` has two contracts; a key has one"));
        }
    }

    fn step(&mut self, position: usize, step: &Step) {
        let Step { id, name, adaptor, goal, .. } = step;
        require!(
            self,
            is_slug(id),
            "the step id `{id}` must be lower-case words joined by hyphens"
        );
        require!(
            self,
            !["webhook", "cron"].contains(&&**id),
            "`{id}` is the trigger's id, not a step's"
        );
        require!(
            self,
            !name.trim().is_empty() && !goal.trim().is_empty(),
            "`{id}` needs a name and a goal"
        );
        require!(
            self,
            is_adaptor(adaptor),
            "`{id}` has the adaptor `{adaptor}`; write it as `@openfn/language-NAME@VERSION`, where the version can be `latest`"
        );
        require!(
            self,
            position == 0 || step.after.is_some(),
            "`{id}` follows no step; only the first step may"
        );
        step.links().take(MAX_STEPS + 1).for_each(|link| self.link(position, id, link));
        for source in repeated(step.links().map(|link| &*link.step)).take(1) {
            self.found.push(format!(
                "`{id}` follows `{source}` twice; OpenFn allows one edge between two steps"
            ));
        }
        for name in step.settings.iter().flatten().map(|setting| &setting.name) {
            require!(
                self,
                is_identifier(name),
                "the setting `{name}` of `{id}` must be a plain JavaScript name"
            );
        }
        step.reads.iter().for_each(|key| self.read(step, key));
    }

    fn link(&mut self, position: usize, id: &str, link: &Link) {
        let is_earlier = self.design.position(&link.step).is_some_and(|it| it < position);
        require!(
            self,
            is_earlier,
            "`{id}` follows `{}`, which is not a step listed before it",
            link.step
        );
        let Some(condition) = &link.condition else { return };
        require!(
            self,
            link.on == Ending::Success,
            "`{id}` follows a failure, so it can have no condition"
        );
        require!(
            self,
            !(condition.contains("!state.errors") && self.design.may_carry_errors(link)),
            "the condition for `{id}` tests `state.errors`, which keeps earlier failures; `on` already says that `{}` succeeded",
            link.step
        );
        require!(
            self,
            condition.chars().count() <= MAX_CONDITION_CHARS,
            "the condition for `{id}` has over {MAX_CONDITION_CHARS} characters; have `{}` work it out and store the result",
            link.step
        );
        let design = self.design;
        let Some(source) = design.position(&link.step).map(|at| &design.steps[at]) else { return };
        let unsure = design.contracts.iter().filter(|contract| {
            !contract.is_owned_by(&source.id) && design.brings(contract, source) == Paths::Some
        });
        for Contract { key, .. } in unsure {
            require!(
                self,
                !condition.contains(&format!("state.{key}."))
                    && !condition.contains(&format!("state.{key}[")),
                "the condition for `{id}` would crash a run that comes without `{key}`; write `state.{key}?.`"
            );
        }
    }

    fn read(&mut self, step: &Step, key: &str) {
        let (design, id) = (self.design, &step.id);
        let Some(contract) = design.contract(key) else {
            let nearest =
                spelling::nearest(key, design.contracts.iter().map(|contract| &*contract.key));
            let hint = nearest.map(|key| format!("; did you mean `{key}`?")).unwrap_or_default();
            require!(
                self,
                RUNTIME_KEYS.contains(&key),
                "`{id}` reads `{key}`, which has no contract{hint}"
            );
            return;
        };
        // A cron run starts from the last run's state, so a later step's cursor is there.
        let is_below =
            |owner| design.position(owner).is_some_and(|it| design.is_above(id, &design.steps[it]));
        let is_carried = design.cron.is_some() && contract.owners().any(is_below);
        if is_carried || contract.is_owned_by(id) || design.brings(contract, step) != Paths::None {
            return;
        }
        self.found.push(match contract.owners().find(|owner| design.is_above(owner, step)) {
            Some(owner) => {
                format!("`{id}` reads `{key}`, but runs only when its owner `{owner}` has failed")
            }
            None => format!(
                "`{id}` reads `{key}`, but its owner `{}` is not on the path that leads to it",
                contract.owner
            ),
        });
    }

    fn contract(&mut self, contract: &Contract) {
        let Contract { key, holds, fields, .. } = contract;
        require!(
            self,
            is_identifier(key),
            "the key `{key}` must be a plain JavaScript name, without `state.`"
        );
        require!(
            self,
            !RUNTIME_KEYS.contains(&&**key),
            "adaptors and the runtime overwrite `{key}`; choose another key"
        );
        for owner in contract.owners() {
            let step = self.design.position(owner).map(|position| &self.design.steps[position]);
            require!(self, step.is_some(), "the owner of `{key}`, `{owner}`, is not a step");
            require!(
                self,
                step.is_none_or(|step| self.design.brings(contract, step) == Paths::None),
                "`{owner}` would overwrite `{key}`; a key has one owner on each path"
            );
        }
        match holds {
            Holds::Value => require!(
                self,
                fields.is_empty(),
                "`{key}` has fields, so it holds a `record` or a `list`"
            ),
            Holds::Record | Holds::List => {
                require!(self, !fields.is_empty(), "`{key}` holds records, so name their fields")
            }
        }
        for name in fields.iter().map(|field| &field.name) {
            let is_flat =
                !name.is_empty() && name.trim() == name && !name.contains(['.', '[', '\n']);
            require!(self, is_flat, "the field `{name}` of `{key}` must be one name, not a path");
        }
        for name in repeated(contract.field_names().into_iter()) {
            self.found.push(format!("`{key}` has the field `{name}` twice"));
        }
    }
}

/// Runs the drift check on the edges' conditions, between jobs that only keep their contracts.
fn condition_faults(design: &Design) -> Result<Vec<String>> {
    let stand_in = |step| {
        let keys = design.owned_by(step).map(|contract| {
            let fields = contract
                .fields
                .iter()
                .map(|field| format!("{}: s.configuration,", json!(field.name)));
            let record = format!("{{ {} }}", fields.collect::<String>());
            match contract.holds {
                Holds::Record => format!("{}: {record},", contract.key),
                Holds::List => format!("{}: [{record}],", contract.key),
                Holds::Value => format!("{}: '',", contract.key),
            }
        });
        format!("fn(s => ({{ ...s, {} }}));\n", keys.collect::<String>())
    };
    let code: Vec<String> = design.steps.iter().map(stand_in).collect();
    let (analysis, _) = files::observe(design, code.iter().map(String::as_str))?;
    let broken = analysis.broken.into_iter().map(|broken| broken.message);
    Ok(broken.chain(analysis.drift.into_iter().map(|drift| drift.message)).collect())
}

fn repeated<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    names.filter(move |&name| !seen.insert(name))
}
