//! OpenFn waits for nothing: it runs a step once for each edge that is taken. That suits a handler of
//! failures. Any other edges into one step must be on paths of which a run takes one.

use std::collections::HashSet;
use std::ptr;

use super::conditions;
use crate::workflow_builder::{Design, Ending, Link, Step};

/// Every edge of `design` must come from an earlier step.
pub(super) fn faults(design: &Design) -> Vec<String> {
    design.steps.iter().filter_map(|step| fault(design, step)).collect()
}

fn fault(design: &Design, step: &Step) -> Option<String> {
    let pairs =
        step.links().enumerate().flat_map(|(at, a)| step.links().skip(at + 1).map(move |b| (a, b)));
    let mut pairs = pairs.filter(|(a, b)| a.on == Ending::Success || b.on == Ending::Success);
    pairs.find_map(|(a, b)| {
        let fork = fork(design, a, b)?;
        Some(format!(
            "`{}` would run twice, since one run can reach it from both `{}` and `{}`; put those in sequence, or give the edges that part after `{fork}` conditions that exclude each other, as `x` and `!(x)` do",
            step.id, a.step, b.step
        ))
    })
}

/// A step after which one run can go on to both edges.
fn fork<'a>(design: &'a Design, a: &'a Link, b: &'a Link) -> Option<&'a str> {
    let mut seen = HashSet::new();
    let mut pending = vec![(a, b)];
    // Walks up from the later of the two, until both leave the same step.
    while let Some((a, b)) = pending.pop() {
        let (at_a, at_b) = (design.position(&a.step)?, design.position(&b.step)?);
        let (later, other) = if at_a > at_b { (at_a, b) } else { (at_b, a) };
        if at_a == at_b {
            if !are_alternatives(a, b) {
                return Some(&a.step);
            }
        } else if seen.insert((later, ptr::from_ref(other))) {
            pending.extend(design.steps[later].links().map(|above| (above, other)));
        }
    }
    None
}

/// Whether a run takes at most one of two edges from the same step.
fn are_alternatives(a: &Link, b: &Link) -> bool {
    let tests = a.condition.as_ref().zip(b.condition.as_ref());
    a.on != b.on || tests.is_some_and(|(a, b)| conditions::exclude_each_other(a, b))
}
