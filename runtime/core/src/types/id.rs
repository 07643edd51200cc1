//! The names of runs, and of tasks within them.

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, Hash, RandomState};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::types::Error;

/// Names a run: twelve random letters and digits, so that a short prefix is enough to pick one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RunId(Arc<str>);

impl RunId {
    /// A random id. `salt` keeps ids apart where the random state is shared, as after a fork.
    #[doc(hidden)]
    pub fn generate(salt: impl Hash) -> Self {
        const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        let bits = RandomState::new().hash_one(salt);
        let id: String =
            (0..12).map(|at| DIGITS[(bits >> (5 * at)) as usize % 32] as char).collect();
        Self(id.into())
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for RunId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        if (1..=64).contains(&text.len()) && text.bytes().all(allowed) {
            Ok(Self(text.into()))
        } else {
            Err(Error::Invalid(format!("{text:?} is not the id of a run")))
        }
    }
}

/// Names a task in a run: `draft`, or inside blocks `write-job[2]` and `implement#1`.
///
/// ```
/// # use preflow_core::types as preflow;
/// let id: preflow::TaskId = "write-job#2[0]".parse()?;
/// assert_eq!((id.name(), id.round(), id.item()), ("write-job", Some(2), Some(0)));
/// # Ok::<(), preflow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId {
    name: Cow<'static, str>,
    iterations: Vec<Iteration>,
}

/// One item or round of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Iteration {
    /// Counts from 0.
    Item(u32),
    /// Counts from 1.
    Round(u32),
}

impl TaskId {
    /// The iterations go from the outermost block inwards.
    #[doc(hidden)]
    pub fn new(name: impl Into<Cow<'static, str>>, iterations: Vec<Iteration>) -> Self {
        Self { name: name.into(), iterations }
    }

    /// The task's name, spelled with `-`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its item in the nearest `for`, from 0.
    pub fn item(&self) -> Option<u32> {
        self.items().next_back()
    }

    /// Its round in the nearest `repeat`, from 1.
    pub fn round(&self) -> Option<u32> {
        self.iterations.iter().rev().find_map(|iteration| match *iteration {
            Iteration::Round(round) => Some(round),
            Iteration::Item(_) => None,
        })
    }

    /// Its iterations, from the outermost block inwards.
    #[doc(hidden)]
    pub fn iterations(&self) -> &[Iteration] {
        &self.iterations
    }

    /// Whether a person who typed `typed` meant this task. Either spelling of the name will do, and the
    /// rounds may be left out, since only one is ever under way.
    #[doc(hidden)]
    pub fn matches(&self, typed: &TaskId) -> bool {
        self.name == typed.name.replace('_', "-")
            && (self.iterations == typed.iterations
                || typed.round().is_none() && self.items().eq(typed.items()))
    }

    #[doc(hidden)]
    pub fn items(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.iterations.iter().filter_map(|iteration| match *iteration {
            Iteration::Item(item) => Some(item),
            Iteration::Round(_) => None,
        })
    }
}

/// An id as the fields that events and summaries have: `task`, and in a block also `id` and `item` or
/// `round`.
pub mod fields {
    use super::{Deserialize, Deserializer, Serialize, Serializer, TaskId};

    #[derive(Serialize, Deserialize)]
    struct Fields<Name, Id> {
        task: Name,
        #[serde(skip_serializing_if = "Option::is_none")]
        item: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        round: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<Id>,
    }

    /// For `#[serde(flatten, serialize_with)]`.
    pub fn serialize<S: Serializer>(task: &TaskId, to: S) -> Result<S::Ok, S::Error> {
        let id = (!task.iterations.is_empty()).then_some(task);
        Fields { task: task.name(), item: task.item(), round: task.round(), id }.serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<TaskId, D::Error> {
        Fields::deserialize(from).map(|Fields { task, id, .. }| id.unwrap_or(task))
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.iterations.iter().try_for_each(|iteration| match iteration {
            Iteration::Item(item) => write!(f, "[{item}]"),
            Iteration::Round(round) => write!(f, "#{round}"),
        })
    }
}

impl FromStr for TaskId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let next_marker = |text: &str| text.find(['[', '#']).unwrap_or(text.len());
        let bare = text.strip_prefix("r#").filter(|name| name.starts_with(char::is_alphabetic));
        let bare = bare.unwrap_or(text);
        // A block goes by its header, where a text in quotes may hold anything.
        let quoted = bare.rfind('"').unwrap_or(0);
        let (name, mut rest) = bare.split_at(quoted + next_marker(&bare[quoted..]));
        let mut iterations = Vec::new();
        while !rest.is_empty() {
            let (iteration, after) = rest.split_at(1 + next_marker(&rest[1..]));
            let parsed = match iteration.strip_prefix('#') {
                Some(round) => round.parse().ok().map(Iteration::Round),
                None => iteration[1..]
                    .strip_suffix(']')
                    .and_then(|n| n.parse().ok())
                    .map(Iteration::Item),
            };
            iterations.push(parsed.ok_or_else(|| {
                Error::Invalid(format!(
                    "{text:?} does not name a task; write `draft`, or `write-job[2]` for an item"
                ))
            })?);
            rest = after;
        }
        Ok(Self::new(name.to_owned(), iterations))
    }
}

macro_rules! serde_as_text {
    ($($id:ty),*) => {$(
        impl Serialize for $id {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $id {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    )*};
}

serde_as_text!(RunId, TaskId);
