//! The second stage: names, types and order. It reports every mistake, and always gives a flow.

mod block;
mod call;
mod comparison;
mod condition;
mod cycle;
mod declared;
mod guard;
mod handoffs;
mod keys;
mod order;
mod path;
mod rename;
mod rounds;
mod settings;
mod task;
mod tool;
mod types;

use std::collections::{HashMap, HashSet};

pub(crate) use self::keys::disagreements;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Flow, Mention, Name, NodeId, Scope, SlotId, Target, TypeId};
use crate::syntax::{self, Group};

/// What conditions and prompts use for something else.
const RESERVED: [&str; 7] = ["flags", "traits", "task", "resume", "prev", "this", "editors"];

pub(crate) fn check(source: &syntax::Flow, diagnostics: &mut Vec<Diagnostic>) -> Flow {
    let flow = Flow {
        program: source.program.clone(),
        unparsed: source.unparsed.clone(),
        ..Flow::default()
    };
    let mut checker = Checker { source, flow, diagnostics, names: Names::default() };
    checker.declare_types();
    checker.flow.measure_types();
    checker.declare_settings();
    checker.declare_nodes();
    checker.declare_keys();
    checker.declare_templates();
    checker.declare_tools();
    checker.resolve_nodes();
    checker.resolve_returns();
    checker.check_guard();
    checker.warn_of_unused_tools();
    checker.order();
    checker.resolve_handoffs();
    checker.flow
}

struct Checker<'a> {
    source: &'a syntax::Flow,
    flow: Flow,
    diagnostics: &'a mut Vec<Diagnostic>,
    names: Names<'a>,
}

#[derive(Default)]
struct Names<'a> {
    types: HashMap<&'a str, TypeId>,
    tasks: HashMap<&'a str, NodeId>,
    traits: HashMap<&'a str, SlotId>,
    flags: HashMap<&'a str, SlotId>,
    /// Inputs, keys and items, which share one namespace.
    values: HashMap<(Scope, &'a str), SlotId>,
    /// The outside types that the user has been told to restate.
    unrestated: HashSet<String>,
    /// The keys that the user has been told to add to a task's reads.
    unread: HashSet<(NodeId, SlotId)>,
}

/// An error has been reported, here or earlier, and there is no more to say.
struct Reported;

type Result<T> = std::result::Result<T, Reported>;

impl Checker<'_> {
    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.diagnostics.push(diagnostic);
        Reported
    }

    fn mention(&mut self, name: &Name, target: Target) {
        self.flow.mentions.push(Mention { name: name.clone(), target });
    }

    /// Reports an unknown name, unless an item that could not be parsed may have declared it.
    fn unknown(&mut self, name: &Name, describe: impl FnOnce(&Self) -> Diagnostic) -> Reported {
        // Each suggestion searches all the names, which would be quadratic in a flow that is all wrong.
        const MAX_ERRORS: usize = 100;
        let enough =
            self.diagnostics.iter().filter(|earlier| earlier.is_error()).nth(MAX_ERRORS).is_some();
        if enough || self.source.unparsed.words.contains(&name.text) {
            return Reported;
        }
        self.report(describe(self))
    }

    fn twice(&mut self, what: &str, name: &Name) -> Reported {
        let message = format!("{what} `{name}` is declared twice");
        self.report(
            Diagnostic::new(Code::DeclaredTwice, name, message)
                .help("rename or remove one of them"),
        )
    }

    /// Refuses a name that cannot be given to `what`: an input, a key or an item.
    fn refuse_reserved(&mut self, what: &str, name: &Name) {
        if RESERVED.contains(&name.text.as_str()) {
            let message = format!("{what} cannot be called `{name}`");
            self.report(
                Diagnostic::new(Code::ReservedName, name, message)
                    .note("conditions and prompts use that word for something else")
                    .help("choose another name"),
            );
        }
    }

    /// The input, key or item that `name` means in `scope`.
    fn value(&self, scope: Scope, name: &str) -> Option<SlotId> {
        let scopes =
            std::iter::successors(Some(scope), |&scope| Some(self.flow.nodes[scope?].scope));
        scopes.into_iter().find_map(|scope| self.names.values.get(&(scope, name)).copied())
    }

    fn setting(&self, group: Group, name: &str) -> Option<SlotId> {
        match group {
            Group::Inputs => self
                .value(None, name)
                .filter(|&slot| self.flow.slots[slot].origin.group() == Some(Group::Inputs)),
            Group::Traits => self.names.traits.get(name).copied(),
            Group::Flags => self.names.flags.get(name).copied(),
        }
    }
}
