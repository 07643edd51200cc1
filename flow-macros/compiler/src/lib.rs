//! The preflow compiler.
