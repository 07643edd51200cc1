//! Each place where the flow names something that it declares elsewhere.

use super::{Name, NodeId, SlotId, TypeId};

pub struct Mention {
    pub name: Name,
    pub target: Target,
}

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Target {
    Slot(SlotId),
    Task(NodeId),
    Tool(usize),
    Type,
    /// A position among the fields of a type.
    Field(TypeId, usize),
    /// One of this type's.
    Variant(TypeId),
}
