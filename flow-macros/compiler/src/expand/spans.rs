//! Where generated code says that it was written.
//!
//! rustc underlines the spans of the tokens at fault, so generated code borrows those of the user's. But
//! rust-analyzer takes every token that has a name's span to be that name, and would offer each as its
//! definition. For it, generated code gets the empty span before the name.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

use super::in_rust_analyzer;
use crate::diagnostic::Place;

/// The place of the user's token, in code that lints still take to be generated.
pub(super) fn at(token: Span) -> Span {
    Span::call_site().located_at(written_at(token))
}

/// The place of the user's token, as if the user had written the code.
pub(super) fn written_at(token: Span) -> Span {
    if in_rust_analyzer() { token.unwrap().start().into() } else { token }
}

/// A call of one of `core`'s macros. Its error is underlined from the first token of the call to the last.
pub(super) fn core_macro(name: &str, place: Place, arguments: TokenStream) -> TokenStream {
    let name = proc_macro2::Ident::new(name, written_at(place.start));
    let path = quote_spanned!(name.span()=> ::core::#name!);
    quote_spanned!(place.end=> #path { #arguments })
}
