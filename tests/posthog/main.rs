//! The five programs that set up PostHog.

mod command;
#[cfg(unix)]
mod docs;
mod graphs;
mod prompts;
mod runs;
