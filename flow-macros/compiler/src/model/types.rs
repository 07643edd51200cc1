//! The types of a flow's values.

use proc_macro2::{Ident, TokenStream};

use super::{Flow, Path, SlotId};
use crate::syntax::{Attributes, Name};

/// A position in the flow's declared types.
pub(crate) type TypeId = usize;

#[derive(Clone)]
pub enum Ty {
    Text,
    Bool,
    Number(Ident),
    /// With its path, unless it was written as the bare name.
    Secret(Option<TokenStream>),
    Option(Box<Ty>),
    List(Box<Ty>),
    /// Its path, its keys and its values.
    Map(TokenStream, Box<[Ty; 2]>),
    /// Declared or restated in the flow, and where it is named here.
    Declared(TypeId, Ident),
    /// Any other path, and its arguments.
    Outside(TokenStream, Vec<Ty>),
    /// An entry of the list that a `for` makes of this slot. It is the slot's type if the proof finds
    /// the slot sure, and an `Option` of that if not.
    Entry(SlotId, Box<Ty>),
    /// An error has been reported about it. It agrees with everything.
    Broken,
}

/// A `struct` or an `enum`, declared or `extern`.
pub(crate) struct Declared {
    pub attributes: Attributes,
    pub name: Name,
    pub external: bool,
    /// There is more to it than was restated.
    pub open: bool,
    pub shape: Shape,
    /// For an enum, those of all its variants, each name once.
    pub fields: Vec<Field>,
    pub variants: Vec<Variant>,
    /// For an enum with fields, the field that names the variant: in its JSON, or in its view.
    pub tag: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Struct,
    Enum,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub attributes: Attributes,
    pub name: Name,
    /// Its name in JSON, or in the view of an `extern` type.
    pub json: String,
    pub ty: Ty,
}

pub(crate) struct Variant {
    pub attributes: Attributes,
    pub name: Name,
    /// Its name in JSON, or in the view of an `extern` type.
    pub json: String,
    pub fields: Vec<Field>,
    /// It may have more fields than were restated.
    pub open: bool,
}

impl Ty {
    /// The type of the value when there is one.
    pub(crate) fn present(&self) -> &Self {
        match self {
            Self::Option(inner) | Self::Entry(_, inner) => inner,
            _ => self,
        }
    }

    pub(crate) fn is_nullable(&self) -> bool {
        matches!(self, Self::Option(_) | Self::Entry(..))
    }

    /// The types that it is made of.
    pub(crate) fn parts(&self) -> &[Self] {
        match self {
            Self::Option(inner) | Self::List(inner) | Self::Entry(_, inner) => {
                std::slice::from_ref(inner)
            }
            Self::Map(_, parts) => parts.as_slice(),
            Self::Outside(_, arguments) => arguments,
            _ => &[],
        }
    }

    /// Whether the two are one type, or may yet turn out to be.
    pub(crate) fn agrees(&self, other: &Self) -> bool {
        let same_kind = match (self, other) {
            (Self::Broken, _) | (_, Self::Broken) => return true,
            (Self::Entry(..), _) | (_, Self::Entry(..)) => {
                return self.present().agrees(other.present());
            }
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Declared(a, _), Self::Declared(b, _)) => a == b,
            (Self::Map(a, _), Self::Map(b, _)) | (Self::Outside(a, _), Self::Outside(b, _)) => {
                a.to_string() == b.to_string()
            }
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        };
        let (ours, theirs) = (self.parts(), other.parts());
        same_kind && ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.agrees(b))
    }

    pub(super) fn settle(&mut self, sure: &[bool]) {
        match self {
            Self::List(item) => item.settle(sure),
            Self::Entry(slot, inner) => {
                let mut inner = std::mem::replace(&mut **inner, Self::Broken);
                inner.settle(sure);
                *self = if sure[*slot] { inner } else { Self::Option(Box::new(inner)) };
            }
            _ => {}
        }
    }
}

/// As Rust spells it.
impl std::fmt::Display for Ty {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text => f.write_str("String"),
            Self::Bool => f.write_str("bool"),
            Self::Number(name) | Self::Declared(_, name) => name.fmt(f),
            Self::Secret(_) => f.write_str("Secret"),
            Self::Option(_) => f.write_str("Option"),
            Self::List(_) => f.write_str("Vec"),
            Self::Map(path, _) | Self::Outside(path, _) => {
                f.write_str(&path.to_string().replace(' ', ""))
            }
            Self::Entry(_, inner) => return inner.fmt(f),
            Self::Broken => f.write_str("_"),
        }?;
        let parts: Vec<_> = self.parts().iter().map(Self::to_string).collect();
        if parts.is_empty() { Ok(()) } else { write!(f, "<{}>", parts.join(", ")) }
    }
}

impl Declared {
    /// How many variants a value can be. Those that are not restated count as one more.
    pub(crate) fn cases(&self) -> usize {
        self.variants.len() + usize::from(self.open)
    }

    /// The name of one of those in JSON, or in the view of an `extern` type.
    pub(crate) fn case_name(&self, case: usize) -> &str {
        self.variants.get(case).map_or(preflow_prompt::OTHER_VARIANT, |variant| &variant.json)
    }

    /// The variants that have a field.
    pub(crate) fn holders(&self, field: usize) -> impl Iterator<Item = usize> {
        let name = &self.fields[field].name.text;
        let has =
            move |&at: &usize| self.variants[at].fields.iter().any(|it| it.name.text == *name);
        (0..self.variants.len()).filter(has)
    }

    /// Whether a value can lack a field, by being of another variant.
    pub(crate) fn may_lack(&self, field: usize) -> bool {
        self.shape == Shape::Enum && self.holders(field).count() < self.cases()
    }
}

impl Flow {
    /// The declaration of `ty`, if it has one of that shape.
    pub(crate) fn declared(&self, ty: &Ty, shape: Shape) -> Option<TypeId> {
        match *ty {
            Ty::Declared(id, _) if self.types[id].shape == shape => Some(id),
            _ => None,
        }
    }

    /// The field that a step of a path goes to.
    pub(crate) fn field(&self, (ty, field): (TypeId, usize)) -> &Field {
        &self.types[ty].fields[field]
    }

    /// Whether a step can lead to nothing.
    pub(crate) fn may_lack(&self, step: (TypeId, usize)) -> bool {
        self.field(step).ty.is_nullable() || self.types[step.0].may_lack(step.1)
    }

    /// The type at the end of a path.
    pub(crate) fn ty_at(&self, path: &Path) -> &Ty {
        path.steps.last().map_or(&self.slots[path.read.slot].ty, |&step| &self.field(step).ty)
    }
}
