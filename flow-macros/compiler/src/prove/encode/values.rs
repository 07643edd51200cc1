//! What each slot may hold as a run goes on, and what a condition makes of that.

use super::{Runs, SlotWrite, Tested};
use crate::model::{Atom, Mode, NodeId, Origin, Path, Read, SlotId, Test, Ty};
use crate::prove::circuit::Bit;
use crate::prove::variables::{Part, Root, Variable};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Value {
    Of(Root),
    /// The list that a `for` made.
    Collected {
        empty: Bit,
    },
}

impl Runs<'_> {
    pub(super) fn write_slot(&mut self, slot: SlotId, node: NodeId, values: Vec<(Value, Bit)>) {
        let write = SlotWrite { node, written: self.any_of(&values), already: self.filled(slot) };
        self.writes[slot].push(write);
        for (value, written) in values {
            // Even in a flow that has two owners produce it, a slot holds one value.
            for (_, held) in self.contents[slot].iter_mut().filter(|(held, _)| *held != value) {
                *held = self.solver.circuit.all(&[*held, !written]);
            }
            match self.contents[slot].iter_mut().find(|(held, _)| *held == value) {
                Some((_, held)) => *held = self.solver.circuit.any(&[*held, written]),
                None => self.contents[slot].push((value, written)),
            }
        }
    }

    pub(super) fn filled(&mut self, slot: SlotId) -> Bit {
        self.any_of(&self.contents[slot].clone())
    }

    pub(super) fn present(&mut self, read: Read) -> Bit {
        let values = self.values(read);
        self.any_of(&values)
    }

    /// Each value that a read may find, and when it does.
    fn values(&mut self, Read { slot, mode, .. }: Read) -> Vec<(Value, Bit)> {
        let origin = self.flow.slots[slot].origin;
        if mode == Mode::Prev || origin != Origin::Key {
            let root = if mode == Mode::Prev { Root::Prev(slot) } else { Root::Slot(slot) };
            let may_be_absent = mode == Mode::Prev || origin.is_optional();
            let present =
                if may_be_absent { self.yes(Variable::Has((root, Vec::new()))) } else { Bit::TRUE };
            return vec![(Value::Of(root), present)];
        }
        let mut values = Vec::new();
        for slot in self.flow.chain(slot) {
            let nearer = self.any_of(&values);
            for (value, held) in self.contents[slot].clone() {
                values.push((value, self.all(&[held, !nearer])));
            }
        }
        values
    }

    pub(super) fn test(&mut self, test: &Test, tests: &mut Vec<Tested>) -> Bit {
        let mut each =
            |parts: &[Test]| parts.iter().map(|part| self.test(part, tests)).collect::<Vec<_>>();
        match test {
            Test::All(parts) => {
                let parts = each(parts);
                self.all(&parts)
            }
            Test::Any(parts) => {
                let parts = each(parts);
                self.solver.circuit.any(&parts)
            }
            Test::Not(inner) => !self.test(inner, tests),
            Test::Atom(path, atom) => {
                tests
                    .push_mut(Tested {
                        holds: self.atom(path, atom),
                        present: self.present(path.read),
                    })
                    .holds
            }
        }
    }

    pub(super) fn atom(&mut self, path: &Path, atom: &Atom) -> Bit {
        let mut ways = self.values(path.read);
        for (value, held) in &mut ways {
            let holds = match (*value, atom) {
                (Value::Of(root), _) => self.inside(root, path, atom),
                (Value::Collected { empty }, Atom::Empty) => empty,
                (Value::Collected { .. }, _) => Bit::TRUE,
            };
            *held = self.all(&[*held, holds]);
        }
        self.any_of(&ways)
    }

    /// Whether a value that is there has the part that `path` leads to, and that part passes the test.
    fn inside(&mut self, root: Root, path: &Path, atom: &Atom) -> Bit {
        let flow = self.flow;
        let part = |depth: usize| -> Part { (root, path.steps[..depth].to_vec()) };
        let fields =
            path.steps.iter().filter_map(|&(ty, field)| flow.types[ty].members[field].ty.as_ref());
        let mut all = Vec::new();
        for (depth, ty) in [&flow.slots[path.read.slot].ty].into_iter().chain(fields).enumerate() {
            if ty.is_nullable() && !matches!(*ty, Ty::Entry(slot, _) if self.sure[slot]) {
                all.push(self.yes(Variable::Has(part(depth))));
            }
        }
        let whole = part(path.steps.len());
        all.push(match atom {
            Atom::Has => Bit::TRUE,
            Atom::True => self.yes(Variable::True(whole)),
            Atom::Empty => self.yes(Variable::Empty(whole)),
            Atom::OneOf(ty, variants) => {
                let circuit = &mut self.solver.circuit;
                let is = |&variant| {
                    self.variables.bit(
                        flow,
                        circuit,
                        Variable::Variant(whole.clone(), *ty),
                        variant,
                    )
                };
                let variants: Vec<_> = variants.iter().map(is).collect();
                circuit.any(&variants)
            }
        });
        self.all(&all)
    }

    fn any_of(&mut self, values: &[(Value, Bit)]) -> Bit {
        match values {
            [] => Bit::FALSE,
            [(_, held)] => *held,
            _ => self.solver.circuit.any(&values.iter().map(|&(_, held)| held).collect::<Vec<_>>()),
        }
    }
}
