//! `for` and `repeat`. A block opens one scope per item or round, and ends when they have closed.

use std::sync::Arc;

use serde_json::Value;

use super::{Done, Ending, Scheduler, Ticket};
use crate::data::Datum;
use crate::table::{Kind, Path, SlotId};

/// The most items of one `for`.
const MOST_ITEMS: usize = 10_000;

/// A block that has begun.
#[derive(Debug, Default)]
pub(super) struct Block {
    /// Its items or rounds, in order.
    pub(super) scopes: Vec<u32>,
    /// How many of them have not closed.
    open: usize,
    /// The tasks inside it that left a handoff or failed. The first `settled` are of passes that are
    /// over, in an order that does not depend on timing.
    pub(super) news: Vec<Ticket>,
    pub(super) settled: usize,
}

impl Scheduler {
    pub(super) fn fan_out(&mut self, ticket: Ticket, list: &Path, item: SlotId) {
        let whole = self.read(self.cell(ticket).scope, list.read).cloned();
        let found = whole.as_ref().and_then(|whole| list.follow(whole.json()));
        let items = found.as_deref().and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        if whole.is_none() {
            return self.fail(
                ticket,
                format!("it reads `{}`, which is absent", list.read.name(self.flow)),
            );
        }
        if items.len() > MOST_ITEMS {
            let size = items.len();
            return self
                .fail(ticket, format!("the list has {size} items; the limit is {MOST_ITEMS}"));
        }
        let mut block = Block { open: items.len(), ..Block::default() };
        for (pass, value) in (0..).zip(items) {
            let scope = self.open_scope(Some(ticket), pass);
            self.write(scope, item, Some(Arc::new(Datum::new(value.clone()))));
            block.scopes.push(scope);
        }
        self.blocks.insert(ticket, block);
        if items.is_empty() {
            self.gather(ticket);
        }
    }

    pub(super) fn next_round(&mut self, ticket: Ticket) {
        let pass = self.block(ticket).scopes.len() as u32;
        let scope = self.open_scope(Some(ticket), pass);
        let block = self.block(ticket);
        block.scopes.push(scope);
        block.open = 1;
    }

    pub(super) fn close_scope(&mut self, scope: u32) {
        let Some(ticket) = self.scope(scope).block else { return };
        self.cell_mut(ticket).behind_failure |= self.scope(scope).failed;
        self.block(ticket).open -= 1;
        if self.block(ticket).open > 0 {
            return;
        }
        self.settle_news(ticket);
        let Kind::Repeat { rounds, until, or_continue, exports } = &self.node(ticket).kind else {
            return self.gather(ticket);
        };
        let over = self.scope(scope).failed || self.holds(scope, until);
        if !over && self.scope(scope).pass + 1 < *rounds {
            return self.next_round(ticket);
        }
        // Even a failed block gives what its last round made, for the sake of `always` tasks.
        for &(inner, outer) in *exports {
            self.write(
                self.cell(ticket).scope,
                outer,
                self.slots[self.place(scope, inner)].clone(),
            );
        }
        if over || *or_continue {
            self.end(ticket, Ending::Done(Done::default()));
        } else {
            let plural = if *rounds == 1 { "" } else { "s" };
            self.fail(
                ticket,
                format!("`{}` is still false after {rounds} round{plural}", until.text),
            );
        }
    }

    /// Ends a `for`, and unless an item failed, makes a list of each of its keys.
    fn gather(&mut self, ticket: Ticket) {
        if !self.cell(ticket).behind_failure {
            for &(inner, outer) in self.node(ticket).exports() {
                let entry = |&scope: &u32| match &self.slots[self.place(scope, inner)] {
                    Some(value) => value.json().clone(),
                    None => Value::Null,
                };
                let list = self.blocks[&ticket].scopes.iter().map(entry).collect();
                self.write(self.cell(ticket).scope, outer, Some(Arc::new(Datum::new(list))));
            }
        }
        self.end(ticket, Ending::Done(Done::default()));
    }

    pub(super) fn round_before(&self, scope: u32) -> Option<u32> {
        let scope = self.scope(scope);
        Some(self.blocks.get(&scope.block?)?.scopes[scope.pass.checked_sub(1)? as usize])
    }

    /// Tells each block around a task that it left a handoff or failed.
    pub(super) fn note_news(&mut self, ticket: Ticket) {
        let mut inner = ticket;
        while let Some(block) = self.scope(self.cell(inner).scope).block {
            self.block(block).news.push(ticket);
            self.cell_mut(block).behind_news = true;
            inner = block;
        }
    }

    fn settle_news(&mut self, ticket: Ticket) {
        let mut news = std::mem::take(&mut self.block(ticket).news);
        news[self.blocks[&ticket].settled..].sort_by_cached_key(|&inner| self.turn(inner));
        let block = self.block(ticket);
        (block.settled, block.news) = (news.len(), news);
    }

    fn block(&mut self, ticket: Ticket) -> &mut Block {
        self.blocks.entry(ticket).or_default()
    }
}
