//! Whatever can differ from one run to the next, as inputs of the circuit.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::circuit::{Bit, Circuit};
use super::cuts::Values;
use crate::model::{Domain, Flow, Literal, NodeId, Operator, SlotId, TypeId};

/// The values of a [`Variable::Order`].
pub(super) const ORDERS: [Ordering; 3] = [Ordering::Less, Ordering::Equal, Ordering::Greater];

/// A value that conditions may look into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// Which interval a number, a length or a text is in.
    Interval(Part),
    /// Whether the first of two numbers or lengths is less, equal or greater.
    Order(Box<[Part; 2]>),
    /// Whether two texts are equal.
    Same(Box<[Part; 2]>),
    /// An optional task fails, is not needed, is declined or is left out by the planner.
    GivesNothing(NodeId),
    /// A required task fails.
    Fails(NodeId),
}

/// How a variable's value follows from inputs of the circuit.
enum Encoding {
    /// A bit for each value. Those of a yes or no are `[no, yes]`.
    OneOf(Vec<Bit>),
    /// Inputs that count through the values, lowest first. A count past the last is the last.
    Counted(Vec<Bit>, Values),
}

/// What a variable is in a counter-example.
#[derive(Clone, PartialEq)]
pub(super) enum Setting {
    Position(usize),
    Literal(Literal),
}

#[derive(Default)]
pub(super) struct Variables {
    all: Vec<(Variable, Encoding)>,
    positions: HashMap<Variable, usize>,
    /// The variable that each input of the circuit belongs to, by gate.
    owners: HashMap<usize, usize>,
}

impl Variables {
    /// The bit for one value of any variable but an interval.
    pub(super) fn bit(
        &mut self,
        flow: &Flow,
        circuit: &mut Circuit,
        variable: Variable,
        value: usize,
    ) -> Bit {
        let encoding = self.encoding(variable, |variable| {
            let (inputs, values) = match *variable {
                Variable::Variant(_, ty) => circuit.choice(flow.types[ty].cases()),
                Variable::Order(_) => circuit.choice(ORDERS.len()),
                _ => {
                    let input = circuit
                        .input(matches!(variable, Variable::GivesNothing(_) | Variable::Fails(_)));
                    (vec![input], vec![!input, input])
                }
            };
            (inputs, Encoding::OneOf(values))
        });
        let (Encoding::OneOf(bits) | Encoding::Counted(bits, _)) = encoding;
        bits[value]
    }

    /// The bit for `part operator literal`, where the part has one of these values.
    pub(super) fn compared(
        &mut self,
        circuit: &mut Circuit,
        part: Part,
        values: &Values,
        operator: Operator,
        literal: &Literal,
    ) -> Bit {
        let encoding = self.encoding(Variable::Interval(part), |_| {
            let width = values.len().next_power_of_two().ilog2();
            let inputs: Vec<_> = (0..width).map(|_| circuit.input(false)).collect();
            (inputs.clone(), Encoding::Counted(inputs, Values::clone(values)))
        });
        let (Encoding::OneOf(inputs) | Encoding::Counted(inputs, _)) = encoding;
        let (equal, greater) =
            (values.partition_point(|it| it < literal), values.partition_point(|it| it <= literal));
        let (from, to) = match operator {
            Operator::Less => (0, equal),
            Operator::AtMost => (0, greater),
            Operator::Equal => (equal, greater),
            Operator::AtLeast => (equal, values.len()),
            Operator::Greater => (greater, values.len()),
        };
        let [from, to] = [from, to]
            .map(|at| if at < values.len() { circuit.at_least(inputs, at) } else { Bit::FALSE });
        circuit.all(&[from, !to])
    }

    /// `make` gives a new variable's inputs and its encoding.
    fn encoding(
        &mut self,
        variable: Variable,
        make: impl FnOnce(&Variable) -> (Vec<Bit>, Encoding),
    ) -> &Encoding {
        let position = *self.positions.entry(variable).or_insert_with_key(|variable| {
            let (inputs, encoding) = make(variable);
            self.owners.extend(inputs.iter().map(|input| (input.gate(), self.all.len())));
            self.all.push((variable.clone(), encoding));
            self.all.len() - 1
        });
        &self.all[position].1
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
    ) -> Vec<(Variable, Setting)> {
        let mut positions: Vec<_> =
            inputs.iter().filter_map(|&input| self.variable_to_report(input)).collect();
        positions.dedup();
        let fact = |position: usize| {
            let (variable, encoding) = &self.all[position];
            // A value that no condition names may leave some of its variable's inputs open.
            let value = match encoding {
                Encoding::OneOf(values) => {
                    Setting::Position(values.iter().position(|it| it.under(gates) != Some(false))?)
                }
                Encoding::Counted(inputs, values) => {
                    let digit = |input: &Bit| usize::from(input.under(gates) == Some(true));
                    let count =
                        inputs.iter().rev().fold(0, |higher, input| higher * 2 + digit(input));
                    Setting::Literal(values[count.min(values.len() - 1)].clone())
                }
            };
            Some((variable.clone(), value))
        };
        positions.into_iter().filter_map(fact).collect()
    }
}

impl Variable {
    /// That it has this value, in words.
    pub(super) fn describe(&self, flow: &Flow, setting: &Setting) -> String {
        let (value, spelt) = match setting {
            &Setting::Position(position) => (position, String::new()),
            Setting::Literal(literal) => (0, literal.to_string()),
        };
        let yes = value == 1;
        let pair = |[a, b]: &[Part; 2], symbol| {
            format!("{} {symbol} {}", measured(flow, a), measured(flow, b))
        };
        match self {
            Self::Interval(part) => format!("{} = {spelt}", measured(flow, part)),
            Self::Order(parts) => pair(parts, ["<", "==", ">"][value]),
            Self::Same(parts) => pair(parts, if yes { "==" } else { "!=" }),
            Self::Has(part) => format!("has({}) = {yes}", label(flow, part)),
            Self::True(part) => format!("{} = {yes}", label(flow, part)),
            Self::Empty(part) => format!("{}.is_empty() = {yes}", label(flow, part)),
            Self::Variant(part, ty) => {
                let variant =
                    flow.types[*ty].variants.get(value).map(|variant| variant.name.text.as_str());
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
    steps.iter().fold(start, |label, &step| format!("{label}.{}", flow.field(step).name.text))
}

/// What a comparison of this part is about: itself, or its length.
fn measured(flow: &Flow, part: &Part) -> String {
    let (Root::Slot(slot) | Root::Prev(slot), steps) = part;
    let ty = steps.last().map_or(&flow.slots[*slot].ty, |&step| &flow.field(step).ty);
    label(flow, part) + if Domain::of(ty.present()).is_some() { "" } else { ".len()" }
}
