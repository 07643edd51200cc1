//! Code that never runs, and names in Rust what each read, path, `after` and `tools` names in the flow.
//!
//! It has the user's own tokens, so rust-analyzer's hover, definition, references and rename work on them.

use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::quiet;
use crate::model::{Flow, Mention, Name, Origin, Shape, Target};

pub(super) fn mentions(flow: &Flow) -> TokenStream {
    if flow.mentions.is_empty() {
        return TokenStream::new();
    }
    let (mut tasks, mut tools) = (BTreeSet::new(), BTreeSet::new());
    for mention in &flow.mentions {
        match mention.target {
            Target::Task(task) => tasks.insert(task),
            Target::Tool(tool) => tools.insert(tool),
            _ => continue,
        };
    }
    let tasks = tasks.into_iter().map(|task| &flow.nodes[task]).filter_map(|task| {
        let (name, doc) = (rust_name(&task.name, task.place.start)?, &task.description);
        Some(quote!(#[doc = #doc] #name))
    });
    let tools = tools.into_iter().map(|tool| &flow.tools[tool]).filter_map(|tool| {
        let (name, doc) = (rust_name(&tool.name.text, tool.name.span())?, &tool.description);
        Some(quote!(#[doc = #doc] #name))
    });
    let items = flow.slots.iter().enumerate().filter(|(_, slot)| slot.origin == Origin::Item);
    let items = items.map(|(id, slot)| {
        let (holder, name, ty) = (holder(flow, id), &slot.name.ident, &slot.ty);
        quote!(struct #holder { #name: #ty })
    });
    let uses = flow.mentions.iter().map(|mention| statement(flow, mention));
    let quiet = quiet();
    quote! {
        #[allow(deprecated, irrefutable_let_patterns, non_camel_case_types, non_snake_case, unreachable_code)]
        #quiet
        const _: () = {
            enum __Task { #(#tasks),* }
            enum __Tool { #(#tools),* }
            #(#items)*
            fn __any<'a, T>() -> &'a T { loop {} }
            // rustc drops what follows `return` before it checks borrows, which is slow in a long body.
            fn __mentions() { return; #(#uses)* }
        };
    }
}

fn statement(flow: &Flow, Mention { name, target }: &Mention) -> TokenStream {
    let variant = |of: TokenStream| {
        let name = rust_name(&name.text, name.span()).into_iter();
        quote!(#(let _ = #of::#name;)*)
    };
    let Name { ident, .. } = name;
    let field = |holder: Ident| quote!(let _ = __any::<#holder>().#ident;);
    // The declaration's own token would make each mention a further target of it.
    let plain = |name: &Name| {
        let mut ident = name.ident.clone();
        ident.set_span(ident.span().located_at(proc_macro2::Span::call_site()));
        ident
    };
    match *target {
        Target::Slot(slot) => field(holder(flow, slot)),
        Target::Task(_) => variant(quote!(__Task)),
        Target::Tool(_) => variant(quote!(__Tool)),
        Target::Type => quote!(let _: #ident;),
        Target::Variant(ty) => {
            let ty = plain(&flow.types[ty].name);
            quote!(if let #ty::#ident { .. } = __any::<#ty>() {})
        }
        Target::Field(ty, position) => {
            let (declared, ty) = (&flow.types[ty], plain(&flow.types[ty].name));
            if declared.shape == Shape::Struct {
                return field(ty);
            }
            let variants = declared.holders(position).map(|it| plain(&declared.variants[it].name));
            quote!(#(if let #ty::#variants { #ident: _, .. } = __any::<#ty>() {})*)
        }
    }
}

/// The struct that has a field for the slot. `Values` has one for every key, wherever that is owned.
fn holder(flow: &Flow, slot: usize) -> Ident {
    let origin = flow.slots[slot].origin;
    match origin.group() {
        Some(group) => format_ident!("{}", group.type_name()),
        None if origin == Origin::Item => format_ident!("__Item{slot}"),
        None => format_ident!("Values"),
    }
}

/// A task or a tool may be called by any word, and all but a few can be made names in Rust.
fn rust_name(word: &str, span: proc_macro2::Span) -> Option<Ident> {
    let plain = Ident::new(word, span);
    // syn does not know the keyword of Rust 2024.
    if word != "gen" && syn::parse2::<Ident>(quote!(#plain)).is_ok() {
        return Some(plain);
    }
    let is_reserved = matches!(word, "_" | "self" | "Self" | "super" | "crate");
    (!is_reserved).then(|| Ident::new_raw(word, span))
}
