//! The structs and enums that a flow declares, and the views of those that it restates.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{derives, quiet};
use crate::model::{Declared, Flow, Shape, TypeId};

pub(super) fn types(flow: &Flow) -> TokenStream {
    let one = |(id, declared): (_, &Declared)| {
        if declared.external { view(flow, id) } else { declare(flow, declared) }
    };
    flow.types.iter().enumerate().map(one).collect()
}

fn declare(flow: &Flow, declared: &Declared) -> TokenStream {
    let Declared { attributes, name, shape, members, .. } = declared;
    let (name, kept, quiet) = (&name.ident, &attributes.kept, quiet());
    let rename = attributes.rename.iter().map(|rename| &rename.value);
    // Each name is spelled out, so that the JSON is what the checker took it to be.
    let members = members.iter().map(|member| {
        let (kept, name, json) = (&member.attributes.kept, &member.name.ident, &member.json);
        match &member.ty {
            Some(ty) => quote!(#kept #[serde(rename = #json)] pub #name: #ty),
            None => quote!(#kept #[serde(rename = #json)] #name),
        }
    });
    let (keyword, (derived, written)) = match shape {
        Shape::Struct => {
            let fields: Vec<_> =
                declared.fields().map(|(field, ty)| (&field.name.ident, ty.clone())).collect();
            (quote!(struct), derives::for_struct(flow, name, &fields, &attributes.derives))
        }
        Shape::Enum => (quote!(enum), (derives::for_enum(&attributes.derives), TokenStream::new())),
    };
    quote! {
        #derived
        #[derive(__preflow::serde::Serialize, __preflow::serde::Deserialize, __preflow::schemars::JsonSchema)]
        #[serde(crate = "__preflow::serde", deny_unknown_fields #(, rename = #rename)*)]
        #[schemars(crate = "__preflow::schemars")]
        #quiet
        #kept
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
    let Declared { name, open, shape, members, .. } = &flow.types[id];
    let (span, name) = (name.span(), &name.ident);
    let value = Ident::new("value", span);
    let idents: Vec<_> = members.iter().map(|member| &member.name.ident).collect();
    let names = members.iter().map(|member| &member.json);
    let look = match shape {
        Shape::Struct => {
            let whole =
                (!open).then(|| quote_spanned!(span=> let #name { #(#idents: _),* } = #value;));
            let fields = flow.types[id].fields().map(|(field, ty)| {
                let (span, ident) = (field.name.span(), &field.name.ident);
                quote_spanned!(span=> __preflow::bindings::json({ let field = &#value.#ident; let _: #ty = *field; field }))
            });
            quote!(#whole __preflow::bindings::fields([#((#names, #fields)),*]))
        }
        Shape::Enum => {
            let others = open.then(|| quote!(_ => __preflow::serde_json::Value::Null));
            // `V { .. }` takes a variant of any form, and never a constant that aliases another.
            quote_spanned!(span=> match *#value { #(#name::#idents { .. } => #names.into(),)* #others })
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
