//! Traces a side of a comparison back, through items and the keys of blocks, to where its value is made.

use std::borrow::Cow;

use serde_json::Value;

use crate::flow::condition::length;
use crate::flow::table::{Flow, Kind, Operand, Path, SlotId, Step};

/// A part of a parameter, or of a value that a task makes.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) slot: SlotId,
    hops: Vec<Hop>,
    pub(super) of_length: bool,
}

#[derive(Clone, Copy)]
enum Hop {
    Step(&'static Step),
    FirstItem,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot && self.suffix() == other.suffix()
    }
}

impl Source {
    pub(super) fn whole(slot: SlotId) -> Self {
        Self { slot, hops: Vec::new(), of_length: false }
    }

    /// A literal has none, and neither has the count of a `repeat`'s rounds.
    pub(super) fn of(flow: &Flow, side: &Operand) -> Vec<Self> {
        let of_length = matches!(side, Operand::Length(_));
        side.path().map(|path| Self::at(flow, path, of_length)).unwrap_or_default()
    }

    pub(super) fn at(flow: &Flow, path: &Path, of_length: bool) -> Vec<Self> {
        let mut found = vec![Self::along(path, &[], of_length)];
        let mut next = 0;
        while let Some(source) = found.get(next) {
            for earlier in source.earlier(flow) {
                if !found.contains(&earlier) {
                    found.push(earlier);
                }
            }
            next += 1;
        }
        found.retain(|source| {
            (source.slot as usize) < flow.globals().len()
                || flow.tasks().any(|(_, task)| task.owns == Some(source.slot))
        });
        found
    }

    fn along(path: &Path, rest: &[Hop], of_length: bool) -> Self {
        let hops = path.steps.iter().map(Hop::Step).chain(rest.iter().copied()).collect();
        Self { slot: path.read.slot(), hops, of_length }
    }

    /// Where a block takes it from.
    fn earlier(&self, flow: &Flow) -> Vec<Self> {
        let same = |slot| Self { slot, ..self.clone() };
        let of_item = |slot| match self.hops.split_first()? {
            (Hop::FirstItem, rest) => Some(Self { slot, hops: rest.to_vec(), ..*self }),
            (Hop::Step(_), _) => None,
        };
        let mut earlier = Vec::from_iter(flow.slot(self.slot).outer.map(same));
        for node in flow.nodes {
            let exported = node.exports().iter().find(|export| export.1 == self.slot);
            let inner = exported.map(|export| export.0);
            match &node.kind {
                Kind::For { list, item, .. } if *item == self.slot => {
                    let rest = [&[Hop::FirstItem], &self.hops[..]].concat();
                    earlier.push(Self::along(list, &rest, self.of_length));
                }
                // A key of a `for` is as long as its list.
                Kind::For { list, .. } if inner.is_some() && self.hops.is_empty() => {
                    earlier.push(Self::along(list, &[], self.of_length));
                }
                Kind::For { .. } => earlier.extend(inner.and_then(of_item)),
                Kind::Repeat { collects, .. } => {
                    let listed =
                        collects.iter().find(|it| [it.earlier, it.all].contains(&self.slot));
                    earlier.extend(inner.map(same).or_else(|| of_item(listed?.key)));
                }
                Kind::Task(_) => {}
            }
        }
        earlier
    }

    pub(super) fn depth(&self) -> usize {
        self.hops.len()
    }

    pub(super) fn suffix(&self) -> String {
        let hops = self.hops.iter().map(|hop| match hop {
            Hop::Step(Step::Field(name)) => format!(".{name}"),
            Hop::Step(Step::View(_)) => String::new(),
            Hop::FirstItem => "[0]".to_owned(),
        });
        hops.chain(self.of_length.then(|| ".len()".to_owned())).collect()
    }

    /// The part of the slot's value, or else how many hops were left to it.
    pub(super) fn follow(&self, whole: &Value) -> Result<Value, usize> {
        let mut hops = self.hops.iter();
        let found = hops.try_fold(Cow::Borrowed(whole), |value, hop| match hop {
            Hop::Step(step) => step.take(value),
            Hop::FirstItem => value.get(0).cloned().map(Cow::Owned),
        });
        found.filter(|found| !found.is_null()).map(Cow::into_owned).ok_or(hops.len() + 1)
    }

    pub(super) fn point(&self, whole: &Value) -> Option<Value> {
        let part = self.follow(whole).ok()?;
        if self.of_length { length(&part).map(Value::from) } else { Some(part) }
    }
}
