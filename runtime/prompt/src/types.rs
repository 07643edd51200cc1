//! The types of a flow, as far as a template can see into them.

use serde_json::Value;

/// A position in a flow's list of types. Types refer to each other by position, so they may recurse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub u32);

/// Translates the JSON of an `extern` type, whose serde names the flow cannot know, to its Rust names.
///
/// A struct becomes an object of its restated fields, each as its own plain JSON. An enum becomes the
/// name of its variant, or null for a variant that is not restated. One with restated fields becomes an
/// object of its tag and those fields. At build time there are no values,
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
        /// Present if any variant has fields.
        data: Option<EnumData>,
        /// Present for an `extern` enum at run time.
        view: Option<View>,
    },
    /// A type from outside the flow that is not restated. It can only be printed whole.
    Opaque(String),
}

/// The tag that a view gives to each variant that is not restated.
pub const OTHER_VARIANT: &str = "..";

/// What an enum with fields has beyond its variants. Each of its values is an object.
#[derive(Clone, Debug)]
pub struct EnumData {
    /// The field that names the variant.
    pub tag: String,
    /// The fields of all the variants, named as those of a struct are.
    pub fields: Vec<(String, TypeId)>,
    /// For each of those, the positions of the variants that have it.
    pub holders: Vec<Vec<usize>>,
    /// Whether it may be a variant that is not restated.
    pub open: bool,
}

impl Type {
    /// The fields of a struct, or of all an enum's variants.
    pub fn fields(&self) -> &[(String, TypeId)] {
        match self {
            Self::Struct { fields, .. }
            | Self::Enum { data: Some(EnumData { fields, .. }), .. } => fields,
            _ => &[],
        }
    }

    /// The view of an `extern` type.
    pub fn view(&self) -> Option<View> {
        match self {
            Self::Struct { view, .. } | Self::Enum { view, .. } => *view,
            _ => None,
        }
    }

    /// The Rust name and the JSON text of the variant that `name` is either of.
    pub(crate) fn variant(&self, name: &str) -> Option<&(String, String)> {
        let variants = || self.variants().iter();
        variants()
            .find(|(rust, _)| rust == name)
            .or_else(|| variants().find(|(_, json)| json == name))
    }

    pub(crate) fn variants(&self) -> &[(String, String)] {
        match self {
            Self::Enum { variants, .. } => variants,
            _ => &[],
        }
    }

    /// The tag of each variant that a value of an enum with fields can be, and whether it has `field`.
    pub(crate) fn cases(&self, field: &str) -> Vec<(&str, bool)> {
        let Self::Enum { variants, data: Some(data), .. } = self else { return Vec::new() };
        let holders =
            data.fields.iter().position(|(name, _)| name == field).map(|at| &data.holders[at]);
        let has = |variant| holders.is_some_and(|holders| holders.contains(&variant));
        let known = variants.iter().enumerate().map(|(at, (_, json))| (json.as_str(), has(at)));
        known.chain(data.open.then_some((OTHER_VARIANT, false))).collect()
    }
}
