//! Writes a shape on one line, for agents and people: `Notes, where Notes is {tags: list of string}`.
//! Nothing stored depends on these words.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};

use super::{Field, Shape, Type};

impl Display for Shape {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.root)?;
        let (mut names, mut seen) = (self.root.names(), HashSet::new());
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            if let Some(ty) = self.named.get(name).filter(|_| seen.insert(name)) {
                write!(f, "{} {name} is {ty}", if next == 0 { ", where" } else { ";" })?;
                names.extend(ty.names());
            }
            next += 1;
        }
        Ok(())
    }
}

impl Type {
    /// The named types that it mentions, in order.
    fn names(&self) -> Vec<&str> {
        match self {
            Self::Any | Self::Scalar(_) | Self::Literal(_) => Vec::new(),
            Self::Named(name) => vec![name],
            Self::List(inner) | Self::Map(inner) => inner.names(),
            Self::Object(fields) => fields.iter().flat_map(|field| field.ty.names()).collect(),
            Self::Tuple(types) | Self::OneOf(types) | Self::AllOf(types) => {
                types.iter().flat_map(Self::names).collect()
            }
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any JSON"),
            Self::Named(name) | Self::Scalar(name) => f.write_str(name),
            Self::Literal(value) => write!(f, "{value}"),
            Self::List(items) => write!(f, "list of {}", grouped(items)),
            Self::Tuple(items) => write!(f, "[{}]", join(items, ", ")),
            Self::Map(values) => write!(f, "map of {}", grouped(values)),
            Self::Object(fields) => write!(f, "{{{}}}", join(fields, ", ")),
            Self::OneOf(types) => f.write_str(&join(types, " | ")),
            Self::AllOf(types) => f.write_str(&join(types, " and ")),
        }
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}: {}", self.name, if self.required { "" } else { "?" }, self.ty)
    }
}

fn grouped(ty: &Type) -> String {
    let text = ty.to_string();
    if text.contains(" | ") { format!("({text})") } else { text }
}

fn join(items: &[impl Display], separator: &str) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(separator)
}
