//! Takes in the prompts that `embed` has checked, and reports their errors in the flow.
//!
//! `embed` knows the errors, and only the macro has the spans of the tasks. So the macro declares
//! `__raise!`, which holds those, and the file that `embed` writes calls it for each error.

use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::quiet;
use super::spans::{core_macro, written_at};
use crate::diagnostic::Code;
use crate::interface::{fingerprint, interface};
use crate::model::Flow;

pub(super) fn include(flow: &Flow, is_set: fn(&str) -> bool) -> TokenStream {
    let ty = quote!((u64, &[__preflow::table::Prompt]));
    let quiet = quiet();
    if !flow.has_prompts() {
        return quote! { #quiet const __PROMPTS: #ty = (0, &[]); };
    }
    let name = flow.name();
    let variable = crate::embed::variable(&name);
    let missing = crate::embed::not_embedded(&name);
    let stale = format!(
        "{} the prompts of `{name}` were checked against another flow of that name; \
         give `embed` in build.rs a folder that holds this file",
        Code::NotEmbedded,
    );
    let fingerprint = fingerprint(&interface(flow));
    let span = flow.program.name.as_ref().map_or_else(Span::call_site, |name| name.span());
    // rust-analyzer rejects an `env!` that has a message, so it gets one only where that will be shown.
    let message = (!is_set(&variable)).then(|| quote!(, #missing));
    let file = quote::quote_spanned!(written_at(span)=> ::core::env!(#variable #message));
    let places = places(flow);
    quote! {
        #[allow(unused_macros)]
        #quiet
        const __PROMPTS: #ty = {
            macro_rules! __raise {
                ($($error:tt)*) => { __preflow::raise! { $($error)* #(#places)* } };
            }
            ::core::include!(#file)
        };
        const _: () = ::core::assert!(__PROMPTS.0 == #fingerprint || __PROMPTS.0 == 0, #stale);
    }
}

/// Each name that an error can be raised at, as a literal with the span of that name.
fn places(flow: &Flow) -> impl Iterator<Item = Literal> {
    let tasks = flow.nodes.iter().filter(|node| node.is(|options| options.has_template()));
    let tasks = tasks.map(|task| (task.name.replace('_', "-"), task.place.start));
    let templates = flow.templates.iter().map(|it| (it.name.dashed(), it.name.span()));
    let program = flow.program.name.iter().map(|name| (String::new(), name.span()));
    program.chain(tasks).chain(templates).map(|(name, span)| {
        let mut literal = Literal::string(&name);
        literal.set_span(span);
        literal
    })
}

/// Expands an error's text, the name of its task or template, and then the `places` of the flow.
pub fn raise(input: TokenStream) -> TokenStream {
    let tokens = Vec::from_iter(input);
    let [text, name, places @ ..] = &tokens[..] else { return TokenStream::new() };
    let name = name.to_string();
    let place = places.iter().find(|place| place.to_string() == name).or(places.first());
    // The text comes straight from a file. With its hygiene, rustc says nothing of the macros in between.
    let span = text.span().located_at(place.map_or(text.span(), TokenTree::span));
    core_macro("compile_error", span.into(), text.to_token_stream())
}
