//! Where each scope keeps its values, and what a task finds when it reads them.

use std::sync::Arc;

use super::{InstanceId, Scheduler};
use crate::flow::table::{Bound, Read, SlotId, Task};
use crate::types::SharedValue;

impl Scheduler {
    /// Where a slot of this very scope is kept.
    pub(super) fn place(&self, scope: u32, slot: SlotId) -> usize {
        (self.scope(scope).first_slot + self.activation_of(scope).index.offset[slot as usize])
            as usize
    }

    pub(super) fn write(&mut self, scope: u32, slot: SlotId, value: Option<Arc<SharedValue>>) {
        if value.is_some() {
            let place = self.place(scope, slot);
            self.slots[place] = value;
        }
    }

    /// The scope that keeps a slot: this one, or one around it.
    pub(super) fn home(&self, from: u32, slot: SlotId) -> Option<u32> {
        let block = self.activation_of(from).flow.slot(slot).scope;
        self.outwards(from)
            .find(|&scope| self.scope(scope).block.map(|b| self.instance(b).node) == block)
    }

    /// A read, as seen from inside a scope.
    pub(super) fn read(&self, from: u32, read: Read) -> Option<&Arc<SharedValue>> {
        let slot = self.activation_of(from).flow.slot(read.slot());
        let home = self.home(from, read.slot())?;
        if let Read::Prev(slot) = read {
            return self.slots[self.place(self.round_before(home)?, slot)].as_ref();
        }
        let value = self.slots[self.place(home, read.slot())].as_ref();
        value.or_else(|| self.read(home, Read::Optional(slot.outer?)))
    }

    /// A task's reads, by position.
    pub(super) fn reads(&self, instance: InstanceId, task: &Task) -> Vec<Option<Arc<SharedValue>>> {
        let scope = self.instance(instance).scope;
        task.reads.iter().map(|&read| self.read_for(scope, read, task)).collect()
    }

    /// A read of one task. A made-up value is so made that the task's facts hold.
    pub(super) fn read_for(&self, scope: u32, read: Read, task: &Task) -> Option<Arc<SharedValue>> {
        let found = self.read(scope, read).cloned();
        if self.is_made_up(scope, read) {
            return self.activation_of(scope).flow.satisfying(read, found, task.facts);
        }
        found
    }

    /// Whether a dry run is free to choose this value, which it is unless the run was given it.
    pub(super) fn is_made_up(&self, scope: u32, read: Read) -> bool {
        self.config.dry_run && {
            let (activation, slot) = (self.activation_of(scope), read.slot() as usize);
            slot >= activation.index.globals
                || activation.call.as_ref().is_some_and(|call| call.made_up[slot])
        }
    }

    /// The inputs, traits and flags as one task finds them.
    pub(super) fn globals_for(
        &self,
        instance: InstanceId,
        task: &Task,
    ) -> Vec<Option<Arc<SharedValue>>> {
        let (scope, globals) =
            (self.instance(instance).scope, self.activation(instance).index.globals);
        (0..globals as SlotId).map(|slot| self.read_for(scope, Read::Plain(slot), task)).collect()
    }

    /// The count in the header of a block.
    pub(super) fn count(&self, block: InstanceId, bound: Bound) -> u32 {
        match bound {
            Bound::Fixed(count) => count,
            Bound::Given(slot) => {
                let given = self.read(self.instance(block).scope, Read::Plain(slot));
                let given = given.and_then(|given| given.json().as_u64()).unwrap_or(1);
                u32::try_from(given).unwrap_or(u32::MAX)
            }
        }
    }
}
