//! How the steps of a design relate to each other and to its contracts.

use std::iter;

use super::{Contract, Design, Ending, Link, Step};

impl Design {
    pub(super) fn position(&self, id: &str) -> Option<usize> {
        self.steps.iter().position(|step| step.id == id)
    }

    pub(super) fn contract(&self, key: &str) -> Option<&Contract> {
        self.contracts.iter().find(|contract| contract.key == key)
    }

    pub(super) fn owned_by<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Contract> {
        self.contracts.iter().filter(|contract| contract.owner == step.id)
    }

    pub(super) fn readers<'a>(&'a self, contract: &'a Contract) -> impl Iterator<Item = &'a Step> {
        self.steps.iter().filter(|step| step.reads.contains(&contract.key))
    }

    /// The edges from `step` back to the first step.
    pub(super) fn links_above<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Link> {
        let next = |link: &&Link| self.steps[self.position(&link.step)?].after.as_ref();
        // A design that has not been checked yet may go round in a circle.
        iter::successors(step.after.as_ref(), next).take(self.steps.len())
    }

    pub(super) fn is_above(&self, id: &str, step: &Step) -> bool {
        self.links_above(step).any(|link| link.step == id)
    }

    /// When `step` runs, as a phrase.
    pub(super) fn runs(&self, step: &Step) -> String {
        match (&step.after, &self.cron) {
            (None, None) => "first, when the webhook is called".to_owned(),
            (None, Some(cron)) => format!("first, on the cron schedule {cron}"),
            (Some(Link { step, on: Ending::Failure, .. }), _) => format!("after {step} fails"),
            (Some(Link { step, condition: None, .. }), _) => format!("after {step} succeeds"),
            (Some(Link { step, condition: Some(condition), .. }), _) => {
                format!("after {step} succeeds, if {condition}")
            }
        }
    }
}
