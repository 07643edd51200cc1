//! Inputs, traits and flags of every kind, and no agent.

use std::path::Path;

use anyhow::{Result, ensure};

preflow::flow! {
    /// Says what it was given.
    ///
    /// It does nothing else.
    program echo_back { detect: look }

    inputs {
        /// What to say.
        text: String,
        times: u32 = 1,
        ratio: Option<f64>,
        tone: Tone = Plain,
        tags: Vec<String> = [],
        place: Option<Place>,
        pin: Option<Secret>,
    }
    traits { has_readme: bool = false }
    flags { loud: bool = false, fail: bool = false }

    enum Tone { Plain, VeryFormal, No, #[serde(rename = "yo")] Casual }
    struct Place { city: String }
    struct Seen {
        text: String,
        times: u32,
        ratio: Option<f64>,
        tone: Tone,
        tags: Vec<String>,
        place: Option<Place>,
        pin_length: usize,
        has_readme: bool,
        loud: bool,
    }

    task gather -> seen: Seen { run: gather }
    task check { after: [gather], run: check }
}

fn look(dir: &Path) -> Result<Traits> {
    Ok(Traits { has_readme: dir.join("README.md").exists() })
}

async fn gather(cx: &Context) -> Result<Seen> {
    let Inputs { text, times, ratio, tone, tags, place, pin } = cx.inputs().clone();
    let pin_length = pin.map_or(0, |pin| pin.expose().len());
    let (has_readme, loud) = (cx.traits().has_readme, cx.flags().loud);
    Ok(Seen { text, times, ratio, tone, tags, place, pin_length, has_readme, loud })
}

async fn check(cx: &Context) -> Result<()> {
    if cx.flags().loud {
        tracing::warn!(decibels = 90, "it is loud");
    }
    assert_ne!(cx.inputs().times, 0, "{}", cx.inputs().text);
    ensure!(!cx.flags().fail, "it was told to fail");
    Ok(())
}
