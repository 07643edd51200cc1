//! Types from outside a flow, one for each of the forms that serde can give a value.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A struct that the flow restates in part, and that holds itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ticket {
    /// Restated.
    pub subject: String,
    /// Restated.
    pub plan: Plan,
    tags: Vec<String>,
    parent: Option<Box<Ticket>>,
}

/// An enum that the flow restates in part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Plan {
    /// Restated.
    Free,
    /// Not restated.
    Team,
    /// Restated.
    Enterprise,
}

/// A newtype.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Meters(f64);

/// Tagged by a key, with each form of variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum External {
    /// No data.
    Unit,
    /// One value.
    Newtype(String),
    /// Several values.
    Tuple(u8, bool),
    /// Named values.
    Fields {
        /// A number.
        depth: u32,
    },
}

/// Tagged by a field, and recursive.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Internal {
    /// No data.
    All,
    /// Holds another.
    Not {
        /// The other.
        inner: Box<Internal>,
    },
    /// Holds text.
    Field {
        /// The text.
        name: String,
    },
}

/// Tagged beside its content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
pub enum Adjacent {
    /// No data.
    Nothing,
    /// One value.
    Count(u32),
}

/// Not tagged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Untagged {
    /// A number.
    Number(u32),
    /// Text.
    Text(String),
    /// An object.
    Named {
        /// Text.
        name: String,
    },
}

/// A struct with the fields of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Flattened {
    id: u32,
    #[serde(flatten)]
    audit: Audit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Audit {
    owner: String,
}

/// A generic struct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Generic<T> {
    items: Vec<T>,
    next: Option<T>,
}

/// A struct with a bound, a default and a map whose keys are numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bounded {
    count: NonZeroU32,
    #[serde(default)]
    label: String,
    by_number: BTreeMap<u32, String>,
}
