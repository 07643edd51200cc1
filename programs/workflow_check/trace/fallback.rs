//! `a || b`, `a ?? b` and default values, where code allows for a name that is not there.

use std::ops::Range;

use super::machine::Machine;
use super::{Outcome, Read, ReadId, Value};
use crate::workflow_check::js::tree::Expr;

impl Machine<'_> {
    /// `first`, or else a default.
    pub(super) fn fall_back(&mut self, first: Value, otherwise: &Expr) -> Value {
        self.guard(&first);
        let second = self.conditionally(|this| this.evaluate(otherwise));
        if let (Some(a), Some(b)) = (first.read, second.read) {
            self.pair([a..a + 1, b..b + 1]);
        }
        self.any_of([first, second])
    }

    /// `first || second`. A side may do more than read, as `state.rows.map(…)` does.
    pub(super) fn either(&mut self, first: &Expr, second: &Expr) -> Value {
        let start = self.log.reads.len();
        let value = self.evaluate(first);
        let middle = self.log.reads.len();
        let value = self.fall_back(value, second);
        if (first.is_lookup() && second.is_lookup()) || first.is_same_test_as(second) {
            self.pair([start..middle, middle..self.log.reads.len()]);
        }
        value
    }

    /// Marks the reads of two sides that stand in for each other.
    fn pair(&mut self, sides: [Range<ReadId>; 2]) {
        if sides.iter().any(Range::is_empty) {
            return;
        }
        let is_there = sides.iter().any(|side| is_there(&self.log.reads[side.clone()]));
        for read in sides.into_iter().flatten() {
            self.step(|this| {
                this.log.reads[read].has_fallback = true;
                this.log.reads[read].has_alternative |= is_there;
            });
        }
    }
}

fn is_there(side: &[Read]) -> bool {
    let is_found = |read: &Read| read.has_alternative || matches!(read.outcome, Outcome::Found(_));
    side.last().is_some_and(is_found)
        && side.iter().all(|read| read.has_alternative || !read.outcome.is_missing())
}
