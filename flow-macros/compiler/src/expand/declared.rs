//! The structs and enums that a flow declares, and the views of those that it restates.

use preflow_prompt::OTHER_VARIANT;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::spans::written_at;
use super::{derives, quiet};
use crate::model::{Declared, Field, Flow, Shape, TypeId, Variant};

pub(super) fn types(flow: &Flow) -> TokenStream {
    let one = |(id, declared): (_, &Declared)| {
        if declared.external { view(flow, id) } else { declare(flow, declared) }
    };
    flow.types.iter().enumerate().map(one).collect()
}

/// Each name is spelled out, so that the JSON is what the checker took it to be.
fn declare(flow: &Flow, declared: &Declared) -> TokenStream {
    let Declared { attributes, name, shape, fields, variants, tag, .. } = declared;
    let (name, kept, schemars, quiet) =
        (&name.ident, &attributes.kept, &attributes.schemars, quiet());
    let (rename, tag) = (attributes.rename.iter().map(|rename| &rename.value), tag.iter());
    let field = |Field { attributes, name, json, ty }: &Field, visibility: TokenStream| {
        let (kept, schemars, name) = (&attributes.kept, &attributes.schemars, &name.ident);
        quote!(#kept #schemars #[serde(rename = #json)] #visibility #name: #ty)
    };
    let variant = |Variant { attributes, name, json, fields, .. }: &Variant| {
        let (kept, schemars, name) = (&attributes.kept, &attributes.schemars, &name.ident);
        let each = fields.iter().map(|one| field(one, quote!()));
        let fields = (!fields.is_empty()).then(|| quote!({ #(#each),* }));
        quote!(#kept #schemars #[serde(rename = #json)] #name #fields)
    };
    let (keyword, members): (_, Vec<_>) = match shape {
        Shape::Struct => {
            (quote!(struct), fields.iter().map(|one| field(one, quote!(pub))).collect())
        }
        Shape::Enum => (quote!(enum), variants.iter().map(variant).collect()),
    };
    let (derived, written) = derives::for_declared(flow, declared);
    quote! {
        #derived
        #[derive(__preflow::serde::Serialize, __preflow::serde::Deserialize, __preflow::schemars::JsonSchema)]
        #[serde(crate = "__preflow::serde", deny_unknown_fields #(, rename = #rename)* #(, tag = #tag)*)]
        #[schemars(crate = "__preflow::schemars")]
        #quiet
        #kept
        #schemars
        pub #keyword #name { #(#members),* }

        #written
    }
}

pub(super) fn view_name(flow: &Flow, id: TypeId) -> Ident {
    format_ident!("__view_{}", flow.types[id].name.text)
}

/// A function from the JSON of an `extern` type to its Rust names. To compile it, rustc must check the
/// restatement.
fn view(flow: &Flow, id: TypeId) -> TokenStream {
    let declared @ Declared { name, open, shape, fields, .. } = &flow.types[id];
    let (span, name) = (written_at(name.span()), &name.ident);
    let value = Ident::new("value", span);
    let look = match shape {
        Shape::Struct => {
            let idents = fields.iter().map(|field| &field.name.ident);
            let whole =
                (!open).then(|| quote_spanned!(span=> let #name { #(#idents: _),* } = #value;));
            let entries = fields.iter().map(|field| {
                let (span, ident) = (written_at(field.name.span()), &field.name.ident);
                entry(field, quote_spanned!(span=> &#value.#ident))
            });
            quote!(#whole __preflow::bindings::fields([#(#entries),*]))
        }
        Shape::Enum => {
            let arms = declared.variants.iter().map(|variant| arm(declared, variant));
            let other = match &declared.tag {
                Some(tag) => quote!(__preflow::bindings::fields([(#tag, #OTHER_VARIANT.into())])),
                None => quote!(__preflow::serde_json::Value::Null),
            };
            let others = open.then(|| quote!(_ => #other));
            quote_spanned!(span=> match *#value { #(#arms,)* #others })
        }
    };
    let (view, quiet) = (view_name(flow, id), quiet());
    quote! {
        #quiet
        #[allow(non_snake_case, unreachable_patterns, unused_variables)]
        fn #view(json: &__preflow::serde_json::Value) -> __preflow::serde_json::Value {
            __preflow::bindings::view::<#name>(json, |#value| { #look })
        }
    }
}

/// `V { .. }` takes a variant of any form, and never a constant that aliases another.
fn arm(declared: &Declared, Variant { name, json, fields, open, .. }: &Variant) -> TokenStream {
    let (owner, variant) = (&declared.name.ident, &name.ident);
    let idents = fields.iter().map(|field| &field.name.ident);
    let bound: Vec<_> = (fields.iter().enumerate())
        .map(|(at, field)| format_ident!("__{at}", span = written_at(field.name.span())))
        .collect();
    let entries = fields.iter().zip(&bound).map(|(field, bound)| entry(field, quote!(#bound)));
    let look = match &declared.tag {
        Some(tag) => quote!(__preflow::bindings::fields([(#tag, #json.into()), #(#entries),*])),
        None => quote!(#json.into()),
    };
    let rest = open.then(|| quote!(..));
    quote_spanned!(written_at(declared.name.span())=> #owner::#variant { #(#idents: ref #bound,)* #rest } => #look)
}

/// A field's name and its JSON. rustc checks that `reference` is to the type that was restated.
fn entry(Field { name, json, ty, .. }: &Field, reference: TokenStream) -> TokenStream {
    let value = quote_spanned!(written_at(name.span())=> __preflow::bindings::json({ let field = #reference; let _: #ty = *field; field }));
    quote!((#json, #value))
}
