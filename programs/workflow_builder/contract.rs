//! The contract line of a key: the one statement of it that every job's author is given.

use super::{Contract, Design, Field, Holds};
use crate::markdown::one_line;

impl Contract {
    pub(super) fn line(&self, design: &Design) -> String {
        let fields: Vec<String> = self.fields.iter().map(Field::phrase).collect();
        let fields = match fields.is_empty() {
            true => String::new(),
            false => format!(", with exactly these fields: {}", fields.join("; ")),
        };
        let readers: Vec<&str> = design.readers(self).map(|step| &*step.id).collect();
        let readers = if readers.is_empty() { "no step".to_owned() } else { readers.join(", ") };
        let Self { key, holds, description, .. } = self;
        let owner = self.owners().collect::<Vec<_>>().join(" or ");
        let (holds, description) = (holds.phrase(), description.trim_end_matches('.'));
        one_line(&format!(
            "`state.{key}` ({description}) is {holds}{fields}. Written by {owner} alone; read by {readers}."
        ))
    }

    pub(super) fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    pub(super) fn field_names(&self) -> Vec<&str> {
        self.fields.iter().map(|field| &*field.name).collect()
    }
}

impl Field {
    fn phrase(&self) -> String {
        let codes = self.codes.iter().map(|code| format!("`{}` for {}", code.value, code.meaning));
        let details: Vec<String> =
            [self.description.trim_end_matches('.').to_owned()].into_iter().chain(codes).collect();
        format!("`{}` ({})", self.name, details.join(", "))
    }
}

impl Holds {
    pub(super) fn phrase(self) -> &'static str {
        match self {
            Self::Record => "one record",
            Self::List => "a list of records",
            Self::Value => "a plain value",
        }
    }
}
