//! The flow as the runtime's static table.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::functions::Functions;
use super::{declared, generated, number, option, types};
use crate::interface::Catalog;
use crate::model::{
    Atom, Condition, Flow, Kind, Mode, Node, NodeId, Origin, Path, Read, Shape, Slot, Task, Test,
    Ty, TypeId,
};

pub(super) fn flow(flow: &Flow, functions: &Functions<'_>) -> TokenStream {
    let catalog = Catalog::of(flow);
    let (name, description) = (flow.name(), &flow.program.description);
    let types = types::table(flow, &catalog);
    let externs =
        (0_u32..).zip(&flow.types).filter(|(_, ty)| ty.external && ty.shape == Shape::Struct);
    let externs = externs.map(|(id, ty)| {
        let name = &ty.name.ident;
        quote!((__preflow::table::TypeId(#id), __preflow::table::Codec::of::<#name>()))
    });
    let slots = flow.slots.iter().zip(&catalog.slots).map(|(one, ty)| slot(one, ty.0));
    let nodes = flow.nodes.iter().enumerate().map(|(id, one)| node(flow, functions, id, one));
    let templates = flow.templates.iter().zip(&catalog.templates).map(|(template, ty)| {
        let (name, ty, lenient) = (template.name.dashed(), ty.0, template.lenient);
        quote!(__preflow::table::Template { name: #name, ty: __preflow::table::TypeId(#ty), lenient: #lenient })
    });
    let slots = chunks("SLOTS", quote!(__preflow::table::Slot), slots);
    let nodes = chunks("NODES", quote!(__preflow::table::Node), nodes);
    quote! {
        __preflow::table::Flow {
            name: #name,
            description: #description,
            types: #types,
            externs: &[#(#externs),*],
            slots: #slots,
            nodes: #nodes,
            templates: &[#(#templates),*],
            prompts: __PROMPTS.1,
            derived: &__DERIVED,
        }
    }
}

/// A slice whose entries are each a constant: rustc's time grows faster than the size of one body.
fn chunks(
    prefix: &str,
    ty: TokenStream,
    entries: impl Iterator<Item = TokenStream>,
) -> TokenStream {
    let entries: Vec<_> = entries.collect();
    let names: Vec<_> =
        (0..entries.len()).map(|position| format_ident!("__{prefix}_{position}")).collect();
    quote!({ #(const #names: #ty = #entries;)* &[#(#names),*] })
}

fn slot(slot: &Slot, type_id: u32) -> TokenStream {
    let (name, description, ty) = (&slot.name.text, &slot.attributes.description, &slot.ty);
    let origin = match slot.origin {
        Origin::Input { optional } => {
            let secret = matches!(ty, Ty::Secret(_));
            quote!(Input { optional: #optional, secret: #secret })
        }
        Origin::Trait { optional } => quote!(Trait { optional: #optional }),
        Origin::Flag => quote!(Flag),
        Origin::Key => quote!(Key),
        Origin::Item => quote!(Item),
    };
    let default = option(slot.origin.group().filter(|_| slot.default.is_some()).map(|group| {
        let (group, function) =
            (format_ident!("{}", group.type_name()), generated::default_name(slot));
        quote!(|| __preflow::bindings::json(&#group::#function()))
    }));
    let (scope, outer) = (option(slot.scope.map(number)), option(slot.outer.map(number)));
    quote! {
        __preflow::table::Slot {
            name: #name,
            description: #description,
            origin: __preflow::table::Origin::#origin,
            scope: #scope,
            ty: __preflow::table::TypeId(#type_id),
            codec: __preflow::table::Codec::of::<#ty>(),
            default: #default,
            outer: #outer,
        }
    }
}

fn node(flow: &Flow, functions: &Functions<'_>, id: NodeId, node: &Node) -> TokenStream {
    let name = if node.task().is_some() { node.name.replace('_', "-") } else { node.name.clone() };
    let (description, scope) = (&node.description, option(node.scope.map(number)));
    let [after, needs] = [&node.after, &node.needs].map(|ids| ids.iter().copied().map(number));
    let when = option(node.when.as_ref().map(|when| condition(flow, when)));
    let exports = node.exports().iter().map(|&(inner, outer)| {
        let (inner, outer) = (number(inner), number(outer));
        quote!((#inner, #outer))
    });
    let kind = match &node.kind {
        Kind::Task(one) => {
            let task = task(flow, one, functions.position(id));
            quote!(Task(#task))
        }
        Kind::For { list, item, .. } => {
            let (list, item) = (list.as_ref().map(|list| path(flow, list, None)), number(*item));
            quote!(For { list: #list, item: #item, exports: &[#(#exports),*] })
        }
        Kind::Repeat { rounds, until, or_continue, .. } => {
            let until = until.as_ref().map(|until| condition(flow, until));
            quote!(Repeat { rounds: #rounds, until: #until, or_continue: #or_continue, exports: &[#(#exports),*] })
        }
    };
    quote! {
        __preflow::table::Node {
            name: #name,
            description: #description,
            scope: #scope,
            after: &[#(#after),*],
            needs: &[#(#needs),*],
            when: #when,
            kind: __preflow::table::Kind::#kind,
        }
    }
}

/// Only what differs from a task with no options is written.
fn task(flow: &Flow, task: &Task, function: Option<usize>) -> TokenStream {
    let options = &task.options;
    let reads = task.reads.iter().map(read);
    let timeout = options.timeout.map(|time| {
        let (seconds, nanos) = (time.as_secs(), time.subsec_nanos());
        quote!(::core::time::Duration::new(#seconds, #nanos))
    });
    let values = [
        ("owns", task.owns.map(number).map(|slot| quote!(#slot))),
        ("function", function.map(number).map(|position| quote!(#position))),
        ("dir", task.dir.as_ref().map(|dir| path(flow, dir, None))),
        ("confirm", options.confirm.as_ref().map(|text| &text.value).map(|text| quote!(#text))),
        ("timeout", timeout),
    ];
    let values = values.into_iter().filter_map(|(name, value)| {
        let (value, name) = (value?, format_ident!("{name}"));
        Some(quote!(#name: __preflow::Some(#value)))
    });
    let switches = [
        ("edits", options.edits),
        ("exclusive", options.exclusive),
        ("optional", options.optional),
        ("seeded", options.seeded),
        ("sink", options.sink),
        ("always", options.always),
        ("planner", options.planner),
    ];
    let switches =
        switches.into_iter().filter(|&(_, on)| on).map(|(name, _)| format_ident!("{name}"));
    let retries = options.retries.iter();
    let base = if function.is_some() { quote!(RUST) } else { quote!(AGENT) };
    quote! {
        __preflow::table::Task {
            reads: &[#(#reads),*],
            #(#values,)*
            #(retries: #retries,)*
            #(#switches: true,)*
            ..__preflow::table::Task::#base
        }
    }
}

fn read(read: &Read) -> TokenStream {
    let slot = number(read.slot);
    match read.mode {
        Mode::Plain => quote!(__preflow::table::Read::Plain(#slot)),
        Mode::Optional => quote!(__preflow::table::Read::Optional(#slot)),
        Mode::Prev => quote!(__preflow::table::Read::Prev(#slot)),
    }
}

fn condition(flow: &Flow, condition: &Condition) -> TokenStream {
    let (text, test) = (&condition.text, test(flow, &condition.test));
    quote!(__preflow::table::Condition { text: #text, test: #test })
}

fn test(flow: &Flow, whole: &Test) -> TokenStream {
    let each = |parts: &[Test]| {
        let parts = parts.iter().map(|part| test(flow, part));
        quote!((&[#(#parts),*]))
    };
    let (variant, arguments) = match whole {
        Test::Not(inner) => {
            let inner = test(flow, inner);
            (quote!(Not), quote!((&#inner)))
        }
        Test::All(parts) => (quote!(All), each(parts)),
        Test::Any(parts) => (quote!(Any), each(parts)),
        Test::Atom(tested, Atom::OneOf(ty, variants)) => {
            let path = path(flow, tested, Some(*ty));
            let names = variants.iter().map(|&variant| flow.json_name(*ty, variant));
            (quote!(OneOf), quote!((#path, &[#(#names),*])))
        }
        Test::Atom(tested, atom) => {
            let path = path(flow, tested, None);
            let variant = match atom {
                Atom::Has => quote!(Has),
                Atom::Empty => quote!(Empty),
                _ => quote!(True),
            };
            (variant, quote!((#path)))
        }
    };
    quote!(__preflow::table::Test::#variant #arguments)
}

/// `looked_into` is the enum at the path's end, if its variant is wanted.
fn path(flow: &Flow, path: &Path, looked_into: Option<TypeId>) -> TokenStream {
    let view = |ty: TypeId| {
        let view = flow.types[ty].external.then(|| declared::view_name(flow, ty))?;
        Some(quote!(__preflow::table::Step::View(#view),))
    };
    let steps = path.steps.iter().map(|&(ty, field)| {
        let (view, name) = (view(ty), flow.json_name(ty, field));
        quote!(#view __preflow::table::Step::Field(#name),)
    });
    // A step drops a null. An item that is `None` needs that, while a key that holds a null is still there.
    let first = (path.steps.is_empty() && flow.slots[path.read.slot].ty.is_nullable())
        .then(|| quote!(__preflow::table::Step::View(|item| item.clone()),));
    let (read, last) = (read(&path.read), looked_into.and_then(view));
    quote!(__preflow::table::Path { read: #read, steps: &[#first #(#steps)* #last] })
}
