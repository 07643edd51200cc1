//! Checks a design before any code is written. Each fault is worded for the agent that must fix it.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Context, Contract, Design, Ending, Holds, Review, Step, assemble, verbatim};
use crate::spelling;
use crate::workflow_check::RUNTIME_KEYS;

const MAX_STEPS: usize = 50;

pub(super) fn check(cx: &Context, design: &Design) -> Result<Review> {
    let mut faults = Faults { design, found: Vec::new() };
    faults.workflow();
    if design.steps.len() <= MAX_STEPS {
        design.steps.iter().enumerate().for_each(|(position, step)| faults.step(position, step));
        design.contracts.iter().for_each(|contract| faults.contract(contract));
    }
    let mut faults = faults.found;
    if faults.is_empty() {
        faults = condition_faults(design)?;
    }
    faults.extend(verbatim::faults(&cx.inputs().request, design));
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
            self.found
                .push(format!("`{key}` has two contracts; a key has one contract and one owner"));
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
        match &step.after {
            None => {
                require!(self, position == 0, "`{id}` follows no step; only the first step may")
            }
            Some(link) => {
                let is_earlier = self.design.position(&link.step).is_some_and(|it| it < position);
                require!(
                    self,
                    is_earlier,
                    "`{id}` follows `{}`, which is not a step listed before it",
                    link.step
                );
                let is_plain = link.on == Ending::Success || link.condition.is_none();
                require!(self, is_plain, "`{id}` follows a failure, so it can have no condition");
            }
        }
        step.reads.iter().for_each(|key| self.read(step, key));
    }

    fn read(&mut self, step: &Step, key: &str) {
        let (design, id) = (self.design, &step.id);
        let Some(Contract { owner, .. }) = design.contract(key) else {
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
        match design.links_above(step).find(|link| link.step == *owner) {
            Some(link) => require!(
                self,
                link.on == Ending::Success,
                "`{id}` reads `{key}`, but runs only when its owner `{owner}` has failed"
            ),
            None => {
                // A cron run starts from the last run's state, so a later step's cursor is there.
                let is_below = |it: usize| design.is_above(id, &design.steps[it]);
                let carried = design.cron.is_some() && design.position(owner).is_some_and(is_below);
                require!(
                    self,
                    carried || owner == id,
                    "`{id}` reads `{key}`, but its owner `{owner}` is not on the path that leads to it"
                );
            }
        }
    }

    fn contract(&mut self, contract: &Contract) {
        let Contract { key, owner, holds, fields, .. } = contract;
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
        require!(
            self,
            self.design.position(owner).is_some(),
            "the owner of `{key}`, `{owner}`, is not a step"
        );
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
                Holds::Value => format!("{}: s.configuration,", contract.key),
            }
        });
        format!("fn(s => ({{ ...s, {} }}));\n", keys.collect::<String>())
    };
    let code: Vec<String> = design.steps.iter().map(stand_in).collect();
    let (analysis, _) = assemble::observe(design, code.iter().map(String::as_str))?;
    let broken = analysis.broken.into_iter().map(|broken| broken.message);
    Ok(broken.chain(analysis.drift.into_iter().map(|drift| drift.message)).collect())
}

fn repeated<'a>(names: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut seen = HashSet::new();
    names.filter(move |&name| !seen.insert(name))
}

fn is_slug(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    text.split('-').all(is_word)
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn is_adaptor(specifier: &str) -> bool {
    let parts = specifier.strip_prefix("@openfn/language-").and_then(|rest| rest.split_once('@'));
    parts.is_some_and(|(name, version)| is_slug(name) && version.split('.').all(is_slug))
}

fn is_cron(expression: &str) -> bool {
    let is_field =
        |field: &str| field.chars().all(|c| c.is_ascii_alphanumeric() || "*,-/#".contains(c));
    expression.split_whitespace().count() == 5 && expression.split_whitespace().all(is_field)
}
