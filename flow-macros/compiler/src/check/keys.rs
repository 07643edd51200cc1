//! Keys and items: a slot for each in every scope that sees it, and who owns it.

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::model::{Flow, Kind, Name, NodeId, Origin, Owner, Scope, Slot, SlotId, Target, Ty};
use crate::syntax::{self, Group};

impl<'a> Checker<'a> {
    pub(super) fn declare_keys(&mut self) {
        for (id, node) in self.source.nodes.iter().enumerate() {
            if let syntax::Kind::Task(task) = &node.kind
                && let Some((name, ty)) = &task.owns
            {
                self.declare_key(id, name, ty);
            }
        }
        for (id, node) in self.source.nodes.iter().enumerate() {
            if let syntax::Kind::For { item, .. } = &node.kind {
                self.declare_item(id, item);
            }
        }
        self.link_outer_slots();
        for (slot, diagnostic) in disagreements(&self.flow) {
            self.flow.slots[slot].ty = Ty::Broken;
            self.flow.slots[slot]
                .owners
                .iter()
                .for_each(|owner| self.flow.nodes[owner.node].damaged = true);
            self.report(diagnostic);
        }
    }

    fn declare_key(&mut self, task: NodeId, name: &'a Name, written: &syntax::Type) {
        self.refuse_reserved("a key", name);
        let mut ty = self.ty(written);
        if let Ty::Option(inner) = &ty {
            let help =
                format!("write `-> {name}: {inner}`, and give the task the option `optional`");
            ty = self.unsupported(
                written.place,
                "a key is there or absent, so its type is not an `Option`",
                &help,
            );
        }
        if self.setting(Group::Inputs, &name.text).is_some() {
            self.shared_name(name, "an input", "a key");
            return;
        }
        let place = Place::from(name).to(written.place);
        let mut inner = None;
        for node in self.flow.outwards(task).collect::<Vec<_>>() {
            let slot = self.key_slot(self.flow.nodes[node].scope, name);
            match (&mut self.flow.nodes[node].kind, inner) {
                (Kind::Task(task), _) => task.owns = Some(slot),
                (Kind::For { exports, .. }, Some(inner)) => {
                    ty = Ty::List(Box::new(Ty::Entry(inner, Box::new(ty))));
                    exports.push((inner, slot));
                }
                (Kind::Repeat { exports, .. }, Some(inner)) => exports.push((inner, slot)),
                (_, None) => {}
            }
            let Slot { owners, ty: slot_ty, .. } = &mut self.flow.slots[slot];
            owners.push(Owner { node, task, ty: ty.clone(), place });
            if owners.len() > 1 {
                self.mention(name, Target::Slot(slot));
                // The first owner has already carried the key further out.
                return;
            }
            *slot_ty = ty.clone();
            inner = Some(slot);
        }
    }

    fn key_slot(&mut self, scope: Scope, name: &'a Name) -> SlotId {
        *self.names.values.entry((scope, &name.text)).or_insert_with(|| {
            self.flow.slots.push(Slot::new(name.clone(), Origin::Key, scope, Ty::Broken));
            self.flow.slots.len() - 1
        })
    }

    /// The item's type is filled in once its list has been looked up.
    fn declare_item(&mut self, block: NodeId, name: &'a Name) {
        self.refuse_reserved("an item", name);
        if let Some(other) = self.value(Some(block), &name.text) {
            let other = match self.flow.slots[other].origin {
                Origin::Key => "a key",
                Origin::Item => "the item of a block around this one",
                _ => "an input",
            };
            self.shared_name(name, other, "this block's item");
        }
        let slot = self.flow.slots.len();
        self.flow.slots.push(Slot::new(name.clone(), Origin::Item, Some(block), Ty::Broken));
        self.names.values.insert((Some(block), &name.text), slot);
        if let Kind::For { item, .. } = &mut self.flow.nodes[block].kind {
            *item = slot;
        }
    }

    fn shared_name(&mut self, name: &Name, first: &str, second: &str) {
        let message = format!("`{name}` names both {first} and {second}");
        self.report(Diagnostic::new(Code::DeclaredTwice, name, message).help("rename one of them"));
    }

    /// Inside a `repeat`, a key that also has owners outside may come from them.
    fn link_outer_slots(&mut self) {
        for node in &self.flow.nodes {
            let Kind::Repeat { exports, .. } = &node.kind else { continue };
            for &(inner, outer) in exports {
                let Slot { owners, outer: further, .. } = &self.flow.slots[outer];
                if owners.len() > 1 || further.is_some() {
                    self.flow.slots[inner].outer = Some(outer);
                }
            }
        }
    }
}

/// Each slot whose owners give it different types.
pub(crate) fn disagreements(flow: &Flow) -> Vec<(SlotId, Diagnostic)> {
    let disagreement = |slot: &Slot| {
        let (first, others) = slot.owners.split_first()?;
        let other = others.iter().find(|other| !other.ty.agrees(&first.ty))?;
        let gives = |owner: &Owner| {
            let in_for = |node: NodeId| matches!(flow.nodes[node].kind, Kind::For { .. });
            let mut blocks = flow.outwards(owner.task).take_while(|&node| node >= owner.node);
            let collected = if blocks.any(in_for) { ", once its `for` has ended" } else { "" };
            format!("`{}` gives `{}`{collected}", flow.nodes[owner.task].name, owner.ty)
        };
        let message = format!("the owners of `{}` give it different types", slot.name);
        Some(
            Diagnostic::new(Code::OwnersDisagree, other.place, message)
                .note(format!("{}, and {}", gives(first), gives(other)))
                .help("give them one type, or keys of different names"),
        )
    };
    let whole = flow.slots.iter().enumerate().filter(|(_, slot)| !matches!(slot.ty, Ty::Broken));
    whole.filter_map(|(id, slot)| Some((id, disagreement(slot)?))).collect()
}
