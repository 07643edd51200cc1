//! The text by which release 0.1.0 identifies a type, in stores and in Temporal's fingerprints.
//!
//! **Frozen.** Runs are resumed only if this text is the same as theirs. To change what agents and
//! people read, edit `display.rs`.

use std::collections::HashSet;

use super::{Shape, Type};

impl Shape {
    /// The text that release 0.1.0 stores for this type.
    pub fn format1_text(&self) -> String {
        let mut writer = Writer::default();
        let mut line = writer.write(&self.root);
        let mut next = 0;
        while let Some((name, ty)) =
            writer.names.get(next).and_then(|&n| self.named.get_key_value(n))
        {
            let joint = if next == 0 { ", where" } else { ";" };
            line += &format!("{joint} {name} is {}", writer.write(ty));
            next += 1;
        }
        line
    }
}

#[derive(Default)]
struct Writer<'a> {
    /// In the order of their first mention.
    names: Vec<&'a str>,
    seen: HashSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn write(&mut self, ty: &'a Type) -> String {
        match ty {
            Type::Any => "any JSON".to_owned(),
            Type::Named(name) => {
                self.names.extend(self.seen.insert(name).then_some(name.as_str()));
                name.clone()
            }
            Type::Scalar(name) => name.clone(),
            Type::Literal(value) => value.to_string(),
            Type::List(items) => format!("list of {}", self.grouped(items)),
            Type::Tuple(items) => format!("[{}]", self.join(items, ", ")),
            Type::Map(values) => format!("map of {}", self.grouped(values)),
            Type::Object(fields) => {
                // The required fields as they are declared, and then the others by name.
                let mut fields = Vec::from_iter(fields);
                fields.sort_by_key(|field| (!field.required).then_some(&field.name));
                let fields = fields.into_iter().map(|field| {
                    let mark = if field.required { "" } else { "?" };
                    format!("{}{mark}: {}", field.name, self.write(&field.ty))
                });
                format!("{{{}}}", Vec::from_iter(fields).join(", "))
            }
            Type::OneOf(types) => self.join(types, " | "),
            Type::AllOf(types) => self.join(types, " and "),
        }
    }

    fn join(&mut self, types: &'a [Type], separator: &str) -> String {
        Vec::from_iter(types.iter().map(|ty| self.write(ty))).join(separator)
    }

    fn grouped(&mut self, ty: &'a Type) -> String {
        let text = self.write(ty);
        if text.contains(" | ") { format!("({text})") } else { text }
    }
}
