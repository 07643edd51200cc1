//! The implementations of [`Agent`](preflow_engine::agent::Agent). Each knows requests, replies and
//! sessions, and nothing of flows or of the other back ends.

#[cfg(feature = "acp")]
pub(crate) mod acp;
#[cfg(feature = "model-api")]
pub(crate) mod api;
#[cfg(feature = "cmd")]
pub(crate) mod cmd;
pub(crate) mod manual;
#[cfg(feature = "replay")]
pub(crate) mod recording;
