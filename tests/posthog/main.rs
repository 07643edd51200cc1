//! The five programs that set up PostHog.

mod checks;
#[cfg(unix)]
mod docs;
mod facts;
mod graphs;
mod listener;
mod names;
mod new_runs;
mod project;
mod prompts;
#[cfg(unix)]
mod real_sdks;
mod runs;
mod stand_in;
