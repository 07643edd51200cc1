//! Reads that look at other rounds of a `repeat`: `prev key` and `rounds key`.

use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic, list};
use crate::model::{Collect, Kind, NodeId, Origin, Owner, Slot, SlotId, Ty};
use crate::syntax::Read;

impl Checker<'_> {
    /// The key's slot in the nearest `repeat` that owns it.
    pub(super) fn previous(&mut self, task: NodeId, read: &Read) -> Result<SlotId> {
        let name = &read.name;
        if let Some((_, key)) = self.owning_repeat(task, read) {
            return Ok(key);
        }
        let message = if self.flow.outwards(task).any(|block| self.is_repeat(block)) {
            format!("no task in this `repeat` owns `{name}`, so it is the same in every round")
        } else {
            "`prev` means the round before, and this task is in no `repeat`".to_owned()
        };
        let bad = Diagnostic::new(Code::BadPrev, read.place, message);
        Err(self.report(bad.help(format!("read it as `{name}`")).or_write(name)))
    }

    /// The slot of the list that `rounds` reads. `seen` is what the name alone means to the task.
    pub(super) fn rounds(&mut self, task: NodeId, read: &Read, seen: SlotId) -> Result<SlotId> {
        if let Some((block, key)) = self.owning_repeat(task, read) {
            return Ok(self.collect(block, key).earlier);
        }
        let (name, nodes) = (&read.name, &self.flow.nodes);
        let owners = || self.flow.slots[seen].owners.iter();
        let blocks: Vec<_> = owners().map(|it| it.node).filter(|&it| self.is_repeat(it)).collect();
        let bad = |message: String| Diagnostic::new(Code::BadPrev, read.place, message);
        let in_repeat = owners().find(|it| {
            self.flow
                .outwards(it.task)
                .take_while(|&node| node >= it.node)
                .any(|node| self.is_repeat(node))
        });
        let refusal = match (&blocks[..], in_repeat) {
            (&[block], _) => {
                let key = self.names.values[&(Some(block), name.text.as_str())];
                return Ok(self.collect(block, key).all);
            }
            ([], Some(Owner { node, .. })) => {
                bad(format!("each item of `{}` has its own rounds of `{name}`", nodes[*node].name))
                    .help(format!(
                        "read `rounds {name}` in a task inside that block, and give that task a key"
                    ))
            }
            ([], None) => bad(format!("no `repeat` owns `{name}`, so it has no rounds"))
                .help(format!("read it as `{name}`"))
                .or_write(name),
            (several, _) => {
                let several = list(several.iter().map(|&block| &nodes[block].name), "and");
                bad(format!("`rounds` reads one `repeat`, and {several} each own `{name}`"))
                    .help("give the key another name in one of them")
            }
        };
        Err(self.report(refusal))
    }

    fn is_repeat(&self, node: NodeId) -> bool {
        matches!(self.flow.nodes[node].kind, Kind::Repeat { .. })
    }

    /// The nearest `repeat` around a task that owns a key, and the key's slot there.
    fn owning_repeat(&self, task: NodeId, read: &Read) -> Option<(NodeId, SlotId)> {
        self.flow.outwards(task).filter(|&block| self.is_repeat(block)).find_map(|block| {
            Some((block, *self.names.values.get(&(Some(block), read.name.text.as_str()))?))
        })
    }

    /// The lists of a key of a `repeat`, which are made when they are first read.
    fn collect(&mut self, block: NodeId, key: SlotId) -> Collect {
        let (slots, node) = (&mut self.flow.slots, &mut self.flow.nodes[block]);
        let new = Collect { key, earlier: slots.len(), all: slots.len() + 1 };
        let Kind::Repeat { collects, .. } = &mut node.kind else { return new };
        if let Some(&known) = collects.iter().find(|known| known.key == key) {
            return known;
        }
        collects.push(new);
        let ty = match &slots[key].ty {
            Ty::Broken => Ty::Broken,
            ty => Ty::List(Box::new(ty.clone())),
        };
        let list = |scope| Slot::new(slots[key].name.clone(), Origin::Rounds, scope, ty.clone());
        // A reader outside waits for the block, as for any owner.
        let owner = |first: &Owner| Owner { node: block, ty: ty.clone(), ..*first };
        let owners = slots[key].owners.first().map(owner).into_iter().collect();
        slots.extend([list(Some(block)), Slot { owners, ..list(node.scope) }]);
        new
    }
}
