//! The conditions of random flows.

use std::cmp::Ordering;
use std::fmt::{self, Display};

use serde_json::{Value, json};

#[derive(Clone)]
pub(crate) struct Path {
    pub root: String,
    /// Empty, or the way into a `V` with a dot before each field.
    pub field: &'static str,
}

#[derive(Clone)]
pub(crate) enum Cond {
    Not(Box<Cond>),
    And(Box<[Cond; 2]>),
    Or(Box<[Cond; 2]>),
    True(Path),
    /// Positions among `A`, `B` and `C`.
    OneOf(Path, Vec<usize>),
    Has(Path),
    Empty(Path),
    /// Against a position among the sort's values.
    Literal(Measure, &'static str, usize),
    Pair(Measure, &'static str, Measure),
    /// What a fix said to write.
    Offered(String),
}

/// Something that can be compared.
#[derive(Clone)]
pub(crate) struct Measure(pub Path, pub Sort);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Byte,
    Float,
    Length,
    Text,
}

impl Sort {
    /// In order: each literal that a flow may have, and a value in each gap that those leave.
    pub(crate) fn values(self) -> Vec<Value> {
        let values = match self {
            Self::Byte => json!([0, 1, 2, 3, 255]),
            Self::Float => json!([-2.0, -0.5, 0.6, 0.7, 1.0]),
            Self::Length => json!([0, 1, 2, 3]),
            Self::Text => json!(["", "a", "other"]),
        };
        serde_json::from_value(values).unwrap()
    }

    /// The positions of the literals.
    pub(crate) fn literals(self) -> &'static [usize] {
        match self {
            Self::Byte => &[0, 1, 2, 4],
            Self::Float => &[1, 3],
            Self::Length => &[0, 1, 2],
            Self::Text => &[0, 1],
        }
    }

    pub(crate) fn operators(self) -> &'static [&'static str] {
        if self == Self::Text { &["==", "!="] } else { &["==", "!=", "<", "<=", ">", ">="] }
    }
}

/// Whether an operator holds of two sides in this order, or of two of which one is absent.
pub(super) fn holds(operator: &str, order: Option<Ordering>) -> bool {
    match (operator, order) {
        ("!=", _) => !holds("==", order),
        (_, None) => false,
        (_, Some(Ordering::Less)) => operator.contains('<'),
        (_, Some(Ordering::Equal)) => operator.contains('='),
        (_, Some(Ordering::Greater)) => operator.contains('>'),
    }
}

impl Cond {
    /// Each of its tests, with each path that it looks at.
    pub(crate) fn tests(&self) -> Vec<(&Self, &Path)> {
        match self {
            Self::Not(inner) => inner.tests(),
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::tests).collect(),
            Self::True(path)
            | Self::OneOf(path, _)
            | Self::Has(path)
            | Self::Empty(path)
            | Self::Literal(Measure(path, _), ..) => {
                vec![(self, path)]
            }
            Self::Pair(left, _, right) => vec![(self, &left.0), (self, &right.0)],
            Self::Offered(_) => Vec::new(),
        }
    }
}

impl Display for Cond {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Not(inner) => write!(f, "!({inner})"),
            Self::And(parts) => write!(f, "({} && {})", parts[0], parts[1]),
            Self::Or(parts) => write!(f, "({} || {})", parts[0], parts[1]),
            Self::True(path) => path.fmt(f),
            Self::OneOf(path, variants) => {
                let names: Vec<_> =
                    variants.iter().map(|&variant| ["A", "B", "C"][variant]).collect();
                write!(f, "matches!({path}, {})", names.join(" | "))
            }
            Self::Has(path) => write!(f, "has({path})"),
            Self::Empty(path) => write!(f, "{path}.is_empty()"),
            Self::Literal(left, operator, at) => {
                write!(f, "{left} {operator} {}", left.1.values()[*at])
            }
            Self::Pair(left, operator, right) => write!(f, "{left} {operator} {right}"),
            Self::Offered(text) => write!(f, "({text})"),
        }
    }
}

impl Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, if self.1 == Sort::Length { ".len()" } else { "" })
    }
}

impl Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.root, self.field)
    }
}
