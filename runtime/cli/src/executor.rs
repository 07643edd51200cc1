//! Runs async code from the commands, which are synchronous.

use std::time::Duration;

use crate::failure::Failure;

/// Runs a future on a tokio runtime of its own, which only the commands that need one pay for.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build();
    let runtime = runtime.map_err(|why| Failure::failed(format!("cannot start tokio: {why}")))?;
    let result = runtime.block_on(future);
    // A blocking task that ignores its cancellation must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(500));
    Ok(result)
}
