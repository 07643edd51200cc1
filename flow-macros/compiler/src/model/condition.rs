//! Checked conditions, and the paths that they follow.

use super::{Domain, Number, Operator, Read, TypeId};
use crate::diagnostic::Place;

pub struct Condition {
    pub text: String,
    pub test: Test,
    pub(crate) place: Place,
}

pub enum Test {
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
    /// False whenever the path leads to nothing.
    Atom(Path, Atom),
}

pub enum Atom {
    True,
    /// An enum, and positions among its variants.
    OneOf(TypeId, Vec<usize>),
    Has,
    Empty,
    Compare(Box<Comparison>),
}

/// A number, a length or a text, against another.
pub struct Comparison {
    /// It is of the length of what the path leads to.
    pub of_length: bool,
    /// The values that this side can have.
    pub domain: Domain,
    pub operator: Operator,
    pub other: Operand,
    /// As a person would write it.
    pub(crate) text: String,
}

/// The right side of a comparison.
pub enum Operand {
    Literal(Literal),
    Value(Path),
    Length(Path),
}

#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Literal {
    Number(Number),
    Text(String),
}

#[derive(Clone)]
pub struct Path {
    pub read: Read,
    /// Each struct or enum on the way, and a position among its fields.
    pub steps: Vec<(TypeId, usize)>,
    pub text: String,
}

/// Something that holds whenever a task runs.
pub enum Fact {
    /// The path leads to a value.
    Has(Path),
    /// The enum at the end of the path is none of these variants. One past its last stands for those
    /// that are not restated.
    IsNot(Path, TypeId, Vec<usize>),
}

impl Condition {
    pub(crate) fn atoms(&self) -> Vec<(&Path, &Atom)> {
        let mut atoms = Vec::new();
        let mut tests = vec![&self.test];
        while let Some(test) = tests.pop() {
            match test {
                Test::Not(inner) => tests.push(inner),
                Test::All(parts) | Test::Any(parts) => tests.extend(parts.iter().rev()),
                Test::Atom(path, atom) => atoms.push((path, atom)),
            }
        }
        atoms
    }

    /// Every path in it, those on the right of comparisons too.
    pub(crate) fn paths(&self) -> Vec<&Path> {
        let atoms = self.atoms().into_iter();
        atoms.flat_map(|(path, atom)| [Some(path), atom.other_path()]).flatten().collect()
    }
}

impl Atom {
    /// The value that it compares with.
    pub(crate) fn other_path(&self) -> Option<&Path> {
        let Self::Compare(comparison) = self else { return None };
        match &comparison.other {
            Operand::Value(path) | Operand::Length(path) => Some(path),
            Operand::Literal(_) => None,
        }
    }
}

impl std::fmt::Display for Literal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(Number::Integer(number)) => number.fmt(f),
            Self::Number(Number::Float(number)) => write!(f, "{number:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}
