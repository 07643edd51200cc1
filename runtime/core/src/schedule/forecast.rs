//! Counts the tasks that a `for` is sure to make, nested blocks included, before any of them is made.

use serde_json::Value;

use super::blocks::MAX_ITEMS;
use super::paths::Part;
use super::{InstanceId, Scheduler};
use crate::flow::Found;
use crate::flow::table::{Kind, NodeId, Path, SlotId};

impl Scheduler {
    /// How many more tasks and blocks the run may have.
    pub(super) fn room(&self) -> usize {
        self.config.max_tasks.saturating_sub(self.instances.len())
    }

    /// Whether there is room for a `for`. A block inside it whose list or condition is still open counts
    /// as empty, and is checked in its turn.
    pub(super) fn has_room_for(&self, block: InstanceId) -> bool {
        let (root, scope) = (self.instance(block).node, self.instance(block).scope);
        Forecast { scheduler: self, root, scope }.block(root, None, self.room()).is_some()
    }
}

struct Forecast<'a> {
    scheduler: &'a Scheduler,
    /// The block that is about to begin.
    root: NodeId,
    /// The scope that it is a member of.
    scope: u32,
}

/// An item that has no scope yet, and those of the blocks around it.
struct Item<'a> {
    slot: SlotId,
    value: &'a Value,
    outer: Option<&'a Self>,
}

/// Its methods take the room that is left and return what remains of it, or `None` once it has run out.
impl Forecast<'_> {
    fn block(&self, block: NodeId, outer: Option<&Item<'_>>, room: usize) -> Option<usize> {
        let Scheduler { flow, index, .. } = self.scheduler;
        let Kind::For { list, item: slot, .. } = &flow.node(block).kind else {
            return self.iteration(block, outer, room);
        };
        let list = self.follow(list, outer).flatten();
        let items = list.as_deref().and_then(Value::as_array).filter(|all| all.len() <= MAX_ITEMS);
        let items = items.map_or(&[][..], Vec::as_slice);
        let members = &index.members(Some(block)).nodes;
        if members.iter().all(|&member| flow.node(member).task().is_some()) {
            return room.checked_sub(items.len() * members.len());
        }
        items.iter().try_fold(room, |room, value| {
            self.iteration(block, Some(&Item { slot: *slot, value, outer }), room)
        })
    }

    fn iteration(&self, block: NodeId, items: Option<&Item<'_>>, room: usize) -> Option<usize> {
        let members = &self.scheduler.index.members(Some(block)).nodes;
        let mut blocks = members.iter().filter(|&&member| self.is_sure_block(member, items));
        blocks.try_fold(room.checked_sub(members.len())?, |room, &inner| {
            self.block(inner, items, room)
        })
    }

    fn is_sure_block(&self, node: NodeId, items: Option<&Item<'_>>) -> bool {
        let node = self.scheduler.flow.node(node);
        node.task().is_none()
            && node.when.as_ref().is_none_or(|when| {
                let follow =
                    |path: &Path| self.follow(path, items).map_or(Found::Nothing, Found::from);
                when.test.holds_by(&follow) == Some(true)
            })
    }

    /// What a path leads to, or `None` if a task inside the block has yet to decide that.
    fn follow<'v>(&'v self, path: &Path, items: Option<&Item<'v>>) -> Option<Option<Part<'v>>> {
        let (flow, slot) = (self.scheduler.flow, path.read.slot());
        let mut items = std::iter::successors(items, |item| item.outer);
        if let Some(item) = items.find(|item| item.slot == slot) {
            return Some(path.follow(item.value).map(Part::Followed));
        }
        let mut homes = flow.slot(slot).scope.into_iter().flat_map(|home| flow.outwards(home));
        homes.all(|home| home != self.root).then(|| self.scheduler.follow(self.scope, path))
    }
}
