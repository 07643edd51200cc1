//! The `flow!` macro. Use it through the `preflow` crate.
