//! The names of runs, and of tasks within them.

use std::borrow::Cow;
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::str::FromStr;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// Names a run: twelve random letters and digits, so that a short prefix is enough to pick one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RunId(Arc<str>);

impl RunId {
    pub(crate) fn generate() -> Self {
        const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
        let bits = RandomState::new().hash_one((SystemTime::now(), std::process::id()));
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
/// let id: preflow::TaskId = "write-job#2[0]".parse()?;
/// assert_eq!((id.name(), id.round(), id.item()), ("write-job", Some(2), Some(0)));
/// # Ok::<(), preflow::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TaskId {
    name: Cow<'static, str>,
    passes: Vec<Pass>,
}

/// One pass through a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Pass {
    /// Counts from 0.
    Item(u32),
    /// Counts from 1.
    Round(u32),
}

impl TaskId {
    /// The passes go from the outermost block inwards.
    pub(crate) fn new(name: impl Into<Cow<'static, str>>, passes: Vec<Pass>) -> Self {
        Self { name: name.into(), passes }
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
        self.passes.iter().rev().find_map(|pass| match *pass {
            Pass::Round(round) => Some(round),
            Pass::Item(_) => None,
        })
    }

    /// Its passes, from the outermost block inwards.
    #[cfg(feature = "cli")]
    pub(crate) fn passes(&self) -> &[Pass] {
        &self.passes
    }

    /// Whether a person who typed `typed` meant this task. Either spelling of the name will do, and the
    /// rounds may be left out, since only one is ever under way.
    pub(crate) fn answers_to(&self, typed: &TaskId) -> bool {
        self.name == typed.name.replace('_', "-")
            && (self.passes == typed.passes
                || typed.round().is_none() && self.items().eq(typed.items()))
    }

    pub(crate) fn items(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.passes.iter().filter_map(|pass| match *pass {
            Pass::Item(item) => Some(item),
            Pass::Round(_) => None,
        })
    }
}

/// An id as the fields that events and summaries have: `task`, and in a block also `id` and `item` or
/// `round`.
pub(crate) mod fields {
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

    pub(crate) fn serialize<S: Serializer>(task: &TaskId, to: S) -> Result<S::Ok, S::Error> {
        let id = (!task.passes.is_empty()).then_some(task);
        Fields { task: task.name(), item: task.item(), round: task.round(), id }.serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<TaskId, D::Error> {
        Fields::deserialize(from).map(|Fields { task, id, .. }| id.unwrap_or(task))
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.passes.iter().try_for_each(|pass| match pass {
            Pass::Item(item) => write!(f, "[{item}]"),
            Pass::Round(round) => write!(f, "#{round}"),
        })
    }
}

impl FromStr for TaskId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let next_pass = |text: &str| text.find(['[', '#']).unwrap_or(text.len());
        let bare = text.strip_prefix("r#").filter(|name| name.starts_with(char::is_alphabetic));
        let bare = bare.unwrap_or(text);
        let (name, mut rest) = bare.split_at(next_pass(bare));
        let mut passes = Vec::new();
        while !rest.is_empty() {
            let (pass, after) = rest.split_at(1 + next_pass(&rest[1..]));
            let parsed = match pass.strip_prefix('#') {
                Some(round) => round.parse().ok().map(Pass::Round),
                None => pass[1..].strip_suffix(']').and_then(|n| n.parse().ok()).map(Pass::Item),
            };
            passes.push(parsed.ok_or_else(|| {
                Error::Invalid(format!(
                    "{text:?} does not name a task; write `draft`, or `write-job[2]` for an item"
                ))
            })?);
            rest = after;
        }
        Ok(Self::new(name.to_owned(), passes))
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
