//! Finds how a flow has changed under a stored run. It compares structure, and no message's wording.

use std::collections::{BTreeSet, HashMap};

use super::{BlockKind, Outline, OutlineBlock, OutlineTask, OwnedKey};
use crate::types::wording;

impl Outline {
    /// Each of the `finished` tasks that `now` has changed, and how. A task that is gone is
    /// noticed by those that waited for it.
    pub(crate) fn changes_under(
        &self,
        now: &Self,
        finished: impl Fn(&str) -> bool,
    ) -> Vec<(&str, String)> {
        let now: HashMap<_, _> =
            now.nested_tasks().into_iter().map(|nested| (&nested.0.name, nested)).collect();
        let finished = self.nested_tasks().into_iter().filter(|(task, _)| finished(&task.name));
        let changes = finished.filter_map(|(was, blocks)| {
            let (now, blocks_now) = now.get(&was.name)?;
            let moved =
                || (nesting(&blocks) != nesting(blocks_now)).then_some("its blocks have changed");
            Some((was.name.as_str(), change(was, now).or_else(|| moved().map(str::to_owned))?))
        });
        changes.collect()
    }
}

/// What identifies each block. The rounds of a `repeat` may be raised to let a run go on, so its header
/// does not count.
fn nesting<'a>(blocks: &[&'a OutlineBlock]) -> Vec<Option<&'a str>> {
    let header = |block: &&'a OutlineBlock| match block.kind {
        BlockKind::For => Some(block.header.as_str()),
        BlockKind::Repeat => None,
    };
    blocks.iter().map(header).collect()
}

fn change(was: &OutlineTask, now: &OutlineTask) -> Option<String> {
    let differ = |what, was: &BTreeSet<String>, now: &BTreeSet<String>| {
        let new = (!now.is_subset(was)).then(|| ("now", wording::list(now.difference(was))));
        let old = (!was.is_subset(now)).then(|| ("no longer", wording::list(was.difference(now))));
        new.or(old).map(|(when, names)| format!("it {when} {what} {names}"))
    };
    let owns =
        |task: &OutlineTask| task.owns.as_ref().map_or("no key".to_owned(), OwnedKey::describe);
    let same_key = match (&was.owns, &now.owns) {
        (Some(was), Some(now)) => was.is_same_as(now),
        (was, now) => was.is_none() && now.is_none(),
    };
    (!same_key)
        .then(|| format!("it owned {}, and now owns {}", owns(was), owns(now)))
        .or_else(|| differ("reads", &was.reads, &now.reads))
        .or_else(|| differ("waits for", &was.after, &now.after))
}

impl OwnedKey {
    fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name
            && match (&self.shape, &other.shape) {
                (Some(shape), Some(other)) => shape == other,
                _ => self.format1_text == other.format1_text,
            }
    }

    fn describe(&self) -> String {
        match &self.shape {
            Some(shape) => format!("`{}`: {shape}", self.name),
            None => format!("`{}`: {}", self.name, self.format1_text),
        }
    }
}
