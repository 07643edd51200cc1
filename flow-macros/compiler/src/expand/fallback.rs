//! Errors and warnings as tokens, and the stubs that keep one mistake to one error.
//!
//! The first error stands inside the type `__Broken`. rustc and rust-analyzer say nothing about a type that
//! they could not make out, so whatever is not known has that type. The rest keeps its own, for an editor
//! to complete.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use super::generated::{self, KeyField};
use super::spans::core_macro;
use super::types::field_type;
use super::{in_rust_analyzer, quiet};
use crate::compile::Compiled;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Owner, Ty};

pub(super) fn diagnostics(diagnostics: &[Diagnostic]) -> TokenStream {
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.is_error());
    let mut errors = errors.into_iter().map(error);
    let (first, warnings) = (errors.next().into_iter(), warnings.into_iter().map(warning));
    // rust-analyzer would see through the trait, and rustc would report its absence.
    let stub = (!in_rust_analyzer()).then(|| quote!(as __preflow::bindings::Stub));
    quote! {
        #(type __Broken = <[(); #first] #stub>::Broken;)*
        #(const _: () = #errors;)*
        #(#warnings)*
    }
}

fn error(diagnostic: &Diagnostic) -> TokenStream {
    core_macro("compile_error", diagnostic.place, diagnostic.to_string().into_token_stream())
}

/// On stable Rust, a macro can warn only by using something that is deprecated.
fn warning(diagnostic: &Diagnostic) -> TokenStream {
    let text = diagnostic.to_string();
    let word = if diagnostic.code == Code::UnusedTool { "TOOL" } else { "EXCLUSION" };
    let name = proc_macro2::Ident::new(word, diagnostic.place.start);
    let declared = proc_macro2::Ident::new(word, Span::call_site());
    quote!(const _: () = { #[deprecated(note = #text)] const #declared: () = (); #name };)
}

pub(super) fn stubs(compiled: &Compiled) -> TokenStream {
    let (flow, quiet) = (&compiled.flow, quiet());
    let mut taken: HashSet<_> =
        flow.types.iter().map(|declared| declared.name.text.as_str()).collect();
    taken.extend(["Values", "ProgramSignature"]);
    let unparsed =
        flow.unparsed.types.iter().filter(|name| taken.insert(&name.text)).map(|name| &name.ident);
    // The user's functions and types are still named, so that their imports count as used.
    let functions = flow.tasks().flat_map(|(_, task)| [&task.options.run, &task.options.check]);
    let functions = functions.chain(flow.tools.iter().map(|tool| &tool.options.run)).flatten();
    let functions = functions.chain(&flow.program.detect).map(|function| &function.path);
    let of_tools =
        flow.tools.iter().flat_map(|it| it.parameters.iter().map(|it| &it.ty).chain(&it.result));
    let types = flow.slots.iter().map(|slot| &slot.ty).chain(of_tools);
    let mut taken: HashSet<_> = flow.templates.iter().map(|template| &template.name.text).collect();
    let templates = flow
        .unparsed
        .templates
        .iter()
        .filter(|name| taken.insert(&name.text))
        .map(|name| &name.ident);
    let calls = super::calls::stubs(flow);
    let values = generated::values(flow, &keys(compiled));
    // The program's `state` is a part of its type.
    let program = match generated::is_unparsed(flow, "Context") {
        true => quote!(__Broken),
        false => quote!(__preflow::Program<ProgramSignature>),
    };
    quote! {
        #calls
        #values
        #(#quiet pub type #unparsed = __Broken;)*
        #(#[allow(non_upper_case_globals)] #quiet pub static #templates: __Broken = ();)*
        #quiet pub static PROGRAM: #program = {
            #(let _: __Broken = #functions;)*
            #(let _: #types;)*
            let _: __Broken;
            ::core::unreachable!()
        };
    }
}

/// The fields of `Values`. Without the proofs, only a key whose owner always runs has a known type.
fn keys(Compiled { flow, well_formed, .. }: &Compiled) -> Vec<KeyField<'_>> {
    let always_runs =
        |owner: &Owner| flow.nodes[owner.node].is(|it| !it.conditional && !it.optional);
    let mut fields = generated::key_fields(flow, |slot| match well_formed {
        true => field_type(slot, !slot.sure),
        false if slot.owners.iter().any(always_runs) => slot.ty.clone(),
        false => Ty::Broken,
    });
    let mut taken: HashSet<_> = generated::keys(flow).map(|(_, slot)| &slot.name.text).collect();
    let unparsed = flow.unparsed.keys.iter().filter(|key| taken.insert(&key.text));
    fields.extend(unparsed.map(|key| KeyField::unknown(&key.ident)));
    fields
}
