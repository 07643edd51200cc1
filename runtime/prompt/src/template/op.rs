//! What the checker leaves for the renderer: every name is a position, and every partial is in place.

use std::sync::Arc;

use crate::View;

#[derive(Clone, Debug)]
pub(super) enum Op {
    Text(Arc<str>),
    Print(Place),
    If { arms: Box<[(Test, Vec<Op>)]>, otherwise: Box<[Op]> },
    Each { list: Place, body: Box<[Op]>, otherwise: Box<[Op]> },
}

/// Where a value is.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) root: Root,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Root {
    Argument(usize),
    /// The item of the innermost `#each`. The checker tells one block's from another's by their depth.
    Item(usize),
    Index,
    First,
    Last,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) view: Option<View>,
    pub(super) field: Box<str>,
}

#[derive(Clone, Debug)]
pub(super) struct Test {
    pub(super) place: Place,
    pub(super) one_of: Option<OneOf>,
    pub(super) negated: bool,
}

/// The variants that an enum is compared with, as its JSON or its view spells them.
#[derive(Clone, Debug)]
pub(super) struct OneOf {
    pub(super) view: Option<View>,
    /// The field that holds the name, for an enum with fields.
    pub(super) tag: Option<String>,
    pub(super) variants: Vec<String>,
}

/// Whether any of these prints, tests or loops over an argument.
pub(super) fn mentions(ops: &[Op], position: usize) -> bool {
    let is_it = |place: &Place| place.root == Root::Argument(position);
    let within = |ops: &[Op]| mentions(ops, position);
    ops.iter().any(|op| match op {
        Op::Text(_) => false,
        Op::Print(place) => is_it(place),
        Op::If { arms, otherwise } => {
            arms.iter().any(|(test, body)| is_it(&test.place) || within(body)) || within(otherwise)
        }
        Op::Each { list, body, otherwise } => is_it(list) || within(body) || within(otherwise),
    })
}

impl Place {
    /// Whether this is the place that `root` and `steps` lead to, or a field within it.
    pub(super) fn is_within(&self, root: &Root, steps: &[Step]) -> bool {
        self.root == *root
            && self.steps.len() >= steps.len()
            && self.steps.iter().zip(steps).all(|(ours, theirs)| ours.field == theirs.field)
    }
}
