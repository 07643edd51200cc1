//! What is known of the values at one point of a template: from the task's facts, and from the blocks around it.

use super::op::Place;
use super::resolve::{Gap, Resolved};
use crate::{Claim, Type};

/// Claims are added on the way into a block, and dropped on the way out.
#[derive(Clone, Default)]
pub(super) struct Known(Vec<(Place, Claim)>);

impl Known {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// A long chain of `else if` repeats itself, so a claim that follows from others is left out.
    pub(super) fn add(&mut self, place: &Place, claim: Claim) {
        let depth = place.steps.len();
        let is_old = match &claim {
            Claim::Present => self.is_present(place, depth),
            Claim::IsNot(tags) => tags.iter().all(|tag| self.is_not(place, depth, tag)),
        };
        if !is_old {
            self.0.push((place.clone(), claim));
        }
    }

    /// The last point on the way to a value at which it may be absent.
    pub(super) fn gap<'r, 'a>(&self, resolved: &'r Resolved<'a>) -> Option<&'r Gap<'a>> {
        let place = &resolved.place;
        resolved.gaps.iter().rev().find(|gap| {
            let has_field = |owner| self.has_field(place, gap.steps - 1, owner);
            !self.is_present(place, gap.steps) && !gap.within.is_some_and(has_field)
        })
    }

    /// The claims about the first `depth` steps of a place, and about what is further in.
    fn within(&self, place: &Place, depth: usize) -> impl Iterator<Item = &(Place, Claim)> {
        self.0.iter().filter(move |(known, _)| known.is_within(&place.root, &place.steps[..depth]))
    }

    fn is_present(&self, place: &Place, depth: usize) -> bool {
        self.within(place, depth).any(|(_, claim)| matches!(claim, Claim::Present))
    }

    pub(super) fn is_not(&self, place: &Place, depth: usize, tag: &str) -> bool {
        self.within(place, depth).any(|(known, claim)| {
            known.steps.len() == depth
                && matches!(claim, Claim::IsNot(tags) if tags.iter().any(|it| it == tag))
        })
    }

    /// Whether each variant that the enum at `depth` can be has the field that comes next.
    fn has_field(&self, place: &Place, depth: usize, ty: &Type) -> bool {
        let present =
            self.within(place, depth).filter(|(_, claim)| matches!(claim, Claim::Present));
        let siblings: Vec<_> = present
            .filter_map(|(known, _)| Some(ty.cases(&known.steps.get(depth)?.field)))
            .collect();
        ty.cases(&place.steps[depth].field).into_iter().enumerate().all(|(at, (tag, has))| {
            has || self.is_not(place, depth, tag) || siblings.iter().any(|cases| !cases[at].1)
        })
    }
}
