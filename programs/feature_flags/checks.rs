//! Holds three tasks to the same flags. A fault goes back to the agent.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::{Context, FeatureFlag, Gate, HostedFlag};
use crate::posthog::Setup;

pub(super) async fn can_be_evaluated(
    _: &Context,
    chosen: &[FeatureFlag],
    setup: &Setup,
) -> Result<()> {
    let mut keys = BTreeSet::new();
    for FeatureFlag { key, side, .. } in chosen {
        ensure!(keys.insert(key), "two flags have the key `{key}`");
        let has_client = setup.clients.iter().any(|client| client.side == *side);
        ensure!(has_client, "`{key}` is evaluated on a side that has no client in `setup`");
    }
    Ok(())
}

pub(super) async fn creates_the_chosen(
    _: &Context,
    created: &[HostedFlag],
    chosen: &[FeatureFlag],
) -> Result<()> {
    covers(created.iter().map(|flag| &flag.key), chosen, |_| true)
}

/// The person may have ruled out a flag that is on already.
pub(super) async fn gates_the_chosen(
    _: &Context,
    gates: &[Gate],
    _: &Setup,
    chosen: &[FeatureFlag],
    created: &[HostedFlag],
) -> Result<()> {
    let is_off = |key: &str| !created.iter().any(|flag| flag.key == key && flag.already_on);
    covers(gates.iter().map(|gate| &gate.key), chosen, is_off)
}

fn covers<'a>(
    keys: impl Iterator<Item = &'a String>,
    chosen: &[FeatureFlag],
    is_required: impl Fn(&str) -> bool,
) -> Result<()> {
    let mut left = BTreeSet::from_iter(chosen.iter().map(|flag| flag.key.as_str()));
    for key in keys {
        ensure!(left.remove(key.as_str()), "`{key}` is not in `chosen`, or is given twice");
    }
    left.retain(|key| is_required(key));
    ensure!(left.is_empty(), "these flags in `chosen` have no entry: {left:?}");
    Ok(())
}
