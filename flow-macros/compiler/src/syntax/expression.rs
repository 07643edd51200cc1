//! Conditions as they were written, and how they are printed.
//!
//! The text of a condition is stored with runs, so that of a released form does not change.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use super::{Name, Numeral, Text};
use crate::diagnostic::Place;

#[derive(Clone)]
pub(crate) struct Condition {
    pub expression: Expression,
    pub place: Place,
}

#[derive(Clone)]
pub(crate) enum Expression {
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
    True(Path),
    /// `==` or `matches!`. `!=` is this inside a `Not`.
    OneOf(Operand, Vec<Operand>),
    /// Any other comparison.
    Order(Operand, Operator, Operand),
    Has(Path),
    Empty(Path),
}

/// A comparison. `a != b` is `!(a == b)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// `<`.
    Less,
    /// `<=`.
    AtMost,
    /// `==`.
    Equal,
    /// `>=`.
    AtLeast,
    /// `>`.
    Greater,
}

impl Operator {
    pub(crate) fn symbol(self) -> &'static str {
        ["<", "<=", "==", ">=", ">"][self as usize]
    }

    /// The one that says the same with the sides swapped.
    pub(crate) fn flipped(self) -> Self {
        [Self::Greater, Self::AtLeast, Self::Equal, Self::AtMost, Self::Less][self as usize]
    }

    pub(crate) fn holds_for(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

/// One side of a comparison.
#[derive(Clone)]
pub(crate) enum Operand {
    /// A value. After an enum, a bare name is a variant.
    Path(Path),
    /// `list.len()`.
    Length(Path),
    Variant(Variant),
    Number(Numeral),
    Text(Text),
}

impl Operand {
    pub(crate) fn place(&self) -> Place {
        match self {
            Self::Path(path) | Self::Length(path) => path.place(),
            Self::Variant(variant) => Place::from(&variant.qualifier).to(&variant.name),
            Self::Number(number) => number.place,
            Self::Text(text) => text.span.into(),
        }
    }
}

/// `Audience::Users`.
#[derive(Clone)]
pub(crate) struct Variant {
    pub qualifier: Name,
    pub name: Name,
}

/// Names joined by dots.
#[derive(Clone)]
pub(crate) struct Path {
    pub first: Name,
    pub rest: Vec<Name>,
}

impl Path {
    pub(crate) fn place(&self) -> Place {
        Place::from(&self.first).to(self.rest.last().unwrap_or(&self.first))
    }
}

impl Expression {
    pub(crate) fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// Prints it as an operand of `&&` or `||`, or if `tight` of `!`.
    fn operand(&self, tight: bool, in_all: bool) -> String {
        let needs_brackets = match self {
            Self::Any(_) => tight || in_all,
            Self::All(_) => tight,
            Self::Not(inner) => tight && inner.comparison().is_some(),
            _ => tight && self.comparison().is_some(),
        };
        if needs_brackets { format!("({self})") } else { self.to_string() }
    }

    fn comparison(&self) -> Option<(&Operand, Operator, &Operand)> {
        match self {
            Self::OneOf(left, right) if right.len() == 1 => {
                Some((left, Operator::Equal, &right[0]))
            }
            Self::Order(left, operator, right) => Some((left, *operator, right)),
            _ => None,
        }
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let join = |parts: &[Self], in_all, symbol| {
            parts.iter().map(|part| part.operand(false, in_all)).collect::<Vec<_>>().join(symbol)
        };
        match self {
            Self::Not(inner) => match inner.comparison() {
                Some((left, Operator::Equal, right)) => write!(f, "{left} != {right}"),
                _ => write!(f, "!{}", inner.operand(true, false)),
            },
            Self::All(parts) => f.write_str(&join(parts, true, " && ")),
            Self::Any(parts) => f.write_str(&join(parts, false, " || ")),
            Self::True(path) => path.fmt(f),
            Self::OneOf(left, right) => match right.as_slice() {
                [only] => write!(f, "{left} == {only}"),
                all => {
                    let all: Vec<_> = all.iter().map(Operand::to_string).collect();
                    write!(f, "matches!({left}, {})", all.join(" | "))
                }
            },
            Self::Order(left, operator, right) => write!(f, "{left} {} {right}", operator.symbol()),
            Self::Has(path) => write!(f, "has({path})"),
            Self::Empty(path) => write!(f, "{path}.is_empty()"),
        }
    }
}

impl Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.fmt(f),
            Self::Length(path) => write!(f, "{path}.len()"),
            Self::Variant(variant) => variant.name.fmt(f),
            Self::Number(number) => f.write_str(&number.digits),
            Self::Text(text) => write!(f, "{:?}", text.value),
        }
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.fmt(f)?;
        self.rest.iter().try_for_each(|name| write!(f, ".{name}"))
    }
}
