//! The procedural half of `preflow::flow!`. All the work is done in `preflow-build`.

use proc_macro::TokenStream;

/// Takes the path of the `preflow` crate, a `;` and a flow. Use `preflow::flow!`, which passes the first.
#[doc(hidden)]
#[proc_macro]
pub fn flow(input: TokenStream) -> TokenStream {
    preflow_build::__private::expand(input.into()).into()
}

/// Reports the errors that `embed` found in a program's prompts, each at its task.
#[doc(hidden)]
#[proc_macro]
pub fn raise(input: TokenStream) -> TokenStream {
    preflow_build::__private::raise(input.into()).into()
}
