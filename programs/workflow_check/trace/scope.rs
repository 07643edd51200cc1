//! Variables, in nested scopes that closures keep alive.

use std::iter;

use rustc_hash::FxHashMap;

use super::Value;
use super::heap::Region;
use crate::workflow_check::js::tree::Name;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ScopeId(usize);

#[derive(Default)]
pub(super) struct Scopes {
    scopes: Vec<Scope>,
    /// The outermost scope of the code that is running. Earlier ones belong to other jobs.
    root: ScopeId,
}

struct Scope {
    parent: Option<ScopeId>,
    region: Region,
    variables: FxHashMap<Name, Value>,
}

impl Scopes {
    /// Starts on another job.
    pub(super) fn start(&mut self, region: Region) -> ScopeId {
        self.scopes[self.root.0..]
            .iter_mut()
            .for_each(|scope| scope.variables = FxHashMap::default());
        self.root = self.add(None, region, &[]);
        self.root
    }

    pub(super) fn add(
        &mut self,
        parent: Option<ScopeId>,
        region: Region,
        names: &[Name],
    ) -> ScopeId {
        let variables = names.iter().map(|name| (name.clone(), Value::default())).collect();
        self.scopes.push(Scope { parent, region, variables });
        ScopeId(self.scopes.len() - 1)
    }

    /// Whether a function that was made in `scope` is the running job's own.
    pub(super) fn is_live(&self, scope: ScopeId) -> bool {
        scope >= self.root
    }

    pub(super) fn get(&self, scope: ScopeId, name: &str) -> Option<&Value> {
        self.scopes[self.owner(scope, name)?.0].variables.get(name)
    }

    /// The variable and the region that declared it. Assigning to an undeclared name declares it.
    pub(super) fn slot(&mut self, scope: ScopeId, name: &Name) -> (&mut Value, Region) {
        let owner = self.owner(scope, name).unwrap_or(self.root);
        let Scope { variables, region, .. } = &mut self.scopes[owner.0];
        (variables.entry(name.clone()).or_default(), *region)
    }

    fn owner(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        iter::successors(Some(scope), |id| self.scopes[id.0].parent)
            .find(|id| self.scopes[id.0].variables.contains_key(name))
    }
}
