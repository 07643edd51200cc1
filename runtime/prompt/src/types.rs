//! The types of a flow, as far as a template can see into them.

use serde_json::Value;

/// A position in a flow's list of types. Types refer to each other by position, so they may recurse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

/// Translates the JSON of an `extern` type, whose serde names the flow cannot know, to its Rust names.
///
/// A struct becomes an object of its restated fields, each as its own plain JSON. An enum becomes the
/// name of its variant, or null for a variant that is not restated. At build time there are no values,
/// and so no views.
pub type View = fn(&Value) -> Value;

/// One type.
#[derive(Clone, Debug)]
pub enum Type {
    /// `String`.
    Text,
    /// `bool`.
    Bool,
    /// Any integer or float.
    Number,
    /// May be tested, and never printed.
    Secret,
    /// `Option<T>`: null when absent.
    Option(TypeId),
    /// `Vec<T>`.
    List(TypeId),
    /// A map with text keys.
    Map(TypeId),
    /// A declared or `extern` struct.
    Struct {
        /// Its Rust name.
        name: String,
        /// Each field by the name that a placeholder uses: its JSON name, or for `extern` its Rust name.
        fields: Vec<(String, TypeId)>,
        /// Present for an `extern` struct at run time.
        view: Option<View>,
    },
    /// A declared or `extern` enum.
    Enum {
        /// Its Rust name.
        name: String,
        /// Each variant's Rust name and its JSON text. For `extern`, both are the Rust name.
        variants: Vec<(String, String)>,
        /// Present for an `extern` enum at run time.
        view: Option<View>,
    },
    /// A type from outside the flow that is not restated. It can only be printed whole.
    Opaque(String),
}
