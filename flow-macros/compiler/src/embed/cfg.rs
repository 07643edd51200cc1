//! The condition under which an item is compiled. Only rustc knows whether it holds, so it stays text.

use std::collections::BTreeSet;
use std::fmt;

/// Predicates that must all hold. The default has none, and so always does.
#[derive(Clone, Default)]
pub(crate) struct Cfg(BTreeSet<String>);

impl Cfg {
    pub(super) fn of(predicate: String) -> Self {
        Self([predicate].into())
    }

    pub(super) fn and(&self, other: &Self) -> Self {
        Self(&self.0 | &other.0)
    }

    pub(super) fn any(mut ways: Vec<Self>) -> Self {
        if ways.len() <= 1 || ways.iter().any(|way| way.0.is_empty()) {
            ways.sort_by_key(|way| way.0.len());
            return ways.into_iter().next().unwrap_or_default();
        }
        Self::of(format!("any({})", Vec::from_iter(ways.iter().map(Self::to_string)).join(", ")))
    }

    pub(super) fn not(&self) -> Self {
        Self::of(format!("not({self})"))
    }

    /// False if one of the two is compiled whenever the other is.
    pub(super) fn may_exclude(&self, other: &Self) -> bool {
        !self.0.is_subset(&other.0) && !other.0.is_subset(&self.0)
    }
}

impl fmt::Display for Cfg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "all({})", Vec::from_iter(self.0.iter().map(String::as_str)).join(", "))
    }
}
