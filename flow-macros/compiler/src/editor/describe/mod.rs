//! Says what a name is: its type, its docs and its owners.

mod task;

use std::collections::BTreeSet;

use super::{Analysis, Symbol};
use crate::diagnostic::list;
use crate::model::{Declared, Flow, Kind, Origin, Shape, Slot, Ty};

/// What kind of thing a name is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Role {
    /// An input, a trait or a flag.
    Parameter,
    /// A key.
    Key,
    /// The item of a `for`.
    Item,
    /// A task.
    Task,
    /// A file that `prompt` options name.
    Prompt,
    /// A `template` item.
    Template,
    /// A Rust tool.
    Tool,
    /// A struct or an enum.
    Type,
    /// A field.
    Field,
    /// A variant.
    Variant,
}

/// All that is known of a name.
pub struct Description {
    /// What it is.
    pub role: Role,
    /// Without `r#`.
    pub name: String,
    /// As a prompt, a stored run and the command line spell it.
    pub spelling: String,
    /// Its declaration, in short.
    pub signature: String,
    /// Its doc comment.
    pub docs: String,
    /// Sentences in Markdown.
    pub facts: Vec<String>,
    /// For a value, whether it is sure to be there once its owners have ended, if the proofs could tell.
    pub is_sure: Option<bool>,
    /// The name of its prompt, if it has one.
    pub prompt: Option<String>,
    /// The types and variants in whose braces Rust names it.
    pub holders: Vec<String>,
    /// Whether it restates a part of a type from outside the flow.
    pub is_extern: bool,
}

impl Description {
    fn new(role: Role, name: &str, signature: String, docs: &str) -> Self {
        Self {
            role,
            name: name.to_owned(),
            spelling: name.to_owned(),
            signature,
            docs: docs.to_owned(),
            facts: Vec::new(),
            is_sure: None,
            prompt: None,
            holders: Vec::new(),
            is_extern: false,
        }
    }

    /// Of something that outside Rust is spelled with `-`, and has a prompt of that name.
    fn with_prompt(self) -> Self {
        let spelling = self.name.replace('_', "-");
        Self { prompt: Some(spelling.clone()), spelling, ..self }
    }

    fn within(self, declared: &Declared, spelling: &str, fact: String) -> Self {
        let in_json = (spelling != self.name).then(|| format!("In JSON it is `{spelling}`."));
        let variants = declared.variants.iter().map(|variant| &variant.name);
        Self {
            spelling: spelling.to_owned(),
            facts: [fact].into_iter().chain(in_json).collect(),
            holders: variants.chain([&declared.name]).map(|name| name.text.clone()).collect(),
            is_extern: declared.external,
            ..self
        }
    }
}

impl Analysis {
    /// Gives nothing for the symbol of another flow.
    pub fn describe(&self, symbol: Symbol) -> Option<Description> {
        let flow = &self.compiled.flow;
        Some(match symbol {
            Symbol::Value(slot) => value(flow, flow.slots.get(slot)?, self.compiled.well_formed),
            Symbol::Task(id) => task::describe(flow, id, flow.nodes.get(id)?.task()?),
            Symbol::Prompt(id) => {
                let name = flow.nodes.get(id)?.task()?.options.prompt.as_ref()?;
                let users = self.occurrences_of(symbol).count();
                let facts = vec![format!("{users} of the tasks use `agent/{}.md`.", name.dashed())];
                let prompt =
                    Description::new(Role::Prompt, &name.text, format!("prompt: {name}"), "");
                Description { facts, ..prompt.with_prompt() }
            }
            Symbol::Template(at) => {
                let item = flow.templates.get(at)?;
                let signature = format!("template {}({})", item.name, item.ty);
                Description::new(
                    Role::Template,
                    &item.name.text,
                    signature,
                    &item.attributes.description,
                )
                .with_prompt()
            }
            Symbol::Tool(at) => {
                let tool = flow.tools.get(at)?;
                let parameters = Vec::from_iter(
                    tool.parameters.iter().map(|it| format!("{}: {}", it.name, it.ty)),
                );
                let result = tool.result.as_ref().map(|ty| format!(" -> {ty}")).unwrap_or_default();
                let signature = format!("tool {}({}){result}", tool.name, parameters.join(", "));
                Description::new(Role::Tool, &tool.name.text, signature, &tool.description)
            }
            Symbol::Type(ty) => {
                let Declared { name, attributes, shape, .. } = flow.types.get(ty)?;
                let signature =
                    format!("{} {name}", if *shape == Shape::Enum { "enum" } else { "struct" });
                Description::new(Role::Type, &name.text, signature, &attributes.description)
            }
            Symbol::Field(ty, at) => {
                let (declared, field) =
                    flow.types.get(ty).and_then(|it| Some((it, it.fields.get(at)?)))?;
                let variants = declared
                    .holders(at)
                    .map(|it| format!("{}::{}", declared.name, declared.variants[it].name));
                let owner = match declared.shape {
                    Shape::Enum => list(variants, "and"),
                    Shape::Struct => format!("`{}`", declared.name),
                };
                let signature = format!("{}: {}", field.name, field.ty);
                Description::new(
                    Role::Field,
                    &field.name.text,
                    signature,
                    &field.attributes.description,
                )
                .within(declared, &field.json, format!("A field of {owner}."))
            }
            Symbol::Variant(ty, at) => {
                let (declared, variant) =
                    flow.types.get(ty).and_then(|it| Some((it, it.variants.get(at)?)))?;
                let fields = Vec::from_iter(
                    variant.fields.iter().map(|it| format!("{}: {}", it.name, it.ty)),
                );
                let fields = if fields.is_empty() {
                    String::new()
                } else {
                    format!(" {{ {} }}", fields.join(", "))
                };
                Description::new(
                    Role::Variant,
                    &variant.name.text,
                    format!("{}{fields}", variant.name),
                    &variant.attributes.description,
                )
                .within(
                    declared,
                    &variant.json,
                    format!("A variant of `{}`.", declared.name),
                )
            }
        })
    }
}

/// Whether a key is there once its owners have ended. The proofs do not ask that of the inside of a `repeat`, so
/// there it is known only of a key that has one plain owner.
pub(super) fn is_sure(flow: &Flow, key: &Slot) -> Option<bool> {
    let in_repeat =
        key.scope.is_some_and(|block| matches!(flow.nodes[block].kind, Kind::Repeat { .. }));
    match &key.owners[..] {
        _ if !in_repeat => Some(key.sure),
        [owner] if owner.node == owner.task => {
            let owner = &flow.nodes[owner.task];
            Some(owner.when.is_none() && !owner.is(|it| it.optional))
        }
        _ => None,
    }
}

fn value(flow: &Flow, slot: &Slot, is_proved: bool) -> Description {
    let is_key = |other: &&Slot| other.origin == Origin::Key && other.name.text == slot.name.text;
    let owners = flow.slots.iter().filter(is_key).flat_map(|it| &it.owners).map(|it| it.task);
    let owners = list(BTreeSet::from_iter(owners).into_iter().map(|id| &flow.nodes[id].name), "or");
    let (role, fact, holders, sureness) = match (slot.origin, slot.origin.group()) {
        (origin, Some(group)) => {
            let article = if group.member() == "input" { "An" } else { "A" };
            let default =
                slot.default.as_ref().map(|it| format!(", by default `{it}`")).unwrap_or_default();
            let untrusted = if slot.untrusted { " It is untrusted." } else { "" };
            let program = flow.name().replace('-', "_");
            let holders = vec![
                group.type_name().to_owned(),
                format!("Trusted{}", group.type_name()),
                program,
            ];
            (
                Role::Parameter,
                format!("{article} {}{default}.{untrusted}", group.member()),
                holders,
                Some(!origin.is_optional()),
            )
        }
        (Origin::Item, _) => {
            let block = slot.scope.map_or("", |block| &flow.nodes[block].name);
            (Role::Item, format!("The item of `{block}`."), Vec::new(), Some(true))
        }
        (Origin::Rounds, _) => (
            Role::Key,
            format!("What {owners} made in each round."),
            vec!["Values".to_owned()],
            Some(true),
        ),
        _ => (
            Role::Key,
            format!("A key, owned by {owners}."),
            vec!["Values".to_owned()],
            is_sure(flow, slot).filter(|_| is_proved),
        ),
    };
    let docs = match slot.ty.present() {
        &Ty::Declared(ty, _) if slot.attributes.description.is_empty() => {
            &flow.types[ty].attributes
        }
        _ => &slot.attributes,
    };
    let ty = if slot.origin.is_optional() {
        format!("Option<{}>", slot.ty)
    } else {
        slot.ty.to_string()
    };
    let named = Description::new(
        role,
        &slot.name.text,
        format!("{}: {ty}", slot.label()),
        &docs.description,
    );
    Description { facts: vec![fact], is_sure: sureness, holders, ..named }
}
