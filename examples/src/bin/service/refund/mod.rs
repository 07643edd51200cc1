//! The program that the service runs. Its Rust tasks reach the shop through the host's state.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context as _, Result};

/// Stands for a database: the price of each item, in cents.
pub(crate) type Prices = Arc<HashMap<String, u32>>;

preflow::flow! {
    /// Refunds an item, once a person approves.
    program refund { state: Prices }

    inputs { item: String }

    task price(item) -> cents: u32 { run: price }
    task explain(cents) -> letter: String;
    task pay(cents, letter) -> receipt: String { confirm: "Refund {{cents}} cents?", run: pay }
}

async fn price(cx: &Context, item: &str) -> Result<u32> {
    cx.state().get(item).copied().with_context(|| format!("the shop sells no {item}"))
}

async fn pay(cx: &Context, cents: &u32, letter: &str) -> Result<String> {
    cx.progress(format!("paying {cents} cents"));
    Ok(format!("{letter}\nReference: {}", cx.run_id()))
}
