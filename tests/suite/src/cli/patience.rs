//! A task that fails, and whose retry is far off.

preflow::flow! {
    /// Knocks, and waits long before it knocks again.
    program patience;

    task knock { run: knock, retries: 1, backoff: "1h" }
}

async fn knock(_: &Context) -> anyhow::Result<()> {
    anyhow::bail!("nobody is in")
}
