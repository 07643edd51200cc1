//! Programs for the tests of the store: to be killed, resumed and shown.

pub mod chores;
pub mod digest;
pub mod inquiry;
pub mod ledger;
pub mod rollout;
pub mod swarm;
