//! What brute force makes of a condition. It tries each of a sort's values, and each order of two values.

use std::cmp::Ordering;

use super::{Run, Value};
use crate::random::condition::holds;
use crate::random::{Cond, Measure, Node, Path, Sort};

/// A number, length or text that is there.
#[derive(Clone, PartialEq)]
pub(super) struct Quantity {
    label: String,
    maker: usize,
    sort: Sort,
}

impl Run<'_> {
    pub(super) fn holds(&mut self, node: &Node, condition: &Cond) -> bool {
        match condition {
            Cond::Not(inner) => !self.holds(node, inner),
            Cond::And(parts) => parts.iter().all(|part| self.holds(node, part)),
            Cond::Or(parts) => parts.iter().any(|part| self.holds(node, part)),
            Cond::Offered(_) => unreachable!("a fixed flow is only compiled"),
            Cond::Has(path) => self.follow(node, path).is_some(),
            Cond::True(path) => self.pick(node, path, 2) == Some(1),
            // `mode` too has three values: the two that are restated, and any other.
            Cond::OneOf(path, variants) => {
                self.pick(node, path, 3).is_some_and(|it| variants.contains(&it))
            }
            Cond::Empty(path) => {
                let sort = if path.field == ".name" { Sort::Text } else { Sort::Length };
                self.holds(node, &Cond::Literal(Measure(path.clone(), sort), "==", 0))
            }
            Cond::Literal(left, operator, literal) => {
                let amount =
                    self.quantity(node, left).map(|it| it.map_or(0, |it| self.amount(&it)));
                holds(operator, amount.map(|amount| amount.cmp(literal)))
            }
            Cond::Pair(left, operator, right) => {
                let [left, right] = [left, right].map(|side| self.quantity(node, side).flatten());
                holds(operator, left.zip(right).map(|(left, right)| self.order(&left, &right)))
            }
        }
    }

    /// The value that a path looks into, if it leads anywhere.
    fn follow(&mut self, node: &Node, path: &Path) -> Option<Value> {
        let value = self.read(node, &path.root)?;
        let Value::MadeBy(maker) = value else { return Some(value) };
        let mut step = || self.choose(&format!("{}.step", path.root), maker, 3);
        let is_there = match path.field {
            ".step.items" => step() == 0,
            ".step.depth" => step() < 2,
            ".extra" => self.choose(&format!("has({path})"), maker, 2) == 1,
            _ => true,
        };
        is_there.then_some(value)
    }

    fn pick(&mut self, node: &Node, path: &Path, count: usize) -> Option<usize> {
        let Value::MadeBy(maker) = self.follow(node, path)? else {
            unreachable!("{path} is a list")
        };
        Some(self.choose(&path.to_string(), maker, count))
    }

    /// `None` if it is absent, and `Some(None)` for the list of a `for` whose own was.
    pub(super) fn quantity(&mut self, node: &Node, measure: &Measure) -> Option<Option<Quantity>> {
        Some(match self.follow(node, &measure.0)? {
            Value::MadeBy(maker) => {
                Some(Quantity { label: measure.to_string(), maker, sort: measure.1 })
            }
            Value::List(length) => length,
        })
    }

    /// A position among its sort's values.
    pub(super) fn amount(&mut self, Quantity { label, maker, sort }: &Quantity) -> usize {
        match label.as_str() {
            "width" => 1 + self.choose(label, *maker, 2),
            _ => self.choose(label, *maker, sort.values().len()),
        }
    }

    /// The language promises no more of two values than that they are in some order.
    fn order(&mut self, left: &Quantity, right: &Quantity) -> Ordering {
        if left == right {
            return Ordering::Equal;
        }
        if (&left.label, left.maker) > (&right.label, right.maker) {
            return self.order(right, left).reverse();
        }
        let (label, maker) =
            (format!("{} <=> {}", left.label, right.label), left.maker * 100 + right.maker);
        self.choose(&label, maker, if left.sort == Sort::Text { 2 } else { 3 }).cmp(&1)
    }
}
