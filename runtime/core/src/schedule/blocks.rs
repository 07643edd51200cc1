//! `for` and `repeat`. A block opens one scope per item or round, and ends when they have closed.

use std::sync::Arc;

use serde_json::Value;

use super::{Done, InstanceId, Scheduler, TaskResult, causes};
use crate::flow::table::{Kind, Path, SlotId};
use crate::types::SharedValue;

/// The most items of one `for`.
const MAX_ITEMS: usize = 10_000;

/// A block that has begun.
#[derive(Debug, Default)]
pub(super) struct Block {
    /// Its items or rounds, in order.
    pub(super) scopes: Vec<u32>,
    /// How many of them have not closed.
    open: usize,
    /// The tasks inside it that left a handoff or failed. The first `sorted` are of iterations that are
    /// over, in an order that does not depend on timing.
    pub(super) notable: Vec<InstanceId>,
    pub(super) sorted: usize,
}

impl Scheduler {
    pub(super) fn fan_out(&mut self, instance: InstanceId, list: &Path, item: SlotId) {
        let whole = self.read(self.instance(instance).scope, list.read).cloned();
        let found = whole.as_ref().and_then(|whole| list.follow(whole.json()));
        let items = found.as_deref().and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        if whole.is_none() {
            return self.fail(instance, causes::absent_read(&list.read.name(self.flow)));
        }
        if items.len() > MAX_ITEMS {
            return self.fail(instance, causes::too_many_items(items.len(), MAX_ITEMS));
        }
        let mut block = Block { open: items.len(), ..Block::default() };
        for (iteration, value) in (0..).zip(items) {
            let scope = self.open_scope(Some(instance), iteration);
            self.write(scope, item, Some(Arc::new(SharedValue::new(value.clone()))));
            block.scopes.push(scope);
        }
        self.blocks.insert(instance, block);
        if items.is_empty() {
            self.gather(instance);
        }
    }

    pub(super) fn next_round(&mut self, instance: InstanceId) {
        let iteration = self.block(instance).scopes.len() as u32;
        let scope = self.open_scope(Some(instance), iteration);
        let block = self.block(instance);
        block.scopes.push(scope);
        block.open = 1;
    }

    pub(super) fn close_scope(&mut self, scope: u32) {
        let Some(instance) = self.scope(scope).block else { return };
        self.instance_mut(instance).after_failure |= self.scope(scope).failed;
        self.block(instance).open -= 1;
        if self.block(instance).open > 0 {
            return;
        }
        self.sort_notable(instance);
        let Kind::Repeat { rounds, until, or_continue, exports } = &self.node(instance).kind else {
            return self.gather(instance);
        };
        let over = self.scope(scope).failed || self.holds(scope, until);
        if !over && self.scope(scope).iteration + 1 < *rounds {
            return self.next_round(instance);
        }
        // Even a failed block gives what its last round made, for the sake of `always` tasks.
        for &(inner, outer) in *exports {
            self.write(
                self.instance(instance).scope,
                outer,
                self.slots[self.place(scope, inner)].clone(),
            );
        }
        if over || *or_continue {
            self.end(instance, TaskResult::Done(Done::default()));
        } else {
            self.fail(instance, causes::out_of_rounds(until.text, *rounds));
        }
    }

    /// Ends a `for`, and unless an item failed, makes a list of each of its keys.
    fn gather(&mut self, instance: InstanceId) {
        if !self.instance(instance).after_failure {
            for &(inner, outer) in self.node(instance).exports() {
                let entry = |&scope: &u32| match &self.slots[self.place(scope, inner)] {
                    Some(value) => value.json().clone(),
                    None => Value::Null,
                };
                let list = self.blocks[&instance].scopes.iter().map(entry).collect();
                self.write(
                    self.instance(instance).scope,
                    outer,
                    Some(Arc::new(SharedValue::new(list))),
                );
            }
        }
        self.end(instance, TaskResult::Done(Done::default()));
    }

    pub(super) fn round_before(&self, scope: u32) -> Option<u32> {
        let scope = self.scope(scope);
        Some(self.blocks.get(&scope.block?)?.scopes[scope.iteration.checked_sub(1)? as usize])
    }

    /// Tells each block around a task that it left a handoff or failed.
    pub(super) fn record_notable(&mut self, instance: InstanceId) {
        let mut inner = instance;
        while let Some(block) = self.scope(self.instance(inner).scope).block {
            self.block(block).notable.push(instance);
            self.instance_mut(block).after_notable = true;
            inner = block;
        }
    }

    fn sort_notable(&mut self, instance: InstanceId) {
        let mut notable = std::mem::take(&mut self.block(instance).notable);
        notable[self.blocks[&instance].sorted..].sort_by_cached_key(|&inner| self.sort_key(inner));
        let block = self.block(instance);
        (block.sorted, block.notable) = (notable.len(), notable);
    }

    fn block(&mut self, instance: InstanceId) -> &mut Block {
        self.blocks.entry(instance).or_default()
    }
}
