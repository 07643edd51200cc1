//! The fields of an object. Every operation copies the state, and every branch ends by merging two
//! copies of it, so neither may cost time for the keys that did not change.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::{ptr, slice};

use rpds::{List, RedBlackTreeMap};

use super::{Field, RUNTIME_KEYS};
use crate::workflow_check::js::tree::Name;

/// Most objects have no more fields than this, and for so few a sorted list is the cheaper.
const MAX_LISTED: usize = 8;
/// It stays the cheaper up to so many, for as long as no change has to copy it.
const MAX_LISTED_UNSHARED: usize = 64;
/// A state with more keys than this is searched only in so many of its latest changes.
const MAX_SEARCHED: (usize, usize) = (200, 40);
const DATA: &str = "data";

/// A map in the order of its names, which is cheap to copy.
#[derive(Clone, Default)]
pub(crate) enum Fields {
    #[default]
    None,
    Few(Rc<Vec<(Name, Field)>>),
    Many(Tree),
}

/// A map whose copies share their nodes, and the names that were set or removed, latest first.
#[derive(Clone, Default)]
pub(crate) struct Tree {
    map: RedBlackTreeMap<Name, Field>,
    changes: List<Name>,
    /// Kept apart, since nearly every operation replaces it.
    data: Option<Rc<(Name, Field)>>,
}

impl Fields {
    pub(super) fn set(&mut self, name: Name, field: Field) {
        match self {
            Self::None => *self = Self::Few(Rc::new(vec![(name, field)])),
            Self::Few(list) if has_room(list) => {
                let list = Rc::make_mut(list);
                match list.binary_search_by(|(it, _)| it.cmp(&name)) {
                    Ok(at) => list[at].1 = field,
                    Err(at) => list.insert(at, (name, field)),
                }
            }
            Self::Few(list) => {
                let mut tree = Tree::default();
                let fields = list.iter().cloned().chain([(name, field)]);
                fields.for_each(|(name, field)| tree.set(name, field));
                *self = Self::Many(tree);
            }
            Self::Many(tree) => tree.set(name, field),
        }
    }

    pub(super) fn unset(&mut self, name: &Name) {
        match self {
            Self::None => {}
            Self::Few(list) => Rc::make_mut(list).retain(|(it, _)| it != name),
            Self::Many(tree) if &**name == DATA => tree.data = None,
            Self::Many(tree) => {
                tree.changes.push_front_mut(name.clone());
                tree.map.remove_mut(name);
            }
        }
    }

    pub(crate) fn get_key_value(&self, name: &str) -> Option<(&Name, &Field)> {
        match self {
            Self::Many(tree) if name != DATA => tree.map.get_key_value(name),
            _ => self.few().find(|(it, _)| ***it == *name),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Field> {
        self.get_key_value(name).map(|(_, field)| field)
    }

    pub(crate) fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.few().len() == 0 && self.tree().is_none_or(|tree| tree.map.is_empty())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Name, &Field)> {
        self.few().chain(self.tree().into_iter().flat_map(|tree| &tree.map))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &Name> {
        self.iter().map(|(name, _)| name)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Field> {
        self.iter().map(|(_, field)| field)
    }

    /// The keys of a state that are worth a search: all but the runtime's, or in a very large state
    /// those that were written last.
    pub(crate) fn searchable(&self) -> impl Iterator<Item = (&Name, &Field)> {
        let large = self.tree().filter(|tree| tree.map.size() > MAX_SEARCHED.0);
        let all = large.is_none().then(|| self.iter()).into_iter().flatten();
        let latest = large.into_iter().flat_map(|tree| tree.changes.iter().take(MAX_SEARCHED.1));
        let keys = all.chain(latest.filter_map(|name| self.get_key_value(name)));
        keys.filter(|(name, _)| !RUNTIME_KEYS.contains(&&***name))
    }

    /// The names under which `other` may hold what this does not.
    pub(super) fn differences(&self, other: &Self) -> BTreeSet<Name> {
        match (self, other) {
            (Self::Many(own), Self::Many(other)) => own.differences(other),
            _ => other.keys().cloned().collect(),
        }
    }

    /// The fields that are in no tree.
    fn few(&self) -> impl ExactSizeIterator<Item = (&Name, &Field)> {
        let list = match self {
            Self::Few(list) => &list[..],
            Self::Many(Tree { data: Some(data), .. }) => slice::from_ref(&**data),
            _ => &[],
        };
        list.iter().map(|(name, field)| (name, field))
    }

    fn tree(&self) -> Option<&Tree> {
        if let Self::Many(tree) = self { Some(tree) } else { None }
    }
}

impl Tree {
    fn set(&mut self, name: Name, field: Field) {
        if &*name == DATA {
            self.data = Some(Rc::new((name, field)));
            return;
        }
        self.changes.push_front_mut(name.clone());
        self.map.insert_mut(name, field);
    }

    /// The names that either has changed since the two were one.
    fn differences(&self, other: &Self) -> BTreeSet<Name> {
        let [long, short] = match self.changes.len() > other.changes.len() {
            true => [&self.changes, &other.changes],
            false => [&other.changes, &self.changes],
        };
        let mut longer = long.iter();
        let mut names: BTreeSet<Name> =
            longer.by_ref().take(long.len() - short.len()).cloned().collect();
        let apart = longer.zip(short).take_while(|&(a, b)| !ptr::eq(a, b));
        names.extend(apart.flat_map(|(a, b)| [a.clone(), b.clone()]));
        names.extend(other.data.as_ref().map(|data| data.0.clone()));
        names
    }
}

fn has_room(list: &Rc<Vec<(Name, Field)>>) -> bool {
    list.len() <= if Rc::strong_count(list) == 1 { MAX_LISTED_UNSHARED } else { MAX_LISTED }
}
