//! `Debug`, `Clone` and their kin for generated types, as far as the types inside them allow.

use std::collections::{BTreeMap, HashSet};

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::quiet;
use crate::model::{Flow, Ty};

/// The user's own derives: each one's last segment, and its path.
type UserDerives = [(String, TokenStream)];

/// Every declared type has these, by the runtime's own serde and schemars.
const ALWAYS: [&str; 3] = ["Serialize", "Deserialize", "JsonSchema"];

pub(super) fn for_enum(user_derives: &UserDerives) -> TokenStream {
    attribute(
        &["Clone", "Copy", "Debug", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"],
        user_derives,
    )
}

/// The attribute that goes on the struct, and the `impl`s that go after it.
pub(super) fn for_struct(
    flow: &Flow,
    name: &Ident,
    fields: &[(&Ident, Ty)],
    user_derives: &UserDerives,
) -> (TokenStream, TokenStream) {
    const WANTED: [&str; 3] = ["Clone", "Debug", "PartialEq"];
    let outside = outside_types(flow, fields.iter().map(|(_, ty)| ty));
    if outside.is_empty() {
        return (attribute(&WANTED, user_derives), TokenStream::new());
    }
    let fields: Vec<_> = fields.iter().map(|&(field, _)| field).collect();
    let conditional = not_yet_derived(&WANTED, user_derives).map(|wanted| {
        let (path, body) = method(wanted, name, &fields);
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

fn method(wanted: &str, name: &Ident, fields: &[&Ident]) -> (TokenStream, TokenStream) {
    match wanted {
        "Clone" => (
            quote!(::core::clone::Clone),
            quote!(fn clone(&self) -> Self { Self { #(#fields: ::core::clone::Clone::clone(&self.#fields)),* } }),
        ),
        "Debug" => {
            let text = |ident: &Ident| syn::ext::IdentExt::unraw(ident).to_string();
            let (name, labels) = (text(name), fields.iter().map(|field| text(field)));
            let body = quote! {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    let mut all = f.debug_struct(#name);
                    #(all.field(#labels, &self.#fields);)*
                    all.finish()
                }
            };
            (quote!(::core::fmt::Debug), body)
        }
        _ => (
            quote!(::core::cmp::PartialEq),
            quote!(fn eq(&self, other: &Self) -> bool { #(if self.#fields != other.#fields { return false; })* true }),
        ),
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
                    left.extend(flow.types[id].fields().map(|(_, ty)| ty));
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
