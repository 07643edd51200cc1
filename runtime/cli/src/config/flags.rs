//! A config's `[flags]`, for every program that has them, and its `[flags.PROGRAM]` tables.

use preflow_core::flow::table::Flow;
use preflow_core::flow::{ParamKind, Params};
use preflow_core::types::wording;
use preflow_prompt::nearest;
use serde_json::{Map, Value};

use crate::document::Document;
use crate::failure::Failure;
use crate::params;
use crate::programs::Programs;

/// The flags of one file.
pub(super) struct Flags {
    pub(super) document: Document,
    pub(super) table: Map<String, Value>,
}

impl Flags {
    /// Rejects a name that is neither a flag nor a program. A `shared` file also serves binaries with
    /// other programs, so there only a likely typo is rejected.
    pub(super) fn check_names(&self, programs: Programs<'_>, shared: bool) -> Result<(), Failure> {
        let flows = || programs.iter().map(|program| program.flow());
        for (name, value) in &self.table {
            if flows().any(|flow| has_flag(flow, name) || is_table_of(flow, name, value)) {
                continue;
            }
            let flags =
                flows().flat_map(|flow| ParamKind::Flags.slots(flow)).map(|(_, slot)| slot.name);
            let (what, mut known): (_, Vec<_>) = match value {
                Value::Object(_) => ("program", programs.names().collect()),
                _ => ("flag", flags.collect()),
            };
            known.sort_unstable();
            known.dedup();
            if !shared || nearest(name, known.iter().copied()).is_some() {
                let unknown = wording::unknown(what, name, known);
                return Err(self.document.error_at_key(&["flags", name], unknown));
            }
        }
        Ok(())
    }

    pub(super) fn set(&self, params: &mut Params) -> Result<(), Failure> {
        let flow = params.flow();
        let mut set = |keys: &[&str], name: &str, value: &Value| {
            params::set(params, ParamKind::Flags, name, value.clone())
                .map_err(|why| self.document.error_at_key(keys, why))
        };
        let (own, general): (Vec<_>, Vec<_>) =
            self.table.iter().partition(|(name, value)| is_table_of(flow, name, value));
        for (name, value) in general.into_iter().filter(|(name, _)| has_flag(flow, name)) {
            set(&["flags", name], name, value)?;
        }
        for (program, table) in own {
            for (name, value) in table.as_object().into_iter().flatten() {
                set(&["flags", program, name], name, value)?;
            }
        }
        Ok(())
    }
}

fn has_flag(flow: &Flow, name: &str) -> bool {
    ParamKind::Flags.find(flow, name).is_ok()
}

fn is_table_of(flow: &Flow, name: &str, value: &Value) -> bool {
    value.is_object() && name.replace('_', "-") == flow.name
}
