//! How the steps of a design relate to each other and to its contracts.

use std::collections::HashSet;
use std::iter;

use super::{Contract, Design, Ending, Link, Step};

/// On how many of the paths to a step something holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Paths {
    None,
    Some,
    All,
}

impl Step {
    /// The edges that lead to it.
    pub(super) fn links(&self) -> impl Iterator<Item = &Link> + Clone {
        self.after.iter().chain(self.also_after.iter().flatten())
    }

    /// What its author is told to do, in the designer's words and the user's.
    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        iter::once(&self.goal).chain(&self.must).chain(&self.verbatim).map(String::as_str)
    }
}

impl Contract {
    pub(super) fn owners(&self) -> impl Iterator<Item = &str> + Clone {
        iter::once(&self.owner).chain(self.other_owners.iter().flatten()).map(String::as_str)
    }

    pub(super) fn is_owned_by(&self, id: &str) -> bool {
        self.owners().any(|owner| owner == id)
    }
}

impl Ending {
    /// OpenFn's name for the condition that a step has ended so.
    pub(super) fn condition(self) -> &'static str {
        match self {
            Self::Success => "on_job_success",
            Self::Failure => "on_job_failure",
        }
    }
}

impl Link {
    fn phrase(&self) -> String {
        match self {
            Self { step, on: Ending::Failure, .. } => format!("after {step} fails"),
            Self { step, condition: None, .. } => format!("after {step} succeeds"),
            Self { step, condition: Some(test), .. } => format!("after {step} succeeds, if {test}"),
        }
    }
}

impl Design {
    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.steps.iter().position(|step| step.id == id)
    }

    pub(super) fn contract(&self, key: &str) -> Option<&Contract> {
        self.contracts.iter().find(|contract| contract.key == key)
    }

    pub(super) fn owned_by<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Contract> {
        self.contracts.iter().filter(|contract| contract.is_owned_by(&step.id))
    }

    pub(super) fn readers<'a>(&'a self, contract: &'a Contract) -> impl Iterator<Item = &'a Step> {
        self.steps.iter().filter(|step| step.reads.contains(&contract.key))
    }

    /// How many of the paths to `step` have an edge that `matches`.
    fn paths_through(&self, step: &Step, matches: impl Fn(&Link) -> bool) -> Paths {
        let mut paths: Vec<Paths> = Vec::new();
        for own in &self.steps {
            // In a design that has not been checked yet, an edge may come from a later step or none.
            let above = |link: &Link| paths.get(self.position(&link.step)?).copied();
            let each = own.links().map(|link| {
                if matches(link) { Paths::All } else { above(link).unwrap_or(Paths::None) }
            });
            let all =
                each.reduce(|a, b| if a == b { a } else { Paths::Some }).unwrap_or(Paths::None);
            if own.id == step.id {
                return all;
            }
            paths.push(all);
        }
        Paths::None
    }

    /// How many of the paths to `step` bring it the key.
    pub(super) fn brings(&self, contract: &Contract, step: &Step) -> Paths {
        self.paths_through(step, |link| {
            link.on == Ending::Success && contract.is_owned_by(&link.step)
        })
    }

    pub(super) fn is_above(&self, id: &str, step: &Step) -> bool {
        self.paths_through(step, |link| link.step == id) != Paths::None
    }

    /// The steps whose failure can lead to `step`.
    pub(super) fn failures_above<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Step> {
        let leads = |failed: &&Step| {
            self.paths_through(step, |link| link.on == Ending::Failure && link.step == failed.id)
                != Paths::None
        };
        self.steps.iter().filter(leads)
    }

    fn follows_failure(&self, step: &Step) -> bool {
        self.paths_through(step, |link| link.on == Ending::Failure) != Paths::None
    }

    /// Whether `state.errors` may hold something when the step that `link` leaves has succeeded. A
    /// cron run starts from the last one's state, with the errors that it handled.
    pub(super) fn may_carry_errors(&self, link: &Link) -> bool {
        let source = self.position(&link.step).map(|position| &self.steps[position]);
        let mut steps = self
            .steps
            .iter()
            .filter(|step| self.cron.is_some() || source.is_some_and(|it| it.id == step.id));
        steps.any(|step| self.follows_failure(step))
    }

    /// When `step` runs, as a phrase.
    pub(super) fn runs(&self, step: &Step) -> String {
        match (&step.after, &self.cron) {
            (None, None) => "first, when the webhook is called".to_owned(),
            (None, Some(cron)) => format!("first, on the cron schedule {cron}"),
            (Some(_), _)
                if step.links().count() > 1 && step.links().all(|it| it.on == Ending::Failure) =>
            {
                let failing: Vec<&str> = step.links().map(|link| &*link.step).collect();
                format!("after any of these fails: {}", failing.join(", "))
            }
            (Some(_), _) => step.links().map(Link::phrase).collect::<Vec<_>>().join(", or "),
        }
    }

    /// Each adaptor that a step uses, once.
    pub(super) fn adaptors(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        self.steps
            .iter()
            .map(|step| &*step.adaptor)
            .filter(|adaptor| seen.insert(*adaptor))
            .collect()
    }

    pub(super) fn trigger(&self) -> &'static str {
        if self.cron.is_some() { "cron" } else { "webhook" }
    }

    /// The JavaScript of an edge that has a condition. OpenFn tests it after a failure too.
    pub(super) fn expression(&self, link: &Link) -> Option<String> {
        let succeeded = if self.may_carry_errors(link) {
            "!state.errors?.[upstreamStepId]"
        } else {
            "!state.errors"
        };
        link.condition.as_ref().map(|test| format!("{succeeded} && ({})", test.trim()))
    }
}
