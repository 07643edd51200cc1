//! Conditions in the tables, and the paths that they follow.

use super::{Read, View};

/// A `when` or an `until`.
#[derive(Debug)]
pub struct Condition {
    /// As a person would write it.
    pub text: &'static str,
    /// What it tests.
    pub test: Test,
}

/// A condition's logic. Each test of a path is false when the path leads to nothing.
#[derive(Debug)]
pub enum Test {
    /// `!`.
    Not(&'static Test),
    /// `&&`.
    All(&'static [Test]),
    /// `||`.
    Any(&'static [Test]),
    /// A bool that is true.
    True(Path),
    /// An enum whose JSON text, tag or view is one of these.
    OneOf(Path, &'static [&'static str]),
    /// `has(x)`.
    Has(Path),
    /// `x.is_empty()`.
    Empty(Path),
    /// A comparison of two numbers or of two texts.
    Compare(&'static Operand, Operator, &'static Operand),
}

/// One side of a comparison.
#[derive(Debug)]
pub enum Operand {
    /// A number or a text.
    Value(Path),
    /// The length of a list or a map.
    Length(Path),
    /// A literal.
    Integer(i128),
    /// A literal, rounded to the type of the other side.
    Float(f64),
    /// A literal.
    Text(&'static str),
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

/// Something that holds whenever a task runs.
#[derive(Debug)]
pub enum Fact {
    /// The path leads to a value.
    Has(Path),
    /// The path, which ends at the tag of an enum, leads to none of these.
    IsNot(Path, &'static [&'static str]),
}

/// A way to a value or a part of one. It leads to nothing if it meets an absent value or a null.
#[derive(Debug)]
pub struct Path {
    /// Where it starts. Whether the read is plain or optional makes no difference here.
    pub read: Read,
    /// The way in.
    pub steps: &'static [Step],
}

/// One step of a [`Path`].
#[derive(Debug)]
pub enum Step {
    /// Into a field, by its name in the JSON at hand.
    Field(&'static str),
    /// From the JSON of an `extern` type to its Rust names.
    View(View),
}
