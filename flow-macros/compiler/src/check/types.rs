//! What a written type means.

use std::collections::HashSet;

use super::Checker;
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::model::{Shape, Task, Template, Ty};
use crate::syntax;

const NUMBERS: [&str; 12] =
    ["u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize", "f32", "f64"];

impl Checker<'_> {
    /// Any type but an input's, and so no secret.
    pub(super) fn ty(&mut self, written: &syntax::Type) -> Ty {
        let ty = self.input_ty(written);
        if !matches!(ty.present(), Ty::Secret(_)) {
            return ty;
        }
        self.report(
            Diagnostic::new(Code::MisusedSecret, written.place, "only an input can be a `Secret`")
                .note("all other values are stored with the run, and may be shown to an agent")
                .help("declare an input of type `Secret` or `Option<Secret>`"),
        );
        Ty::Broken
    }

    pub(super) fn input_ty(&mut self, written: &syntax::Type) -> Ty {
        let Some((last, module)) = written.segments.split_last() else { return Ty::Broken };
        let name = last.text.as_str();
        if let (Some(&id), [], []) =
            (self.names.types.get(name), module, written.arguments.as_slice())
        {
            return Ty::Declared(id, last.ident.clone());
        }
        if self.flow.unparsed.types.iter().any(|unparsed| unparsed.text == name) {
            return Ty::Broken;
        }
        let standard =
            module.first().is_none_or(|root| matches!(&*root.text, "std" | "core" | "alloc"));
        let place = written.place;
        match (name, written.arguments.as_slice()) {
            ("Secret", []) => Ty::Secret((!module.is_empty()).then(|| written.path.clone())),
            _ if !standard => self.outside(written),
            ("String", []) => Ty::Text,
            ("bool", []) => Ty::Bool,
            (_, []) if NUMBERS.contains(&name) => Ty::Number(last.ident.clone()),
            ("Vec", [item]) => Ty::List(Box::new(self.ty(item))),
            ("Option", [inner]) => match self.input_ty(inner) {
                Ty::Option(_) => self.unsupported(
                    place,
                    "JSON cannot tell `None` from `Some(None)`",
                    "use one `Option`, or an enum",
                ),
                inner => Ty::Option(Box::new(inner)),
            },
            ("HashMap" | "BTreeMap", [key, value]) => {
                Ty::Map(written.path.clone(), Box::new([self.map_key(key), self.ty(value)]))
            }
            ("Vec" | "Option", _) => self.unsupported(
                place,
                &format!("`{name}` takes one type"),
                &format!("write it like `{name}<String>`"),
            ),
            ("u128" | "i128", _) => self.unsupported(
                place,
                "a number this wide does not survive JSON",
                "use 64 bits, or a `String`",
            ),
            ("Result", _) => self.unsupported(
                place,
                "a flow's value is never a `Result`",
                "name the type of the value alone; a task fails by itself, and may be `optional`",
            ),
            _ => match rust_name(name) {
                Some(meant) => {
                    let message = format!("`{name}` is not a type in a flow");
                    let error = Diagnostic::new(Code::UnsupportedType, place, message);
                    let error = error.help(format!("write `{meant}`"));
                    // `Vec<T>` is a form, and no text to put in.
                    self.report(if meant.contains('<') { error } else { error.or_write(meant) });
                    Ty::Broken
                }
                None => self.outside(written),
            },
        }
    }

    fn outside(&mut self, written: &syntax::Type) -> Ty {
        if written.segments.last().is_some_and(|name| self.flow.unparsed.words.contains(&name.text))
        {
            return Ty::Broken;
        }
        Ty::Outside(
            written.path.clone(),
            written.arguments.iter().map(|argument| self.ty(argument)).collect(),
        )
    }

    fn map_key(&mut self, written: &syntax::Type) -> Ty {
        match self.ty(written) {
            ty @ (Ty::Text | Ty::Broken) => ty,
            Ty::Declared(id, name) if self.flow.types[id].tag.is_some() => self.unsupported(
                written.place,
                &format!("the keys of a map in JSON are text, and `{name}` has fields"),
                "use `String` or an enum without fields for the keys",
            ),
            ty if self.flow.declared(&ty, Shape::Enum).is_some() => ty,
            _ => self.unsupported(
                written.place,
                "the keys of a map in JSON are text",
                "use `String` or an enum for the keys",
            ),
        }
    }

    pub(super) fn unsupported(&mut self, place: Place, message: &str, help: &str) -> Ty {
        self.report(Diagnostic::new(Code::UnsupportedType, place, message).help(help));
        Ty::Broken
    }

    pub(super) fn declare_templates(&mut self) {
        let mut names = HashSet::new();
        for syntax::Template { attributes, name, ty: written, lenient } in &self.source.templates {
            if !names.insert(&name.text) {
                self.twice("the template", name);
                continue;
            }
            let is_prompt = |(_, task): (_, &Task)| {
                task.options.prompt.as_ref().is_some_and(|prompt| prompt.text == name.text)
            };
            let is_task = self.names.tasks.contains_key(name.text.as_str());
            if is_task || self.flow.tasks().any(is_prompt) {
                let other = if is_task { "a task" } else { "a task's prompt" };
                let message = format!("`{name}` names both {other} and a template");
                let note = format!("`agent/{}.md` can belong to only one", name.dashed());
                self.report(
                    Diagnostic::new(Code::DeclaredTwice, name, message)
                        .note(note)
                        .help("rename one of them"),
                );
            }
            let ty = self.ty(written);
            if self.flow.declared(&ty, Shape::Struct).is_none() && !matches!(ty, Ty::Broken) {
                let message = format!(
                    "a template is filled from a struct of the flow, and `{ty}` is not one"
                );
                let help = "declare a struct whose fields are the placeholders, or restate one with `extern struct`";
                self.report(Diagnostic::new(Code::WrongType, written.place, message).help(help));
            }
            let (attributes, name) = (attributes.clone(), name.clone());
            self.flow.templates.push(Template { attributes, name, ty, lenient: *lenient });
        }
    }
}

/// The Rust for a type of another language, or one that cannot be owned.
fn rust_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "str" | "string" | "text" => "String",
        "boolean" => "bool",
        "int" | "integer" => "i64",
        "float" | "double" | "number" => "f64",
        "list" | "array" => "Vec<T>",
        _ => return None,
    })
}
