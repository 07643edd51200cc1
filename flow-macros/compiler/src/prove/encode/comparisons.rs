//! Comparisons of numbers, lengths and texts. Against a literal they are exact. Of two values, all that is
//! known is that they stand in one order.

use std::cmp::Ordering;

use super::Runs;
use super::values::Value;
use crate::model::{Comparison, Domain, Literal, Operand, Operator, Path};
use crate::prove::circuit::Bit;
use crate::prove::cuts::Family;
use crate::prove::variables::{ORDERS, Part, Root, Variable};

/// Each part whose value or length a path may stand for, and when it does. `None` is a list that a `for`
/// found absent, and took for empty.
pub(super) type Measured = Vec<(Option<Part>, Bit)>;

impl<'f> Runs<'f> {
    pub(super) fn measured(&mut self, found: &[(Value, Bit)], path: &Path) -> Measured {
        let mut measured = Vec::new();
        for &(value, held) in found {
            let parts = match value {
                Value::Of(root) => {
                    let (part, there) = self.part(root, path);
                    vec![(Some(part), there)]
                }
                Value::Collected(block) => self.lists[&block].clone(),
            };
            measured
                .extend(parts.into_iter().map(|(part, there)| (part, self.all(&[held, there]))));
        }
        measured
    }

    pub(super) fn is_empty(&mut self, found: &[(Value, Bit)], path: &Path) -> Bit {
        let (measured, family) = (self.measured(found, path), Family::of(self.flow, path));
        self.with_literal(measured, family, Operator::Equal, &family.empty())
    }

    pub(super) fn compare(
        &mut self,
        found: &[(Value, Bit)],
        path: &Path,
        comparison: &Comparison,
    ) -> Bit {
        let (ours, operator) = (self.measured(found, path), comparison.operator);
        let other = match &comparison.other {
            Operand::Literal(literal) => {
                return self.with_literal(ours, Family::of(self.flow, path), operator, literal);
            }
            Operand::Value(other) | Operand::Length(other) => other,
        };
        let found = self.values(other.read);
        let theirs = self.measured(&found, other);
        let mut ways = Vec::new();
        for (a, a_there) in &ours {
            for (b, b_there) in &theirs {
                let (Some(a), Some(b)) = (a, b) else { continue };
                let holds = self.with_value([a, b], comparison.domain, operator);
                ways.push(self.all(&[*a_there, *b_there, holds]));
            }
        }
        self.solver.circuit.any(&ways)
    }

    pub(super) fn with_literal(
        &mut self,
        measured: Measured,
        family: Family<'f>,
        operator: Operator,
        literal: &Literal,
    ) -> Bit {
        let mut ways = Vec::new();
        for (part, there) in measured {
            let holds = match part {
                None => Bit::of(
                    family.empty().partial_cmp(literal).is_some_and(|it| operator.holds_for(it)),
                ),
                Some(part) if !self.cuts.is_compared(family) => self.yes(Variable::Empty(part)),
                Some(part) => {
                    let range = match part {
                        (Root::Slot(slot), ref steps) if steps.is_empty() => {
                            self.flow.slots[slot].range
                        }
                        _ => [None; 2],
                    };
                    let values = self.cuts.values(family, range);
                    self.variables.compared(
                        &mut self.solver.circuit,
                        part,
                        &values,
                        operator,
                        literal,
                    )
                }
            };
            ways.push(self.all(&[there, holds]));
        }
        self.solver.circuit.any(&ways)
    }

    fn with_value(&mut self, [a, b]: [&Part; 2], domain: Domain, operator: Operator) -> Bit {
        let (pair, operator) = match a.cmp(b) {
            Ordering::Equal => return Bit::of(operator.holds_for(Ordering::Equal)),
            Ordering::Less => (Box::new([a.clone(), b.clone()]), operator),
            Ordering::Greater => (Box::new([b.clone(), a.clone()]), operator.flipped()),
        };
        if domain == Domain::Text {
            return self.yes(Variable::Same(pair));
        }
        let circuit = &mut self.solver.circuit;
        let orders = (0..ORDERS.len()).filter(|&order| operator.holds_for(ORDERS[order]));
        let is =
            |order| self.variables.bit(self.flow, circuit, Variable::Order(pair.clone()), order);
        let orders: Vec<_> = orders.map(is).collect();
        circuit.any(&orders)
    }
}
