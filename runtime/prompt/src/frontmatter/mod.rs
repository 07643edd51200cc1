//! The YAML at the top of a prompt, in stages: `split` finds it, `yaml` parses it (after `repair`, if need
//! be), `read` gives its keys their meaning, and `validate` checks them against the flow, as
//! `guard` does in a guarded one.
//! `late` takes the tool limits from one that stands below a comment.

mod guard;
mod keys;
mod late;
mod read;
mod repair;
mod split;
mod tool_map;
mod validate;
mod yaml;

use std::collections::BTreeMap;

use serde_json::{Map, Value};

pub(crate) use keys::same_key;
pub(crate) use read::{Header, read};
pub(crate) use validate::Flow;

use crate::{File, Tools};

/// What a prompt's frontmatter says about its task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frontmatter {
    label: Option<String>,
    description: Option<String>,
    model: Setting,
    effort: Setting,
    tools: Tools,
    report: Option<bool>,
    other: Map<String, Value>,
}

/// The model or effort that a prompt asks of one agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice<'a> {
    /// From `model_<agent>` or `effort_<agent>`: to be used as it is.
    Exact(&'a str),
    /// From `model` or `effort`, best first: to be looked up in the agent's table. There may be none.
    Hints(&'a [String]),
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Setting {
    hints: Option<Vec<String>>,
    exact: BTreeMap<String, String>,
}

impl Frontmatter {
    /// The frontmatter of a prompt that states nothing but its tools.
    pub fn with_tools(tools: Tools) -> Self {
        Frontmatter { tools, ..Frontmatter::default() }
    }

    /// The task's name for people.
    pub fn label(&self) -> Option<&str> {
        self.label.as_deref()
    }

    /// What the task is for.
    pub fn description(&self) -> Option<&str> {
        self.description.as_deref()
    }

    /// The model for the agent of that name.
    pub fn model(&self, agent: &str) -> Choice<'_> {
        self.model.choice(agent)
    }

    /// The reasoning effort for the agent of that name.
    pub fn effort(&self, agent: &str) -> Choice<'_> {
        self.effort.choice(agent)
    }

    /// What the task may use.
    pub fn tools(&self) -> &Tools {
        &self.tools
    }

    /// False if no report instruction is added, and the whole reply is the task's value.
    pub fn report(&self) -> bool {
        self.report.unwrap_or(true)
    }

    /// The keys that mean nothing to preflow, for the back end.
    pub fn other(&self) -> &Map<String, Value> {
        &self.other
    }

    /// This frontmatter laid over `base`, key by key.
    pub(crate) fn over(&self, base: &Frontmatter) -> Frontmatter {
        Frontmatter {
            label: self.label.clone().or_else(|| base.label.clone()),
            description: self.description.clone().or_else(|| base.description.clone()),
            model: self.model.over(&base.model),
            effort: self.effort.over(&base.effort),
            tools: self.tools.over(&base.tools),
            report: base.report,
            other: base.other.clone().into_iter().chain(self.other.clone()).collect(),
        }
    }
}

impl Setting {
    fn choice(&self, agent: &str) -> Choice<'_> {
        match self.exact.get(&File::canonical_name(agent)) {
            Some(exact) => Choice::Exact(exact),
            None => Choice::Hints(self.hints.as_deref().unwrap_or_default()),
        }
    }

    fn over(&self, base: &Setting) -> Setting {
        Setting {
            hints: self.hints.clone().or_else(|| base.hints.clone()),
            exact: base.exact.clone().into_iter().chain(self.exact.clone()).collect(),
        }
    }
}
