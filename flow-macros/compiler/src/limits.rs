//! How large a flow may be. `docs/language.md` states each of these.

/// Tasks in one flow.
pub(crate) const MAX_TASKS: usize = 5_000;

/// Levels in a condition, in a type, or of blocks.
pub(crate) const MAX_NESTING: usize = 64;

/// Pairs of a task and one that it waits for. `editors` and keys with many owners multiply them.
pub(crate) const MAX_EDGES: usize = 1_000_000;

/// Steps that the solver may take over one flow.
pub(crate) const MAX_PROOF_STEPS: u64 = 2_000_000;
