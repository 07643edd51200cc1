//! The last stage: types, static tables, and the few functions that join them to the user's Rust.
//!
//! Everything is named through `__preflow`, an alias of the runtime's private module, so that the
//! user's crate may rename `preflow` and need not depend on serde.

mod calls;
mod conditions;
mod declared;
mod derives;
mod fallback;
mod functions;
mod generated;
mod mentions;
mod prompts;
mod spans;
mod tables;
mod tools;
mod types;

use std::sync::LazyLock;

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;

pub use self::prompts::raise;
use crate::compile::{Compiled, compile};
use crate::model::Flow;

/// Expands the path of the runtime crate, a `;` and the inside of a `flow!`.
pub fn expand(input: TokenStream) -> TokenStream {
    expand_with(input, |variable| std::env::var_os(variable).is_some())
}

/// [`expand`], where `is_set` says which environment variables the build has.
pub fn expand_with(input: TokenStream, is_set: fn(&str) -> bool) -> TokenStream {
    let mut input = input.into_iter();
    let is_path =
        |token: &TokenTree| !matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';');
    let runtime: TokenStream = input.by_ref().take_while(is_path).collect();
    let compiled = compile(input.collect());
    let Compiled { flow, diagnostics, well_formed } = &compiled;
    let mut output = quote! { use #runtime::__private as __preflow; };
    output.extend(declared::types(flow));
    output.extend(generated::settings(flow));
    output.extend(generated::signature(flow));
    output.extend(functions::templates(flow));
    output.extend(fallback::diagnostics(diagnostics));
    if *well_formed {
        output.extend(prompts::include(flow, is_set));
    }
    output.extend(if compiled.is_accepted() { program(flow) } else { fallback::stubs(&compiled) });
    output.extend(mentions::mentions(flow));
    output
}

fn program(flow: &Flow) -> TokenStream {
    let keys = generated::key_fields(flow, |slot| types::field_type(slot, !slot.sure));
    let values = generated::values(flow, &keys);
    let functions = functions::Functions::of(flow);
    let table = tables::flow(flow, &functions);
    let bindings = functions::bindings(flow, &functions);
    let (callee, checks) = (calls::as_callee(flow), calls::checks(flow));
    let arguments = tools::structs(flow);
    let doc = match flow.program.description.as_str() {
        "" => format!("The program `{}`.", flow.name()),
        description => description.to_owned(),
    };
    let quiet = quiet();
    quote! {
        #values
        #arguments
        #callee
        #checks

        #[doc = #doc]
        #quiet
        pub static PROGRAM: __preflow::Program<ProgramSignature> = {
            static __DERIVED: __preflow::table::Derived = __preflow::table::Derived::new();
            __preflow::Program::new(#table, #bindings)
        };
    }
}

/// Generated items are all public and documented only as far as the user did, whatever the crate's lints.
fn quiet() -> TokenStream {
    quote! {
        #[allow(
            dead_code, missing_docs, missing_copy_implementations, missing_debug_implementations,
            private_interfaces, unreachable_pub, unnameable_types, unused_qualifications,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}

/// Whether rust-analyzer runs the macro. It sets its `cfg` only in the user's own crates, where naming that
/// would trip a lint. Only spans and the stubs of a flow with errors may depend on this.
fn in_rust_analyzer() -> bool {
    static FOUND: LazyLock<bool> = LazyLock::new(|| {
        let host = std::env::current_exe().unwrap_or_default();
        host.file_name().is_some_and(|name| name.to_string_lossy().starts_with("rust-analyzer"))
    });
    *FOUND
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

fn duration(time: std::time::Duration) -> TokenStream {
    let (seconds, nanos) = (time.as_secs(), time.subsec_nanos());
    quote!(::core::time::Duration::new(#seconds, #nanos))
}

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(__preflow::Some(#value)),
        None => quote!(__preflow::None),
    }
}
