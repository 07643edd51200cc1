//! `Debug`, `Clone` and their kin for generated types, as far as the types inside them allow.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::quiet;
use crate::model::{Declared, Field, Flow, Shape, Ty};

/// The user's own derives: each one's last segment, and its path.
type UserDerives = [(String, TokenStream)];

/// Every declared type has these, by the runtime's own serde and schemars.
const ALWAYS: [&str; 3] = ["Serialize", "Deserialize", "JsonSchema"];

/// A struct, or a variant: how it is written in a pattern, its name, and its fields.
struct Form<'a> {
    path: TokenStream,
    name: &'a Ident,
    fields: Vec<&'a Ident>,
}

/// The attribute that goes on the type, and the `impl`s that go after it.
pub(super) fn for_declared(flow: &Flow, declared: &Declared) -> (TokenStream, TokenStream) {
    fn form<'a>(path: TokenStream, name: &'a Ident, fields: &'a [Field]) -> Form<'a> {
        Form { path, name, fields: fields.iter().map(|field| &field.name.ident).collect() }
    }
    let (name, user_derives) = (&declared.name.ident, &declared.attributes.derives);
    let forms = match (declared.shape, &declared.tag) {
        (Shape::Struct, _) => vec![form(quote!(Self), name, &declared.fields)],
        (Shape::Enum, Some(_)) => Vec::from_iter(declared.variants.iter().map(|variant| {
            let name = &variant.name.ident;
            form(quote!(Self::#name), name, &variant.fields)
        })),
        (Shape::Enum, None) => {
            let all = ["Clone", "Copy", "Debug", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];
            return (attribute(&all, user_derives), TokenStream::new());
        }
    };
    with_fields(flow, name, &forms, declared.fields.iter().map(|field| &field.ty), user_derives)
}

/// The same for a struct that every flow has.
pub(super) fn for_struct(
    flow: &Flow,
    name: &Ident,
    fields: &[(&Ident, Ty)],
) -> (TokenStream, TokenStream) {
    let form =
        Form { path: quote!(Self), name, fields: fields.iter().map(|&(field, _)| field).collect() };
    with_fields(flow, name, &[form], fields.iter().map(|(_, ty)| ty), &[])
}

fn with_fields<'a>(
    flow: &'a Flow,
    name: &Ident,
    forms: &[Form<'_>],
    types: impl Iterator<Item = &'a Ty>,
    user_derives: &UserDerives,
) -> (TokenStream, TokenStream) {
    const WANTED: [&str; 3] = ["Clone", "Debug", "PartialEq"];
    let outside = outside_types(flow, types);
    if outside.is_empty() {
        return (attribute(&WANTED, user_derives), TokenStream::new());
    }
    let conditional = not_yet_derived(&WANTED, user_derives).map(|wanted| {
        let (path, body) = method(wanted, forms);
        let quiet = quiet();
        // Under `for<…>`, a bound that does not hold leaves the `impl` out, where otherwise it is an error.
        quote!(#quiet impl #path for #name where #(for<'__any> #outside: #path),* { #body })
    });
    (attribute(&[], user_derives), conditional.collect())
}

fn not_yet_derived<'a>(
    wanted: &'a [&str],
    user_derives: &UserDerives,
) -> impl Iterator<Item = &'a str> {
    wanted.iter().copied().filter(move |wanted| user_derives.iter().all(|(name, _)| name != wanted))
}

fn attribute(wanted: &[&str], user_derives: &UserDerives) -> TokenStream {
    let ours = not_yet_derived(wanted, user_derives).map(|name| format_ident!("{name}"));
    let theirs = user_derives
        .iter()
        .filter(|(name, _)| !ALWAYS.contains(&name.as_str()))
        .map(|(_, path)| path);
    quote!(#[derive(#(::core::prelude::v1::#ours,)* #(#theirs),*)])
}

fn method(wanted: &str, forms: &[Form<'_>]) -> (TokenStream, TokenStream) {
    let arms = forms.iter().map(|Form { path, name, fields }| {
        let bound = |prefix: &str| Vec::from_iter((0..fields.len()).map(|at| format_ident!("__{prefix}{at}")));
        let (ours, theirs) = (bound("a"), bound("b"));
        let pattern = quote!(#path { #(#fields: #ours),* });
        match wanted {
            "Clone" => quote!(#pattern => #path { #(#fields: ::core::clone::Clone::clone(#ours)),* }),
            "Debug" => {
                let text = |ident: &Ident| syn::ext::IdentExt::unraw(ident).to_string();
                let (name, labels) = (text(name), fields.iter().map(|field| text(field)));
                quote!(#pattern => { let mut all = f.debug_struct(#name); #(all.field(#labels, #ours);)* all.finish() })
            }
            _ => quote!((#pattern, #path { #(#fields: #theirs),* }) => { #(if *#ours != *#theirs { return false; })* true }),
        }
    });
    match wanted {
        "Clone" => (
            quote!(::core::clone::Clone),
            quote!(fn clone(&self) -> Self { match self { #(#arms),* } }),
        ),
        "Debug" => (
            quote!(::core::fmt::Debug),
            quote!(fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { match self { #(#arms),* } }),
        ),
        _ => {
            let unlike = (forms.len() > 1).then(|| quote!(_ => false));
            (
                quote!(::core::cmp::PartialEq),
                quote!(fn eq(&self, other: &Self) -> bool { match (self, other) { #(#arms,)* #unlike } }),
            )
        }
    }
}

/// The types inside these, at any depth, that the flow did not declare and so knows no traits of.
fn outside_types<'a>(flow: &'a Flow, types: impl Iterator<Item = &'a Ty>) -> Vec<&'a Ty> {
    let mut left: Vec<_> = types.collect();
    let (mut found, mut entered) = (BTreeMap::new(), HashSet::new());
    while let Some(ty) = left.pop() {
        match ty {
            &Ty::Declared(id, _) if !flow.types[id].external => {
                if entered.insert(id) {
                    left.extend(flow.types[id].fields.iter().map(|field| &field.ty));
                }
            }
            // A bound on a `Box` of the very type that is being declared would rest on itself.
            Ty::Outside(path, inner) if path.to_string() == "Box" => left.extend(inner),
            Ty::Map(_, parts) if matches!(parts[0], Ty::Declared(id, _) if flow.types[id].external) =>
            {
                found.insert(ty.to_string(), ty);
            }
            Ty::Declared(..) | Ty::Outside(..) => drop(found.insert(ty.to_string(), ty)),
            _ => left.extend(ty.parts()),
        }
    }
    found.into_values().collect()
}
