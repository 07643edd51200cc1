//! The five programs that set up PostHog.

#[cfg(unix)]
mod docs;
mod graphs;
mod project;
mod prompts;
mod runs;
