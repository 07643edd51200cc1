//! A `tool` as Rust: a struct of its parameters, its entry in the table, and the call of its function.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::functions::{Functions, wrap};
use super::spans::at;
use super::{duration, number, option, quiet};
use crate::model::{Field, Flow, Tool, Ty};
use crate::syntax::ToolOptions;

fn struct_name(tool: &Tool) -> Ident {
    format_ident!("__Tool_{}", tool.name.text)
}

pub(super) fn structs(flow: &Flow) -> TokenStream {
    let declare = |tool: &Tool| {
        let fields = tool.parameters.iter().map(|Field { attributes, name, json, ty }| {
            let (kept, schemars, name) = (&attributes.kept, &attributes.schemars, &name.ident);
            quote!(#kept #schemars #[serde(rename = #json)] #name: #ty)
        });
        let (name, quiet) = (struct_name(tool), quiet());
        quote! {
            #[derive(__preflow::serde::Serialize, __preflow::serde::Deserialize, __preflow::schemars::JsonSchema)]
            #[serde(crate = "__preflow::serde", deny_unknown_fields)]
            #[schemars(crate = "__preflow::schemars", inline)]
            #[allow(non_camel_case_types)]
            #quiet
            struct #name { #(#fields),* }
        }
    };
    flow.tools.iter().map(declare).collect()
}

pub(super) fn table(flow: &Flow, functions: &Functions<'_>) -> TokenStream {
    let entries = flow.tools.iter().enumerate().map(|(position, tool)| {
        let (name, description, arguments) =
            (&tool.name.text, &tool.description, struct_name(tool));
        let function = number(functions.position_of_tool(position));
        let ToolOptions { timeout, edits, acts, .. } = tool.options;
        let timeout = option(timeout.map(duration));
        quote! {
            __preflow::table::Tool {
                name: #name,
                description: #description,
                arguments: __preflow::table::Codec::of::<#arguments>(),
                function: #function,
                timeout: #timeout,
                edits: #edits,
                acts: #acts,
            }
        }
    });
    quote!(&[#(#entries),*])
}

pub(super) fn function(tool: &Tool) -> Option<TokenStream> {
    let function = tool.options.run.as_ref()?;
    let (path, span, name) = (&function.path, at(function.place.end), struct_name(tool));
    let fetched = quote_spanned!(span=> let __arguments = __call.arguments::<#name>()?;);
    let arguments = tool.parameters.iter().map(|Field { name, .. }| {
        let (field, span) = (&name.ident, at(name.span()));
        quote_spanned!(span=> __arguments.#field)
    });
    let called = quote_spanned!(span=> #path(&__call.context #(, #arguments)*));
    let bindings = quote!(__preflow::bindings);
    Some(wrap(function, &fetched, called, |result| match &tool.result {
        Some(ty @ Ty::Text) => {
            quote_spanned!(span=> #bindings::tool_text(&#bindings::tool_outcome::<#ty, _>(#result)?))
        }
        Some(ty) => {
            quote_spanned!(span=> #bindings::tool_json(&#bindings::tool_outcome::<#ty, _>(#result)?))
        }
        None => {
            quote_spanned!(span=> #bindings::tool_outcome::<(), _>(#result).and_then(|()| #bindings::tool_text("Done.")))
        }
    }))
}
