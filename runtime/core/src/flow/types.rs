//! Looks into a flow's table of types.

use std::collections::HashSet;

use crate::flow::table::{Flow, Path, Step, Type, TypeId};

impl Flow {
    /// One of its types.
    pub(super) fn ty(&self, id: TypeId) -> &'static Type {
        &self.derived.types.get_or_init(self.types)[id.0 as usize]
    }

    /// Whether a type is declared outside the flow, or holds one that is.
    pub(super) fn has_outside_type(&self, ty: TypeId) -> bool {
        let (mut left, mut seen) = (vec![ty], HashSet::new());
        while let Some(ty) = left.pop() {
            match self.ty(ty) {
                _ if !seen.insert(ty) => {}
                Type::Opaque(_)
                | Type::Struct { view: Some(_), .. }
                | Type::Enum { view: Some(_), .. } => return true,
                Type::Option(inner) | Type::List(inner) | Type::Map(inner) => left.push(*inner),
                other => left.extend(other.fields().iter().map(|&(_, ty)| ty)),
            }
        }
        false
    }

    /// Whether a path goes through this field of this struct.
    pub(super) fn path_has_field(&self, path: &Path, owner: TypeId, field: &str) -> bool {
        let mut ty = self.slot(path.read.slot()).ty;
        for step in path.steps {
            let Step::Field(name) = *step else { continue };
            if let Type::Option(inner) = self.ty(ty) {
                ty = *inner;
            }
            if (ty, name) == (owner, field) {
                return true;
            }
            let fields = self.ty(ty).fields();
            let Some((_, inner)) = fields.iter().find(|(other, _)| other == name) else { break };
            ty = *inner;
        }
        false
    }
}
