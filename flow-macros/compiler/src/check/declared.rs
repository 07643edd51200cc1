//! Declared and `extern` types: their fields and variants, and the names that those have in JSON.

use std::collections::HashSet;

use super::{Checker, rename};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Declared, Field, Name, Shape, Ty, TypeId, Variant};
use crate::syntax::{self, Attributes, Body, Text, TypeItem, VariantItem};

/// The types that `flow!` generates, and those that it knows by name.
const TAKEN: [&str; 12] = [
    "Inputs",
    "Traits",
    "Flags",
    "Values",
    "Context",
    "ProgramSignature",
    "Secret",
    "String",
    "Option",
    "Vec",
    "HashMap",
    "BTreeMap",
];

/// The tag in the view of an `extern enum`. No field can have this name.
const VIEW_TAG: &str = "#";

/// What an attribute stands on.
#[derive(Clone, Copy, PartialEq)]
enum Site {
    Struct,
    UnitEnum,
    EnumWithFields,
    UnitVariant,
    VariantWithFields,
    Field,
}

impl Site {
    fn of(declared: &Declared) -> Self {
        match (declared.shape, &declared.tag) {
            (Shape::Struct, _) => Self::Struct,
            (Shape::Enum, None) => Self::UnitEnum,
            (Shape::Enum, Some(_)) => Self::EnumWithFields,
        }
    }
}

/// The names that the parts of one type or variant have so far, in Rust and in JSON.
#[derive(Default)]
struct Taken<'a> {
    rust: HashSet<&'a str>,
    json: HashSet<String>,
}

impl Checker<'_> {
    pub(super) fn declare_types(&mut self) {
        let mut items = Vec::new();
        for item in &self.source.types {
            let name = &item.name;
            if TAKEN.contains(&name.text.as_str()) {
                let message = format!("a type in a flow cannot be called `{name}`");
                self.report(
                    Diagnostic::new(Code::ReservedName, name, message)
                        .note("`flow!` generates or relies on a type of that name")
                        .help("choose another name"),
                );
                self.flow.unparsed.words.insert(name.text.clone());
            } else if self.names.types.contains_key(name.text.as_str()) {
                self.twice("the type", name);
            } else {
                self.names.types.insert(&name.text, items.len());
                self.flow.types.push(outline(item));
                items.push(item);
            }
        }
        for (id, item) in items.into_iter().enumerate() {
            self.refuse_misplaced(&item.attributes, Site::of(&self.flow.types[id]));
            match &item.body {
                Body::Struct(fields) => {
                    let rule = self.rule(item.attributes.rename_all.as_ref());
                    self.flow.types[id].fields = self.fields(item, &item.name, fields, rule);
                }
                Body::Enum(variants) => self.variants(id, item, variants),
            }
        }
    }

    fn variants(&mut self, id: TypeId, item: &TypeItem, written: &[VariantItem]) {
        if written.is_empty() && !item.open {
            let message = format!("`{}` has no variants, so it has no values", item.name);
            let empty = Diagnostic::new(Code::UnsupportedType, &item.name, message);
            self.report(empty.help("give it a variant"));
        }
        let rule = self.rule(item.attributes.rename_all.as_ref());
        let field_rule = self.rule(item.attributes.rename_all_fields.as_ref());
        let mut taken = Taken::default();
        for VariantItem { attributes, name, fields, open } in written {
            let site = if fields.is_empty() { Site::UnitVariant } else { Site::VariantWithFields };
            self.refuse_misplaced(attributes, site);
            let json = json_name(item, attributes, name, rule, Shape::Enum);
            if !self.is_new("the variant", &item.name, name, &json, &mut taken) {
                continue;
            }
            let own_rule = attributes.rename_all.as_ref().filter(|_| !fields.is_empty());
            let field_rule = own_rule.map_or(field_rule, |own| self.rule(Some(own)));
            let fields = self.fields(item, name, fields, field_rule);
            fields.iter().for_each(|field| self.add_to_enum(id, field));
            let (attributes, name) = (attributes.clone(), name.clone());
            self.flow.types[id].variants.push(Variant {
                attributes,
                name,
                json,
                fields,
                open: *open,
            });
        }
    }

    /// A path names a field without its variant, so all fields of one name must be alike.
    fn add_to_enum(&mut self, id: TypeId, field: &Field) {
        let declared = &mut self.flow.types[id];
        let (owner, Field { name, json, ty, .. }) = (&declared.name, field);
        let is_alike = |other: &&mut Field| other.name.text == name.text || other.json == *json;
        let refusal = match declared.fields.iter_mut().find(is_alike) {
            None if declared.tag.as_ref() == Some(json) => {
                let message =
                    format!("{json:?} is the tag of `{owner}`, which names the variant in JSON");
                let help =
                    format!("rename the field, or put `#[serde(tag = \"type\")]` on `{owner}`");
                let refusal = Diagnostic::new(Code::ReservedName, name, message).help(help);
                declared.fields.push(field.clone());
                refusal
            }
            None => return declared.fields.push(field.clone()),
            Some(first) if first.name.text != name.text => {
                let refusal = same_in_json(owner, name, json);
                declared.fields.push(field.clone());
                refusal
            }
            Some(first) if !first.ty.agrees(ty) => {
                let first = std::mem::replace(&mut first.ty, Ty::Broken);
                let message =
                    format!("`{name}` is a `{ty}` here, and a `{first}` in an earlier variant");
                Diagnostic::new(Code::WrongType, name, message)
                    .note("a path such as `step.field` has one type, whatever the variant")
                    .help("give the two one type, or different names")
            }
            Some(first) if first.json != *json => {
                let first = &first.json;
                let message = format!(
                    "`{name}` is {json:?} in JSON here, and {first:?} in an earlier variant"
                );
                Diagnostic::new(Code::UnsupportedAttribute, name, message)
                    .help("rename it alike in each variant")
            }
            Some(_) => return,
        };
        self.report(refusal);
    }

    /// Those of `owner`, which is `item` or a variant of it.
    fn fields(
        &mut self,
        item: &TypeItem,
        owner: &Name,
        written: &[syntax::Field],
        rule: &str,
    ) -> Vec<Field> {
        let (mut fields, mut taken) = (Vec::new(), Taken::default());
        for syntax::Field { attributes, name, ty, default } in written {
            if let Some((_, place)) = *default {
                let message = "only inputs, traits and flags have defaults";
                let help = "remove it; make the field an `Option` if it may be left out";
                self.report(Diagnostic::new(Code::BadDefault, place, message).help(help));
            }
            let ty = self.ty(ty);
            self.refuse_misplaced(attributes, Site::Field);
            let json = json_name(item, attributes, name, rule, Shape::Struct);
            if self.is_new("the field", owner, name, &json, &mut taken) {
                fields.push(Field { attributes: attributes.clone(), name: name.clone(), json, ty });
            }
        }
        fields
    }

    /// Whether the name is new in Rust. It is reported if it is not, or if it is not new in JSON.
    fn is_new<'n>(
        &mut self,
        what: &str,
        owner: &Name,
        name: &'n Name,
        json: &str,
        taken: &mut Taken<'n>,
    ) -> bool {
        if !taken.rust.insert(&name.text) {
            self.twice(what, name);
            return false;
        }
        if !taken.json.insert(json.to_owned()) {
            self.report(same_in_json(owner, name, json));
        }
        true
    }

    fn refuse_misplaced(&mut self, attributes: &Attributes, site: Site) {
        let misplaced = |text: &Text, message: String| {
            Diagnostic::new(Code::UnsupportedAttribute, text.span, message)
        };
        if let (Some(rule), Site::Field | Site::UnitVariant) = (&attributes.rename_all, site) {
            let message = "`rename_all` belongs on the type".to_owned();
            self.report(misplaced(rule, message).help("move it there, or write `rename`"));
        }
        let settings =
            [("tag", &attributes.tag), ("rename_all_fields", &attributes.rename_all_fields)];
        for (name, text) in settings {
            let Some(text) = text.as_ref().filter(|_| site != Site::EnumWithFields) else {
                continue;
            };
            let help = match site {
                Site::UnitEnum => "remove it; an enum of unit variants is a string in JSON",
                Site::UnitVariant | Site::VariantWithFields => "move it to the enum",
                _ => "remove it",
            };
            self.report(
                misplaced(text, format!("`{name}` belongs on an enum with fields")).help(help),
            );
        }
    }

    fn rule<'r>(&mut self, rule: Option<&'r Text>) -> &'r str {
        let Some(rule) = rule else { return "snake_case" };
        if !rename::RULES.contains(&rule.value.as_str()) {
            let message = format!("`rename_all` has no rule {:?}", rule.value);
            let unknown = Diagnostic::new(Code::UnsupportedAttribute, rule.span, message);
            self.report(unknown.suggest(&rule.value, rename::RULES));
        }
        &rule.value
    }
}

fn json_name(
    item: &TypeItem,
    attributes: &Attributes,
    name: &Name,
    rule: &str,
    shape: Shape,
) -> String {
    match &attributes.rename {
        _ if item.external => name.text.clone(),
        Some(rename) => rename.value.clone(),
        None => rename::apply(rule, shape, &name.text),
    }
}

fn same_in_json(owner: &Name, name: &Name, json: &str) -> Diagnostic {
    let message = format!("two parts of `{owner}` are both {json:?} in JSON");
    let help = format!("give `{name}` another name, or another `#[serde(rename)]`");
    Diagnostic::new(Code::DeclaredTwice, name, message).help(help)
}

/// All that another type needs to know of this one.
fn outline(item: &TypeItem) -> Declared {
    let (shape, has_tag) = match &item.body {
        Body::Struct(_) => (Shape::Struct, false),
        Body::Enum(variants) => (Shape::Enum, variants.iter().any(|it| !it.fields.is_empty())),
    };
    let tag = match &item.attributes.tag {
        _ if item.external => VIEW_TAG,
        Some(tag) => &tag.value,
        None => "kind",
    };
    Declared {
        attributes: item.attributes.clone(),
        name: item.name.clone(),
        external: item.external,
        open: item.open,
        shape,
        fields: Vec::new(),
        variants: Vec::new(),
        tag: has_tag.then(|| tag.to_owned()),
    }
}
