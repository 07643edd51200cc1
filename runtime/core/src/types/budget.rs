//! Limits on what a run may spend.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::types::Usage;

/// Limits on a run, counted across its resumes. A run that reaches one stops, and can be resumed with
/// a higher one.
///
/// ```
/// # use std::time::Duration;
/// # use preflow_core::types as preflow;
/// let budget = preflow::Budget::default().tokens(2_000_000).time(Duration::from_secs(3600));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Budget {
    pub(crate) tokens: Option<u64>,
    pub(crate) cost: Option<f64>,
    pub(crate) time: Option<Duration>,
}

impl Budget {
    #[doc(hidden)]
    pub fn new(tokens: Option<u64>, cost: Option<f64>, time: Option<Duration>) -> Self {
        Self { tokens, cost, time }
    }

    /// No call of a model starts once this many tokens have been sent and received. Calls under way
    /// run to their end, since they are paid for.
    #[must_use]
    pub fn tokens(self, tokens: u64) -> Self {
        Self { tokens: Some(tokens), ..self }
    }

    /// The same for money, as the agent prices its calls.
    #[must_use]
    pub fn cost(self, cost: f64) -> Self {
        Self { cost: Some(cost), ..self }
    }

    /// Running tasks are cancelled after this long. Time in which no task runs does not count.
    #[must_use]
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// These limits, and `earlier`'s where these have none.
    #[doc(hidden)]
    #[must_use]
    pub fn or(self, earlier: Self) -> Self {
        Self {
            tokens: self.tokens.or(earlier.tokens),
            cost: self.cost.or(earlier.cost),
            time: self.time.or(earlier.time),
        }
    }

    /// Whether it has a limit on cost.
    #[doc(hidden)]
    pub fn limits_cost(self) -> bool {
        self.cost.is_some()
    }

    /// Its limit on time.
    #[doc(hidden)]
    pub fn time_limit(self) -> Option<Duration> {
        self.time
    }

    /// Says which limit on tokens or cost is reached, if one is.
    #[doc(hidden)]
    pub fn reached_by(&self, usage: Usage) -> Option<String> {
        let (tokens, cost) = (usage.total_tokens(), usage.cost.unwrap_or(0.0));
        match (self.tokens, self.cost) {
            (Some(limit), _) if tokens >= limit => {
                Some(format!("the budget of {limit} tokens is spent ({tokens} used)"))
            }
            (_, Some(limit)) if cost >= limit => {
                Some(format!("the cost budget of {limit} is spent ({cost:.4} used)"))
            }
            _ => None,
        }
    }
}
