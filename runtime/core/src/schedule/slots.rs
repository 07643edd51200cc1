//! Where each scope keeps its values, and what a task finds when it reads them.

use std::sync::Arc;

use super::{InstanceId, Scheduler};
use crate::flow::table::{Bound, Read, SlotId, Task};
use crate::types::SharedValue;

impl Scheduler {
    /// Where a slot of this very scope is kept.
    pub(super) fn place(&self, scope: u32, slot: SlotId) -> usize {
        (self.scope(scope).first_slot + self.index.offset[slot as usize]) as usize
    }

    pub(super) fn write(&mut self, scope: u32, slot: SlotId, value: Option<Arc<SharedValue>>) {
        if value.is_some() {
            let place = self.place(scope, slot);
            self.slots[place] = value;
        }
    }

    /// A read, as seen from inside a scope.
    pub(super) fn read(&self, from: u32, read: Read) -> Option<&Arc<SharedValue>> {
        let slot = self.flow.slot(read.slot());
        let is_home =
            |&scope: &u32| self.scope(scope).block.map(|b| self.instance(b).node) == slot.scope;
        let home = self.outwards(from).find(is_home)?;
        if let Read::Prev(slot) = read {
            return self.slots[self.place(self.round_before(home)?, slot)].as_ref();
        }
        let value = self.slots[self.place(home, read.slot())].as_ref();
        value.or_else(|| self.read(home, Read::Optional(slot.outer?)))
    }

    /// A task's reads, by position.
    pub(super) fn reads(&self, instance: InstanceId, task: &Task) -> Vec<Option<Arc<SharedValue>>> {
        let find = |&read: &Read| {
            let found = self.read(self.instance(instance).scope, read).cloned();
            if self.config.dry_run { self.flow.satisfying(read, found, task.facts) } else { found }
        };
        task.reads.iter().map(find).collect()
    }

    pub(super) fn count(&self, bound: Bound) -> u32 {
        match bound {
            Bound::Fixed(count) => count,
            Bound::Given(slot) => {
                let given = self.value(slot).and_then(serde_json::Value::as_u64).unwrap_or(1);
                u32::try_from(given).unwrap_or(u32::MAX)
            }
        }
    }
}
