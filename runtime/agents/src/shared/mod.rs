//! What the back ends share: running child processes, JSON-RPC, reporting progress, redacting credentials, and
//! handing on Rust tools and attachments.

#[cfg(any(feature = "acp", feature = "model-api"))]
pub(crate) mod attached;
pub(crate) mod attachment_files;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod exit;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod keys;
#[cfg(any(feature = "acp", feature = "cmd"))]
pub(crate) mod launch;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod lines;
#[cfg(any(feature = "acp", feature = "model-api"))]
pub(crate) mod peer;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod pipe;
#[cfg(any(feature = "acp", feature = "model-api"))]
pub(crate) mod progress;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod reserved;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod rpc;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod secrets;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub(crate) mod tool_call;
#[cfg(any(feature = "acp", feature = "cmd"))]
pub(crate) mod tool_server;
#[cfg(any(feature = "acp", feature = "model-api"))]
pub(crate) mod variables;
