//! Variables, and the names that no code declares.

use std::mem;

use oxc_span::Span;

use super::machine::Machine;
use super::{Atom, Hazard, Undeclared, Usage, Value, library};
use crate::workflow_check::js::tree::{Name, Program};

impl Machine<'_> {
    /// Notes the names at the top level of a job.
    pub(super) fn declare(&mut self, program: &Program) {
        self.imported = program.imported.iter().cloned().collect();
        self.log.declared.extend(program.setup.variables.iter().map(|it| (it.clone(), self.unit)));
    }

    pub(super) fn variable(&mut self, name: &Name, span: Span) -> Value {
        self.look_up_for(Usage::Value, name, span)
    }

    /// Looks a name up, and logs it if nothing is known to provide it.
    pub(super) fn look_up_for(&mut self, usage: Usage, name: &Name, span: Span) -> Value {
        let value = self.look_up(name, span);
        if matches!(&value.atoms[..], [Atom::Global(global)] if global == name)
            && !library::is_known(name)
            && !self.imported.contains(name)
            && !self.workflow.has_globals
        {
            let key = self.state.or(self.input).and_then(|state| self.field(state, name)?.written);
            let site = self.site(span);
            self.log.undeclared.push(Undeclared { site, name: name.clone(), usage, key });
        }
        value
    }

    pub(super) fn look_up(&mut self, name: &Name, span: Span) -> Value {
        if let Some(value) = self.scopes.get(self.here.scope, name) {
            if let Some(read) = value.read {
                self.log.reads[read].discarded = false;
            }
            return value.clone();
        }
        if &**name == "state" {
            // The global is the job's input. By the time that a function runs, earlier operations
            // may have changed that very object.
            let changed = self.state.filter(|_| !self.calls.is_empty());
            return self.any_of(self.input.into_iter().chain(changed).map(Value::from));
        }
        if library::is_unavailable(name) {
            self.hazard(span, Hazard::Unavailable(name.clone()));
        }
        Atom::Global(name.clone()).into()
    }

    pub(super) fn lazy_state(&mut self, span: Span, well_placed: bool) -> Value {
        if let Some(declared) = self.scopes.get(self.here.scope, "$") {
            return declared.clone();
        }
        if !well_placed {
            self.hazard(span, Hazard::MisplacedLazyState);
        }
        self.state.map_or_else(Value::unknown, Value::from)
    }

    pub(super) fn set_variable(&mut self, name: &Name, value: Value) {
        let (variable, region) = self.scopes.slot(self.here.scope, name);
        let old = mem::replace(variable, value);
        if region != self.here.region {
            let new = mem::replace(variable, old);
            self.heap.join(variable, new);
        }
    }
}
