//! Seeded choices, for the simulations.

use std::hash::{DefaultHasher, Hash, Hasher};

/// A small seeded source of choices.
pub(crate) struct Rng(pub(crate) u64);

impl Rng {
    pub(crate) fn of(what: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        what.hash(&mut hasher);
        Self(hasher.finish())
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        *self = Self::of(self.0);
        self.0 as usize % bound
    }

    pub(crate) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }
}
