//! What a reply must get right beyond its type. A fault goes back to the agent.

use anyhow::{Context as _, Result, ensure};

use super::{Context, Dashboard, Event};

/// A chart of an event or a property that nothing sends would stay empty for good.
pub(super) async fn charts_only_what_is_sent(
    _: &Context,
    dashboard: &Dashboard,
    events: &[Event],
) -> Result<()> {
    for insight in &dashboard.insights {
        let title = &insight.title;
        ensure!(!insight.events.is_empty(), "the insight {title:?} has no event");
        let mut properties = Vec::new();
        for name in &insight.events {
            let sent = events.iter().filter(|event| event.name == *name);
            sent.clone().next().with_context(|| {
                let known = Vec::from_iter(events.iter().map(|event| &event.name));
                format!("the insight {title:?} uses `{name}`, and the app sends only {known:?}")
            })?;
            properties.extend(sent.flat_map(|event| &event.properties));
        }
        if let Some(breakdown) = &insight.breakdown {
            ensure!(
                properties.contains(&breakdown),
                "the insight {title:?} splits by `{breakdown}`, and its events have only {properties:?}"
            );
        }
    }
    Ok(())
}
