//! The procedural half of `preflow::flow!`. All the work is done in `preflow-build`.

use proc_macro::TokenStream;

/// Takes the path of the `preflow` crate, a `;` and a flow. Use `preflow::flow!`, which passes the first.
#[doc(hidden)]
#[proc_macro]
pub fn flow(input: TokenStream) -> TokenStream {
    preflow_build::__private::expand(input.into()).into()
}
