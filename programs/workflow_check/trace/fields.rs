//! The fields of an object. Every operation copies the state, and every branch ends by merging two
//! copies of it, so neither may cost time for the keys that did not change.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::ptr;

use rpds::{List, RedBlackTreeMap};

use super::{Field, RUNTIME_KEYS};
use crate::workflow_check::js::tree::Name;

const MAX_SEARCHED: usize = 200;

/// A map whose copies share their nodes, and the names that were set or removed, latest first.
#[derive(Clone, Default)]
pub(crate) struct Fields {
    map: RedBlackTreeMap<Name, Field>,
    changes: List<Name>,
}

impl Fields {
    pub(super) fn set(&mut self, name: Name, field: Field) {
        self.changes.push_front_mut(name.clone());
        self.map.insert_mut(name, field);
    }

    pub(super) fn unset(&mut self, name: &Name) {
        self.changes.push_front_mut(name.clone());
        self.map.remove_mut(name);
    }

    /// The keys of a state that are worth a search: all but the runtime's, or in a very large state
    /// those that were written last.
    pub(crate) fn searchable(&self) -> impl Iterator<Item = (&Name, &Field)> {
        let is_large = self.map.size() > MAX_SEARCHED;
        let all = self.map.keys().take_while(move |_| !is_large);
        let latest = self.changes.iter().take(MAX_SEARCHED).take_while(move |_| is_large);
        let names = all.chain(latest).filter(|name| !RUNTIME_KEYS.contains(&&***name));
        names.filter_map(|name| self.map.get_key_value(name))
    }

    /// The names that either has changed since the two were one.
    pub(super) fn differences(&self, other: &Self) -> BTreeSet<Name> {
        let [long, short] = match self.changes.len() > other.changes.len() {
            true => [&self.changes, &other.changes],
            false => [&other.changes, &self.changes],
        };
        let mut longer = long.iter();
        let mut names: BTreeSet<Name> =
            longer.by_ref().take(long.len() - short.len()).cloned().collect();
        let apart = longer.zip(short).take_while(|&(a, b)| !ptr::eq(a, b));
        names.extend(apart.flat_map(|(a, b)| [a.clone(), b.clone()]));
        names
    }
}

impl Deref for Fields {
    type Target = RedBlackTreeMap<Name, Field>;

    fn deref(&self) -> &Self::Target {
        &self.map
    }
}
