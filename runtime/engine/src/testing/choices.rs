//! Steps through the ways in which a series of choices can go, where each may decide which come next.

use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// One way. It repeats the choices that it holds, and makes those that follow.
#[derive(Default)]
pub(super) struct Choices {
    /// Each choice, and how many there were to choose from.
    made: RefCell<Vec<(usize, usize)>>,
    asked: Cell<usize>,
    /// Without one, a new choice is the first.
    seed: Option<usize>,
}

impl Choices {
    pub(super) fn drawn(seed: usize) -> Self {
        Self { seed: Some(seed), ..Self::default() }
    }

    /// A number below `ways`.
    pub(super) fn choose(&self, ways: usize) -> usize {
        let position = self.asked.replace(self.asked.get() + 1);
        let mut made = self.made.borrow_mut();
        if position == made.len() {
            let hasher = BuildHasherDefault::<DefaultHasher>::new();
            let draw = |seed| hasher.hash_one((seed, position)) as usize % ways;
            made.push((self.seed.map_or(0, draw), ways));
        }
        made[position].0
    }

    /// The way after this one, as an odometer counts.
    pub(super) fn next(self) -> Option<Self> {
        let mut made = self.made.into_inner();
        let turning = made.iter().rposition(|&(choice, ways)| choice + 1 < ways)?;
        made.truncate(turning + 1);
        made[turning].0 += 1;
        Some(Self { made: made.into(), ..Self::default() })
    }
}
