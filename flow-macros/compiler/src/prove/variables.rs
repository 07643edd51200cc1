//! Whatever can differ from one run to the next, as inputs of the circuit.

use std::collections::HashMap;

use super::circuit::{Bit, Circuit};
use crate::model::{Flow, NodeId, SlotId, TypeId};

/// A value that conditions may look into.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    /// An input, trait, flag or item, or what a task puts in a slot.
    Slot(SlotId),
    /// What the round before left in a slot. It may be anything.
    Prev(SlotId),
}

/// A root, and the fields that lead into it.
pub(super) type Part = (Root, Vec<(TypeId, usize)>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Has(Part),
    True(Part),
    Empty(Part),
    Variant(Part, TypeId),
    /// An optional task fails, is not needed, is declined or is left out by the planner.
    GivesNothing(NodeId),
    /// A required task fails.
    Fails(NodeId),
}

#[derive(Default)]
pub(super) struct Variables {
    /// Each variable, with a bit for each of its values. Those of a yes or no are `[no, yes]`.
    all: Vec<(Variable, Vec<Bit>)>,
    positions: HashMap<Variable, usize>,
    /// The variable that each input of the circuit belongs to, by gate.
    owners: HashMap<usize, usize>,
}

impl Variables {
    /// The bit for one value of a variable.
    pub(super) fn bit(
        &mut self,
        flow: &Flow,
        circuit: &mut Circuit,
        variable: Variable,
        value: usize,
    ) -> Bit {
        let position = *self.positions.entry(variable).or_insert_with_key(|variable| {
            let (inputs, values) = match *variable {
                Variable::Variant(_, ty) => {
                    let declared = &flow.types[ty];
                    circuit.choice(declared.members.len() + usize::from(declared.open))
                }
                _ => {
                    let input = circuit
                        .input(matches!(variable, Variable::GivesNothing(_) | Variable::Fails(_)));
                    (vec![input], vec![!input, input])
                }
            };
            self.owners.extend(inputs.iter().map(|input| (input.gate(), self.all.len())));
            self.all.push((variable.clone(), values));
            self.all.len() - 1
        });
        self.all[position].1[value]
    }

    /// The variable that an input belongs to. That a required task does not fail is assumed, and not reported.
    pub(super) fn variable_to_report(&self, (input, value): (usize, bool)) -> Option<usize> {
        Some(self.owners[&input])
            .filter(|&position| value || !matches!(self.all[position].0, Variable::Fails(_)))
    }

    /// The variables that these inputs fix, each with its value.
    pub(super) fn facts(
        &self,
        inputs: &[(usize, bool)],
        gates: &[Option<bool>],
    ) -> Vec<(Variable, usize)> {
        let mut positions: Vec<_> =
            inputs.iter().filter_map(|&input| self.variable_to_report(input)).collect();
        positions.dedup();
        let fact = |position: usize| {
            let (variable, values) = &self.all[position];
            // A value that no condition names may leave some of its variable's inputs open.
            let value = values.iter().position(|value| value.under(gates) != Some(false))?;
            Some((variable.clone(), value))
        };
        positions.into_iter().filter_map(fact).collect()
    }
}

impl Variable {
    /// That it has this value, in words.
    pub(super) fn describe(&self, flow: &Flow, value: usize) -> String {
        let yes = value == 1;
        match self {
            Self::Has(part) => format!("has({}) = {yes}", label(flow, part)),
            Self::True(part) => format!("{} = {yes}", label(flow, part)),
            Self::Empty(part) => format!("{}.is_empty() = {yes}", label(flow, part)),
            Self::Variant(part, ty) => {
                let variant =
                    flow.types[*ty].members.get(value).map(|variant| variant.name.text.as_str());
                format!(
                    "{} = {}",
                    label(flow, part),
                    variant.unwrap_or("a variant that is not restated")
                )
            }
            Self::GivesNothing(task) => format!(
                "`{}` {}",
                flow.nodes[*task].name,
                if yes { "gives nothing" } else { "succeeds" }
            ),
            Self::Fails(task) => format!("`{}` fails", flow.nodes[*task].name),
        }
    }
}

fn label(flow: &Flow, (root, steps): &Part) -> String {
    let start = match *root {
        Root::Slot(slot) => flow.slots[slot].label(),
        Root::Prev(slot) => format!("prev.{}", flow.slots[slot].label()),
    };
    steps.iter().fold(start, |label, &(ty, field)| {
        format!("{label}.{}", flow.types[ty].members[field].name.text)
    })
}
