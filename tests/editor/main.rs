//! `preflow check` and `preflow lsp`, through the real command.
#![cfg(feature = "editor")]

mod agreement;
mod check;
mod completion;
mod fixes;
mod navigation;
mod prefixes;
mod project;
mod protocol;
mod rename;
mod session;
