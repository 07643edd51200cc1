//! Makes numbers and texts finite. The literals that a value is compared with cut its type into intervals,
//! within each of which every comparison comes out the same, so one value can stand for each.

use std::collections::HashMap;
use std::rc::Rc;

use crate::model::{Atom, Domain, Flow, Literal, Number, Operand, Path, TypeId};

/// The values that share their cuts. A value keeps its name in each scope and round, but the list that a
/// `for` makes has the length of another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Family<'f> {
    /// By the first name and the last step of a path.
    Named(&'f str, Option<(TypeId, usize)>, Domain),
    Lengths,
}

impl<'f> Family<'f> {
    pub(super) fn of(flow: &'f Flow, path: &Path) -> Self {
        let named = |domain| {
            Self::Named(&flow.slots[path.read.slot].name.text, path.steps.last().copied(), domain)
        };
        Domain::of(flow.ty_at(path).present()).map_or(Self::Lengths, named)
    }

    fn domain(self) -> Domain {
        match self {
            Self::Named(.., domain) => domain,
            Self::Lengths => Domain::LENGTH,
        }
    }

    /// The value that `is_empty` tests for.
    pub(super) fn empty(self) -> Literal {
        match self {
            Self::Named(..) => Literal::Text(String::new()),
            Self::Lengths => Literal::Number(Number::Integer(0)),
        }
    }
}

/// One value from each interval, in order.
pub(super) type Values = Rc<[Literal]>;

pub(super) struct Cuts<'f> {
    literals: HashMap<Family<'f>, Vec<Literal>>,
    unbounded: HashMap<Family<'f>, Values>,
}

impl<'f> Cuts<'f> {
    pub(super) fn of(flow: &'f Flow) -> Self {
        let mut literals = HashMap::<_, Vec<_>>::new();
        for (path, atom) in
            flow.nodes.iter().flat_map(|node| node.conditions()).flat_map(|it| it.atoms())
        {
            if let Atom::Compare(comparison) = atom
                && let Operand::Literal(literal) = &comparison.other
            {
                literals.entry(Family::of(flow, path)).or_default().push(literal.clone());
            }
        }
        Self { literals, unbounded: HashMap::new() }
    }

    /// Whether anything but its emptiness is asked of a text or a length.
    pub(super) fn is_compared(&self, family: Family<'f>) -> bool {
        self.literals.contains_key(&family)
    }

    pub(super) fn values(&mut self, family: Family<'f>, range: [Option<Number>; 2]) -> Values {
        let literals = self.literals.get(&family).map_or(&[][..], Vec::as_slice);
        let make = || match family.domain() {
            Domain::Text => texts(literals),
            domain => numbers(domain, range, literals, family == Family::Lengths),
        };
        if range == [None; 2] {
            Rc::clone(self.unbounded.entry(family).or_insert_with(make))
        } else {
            make()
        }
    }
}

/// Each text, and one that is none of them. Texts are only ever equal or not, so any will do.
fn texts(literals: &[Literal]) -> Values {
    let others = (0..)
        .map(|n| Literal::Text(if n == 0 { "other".to_owned() } else { format!("other {n}") }));
    let other = others.take(literals.len() + 1).find(|other| !literals.contains(other));
    sorted(literals.iter().cloned().chain([Literal::Text(String::new())]).chain(other).collect())
        .into()
}

fn numbers(
    domain: Domain,
    range: [Option<Number>; 2],
    literals: &[Literal],
    is_length: bool,
) -> Values {
    let [least, most] = [0, 1].map(|end| range[end].unwrap_or(domain.ends()[end]));
    let cuts = literals.iter().filter_map(|literal| match *literal {
        Literal::Number(number) => Some(number),
        Literal::Text(_) => None,
    });
    let cuts = cuts.chain(is_length.then_some(least)).filter(|cut| (least..=most).contains(cut));
    let cuts = sorted(cuts.collect());
    let (Some(&first), Some(&last)) = (cuts.first(), cuts.last()) else {
        return [Literal::Number(least)].into();
    };
    let below = (least < first).then(|| domain.between(least, first).unwrap_or(least));
    let above = (last < most).then(|| domain.between(last, most).unwrap_or(most));
    let between =
        cuts.windows(2).flat_map(|pair| [Some(pair[0]), domain.between(pair[0], pair[1])]);
    [below]
        .into_iter()
        .chain(between)
        .chain([Some(last), above])
        .flatten()
        .map(Literal::Number)
        .collect()
}

fn sorted<T: PartialOrd>(mut values: Vec<T>) -> Vec<T> {
    // No literal is NaN.
    values.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    values.dedup();
    values
}
