//! Runs async code from the commands, which are synchronous.

use std::time::Duration;

use preflow_engine::sys::platform::MAIN_STACK_IS_SMALL;

use crate::failure::Failure;

/// What a main thread usually has.
const MAIN_STACK_BYTES: usize = 8 << 20;

/// Runs a future on a tokio runtime of its own, which only the commands that need one pay for.
pub(crate) fn block_on<T>(future: impl Future<Output = T>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build();
    let runtime = runtime.map_err(|why| Failure::failed(format!("cannot start tokio: {why}")))?;
    let result = runtime.block_on(future);
    // A blocking task that ignores its cancellation must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(500));
    Ok(result)
}

/// One runtime cannot be started inside another, so a caller that is in one waits for another thread. So does
/// one with too small a stack.
pub(crate) fn outside_any_runtime<T: Send>(
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> Result<T, Failure> {
    if tokio::runtime::Handle::try_current().is_err() && !MAIN_STACK_IS_SMALL {
        return work();
    }
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(MAIN_STACK_BYTES).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|why| Failure::failed(format!("cannot start a thread: {why}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
