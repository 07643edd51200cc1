//! Counts what agents spend against a budget, for one run or for many.

use std::sync::{Mutex, PoisonError};

use preflow_core::types::{Budget, Usage};

/// A budget of tokens and money, and how much of it is spent.
#[derive(Debug)]
pub struct Meter {
    budget: Budget,
    usage: Mutex<Usage>,
}

impl Meter {
    /// With so much spent already.
    pub fn new(budget: Budget, spent: Usage) -> Self {
        Self { budget, usage: Mutex::new(spent) }
    }

    pub(crate) fn spend(&self, usage: Usage) {
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner) += usage;
    }

    /// Says which limit is reached, if one is.
    pub fn spent_budget(&self) -> Option<String> {
        self.budget.reached_by(*self.usage.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
