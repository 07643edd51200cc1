//! The third stage: the proofs.

pub(crate) fn prove(_: &crate::syntax::Flow, flow: &crate::model::Flow, _: u64, _: &mut Vec<crate::diagnostic::Diagnostic>) -> Option<Vec<bool>> {
    Some(vec![false; flow.slots.len()])
}
