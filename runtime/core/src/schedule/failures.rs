//! What an `always` task is told. The items of a `for` share the failures before their block, so many
//! tasks after many failures cost their sum, and not their product.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ancestors::Trace;
use super::{InstanceId, Scheduler, TaskResult};
use crate::types::Failure;

/// The failures before a task, roots first. As JSON it is a list.
#[derive(Clone, Debug, Default)]
pub struct Failures(Option<Arc<Segment>>);

/// The failures in one scope, after those of the scopes around it.
#[derive(Debug)]
struct Segment {
    outer: Failures,
    own: Vec<Failure>,
    /// Of both.
    told: Told,
    /// Whether any of both may hold a stranger's text.
    is_tainted: bool,
    joined: OnceLock<Vec<Failure>>,
}

/// A digest of some [`Failures`], by which a resume knows whether they have changed. Its JSON is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Told {
    pub(crate) count: usize,
    /// Whether a required task is among them.
    pub(crate) required: bool,
    hash: u64,
}

impl Told {
    pub(crate) fn of(failures: &[Failure]) -> Self {
        failures.iter().fold(Self::default(), Self::and)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Whether what a task did after these failures stands after those. A resume keeps the failures of
    /// optional tasks, so they are not compared alone: release 0.1.0 stored some of them twice.
    pub(super) fn stands_for(self, now: Self) -> bool {
        self == now || !self.required && !now.required
    }

    /// Frozen: stored runs hold the hash. Its step is FNV-1a's, and no text has the byte 0xFF.
    fn and(self, Failure { task, cause, optional }: &Failure) -> Self {
        let task = task.to_string();
        let parts = [task.as_bytes(), &[0xFF], cause.as_bytes(), &[0xFF, u8::from(*optional)]];
        let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3);
        let hash = parts.into_iter().flatten().fold(self.hash, step);
        Self { count: self.count + 1, required: self.required || !optional, hash }
    }
}

impl Failures {
    pub(super) fn then(self, own: Vec<Failure>, is_tainted: bool) -> Self {
        if own.is_empty() {
            return self;
        }
        let told = own.iter().fold(self.told(), Told::and);
        let is_tainted = is_tainted || self.is_tainted();
        Self(Some(Arc::new(Segment {
            outer: self,
            own,
            told,
            is_tainted,
            joined: OnceLock::new(),
        })))
    }

    pub(super) fn is_tainted(&self) -> bool {
        self.0.as_ref().is_some_and(|segment| segment.is_tainted)
    }

    pub(crate) fn told(&self) -> Told {
        self.0.as_ref().map(|segment| segment.told).unwrap_or_default()
    }

    /// Each failure, with no copy made.
    pub fn iter(&self) -> impl Iterator<Item = &Failure> {
        let outwards = std::iter::successors(self.0.as_deref(), |inner| inner.outer.0.as_deref());
        Vec::from_iter(outwards).into_iter().rev().flat_map(|segment| &segment.own)
    }

    /// The failures in one piece, which is a copy if they are of several scopes.
    pub fn as_slice(&self) -> &[Failure] {
        match self.0.as_deref() {
            None => &[],
            Some(Segment { outer: Self(None), own, .. }) => own,
            Some(segment) => segment.joined.get_or_init(|| self.iter().cloned().collect()),
        }
    }
}

impl Serialize for Failures {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Failures {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Vec::deserialize(from).map(|own| Self::default().then(own, false))
    }
}

impl Scheduler {
    pub(crate) fn is_always(&self, instance: InstanceId) -> bool {
        self.node(instance).task().is_some_and(|task| task.always)
    }

    /// What an `always` task is told: each failure before it. Any other is told nothing.
    pub(crate) fn upstream_failures(&self, instance: InstanceId) -> Failures {
        if let Some(given) = self.focused_failures(instance) {
            return given;
        }
        let is_told = self.is_always(instance) && self.instance(instance).after_notable;
        if is_told { self.failures_before(instance) } else { Failures::default() }
    }

    fn failures_before(&self, instance: InstanceId) -> Failures {
        let outer = self.block_around(instance).map(|block| {
            self.blocks[&block].failures_before.get_or_init(|| self.failures_before(block)).clone()
        });
        let mut failed = self.failed_in_scope_before(instance);
        failed.sort_by_cached_key(|&earlier| self.sort_key(earlier));
        let is_tainted = failed.iter().any(|&earlier| self.is_tainted(earlier));
        let own = failed.into_iter().filter_map(|earlier| match self.result(earlier)? {
            &TaskResult::Failed { ref cause, optional } => {
                Some(Failure { task: self.id(earlier), cause: cause.clone(), optional })
            }
            _ => None,
        });
        outer.unwrap_or_default().then(own.collect(), is_tainted)
    }

    pub(super) fn failed_in_scope_before(&self, instance: InstanceId) -> Vec<InstanceId> {
        let mut failed = Vec::new();
        let _ = self.visit_in_scope(instance, Trace::Failure, &mut |earlier| {
            failed.push(earlier);
            std::ops::ControlFlow::Continue(())
        });
        failed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_digest_is_the_one_that_stored_runs_hold() {
        let failure = |task: &str, optional| Failure {
            task: task.parse().unwrap(),
            cause: "no route".to_owned(),
            optional,
        };
        let told = Told::of(&[failure("deploy", false), failure("ping[2]", true)]);
        assert_eq!(told, Told { count: 2, required: true, hash: 12_772_934_299_237_151_602 });
    }
}
