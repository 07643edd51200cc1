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
    /// `task.inputs`: these arguments, each under its name.
    Inputs(Arc<[(String, usize)]>),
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
    pub(super) variants: Vec<String>,
}

impl Place {
    /// Whether this is the place that `root` and `steps` lead to, or a field within it.
    pub(super) fn is_within(&self, root: &Root, steps: &[Step]) -> bool {
        self.root == *root
            && self.steps.len() >= steps.len()
            && self.steps.iter().zip(steps).all(|(ours, theirs)| ours.field == theirs.field)
    }
}
